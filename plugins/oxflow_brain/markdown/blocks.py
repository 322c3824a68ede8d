"""Flattens the parser's events into blocks of plain text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from pyromark import Markdown, Options

OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_PARSER = Markdown(options=OPTIONS)
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|</?[A-Za-z][^<>]*>", re.S)
_ADDRESS = re.compile(r"""\s(href|src)=(?:"([^"]*)"|'([^']*)')""", re.I)


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    ROW = "row"
    CODE = "code"
    HTML = "html"


class SpanKind(StrEnum):
    CODE = "code"
    LINK = "link"
    IMAGE = "image"


class Span(NamedTuple):
    """A stretch of a block's text that is not prose."""

    start: int
    end: int
    kind: SpanKind
    target: str
    """The address of a link or an image; the text of code."""


@dataclass(slots=True)
class Block:
    """A heading, a paragraph, the first paragraph of a list item, a table row, or a block of code or HTML."""

    kind: BlockKind
    line: int
    level: int = 0
    """A heading's level, or the number of lists around any other block."""
    text: str = ""
    """Without markup. Line breaks are kept, and a tab ends each cell of a row."""
    spans: tuple[Span, ...] = ()
    done: bool | None = None
    """Whether a task is ticked."""

    def line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)


def events(text: str) -> Iterator[tuple[Any, Any]]:
    """The parser's events, each with its range in UTF-8 bytes."""
    return _PARSER.events_with_range(text, merge_text=True)


def parse(text: str, line: int) -> list[Block]:
    builder = _Builder(text.encode(), line)
    for event, place in events(text):
        if type(event) is str:
            if event != "Rule":
                builder.add("\n", place)
        elif "Text" in event:
            builder.add(event["Text"], place)
        elif "End" in event:
            builder.end(event["End"])
        elif "Start" in event:
            builder.start(event["Start"], place)
        else:
            builder.leaf(event, place)
    return builder.blocks


class _Builder:
    def __init__(self, data: bytes, line: int) -> None:
        self.blocks: list[Block] = []
        self._data, self._line, self._offset = data, line, 0
        self._block: Block | None = None
        self._parts: list[str] = []
        self._size = 0
        self._spans: list[Span] = []
        self._links: list[tuple[int, SpanKind, str]] = []
        self._lists = 0

    def add(self, text: str, place: Any) -> None:
        if self._block is None:
            self._open(BlockKind.PARAGRAPH, place, self._lists)
        self._parts.append(text)
        self._size += len(text)

    def start(self, tag: Any, place: Any) -> None:
        if tag == "Item":
            self._open(BlockKind.ITEM, place, self._lists)
        elif tag in ("TableHead", "TableRow"):
            self._open(BlockKind.ROW, place, self._lists)
        elif tag == "HtmlBlock":
            self._open(BlockKind.HTML, place, self._lists)
        elif type(tag) is str:
            return
        elif "Heading" in tag:
            self._open(BlockKind.HEADING, place, int(tag["Heading"]["level"][1]))
        elif "Link" in tag or "Image" in tag:
            kind, link = (SpanKind.LINK, tag["Link"]) if "Link" in tag else (SpanKind.IMAGE, tag["Image"])
            self.add("", place)
            self._links.append((self._size, kind, "mailto:" * (link["link_type"] == "Email") + link["dest_url"]))
        elif "CodeBlock" in tag:
            self._open(BlockKind.CODE, place, self._lists)
        else:
            self._close()
            self._lists += "List" in tag

    def end(self, tag: Any) -> None:
        if tag in ("Link", "Image"):
            start, kind, target = self._links.pop()
            self._spans.append(Span(start, self._size, kind, target))
        elif tag == "TableCell":
            self.add("\t", None)
        elif tag not in ("Strong", "Emphasis", "Strikethrough"):
            self._close()
            self._lists -= type(tag) is dict and "List" in tag

    def leaf(self, event: Any, place: Any) -> None:
        if "Code" in event:
            self.add(event["Code"], place)
            self._spans.append(Span(self._size - len(event["Code"]), self._size, SpanKind.CODE, event["Code"]))
        elif "TaskListMarker" in event and self._block:
            self._block.done = event["TaskListMarker"]
        elif "Html" in event:
            self.add(event["Html"], place)
        elif "InlineHtml" in event:
            self.add(event["InlineHtml"], place)

    def _open(self, kind: BlockKind, place: Any, level: int) -> None:
        self._close()
        self._line += self._data.count(b"\n", self._offset, place["start"])
        self._offset = place["start"]
        self._block = Block(kind, self._line, level)

    def _close(self) -> None:
        if block := self._block:
            block.text, block.spans = "".join(self._parts), tuple(self._spans)
            self.blocks.append(block)
            self._block, self._parts, self._size, self._spans = None, [], 0, []
