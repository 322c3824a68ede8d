"""The plan of a repo, from its files."""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from oxflow_brain.findings import Finding
from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.model import Kind, Record
from oxflow_brain.reading.source import Source
from oxflow_brain.records.plan import records
from oxflow_brain.records.plan.contents import cut
from oxflow_brain.records.plan.entries import NOTHING, PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.files import is_tracker, read_entries
from oxflow_brain.records.plan.merge import Key, PlanItem, collect, gather, merge
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.plan.private_items import censor, find_private_items, is_about
from oxflow_brain.records.plan.tracker import check_tracker, last_updated, project_of


@dataclass(frozen=True, slots=True)
class Plan:
    records: tuple[Record, ...]
    epics: Mapping[str, str]
    """Each story's id, with its epic's. An epic that is only a number in its stories' ids has no record."""
    names: Mapping[str, str]
    """Each story's id, with the name by which a read-out finds it in older versions of the plan."""
    places: Mapping[str, tuple[str, int]]
    """By key: the file and the line in which to change each record's status."""
    with_own_file: frozenset[str]
    """Keys of the records that have a file to themselves, and so can take their dates from its git history."""
    used: frozenset[str]
    """Files that get no page of their own, because they became epics or stories, or describe private ones."""
    private: frozenset[str]
    """Those of `used` that describe a private epic or story."""
    bodies: Mapping[str, Document]
    """The text of the docs that lost a part: a private story, or an epic that has its own page."""
    findings: tuple[Finding, ...]
    hidden: frozenset[Key]
    paths: frozenset[str]
    """Every public file that says anything about the plan."""
    updated: dt.date | None
    """When the tracker says that it last changed."""
    project: str | None
    """What the tracker calls the project."""


def read_plan(files: Iterable[tuple[Source, PlanReading]], unfiltered: Iterable[Source] = ()) -> Plan:
    """Takes each public file with its `read_entries`.

    `unfiltered` holds the private files and those with private spans. Only ids are taken from them.
    """
    readings = dict(files)
    sources, public = list(readings), {source.path: reading for source, reading in readings.items()}
    before = {source.path: reading for source in unfiltered if (reading := read_entries(source)) != NOTHING}
    private = find_private_items(public, before)
    about_private: set[str] = set()
    bodies: dict[str, Document] = {}
    for source in sources if private.hidden else ():
        if is_about(source, public[source.path], private.hidden):
            about_private.add(source.path)
        elif (body := censor(source.body, private.hidden)) is not source.body:
            bodies[source.path] = body
            public[source.path] = read_entries(replace(source, body=body))

    if private.hidden:
        about_private |= {e.path for e in collect(public.values())[0] if e.source and (e.kind, e.id) in private.hidden}
    entries, findings = gather(public.values(), private.hidden)
    used = about_private | {source.path for source in sources if is_plan_data(source.path)}
    items = dict(sorted(merge(entries).items()))
    stories: dict[Key, list[PlanEntry]] = defaultdict(list)
    for item in items.values():
        if item.epic:
            stories[Kind.EPIC, item.epic] += item.entries
    plans = {entry.plan for entry in entries if entry.plan and entry.folder is None}
    found: list[Record] = []
    moved: dict[str, list[tuple[Record, PlanEntry]]] = defaultdict(list)
    for key, item in items.items():
        record = records.to_record(key, item, _public_title(key, item, private.titles), stories.get(key, ()))
        found.append(record := record if item.tracked else replace(record, tracked=False))
        findings += records.findings(record, item)
        main = records.main_entry(item)
        used |= {e.path for e in item.entries if e.source and (e is main or not e.source.body.text.strip())}
        if main.rank is Rank.EPICS_DOCUMENT and record.kind is Kind.EPIC:
            moved[main.path].append((record, main))
    for source in (source for source in sources if source.path in moved):
        if rest := _without_epics(bodies.get(source.path, source.body), moved[source.path]):
            bodies[source.path] = rest
        else:
            used.add(source.path)

    trackers = [source for source in sources if is_tracker(source.path) and public[source.path].entries]
    findings += [finding for tracker in trackers for finding in check_tracker(tracker)]
    return Plan(
        records=tuple(found),
        epics={id_: item.epic for (_, id_), item in items.items() if item.epic},
        names={id_: item.name for (kind, id_), item in items.items() if kind is Kind.STORY},
        places={f"{kind}/{id_}": item.status_place for (kind, id_), item in items.items()},
        with_own_file=frozenset(f"{kind}/{id_}" for (kind, id_), it in items.items() if records.main_entry(it).source),
        used=frozenset(used),
        private=frozenset(about_private),
        bodies=bodies,
        findings=(*findings, *(finding for reading in public.values() for finding in reading.findings)),
        hidden=private.hidden | {(kind, f"{plan}-{id_}") for plan in plans for kind, id_ in private.hidden},
        paths=frozenset(path for path, reading in public.items() if reading.entries or reading.in_folder),
        updated=max(filter(None, map(last_updated, trackers)), default=None),
        project=next(filter(None, map(project_of, trackers)), None),
    )


def _public_title(key: Key, item: PlanItem, titles: Mapping[Key, str]) -> str | None:
    title = titles.get(key, titles.get((key[0], key[1].removeprefix(f"{item.entries[0].plan}-"))))
    return title if any(entry.title == title for entry in item.entries) else None


def _without_epics(body: Document, epics: list[tuple[Record, PlanEntry]]) -> Document | None:
    """`epics.md` with a line in place of each epic; None if it has nothing else to say."""
    rest = cut(body, ((entry.line, entry.end) for _, entry in epics))
    if all(block.kind is BlockKind.HEADING for block in rest.blocks):
        return None
    lines = list(rest.lines)
    for record, entry in epics:
        # Here, "Epic 1" alone would be linked to the first plan's.
        label = f"[[{record.key}|{record.label}]]" if entry.phase and entry.plan else record.label
        lines[entry.line - body.line] = f"- {label}: {record.title}"
    return Document("\n".join(lines), body.line)
