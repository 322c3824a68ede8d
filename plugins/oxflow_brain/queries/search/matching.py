"""Finds the terms that one word of a query stands for, and scores them, as `assets/js/search/matching.js` does."""

from __future__ import annotations

from collections.abc import Sequence
from math import floor, log
from typing import NamedTuple

from oxflow_brain.queries.search.index import IN_HEADING, IN_SUMMARY, K1, MOST_COUNTED, Index, Ref
from oxflow_brain.queries.search.words import UNSPACED, Word, is_common, nearest, stem

EXACT, OTHER_FORM, COMPLETION = 1.0, 0.85, 0.4
SUMMARY_BONUS, HEADING_BONUS = 0.25, 0.5
SHORTEST_TYPO, LONGEST_TYPO = 4, 30
MOST_GUESSES = 6
FILLER_SHARE = 0.15
MOST_WORDS = 24
"""Of a longer text, the rarest count."""


class Match(NamedTuple):
    word: Word
    term: str
    """The word as it was typed, or its correction."""
    terms: dict[str, float]
    """Each term of the index that matches, with how closely."""
    rarity: int
    scores: dict[Ref, int]
    """In whole numbers, so that Python and JavaScript add them up alike."""
    in_heading: dict[Ref, float]


def match_words(index: Index, words: Sequence[Word]) -> list[Match]:
    """A word that occurs nowhere gives way to its nearest. Of several, that is the one most used with the others."""
    matches = [match_word(index, word, word.term) for word in words]
    if len(matches) > MOST_WORDS:
        rarest = {match.term for match in sorted(matches, key=lambda m: (not m.scores, -m.rarity))[:MOST_WORDS]}
        return [match for match in matches if match.term in rarest]
    found = [match.scores.keys() for match in matches if match.scores]
    with_the_others = set(found[0]).intersection(*found) if found else set()

    def corrected(match: Match) -> Match:
        is_exact = match.word.is_quoted or match.word.is_filler or match.word.is_pasted
        meant = [] if match.scores or is_exact else _corrections(index, match.term)
        guesses = [match_word(index, match.word._replace(prefix=None), term) for term in meant]
        return max(guesses, key=lambda m: (len(with_the_others & m.scores.keys()), len(m.scores)), default=match)

    return [corrected(match) for match in matches]


def can_be_misspelt(term: str) -> bool:
    return term.isalpha() and len(term) <= LONGEST_TYPO and not UNSPACED.match(term)


def match_word(index: Index, word: Word, term: str) -> Match:
    terms = dict.fromkeys(index.terms.starting_with(word.prefix), COMPLETION) if word.prefix else {}
    terms |= dict.fromkeys(() if word.is_quoted else _forms(index, term), OTHER_FORM)
    terms[term] = EXACT
    # For each entry: its closest term, and the closest in its summary and its heading, and how often the text has any.
    closest: dict[Ref, float] = {}
    in_summary: dict[Ref, float] = {}
    in_heading: dict[Ref, float] = {}
    times: dict[Ref, float] = {}
    for each, closeness in sorted(terms.items(), key=lambda item: item[1]):
        for ref, weight in index.weights(each).items():
            closest[ref] = closeness
            times[ref] = times.get(ref, 0) + (weight & MOST_COUNTED) * (0.25 if closeness == COMPLETION else 1)
            if weight & IN_SUMMARY:
                in_summary[ref] = closeness
            if weight & IN_HEADING:
                in_heading[ref] = closeness
    # Longer words that only start alike do not make a word common.
    holders = sum(closeness > COMPLETION for closeness in closest.values()) or len(closest)
    rarity = rarity_of(holders, len(index.entries))
    rarity = 1 + floor(rarity * FILLER_SHARE) if word.is_filler else rarity
    scores = {}
    for ref, closeness in closest.items():
        text = closeness * (K1 + 1) * times[ref] / (times[ref] + index.damping[ref[-1]])
        bonus = SUMMARY_BONUS * in_summary.get(ref, 0) + HEADING_BONUS * in_heading.get(ref, 0)
        scores[ref] = floor(rarity * (text + bonus))
    return Match(word, term, terms, rarity, scores, in_heading)


def rarity_of(holders: int, total: int) -> int:
    """BM25's inverse document frequency."""
    return 1 + floor(10_000 * log(1 + (total - holders + 0.5) / (holders + 0.5)))


def _forms(index: Index, term: str) -> list[str]:
    """The index holds words as they were written. A word starts with its stem, but for the stem's last letter."""
    root = stem(term)
    other = {"i": "y", "e": "i", "l": "i"}.get(root[-1])
    starts = [root, root[:-1] + other] if other else [root]
    alike = (each for start in starts for each in index.terms.starting_with(start))
    return [each for each in alike if stem(each) == root] if root[1:] else []


def _corrections(index: Index, term: str) -> list[str]:
    if len(term) < SHORTEST_TYPO or not can_be_misspelt(term):
        return []
    words = (other for other in index.terms.keys if can_be_misspelt(other) and not is_common(other))
    return sorted(nearest(term, words), key=lambda other: (other[0] != term[0], other))[:MOST_GUESSES]
