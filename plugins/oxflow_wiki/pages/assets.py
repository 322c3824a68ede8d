"""The site's scripts, and its one stylesheet with what a repo's `BRANDING.md` asks for."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import json

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Kind, Trait, having
from oxflow_brain.linking.targets import TargetKind
from oxflow_brain.queries import files
from oxflow_brain.queries.search import index, matching, query, ranking, words
from oxflow_brain.records.branding import read_branding
from oxflow_brain.support import remotes
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import File, Output

if TYPE_CHECKING:  # Slow to import, and few repos have any branding.
    from coloraide import Color

STYLESHEET = f"{routes.ASSETS}oxflow.css"
SCRIPT = f"{routes.ASSETS}main.js"

_FOLDER = Path(__file__).parents[1] / "assets"
_FIRST = ("theme", "base")
_OUR_FILE = re.compile(rf"""["`](?:\.\.?/|[^"`\s]*?{routes.ASSETS})[^"`\s]*?\.js(?=["`])""")

# A page's ground and ink only work as a pair, so those given for light never reach the dark scheme.
_LIGHT_ONLY = ("--ox-bg", "--ox-surface", "--ox-border", "--ox-text", "--ox-muted")
_INKS = ("--ox-accent", "--ox-green", "--ox-blue", "--ox-purple", "--ox-amber", "--ox-red")
_THEME = _FOLDER / "css/theme.css"
_COLOUR = re.compile(r"(--ox-\w+): (#\w+);")
_SHARES = {"--ox-surface": 0.06, "--ox-border": 0.2, "--ox-muted": 0.72}
"""How much of the text's colour is mixed into the background to give each."""
_LEAST_CONTRAST = 4.5
"""What WCAG AA asks of text."""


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


def brand_css(brain: Brain) -> str:
    """Links are kept readable in both schemes."""
    given, dark, _ = read_branding(brain.of_kind(Kind.DOC))
    shared = {name: value for name, value in given.items() if name not in _LIGHT_ONLY}
    light = {name: value for name, value in given.items() if name in _LIGHT_ONLY}
    if given or dark:
        usual_light, usual_dark, *_ = map(dict, map(_COLOUR.findall, _THEME.read_text("utf-8").split("@media")))
        light |= _mended(given, usual_light, usual_dark)
        dark = _mended(shared | dark, usual_dark, usual_light) | dark
    return (
        _rule(":root, body[data-md-color-scheme]", shared)
        + _rule('body:not([data-md-color-scheme="slate"])', light)
        + _rule('body[data-md-color-scheme="slate"]', dark)
    )


def _mended(given: dict[str, str], usual: dict[str, str], opposite: dict[str, str]) -> dict[str, str]:
    """The colours to change so that all of a scheme can be read, given what the team chose for it."""
    from coloraide import Color

    chosen = {name: Color(value) for name, value in given.items() if Color.match(value, fullmatch=True)}
    ground = chosen.get("--ox-bg") or Color(usual["--ox-bg"])
    changes: dict[str, str] = {}
    if ground.contrast(usual["--ox-text"]) < ground.contrast(opposite["--ox-text"]):  # Dark for light, or the reverse.
        text = chosen.get("--ox-text") or Color(opposite["--ox-text"])
        mixed = {name: ground.mix(text, share, space="srgb").to_string(hex=True) for name, share in _SHARES.items()}
        changes = {name: value for name, value in (opposite | mixed).items() if name not in given}
    scheme = {name: Color(value) for name, value in (usual | changes).items()} | chosen
    for name in (*_INKS, "--ox-muted"):
        if shade := _readable(scheme[name], [ground, scheme["--ox-surface"]]):
            changes[name] = shade
    return changes


def _readable(ink: Color, grounds: list[Color]) -> str | None:
    """Where a colour is too faint on these grounds, the nearest one of the same hue that is not."""
    start = ink.clone().set("alpha", 1).convert("oklch")
    target = grounds[0].contrast("white") > grounds[0].contrast("black")
    for step in range(51):
        lightness = start["l"] + (target - start["l"]) * step / 50
        shade = start.clone().set("l", lightness).convert("srgb").to_string(hex=True)
        if all(ground.contrast(shade) >= _LEAST_CONTRAST for ground in grounds):
            break
    return shade if step else None


def _rule(selector: str, values: dict[str, str]) -> str:
    return f"{selector} {{ {' '.join(f'{name}: {value};' for name, value in values.items())} }}\n" if values else ""
