"""Reads a chat's mirror, which is an HTML page: all that may be published of it, or only what was said."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby
from typing import NamedTuple

from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.secrets import PLAIN_MARKER
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode

_ESCAPED_TAG = re.compile(r"&lt;(?:(/)|(?<!<code>&lt;)(?<!`&lt;))private&gt;", re.I)
_UNCLOSED_SPAN = re.compile(rf"{_ESCAPED_TAG.pattern}.*?(?=</div>|\Z)", re.I | re.S)

_UNSEEN = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style|title)[\s>].*?(?:</\1>|\Z))", re.I | re.S)
_BOX = re.compile(r"<(/?)(div|section|article|details|summary|pre|button|nav)(?=[\s>])([^<>]*)>", re.I)
_ATTRIBUTE = re.compile(r"""\s(class|id)=["']([^"']*)""")
_LINE_BREAK = re.compile(r"<(?:br|/(?:p|li|h[1-6]|t[dhr]))\b[^<>]*>", re.I)
_TAG = re.compile(r"<[^<>]*>")
_SPEAKERS = {"user": "Prompt", "human": "Prompt", "assistant": "Reply", "answer": "Answer", "plan": "Plan"}
# Tool calls and their output, thinking, subagents, commands, and a message's trimmings and second copy.
_NOT_SAID = re.compile(
    r"\b(?:tool|bash|thinking|sidechain|system|command|compacted|task-notification|ide-notification"
    r"|header|debug-info|fold-bar|user-raw)"
)
_UNMARKED = "Chat"
_MOST_UNMARKED = 100_000
"""Characters read of a page that marks no speakers, where tool output cannot be told from the rest."""


class Message(NamedTuple):
    anchor: str
    speaker: str
    text: str


def unescape_private(html: str) -> str:
    """Another tool's mirror has `<private>` tags as text. Make them tags; an unclosed one hides only its message."""
    last_closed = max((tag.end() for tag in _ESCAPED_TAG.finditer(html) if tag[1]), default=0)
    return _ESCAPED_TAG.sub(r"<\1private>", html[:last_closed]) + _UNCLOSED_SPAN.sub("", html[last_closed:])


def read_messages(path: str, settings: Settings) -> list[Message]:
    """The prompts and replies as plain text, without private spans and secrets. Empty for an unreadable file."""
    try:
        html = decode((settings.docs_root / path).read_bytes())
    except OSError:
        return []
    html = _UNSEEN.sub("", strip_private(unescape_private(html), markdown=False))
    scrubber = scrubber_for(settings.privacy)
    scrubbed = [m._replace(text=scrubber.redact(m.text, PLAIN_MARKER)) for m in _messages(html)]
    # Cut after scrubbing, since half of a secret would not be recognised.
    return [m._replace(text=m.text[:_MOST_UNMARKED]) if m.speaker == _UNMARKED else m for m in scrubbed]


def _messages(html: str) -> list[Message]:
    groups = [(box, "\n".join(text for _, text in pieces)) for box, pieces in groupby(_pieces(html), lambda p: p[0])]
    marked = [(box, text) for box, text in groups if box.speaker]
    # A page that marks only the prompts has the replies in the same element, with no class.
    if marked and all(box.speaker == "Prompt" for box, _ in marked):
        marked = [(box, text) for box, text in groups if box.speaker or box.tag == marked[0][0].tag != "div"]
    if marked:
        return [Message(box.anchor, box.speaker or "Reply", text) for box, html in marked if (text := _plain(html))]
    text = _plain("\n".join(html for _, html in groups))
    return [Message("", _UNMARKED, text)] if text else []


class _Box(NamedTuple):
    """The element that holds a message, or any outermost section."""

    start: int = 0
    tag: str = ""
    anchor: str = ""
    speaker: str = ""


def _pieces(html: str) -> Iterator[tuple[_Box, str]]:
    """The HTML that may have been said, in order. A full parser would take ten times as long."""
    box, is_said, done = _Box(), True, 0
    outer: list[tuple[_Box, bool]] = []
    for tag in _BOX.finditer(html):
        if is_said and html[done : tag.start()].strip():
            yield box, html[done : tag.start()]
        done, name = tag.end(), tag[2].lower()
        if tag[1]:
            box, is_said = outer.pop() if outer else (_Box(), True)
            continue
        outer.append((box, is_said))
        attributes = dict(_ATTRIBUTE.findall(tag[3]))
        classes = attributes.get("class", "").split()
        speaker = next((_SPEAKERS[name] for name in classes if name in _SPEAKERS), "")
        # A private span may have taken closing tags along, so a message does not inherit from what is open.
        if speaker or "message" in classes or (name in ("section", "article") and not box.speaker):
            box, is_said = _Box(tag.start(), name, attributes.get("id", ""), speaker), True
        # A summary repeats the start of a long message. Code counts only where a speaker is known to have written it.
        if name in ("summary", "button", "nav") or (name == "pre" and not box.speaker):
            is_said = False
        is_said = is_said and not _NOT_SAID.search(" ".join(classes))
    if is_said:
        yield box, html[done:]


def _plain(html: str) -> str:
    lines = unescape(_TAG.sub("", _LINE_BREAK.sub("\n", html))).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))
