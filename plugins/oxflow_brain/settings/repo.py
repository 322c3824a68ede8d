"""Settings for reading a docs repo."""

import posixpath
import re
from dataclasses import dataclass

from oxflow_brain.settings.schema import BadValueError, setting


@dataclass(frozen=True)
class Folders:
    sessions: tuple[str, ...] = setting(("status/sessions",), "Recaps.")
    reviews: tuple[str, ...] = setting(("status/reviews",), "Reviews.")
    decisions: tuple[str, ...] = setting(("decisions",), "Decisions. The usual ADR folders are found anyway.")
    devs: tuple[str, ...] = setting(("team/devs",), "Developer profiles.")
    research: tuple[str, ...] = setting(("research",), "Research notes.")
    daily: tuple[str, ...] = setting(("status/daily",), "Dailies.")
    knowledge: tuple[str, ...] = setting(("knowledge", ".knowledge"), "Knowledge pages.")
    memory: tuple[str, ...] = setting(("docs/memory",), "Memory entries and handoffs.")


@dataclass(frozen=True)
class Code:
    url: str | None = setting(None, "The code repo's web address, for links to files and pull requests.")
    trunks: tuple[str, ...] = setting(
        ("main", "master", "trunk", "develop"), "Branches that everyone shares. File links use the first."
    )

    def __post_init__(self) -> None:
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


def require_web_address(key: str, value: str | None) -> None:
    if value is not None and not value.startswith(("https://", "http://")):
        raise BadValueError(key, f"must start with https://, not {value!r}")
