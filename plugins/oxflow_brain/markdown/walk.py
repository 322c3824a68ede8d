"""The one walk over a text, which gives blocks of plain words, each with its line, its links and its inline code.

Sections, passages, references and search terms all come from these blocks.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from html import unescape
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from oxflow_brain.markdown.parser import ANY_EMOJI, CALLOUT, HEADING_ID, parser_for, slug, with_emoji

_MAY_NEST = (
    "abbr|b|blockquote|center|del|details|div|dl|em|font|i|ins|kbd|mark|ol|s|small|span|strong|sub|sup|table|u|ul"
)
_INLINE_TAGS = "a|br|code|dfn|img|input|picture|rp|rt|ruby|source|video|wbr"
_BLOCK_TAGS = "p|li|h[1-6]|ul|ol|t[rdh]|table|thead|tbody|blockquote|div|details|summary|center|d[ltd]|pre|hr"
# Any other tag is a placeholder such as `<project>`, which stays visible.
_TAG = re.compile(rf"<(/?)(?:({_MAY_NEST})|({_INLINE_TAGS}|{_BLOCK_TAGS}))(?=[\s/>])([^<>]*)>", re.I)
_BLOCK_START = re.compile(rf"\n(?=<(?:{_BLOCK_TAGS})[\s>])")
_OPENING = re.compile(r"\s*<(?:h([1-6])|(p|li)|(pre))[\s>]", re.I)
_HIDDEN = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style)[\s>].*?(?:</\1>|\Z))", re.S)
_ATTRIBUTE = re.compile(r"""\s(?:(id|name)|href|src)=(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""", re.I)
_SPACES = {"br": " ", "/td": "\t", "/th": "\t"}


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
        if not self.spans:
            return self.text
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


_OPENS = {
    "Heading": BlockKind.HEADING,
    "Paragraph": BlockKind.PARAGRAPH,
    "Item": BlockKind.ITEM,
    "TableHead": BlockKind.HEAD,
    "TableRow": BlockKind.ROW,
    "CodeBlock": BlockKind.CODE,
    "HtmlBlock": BlockKind.OTHER,
}
_NESTS = frozenset({"Strong", "Emphasis", "Strikethrough", "List", "BlockQuote"})
_NO_DETAILS: Any = None
_LABELS = {"Link": SpanKind.LINK, "Image": SpanKind.IMAGE}


def walk(source: str, line: int) -> tuple[list[Block], int]:
    """The blocks of a text that starts on `line`, and how deep its lists, quotes and tags nest."""
    parser, source = parser_for(source)
    state = _Walk(source, line)
    events: Iterator[Any] = parser.events_with_range(source, merge_text=True)
    for event, place in events:
        name, value = (event, "") if type(event) is str else event.popitem()
        if name == "Start":
            state.start(value, place)
        elif name == "End":
            state.end(value if type(value) is str else next(iter(value)))
        elif name != "Rule":
            state.add(name, value, place)
    return state.blocks, max(state.deepest, state.raw.deepest)


class _Walk:
    def __init__(self, source: str, line: int) -> None:
        self.blocks: list[Block] = []
        self.raw = _RawHtml()
        self.deepest = self._depth = self._lists = 0
        self._data, self._line, self._offset = source.encode(), line, 0
        self._has_emoji = ANY_EMOJI.search(source) is not None
        # Of the block that is open:
        self._block: Block | None = None
        self._pieces: list[str] = []
        self._size = 0
        self._spans: list[Span] = []
        self._labels: list[tuple[Span, int, int]] = []
        """Each open link or image, with the number of pieces and of spans before its label."""

    def start(self, value: Any, place: Any) -> None:
        tag, details = (value, _NO_DETAILS) if type(value) is str else value.popitem()
        if tag in _NESTS:
            self._depth += 1
            self._lists += tag == "List"
            self.deepest = max(self.deepest, self._depth)
        elif tag in _OPENS:
            if tag != "Paragraph" or not self._block or self._size:  # An item's first paragraph is the item.
                block = self._open(_OPENS[tag], place)
                if tag == "Heading":
                    block.level = int(details["level"][1])
                    block.end = block.line + self._data.count(b"\n", place["start"], place["end"] - 1) + 1
        elif tag in _LABELS:
            self._block = self._block or self._open(BlockKind.PARAGRAPH, place)
            address = "mailto:" * (details["link_type"] == "Email") + details["dest_url"]
            self._spans.append(span := Span(self._size, 0, _LABELS[tag], address))
            self._labels.append((span, len(self._pieces), len(self._spans)))

    def end(self, tag: str) -> None:
        if tag in _OPENS:
            self._close()
        elif tag in _NESTS:
            self._depth -= 1
            self._lists -= tag == "List"
        elif tag == "TableCell":
            self._pieces.append("\t")
            self._size += 1
        elif tag in _LABELS:
            span, pieces, spans = self._labels.pop()
            if tag == "Image":  # Its label is not shown.
                del self._pieces[pieces:], self._spans[spans:]
                self._size = span.start
            span.end = self._size

    def add(self, name: str, value: Any, place: Any) -> None:
        # In a tight list, text that follows a nested block has no paragraph.
        block = self._block or self._open(BlockKind.PARAGRAPH, place)
        if name in ("Text", "Html", "InlineMath", "DisplayMath"):
            if self._has_emoji and name == "Text" and block.kind is not BlockKind.CODE:
                value = with_emoji(value)
        elif name == "Code":
            self._spans.append(Span(self._size, self._size + len(value), SpanKind.CODE))
        elif name == "InlineHtml":
            value = self.raw.read(value, self._size, self._spans)
        elif name == "TaskListMarker":
            block.done, value = value, ""
        else:
            value = "" if name == "FootnoteReference" else "\n"
        self._pieces.append(value)
        self._size += len(value)

    def _open(self, kind: BlockKind, place: Any) -> Block:
        self._close()
        self._line += self._data.count(b"\n", self._offset, place["start"])
        self._offset, self._block = place["start"], Block(kind, self._line, self._lists)
        return self._block

    def _close(self) -> None:
        if (block := self._block) is None:
            return
        text = block.text = "".join(self._pieces)
        block.spans = tuple(self._spans)
        self._block, self._pieces, self._spans, self._size = None, [], [], 0
        if block.kind is BlockKind.OTHER:
            self.blocks += self.raw.blocks(text, block.line, block.level)
        elif block.kind is BlockKind.HEADING:
            self.blocks.append(self._with_own_id(block))
        elif text.startswith("[!") and block.kind is BlockKind.PARAGRAPH and (callout := CALLOUT.match(block.prose)):
            end = f"{text}\n".index("\n")
            self.blocks += [block.slice(callout.end(), end), block.slice(end + 1, len(text))]
            self.blocks[-2].kind = BlockKind.OTHER
        else:
            self.blocks.append(block)

    def _with_own_id(self, heading: Block) -> Block:
        start = heading.text.rfind("{")
        if start >= 0 and (own := HEADING_ID.fullmatch(heading.prose, start)):
            heading = heading.slice(0, len(heading.text[:start].rstrip()))
            heading.anchor = own[1]
        elif self._has_emoji and not heading.text.isascii():  # GitHub's id spells out the code of an emoji.
            written = self._data[self._offset : self._offset + 2000].decode(errors="ignore").partition("\n")[0]
            heading.anchor = slug(written.strip("# ")) if with_emoji(written) != written else ""
        return heading


class _RawHtml:
    """The tags of one text, which may open in one place and close in another."""

    def __init__(self) -> None:
        self.deepest = 0
        self._nests: list[str] = []
        self._open: dict[str, Span] = {}

    def blocks(self, html: str, line: int, level: int) -> Iterator[Block]:
        for piece in _BLOCK_START.split(_HIDDEN.sub(_line_breaks, html.rstrip("\n"))):
            spans: list[Span] = []
            heading, is_prose, is_code = found.groups() if (found := _OPENING.match(piece)) else ("", "", "")
            kind = BlockKind.PARAGRAPH if is_prose else BlockKind.CODE if is_code else BlockKind.OTHER
            text = self.read(piece, 0, spans)
            yield Block(BlockKind.HTML_HEADING if heading else kind, line, int(heading or level), text, tuple(spans))
            line += piece.count("\n") + 1

    def read(self, html: str, start: int, spans: list[Span]) -> str:
        """The words of `html`, which stand at `start` in their block. Its links and the like go into `spans`."""
        html, text, done = _HIDDEN.sub(_line_breaks, html), "", 0
        for tag in _TAG.finditer(html):
            closing, name = tag[1], (tag[2] or tag[3]).lower()
            text += unescape(html[done : tag.start()]) + _SPACES.get(closing + name, "") + _line_breaks(tag)
            done, here, address = tag.end(), start + len(text), ""
            for is_anchor, *value in _ATTRIBUTE.findall(tag[4]):
                if is_anchor:
                    spans.append(Span(here, here, SpanKind.ANCHOR, unescape("".join(value))))
                else:
                    address = unescape("".join(value))
            if name == "img":
                spans.append(Span(here, here, SpanKind.IMAGE, address))
            elif name in ("a", "code") and not closing:
                self._open[name] = Span(here, here, SpanKind.LINK if name == "a" else SpanKind.CODE, address)
                spans.append(self._open[name])
            elif (span := self._open.pop(name, None)) and any(span is own for own in spans[-100:]):
                span.end = here
            elif tag[2]:
                self._nest(name, is_closing=bool(closing))
        return text + unescape(html[done:])

    def _nest(self, name: str, *, is_closing: bool) -> None:
        if not is_closing:
            self._nests.append(name)
            self.deepest = max(self.deepest, len(self._nests))
        elif name in self._nests[-1000:]:
            while self._nests.pop() != name:
                pass


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
