"""A Markdown text, its sections, and its form for quoting in another."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, zip_longest
from operator import attrgetter
from textwrap import dedent
from typing import NamedTuple

from msgspec import msgpack

from oxflow_brain.markdown.parser import Anchors, blank_code
from oxflow_brain.markdown.sentences import summarise
from oxflow_brain.markdown.walk import Block, BlockKind, walk

_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_LETTER = re.compile(r"[^\W\d_]")
_UNPACK = lru_cache(maxsize=256)(msgpack.Decoder(list[Block]).decode)
"""Unpacked blocks take five times the memory, so only those in use are kept."""
_LINE = attrgetter("line")


@lru_cache(maxsize=256)
def _lines_of(text: str) -> list[str]:
    return text.split("\n")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A heading or a label by its letters alone, so that "2. Follow-ups:" and "follow ups" are one."""
    return _NOT_A_LETTER.sub("", name).casefold()


class Item(NamedTuple):
    """A list item's own plain text, on one line."""

    text: str
    done: bool | None
    """None where the item is no task."""
    depth: int = 1


class _Content:
    """The views that a document, a section and a part share."""

    blocks: list[Block]

    @property
    def plain(self) -> str:
        """All text, code included, without markup."""
        return "\n".join([block.text for block in self.blocks if block.text]).strip()

    @property
    def items(self) -> list[Item]:
        """Every list item, nested ones too."""
        return [Item(" ".join(b.text.split()), b.done, b.level) for b in self.blocks if b.kind is BlockKind.ITEM]

    @property
    def paragraphs(self) -> Iterator[str]:
        """The text of each paragraph and list item, without those that hold only links and images."""
        for block, below in zip_longest(self.blocks, islice(self.blocks, 1, None)):
            is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and block.text.strip()
            if is_prose and (not block.spans or block.code or _LETTER.search(block.prose)):
                # What it announces is left out, and the next paragraph must not pass for that.
                is_cut = below and below.kind in (BlockKind.HEAD, BlockKind.CODE) and block.text.endswith((":", "："))
                yield block.text.strip() + " …" * bool(is_cut)

    @property
    def summary(self) -> str:
        """The first sentence or two of prose."""
        return summarise(self.paragraphs)


class Part(_Content):
    """A heading, and the text up to the next heading of any level. Level 0 is what stands above the first."""

    def __init__(self, level: int, anchor: str, title: str, blocks: list[Block]) -> None:
        self.level, self.anchor, self.title, self.blocks = level, anchor, title, blocks
        self.text = self.plain


