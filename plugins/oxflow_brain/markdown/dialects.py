"""Syntax that the parser leaves as text: Obsidian's callouts, `{#heading-ids}` and `:emoji:` codes.

`extend` rewrites it in the parser's HTML, where code is already told apart from prose. The walk reads it by the same
patterns.
"""

from __future__ import annotations

import re
from html import unescape

from oxflow_brain.markdown.anchors import slug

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


def alert_for(kind: str) -> str:
    """Which of GitHub's five alerts stands for a kind of callout or admonition."""
    return _ALERTS.get(kind.lower(), "note")


def extend(html: str) -> str:
    if "<p>[!" in html:
        html = _with_callouts(html)
    has_emoji = ANY_EMOJI.search(html) is not None
    if has_emoji or "}</h" in html:
        html = _HEADING.sub(_with_own_id, html)
    return with_emoji(html) if has_emoji else html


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
