"""Writes each run of terms as a lunr index of its own, with the whole index's weights, so that scores add up.

lunr's own builder takes many times as long, and cannot shard.
"""

from __future__ import annotations

from collections import defaultdict

import orjson

from oxflow_brain.search.postings import BOOSTS, Postings
from oxflow_wiki.shards import Shards

_LUNR_VERSION = "2.3.9"
_OCCURRENCES = 8000
"""To a shard: about 35 KB gzipped."""


def term_shards(postings: Postings) -> Shards[str]:
    refs = [f'"{number}":{{}}' for number in range(len(postings.entries))]
    field_refs = {field: [f"{field}/{number}" for number in range(len(refs))] for field in BOOSTS}

    def lunr_index(terms: list[str]) -> object:
        vectors: dict[str, dict[int, list[int]]] = {field: defaultdict(list) for field in BOOSTS}
        inverted = []
        for place, term in enumerate(terms):
            posting: dict[str, object] = {"_index": place, **{field: {} for field in BOOSTS}}
            for field, weights in postings.weights(term).items():
                posting[field] = orjson.Fragment("{" + ",".join(map(refs.__getitem__, weights)) + "}")
                vector = vectors[field]
                for number, weight in weights.items():
                    vector[number] += place, weight
            inverted.append((term, posting))
        return {
            "version": _LUNR_VERSION,
            "fields": list(BOOSTS),
            "pipeline": [],
            "invertedIndex": inverted,
            "fieldVectors": [(field_refs[f][n], vectors[f][n]) for f in BOOSTS for n in sorted(vectors[f])],
        }

    return Shards(postings.sizes.items(), _OCCURRENCES, lunr_index)
