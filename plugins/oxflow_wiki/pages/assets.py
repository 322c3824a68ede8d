"""The site's scripts, and its one stylesheet."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from msgspec import json

from oxflow_brain.kinds import Kind, Trait, having
from oxflow_brain.linking.targets import TargetKind
from oxflow_brain.queries import files
from oxflow_brain.queries.search import index, matching, query, ranking, words
from oxflow_brain.support import remotes
from oxflow_wiki.pages.branding import brand_css
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import File, Output

STYLESHEET = f"{routes.ASSETS}oxflow.css"
SCRIPT = f"{routes.ASSETS}main.js"

_FOLDER = Path(__file__).parents[1] / "assets"
_FIRST = ("theme", "base")
_OUR_FILE = re.compile(rf"""["`](?:\.\.?/|[^"`\s]*?{routes.ASSETS})[^"`\s]*?\.js(?=["`])""")


@cache
def version() -> str:
    """Changes with our scripts and styles, and with nothing in a repo."""
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join([*map(Path.read_bytes, files), _kinds_module(), _search_rules()])).hexdigest()[:8]


def versioned(text: str) -> str:
    """Add the version to each address of one of our scripts, so that a browser's cache cannot mix two releases."""
    return _OUR_FILE.sub(rf"\g<0>?v={version()}", text)


def outputs(site: Site) -> Iterator[Output]:
    yield File(STYLESHEET, partial(_stylesheet, site))
    yield File(f"{routes.ASSETS}kinds.js", _kinds_module)
    yield File(f"{routes.ASSETS}search/rules.js", _search_rules)
    yield from _own_mermaid(site)
    for script in sorted((_FOLDER / "js").rglob("*.js")):
        yield File(routes.ASSETS + script.relative_to(_FOLDER / "js").as_posix(), partial(_module, script))


def _module(path: Path) -> bytes:
    return versioned(path.read_text("utf-8")).encode()


def _own_mermaid(site: Site) -> Iterator[File]:
    """The repo's copy of Mermaid, where `site.mermaid_url` is a path from the root or from `docs/`."""
    brain = site.team_brain
    if (address := brain.settings.site.mermaid_url.lstrip("/")) and "//" not in brain.settings.site.mermaid_url:
        paths = (path for path in (address, f"docs/{address}") if brain.resolver.files.kind(path) is TargetKind.ASSET)
        if path := next(paths, None):
            yield File(routes.from_path(address), brain.settings.file(path).read_bytes)


def missing_mermaid(site: Site) -> list[str]:
    """A note and no warning, since a theme or the web server may supply the file."""
    address = site.team_brain.settings.site.mermaid_url
    if not address or "//" in address or any(_own_mermaid(site)):
        return []
    return [f"`site.mermaid_url` is {address!r}, which is no file in the repo, so diagrams may show as text."]


def _kinds_module() -> bytes:
    """What the scripts need from the table of kinds."""
    return _exports({"NAMES": {kind.value: kind.spec.one for kind in Kind}, "COLUMNS": having(Trait.IN_GRAPH)})


def _search_rules() -> bytes:
    """The patterns and numbers of search and `why`, and the table of filters, so that each is written once."""
    modules = (files, index, matching, query, ranking, remotes, words)
    constants = {name: value for module in modules for name, value in vars(module).items() if name.isupper()}
    return _exports({name: value for name, value in constants.items() if not name.startswith("_")})


def _exports(values: dict[str, object]) -> bytes:
    def source(value: object) -> bytes:
        if isinstance(value, re.Pattern | words.WidePattern):
            return b'new RegExp(%b, "u")' % json.encode(value.pattern)
        return json.encode(value)

    return b"".join(b"export const %b = %b;\n" % (name.encode(), source(value)) for name, value in values.items())


def _stylesheet(site: Site) -> bytes:
    sheets = {path.stem: path for path in sorted((_FOLDER / "css").glob("*.css"))}
    ours = [sheets[name].read_bytes() for name in dict.fromkeys((*_FIRST, *sheets))]
    return b"\n".join([*ours, brand_css(site.team_brain).encode()])
