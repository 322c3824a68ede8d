"""The fields that depend on other files: a record's unique id, its authors' handles, its date and its chat."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import EVENTS, Kind, Record
from oxflow_brain.reading.files import Reading
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree, pointer_finding
from oxflow_brain.records.classify import Classification, decision_name, doc_id, is_copy, numbered
from oxflow_brain.records.draft import DATE_FIELDS, Draft, title_from
from oxflow_brain.records.logs import LogFile, sort_into_logs
from oxflow_brain.records.people import People
from oxflow_brain.records.plan.files import is_tracker
from oxflow_brain.records.plan.names import is_archived, stem
from oxflow_brain.records.plan.reader import COMPLETED, STARTED, Plan
from oxflow_brain.records.readers import read_draft, review_id, without_author
from oxflow_brain.records.values import parse_date
from oxflow_brain.settings import Settings
from oxflow_brain.settings.repo import Folders, folder_prefix
from oxflow_brain.support.git import ask_git

_GENERATED = re.compile(r"\bgenerated\b.{0,200}\b(?:do not|don.t) edit|\bdo not edit\b.{0,200}generated", re.I | re.S)

_Changes = dict[str, Any]
"""New values for the fields of a record."""

_TIME_ZONES = dt.timedelta(days=1)
# Most of a year, as when the year is wrong. A log of decisions alone may well rest for several.
_GAP_IN_A_DIARY, _GAP_IN_A_LOG = dt.timedelta(days=300), dt.timedelta(days=3650)
_MOST_SLIPS = 3

_Dated = tuple[str, dt.date]
"""A file, and a date that it states."""


class Identities:
    def __init__(
        self, settings: Settings, tree: Tree, history: History, drafts: Sequence[Draft], hidden: Iterable[Record]
    ) -> None:
        self._history, self._tree, self._drafts = history, tree, list(_without_copies(drafts))
        records = [draft.record for draft in self._drafts]
        written = (name for draft in self._drafts for name in (*draft.names, *draft.loose_names))
        self._people = People(settings.aliases, (record for record in records if record.kind is Kind.DEV), written)
        self._ids, found = _settle_ids(records, settings.folders, self._people.known)
        self.findings: list[Finding] = [*found, *(f for draft in self._drafts[len(drafts) :] for f in draft.findings)]
        self.chat_folders = tuple(f"{folder_prefix(folder).lower()}html/" for folder in settings.folders.sessions)
        chats = (path for path in sorted(tree.files) if path.lower().startswith(self.chat_folders))
        self._chats = {path.rpartition("/")[2].lower(): path for path in chats}
        for record in hidden:
            self._chats.pop(_chat_name(record), None)

    def settle(self) -> Iterator[tuple[Record, _Changes]]:
        for draft, of_id in zip(self._drafts, self._ids, strict=True):
            record = draft.record
            authors = self._people.handles(draft.names, draft.loose_names)
            changes = dict(of_id)
            if record.kind is Kind.SESSION:
                authors = authors or self._people.at_end_of(record.id)
                if authors and authors != record.authors and record.title == title_from(record.id):
                    changes["title"] = title_from(without_author(record.id, authors[0]))
                if (chat := self._chats.get(_chat_name(record))) and self._tree.is_pointer(chat):
                    self.findings.append(pointer_finding(chat))
                elif chat:
                    changes["chat"] = chat
            yield record, changes | self._common(record, authors)

    def settle_plan(self, plan: Plan) -> Iterator[tuple[Record, _Changes]]:
        """The last edit of `epics.md` says nothing about any one story in it, so that gives no date."""
        for record in plan.records:
            is_whole_file = record.key in plan.with_own_file
            yield record, self._common(record, self._people.handles(record.authors)) if is_whole_file else {}

    def _common(self, record: Record, authors: tuple[str, ...]) -> _Changes:
        changes: _Changes = {"authors": authors} if authors != record.authors else {}
        if record.date is None and (date := self._from_git(record)):
            changes["date"] = date
        return changes

    def _from_git(self, record: Record) -> dt.date | None:
        if not record.source or record.kind is Kind.DEV or record.section_line:
            return None
        return (self._history.added if record.kind in EVENTS else self._history.updated)(record.source)


def _without_copies(drafts: Sequence[Draft]) -> Iterator[Draft]:
    """The files, and then the decisions in one-file logs. A decision that a better file has too is only a copy.

    A file of its own is better than a section, and either is better than one that says that it was generated.
    """
    every = [*drafts, *(section for draft in drafts for section in draft.sections)]
    logs = (draft.source for draft in drafts if draft.sections or draft.record.kind is Kind.DECISION)
    generated = {source.path for source in logs if not source.kind and _GENERATED.search(source.text, 0, 600)}
    ranks = {
        d.record: (d.record.source in generated, d.record.section_line > 0)
        for d in every
        if d.record.kind is Kind.DECISION
    }
    best = {_subject(record): rank for record, rank in sorted(ranks.items(), key=lambda pair: pair[1], reverse=True)}
    for draft in every:
        if draft.record not in ranks or ranks[draft.record] == best[_subject(draft.record)]:
            yield draft
        elif not draft.record.section_line:
            yield read_draft(Classification(Kind.DOC, doc_id(draft.source.path)), draft.source)


def _subject(decision: Record) -> tuple[str, str]:
    return decision.id if decision.id.isdecimal() else "", decision.title.casefold()


def _chat_name(record: Record) -> str:
    return f"{record.meta.get('session_id') or '/'}.html".lower()


def _settle_ids(
    records: Sequence[Record], folders: Folders, handle: Callable[[str], str | None]
) -> tuple[list[_Changes], list[Finding]]:
    """Of two files with one id, the first by path keeps it, unless it is an old copy or only notes.

    The other takes its stem.
    """
    in_logs = _ids_in_logs(records, folders)
    changes = [in_logs.get(record, {}) for record in records]
    owners: dict[tuple[Kind, str], Record] = {}
    losers = []
    for index in sorted(
        range(len(records)), key=lambda index: (_is_outdated(records[index]), _decides_nothing(records[index]))
    ):
        record, change = records[index], changes[index]
        id_ = (record.kind is Kind.DEV and handle(record.id)) or change.get("id", record.id)
        id_ = id_ if id_.isascii() else unicodedata.normalize("NFC", id_)  # macOS may spell a name in another form.
        owner = owners.setdefault((record.kind, id_), record)
        if owner is not record and _is_another_repos_review(record, owner):
            id_ = review_id(record.repo or "", id_)
            owner = owners.setdefault((record.kind, id_), record)
        if owner is not record:
            losers.append((record, change, owner, id_))
        elif id_ != record.id:
            change["id"] = id_
    findings = []
    for record, change, owner, id_ in losers:
        path, kind = record.source or "", record.kind
        if (
            kind is Kind.DECISION
            and (is_copy(path) or _decides_nothing(record) > _decides_nothing(owner))
            and not record.section_line
        ):
            kind, name = Kind.DOC, doc_id(path)
            change |= {"kind": kind, "status": None}
        else:
            name = decision_name(path)[0] if kind is Kind.DECISION else stem(path)
        new = next(new for new in (f"{name}-{n}" if n > 1 else name for n in count(1)) if (kind, new) not in owners)
        owners[kind, new] = record
        change |= {"id": new, "own_label": None}
        cause = f"{owner.source} and {path} both claim {record.kind} {id_}, so the second is {kind} {new}."
        findings.append(
            Code.DUPLICATE_ID.at(path, record.section_line or 1, cause, "Rename one of them, or merge them.")
        )
    return changes, findings


def log_entry(decision: Record) -> LogFile:
    path = decision.source or ""
    entry, label = LogFile.of(path), numbered(decision.own_label or "")
    if decision.section_line:
        number = int(decision.id) if decision.id.isdecimal() else None
        return LogFile(f"{path}#{decision.section_line}", doc_id(path).lower(), "", number, is_lesser=True)
    if label and label.is_proposal:
        return entry._replace(prefix=label.prefix.lower(), is_lesser=True)
    return entry


def _ids_in_logs(records: Sequence[Record], folders: Folders) -> dict[Record, _Changes]:
    """Outside the main log, a number follows its log's name: `demo-1`."""
    entries = {record: log_entry(record) for record in records if record.kind is Kind.DECISION}
    logs = sort_into_logs((entry for entry in entries.values() if entry.number is not None), folders)
    stems = [(record.source or "").rpartition("/")[2] for record in entries]
    namesakes = len(set(stems)) < len(stems)
    changes: dict[Record, _Changes] = {}
    seen: set[str] = set()
    for record, entry in entries.items():
        if entry.number is None:
            # Two logs that are named by date may each start with the same record.
            if namesakes and record.id in seen and not is_copy(entry.path):
                changes[record] = {"id": f"{entry.folder}/{record.id}".replace("/", "-")}
            seen.add(record.id)
        elif name := logs[entry].name:
            label = record.own_label or f"ADR-{entry.number:03}"
            is_clear = name == entry.prefix or (record.section_line and record.own_label)
            changes[record] = {"id": f"{name}-{entry.number}", "own_label": label if is_clear else f"{label} ({name})"}
    return changes


