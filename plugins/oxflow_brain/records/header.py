"""A file's fields, wherever they are written: frontmatter, `Name: value` lines, a header table or a section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from oxflow_brain.markdown import Block, BlockKind, Document, name_key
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
        keys = [name_key(name) for name in names]
        if any(key[:4] in self._head_in_lower_case for key in keys):
            for key in keys:
                if key in self._labelled:
                    return self._labelled[key]
        return next((field for name in names if (field := self._section(name))), None)

    @cached_property
    def _head_in_lower_case(self) -> str:
        return self._source.body.text[:_HEAD_SIZE].lower()

    @cached_property
    def _labelled(self) -> dict[str, Field]:
        body = self._source.body
        blocks = list(_at_the_top(Document(body.text[:_HEAD_SIZE], body.line).blocks))
        found = [*_lines(blocks), *_cells([block for block in blocks if block.kind is BlockKind.ROW])]
        found.sort(key=lambda pair: -pair[1].line)
        return {name_key(label.replace("(s)", "s")): field for label, field in found if field.text}

    def _section(self, name: str) -> Field | None:
        """`## Status` with the value below it, or `## Status: done`."""
        key = name_key(name)
        for section in self._source.body.sections:
            label, _, value = section.title.replace("：", ":").partition(":")
            if name_key(label) != key:
                continue
            if value.strip():
                return Field(value.strip(), section.line)
            for block in Document(section.text[:_HEAD_SIZE], section.body.line).blocks[:3]:
                if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.HEADING) and block.text.strip():
                    first = block.text.strip().partition("\n")[0]
                    again = _LABEL.fullmatch(first)
                    return Field(again[2].strip() if again and name_key(again[1]).endswith(key) else first, block.line)
            return None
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
