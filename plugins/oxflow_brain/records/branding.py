"""Reads a repo's `BRANDING.md` into values for the site's CSS variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.model import Record

_CSS = re.compile(r"([{}])|--([\w-]{1,60})[ \t]*:([^;{}\n]{1,200})|(dark|slate)", re.I)
# No `url()`, `;` or brace, so a value can neither fetch anything nor end its rule.
_VALUE = re.compile(
    r"""(?>(?:(?:rgba?|hsla?|hwb|(?:ok)?l(?:ch|ab)|var)\([\w\s.,%/#-]*\)|"[\w -]*"|'[\w -]*'|[\w #,.%-])+)"""
)
_LENGTHS = re.compile(r"(?:(?:0|\d*\.?\d+(?:px|r?em|pt|ch|%)) ){1,4}")
_FONT = re.compile(r"""\s*(?:"[^"]*"|'[^']*'|-?[^\W\d][\w-]*(?: +[^\W\d][\w-]*){0,8})\s*""")
_DARK = re.compile(r"(?!.*\blight\b).*\bdark\b", re.I)
_FILLER = frozenset({"color", "colour", "family", "ox", "brand"})
_ROLES = {
    "accent": ("accent", "link", "primary", "md-accent-fg", "md-typeset-a", ""),
    "bg": ("bg", "background"),
    "surface": ("surface", "card"),
    "border": ("border",),
    "text": ("text", "foreground", "fg", "ink", "text-primary"),
    "muted": ("muted", "text-muted", "text-secondary"),
    "font": ("font", "font-body", "body-font", "font-sans", "font-text", "typeface"),
    "font-code": ("font-code", "code-font", "font-mono", "mono-font", "mono", "monospace"),
    "radius": ("radius", "border-radius"),
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names}


class Branding(NamedTuple):
    light: dict[str, str]
    dark: dict[str, str]
    """Values by variable."""
    findings: list[Finding]


def read_branding(docs: Iterable[Record]) -> Branding:
    """From the `BRANDING.md` nearest the root."""
    pages = [doc for doc in docs if doc.id.lower().rpartition("/")[2] == "branding"]
    branding = Branding({}, {}, [])
    for page in sorted(pages, key=lambda doc: doc.id.count("/"))[:1]:
        for block in page.body.blocks:
            if block.kind is BlockKind.PARAGRAPH and block.text.startswith("|"):
                cause = "These rows form no table, so they are ignored."
                fix = "Write a row of headings, then `|---|---|`, then the values, all with the same number of cells."
                branding.findings.append(Code.BAD_BRANDING.at(page.source or "", block.line, cause, fix))
        for line, is_dark, name, written in _declarations(page.body):
            value, variables = written.replace("!important", "").strip(), _variables(name)
            # Any other variable is the team's own, and may be meant for something else than this site.
            ours = [variable for variable in variables if variable.startswith("--ox-")]
            if ours and value.strip("-–—") and (example := _example_if_invalid(ours[-1], value)):
                cause = f"{name[:60]} is {value[:60]!r}, which is not valid CSS for it, and is ignored."
                where = page.source or "", line or page.body.line_of(value, name)
                branding.findings.append(Code.BAD_BRANDING.at(*where, cause, f"Write {example}."))
            elif _VALUE.fullmatch(value) and value.strip("-"):
                for variable in variables:
                    (branding.dark if is_dark else branding.light).setdefault(variable, value)
    return branding


def _example_if_invalid(variable: str, value: str) -> str | None:
    from coloraide import Color  # Slow to import, and few repos have any branding.

    if "font" in variable:
        is_valid, example = all(map(_FONT.fullmatch, value.split(","))), 'font names, such as `"Inter", sans-serif`'
    elif "radius" in variable:
        is_valid, example = bool(_LENGTHS.fullmatch(f"{value} ")), "a length, such as `6px`"
    else:
        is_valid, example = bool(Color.match(value, fullmatch=True)), "one colour, such as `#b0003a`"
    return None if _VALUE.fullmatch(value) and (is_valid or "var(" in value) else example


def _variables(name: str) -> list[str]:
    """The CSS variables that a name sets: itself if it starts with `--`, and ours if it is a role such as `accent`."""
    parts = re.findall(r"[a-z0-9]+", name.lower())
    role = _ROLE_OF.get("-".join(part for part in parts if part not in _FILLER)) if parts else None
    return [name] * bool(re.fullmatch(r"--[\w-]+", name)) + [f"--ox-{role}"] * bool(role)


def _declarations(body: Document) -> Iterator[tuple[int, bool, str, str]]:
    """Each `(line of a row, is for the dark scheme, name, value)` in the page's code blocks and tables."""
    dark_sections = [section for section in body.sections if _DARK.match(section.title)]
    columns: dict[int, bool] = {}
    for block in body.blocks:
        is_dark = any(section.line < block.line < section.end for section in dark_sections)
        if block.kind is BlockKind.HEAD:
            light, dark = _column(block.cells, "light"), _column(block.cells, "dark")
            columns = {light or _column(block.cells, "value|hex") or 1: is_dark and not light}
            columns |= {dark: True} if dark else {}
        elif block.kind is BlockKind.ROW:
            cells = block.cells
            yield from ((block.line, dark, cells[0], cells[i]) for i, dark in columns.items() if i < len(cells))
        else:
            yield from ((0, *declaration) for declaration in _in_css(block.prose, is_dark))


def _column(headings: list[str], words: str) -> int:
    """0 where no column of values has such a heading."""
    return next((i for i, heading in enumerate(headings) if i and re.search(words, heading, re.I)), 0)


def _in_css(css: str, is_dark: bool) -> Iterator[tuple[bool, str, str]]:
    blocks, says_dark = [is_dark], False
    for brace, name, value, _ in _CSS.findall(re.sub(r"/\*[^*]*\*/", "", css)):
        if name:
            yield blocks[-1], f"--{name}", value
        elif brace == "{":
            blocks.append(blocks[-1] or says_dark)
        elif brace and len(blocks) > 1:
            blocks.pop()
        says_dark = not (brace or name)
