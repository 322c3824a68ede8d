"""A Markdown text and its sections."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from oxflow_brain.markdown import text as plain_text
from oxflow_brain.markdown.blocks import Block, parse
from oxflow_brain.markdown.parser import blank_code, heading_lines, render

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>\n", re.S)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A heading or a label by its letters alone, so that "2. Follow-ups:" and "follow ups" are one."""
    return _NOT_A_LETTER.sub("", name).casefold()


class _Heading(NamedTuple):
    level: int
    title: str
    start: int
    end: int


class _Content:
    """What a document and a section both tell."""

    @property
    def html(self) -> str:
        raise NotImplementedError

    @property
    def plain(self) -> str:
        """All text, code included, without markup."""
        return plain_text.plain(self.html)

    @property
    def items(self) -> list[plain_text.Item]:
        """Every list item, nested ones too."""
        return plain_text.items(self.html)

    @property
    def summary(self) -> str:
        """The first sentence or two of prose."""
        return plain_text.shorten(next(plain_text.paragraphs(self.html), ""))


class Document(_Content):
    """Markdown that is parsed when first asked about. `line` is where it starts in its file."""

    def __init__(self, text: str, line: int = 1) -> None:
        self.text, self.line = text, line
        self._html: str | None = None
        self._outline: list[_Heading] | None = None

    @property
    def html(self) -> str:
        """Unsanitised, and for analysis only."""
        if self._html is None:
            self._html = render(self.text)
        return self._html

    @cached_property
    def blocks(self) -> list[Block]:
        """Slower than the other views, since it finds every line number."""
        return parse(self.text, self.line)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def sections(self) -> list[Section]:
        """One for each heading of any level, in order."""
        return [Section(self, index) for index in range(len(self._headings))]

    def section(self, *names: str) -> Section | None:
        """The first section with the first of `names` that occurs. Case, digits and punctuation do not matter."""
        keys = [name_key(heading.title) for heading in self._headings]
        for key in map(name_key, names):
            if key in keys:
                return Section(self, keys.index(key))
        return None

    def without(self, section: Section) -> Document:
        """This document less one heading. Blank lines take its place, so that line numbers hold."""
        lines = self.text.split("\n")
        for first, below in islice(heading_lines(self.text), section.index, section.index + 1):
            lines[first:below] = [""] * (below - first)
        return Document("\n".join(lines), self.line)

    def line_after(self, heading: Block) -> int:
        """The first line below a heading, which may be underlined."""
        places = self._places
        return self.line + places[bisect_left(places, (heading.line - self.line, 0), hi=len(places) - 1)][1]

    def line_of(self, *spellings: str, missing: int | None = None) -> int:
        """The first line that holds one of `spellings`, outside code if possible; else `missing`, or the first line."""
        for text in (self._prose, self.text):
            for spelling in filter(str.strip, dict.fromkeys(spellings)):
                words = r"[\s*_]+".join(map(re.escape, spelling.split()))
                if found := re.search(rf"{words}(?![^\W_]|\.\d)", text):
                    return self.line + text.count("\n", 0, found.start())
        return missing or self.line

    @cached_property
    def _prose(self) -> str:
        return blank_code(self.text)

    @property
    def _headings(self) -> list[_Heading]:
        if self._outline is None:
            found = _HEADING.finditer(self.html)
            self._outline = [_Heading(int(h[1]), plain_text.one_line(h[2]), *h.span()) for h in found]
        return self._outline

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        end = len(self.lines)
        return [*heading_lines(self.text), (end, end)]


class Section(_Content):
    """A heading and all that follows it, up to the next heading of its level or above."""

    def __init__(self, document: Document, index: int) -> None:
        self._document, self.index = document, index
        self.level, self.title, _, _ = document._headings[index]

    @property
    def line(self) -> int:
        return self._document.line + self._place(self.index)[0]

    @property
    def span(self) -> tuple[int, int]:
        """Where the content lies in the document's HTML."""
        headings, following = self._document._headings, self._following
        end = headings[following].start if following < len(headings) else len(self._document.html)
        return headings[self.index].end, end

    @property
    def html(self) -> str:
        start, end = self.span
        return self._document.html[start:end]

    @property
    def text(self) -> str:
        """The Markdown below the heading."""
        return self.body.text

    @property
    def body(self) -> Document:
        """The Markdown below the heading as a document of its own, with true line numbers."""
        lines = self._document.lines
        first, last = self._place(self.index)[1], self._place(self._following)[0]
        while first < last and not lines[first].strip():
            first += 1
        return Document("\n".join(lines[first:last]).rstrip(), self._document.line + first)

    @property
    def blocks(self) -> list[Block]:
        document = self._document
        lines = (self._place(self.index)[1], self._place(self._following)[0])
        first, last = (bisect_left(document.blocks, document.line + n, key=lambda block: block.line) for n in lines)
        return document.blocks[first:last]

    @property
    def _following(self) -> int:
        headings = self._document._headings
        index = self.index + 1
        while index < len(headings) and headings[index].level > self.level:
            index += 1
        return index

    def _place(self, index: int) -> tuple[int, int]:
        places = self._document._places
        return places[min(index, len(places) - 1)]
