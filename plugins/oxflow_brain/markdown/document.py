"""A Markdown text and its sections."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from oxflow_brain.markdown import text as plain_text
from oxflow_brain.markdown.anchors import Anchors
from oxflow_brain.markdown.blocks import Block, parse
from oxflow_brain.markdown.parser import blank_code, heading_lines, render

_HEADING = re.compile(r"<h([1-6])>([^<]*+(?>(?:<(?!/h\1>\n)[^<]*+)*))</h\1>\n")
_TITLE_LINE = re.compile(r"(\n*+)# .*")
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A heading or a label by its letters alone, so that "2. Follow-ups:" and "follow ups" are one."""
    return _NOT_A_LETTER.sub("", name).casefold()


@lru_cache(maxsize=4096)
def _title(html: str) -> tuple[str, str]:
    title = plain_text.one_line(html)
    return title, _name(title)


def _name(title: str) -> str:
    return name_key(title.replace("：", ":").partition(":")[0])


class _Outline(NamedTuple):
    headings: list[tuple[int, str, int, int]]
    """Each one's level and title, and where it starts and ends in the HTML."""
    names: dict[str, int]
    """The first heading with each name."""


class Part(NamedTuple):
    """A heading, and the plain text up to the next heading of any level."""

    level: int
    """0 for what stands above the first heading."""
    anchor: str
    title: str
    text: str
    html: str

    @property
    def points(self) -> list[plain_text.Item]:
        """Each top-level list item with all that is nested in it, and at depth 0 each block outside a list."""
        return plain_text.points(self.html)


class _Content:
    """The views that a document and a section share."""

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
        return plain_text.summarise(plain_text.paragraphs(self.html))


class Document(_Content):
    """Markdown that is parsed when first asked about. `line` is where it starts in its file."""

    def __init__(self, text: str, line: int = 1, html: str | None = None) -> None:
        """`html` spares the parse of a text that has been parsed before."""
        self.text, self.line = text, line
        if html is not None:
            self.html = html

    def __reduce__(self) -> tuple[type[Document], tuple[str, int, str | None]]:
        """The parse goes with it into the cache, and to a worker."""
        return Document, (self.text, self.line, vars(self).get("html"))

    @property
    def content_key(self) -> tuple[str, int]:
        return self.text, self.line

    @cached_property
    def html(self) -> str:
        """Unsanitised. Each `<h1>` to `<h6>` in lower case is a Markdown heading."""
        return render(self.text)

    @cached_property
    def blocks(self) -> list[Block]:
        """Slower than the other views, since it finds every line number."""
        return parse(self.text, self.line)

    @cached_property
    def parts(self) -> list[Part]:
        html, anchors, parts = self.html, Anchors(), []
        level, anchor, title, done = 0, "", "", 0
        for next_level, next_title, start, end in self._outline.headings:
            parts.append(Part(level, anchor, title, plain_text.plain(html[done:start]), html[done:start]))
            level, anchor, title, done = next_level, anchors(next_title), next_title, end
        return [*parts, Part(level, anchor, title, plain_text.plain(html[done:]), html[done:])]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def sections(self) -> list[Section]:
        """One for each heading of any level, in order."""
        return [Section(self, index) for index in range(len(self._outline.headings))]

    @property
    def names(self) -> Collection[str]:
        """The `name_key` of each heading, up to any colon."""
        return self._outline.names.keys()

    @property
    def opening(self) -> Section | None:
        """The first section."""
        return Section(self, 0) if self._outline.headings else None

    def section(self, *names: str) -> Section | None:
        """The section with one of these headings. Earlier names are preferred.

        Case, digits and punctuation do not matter, nor does what follows a colon in a heading.
        """
        found = self._outline.names
        for name in names:
            if (index := found.get(name_key(name))) is not None:
                return Section(self, index)
        return None

    def without(self, section: Section) -> Document:
        """A copy without one heading. Blank lines take its place, so that line numbers do not change."""
        # The rest keeps its parse, unless the title has a footnote, which changes the numbers of the others.
        if section.index == 0 and (title := _TITLE_LINE.match(self.text)) and "[^" not in title[0]:
            return Document(title[1] + self.text[title.end() :], self.line, self.html[section.span[0] :])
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

    @cached_property
    def _outline(self) -> _Outline:
        outline = _Outline([], {})
        for index, heading in enumerate(_HEADING.finditer(self.html)):
            title, name = _title(heading[2])
            outline.headings.append((int(heading[1]), title, heading.start(), heading.end()))
            outline.names.setdefault(name, index)
        return outline

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        end = len(self.lines)
        return [*heading_lines(self.text), (end, end)]


class Section(_Content):
    """A heading and all that follows it, up to the next heading of its level or above."""

    def __init__(self, document: Document, index: int) -> None:
        self._document, self.index = document, index
        self._headings = document._outline.headings
        self.level, self.title, _, _ = self._headings[index]

    @property
    def name(self) -> str:
        """The `name_key` of its title, up to any colon."""
        return _name(self.title)

    @property
    def line(self) -> int:
        return self._document.line + self._place(self.index)[0]

    @property
    def parts(self) -> list[Part]:
        return self._document.parts[self.index + 1 : self._following + 1]

    @property
    def span(self) -> tuple[int, int]:
        """Where the content lies in the document's HTML."""
        headings, following = self._headings, self._following
        end = headings[following][2] if following < len(headings) else len(self._document.html)
        return headings[self.index][3], end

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
    def _following(self) -> int:
        headings, index = self._headings, self.index + 1
        while index < len(headings) and headings[index][0] > self.level:
            index += 1
        return index

    def _place(self, index: int) -> tuple[int, int]:
        places = self._document._places
        return places[min(index, len(places) - 1)]
