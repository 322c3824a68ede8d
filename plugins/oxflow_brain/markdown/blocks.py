"""A text as blocks of plain words, each with its line, its links and its inline code."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace


class SpanKind(StrEnum):
    CODE = "code"
    LINK = "link"
    IMAGE = "image"
    ANCHOR = "anchor"


class Span(Struct, array_like=True, gc=False):
    """A stretch of text that is not prose: inline code, a link's label, or the place of an image or an anchor."""

    start: int
    end: int
    kind: SpanKind
    address: str = ""


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    """A list item's first paragraph."""
    HEAD = "head"
    """A table's first row."""
    ROW = "row"
    CODE = "code"
    HTML_HEADING = "html-heading"
    """Has an anchor, but starts no section."""
    OTHER = "other"
    """Any other HTML, or a callout's title."""


class Block(Struct, array_like=True, gc=False):
    kind: BlockKind
    line: int
    level: int
    """A heading's level, or the number of lists around any other block."""
    text: str = ""
    """Without markup. Line breaks are kept, and a tab ends each cell of a row."""
    spans: tuple[Span, ...] = ()
    done: bool | None = None
    """Whether a task is ticked. None for anything else."""
    end: int = 0
    """For a heading, which may be underlined: the line below it."""
    anchor: str = ""
    """For a heading: its id, where that is not made from the words that it shows."""

    @property
    def prose(self) -> str:
        """The text with NUL in place of every span."""
        parts, done = [], 0
        for start, end in sorted([(span.start, span.end) for span in self.spans]):
            if end > done:
                parts += [self.text[done:start], "\0" * (end - max(start, done))]
                done = end
        return "".join(parts) + self.text[done:]

    @property
    def code(self) -> list[Span]:
        return [span for span in self.spans if span.kind is SpanKind.CODE]

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("\t")[:-1]]

    def with_backticks(self) -> str:
        parts, done = [], 0
        for span in self.code:
            if span.start >= done:
                parts += [self.text[done : span.start], self.text[span.start : span.end]]
                done = span.end
        return "`".join([*parts, self.text[done:]])

    def slice(self, start: int, end: int) -> Block:
        spans = tuple(_moved(span, -start) for span in self.spans if start <= span.start and span.end <= end)
        return replace(self, line=self.line + self.text.count("\n", 0, start), text=self.text[start:end], spans=spans)

    def joined(self, joint: str, other: Block) -> Block:
        moved = (_moved(span, len(self.text) + len(joint)) for span in other.spans)
        return replace(self, text=self.text + joint + other.text, spans=(*self.spans, *moved))


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by, span.kind, span.address)
