"""Shortens, joins and quotes plain text by its sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise

_SENTENCE_END = re.compile(r"[.!?。！？](?:(?=\s)|(?<![.!?]))")
_UP_TO_LAST_END = re.compile(f".*{_SENTENCE_END.pattern}", re.S)
_UNFINISHED = re.compile(
    r"(?:,|\b(?:is|are|was|were|be|been|not|the|an|and|or|but|by|of|in|to|that|which|its|now|partly|partially|only))$"
)
_FIELD = re.compile(r"[\w -]{1,24}[:：]")
_LEADS_ON = (":", "：", " because")
_NEEDS_NO_MARK = (*_LEADS_ON, "?", "!", "？", "！", "…")
_PAUSES = " ,;:，；：、"


def unwrap(text: str) -> str:
    """`text` with a space for each line break that falls inside a sentence. Those between fields or entries stay."""
    lines = text.split("\n")
    return lines[0] + "".join((" " if _runs_on(*pair) else "\n") + pair[1] for pair in pairwise(lines))


def _runs_on(line: str, below: str) -> bool:
    if _UNFINISHED.search(line[-20:]):
        return bool(below)
    is_sentence = " " in line and not line.endswith((".", "!", "?", ":", ";"))
    return is_sentence and below[:1].islower() and not _FIELD.match(below)


def shorten(text: str, limit: int = 280) -> str:
    """`text` on one line, cut after a sentence or else a word."""
    text = " ".join(text[: limit * 4].split())
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text, limit // 4, limit)]
    return text[: ends[-1]] if ends else text[: limit - 1].rsplit(" ", 1)[0].rstrip(_PAUSES) + "…"


def summarise(texts: Iterator[str]) -> str:
    """The first of some paragraphs, and where that only leads into a list, the list's first items."""
    first, *rest = [*islice(texts, 1)] or [""]
    if first.endswith(_LEADS_ON):
        rest = [text.rstrip(f".。{_PAUSES}") for text in islice(texts, 3) if not text.endswith(_LEADS_ON)]
    for text in filter(None, rest):
        first += (" " if first.endswith(_NEEDS_NO_MARK) else "; ") + text
    return shorten(first)


def sentence_around(text: str, start: int, end: int, reach: int = 200) -> str:
    """The sentence that holds `text[start:end]`, cut `reach` characters to either side."""
    first, last = max(0, start - reach), min(len(text), end + reach)
    before = _UP_TO_LAST_END.match(text, first, start)
    after = _SENTENCE_END.search(text, end, last)
    sentence = text[before.end() if before else first : after.end() if after else last]
    cut_before, cut_after = first > 0 and not before, last < len(text) and not after
    return "…" * cut_before + " ".join(sentence.strip().replace("\t", " · ").split()) + "…" * cut_after
