"""A file's fields, wherever they are written: frontmatter, `Name: value` lines, a header table or a section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from oxflow_brain.markdown import Block, BlockKind, Document, Section, name_key
from oxflow_brain.markdown.sentences import unwrap
from oxflow_brain.reading.frontmatter import field_key
from oxflow_brain.reading.source import Source

_HEAD_SIZE = 4000
_LABEL = re.compile(r"([^:：]{1,30})[:：]++(?!//)(.*)")
_MARK = r"(?:\s(?:-{1,2}|[|/~>]|[-=]>)\s|\s?[–—·•∙・=→⇒➜»›▸▶│]\s?|\t)"
_MARKED = re.compile(rf"([^\w:]{{0,4}}+[\w ()]{{1,24}}?)\s*{_MARK}\s*(.+)")
"""`Status · Accepted`, `Status — Accepted`, `Status = Accepted`."""
_BETWEEN_FIELDS = re.compile(r" [|·•∙│] | {2,}")
_BOLD_LABEL = re.compile(r"[>*+ \t-]{0,8}?(?:\*\*|__)(\w[\w ]{0,23})(?:\*\*|__)\.? ")
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~ ?")
_SEPARATOR = re.compile(r" [|·•] (?=[\w ()-]{1,20}[:：])")
# Below any other heading, a line such as "Status: 200" is prose.
_HEADER_SECTIONS = re.compile(
    r"meta|info|detail|status|overview|header|propert|attribut|^(?:story|epic|adr|decision)?$"
)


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
        """From a line or a table at the top, or from a section: whichever comes first."""
        found = [self._labelled[key] for key in map(name_key, names) if key in self._labelled][:1]
        if (section := self._source.body.section(*names)) and (value := _value_of(section)):
            found.append(value)
        return min(found, key=lambda field: field.line) if found else None

    @cached_property
    def _labelled(self) -> dict[str, Field]:
        body = self._source.body
        first = _first_blocks(body)
        blocks = list(_at_the_top(first))
        found = [*_lines(blocks, body), *_cells(Document("", blocks=blocks).tables)]
        headings = (block for block in first[1:] if block.kind is BlockKind.HEADING)  # `## Status — Accepted`
        found += [(match[1], Field(match[2], h.line)) for h in headings if (match := _MARKED.fullmatch(h.text))]
        found.sort(key=lambda pair: -pair[1].line)
        found = [pair for pair in found if not pair[0].rstrip(" )")[-1:].isdigit()]  # "Status 404: …" is prose.
        return {name_key(label.replace("(s)", "s")): field for label, field in found if field.text}


def _value_of(section: Section) -> Field | None:
    """`## Status` with the value below it, or `## Status: done`."""
    label, _, value = section.title.replace("：", ":").partition(":")
    if value.strip():
        return Field(value.strip(), section.line)
    for block in _first_blocks(section.body)[:3]:
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.HEADING) and block.text.strip():
            first = unwrap(block.text.strip()).partition("\n")[0]
            again = _LABEL.fullmatch(first) or _MARKED.fullmatch(first)
            text = again[2].strip() if again and name_key(again[1]).endswith(name_key(label)) else first
            return Field(text, block.line)
    return None


def _first_blocks(document: Document) -> list[Block]:
    head = document.text[:_HEAD_SIZE]
    if "~~" in head:
        return Document(_STRUCK_OUT.sub("", head), document.line).blocks
    return document.between(document.line, document.line + head.count("\n") + 1)


def _at_the_top(blocks: list[Block]) -> Iterator[Block]:
    titled, in_header = False, True
    for block in blocks:
        if block.kind is BlockKind.HEADING:
            in_header = not titled or _HEADER_SECTIONS.search(name_key(block.text)) is not None
            titled = True
        elif in_header:
            yield block


def _lines(blocks: list[Block], body: Document) -> Iterator[tuple[str, Field]]:
    """`Name: value` with any separator, or a name alone with the value on the next line."""
    prose = (b for b in blocks if b.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and all(s.start for s in b.code))
    lines = [line for block in prose if block.done is None for line in _unwrapped(block)]
    for this, below in pairwise([*lines, Field("", 0)]):
        bold = _BOLD_LABEL.match(body.written_on(this.line))
        for label, value in _fields_in(this.text, bold[1] if bold else None):
            yield label, Field(value.strip(), this.line)
        if name_key(this.text) == "status" and below.line <= this.line + 2 and not _LABEL.match(below.text):
            yield this.text, below._replace(text=below.text.removeprefix(": "))


def _unwrapped(block: Block) -> Iterator[Field]:
    start = 0
    for text in unwrap(block.text[:_HEAD_SIZE]).split("\n"):
        yield Field(text, block.line + block.text.count("\n", 0, start))
        start += len(text) + 1


def _fields_in(line: str, bold: str | None) -> Iterator[tuple[str, str]]:
    """The names and values on one line. Where two readings give one name, the later is the better."""
    if bold and line.startswith(bold):
        yield bold, _BETWEEN_FIELDS.split(line[len(bold) :].strip(". "))[0]
    pieces = _BETWEEN_FIELDS.split(line)
    yield from pairwise(pieces)
    for pattern, parts in ((_MARKED, pieces), (_LABEL, _SEPARATOR.split(line))):
        yield from ((match[1], match[2]) for match in map(pattern.fullmatch, parts) if match)


def _cells(tables: list[list[Block]]) -> Iterator[tuple[str, Field]]:
    """Names across the top of one row of values, or names down the first of two columns."""
    for table in tables:
        cells = [row.cells for row in table]
        names = [name_key(cell) for cell in cells[0]]
        # A header table may gain a row at each change of status.
        is_log = set(names[:2]) == {"status", "date"}
        if len(table) == 2 or (is_log and len(table) > 2):
            yield from ((name, Field(value, table[-1].line)) for name, value in zip(cells[0], cells[-1], strict=False))
        if len(names) == 2 and names[1] not in ("date", "status", "author", "authors"):
            yield from ((pair[0], Field(pair[1], row.line)) for row, pair in zip(table, cells, strict=True))