class Document(_Content):
    """Markdown that is walked when first asked about. `line` is where it starts in its file."""

    def __init__(self, text: str, line: int = 1, blocks: list[Block] | bytes | None = None) -> None:
        """`blocks` spares the walk of a text that has been walked before."""
        self.text, self.line, self._known = text, line, blocks

    def __reduce__(self) -> tuple[type[Document], tuple[str, int, bytes | None]]:
        """The blocks go with it into the cache, and to a worker. They are unpacked only if they are asked for."""
        known = self._known
        return Document, (self.text, self.line, msgpack.encode(known) if isinstance(known, list) else known)

    @property
    def content_key(self) -> tuple[str, int]:
        return self.text, self.line

    @property
    def blocks(self) -> list[Block]:  # type: ignore[override]
        if (known := self._known) is None:
            known = self._known = walk(self.text, self.line)[0]
        return known if isinstance(known, list) else _UNPACK(known)

    @property
    def lines(self) -> Sequence[str]:
        return _lines_of(self.text)

    def written_on(self, line: int) -> str:
        """One line of the Markdown, by its number in the file."""
        return self.lines[min(line - self.line, len(self.lines) - 1)]

    @property
    def end(self) -> int:
        """The line after its last."""
        return self.line + self.text.count("\n") + 1

    @cached_property
    def code(self) -> str:
        """All that it has as code, inline or in a block."""
        inline = (block.text[span.start : span.end] for block in self.blocks for span in block.code)
        return "\n".join([*inline, *(block.text for block in self.blocks if block.kind is BlockKind.CODE)])

    @property
    def tables(self) -> list[list[Block]]:
        """The rows of each table."""
        tables: list[list[Block]] = []
        for block in self.blocks:
            if block.kind is BlockKind.HEAD:
                tables.append([block])
            elif block.kind is BlockKind.ROW and tables:
                tables[-1].append(block)
        return tables

    @property
    def parts(self) -> list[Part]:
        """Each has the anchor that its heading has on the page, where a heading written as HTML takes one too."""
        blocks, anchors, parts = self.blocks, Anchors(), []
        level, anchor, title, done = 0, "", "", 0
        for index, block in enumerate(blocks):
            if block.kind is BlockKind.HEADING:
                parts.append(Part(level, anchor, title, blocks[done:index]))
                title, made = " ".join(block.text.split()), anchors(block.text)
                level, anchor, done = block.level, block.anchor or made, index + 1
            elif block.kind is BlockKind.HTML_HEADING:
                anchors(block.text)
        return [*parts, Part(level, anchor, title, blocks[done:])]

    @property
    def sections(self) -> list[Section]:
        """One for each heading of any level, in order."""
        return [Section(self, index) for index in range(len(self._headings))]

    @cached_property
    def names(self) -> dict[str, int]:
        """Each `heading_name`, with the index of the first section that has it."""
        blocks = self.blocks
        return {heading_name(blocks[place].text): index for index, place in reversed([*enumerate(self._headings)])}

    @property
    def opening(self) -> Section | None:
        """The first section."""
        return Section(self, 0) if self._headings else None

    def section(self, *names: str) -> Section | None:
        """The section with one of these headings. Earlier names are preferred.

        Case, digits and punctuation do not matter, nor does what follows a colon in a heading.
        """
        for name in names:
            if (index := self.names.get(name_key(name))) is not None:
                return Section(self, index)
        return None

    def between(self, first: int, end: int) -> list[Block]:
        """The blocks that start on a line from `first` up to `end`."""
        return self.blocks[bisect_left(self.blocks, first, key=_LINE) : bisect_left(self.blocks, end, key=_LINE)]

    def excerpt(self, first: int, end: int) -> Document:
        """The lines from `first` up to `end`, without their common indent. They keep their numbers."""
        text = "\n".join(self.lines[first - self.line : end - self.line]).rstrip()
        if text.lstrip("\n")[:1].isspace() or self._is_inside_a_block(first, end):  # It reads otherwise on its own.
            return Document(dedent(text), first)
        return Document(text, first, self.between(first, end))

    def blanked(self, spans: Iterable[tuple[int, int]]) -> Document:
        """A copy with blank lines from each span's first line up to its end, so that line numbers do not change."""
        lines, is_clean = list(self.lines), True
        for first, end in spans:
            cut = slice(first - self.line, end - self.line)
            lines[cut], is_clean = [""] * len(lines[cut]), is_clean and not self._is_inside_a_block(first, end)
        if lines == self.lines:
            return self
        kept = [block for block in self.blocks if lines[block.line - self.line]] if is_clean else None
        return Document("\n".join(lines), self.line, kept)

    def without(self, section: Section) -> Document:
        """A copy without one heading."""
        return self.blanked([(section.line, section.heading.end)])

    def under(self, title: str) -> Document:
        """A copy with a heading on the line above."""
        heading = Block(BlockKind.HEADING, self.line - 1, 1, title, end=self.line)
        return Document(f"# {title}\n{self.text}", self.line - 1, [heading, *self.blocks])

    def line_of(self, *spellings: str, missing: int | None = None) -> int:
        """The first line that holds one of `spellings`, outside code if possible; else `missing`, or the first line."""
        for text in (self._prose, self.text):
            for spelling in filter(str.strip, dict.fromkeys(spellings)):
                words = r"[\s*_]+".join(map(re.escape, spelling.split()))
                if found := re.search(rf"{words}(?![^\W_]|\.\d)", text):
                    return self.line + text.count("\n", 0, found.start())
        return missing or self.line

    def _is_inside_a_block(self, *lines: int) -> bool:
        above = ((line, bisect_left(self.blocks, line, key=_LINE) - 1) for line in lines)
        return any(i >= 0 and self.blocks[i].line + self.blocks[i].text.count("\n") >= line for line, i in above)

    @cached_property
    def _prose(self) -> str:
        return blank_code(self.text)

    @cached_property
    def _headings(self) -> list[int]:
        return [index for index, block in enumerate(self.blocks) if block.kind is BlockKind.HEADING]


class Section(_Content):
    """A heading and all that follows it, up to the next heading of its level or above."""

    def __init__(self, document: Document, index: int) -> None:
        self._document, self.index = document, index
        blocks, places = document.blocks, document._headings
        self.heading = blocks[places[index]]
        self.level, self.line, self.title = self.heading.level, self.heading.line, " ".join(self.heading.text.split())
        self.following = index + 1
        """The index of the first section that is not inside this one."""
        while self.following < len(places) and blocks[places[self.following]].level > self.level:
            self.following += 1
        self._last = places[self.following] if self.following < len(places) else len(blocks)
        self.blocks = blocks[places[index] + 1 : self._last]

    @property
    def name(self) -> str:
        return heading_name(self.title)

    @property
    def end(self) -> int:
        """The line after its last."""
        blocks = self._document.blocks
        return blocks[self._last].line if self._last < len(blocks) else self._document.end

    @property
    def text(self) -> str:
        """The Markdown below the heading."""
        return self.body.text

    @property
    def body(self) -> Document:
        """The Markdown below the heading as a document of its own, with true line numbers."""
        document, first, end = self._document, self.heading.end, self.end
        while first < end and not document.written_on(first).strip():
            first += 1
        text = "\n".join(document.lines[first - document.line : end - document.line]).rstrip()
        return Document(text, first, self.blocks)


@lru_cache(maxsize=4096)
def heading_name(title: str) -> str:
    """The `name_key` of a heading, up to any colon."""
    return name_key(title.replace("：", ":").partition(":")[0])


def flatten(markdown: str) -> str:
    """Markdown with bold lines in place of its headings."""
    lines = markdown.split("\n")
    for section in reversed(Document(markdown, 0).sections):
        lines[section.line : section.heading.end] = [f"**{section.title}**"]
    return "\n".join(lines).strip()


def says_nothing(text: str) -> bool:
    """Whether this only fills an empty section, as "None." does."""
    return text.strip().strip("*_-—(). ").casefold() in ("", "none", "n/a", "nothing")
