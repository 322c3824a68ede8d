"""The lists of records: by kind, by folder and by tag."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import json

from oxflow_brain.brain import Brain, id_order, natural_order, time_order
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.related_work import SmallerDecision, has_smaller_decisions, plan_items, smaller_decisions
from oxflow_brain.records.classify import is_index
from oxflow_brain.support.groups import grouped
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import File, Output, Page

PAGE_SIZE = 50
# A plan, a team and a folder of pages read in their own order. All else is a log.
IN_ID_ORDER = having(Trait.IN_ID_ORDER)
_BY_MONTH = having(Trait.BY_MONTH)

_MOST_OF_A_KIND = 100


class _Row(NamedTuple):
    """One line of a list, with what it is filtered and sorted by."""

    shown: Record | SmallerDecision
    heading: str
    title: str
    date: dt.date | None
    authors: tuple[str, ...]
    items: Sequence[Record]
    """Its epics and stories."""
    status: Status | None
    is_in_force: bool


def outputs(site: Site) -> Iterator[Output]:
    brain = site.brain
    has_smaller = has_smaller_decisions(brain)
    for kind in Kind:
        if brain.of_kind(kind) or (kind is Kind.DECISION and has_smaller):
            yield from _Listing(brain, kind, routes.LISTS[kind], kind.spec.many, _records).outputs()
    if has_smaller:
        yield from _Listing(brain, Kind.DECISION, routes.SMALLER_DECISIONS, "Smaller decisions", _smaller).outputs()
    if site.for_team:
        yield from (*_folder_page(site), *_tag_pages(site))


def newest_first(brain: Brain, kind: Kind) -> list[Record]:
    return sorted(brain.of_kind(kind), key=time_order, reverse=True)


def _epics_of(brain: Brain, record: Record) -> list[Record]:
    """What a list's epic filter goes by. A note or a doc, which is behind no epic, counts for those that it names."""
    if record.kind in (Kind.SESSION, Kind.REVIEW, Kind.DECISION):
        return plan_items(brain, record, Kind.EPIC)
    named = [record] if record.kind in (Kind.EPIC, Kind.STORY) else brain.targets(record, Relation.MENTIONS)
    parents = [epic for item in named for epic in brain.targets(item, Relation.PART_OF)]
    return sorted({epic for epic in named + parents if epic.kind is Kind.EPIC}, key=id_order)


def _records(brain: Brain, kind: Kind) -> Iterator[_Row]:
    if kind in IN_ID_ORDER:
        records = sorted(brain.of_kind(kind), key=lambda record: record.id.rpartition("/")[0])
    else:
        records = newest_first(brain, kind)
    by_month = kind in _BY_MONTH and any(record.date for record in records)
    for r in records:
        epics, heading = _epics_of(brain, r), r.id.rpartition("/")[0] if Trait.NESTED in kind.spec.traits else ""
        if kind is Kind.STORY:
            heading = next((f"{epic.label or 'Epic'}: {epic.title}" for epic in epics), "In no epic")
        in_force = kind is Kind.DECISION and r.counts_as_accepted
        yield _Row(r, _month(r.date) if by_month else heading, r.title, r.date, r.authors, epics, r.status, in_force)


def _smaller(brain: Brain, _: Kind) -> Iterator[_Row]:
    for decision in smaller_decisions(brain):
        day, authors = decision.passage.date, decision.passage.authors
        yield _Row(decision, _month(day), "", day, authors, decision.items, None, not decision.fell_with)


def _month(day: dt.date | None) -> str:
    return f"{day:%B %Y}" if day else "Undated"


