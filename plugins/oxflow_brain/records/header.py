"""A file's fields, wherever they are written: frontmatter, `Name: value` lines, a header table or a section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from oxflow_brain.markdown import Block, BlockKind, Document, Section, name_key
from oxflow_brain.reading.frontmatter import field_key
from oxflow_brain.reading.source import Source

_HEAD_SIZE = 4000
_LABEL = re.compile(r"([^:：]{1,30})[:：](?!//)(.*)")
_SEPARATOR = re.compile(r" [|·•] (?=[\w ()-]{1,20}[:：])")
# Below any other heading, a line such as "Status: 200" is prose.
_HEADER_SECTIONS = re.compile(r"meta|info|detail|status|overview|header|propert|attribut|^(?:story|epic|adr)?$")


class Field(NamedTuple):
    text: str
    line: int


class Header:
    def __init__(self, source: Source) -> None:
        self._source = source

    def get(self, *names: str) -> Field | None:
        """The first of `names` in the frontmatter, else in the text."""
        keys = [field_key(name) for name in names]
        if text := self._source.value(*keys):
            return Field(text, self._source.line_of(*(key for key in keys if self._source.value(key))))
        return self.in_text(*names)

    def in_text(self, *names: str) -> Field | None:
        head = self._source.body.text[:_HEAD_SIZE]
        if (":" in head or "|" in head or "：" in head) and _label_pattern(names).search(head.lower()):
            for key in map(name_key, names):
                if key in self._labelled:
                    return self._labelled[key]
        section = self._source.body.section(*names)
        return _value_of(section) if section else None

    @cached_property
    def _labelled(self) -> dict[str, Field]:
        body = self._source.body
        blocks = list(_at_the_top(Document(body.text[:_HEAD_SIZE], body.line).blocks))
        found = [*_lines(blocks), *_cells([block for block in blocks if block.kind is BlockKind.ROW])]
        found.sort(key=lambda pair: -pair[1].line)
        return {name_key(label.replace("(s)", "s")): field for label, field in found if field.text}


@lru_cache(maxsize=64)
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """A cheap test that spares most files the search for their lines."""
    spellings = (".?".join(map(re.escape, field_key(name).split("_"))) for name in names)
    return re.compile(rf"(?:{'|'.join(spellings)})(?:\(s\))?[*_ \t]*+(?:[:：|]|$)", re.M)


def _value_of(section: Section) -> Field | None:
    """`## Status` with the value below it, or `## Status: done`."""
    label, _, value = section.title.replace("：", ":").partition(":")
    if value.strip():
        return Field(value.strip(), section.line)
    body = section.body
    for block in Document(body.text[:_HEAD_SIZE], body.line).blocks[:3]:
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.HEADING) and block.text.strip():
            first = block.text.strip().partition("\n")[0]
            again = _LABEL.fullmatch(first)
            return Field(
                again[2].strip() if again and name_key(again[1]).endswith(name_key(label)) else first, block.line
            )
    return None


def _at_the_top(blocks: list[Block]) -> Iterator[Block]:
    titled, in_header = False, True
    for block in blocks:
        if block.kind is BlockKind.HEADING:
            in_header = not titled or _HEADER_SECTIONS.search(name_key(block.text)) is not None
            titled = True
        elif in_header:
            yield block


def _lines(blocks: list[Block]) -> Iterator[tuple[str, Field]]:
    for block in blocks:
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and not any(s.start == 0 for s in block.spans):
            for number, line in enumerate(block.text.split("\n"), block.line):
                matches = filter(None, map(_LABEL.fullmatch, _SEPARATOR.split(line)))
                yield from ((match[1], Field(match[2].strip(), number)) for match in matches)


def _cells(rows: list[Block]) -> Iterator[tuple[str, Field]]:
    """Names across the top of one row of values, or names down the first of two columns."""
    tables: list[list[Block]] = [rows[:1]] if rows else []
    for above, row in pairwise(rows):
        if row.line > above.line + 1 + (len(tables[-1]) == 1):
            tables.append([])
        tables[-1].append(row)
    for table in tables:
        cells = [[cell.strip() for cell in row.text.split("\t")[:-1]] for row in table]
        if len(table) == 2:
            yield from ((name, Field(value, table[1].line)) for name, value in zip(*cells, strict=False))
        if len(cells[0]) == 2 and not (len(table) == 2 and name_key(cells[0][1]) in ("date", "status", "author")):
            yield from ((pair[0], Field(pair[1], row.line)) for row, pair in zip(table, cells, strict=True))
