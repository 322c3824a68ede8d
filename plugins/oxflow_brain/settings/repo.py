"""Settings for reading a docs repo."""

import posixpath
import re
from dataclasses import dataclass, field, make_dataclass
from typing import TYPE_CHECKING

from oxflow_brain.kinds import Kind
from oxflow_brain.settings.schema import BadValueError, setting

if TYPE_CHECKING:  # The keys come from the table of kinds, which a type checker cannot follow.

    @dataclass(frozen=True)
    class Folders:
        def __getattr__(self, key: str) -> tuple[str, ...]: ...

else:
    _KEYS = [(f.key, tuple[str, ...], setting(f.default, f.doc)) for kind in Kind for f in kind.spec.folders]
    Folders = make_dataclass("Folders", _KEYS, namespace={"__module__": __name__}, frozen=True)

_RECORDS = "Its folders or files that are read and published as if the docs repo had them, such as a plan."


@dataclass(frozen=True)
class CodeRepo:
    name: str = field(metadata={"doc": "Its name in records. Use the last part of its address, unless two share that."})
    url: str | None = setting(None, "Its web address, for links to files, commits and pull requests.")
    path: str | None = setting(None, "A checkout of it, from the docs repo. Its commits are read if it is there.")
    records: tuple[str, ...] = setting((), _RECORDS)

    def __post_init__(self) -> None:
        require_web_address("url", self.url)
        _require_inside(self.records)
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise BadValueError("name", f"must be one word, such as web-app, not {self.name!r}")


@dataclass(frozen=True)
class Code:
    url: str | None = setting(None, "The code repo's web address, for links to files, commits and pull requests.")
    path: str | None = setting(None, "A checkout of it, from the docs repo. Its commits are read if it is there.")
    records: tuple[str, ...] = setting((), _RECORDS)
    trunks: tuple[str, ...] = setting(
        ("main", "master", "trunk", "develop"), "Branches that everyone shares. File links use the first."
    )
    repos: tuple[CodeRepo, ...] = setting((), "Further code repos that share this docs repo.")

    def __post_init__(self) -> None:
        _require_inside(self.records)
        require_web_address("url", self.url)


@dataclass(frozen=True)
class Privacy:
    patterns: tuple[str, ...] = setting((), "Regular expressions for the team's own secrets, redacted everywhere.")
    allow: tuple[str, ...] = setting((), "Regular expressions for values that only look like secrets.")

    def __post_init__(self) -> None:
        for key in ("patterns", "allow"):
            for pattern in getattr(self, key):
                try:
                    re.compile(pattern)
                except re.error as error:
                    raise BadValueError(key, f"holds {pattern!r}, which is no regular expression: {error}") from None


@dataclass(frozen=True)
class Check:
    ignore: tuple[str, ...] = setting((), "Finding codes to switch off.")


def folder_prefix(folder: str) -> str:
    """A folder from the settings, as the start of the paths in it."""
    return (posixpath.normpath(folder.replace("\\", "/")).strip("/") + "/").removeprefix("./")


def _require_inside(records: tuple[str, ...]) -> None:
    for path in records:
        if path.startswith(("/", "\\", "~")) or ":" in path or folder_prefix(path).partition("/")[0] in ("", ".."):
            raise BadValueError("records", f"must name folders inside the code repo, such as docs/adr, not {path!r}")


def require_web_address(key: str, value: str | None) -> None:
    if value is not None and not value.startswith(("https://", "http://")):
        raise BadValueError(key, f"must start with https://, not {value!r}")
