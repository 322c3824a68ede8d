"""A task's words, and whether a passage has enough of them to be worth an agent's attention."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, pairwise
from math import log
from typing import NamedTuple

from oxflow_brain.queries.search.index import Index, Ref
from oxflow_brain.queries.search.matching import match_word
from oxflow_brain.queries.search.words import Word, Words, is_common, query_terms

_MOST_WORDS = 24
_MOST_READ = 16_000
"""Characters of the index's rows. Beyond that come words that thousands of records have, which cost most."""
_IN_TITLE = 1.25
_ENOUGH = 0.75
"""Of a passage's evidence, over the root of the task's weight: one rare word of two, or two of seven."""
_CHAT = frozenset(
    """
    actually again ahead alright already anything awesome bad bit bye carry change cheers continue cool day doing done
    everything feel fine finish first fix give go going good great hello help hey hi hmm keep know last later let lgtm
    ll look looks lot love make maybe mind morning much need never next nice night nope now ok okay one perfect please
    proceed quick re ready really right see something sorry sounds start still stop sure take tell thank thanks thing
    things think time today tomorrow try use ve wait want way well work works wrong yeah yep yes
    """.split()  # noqa: SIM905
)
"""How people talk to an agent, whatever the subject. In records these words can be rare."""


class Fit(NamedTuple):
    share: float
    """How much of the task the passage has, from 0 to 1. Rare words count for more."""
    is_enough: bool


class Task:
    def __init__(self, index: Index, text: str) -> None:
        in_order = query_terms(text)
        sizes = {term: _row_size(index, term) for term in in_order if _has_meaning(term)}
        # A word that no record has speaks against them all. A new number, such as a ticket's, does not.
        terms = [term for term, size in sizes.items() if size or not term.isdecimal()]
        is_long = len(terms) > _MOST_WORDS
        rarest_first = sorted(filter(sizes.get, terms) if is_long else terms, key=sizes.__getitem__)[:_MOST_WORDS]
        spent = accumulate(map(sizes.__getitem__, rarest_first), initial=0)
        terms = [term for term, size in zip(rarest_first, spent, strict=False) if size < _MOST_READ]
        self._pairs = {pair for pair in pairwise(in_order) if {*pair} <= {*terms}}
        self._matches = [match_word(index, Word(term, None, False, False), term) for term in terms]
        rarest = 1 + 10_000 * log(1 + max(len(index.entries) - 0.5, 1) / 1.5)
        self._weights = [min(1, match.rarity / rarest) for match in self._matches]
        self._whole = _MOST_WORDS if is_long else sum(self._weights)
        self.scores: Counter[Ref] = Counter()
        for match in self._matches:
            self.scores.update(match.scores)

    def words_in(self, ref: Ref) -> list[str]:
        return [match.term for match in self._matches if ref in match.scores]

    def fit(self, ref: Ref, passage: str) -> Fit:
        """A word counts in full in the title or the passage, and elsewhere in the record as far as it recurs."""
        if ref not in self.scores:
            return Fit(0, is_enough=False)
        terms, held, is_shown = _terms(passage), 0.0, False
        # Two common words, such as "session timeout", are as good as rare ones where they stand together.
        paired = {term for pair in self._pairs.intersection(pairwise(query_terms(passage))) for term in pair}
        for match, weight in zip(self._matches, self._weights, strict=True):
            if ref in match.in_heading or not terms.isdisjoint(match.terms):
                held += max(weight * (_IN_TITLE if ref in match.in_heading else 1), match.term in paired)
                is_shown = True
            else:
                held += weight * min(match.scores.get(ref, 0) / match.rarity / 2, 1)
        return Fit(min(held / self._whole, 1), is_shown and held / self._whole**0.5 >= _ENOUGH)


def terms_of(text: str) -> set[str]:
    return {term.removesuffix("s") for term in _terms(text) if _has_meaning(term)}


def _terms(text: str) -> set[str]:
    return set(map(bytes.decode, set(Words(text).found_by())))


def _has_meaning(term: str) -> bool:
    return term not in _CHAT and not is_common(term)


def _row_size(index: Index, term: str) -> int:
    """Grows with the number of entries that have the term, and takes no parsing."""
    return sum(map(len, index.terms.rows[index.terms.between(term, term + "\0")]))
