"""A list of each kind of record, in pages of a fixed size, and the data that filters it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import Any

from msgspec import json

from oxflow_brain.brain import Brain, id_order, time_order
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.related_work import plan_items
from oxflow_wiki.site import Site, labels, routes
from oxflow_wiki.site.outputs import File, Output, Page

PAGE_SIZE = 50
# A plan, a team and a folder of pages read in their own order. All else is a log.
IN_ID_ORDER = having(Trait.IN_ID_ORDER)
_BY_MONTH = having(Trait.BY_MONTH)


def outputs(site: Site) -> Iterator[Output]:
    for kind in filter(site.brain.of_kind, Kind):
        listing = _Listing(site.brain, kind)
        yield File(f"{routes.LISTS[kind]}rows.json", listing.rows)
        for number in range(1, listing.last_page + 1):
            title, context = labels.MANY[kind] + (f", page {number}" * (number > 1)), partial(listing.page, number)
            yield Page(routes.list_page(kind, number), title, "list.html", context, routes.LISTS[kind])


def newest_first(brain: Brain, kind: Kind) -> list[Record]:
    return sorted(brain.of_kind(kind), key=time_order, reverse=True)


def _epics_of(brain: Brain, record: Record) -> list[Record]:
    """What a list's epic filter goes by. A note or a doc, which is behind no epic, counts for those that it names."""
    if record.kind in (Kind.SESSION, Kind.REVIEW, Kind.DECISION):
        return plan_items(brain, record, Kind.EPIC)
    named = [record] if record.kind in (Kind.EPIC, Kind.STORY) else brain.targets(record, Relation.MENTIONS)
    parents = [epic for item in named for epic in brain.targets(item, Relation.PART_OF)]
    return sorted({epic for epic in named + parents if epic.kind is Kind.EPIC}, key=id_order)


class _Listing:
    def __init__(self, brain: Brain, kind: Kind) -> None:
        self._brain, self._kind = brain, kind
        self.last_page = -(-len(brain.of_kind(kind)) // PAGE_SIZE)

    def page(self, number: int) -> dict[str, Any]:
        records = self._records[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return {
            "kind": self._kind,
            "total": len(self._records),
            "has_folders": Trait.NESTED in self._kind.spec.traits,
            "choices": self._choices,
            "groups": [(heading, list(group)) for heading, group in groupby(records, self._heading)],
            "number": number,
            "near": sorted({1, self.last_page, *range(max(1, number - 2), min(self.last_page, number + 2) + 1)}),
        }

    def rows(self) -> bytes:
        """What `list.js` filters by. It takes a row's HTML from the page that the row is on."""
        rows = [(r.date, r.authors, [epic.id for epic in self._epics[r]], r.status, r.title) for r in self._records]
        return json.encode({"pageSize": PAGE_SIZE, "rows": rows})

    @cached_property
    def _records(self) -> list[Record]:
        if self._kind in IN_ID_ORDER:
            return sorted(self._brain.of_kind(self._kind), key=lambda record: record.id.rpartition("/")[0])
        return newest_first(self._brain, self._kind)

    @cached_property
    def _epics(self) -> dict[Record, list[Record]]:
        return {record: _epics_of(self._brain, record) for record in self._records}

    @cached_property
    def _choices(self) -> dict[str, Any]:
        authors = {author for record in self._records for author in record.authors}
        epics = {epic for epics in self._epics.values() for epic in epics}
        statuses = {record.status for record in self._records}
        return {
            "author": sorted(authors) if self._kind is not Kind.DEV else [],
            "epic": sorted(epics, key=id_order) if self._kind is not Kind.EPIC else [],
            "status": [status for status in Status if status in statuses],
            "date": any(record.date for record in self._records),
        }

    def _heading(self, record: Record) -> str:
        if self._kind in _BY_MONTH:
            return f"{record.date:%B %Y}" if record.date else "Undated" * self._choices["date"]
        if self._kind is Kind.STORY:
            return next((f"{epic.label or 'Epic'}: {epic.title}" for epic in self._epics[record]), "In no epic")
        return record.id.rpartition("/")[0] if Trait.NESTED in self._kind.spec.traits else ""
