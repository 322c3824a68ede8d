"""The one Markdown parser, and what it may take for a formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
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
_BRACKETED = re.compile(
    r"(?<!\\)\\(?:\((?P<inline>(?:[^\\\n\0]|\\[^()\n]){1,1000}?)\\\)"
    r"|\[(?P<display>(?:[^\\\n\0]|\\[^\[\]\n]|\\?\n(?!\n)){1,5000}?)\\\])"
)
# With any other capital, it is more likely a folder, such as `\Windows`.
_COMMAND = r"\\(?:[a-z]{2}|(?:Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|Pr)(?![a-z])|[A-Z][a-z]{1,15}arrow)"
_TEX = re.compile(r"(?<![\\:])(?<![\w.]{2})" + _COMMAND + r"|\\[A-Za-z]{2,20}+\{|[\w)}](?:\^\\|[_^]\{)")
_POWER = re.compile(r"[\w)}]\^\w")
_WORD = re.compile(r"(?<![^\W\d_])(?!(?:log|exp|sin|cos|tan|mod)\b)[^\W\d_]{3}")
_SYMBOLS = re.compile(r"(?!.*[^\W\d_]{2})(?=.*[A-Za-z])[\w\s=<>+*/,.()|'-]{1,40}")
_MARKUP = re.compile(r"[^\w ]|_")


def parse_html(text: str) -> str:
    """Unsanitised HTML. A formula is its TeX in a `<span class="math …">`."""
    if "\\(" in text or "\\[" in text:
        text = _mark_formulas(text)
    parser, text = parser_for(text)
    return extend(parser.html(text))


def parser_for(text: str) -> tuple[Markdown, str]:
    """The parser that reads a text rightly, and the text as it needs it, on the same lines."""
    with_math = _only_math_dollars(text) if text.count("$") > 1 else None
    return (_MATH_PARSER, with_math) if with_math else (_PARSER, text)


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
    runs_into_code = b"`" in span and not (span.startswith(b"$`") and span.endswith(b"`$"))
    return before.isalnum() or after.isalnum() or after in (b"{", b"(") or runs_into_code or b"**" in span


def _mark_formulas(text: str) -> str:
    r"""Marks `\(x^2\)` and `\[x^2\]`, as chat assistants and MathJax sites write them.

    To GitHub those are only escaped brackets, and exports are full of them. So what they enclose must be clearly TeX.
    A plain `\(n\)` counts too, in a text that has a clear formula.
    """
    if not any(_is_tex(found[0][2:-2]) for found in _BRACKETED.finditer(text)):
        return text
    prose = blank_code(text, any_block=True)
    # What holds inline code is no formula.
    spans = [f for f in _BRACKETED.finditer(prose) if f[0] == text[f.start() : f.end()]]
    parts, done = [], 0
    for found in spans if any(_is_tex(f[0][2:-2]) for f in spans) else ():
        if _is_tex(tex := found[0][2:-2]) or (found["inline"] and _SYMBOLS.fullmatch(tex)):
            escaped = _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(tex.split()))
            parts += [text[done : found.start()], f'<span class="math math-{found.lastgroup}">{escaped}</span>']
            done = found.end()
    return "".join(parts) + text[done:]


def _is_tex(text: str) -> bool:
    """A power among words, as in "about 10^6 rows", is prose."""
    return bool(_TEX.search(text) or (_POWER.search(text) and not _WORD.search(text)))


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
