"""Which entries hold each term, pair of words and facet. `oxflow_wiki/site/search/` writes this to files."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from oxflow_brain.brain import Brain, successors
from oxflow_brain.model import Kind
from oxflow_brain.queries.commits import Commits
from oxflow_brain.queries.search.entries import Entry
from oxflow_brain.queries.search.facets import FACETS
from oxflow_brain.queries.search.postings import Postings
from oxflow_brain.queries.search.query import Span, id_name
from oxflow_brain.queries.search.refs import Ref as Ref
from oxflow_brain.queries.search.refs import by_ref, length

K1, _B = 1.2, 0.75
"""BM25's usual constants, which are lunr's too."""


class Index:
    def __init__(self, name: str, brain: Brain, entries: Iterable[Entry], commits: Commits | None = None) -> None:
        """`name` tells it from a brain's other index. With `commits`, a hash is one more id of its records."""
        self._name, self.brain, self._commits = name, brain, commits
        self.entries = by_ref(entries, brain.records)
        self._facets: dict[str, dict[str, list[Ref]]] = {}

    @cached_property
    def postings(self) -> Postings:
        return Postings({ref: entry.terms for ref, entry in self.entries.items()})

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted(set().union(*self.postings.terms.values()))

    @cached_property
    def damping(self) -> dict[str, float]:
        """BM25's allowance for a text's length, by the last digit of its ref."""
        lengths = {digit: length(digit) for digit in {ref[-1] for ref in self.entries}}
        average = sum(lengths[ref[-1]] for ref in self.entries) / max(len(self.entries), 1)
        return {digit: round(K1 * (1 - _B + _B * lengths[digit] / average), 2) for digit in sorted(lengths)}

    @cached_property
    def replaced(self) -> dict[Ref, list[Ref]]:
        """For each decision that has been replaced, the decisions in force that took its place."""
        brain, in_force = self.brain, set(self.brain.decisions_in_force())
        decisions = {brain.records[e.key]: ref for ref, e in self.entries.items() if e.key.startswith(Kind.DECISION)}
        lines = {ref: in_force.intersection(successors(brain, old)) for old, ref in decisions.items()}
        return {ref: sorted(decisions[new] for new in line) for ref, line in lines.items() if line}

    def starting_with(self, prefix: str) -> list[str]:
        terms = self.vocabulary
        return terms[bisect_left(terms, prefix) : bisect_left(terms, prefix + "\U0010ffff")]

    def weights(self, term: str) -> dict[Ref, int]:
        rows = self.postings.terms.items()
        return {ref: weight for weight, terms in rows for ref in terms.get(term, b"").decode().split()}

    def with_pairs(self, pairs: Collection[int]) -> dict[int, set[Ref]]:
        """For each hash of two words, the entries that have it."""
        found: dict[int, set[Ref]] = {pair: set() for pair in pairs}
        wanted = set(pairs)
        for ref, entry in self.entries.items() if pairs else ():
            for pair in wanted.intersection(entry.terms.pairs):
                found[pair].add(ref)
        return found

    def facet(self, name: str) -> dict[str, list[Ref]]:
        """The entries that have each value, under keys such as `author:ada`."""
        if name not in self._facets:
            found: dict[str, list[Ref]] = defaultdict(list)
            self._facets[name] = found
            values_of, records = FACETS[name], self.brain.records
            for ref, entry in self.entries.items():
                for value in set(values_of(self.brain, records[entry.key], entry)):
                    found[f"{name}:{value}"].append(ref)
                if name == "id" and self._commits and not entry.anchor:
                    for short in self._commits.short_hashes(records[entry.key]):
                        found[f"id:{id_name(short)}"].append(ref)
        return self._facets[name]

    def having(self, spans: Iterable[Span]) -> set[Ref]:
        return {
            ref
            for low, high in spans
            for facet, refs in self.facet(low.partition(":")[0]).items()
            if low <= facet < high
            for ref in refs
        }
