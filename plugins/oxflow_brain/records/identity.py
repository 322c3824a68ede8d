"""The fields that depend on other files: a record's unique id, its authors' handles, its date and its chat."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

from oxflow_brain.findings import Code, Finding
from oxflow_brain.kinds import Trait, having
from oxflow_brain.markdown import Document
from oxflow_brain.model import EVENTS, Kind, Record
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree, pointer_finding
from oxflow_brain.records.classify import Classification, decision_name, doc_id, is_copy, is_proposal_prefix, numbered
from oxflow_brain.records.draft import DATE_FIELDS, Draft, title_from
from oxflow_brain.records.logs import LogFile, sort_into_logs
from oxflow_brain.records.people import People
from oxflow_brain.records.plan.files import is_tracker
from oxflow_brain.records.plan.names import file_name, is_archived, stem
from oxflow_brain.records.plan.reader import COMPLETED, STARTED, Plan
from oxflow_brain.records.readers import read_draft, review_id, without_author
from oxflow_brain.records.values import parse_date
from oxflow_brain.settings.tables import Folders
from oxflow_brain.support.git import ask_git, log

_GENERATED = re.compile(r"\bgenerated\b.{0,200}\b(?:do not|don.t) edit|\bdo not edit\b.{0,200}generated", re.I | re.S)


_Sources = Mapping[str, Source]

_TIME_ZONES = dt.timedelta(days=1)
# Most of a year, as when the year is wrong. A log of decisions alone may well rest for several.
_GAP_IN_A_DIARY, _GAP_IN_A_LOG = dt.timedelta(days=300), dt.timedelta(days=3650)
_MOST_SLIPS = 3
_Dated = tuple[str, dt.date]
"""A file, and a date that it states."""


def settle(
    tree: Tree, history: History, sources: _Sources, drafts: Sequence[Draft], plan: Plan, hidden: Iterable[Record]
) -> tuple[list[Record], list[Finding]]:
    """Records with their final ids, authors, chats and dates, and one for each author who has no profile."""
    drafts = list(_without_copies(drafts, sources))
    profiles = (draft.record for draft in drafts if draft.record.kind is Kind.DEV)
    people = People(tree.settings.aliases, profiles)
    renamed, findings = _with_unique_ids([draft.record for draft in drafts], tree.settings.folders, people)
    findings += [finding for draft in drafts for finding in draft.findings]
    mirrors = (path for path in sorted(tree.files) if path.lower().startswith(tree.chat_folders))
    private_chats = set(map(_chat_name, hidden))
    chats = {name: path for path in mirrors if (name := file_name(path).lower()) not in private_chats}
    records = []
    for draft in drafts:
        record, authors = renamed[draft.record], people.handles(draft.record.authors, draft.loose_names)
        if record.kind is Kind.SESSION:
            name = draft.record.id
            authors = authors or people.at_end_of(name)
            if authors and authors != record.authors and record.title == title_from(name):
                record = replace(record, title=title_from(without_author(name, authors[0])))
            if (chat := chats.get(_chat_name(record))) and tree.is_pointer(chat):
                findings.append(pointer_finding(chat))
            elif chat:
                record = replace(record, chat=chat)
        records.append(_signed_and_dated(record, authors, history))
    for record in plan.records:  # The last edit of `epics.md` says nothing about any one story in it.
        has_own_file = record.key in plan.with_own_file
        records.append(_signed_and_dated(record, people.handles(record.authors), history) if has_own_file else record)
    handles = {handle for record in records for handle in record.authors}
    unknown = sorted(handles - {record.id for record in records if record.kind is Kind.DEV})
    return records + [Record(Kind.DEV, handle, handle, None, Document("")) for handle in unknown], findings


def _signed_and_dated(record: Record, authors: tuple[str, ...], history: History) -> Record:
    date = record.date
    if not date and record.source and record.kind is not Kind.DEV and not record.section_line:
        date = history.added(record.source) if record.kind in EVENTS else history.updated(record.source)
    return record if (authors, date) == (record.authors, record.date) else replace(record, authors=authors, date=date)


def _without_copies(drafts: Sequence[Draft], sources: _Sources) -> Iterator[Draft]:
    """The files, and then the decisions in one-file logs. A decision that a better file has too is only a copy.

    A file of its own is better than a section, and either is better than one that says that it was generated.
    """
    every = [*drafts, *(section for draft in drafts for section in draft.sections)]
    decisions = [draft.record for draft in every if draft.record.kind is Kind.DECISION]
    logs = {sources[decision.source or ""] for decision in decisions}
    generated = {source.path for source in logs if not source.kind and _GENERATED.search(source.text, 0, 600)}
    ranks = {decision: (decision.source in generated, decision.section_line > 0) for decision in decisions}
    best = {_subject(record): rank for record, rank in sorted(ranks.items(), key=lambda pair: pair[1], reverse=True)}
    for draft in every:
        if draft.record not in ranks or ranks[draft.record] == best[_subject(draft.record)]:
            yield draft
        elif (path := draft.record.source) and not draft.record.section_line:
            yield read_draft(Classification(Kind.DOC, doc_id(path)), sources[path])


def _subject(decision: Record) -> tuple[str, str]:
    return decision.id if decision.id.isdecimal() else "", decision.title.casefold()


def _chat_name(record: Record) -> str:
    return f"{record.meta.get('session_id') or '/'}.html".lower()


def _with_unique_ids(
    records: Sequence[Record], folders: Folders, people: People
) -> tuple[dict[Record, Record], list[Finding]]:
    """Of two files with one id, the first by path keeps it, unless it is an old copy or only notes."""
    renamed = {record: record for record in records} | _numbered_in_logs(records, folders)
    owners: dict[tuple[Kind, str], Record] = {}
    losers, findings = [], []
    for record in sorted(records, key=lambda record: (_is_outdated(record), _decides_nothing(record))):
        id_ = (record.kind is Kind.DEV and people.known(record.id)) or renamed[record].id
        id_ = unicodedata.normalize("NFC", id_)  # macOS may spell a name in another form.
        owner = owners.setdefault((record.kind, id_), record)
        if record.kind is Kind.REVIEW and record.id.isdecimal() and record.repo and record.repo != owner.repo:
            id_ = review_id(record.repo, id_)
            owner = owners.setdefault((record.kind, id_), record)
        if owner is not record:
            losers.append((record, owner, id_))
        elif id_ != renamed[record].id:
            renamed[record] = replace(renamed[record], id=id_)
    for record, owner, id_ in losers:  # Each takes its file's name.
        path, kind, status = record.source or "", record.kind, record.status
        name = decision_name(path)[0] if kind is Kind.DECISION else stem(path)
        is_no_decision = is_copy(path) or _decides_nothing(record) > _decides_nothing(owner)
        if kind is Kind.DECISION and is_no_decision and not record.section_line:
            kind, name, status = Kind.DOC, doc_id(path), None
        new = next(new for new in (f"{name}-{n}" if n > 1 else name for n in count(1)) if (kind, new) not in owners)
        owners[kind, new] = renamed[record] = replace(record, kind=kind, id=new, status=status, own_label=None)
        cause = f"{owner.source} and {path} both claim {record.kind} {id_}, so the second is {kind} {new}."
        fix = "Rename one of them, or merge them."
        findings.append(Code.DUPLICATE_ID.at(path, record.section_line or 1, cause, fix))
    return renamed, findings


def log_entry(decision: Record) -> LogFile:
    path = decision.source or ""
    entry, label = LogFile.of(path), numbered(decision.own_label or "")
    if decision.section_line:
        number = int(decision.id) if decision.id.isdecimal() else None
        return LogFile(f"{path}#{decision.section_line}", doc_id(path).lower(), "", number, is_lesser=True)
    if label and is_proposal_prefix(label.prefix):
        return entry._replace(prefix=label.prefix.lower(), is_lesser=True)
    return entry


def _numbered_in_logs(records: Sequence[Record], folders: Folders) -> dict[Record, Record]:
    """Outside the main log, a number follows its log's name: `demo-1`."""
    entries = {record: log_entry(record) for record in records if record.kind is Kind.DECISION}
    logs = sort_into_logs((entry for entry in entries.values() if entry.number is not None), folders)
    renamed = {}
    seen: set[str] = set()
    for record, entry in entries.items():
        if entry.number is None:
            # Two logs that are named by date may each start with the same record.
            if record.id in seen and not is_copy(entry.path):
                renamed[record] = replace(record, id=f"{entry.folder}/{record.id}".replace("/", "-"))
            seen.add(record.id)
        elif name := logs[entry].name:
            label = record.own_label or f"ADR-{entry.number:03}"
            is_clear = name == entry.prefix or (record.section_line and record.own_label)
            label = label if is_clear else f"{label} ({name})"
            renamed[record] = replace(record, id=f"{name}-{entry.number}", own_label=label)
    return renamed


