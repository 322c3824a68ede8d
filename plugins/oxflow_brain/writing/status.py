"""Changes a decision's status where, and in the style in which, its author wrote it."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.writing import frontmatter
from oxflow_brain.writing.decisions import label
from oxflow_brain.writing.patching import patch

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
# `- Status: x`, `**Status:** x`, `> **Status**: x`, `## Status: x`, `| Status | x |`
_LABELLED = re.compile(r"(?:[>*_# \t-]{0,12}status[*_]{0,2} ?:[*_]{0,2})[ \t]*(?=\S)", re.I)
_HEADING = re.compile(r"(?:#{1,6} +|\*\*)status:?\*{0,2}:?\s*", re.I)
_RULE = re.compile(r"[-|: \t\r\n]+")


def supersede(old: Path, new: Path) -> None:
    """Mark `old` as superseded by `new`, and say so in `new` too."""
    patch(old, lambda text: set_status(text, f"superseded by {label(new)}", f"Superseded by {_link(new, old)}"))
    patch(new, lambda text: _under_title(text, f"Supersedes {_link(old, new)}."))


def set_status(text: str, field: str, prose: str | None = None) -> str:
    """Write `field` in the frontmatter and `prose` over the body's status; with no such line, under the title."""
    head, body = frontmatter.split(text)
    lines = body.splitlines(keepends=True)
    if in_body := _replace_status(lines, prose or field):
        text = head + "".join(lines)
    if frontmatter.has_field(text, "status") or not in_body:
        text = frontmatter.set_field(text, "status", field)
    return text if in_body or not prose else _under_title(text, f"{prose}.")


def _replace_status(lines: list[str], status: str) -> bool:
    prose = _outside_code(lines)
    for position, index in enumerate(prose):
        line, following = lines[index], [i for i in prose[position + 1 : position + 6] if lines[i].strip()]
        if labelled := _LABELLED.match(line):
            lines[index] = labelled[0] + status + line[len(line.rstrip()) :]
        elif _HEADING.fullmatch(line):
            if following and not lines[following[0]].startswith("#"):
                value = lines[following[0]]
                lines[following[0]] = status + value[len(value.rstrip()) :]
            else:
                lines[index] = f"{line.rstrip()}\n\n{status}\n"
        elif not _replace_cell(lines, index, status):
            continue
        return True
    return False


def _replace_cell(lines: list[str], index: int, status: str) -> bool:
    """A header table has the value below the word, or beside it."""
    cells = [cell.strip(" *:").lower() for cell in lines[index].split("|")]
    if cells[0] or "status" not in cells or index > 15:
        return False
    below = index + 2 < len(lines) and _RULE.fullmatch(lines[index + 1])
    row, column = (index + 2, cells.index("status")) if below else (index, cells.index("status") + 1)
    values = lines[row].split("|")
    if column >= len(values) - 1:
        return False
    lines[row] = "|".join([*values[:column], f" {status} ", *values[column + 1 :]])
    return True


def _under_title(text: str, sentence: str) -> str:
    head, body = frontmatter.split(text)
    lines = body.splitlines(keepends=True)
    title = next((index for index in _outside_code(lines) if lines[index].startswith("# ")), None)
    if title is None:
        return f"{head}\n{sentence}\n\n{body.lstrip()}"
    gap = "\n" if title + 1 < len(lines) and lines[title + 1].strip() else ""
    lines[title] = f"{lines[title].rstrip()}\n\n{sentence}\n{gap}"
    return head + "".join(lines)


def _outside_code(lines: list[str]) -> list[int]:
    indexes, fence = [], ""
    for index, line in enumerate(lines):
        if (found := _FENCE.match(line)) and found[1].startswith(fence):
            fence = "" if fence else found[1]
        elif not fence:
            indexes.append(index)
    return indexes


def _link(target: Path, origin: Path) -> str:
    return f"[{label(target)}]({quote(Path(os.path.relpath(target, origin.parent)).as_posix())})"
