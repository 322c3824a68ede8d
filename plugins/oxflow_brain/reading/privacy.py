"""Cuts what is private out of text: `<private>` spans, their near misses, and an Obsidian vault's comments."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oxflow_brain.markdown.parser import blank_code, label_key

Span = tuple[int, int]

# Editors that save Markdown escape the brackets, with a backslash or as entities.
_TAG = re.compile(
    r"(?P<left>\\?<|(?<!<code>)(?<!`)&(?:lt|#0{0,3}60|#x0{0,3}3c);)[ \t]{0,3}(?P<slash>\\?/)?[ \t]{0,3}private"
    r"(?:(?P<words>\s[^<>]{0,200}?)?(?P<right>\\?>|&(?:gt|#0{0,3}62|#x0{0,3}3e);)|(?=[\s:]|\Z))",
    re.I,
)
_DIAGRAM = re.compile(r"^[ \t>]*+(?:`{3,}+|~{3,}+) ?mermaid\b.*?(?:```|~~~|\Z)", re.M | re.S)
_PARAGRAPH = re.compile(r"(?:[ \t]*+\S[^\n]*+\n?)+")
_APOSTROPHE = re.compile(r"[A-Za-z]`[A-Za-z]")
_LABEL = re.compile(r"\[([^\[\]\n]{1,200})\]")
# A footnote runs to the end of its paragraph, and through the indented ones after it.
_DEFINITION = re.compile(
    r"^ {0,3}\[(?:(\^[^\[\]\n]{1,200})\]:.*+(?>(?:\n(?! {0,3}\[\^|#).++|\n++(?: {4}|\t).++)*)"
    r"|([^\[\]\n]{1,200})\]:\s*+.*+)",
    re.M,
)


class Cut(NamedTuple):
    text: str
    gaps: tuple[tuple[int, int], ...] = ()
    """For each cut of several lines: the first line of `text` after it, and the total of lines cut so far."""
    unclosed: int | None = None
    """The line of `text` with an opening mark that is never closed, if there is one."""
    strays: tuple[int, ...] = ()
    """The lines of `text` that had a tag without a partner, which hid nothing."""
    removed: tuple[str, ...] = ()
    """What was cut, without its tags."""


class _Tag(NamedTuple):
    start: int
    end: int
    closes: bool
    is_sure: bool
    """False for a near miss, which counts only if it has a partner."""
    is_placeholder: bool
    """As `<private key>` is."""


def strip_private(text: str, *, markdown: bool = True) -> str:
    return cut_private(text, markdown=markdown).text


def cut_private(text: str, *, markdown: bool = True, comments: bool = False) -> Cut:
    """An unclosed span hides the rest. In Markdown, a mark as inline code or in a fenced block is only text.

    `comments` also cuts what stands between `%%` marks.
    """
    spans, strays = _pair(_tags(text, markdown), len(text)) if "private" in text.lower() else ([], [])
    if comments and "%%" in text:
        spans += _comments(text, spans)
    if not spans and not strays:
        return Cut(text)
    if markdown and "]:" in text:
        spans += _orphaned_definitions(text, spans)
    return _without(text, _merged(spans), strays)


def _tags(text: str, markdown: bool) -> Iterator[_Tag]:
    found = list(_TAG.finditer(text))
    prose, doubts = text, []
    if found and markdown and ("`" in text or "~~~" in text):
        # A tag on a line of its own would open an HTML block, inside which the parser sees no code.
        prose = blank_code(_TAG.sub(lambda tag: f"x{tag[0][1:]}", text))
        doubts = _merged(_doubtful_code(text, prose))
    for tag in found:
        in_code = prose[tag.start()] == " "
        if in_code and not _covers(doubts, tag.start()):
            continue
        closes, words = bool(tag["slash"]), (tag["words"] or "").strip()
        is_placeholder = not closes and bool(words) and "=" not in words
        is_exact = tag["left"][-1] == "<" and tag["right"] == ">" and "\\" not in (tag["slash"] or "")
        yield _Tag(*tag.span(), closes, is_exact and not (in_code or is_placeholder), is_placeholder)


def _doubtful_code(text: str, prose: str) -> Iterator[Span]:
    """Where the parser sees code that the writer did not mean as an example: diagrams, and near a stray backtick."""
    yield from (diagram.span() for diagram in _DIAGRAM.finditer(text))
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        if "`" in prose[start:end] or (prose[start:end].strip() and _APOSTROPHE.search(text, start, end)):
            yield start, end


def _pair(tags: Iterable[_Tag], size: int) -> tuple[list[Span], list[int]]:
    """The spans, and where a tag has no partner. An unclosed span ends past `size`."""
    spans, strays, depth, start = [], [], 0, 0
    waiting: deque[_Tag] = deque()
    for tag in tags:
        if depth:
            depth += tag.is_sure * (-1 if tag.closes else 1)
            spans += [] if depth else [(start, tag.end)]
        elif not tag.closes and tag.is_sure:
            depth, start = 1, tag.start
        elif not tag.closes:
            waiting.append(tag)
        elif waiting:
            spans.append((waiting.popleft().start, tag.end))  # The earliest, which hides the most.
        else:
            spans += [(tag.start, tag.end)] * tag.is_sure
            strays.append(tag.start)
    spans += [(start, size + 1)] * bool(depth)
    hidden = _merged(spans)
    return spans, strays + [it.start for it in waiting if not it.is_placeholder and not _covers(hidden, it.start)]


def _comments(text: str, spans: list[Span]) -> list[Span]:
    hidden = _merged(spans)
    marks = [mark.start() for mark in re.finditer("%%", blank_code(text)) if not _covers(hidden, mark.start())]
    return [(start, end + 2) for start, end in zip(marks[::2], [*marks[1::2], len(text)], strict=False)]


def _orphaned_definitions(text: str, spans: list[Span]) -> list[Span]:
    """The footnotes and link definitions that only private text uses, directly or through another footnote."""
    definitions = {it.span(): label_key(it[1] or it[2]) for it in _DEFINITION.finditer(text)}
    homes, hidden = sorted(definitions), _merged(spans)
    public: set[str] = set()
    private: set[str] = set()
    cites: dict[str, set[str]] = {}
    for use in _LABEL.finditer(text):
        if _covers(hidden, use.start()):
            private.add(label_key(use[1]))
        elif home := _covers(homes, use.start()):
            cites.setdefault(definitions[home], set()).add(label_key(use[1]))
        else:
            public.add(label_key(use[1]))
    orphans = _reached(private, cites) - _reached(public, cites)
    return [span for span, label in definitions.items() if label in orphans]


def _reached(labels: set[str], cites: dict[str, set[str]]) -> set[str]:
    found, new = set(labels), labels
    while new := {cited for label in new for cited in cites.get(label, ())} - found:
        found |= new
    return found


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _covers(ordered: list[Span], position: int) -> Span | None:
    index = bisect_right(ordered, position, key=lambda span: span[0])
    return ordered[index - 1] if index and position < ordered[index - 1][1] else None


def _without(text: str, spans: list[Span], strays: list[int]) -> Cut:
    parts, gaps, stray_lines, done, line, lost, unclosed = [], [], [], 0, 1, 0, None
    for start, end in sorted([*spans, *((position, position) for position in strays)]):
        if start < done:
            continue
        line += text.count("\n", done, start)
        parts.append(text[done:start])
        done = end
        if start == end:
            stray_lines.append(line)
        elif end > len(text):
            unclosed = line
        else:
            # A span that fills its lines takes them along, or the blank line left would end a table or a list.
            whole_lines = text[start - 1 : start] in ("", "\n") and text[end : end + 1] == "\n"
            done += whole_lines
            if lines := text.count("\n", start, done):
                lost += lines
                gaps.append((line + (not whole_lines), lost))
    removed = tuple(_TAG.sub("\n", text[start:end]).strip() for start, end in spans)
    return Cut("".join(parts) + text[done:], tuple(gaps), unclosed, tuple(stray_lines), removed)
