"""Turns a merged epic or story into a record, and says where its sources are at odds."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Iterator

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import Document
from oxflow_brain.markdown.wiki_links import as_labels
from oxflow_brain.model import Kind, Record
from oxflow_brain.reading.source import Source
from oxflow_brain.records.code_files import other_cited_files
from oxflow_brain.records.header import Header
from oxflow_brain.records.plan import contents, names
from oxflow_brain.records.plan.entries import PlanEntry, Rank
from oxflow_brain.records.plan.merge import Key, PlanItem
from oxflow_brain.records.plan.statuses import parse_status
from oxflow_brain.records.values import parse_date

STARTED = ("started", "started_at", "start_date")
COMPLETED = ("completed", "completed_at", "completed_date", "finished")

_EMPTY = Document("")
_OWN_FIELDS = frozenset({"title", "status", "tags", "author", "authors", "branch", "date", "private"})
_STATUSES = "backlog, ready, in-progress, review, done, blocked or dropped"


def main_entry(item: PlanItem) -> PlanEntry:
    """The source of the page's text. A build plan is used only for a story that has no file."""
    own_file = any(entry.source and entry.rank is not Rank.BUILD_PLAN for entry in item.entries)
    for entry in item.entries:
        if entry.body and (entry.rank is not Rank.BUILD_PLAN or (not own_file and entry.body.text.strip())):
            return entry
    return item.entries[0]


def to_record(key: Key, item: PlanItem, title: str | None, stories: Iterable[PlanEntry]) -> Record:
    """An epic's text leaves out `stories`, which have pages of their own. `title` overrides that of any source."""
    kind, id_ = key
    main = main_entry(item)
    body = main.body or _EMPTY
    body = contents.cut(body, ((e.line, e.end) for e in stories if e.path == main.path))
    bodies = [
        body,
        *(entry.body for entry in item.entries if entry.body and entry is not main and not _is_rival(entry, main)),
    ]
    # A slug in the tracker and the title of a build plan are both made from the real title.
    by_title = sorted(item.entries, key=lambda entry: entry.body is None or entry.rank is Rank.BUILD_PLAN)
    title = _title([entry.title for entry in by_title if entry.title]) if title is None else title
    files = [e.source for e in reversed(item.entries) if e.source and (e is main or e.rank is Rank.BUILD_PLAN)]
    is_story = kind is Kind.STORY
    listed = next(filter(None, map(contents.files, bodies)), ()) if is_story else ()
    return Record(
        kind,
        id_,
        title or _own_label(key, item) or f"{kind.title()} {id_}",
        main.path,
        body,
        summary=as_labels(contents.summary(body), body),
        status=item.status,
        status_text=next((entry.status.text for entry in item.entries if entry.status), None),
        date=next((day for file in files if (day := _date(file))), None),
        authors=tuple(name for file in files for name in file.values("author", "authors")),
        branch=next((name for file in files if (name := file.value("branch"))), None),
        tags=tuple(tag for file in files for tag in file.values("tags")),
        files=listed,
        cited=other_cited_files(body.blocks, listed),
        criteria=next(filter(None, map(contents.criteria, bodies)), "") if is_story else "",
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
    return (
        f"{kind.title()} {id_.upper()}"
        if names.is_named(id_) and first.folder is None and id_ != names.stem(first.path)
        else None
    )


def _date(file: Source) -> dt.date | None:
    field = Header(file).get("date", *COMPLETED, "updated", "last_updated", *STARTED, "created")
    return parse_date(field.text) if field else None


def _title(titles: list[str]) -> str:
    """The first title, with backticks if any source writes the same title with them."""
    same = (title for title in titles if title.replace("`", "") == titles[0].replace("`", ""))
    return max(same, key=len, default="")


def findings(record: Record, item: PlanItem) -> Iterator[Finding]:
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
