"""The plan of a repo, from its files: a record for each epic and story, and findings where sources are at odds."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Kind, Record
from oxflow_brain.reading.source import Source
from oxflow_brain.records.code_files import cited_files
from oxflow_brain.records.header import Header
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import NOTHING, PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.files import is_tracker, read_entries
from oxflow_brain.records.plan.merge import Key, PlanItem, collect, gather, merge
from oxflow_brain.records.plan.outline import criteria, cut, file_list, summary
from oxflow_brain.records.plan.private import censor, find_private_items, is_about
from oxflow_brain.records.plan.tracker import check_tracker, last_updated, project_of
from oxflow_brain.records.statuses import parse_status
from oxflow_brain.records.values import parse_date
from oxflow_brain.support.groups import grouped

STARTED = ("started", "started_at", "start_date")
COMPLETED = ("completed", "completed_at", "completed_date", "finished")

_OWN_FIELDS = frozenset({"title", "status", "tags", "author", "authors", "branch", "date", "private"})
_STATUSES = "backlog, ready, in-progress, review, done, blocked or dropped"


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
    hidden, titles = find_private_items(public, before)
    about_private: set[str] = set()
    bodies: dict[str, Document] = {}
    if hidden:
        for source in sources:
            if is_about(source, public[source.path], hidden):
                about_private.add(source.path)
            elif (body := censor(source.body, hidden)) is not source.body:
                bodies[source.path] = body
                public[source.path] = read_entries(replace(source, body=body))
        about_private |= {e.path for e in collect(public.values())[0] if e.source and (e.kind, e.id) in hidden}

    entries, findings = gather(public.values(), hidden)
    used = about_private | {source.path for source in sources if names.is_plan_data(source.path)}
    items = dict(sorted(merge(entries).items()))
    stories = grouped(((Kind.EPIC, item.epic), entry) for item in items.values() for entry in item.entries)
    plans = {entry.plan for entry in entries if entry.plan and entry.folder is None}
    found: dict[Record, PlanEntry] = {}
    for key, item in items.items():
        record = _to_record(key, item, _public_title(key, item, titles), stories.get(key, ()))
        findings += _findings(record, item)
        main = found[record] = _main_entry(item)
        used |= {e.path for e in item.entries if e.source and (e is main or not e.source.body.text.strip())}
    epics = ((record, main) for record, main in found.items() if record.kind is Kind.EPIC)
    moved = grouped((main.path, (epic, main)) for epic, main in epics if main.rank is Rank.EPICS_DOCUMENT)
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
        with_own_file=frozenset(f"{kind}/{id_}" for (kind, id_), it in items.items() if _main_entry(it).source),
        used=frozenset(used),
        private=frozenset(about_private),
        bodies=bodies,
        findings=(*findings, *(finding for reading in public.values() for finding in reading.findings)),
        hidden=hidden | {(kind, f"{plan}-{id_}") for plan in plans for kind, id_ in hidden},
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


def _main_entry(item: PlanItem) -> PlanEntry:
    """The source of the page's text. A build plan is used only for a story that has no file."""
    own_file = any(entry.source and entry.rank is not Rank.BUILD_PLAN for entry in item.entries)
    for entry in item.entries:
        if entry.body and (entry.rank is not Rank.BUILD_PLAN or (not own_file and entry.body.text.strip())):
            return entry
    return item.entries[0]


