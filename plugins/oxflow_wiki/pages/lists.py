"""A list of each kind of record, in pages of a fixed size, and the data that filters it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import Any

from oxflow_brain.brain import Brain, id_order, time_order
from oxflow_brain.model import Kind, Record, Status
from oxflow_wiki import routes, words
from oxflow_wiki.outputs import Fragment, Output, Page
from oxflow_wiki.pages import work
from oxflow_wiki.site import Site

PAGE_SIZE = 50
# A plan, a team and a folder of pages read in their own order. All else is a log.
_IN_ID_ORDER = frozenset({Kind.EPIC, Kind.STORY, Kind.DEV, Kind.KNOWLEDGE, Kind.DOC})
_BY_MONTH = frozenset({Kind.SESSION, Kind.REVIEW, Kind.RESEARCH, Kind.DAILY})


def outputs(site: Site) -> Iterator[Output]:
    for kind in Kind:
        if total := len(site.brain.of_kind(kind)):
            listing = cache(partial(_Listing, site.brain, kind))
            yield Fragment(f"{routes.LISTS[kind]}rows.txt", "rows.html", lambda it=listing: {"listing": it()})
            for number in range(1, -(-total // PAGE_SIZE) + 1):
                yield Page(
                    routes.list_page(kind, number),
                    words.MANY[kind] + (f", page {number}" if number > 1 else ""),
                    "list.html",
                    lambda it=listing, number=number: it().page(number),
                    section=routes.LISTS[kind],
                )


def newest_first(brain: Brain, kind: Kind) -> list[Record]:
    return sorted(brain.of_kind(kind), key=time_order, reverse=True)


class _Listing:
    def __init__(self, brain: Brain, kind: Kind) -> None:
        self.kind = kind
        by_folder = sorted(brain.of_kind(kind), key=lambda record: record.id.rpartition("/")[0])
        self.records = by_folder if kind in _IN_ID_ORDER else newest_first(brain, kind)
        self.epics = {record: work.epics_of(brain, record) for record in self.records}
        statuses = {record.status for record in self.records}
        epics = sorted({epic for epics in self.epics.values() for epic in epics}, key=id_order)
        self.choices = {
            "author": sorted(
                {author for record in self.records for author in record.authors} if kind is not Kind.DEV else ()
            ),
            "epic": epics if kind is not Kind.EPIC else [],
            "status": [status for status in Status if status in statuses],
            "date": any(record.date for record in self.records),
        }

    def page(self, number: int) -> dict[str, Any]:
        last = -(-len(self.records) // PAGE_SIZE)
        near = sorted({1, last, *range(max(1, number - 2), min(last, number + 2) + 1)})
        records = self.records[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        groups = [(heading, list(group)) for heading, group in groupby(records, self._heading)]
        return {"listing": self, "groups": groups, "number": number, "near": near}

    def _heading(self, record: Record) -> str:
        if self.kind in _BY_MONTH:
            return f"{record.date:%B %Y}" if record.date else "Undated" * bool(self.choices["date"])
        if self.kind is Kind.STORY:
            return next((f"{epic.label or 'Epic'}: {epic.title}" for epic in self.epics[record]), "In no epic")
        return record.id.rpartition("/")[0] if self.kind in (Kind.KNOWLEDGE, Kind.DOC) else ""
