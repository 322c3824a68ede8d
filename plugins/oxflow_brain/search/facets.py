"""The exact values that filters ask for, such as `author:ada`, and the ids that lead to a record's own page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.search.entries import Entry
from oxflow_brain.search.query import id_name, lower

_OTHER_NAMES = {Kind.SESSION: "recap", Kind.DECISION: "adr"}


def facets(brain: Brain, entries: Sequence[Entry]) -> dict[str, list[int]]:
    """For each facet, the places in `entries` that have it."""
    epics = _epics(brain)
    found: dict[str, list[int]] = defaultdict(list)
    for number, entry in enumerate(entries):
        for facet in {*map(lower, _own(entry)), *_ids(entry), *epics.get(entry.record.key, ())}:
            found[facet].append(number)
    return found


def _own(entry: Entry) -> list[str]:
    record = entry.record
    branches = record.meta.get("branches")
    values = (
        ("kind:", (record.kind, _OTHER_NAMES.get(record.kind))),
        ("status:", (record.status,)),
        ("date:", (entry.date,)),
        ("author:", entry.authors),
        ("branch:", (record.branch, *(branches if isinstance(branches, list) else ()))),
        ("tag:", entry.tags),
        ("file:", [path for path in record.files if path in entry.text] if entry.anchor else record.files),
    )
    return [name + str(value) for name, group in values for value in group if value]


def _ids(entry: Entry) -> list[str]:
    record = entry.record
    names = (record.id, record.label, record.label and record.key, record.meta.get("session_id"))
    return [] if entry.anchor else [f"id:{id_name(lower(str(name)))}" for name in names if name]


def _epics(brain: Brain) -> dict[str, list[str]]:
    """The `epic:` facets by record key: an epic, its stories, and the work and decisions that touch them."""
    found: dict[str, list[str]] = defaultdict(list)
    for epic in brain.of_kind(Kind.EPIC):
        for key in {key for part in (epic, *brain.stories(epic)) for key in _around(brain, part)}:
            found[key].append(lower(f"epic:{epic.id}"))
    return found


def _around(brain: Brain, part: Record) -> list[str]:
    work = [link.source for link in brain.incoming(part) if link.relation is Relation.WORKED_ON]
    linked = [link.source for link in brain.incoming(part)] + [link.target for link in brain.outgoing(part)]
    return [part.key, *work, *(key for key in linked if brain.records[key].kind is Kind.DECISION)]