def _to_record(key: Key, item: PlanItem, title: str | None, stories: Iterable[PlanEntry]) -> Record:
    """An epic's text leaves out `stories`, which have pages of their own. `title` overrides that of any source."""
    kind, id_ = key
    main = _main_entry(item)
    body = main.body or Document("")
    body = cut(body, ((e.line, e.end) for e in stories if e.path == main.path))
    bodies = [body, *(e.body for e in item.entries if e.body and e is not main and not _is_rival(e, main))]
    # A slug in the tracker and the title of a build plan are both made from the real title.
    by_title = sorted(item.entries, key=lambda entry: entry.body is None or entry.rank is Rank.BUILD_PLAN)
    title = _title([entry.title for entry in by_title if entry.title]) if title is None else title
    files = [e.source for e in reversed(item.entries) if e.source and (e is main or e.rank is Rank.BUILD_PLAN)]
    is_story = kind is Kind.STORY
    listed = next(filter(None, map(file_list, bodies)), ()) if is_story else ()
    return Record(
        kind,
        id_,
        title or _own_label(key, item) or f"{kind.title()} {id_}",
        main.path,
        body,
        summary=as_labels(summary(body), body),
        status=item.status,
        status_text=next((entry.status.text for entry in item.entries if entry.status), None),
        date=next((day for file in files if (day := _date(file))), None),
        authors=tuple(name for file in files for name in file.values("author", "authors")),
        branch=next((name for file in files if (name := file.value("branch"))), None),
        tags=tuple(tag for file in files for tag in file.values("tags")),
        files=listed,
        cited=cited_files(body.blocks, listed=listed),
        criteria=next(filter(None, map(criteria, bodies)), "") if is_story else "",
        tracked=item.tracked,
        own_label=_own_label(key, item),
        meta={k: v for file in files for k, v in file.fields.items() if k not in _OWN_FIELDS and v},
    )


def _is_rival(entry: PlanEntry, main: PlanEntry) -> bool:
    return entry.rank is main.rank is Rank.STORY_FILE and names.compare_titles(entry.title, main.title) < 0


def _own_label(key: Key, item: PlanItem) -> str | None:
    """ "Story PAY.1" for a named id, and "Story 1.2 (admin)" outside the main plan."""
    (kind, id_), first = key, item.entries[0]
    if first.plan:
        return f"{kind.title()} {id_.removeprefix(f'{first.plan}-')} ({first.plan})"
    is_named = names.is_named(id_) and first.folder is None and id_ != names.stem(first.path)
    return f"{kind.title()} {id_.upper()}" if is_named else None


def _date(file: Source) -> dt.date | None:
    field = Header(file).get("date", *COMPLETED, "updated", "last_updated", *STARTED, "created")
    return parse_date(field.text) if field else None


def _title(titles: list[str]) -> str:
    """The first title, with backticks if any source writes the same title with them."""
    same = (title for title in titles if title.replace("`", "") == titles[0].replace("`", ""))
    return max(same, key=len, default="")


def _findings(record: Record, item: PlanItem) -> Iterator[Finding]:
    name = record.label or record.title
    stated = [(entry, entry.status, parse_status(entry.status.text)) for entry in item.entries if entry.status]
    for entry, field, status in stated:
        if status is None and entry.rank < Rank.PRD:
            cause = f"{name} has the status `{field.text[:60]}`, which is not known, so it counts as {item.status}."
            yield Code.UNKNOWN_STATUS.at(entry.path, field.line, cause, f"Start it with {_STATUSES}.")
    known = [row for row in stated if row[2] and not names.is_archived(row[0].path)]
    for entry, field, status in known[1:]:
        first, wording, _ = known[0]
        if status is item.status or entry.rank > Rank.STORY_FILE or entry.rank is first.rank is Rank.STORY_FILE:
            continue
        cause = f"{name} is `{field.text[:60]}` here and `{wording.text[:60]}` in {first.path}, which wins."
        yield Code.STATUS_MISMATCH.at(entry.path, field.line, cause, "Correct the one that is out of date.")
    files = [entry for entry in item.entries if entry.rank is Rank.STORY_FILE and not names.is_archived(entry.path)]
    for entry in files[1:]:
        if entry.weight >= files[0].weight:
            cause = f"This file and {files[0].path} are both {name}. That one is the story, and this one a doc."
            yield Code.DUPLICATE_ID.at(entry.path, entry.line, cause, "Renumber one of them, or merge them.")
