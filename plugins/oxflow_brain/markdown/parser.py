"""The one Markdown parser, set up to read a text as GitHub and Obsidian do.

It leaves callouts, `{#heading-ids}` and `:emoji:` codes as text. They are rewritten in its HTML, where code is already
told apart from prose, and the walk reads them by the same patterns.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import Any

from pyromark import Markdown, Options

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

HEADING_ID = re.compile(r"\{(?::? ?)#([^\s{}<>\"]{1,300})(?: [^{}<>\n]{0,80})?\}")
"""As Google Docs, Pandoc and MkDocs write it after a heading."""

_ALERTS = {
    **dict.fromkeys(("tip", "hint", "success", "check", "done"), "tip"),
    **dict.fromkeys(("warning", "attention", "question", "help", "faq"), "warning"),
    **dict.fromkeys(("danger", "caution", "failure", "fail", "missing", "error", "bug"), "caution"),
    **dict.fromkeys(("important", "example"), "important"),
}
CALLOUT = re.compile(r"\[!(?P<kind>[\w-]{1,40})(?:\|[^\]\n]{0,40})?\](?P<fold>[+-]?)")
_QUOTE = re.compile(rf"<blockquote>\n<p>{CALLOUT.pattern}(?P<title>.*)\n|<(?P<end>/?)blockquote[^<>]*+>")
_HEADING = re.compile(r"^(<h([1-6])>)(.{1,2000})(</h\2>)$", re.M)
_EMOJI = r":(?<![\w:/]:)[a-z0-9_+-]{2,50}+:(?![^\W_])"
ANY_EMOJI = re.compile(_EMOJI)
_EMOJI_IN_PROSE = re.compile(
    rf'<(?:code|span class="math)[^<]*+|<[^<>]*+>|((?>(?:{_EMOJI})(?::[a-z0-9_+-]{{2,50}}+:)*))'
)

_PUNCTUATION = re.compile(r"[^\w\- ]")


def parse_html(text: str) -> str:
    """Unsanitised HTML. A formula is its TeX in a `<span class="math …">`."""
    parser, text = parser_for(text)
    html = parser.html(text)
    if "<p>[!" in html:
        html = _with_callouts(html)
    if ANY_EMOJI.search(html) or "}</h" in html:
        html = with_emoji(_HEADING.sub(_with_own_id, html))
    return html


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


def _only_math_dollars(text: str, tries: int = 5) -> str | None:
    """`text` with the dollars of `$5-$10` and `$HOME/$USER` escaped. None if it has no formula."""
    data, parts, done, has_math = text.encode(), [], 0, False
    for event, place in _MATH_PARSER.events_with_range(text):
        if type(event) is dict and ("InlineMath" in event or "DisplayMath" in event):
            start, end = place["start"], place["end"]
            before, span, after = data[start - 1 : start], data[start:end], data[end : end + 1]
            if _is_no_formula(before, span, after):
                marks = 1 if "InlineMath" in event else 2
                parts += [data[done:start], b"\\$" * marks, span[marks:-marks], b"\\$" * marks]
                done = end
            else:
                has_math = True
    if has_math and parts:  # The dollars that are left may pair up anew, as in `$5 to $10, or US$7 and CA$9`.
        return _only_math_dollars((b"".join(parts) + data[done:]).decode(), tries - 1) if tries else None
    return text if has_math else None


def _is_no_formula(before: bytes, span: bytes, after: bytes) -> bool:
    if span.startswith(b"$$"):
        return span[2:3].isdigit() and after.isdigit()  # As in `$$5 and $$6`.
    tex = span.decode()[1:-1]  # Such as "10/month or 100"
    is_price = tex[:1].isdigit() and not _OPERATOR.search(tex) and (after == b"/" or bool(_WORD.search(tex)))
    runs_into_code = b"`" in span and not (span.startswith(b"$`") and span.endswith(b"`$"))
    return is_price or before.isalnum() or after.isalnum() or after in (b"{", b"(") or runs_into_code or b"**" in span


def label_key(label: str) -> str:
    """A link's or a footnote's label, as Markdown matches it with its definition."""
    return " ".join(label.casefold().split())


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


def alert_for(kind: str) -> str:
    """Which of GitHub's five alerts stands for a kind of callout or admonition."""
    return _ALERTS.get(kind.lower(), "note")


def _with_callouts(html: str) -> str:
    closers: list[str] = []

    def rewrite(quote: re.Match[str]) -> str:
        if quote["end"]:
            return (closers.pop() if closers else "") + quote[0]
        closers.append("</details>" if quote["fold"] else "")
        if not quote["kind"]:
            return quote[0]
        title = quote["title"].removesuffix("</p>").removesuffix("<br />").strip() or quote["kind"].capitalize()
        if quote["fold"]:
            head = f'<details{" open" * (quote["fold"] == "+")}><summary class="markdown-alert-title">{title}</summary>'
        else:
            head = f'<div class="markdown-alert-title">{title}</div>'
        rest = "" if quote["title"].endswith("</p>") else "<p>"
        return f'<blockquote class="markdown-alert-{alert_for(quote["kind"])}">\n{head}\n{rest}'

    return _QUOTE.sub(rewrite, html)


def _with_own_id(heading: re.Match[str]) -> str:
    """An empty `<a>` at the start of a heading holds its id, where that is not made from the words that it shows."""
    opening, _, html, closing = heading.groups()
    if html.endswith("}") and (own := HEADING_ID.fullmatch(html, max(html.rfind("{"), 0))):
        return f'{opening}<a id="{own[1]}"></a>{html[: own.start()].rstrip()}{closing}'
    # GitHub makes the id first, so it spells out the emoji's code.
    anchor = slug(unescape(re.sub(r"<[^<>]*>", "", html)))
    return f'{opening}<a id="{anchor}"></a>{html}{closing}' if with_emoji(html) != html else heading[0]


def with_emoji(html: str) -> str:
    return _EMOJI_IN_PROSE.sub(lambda found: _emoji(found[1]) if found[1] else found[0], html)


def _emoji(codes: str) -> str:
    import emoji  # Its table is slow to load, and few files need it.

    return emoji.emojize(codes, language="alias")


@lru_cache(maxsize=1024)
def slug(heading: str) -> str:
    return _PUNCTUATION.sub(_keep_marks, heading.strip().lower()).replace(" ", "-")


def _keep_marks(match: re.Match[str]) -> str:
    # Accents and vowel signs belong to their word, though `\w` leaves them out.
    return match[0] if unicodedata.category(match[0]).startswith("M") else ""


class Anchors:
    """The ids of one page. A repeated heading gets `-1`, then `-2`."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def __call__(self, heading: str) -> str:
        anchor = first = slug(heading) or "section"
        while anchor in self._repeats:
            self._repeats[first] += 1
            anchor = f"{first}-{self._repeats[first]}"
        self._repeats[anchor] = 0
        return anchor
