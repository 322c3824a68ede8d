"""What the command and MCP say about results. The site's scripts have their own words for the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oxflow_brain.queries.search.index import Entry
from oxflow_brain.queries.search.matching import Match
from oxflow_brain.queries.search.ranking import Results
from oxflow_brain.queries.search.words import terms_in_order

_FEW = 3
_WINDOW, _STEP = 40, 15
"""In words."""


def remarks(results: Results) -> Iterator[str]:
    """How the query was understood, and what to try next."""
    if not results.hits:
        yield "Nothing matches."
    if results.unquoted:
        yield "Searched without the quotes, since no record has what they hold."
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


def passage(entry: Entry, matches: Sequence[Match]) -> tuple[int, str]:
    """The first stretch of text that holds the most of the query's words, after the index of its part."""
    word_of = {term: match.term for match in matches for term in match.terms}
    best, most = (0, ""), -1
    for number, part in enumerate(entry.parts):
        words = part.text.split()
        for start in range(0, max(len(words) - _WINDOW, 0) + _STEP, _STEP):
            text = " ".join(words[start : start + _WINDOW])
            held = len({word_of[term] for term in word_of.keys() & terms_in_order(text)})
            if held > most:
                best, most = (number, "… " * (start > 0) + text + " …" * (start + _WINDOW < len(words))), held
            if most == len(matches):
                return best
    return best