def _is_outdated(record: Record) -> bool:
    return is_copy(record.source or "") or (record.kind is Kind.DECISION and is_archived(record.source or ""))


def _decides_nothing(record: Record) -> bool:
    """Notes on a decision often have its number, but no status and no outcome."""
    is_bare = record.kind is Kind.DECISION and not record.status_text and "kind" not in record.meta
    return is_bare and not record.body.section("Decision", "Decision Outcome")


def _is_another_repos_review(record: Record, owner: Record) -> bool:
    return record.kind is Kind.REVIEW and record.id.isdecimal() and record.repo not in (None, owner.repo)


def correct_future_dates(
    records: list[Record], plan: Plan, history: History, files: Mapping[str, Reading]
) -> tuple[list[Record], Plan, list[Finding]]:
    """The records and the plan without such dates, and a finding for each. Git's date stands in, where there is one.

    There is no clock to go by, and one typing slip would otherwise become "today".
    """
    dated = {record: days for record in records if (days := set(_stated(record)))}
    tracker = min(filter(is_tracker, plan.paths), default="")
    updated = {(tracker, plan.updated)} if plan.updated else set()
    diary = having(Trait.DIARY)
    gap = _GAP_IN_A_DIARY if any(record.kind in diary for record in dated) else _GAP_IN_A_LOG
    future = _in_the_future(updated.union(*dated.values()), history, gap)
    if not future:
        return records, plan, []
    corrected = [_without(r, future, history) if future & dated.get(r, set()) else r for r in records]
    findings = [_finding(path, day, files[path].source) for path, day in future]
    return corrected, replace(plan, updated=None) if future & updated else plan, findings


