"""Where each term occurs, and what it weighs there: lunr's BM25, in whole numbers."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat

from oxflow_brain.search.entries import Entry
from oxflow_brain.search.words import text_terms

BOOSTS = {"heading": 2000, "summary": 400, "text": 100}
"""By attribute of an entry. They are large, so that rounding loses little and Python and JavaScript add up alike."""
_K1, _B = 1.2, 0.75


class _Field:
    """One attribute of every entry, inverted. It takes from an older one all that still holds."""

    def __init__(self, name: str, numbers: Mapping[Entry, int], older: _Field | None) -> None:
        known, kept = (older.lengths, older.occurrences) if older else ({}, {})
        self.lengths: dict[Entry, int] = {}
        fresh: dict[str, list[Entry]] = defaultdict(list)
        for entry in numbers:
            if entry in known:
                self.lengths[entry] = known[entry]
                continue
            terms = text_terms(getattr(entry, name))
            self.lengths[entry] = len(terms)
            # `for term in terms: fresh[term].append(entry)`, with the loop in C.
            deque(map(list.append, map(fresh.__getitem__, terms), repeat(entry)), maxlen=0)

        self.occurrences: dict[str, list[Entry]] = kept | fresh
        """An entry once for each time that it holds the term, in the entries' order."""
        withdrawn = {term for entry in known.keys() - numbers.keys() for term in text_terms(getattr(entry, name))}
        for term in withdrawn | (fresh.keys() & kept.keys()):
            if merged := [*filter(numbers.__contains__, kept[term]), *fresh.get(term, ())]:
                self.occurrences[term] = sorted(merged, key=numbers.__getitem__)
            else:
                del self.occurrences[term]

        average = sum(self.lengths.values()) / (len(numbers) or 1) or 1
        self.damping = [_K1 * (1 - _B + _B * length / average) for length in self.lengths.values()]
        self.scale = BOOSTS[name] * (_K1 + 1)


class Postings:
    def __init__(self, entries: Sequence[Entry], older: Postings | None = None) -> None:
        self.entries = entries
        self._numbers = {entry: number for number, entry in enumerate(entries)}
        self._fields: dict[str, _Field] = {
            name: _Field(name, self._numbers, older._fields[name] if older else None) for name in BOOSTS
        }

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Every term in order, with how often it occurs."""
        sizes: Counter[str] = Counter()
        for field in self._fields.values():
            sizes.update({term: len(entries) for term, entries in field.occurrences.items()})
        return dict(sorted(sizes.items()))

    def weights(self, term: str) -> dict[str, dict[int, int]]:
        """For each field that holds a term, its weight by the entry's number."""
        counts = [
            (name, field, Counter(map(self._numbers.__getitem__, field.occurrences[term])))
            for name, field in self._fields.items()
            if term in field.occurrences
        ]
        holders = sum([len(count) for _, _, count in counts])
        rarity = math.log(1 + abs((len(self.entries) - holders + 0.5) / (holders + 0.5)))
        weights = {}
        for name, field, count in counts:
            scale, damping = field.scale * rarity, field.damping
            weights[name] = {n: math.ceil(scale * times / (times + damping[n])) for n, times in count.items()}
        return weights
