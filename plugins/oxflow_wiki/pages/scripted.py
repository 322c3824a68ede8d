"""The pages that a script draws, `search/`, `files/` and `graph/`, with the sharded tables that each fetches from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from msgspec import Raw, json

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.commits import How, TiedCommit
from oxflow_brain.queries.files import Subject, names
from oxflow_brain.queries.related_work import behind, plan_items
from oxflow_brain.queries.search.index import Entry, Index, Table
from oxflow_brain.queries.search.indexing import chats_index, records_index
from oxflow_brain.queries.search.matching import can_be_misspelt
from oxflow_brain.queries.why.indexing import file_index, in_order, name_of
from oxflow_brain.records.statuses import CLOSED
from oxflow_brain.support.groups import grouped
from oxflow_wiki.pages.lists import IN_ID_ORDER
from oxflow_wiki.pages.related import commit_row
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, Output, Page
from oxflow_wiki.site.shards import Shard, dataset, runs, table

_LUNR = {"version": "2.3.9", "fields": ["text"], "pipeline": []}
# Bytes in a shard at most. Smaller ones make a query cheaper and a build slower.
_TERMS, _PAIRS, _FACETS, _RESULTS = 40_000, 32_000, 24_000, 16_000
_OVERHEAD = 29
"""The bytes of JSON around a line of refs."""

_EXAMPLES = 12

_IN_GRAPH = having(Trait.IN_GRAPH)


def outputs(site: Site) -> Iterator[Output]:
    has_chats = any(record.chat for record in site.brain.records.values())
    yield Bundle(f"{routes.SEARCH}records/", lambda: index_files(site, records_index(site.brain, site.commits)))
    if has_chats:
        yield Bundle(f"{routes.SEARCH}chats/", lambda: index_files(site, chats_index(site.brain)))
    yield Page(routes.SEARCH, "Search", "search.html", {"has_chats": has_chats}.copy)
    if not site.for_team:
        return
    yield Bundle(f"{routes.FILES}data/", lambda: _files_data(site))
    yield Page(routes.FILES, "Files", "files.html", lambda: _busiest(site))
    yield Bundle(f"{routes.GRAPH}data/", lambda: dataset({"nodes": _nodes(site), "bands": _bands(site.brain)}))
    yield Page(routes.GRAPH, "Graph", "graph.html", lambda: {"epics": _epics(site.brain)}, wide=True)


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


def _busiest(site: Site) -> dict[str, object]:
    counts = Counter(path for record in site.brain.records.values() for path in (*record.files, *record.cited))
    if not counts:
        counts.update({path: len(found) for path, found in file_index(site.team_brain, site.commits).committed.items()})
    return {"busiest": (+counts).most_common(_EXAMPLES)}


def _files_data(site: Site) -> Iterator[tuple[str, bytes]]:
    """Why each source file is as it is. One page serves every path."""
    index = file_index(site.team_brain, site.commits)
    numbers = {record: number for number, record in enumerate(in_order(site.team_brain.records.values()))}

    def subject_row(number: int, subject: Subject) -> tuple[int, object]:
        shown = site.card(site.brain.records[subject.card.key]) | {"group": subject.group}
        return number, (shown, subject.reasons, subject.remarks)

    def tied_row(number: int, commit: TiedCommit) -> tuple[int, object]:
        shown, url, *_ = commit_row(site, commit)
        ties = [
            (numbers[record], how.value.format(via and name_of(via)), how is How.MENTIONED)
            for record, (how, via) in commit.ties.items()
            if record.kind is not Kind.EPIC or not via
        ]
        facts = {"hash": shown.hash, "subject": shown.subject, "author": shown.handle or shown.author}
        return number, facts | {"date": shown.date, "repo": shown.repo, "url": url, "ties": ties}

    places = [(path, mention.repo) for path, found in index.named.items() for mention in found]
    places += [(path, repo) for path, commits in index.latest.items() for _, repo in commits]
    paths = index.named.keys() | index.latest.keys()
    tables = {
        "names": _names(dict.fromkeys(places)),
        "mentions": table((path, (index.named.get(path, ()), index.latest.get(path, ()))) for path in paths),
        "committed": table(index.committed.items()),
        "trails": table(index.trails.items()),
        "subjects": table(starmap(subject_row, index.subjects.items())),
        "commits": table(starmap(tied_row, enumerate(reversed(site.commits.tied)))),
        "hashes": table((f"{commit.short} {number}", number) for number, commit in index.commits.items()),
    }
    code = {name or "": repo.file("PATH") for name, repo in site.code_repos.items() if repo}
    return dataset(tables, code=code, severalRepos=site.has_several_repos)


def _names(places: Iterable[tuple[str, str | None]]) -> Iterator[Shard]:
    """For each folder name and base name, the paths that have it, each with its repo."""
    rows = grouped((name, place) for place in places for name in dict.fromkeys(names(place[0])))
    return table(rows.items())


def _epics(brain: Brain) -> list[Record]:
    """The epics, with those that are done or dropped last."""
    return sorted(brain.of_kind(Kind.EPIC), key=lambda epic: epic.status in CLOSED)


def _nodes(site: Site) -> Iterator[Shard]:
    """Each record with its neighbours, and the most specific relation to each. A story or an epic also has, as
    neighbours, the reviews and decisions that are behind it by way of other records."""
    brain = site.brain
    incoming: dict[str, dict[str, str]] = {key: {} for key in brain.records}
    outgoing: dict[str, dict[str, str]] = {key: {} for key in brain.records}
    for record in _in_order(brain):
        for source, relation, target, _ in brain.outgoing(record):
            if relation is not Relation.MENTIONS or target not in outgoing[source]:
                outgoing[source][target] = incoming[target][source] = relation
    for record in _in_order(brain):
        for item in plan_items(brain, record):
            if record.key not in outgoing[item.key]:
                incoming[item.key].setdefault(record.key, "behind")
    return table((key, (site.card(record), incoming[key], outgoing[key])) for key, record in brain.records.items())


def _bands(brain: Brain) -> Iterator[Shard]:
    """The keys in each epic's band of the graph, by the epic's id, and under `-` all that belongs to no epic."""
    places = {record: place for place, record in enumerate(_in_order(brain))}
    bands = {epic.id: {epic, *brain.stories(epic), *behind(brain, epic)} for epic in brain.of_kind(Kind.EPIC)}
    bands["-"] = {record for kind in _IN_GRAPH for record in brain.of_kind(kind)}.difference(*bands.values())
    return table((name, [r.key for r in sorted(band, key=places.__getitem__)]) for name, band in bands.items())


def _in_order(brain: Brain) -> Iterator[Record]:
    """Kind by kind, by id. Where ids are dates or rising numbers, the latest comes first."""
    for kind in Kind:
        records: Sequence[Record] = brain.of_kind(kind)
        yield from records if kind in IN_ID_ORDER else reversed(records)
