"""What a search can find: a record, or one dated entry of a memory file."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from oxflow_brain.anchors import Anchors
from oxflow_brain.markdown import Block, BlockKind, Section, shorten
from oxflow_brain.model import Kind, Record
from oxflow_brain.records.values import parse_date

_HEADING = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2}) ?[·•|:—–-] ?(\S.*)")
_BYLINE = re.compile(r"(?:agent|author|tags):")


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    record: Record
    title: str
    summary: str
    date: dt.date | None
    authors: tuple[str, ...]
    tags: tuple[str, ...]
    blocks: Sequence[Block]
    anchor: str = ""
    """Where an entry of a memory file stands on its record's page."""

    @property
    def heading(self) -> str:
        """The title with the id."""
        return self.title if self.anchor else f"{self.record.label or self.record.id} {self.title}"

    @property
    def text(self) -> str:
        """The plain text, and then the frontmatter's values."""
        lines = [block.text for block in self.blocks]
        if not self.anchor:
            record = self.record
            fields = (self.authors, record.branch, record.status_text, self.tags, *record.meta.values())
            lines.append(" · ".join(_scalars(fields)))
        return "\n".join(lines)


def entries_of(record: Record) -> list[Entry]:
    parts = list(_dated_sections(record)) if record.kind is Kind.KNOWLEDGE else []
    blocks, summary = record.body.blocks, record.summary
    if parts:
        taken = {block.line for part in parts for block in part.blocks}
        blocks = [block for block in blocks if block.line not in taken]
        summary = _summary(blocks)
    return [Entry(record, record.title, summary, record.date, record.authors, record.tags, blocks), *parts]


def _dated_sections(record: Record) -> Iterator[Entry]:
    anchors = Anchors()
    for section in record.body.sections:
        anchor = anchors(section.title)
        if section.level == 2 and (match := _HEADING.fullmatch(section.title)):
            byline = _byline(section)
            authors = _listed(byline.get("author", "").lower()) or record.authors
            tags = _listed(byline.get("tags", ""))
            # The heading goes last, where it does not crowd a snippet.
            blocks = [*section.blocks, Block(BlockKind.HEADING, section.line, section.level, section.title)]
            summary = _summary(blocks[bool(byline) :])
            yield Entry(record, match[2], summary, parse_date(match[1]), authors, tags, blocks, anchor)


def _byline(section: Section) -> dict[str, str]:
    """The fields of an opening line such as `agent: claude · tags: a, b`."""
    line = section.blocks[0].text.partition("\n")[0] if section.blocks else ""
    fields = [field.partition(":") for field in line.split("·")] if _BYLINE.match(line) else []
    return {name.strip(): value for name, _, value in fields}


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _summary(blocks: Iterable[Block]) -> str:
    return next((shorten(block.text) for block in blocks if block.kind is not BlockKind.HEADING), "")


def _scalars(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, (tuple, list, dict)):
            yield from _scalars(value.values() if isinstance(value, dict) else value)
        elif value:
            yield str(value)
