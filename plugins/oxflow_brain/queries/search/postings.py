"""Turns each entry's terms into each term's entries.

That is done for a few hundred entries at a time, and each such segment is cached. After an edit, one segment is made
again, and the rest are only joined.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from io import BytesIO
from itertools import repeat
from operator import iconcat
from typing import NamedTuple

from oxflow_brain.queries.search.refs import Ref, digits
from oxflow_brain.queries.search.terms import BUCKETS, Terms
from oxflow_brain.support.runs import runs

_SEGMENT = 800
"""Entries at most. Smaller segments are quicker to make, and slower to join."""
_LONG = 2000
"""An entry counts as one more for each so many words, as a chat has."""


class _Segment(NamedTuple):
    """Rows are kept as lines of one text, which is far quicker to store and to load than a list of them."""

    terms: dict[int, tuple[str, bytes]]
    """By weight: the terms that have it, and a row for each."""
    pairs: bytes
    """A row for each bucket."""


class Postings:
    """A row is ASCII text, with a space before each item. Items are in the order in which the entries were given."""

    def __init__(self, terms: Mapping[Ref, Terms]) -> None:
        entries = list(terms.items())
        sizes = (1 + each.length // _LONG for each in terms.values())
        segments = [entries[run] for run in runs(list(terms), sizes, _SEGMENT)]
        self._segments = list(map(_invert, segments))

    @cached_property
    def terms(self) -> dict[int, dict[str, bytearray]]:
        """By weight and then by term, the refs of the entries in which the term has that weight."""
        rows: dict[int, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
        for segment in self._segments:
            for weight, (terms, lines) in segment.terms.items():
                _append(map(rows[weight].__getitem__, terms.split(" ")), lines.split(b"\n"))
        return {weight: rows[weight] for weight in sorted(rows)}

    def pairs(self) -> Iterator[bytes]:
        """By a pair's bucket: for each entry that has the pair, its mark as two digits, and then the ref."""
        lines = (BytesIO(segment.pairs) for segment in self._segments)
        return (b"".join(row).replace(b"\n", b"") for row in zip(*lines, strict=True))


def _invert(entries: Sequence[tuple[Ref, Terms]]) -> _Segment:
    rows: dict[int, dict[bytes, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    buckets = [bytearray() for _ in range(BUCKETS)]
    marks = [f" {digits(mark, 2)}".encode() for mark in range(BUCKETS)]
    for ref, terms in entries:
        name = ref.encode()
        for weight, listed in terms.by_weight.items():
            _append(map(rows[weight].__getitem__, listed.split(b" ")), repeat(b" " + name))
        for pair in terms.pairs:
            buckets[pair >> 12] += marks[pair & 4095] + name
    by_weight = {weight: (b" ".join(terms).decode(), b"\n".join(terms.values())) for weight, terms in rows.items()}
    return _Segment(by_weight, b"\n".join(buckets) + b"\n")


def _append(rows: Iterable[bytearray], items: Iterable[bytes]) -> None:
    deque(map(iconcat, rows, items), maxlen=0)  # A loop, in C.
