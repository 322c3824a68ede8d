"""The one Markdown parser, and what it may take for a formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pyromark import Markdown, Options

from oxflow_brain.markdown.dialects import extend

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_PARSER = Markdown(options=_OPTIONS)
_MATH_PARSER = Markdown(options=_OPTIONS | Options.ENABLE_MATH)
_WORD = re.compile(r"(?<![^\W\d_])(?!log|exp|sin|cos|tan|mod)[^\W\d_]{3}|\b(?:or|to|vs)\b")
_OPERATOR = re.compile(r"[\\^_={}<>]")
_WIKI_LINK_IN_A_ROW = re.compile(r"\[\[[^\[\]|\n]{1,300}+(?<!\\)(\|)[^\[\]|\n]{0,300}+\]\]")


def parse_html(text: str) -> str:
    """Unsanitised HTML. A formula is its TeX in a `<span class="math …">`."""
    parser, text = parser_for(text)
    return extend(parser.html(text))


def parser_for(text: str) -> tuple[Markdown, str]:
    """The parser that reads a text rightly, and the text as it needs it, on the same lines."""
    if "[[" in text and _WIKI_LINK_IN_A_ROW.search(text):
        text = "\n".join(map(_with_whole_links, text.split("\n"), blank_code(text, any_block=True).split("\n")))
    with_math = _only_math_dollars(text) if text.count("$") > 1 and '"math ' in _MATH_PARSER.html(text) else None
    return (_MATH_PARSER, with_math) if with_math else (_PARSER, text)


def _with_whole_links(line: str, prose: str) -> str:
    """In a table's row, the bar of `[[note|label]]` would end the cell, and the last cell would be lost."""
    bars = [link.start(1) for link in _WIKI_LINK_IN_A_ROW.finditer(prose)] if prose.count("|") > 1 else []
    return "\\".join(line[start:end] for start, end in pairwise([0, *bars, len(line)]))


def _only_math_dollars(text: str) -> str | None:
    """`text` with the dollars of `$5-$10` and `$HOME/$USER` escaped. None if it has no formula."""
    data, parts, done, has_math = text.encode(), [], 0, False
    for event, place in _MATH_PARSER.events_with_range(text):
        if type(event) is dict and ("InlineMath" in event or "DisplayMath" in event):
            start, end = place["start"], place["end"]
            if "InlineMath" in event and _is_no_formula(data[start - 1 : start], data[start:end], data[end : end + 1]):
                parts += [data[done:start], b"\\", data[start : end - 1], b"\\$"]
                done = end
            else:
                has_math = True
    return (b"".join(parts) + data[done:]).decode() if has_math else None


def _is_no_formula(before: bytes, span: bytes, after: bytes) -> bool:
    tex = span.decode()[1:-1]  # Such as "10/month or 100"
    is_price = tex[:1].isdigit() and not _OPERATOR.search(tex) and (after == b"/" or bool(_WORD.search(tex)))
    runs_into_code = b"`" in span and not (span.startswith(b"$`") and span.endswith(b"`$"))
    return is_price or before.isalnum() or after.isalnum() or after in (b"{", b"(") or runs_into_code or b"**" in span


def has_raw_html(text: str) -> bool:
    if "<" not in text:
        return False
    parser, text = parser_for(text)
    return any("Html" in event or "InlineHtml" in event for event in parser.events(text))


def blank_code(text: str, *, any_block: bool = False) -> str:
    """`text` with spaces in place of inline code and of fenced blocks that are closed. No other character moves."""
    data, parts, done = text.encode(), [], 0
    events: Iterator[Any] = _PARSER.events_with_range(text, merge_text=True)
    for event, place in events:
        if type(event) is dict and ("Code" in event or "CodeBlock" in event.get("Start", ())):
            code = data[place["start"] : place["end"]]
            if any_block or "Code" in event or _fenced(code):
                blank = "\n".join(" " * len(line) for line in code.decode().split("\n"))
                parts += [data[done : place["start"]].decode(), blank]
                done = place["end"]
    return "".join(parts) + data[done:].decode()


def _fenced(block: bytes) -> bool:
    fence = block[:3]
    return fence in (b"```", b"~~~") and b"\n" in block.rstrip() and block.rstrip().endswith(fence)
