"""A Markdown text and its sections."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from oxflow_brain.markdown.blocks import Block, BlockKind, parse

_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A heading or a label by its letters alone, so that "2. Follow-ups:" and "follow ups" are one."""
    return _NOT_A_LETTER.sub("", name).casefold()


def shorten(text: str, limit: int = 280) -> str:
    """`text` on one line, cut after a sentence or else a word."""
    text = " ".join(text[: limit * 4].split())
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text, limit // 4, limit)]
    return text[: ends[-1]] if ends else text[: limit - 1].rsplit(" ", 1)[0] + "…"


class Item(NamedTuple):
    """A list item's own plain text, on one line."""

    text: str
    done: bool | None
    """None where the item is no task."""
    depth: int = 1


class _Blocks:
    """What a document and a section both tell about their blocks."""

    @property
    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    @property
    def plain(self) -> str:
        """All text, code included, without markup."""
        return "\n".join([block.text for block in self.blocks])

    @property
    def items(self) -> list[Item]:
        """Every list item, nested ones too."""
        return [Item(" ".join(b.text.split()), b.done, b.level) for b in self.blocks if b.kind is BlockKind.ITEM]

    @property
    def summary(self) -> str:
        """The first sentence or two of prose."""
        return next((shorten(b.text) for b in self.blocks if b.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)), "")


class Section(_Blocks):
    """A heading and all that follows it, up to the next heading of its level or above."""

    def __init__(self, document: Document, index: int) -> None:
        heading = document.blocks[index]
        self._document, self._index = document, index
        self.level, self.line, self.title = heading.level, heading.line, " ".join(heading.text.split())

    @property
    def blocks(self) -> Sequence[Block]:
        return self._document.blocks[self._index + 1 : self._end]

    @property
    def text(self) -> str:
        """The Markdown below the heading."""
        return self.body.text

    @property
    def body(self) -> Document:
        """The Markdown below the heading as a document of its own, with true line numbers."""
        document = self._document
        lines = document.lines
        first = document.line_after(document.blocks[self._index]) - document.line
        last = document.blocks[self._end].line - document.line if self._end < len(document.blocks) else len(lines)
        while first < last and not lines[first].strip():
            first += 1
        return Document("\n".join(lines[first:last]).rstrip(), document.line + first)

    @cached_property
    def _end(self) -> int:
        blocks = self._document.blocks
        for index in range(self._index + 1, len(blocks)):
            if blocks[index].kind is BlockKind.HEADING and blocks[index].level <= self.level:
                return index
        return len(blocks)


class Document(_Blocks):
    """Markdown that is parsed when first asked about. `line` is where it starts in its file."""

    def __init__(self, text: str, line: int = 1) -> None:
        self.text, self.line = text, line
        self._blocks: Sequence[Block] | None = None

    @property
    def blocks(self) -> Sequence[Block]:
        if self._blocks is None:
            self._blocks = parse(self.text, self.line)
        return self._blocks

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def sections(self) -> list[Section]:
        """One for each heading of any level, in order."""
        return [Section(self, i) for i, block in enumerate(self.blocks) if block.kind is BlockKind.HEADING]

    def section(self, *names: str) -> Section | None:
        """The first section with the first of `names` that occurs. Case, digits and punctuation do not matter."""
        index = next((self._headings[key] for key in map(name_key, names) if key in self._headings), None)
        return None if index is None else Section(self, index)

    def without(self, heading: Section) -> Document:
        """This document less one heading. Blank lines take its place, so that line numbers hold."""
        block = next(b for b in self.blocks if b.line == heading.line and b.kind is BlockKind.HEADING)
        lines = self.text.split("\n")
        first, last = block.line - self.line, self.line_after(block) - self.line
        lines[first:last] = [""] * (last - first)
        rest = Document("\n".join(lines), self.line)
        rest._blocks = [other for other in self.blocks if other is not block]
        return rest

    def line_after(self, heading: Block) -> int:
        """The first line below a heading, which may be underlined."""
        if "#" in self.lines[heading.line - self.line].lstrip(" >-*\t")[:1]:
            return heading.line + 1
        return heading.line + heading.text.count("\n") + 2

    @cached_property
    def _headings(self) -> dict[str, int]:
        found = [(name_key(b.text), i) for i, b in enumerate(self.blocks) if b.kind is BlockKind.HEADING]
        return dict(reversed(found))
