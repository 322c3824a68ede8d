"""The fields that depend on other files: a record's unique id, its authors' handles, its date and its chat."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import Document
from oxflow_brain.model import EVENTS, Kind, Record
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree, pointer_finding
from oxflow_brain.records.classify import Classification, decision_name, doc_id, is_copy, is_proposal_prefix, numbered
from oxflow_brain.records.draft import Draft, title_from
from oxflow_brain.records.logs import LogFile, sort_into_logs
from oxflow_brain.records.people import People
from oxflow_brain.records.plan.names import file_name, is_archived, stem
from oxflow_brain.records.plan.reader import Plan
from oxflow_brain.records.readers import read_draft, review_id, without_author
from oxflow_brain.settings.tables import Folders

_GENERATED = re.compile(r"\bgenerated\b.{0,200}\b(?:do not|don.t) edit|\bdo not edit\b.{0,200}generated", re.I | re.S)


_Sources = Mapping[str, Source]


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
