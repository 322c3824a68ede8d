"""The one walk over a text. Its sections, passages, references and search terms all come from these blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from oxflow_brain.markdown.anchors import slug
from oxflow_brain.markdown.blocks import Block, BlockKind, Span, SpanKind
from oxflow_brain.markdown.dialects import ANY_EMOJI, CALLOUT, HEADING_ID, with_emoji
from oxflow_brain.markdown.parser import parser_for
from oxflow_brain.markdown.raw_html import RawHtml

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
        self.raw = RawHtml()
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
