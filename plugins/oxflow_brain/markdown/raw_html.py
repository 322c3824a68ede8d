"""Reads the HTML that an author wrote among the Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

from oxflow_brain.markdown.blocks import Block, BlockKind, Span, SpanKind

_MAY_NEST = (
    "abbr|b|blockquote|center|del|details|div|dl|em|font|i|ins|kbd|mark|ol|s|small|span|strong|sub|sup|table|u|ul"
)
_INLINE = "a|br|code|dfn|img|input|picture|rp|rt|ruby|source|video|wbr"
_BLOCKS = "p|li|h[1-6]|ul|ol|t[rdh]|table|thead|tbody|blockquote|div|details|summary|center|d[ltd]|pre|hr"
# Any other tag is a placeholder such as `<project>`, which stays visible.
_TAG = re.compile(rf"<(/?)(?:({_MAY_NEST})|({_INLINE}|{_BLOCKS}))(?=[\s/>])([^<>]*)>", re.I)
_BLOCK_START = re.compile(rf"\n(?=<(?:{_BLOCKS})[\s>])")
_OPENING = re.compile(r"\s*<(?:h([1-6])|(p|li)|(pre))[\s>]", re.I)
_HIDDEN = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style)[\s>].*?(?:</\1>|\Z))", re.S)
_ATTRIBUTE = re.compile(r"""\s(?:(id|name)|href|src)=(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""", re.I)
_SPACES = {"br": " ", "/td": "\t", "/th": "\t"}


class RawHtml:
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
