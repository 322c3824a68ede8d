"""What the command and MCP say about results. The site's scripts have their own words for the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oxflow_brain.queries.search.index import Entry, Part
from oxflow_brain.queries.search.matching import Match
from oxflow_brain.queries.search.ranking import Results
from oxflow_brain.queries.search.words import Words

_FEW = 3
_WINDOW, _STEP = 50, 15
"""In words."""
MOST_LACKS = 6
REASONS = ("choice", "outcome", "concern", "memory")


class Excerpt(NamedTuple):
    number: int
    """Of a chat's message, from 1."""
    anchor: str
    text: str


def remarks(results: Results) -> Iterator[str]:
    """How the query was understood, and what to try next."""
    if not results.hits:
        yield "Nothing matches."
    if results.unquoted:
        yield "Searched without the quotes, which look like part of a pasted error."
    for word, term, *_ in results.matches:
        if term != word.term:
            yield f'Searched for "{term}", since "{word.term}" occurs nowhere.'
    if results.filters and not results.hits:
        yield f"Read as filters: {', '.join(each.text for each in results.filters)}."
    for typed, meant in results.suggestions.items():
        yield f"Did you mean {meant}, and not {typed}?"
    if results.hits and all(hit.missing for hit in results.hits):
        yield "None has every word, so these are the closest."
    is_little = sum(not hit.missing for hit in results.hits) < _FEW
    if results.has_chats and is_little and results.matches and all(each.name != "in" for each in results.filters):
        yield "Add in:chats to search the full chats."


def lacks(missing: Sequence[str]) -> str:
    return f"Lacks: {', '.join(missing[:MOST_LACKS])}{', …' * (len(missing) > MOST_LACKS)}" if missing else ""


def excerpt(entry: Entry, matches: Sequence[Match]) -> Excerpt:
    """The passage that answers, chosen as in `assets/js/search/result.js`.

    It adds the most to what the title says. Of equals, one that gives a reason wins, then one with more words.
    """
    word_of = {term.encode(): n for n, match in enumerate(matches) if not match.word.is_filler for term in match.terms}

    starts = {term[:3].decode(errors="ignore") for term in word_of}

    def words(text: str) -> set[int]:
        if text.isascii() and not any(map(text.lower().__contains__, starts)):
            return set()  # Most passages have none, and `--json` asks for those of every result.
        return {word_of[term] for term in word_of.keys() & Words(text).found_by()}

    def worth(part: Part) -> tuple[int, bool, int]:
        own = words(part.text)
        held = in_title | own | (set() if entry.is_chat else words(part.heading))
        gives_reason = part.sort in REASONS and (bool(own) or part.sort == "outcome")
        return sum(matches[n].rarity for n in held), gives_reason, len(own) if part.sort != "fields" else -1

    in_title = words(entry.heading)
    parts = [(number, part) for number, part in enumerate([Part("", "", entry.summary), *entry.parts]) if part.text]
    number, best = max(parts, key=lambda pair: worth(pair[1]), default=(0, Part("", "", "")))
    said = best.text.split()
    windows = range(0, max(len(said) - _WINDOW, 0) + _STEP, _STEP)
    start = max(windows, key=lambda start: len(words(" ".join(said[start : start + _WINDOW])))) if windows[1:] else 0
    text = "… " * (start > 0) + " ".join(said[start : start + _WINDOW]) + " …" * (start + _WINDOW < len(said))
    return Excerpt(number, best.anchor, "Done: " * bool(best.done) + text)
