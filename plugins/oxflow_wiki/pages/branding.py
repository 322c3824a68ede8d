"""The styles that a repo's `BRANDING.md` asks for."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Kind
from oxflow_brain.records.branding import read_branding

if TYPE_CHECKING:  # Slow to import, and few repos have any branding.
    from coloraide import Color


# A page's ground and ink only work as a pair, so those given for light never reach the dark scheme.
_LIGHT_ONLY = ("--ox-bg", "--ox-surface", "--ox-border", "--ox-text", "--ox-muted")
_INKS = ("--ox-accent", "--ox-green", "--ox-blue", "--ox-purple", "--ox-amber", "--ox-red")
_THEME = Path(__file__).parents[1] / "assets/css/theme.css"
_COLOUR = re.compile(r"(--ox-\w+): (#\w+);")
_SHARES = {"--ox-surface": 0.06, "--ox-border": 0.2, "--ox-muted": 0.72}
"""How much of the text's colour is mixed into the background to give each."""
_LEAST_CONTRAST = 4.5
"""What WCAG AA asks of text."""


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