def _is_outdated(record: Record) -> bool:
    return is_copy(record.source or "") or (record.kind is Kind.DECISION and is_archived(record.source or ""))


def _decides_nothing(record: Record) -> bool:
    """Notes on a decision often have its number, but no status and no outcome."""
    is_bare = record.kind is Kind.DECISION and not record.status_text and "kind" not in record.meta
    return is_bare and not record.body.section("Decision", "Decision Outcome")


def correct_future_dates(
    records: list[Record], plan: Plan, history: History, sources: _Sources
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
    corrected = [_without(r, future, history) if future & dated.get(r, set()) else r for r in records]
    findings = [_finding(path, day, sources[path]) for path, day in future]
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
    tips = (entry for root, head in history.heads.items() for entry in log(root, "-1", head, "--"))
    if last := max((tip.committed_day for tip in tips if tip.committed_day), default=None):
        known, later = {last}, {pair for pair in later if pair[1] - last > _TIME_ZONES}
        diffs = (ask_git(root, "diff", "--name-only", "--relative", "-z", "HEAD") for root in history.heads if later)
        edited = [path for listed in diffs for path in (listed or "").split("\0")]
        committed = {*history.by_path, *history.inherited}.difference(edited)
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


def _finding(path: str, day: dt.date, source: Source) -> Finding:
    keys = [key for key in (*DATE_FIELDS, *STARTED, *COMPLETED) if parse_date(source.value(key) or "") == day]
    line = source.line_of(*keys) if keys else source.body.line_of(day.isoformat(), missing=1)
    cause = f"The date {day} is later than anything that has happened in this repo, so it is not used."
    return Code.FUTURE_DATE.at(path, line, cause, "Correct it, or commit the file on or after that day.")
