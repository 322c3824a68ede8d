"""Cuts a record into the pieces that stand alone, for search, `why`, `recall` and MCP to show."""

from __future__ import annotations

import datetime as dt
import re
from enum import StrEnum
from typing import NamedTuple

from oxflow_brain.kinds import CONCERNS, DECISIONS
from oxflow_brain.markdown import BlockKind, Part
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Kind, Record
from oxflow_brain.records.values import parse_date

_ENTRY_HEADING = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?: ?[·•|:—–-] ?| (?=[^\W\d]))(\S.*)")
_BYLINE = ("agent:", "author:", "tags:")
"""Open a line such as `agent: claude · tags: a, b`."""
NO_CONCERN = re.compile(r"\W*(?:none(?! of)\b|n/?a\W*$|nothing\W*$|no (?:\w+ )?(?:concerns|issues|findings)\b|$)", re.I)
_NO_CHOICE = re.compile(rf"{NO_CONCERN.pattern}|\W*no (?:\w+ )?decisions\b", re.I)


class Sort(StrEnum):
    CHOICE = "choice"
    """A bullet under a recap's Decisions."""
    MEMORY = "memory"
    """A dated entry of a memory file or a knowledge page."""
    CONCERN = "concern"
    """A bullet under a review's Concerns."""
    OUTCOME = "outcome"
    """The section in which a decision record says what was decided."""
    SECTION = "section"
    """Any other text, from one heading to the next."""


class Passage(NamedTuple):
    record: str
    """Its record's key."""
    sort: Sort
    anchor: str
    """The id of the heading above it on its record's page. Empty above the first heading."""
    heading: str
    """That heading's words. An entry's come without their date."""
    text: str
    """Plain text, with its line breaks. Empty where one heading follows another."""
    date: dt.date | None
    authors: tuple[str, ...]
    tags: tuple[str, ...] = ()
    """An entry's own, apart from those of its record."""
    done: bool | None = None
    """Whether a bullet is ticked. None where it has no box."""


_Piece = tuple[Passage, list[str]]
"""A passage, and the lines that are still to be added to it."""

_SECTIONS = {
    Kind.SESSION: (Sort.CHOICE, DECISIONS),
    Kind.REVIEW: (Sort.CONCERN, CONCERNS),
    Kind.DECISION: (Sort.OUTCOME, ("Decision Outcome", "Decision", "Decisions", "Outcome")),
}


def passages_of(record: Record) -> list[Passage]:
    """All of a record's text, in order, and each word of it once. It reads nothing but the record."""
    body = record.body
    sort, names = _SECTIONS.get(record.kind, (Sort.SECTION, ()))
    section = body.section(*names)
    parts = body.parts
    special = range(section.index + 1, section.following + 1) if section else range(0)
    if sort is Sort.OUTCOME:  # Its subsections, such as Consequences, stand apart.
        special = next((range(index, index + 1) for index in special if parts[index].text), range(0))
    pieces: list[_Piece] = []
    for index, part in enumerate(parts):
        passage = Passage(record.key, Sort.SECTION, part.anchor, part.title, part.text, record.date, record.authors)
        if index in special:
            pieces += [(passage._replace(sort=sort), [])] if sort is Sort.OUTCOME else _points(part, passage, sort)
        elif record.kind is Kind.KNOWLEDGE and part.level == 2 and (dated := _ENTRY_HEADING.fullmatch(part.title)):
            pieces.append((_entry(dated, passage), []))
        elif part.level > 2 and pieces and pieces[-1][0].sort is Sort.MEMORY:
            pieces[-1][1].extend((part.title, part.text))
        elif part.title or part.text:
            pieces.append((passage, []))
    found = [each._replace(text="\n".join((each.text, *more)).strip()) if more else each for each, more in pieces]
    if "[[" in body.text:
        return [each._replace(heading=as_labels(each.heading, body), text=as_labels(each.text, body)) for each in found]
    return found


def _points(part: Part, whole: Passage, sort: Sort) -> list[_Piece]:
    """Each bullet with all that is nested in it, or each paragraph where there are no bullets."""
    points: list[_Piece] = []
    nothing = NO_CONCERN if sort is Sort.CONCERN else _NO_CHOICE
    counts_from = 1 if any(block.level for block in part.blocks) else 0
    for block in part.blocks:
        is_bullet = block.kind is BlockKind.ITEM and block.level == 1
        if points and not is_bullet and (block.level or block.kind is not BlockKind.PARAGRAPH):
            points[-1][1].append(block.text)
        elif is_bullet or block.text.strip():
            counts = block.level >= counts_from and not nothing.match(block.text)
            point = whole._replace(sort=sort if counts else Sort.SECTION, text=block.text.strip(), done=block.done)
            points.append((point, []))
    return points or [(whole, [])]


def _entry(heading: re.Match[str], section: Passage) -> Passage:
    first, _, below = section.text.partition("\n")
    has_byline = first.startswith(_BYLINE)
    fields = (field.partition(":") for field in (first.split("·") if has_byline else ()))
    byline = {name.strip(): value for name, _, value in fields}
    return section._replace(
        sort=Sort.MEMORY,
        heading=heading[2],
        text=below.strip() if has_byline else section.text,
        date=parse_date(heading[1]),
        authors=_listed(byline.get("author", "").lower()) or section.authors,
        tags=_listed(byline.get("tags", "")),
    )


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