def _stated(record: Record) -> Iterator[_Dated]:
    """The dates that say when something happened. A document may well be about a day to come."""
    if record.source and (record.kind in EVENTS or record.kind is Kind.STORY):
        keys = (*STARTED, *COMPLETED) if record.kind is Kind.STORY else ()
        days = [record.date, *(parse_date(str(record.meta[key])) for key in keys if key in record.meta)]
        yield from ((record.source, day) for day in days if day)


def _in_the_future(dated: set[_Dated], history: History, gap: dt.timedelta) -> set[_Dated]:
    """A committed file cannot tell of a day after the last commit. Any other can only stand out from the rest."""
    authored = max((changes[0].date for changes in history.by_path.values()), default=dt.date.min)
    later = {pair for pair in dated if pair[1] - authored > _TIME_ZONES}
    if not later:
        return set()
    future, known = set[_Dated](), set[dt.date]()
    days = (ask_git(root, "log", "-1", "--format=%cs", head, "--") for root, head in history.heads.items())
    if last := max(filter(None, (parse_date(day or "") for day in days)), default=None):
        known, later = {last}, {pair for pair in later if pair[1] - last > _TIME_ZONES}
        diffs = (ask_git(root, "diff", "--name-only", "--relative", "-z", "HEAD") for root in history.heads if later)
        edited = [path for listed in diffs for path in (listed or "").split("\0")]
        committed = {*history.paths, *history.inherited}.difference(edited)
        # Where half the dates are later, it is the commit's own date that is wrong.
        future = {pair for pair in later if pair[0] in committed} if 2 * len(later) < len(dated) else set()
    outliers = _outliers(sorted(known | {day for _, day in dated - future}), gap)
    return future | {pair for pair in later if pair[1] in outliers}


def _outliers(days: Sequence[dt.date], gap: dt.timedelta) -> Collection[dt.date]:
    """The last few days, if they follow a silence that is long, and much longer than any before it."""
    gaps = [later - earlier for earlier, later in pairwise(days)]
    for first in range(max(len(days) - _MOST_SLIPS, (len(days) + 1) // 2), len(days)):
        if gaps[first - 1] > max([gap, *(3 * other for other in gaps[: first - 1])]):
            return days[first:]
    return ()


def _without(record: Record, future: set[_Dated], history: History) -> Record:
    path = record.source or ""
    wrong = [key for key in (*STARTED, *COMPLETED) if (path, parse_date(str(record.meta.get(key)))) in future]
    record = replace(record, meta={key: value for key, value in record.meta.items() if key not in wrong})
    return replace(record, date=history.added(path), started=None) if (path, record.date) in future else record


def _finding(path: str, day: dt.date, source: Source | None) -> Finding:
    line = 1
    if source:
        keys = [key for key in (*DATE_FIELDS, *STARTED, *COMPLETED) if parse_date(source.value(key) or "") == day]
        line = source.line_of(*keys) if keys else source.body.line_of(day.isoformat(), missing=1)
    cause = f"The date {day} is later than anything that has happened in this repo, so it is not used."
    return Code.FUTURE_DATE.at(path, line, cause, "Correct it, or commit the file on or after that day.")
