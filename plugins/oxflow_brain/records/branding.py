"""Reads a repo's `BRANDING.md` into values for the site's CSS variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.model import Record

_CSS = re.compile(r"([{}])|--([\w-]{1,60})[ \t]*:([^;{}\n]{1,200})|(dark|slate)", re.I)
# No `url()`, `;` or brace, so a value can neither fetch anything nor end its rule.
_VALUE = re.compile(
    r"""(?>(?:(?:rgba?|hsla?|hwb|(?:ok)?l(?:ch|ab)|var)\([\w\s.,%/#-]*\)|"[\w -]*"|'[\w -]*'|[\w #,.%-])+)"""
)
_LENGTHS = re.compile(r"(?:(?:0|\d*\.?\d+(?:px|r?em|pt|ch|%)) ){1,4}")
_FONT = re.compile(r"""\s*(?:"[^"]*"|'[^']*'|-?[^\W\d][\w-]*(?: +[^\W\d][\w-]*){0,8})\s*""")
_SCHEME = re.compile(r"\b(?:(dark)|light)\b", re.I)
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
        for line in _stray_rows(page.body):
            cause = "This row is not part of a well-formed table, so it and those below it are ignored."
            fix = "Write a row of headings, then `|---|---|`, then the values, all with the same number of cells."
            branding.findings.append(Code.BAD_BRANDING.at(page.source or "", line, cause, fix))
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
    """Each `(line of a row, is for the dark scheme, name, value)` in the page's code blocks and tables.

    A heading that says "dark" or "light" sets the scheme for its section, and a short line does for what follows it.
    """
    columns: dict[int, bool] = {}
    schemes: list[tuple[int, bool]] = []  # The level of each heading in force that names one, and whether it is dark.
    for block in body.blocks:
        is_dark = bool(schemes) and schemes[-1][1]
        if block.kind is BlockKind.HEAD:
            columns = _value_columns(block.cells, is_dark)
        elif block.kind is BlockKind.ROW:
            cells = block.cells
            name = next((cell for cell in cells if cell.startswith("--")), cells[0])
            yield from ((block.line, dark, name, cells[index]) for index, dark in columns.items() if index < len(cells))
        else:
            yield from ((0, *declaration) for declaration in _in_css(block.prose, is_dark))
        if block.kind in (BlockKind.HEADING, BlockKind.PARAGRAPH):
            level = block.level if block.kind is BlockKind.HEADING else 7
            named = {bool(dark) for dark in _SCHEME.findall(block.text)} if len(block.text) < 60 else set()
            if named or level < 7:
                schemes = [each for each in schemes if each[0] < level]
                schemes += [(level, named.pop())] if len(named) == 1 else []


def _stray_rows(body: Document) -> list[int]:
    """The first line of each run of rows that would set our variables, but that Markdown reads as no table."""
    with_bars = {number for number, line in enumerate(blank_code(body.text).split("\n"), body.line) if "|" in line}
    in_tables = {row.line for table in body.tables for row in table}
    rows = {line for line in with_bars - in_tables if _names_a_variable(body.written_on(line))}
    return sorted(line for line in rows if line - 1 not in rows)


def _names_a_variable(row: str) -> bool:
    cells = [cell.strip(" \t*`") for cell in row.strip("> \t|").split("|")]
    name = next((cell for cell in cells if cell.startswith("--")), cells[0])
    return any(cells[1:]) and any(variable.startswith("--ox-") for variable in _variables(name))


def _value_columns(headings: list[str], is_dark: bool) -> dict[int, bool]:
    """The columns that hold values, and whether each is for the dark scheme."""

    def column(words: str) -> int:
        return next((i for i, heading in enumerate(headings) if i and re.search(words, heading, re.I)), 0)

    light, dark = column("light"), column("dark")
    is_dark = not light and not dark and (is_dark or "dark" in headings[0].lower())
    return {light or column("value|hex|default") or 1: is_dark} | ({dark: True} if dark else {})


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