@dataclass
class _Listing:
    """In pages of a fixed size, with the data that filters it."""

    brain: Brain
    kind: Kind
    route: str
    title: str
    find: Callable[[Brain, Kind], Iterable[_Row]]

    def outputs(self) -> Iterator[Output]:
        yield File(f"{self.route}rows.json", self._json)
        yield replace(self._page(1), below=lambda: map(self._page, range(2, self._last_page + 1)))

    def _page(self, number: int) -> Page:
        title = self.title + f", page {number}" * (number > 1)
        route, context = routes.list_page(self.route, number), partial(self._context, number)
        return Page(route, title, "list.html", context, routes.LISTS[self.kind])

    def _context(self, number: int) -> dict[str, Any]:
        rows = self._rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return {
            "kind": self.kind,
            "title": self.title,
            "route": self.route,
            "total": len(self._rows),
            "has_folders": Trait.NESTED in self.kind.spec.traits,
            "smaller": smaller_decisions(self.brain) if self.kind is Kind.DECISION else [],
            "choices": self._choices,
            "groups": [(name, [row.shown for row in group]) for name, group in groupby(rows, attrgetter("heading"))],
            "number": number,
            "near": sorted({1, self._last_page, *range(max(1, number - 2), min(self._last_page, number + 2) + 1)}),
        }

    def _json(self) -> bytes:
        """What `list.js` filters by. It takes a row's HTML from the page that the row is on."""
        rows = [(r.date, r.authors, [i.key for i in r.items], r.status, r.title, r.is_in_force) for r in self._rows]
        return json.encode({"pageSize": PAGE_SIZE, "rows": rows})

    @cached_property
    def _rows(self) -> list[_Row]:
        return list(self.find(self.brain, self.kind))

    @property
    def _last_page(self) -> int:
        return max(1, -(-len(self._rows) // PAGE_SIZE))

    @cached_property
    def _choices(self) -> dict[str, Any]:
        epics = {item for row in self._rows for item in row.items if item.kind is Kind.EPIC}
        statuses = {row.status for row in self._rows}
        return {
            "author": sorted({name for row in self._rows for name in row.authors}) if self.kind is not Kind.DEV else [],
            "epic": sorted(epics, key=id_order) if self.kind is not Kind.EPIC else [],
            "status": [status for status in Status if status in statuses],
            "date": any(row.date for row in self._rows),
        }


@dataclass
class _Folder:
    records: list[Record] = field(default_factory=list)
    folders: dict[str, _Folder] = field(default_factory=dict)
    size: int = 0
    """How many records it holds, at any depth."""


def _folder_page(site: Site) -> Iterator[Page]:
    """Documents and knowledge as folder trees."""
    if nested := {kind: own for kind in having(Trait.NESTED) if (own := site.brain.of_kind(kind))}:
        yield Page(
            routes.EXPLORER, "Folders", "explorer.html", lambda: {"trees": {k: _tree(own) for k, own in nested.items()}}
        )


def folder_of(record: Record) -> str:
    return record.id.rpartition("/")[0]


def reading_order(record: Record) -> tuple[object, ...]:
    """Sort key: folder by folder, and in each its README or index first."""
    folders = tuple(map(natural_order, folder_of(record).casefold().split("/")))
    return folders, not is_index(record.source or ""), natural_order(record.id.casefold())


def _tree(records: Iterable[Record]) -> _Folder:
    top = _Folder()
    for record in sorted(records, key=reading_order):
        folder = top
        top.size += 1
        for name in filter(None, folder_of(record).split("/")):
            folder = folder.folders.setdefault(name, _Folder())
            folder.size += 1
        folder.records.append(record)
    return top


def _tag_pages(site: Site) -> Iterator[Page]:
    """A page for each tag, and one that lists them. Tags that differ only in letter case are one."""
    tagged = grouped((tag, r) for r in site.brain.records.values() for tag in set(map(str.casefold, r.tags)))
    if tagged:
        counts = {tag: len(tagged[tag]) for tag in sorted(tagged)}
        yield Page(routes.TAGS, "Tags", "tags.html", partial(dict, counts=counts))
    for tag, records in tagged.items():
        yield Page(routes.tag(tag), f"#{tag}", "tag.html", partial(_tag_context, tag, records), routes.TAGS)


def _tag_context(tag: str, records: list[Record]) -> dict[str, Any]:
    return {"tag": tag, "groups": by_kind(sorted(records, key=time_order, reverse=True), _MOST_OF_A_KIND)}


def by_kind(records: Sequence[Record], most: int) -> dict[Kind, tuple[list[Record], int]]:
    """The first few of each kind, and how many there are."""
    groups = {kind: [record for record in records if record.kind is kind] for kind in Kind}
    return {kind: (own[:most], len(own)) for kind, own in groups.items() if own}
