"""The search page, and the indexes that its script fetches from, as sharded tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Raw, json

from oxflow_brain.queries.search.index import Entry, Index, Table
from oxflow_brain.queries.search.indexing import chats_index, records_index
from oxflow_brain.queries.search.matching import can_be_misspelt
from oxflow_brain.support.groups import grouped
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, Output, Page
from oxflow_wiki.site.shards import Shard, dataset, runs, table

_LUNR = {"version": "2.3.9", "fields": ["text"], "pipeline": []}
# Bytes in a shard at most. Smaller ones make a query cheaper and a build slower.
_TERMS, _PAIRS, _FACETS, _RESULTS = 40_000, 32_000, 24_000, 16_000
_OVERHEAD = 29
"""The bytes of JSON around a line of refs."""


def outputs(site: Site) -> Iterator[Output]:
    has_chats = any(record.chat for record in site.brain.records.values())
    yield Bundle(f"{routes.SEARCH}records/", lambda: index_files(site, records_index(site.brain, site.commits)))
    if has_chats:
        yield Bundle(f"{routes.SEARCH}chats/", lambda: index_files(site, chats_index(site.brain)))
    yield Page(routes.SEARCH, "Search", "search.html", {"has_chats": has_chats}.copy)


def index_files(site: Site, index: Index) -> Iterator[tuple[str, bytes]]:
    """Each table of a search index is made in its turn, so that a large site needs memory for one at a time."""
    tables = {
        "results": table(((ref, _result(site, entry)) for ref, entry in index.entries.items()), _RESULTS),
        "facets": table(zip(index.facets.keys, index.facets.rows, strict=True), _FACETS),
        "pairs": table(((bucket, row.decode()) for bucket, row in enumerate(index.pairs) if row), _PAIRS),
        "terms": _lunr_indexes(index.terms),
        "spellings": table(_by_length(index.terms.keys).items(), limit=0),
    }
    corpus = {"size": len(index.entries), "damping": index.damping, "replaced": index.replaced}
    return dataset(tables, **corpus, choices=index.choices, hasChats=index.has_chats)


def _result(site: Site, entry: Entry) -> dict[str, object]:
    """It holds the whole text, from which a script takes the passage that matched, and checks a phrase."""
    record = site.brain.records[entry.record.key]
    text = {"heading": entry.heading, "summary": entry.summary, "parts": Raw(entry.packed_parts)}
    return site.card(record) | text | entry.own_fields(routes.chat(record) if entry.is_chat else site.route(record))


def _lunr_indexes(terms: Table) -> Iterator[Shard]:
    """Each run of terms as a lunr index of its own. lunr's builder takes many times as long, and cannot shard.

    lunr's format names a document twice for each of its terms, which would more than double a query's download. So one
    lunr document stands for all the entries in which a term has one weight, and the match's metadata lists them.
    """
    sizes = (len(row) + _OVERHEAD * (row.count("\n") + 1) for row in terms.rows)
    for run in runs(terms.keys, sizes, _TERMS):
        inverted = []
        vectors: dict[str, list[int]] = defaultdict(list)
        for place, (term, row) in enumerate(zip(terms.keys[run], terms.rows[run], strict=True)):
            documents = {}
            for line in row.split("\n"):
                weight, _, refs = line.partition(" ")
                documents[weight] = {"entries": (refs,)}
                vectors[weight] += place, int(weight)
            inverted.append((term, {"_index": place, "text": documents}))
        listed = [(f"text/{weight}", vector) for weight, vector in vectors.items()]
        yield Shard(terms.keys[run.start], json.encode(_LUNR | {"invertedIndex": inverted, "fieldVectors": listed}))


def _by_length(terms: list[str]) -> dict[int, str]:
    """The words that a typo may stand for."""
    words = grouped((len(term), term) for term in filter(can_be_misspelt, terms))
    return {length: " ".join(listed) for length, listed in words.items()}
