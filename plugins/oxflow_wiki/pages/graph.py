"""The graph of records, with the tables that its script fetches from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.related_work import behind, plan_items
from oxflow_brain.records.statuses import CLOSED
from oxflow_wiki.pages.lists import IN_ID_ORDER
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, Output, Page
from oxflow_wiki.site.shards import Shard, dataset, table

_IN_GRAPH = having(Trait.IN_GRAPH)


def outputs(site: Site) -> Iterator[Output]:
    if site.for_team:
        yield Bundle(f"{routes.GRAPH}data/", lambda: dataset({"nodes": _nodes(site), "bands": _bands(site.brain)}))
        epics = sorted(site.brain.of_kind(Kind.EPIC), key=lambda epic: epic.status in CLOSED)
        yield Page(routes.GRAPH, "Graph", "graph.html", {"epics": epics}.copy, wide=True)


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
