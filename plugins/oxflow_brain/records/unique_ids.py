"""Gives each record an id that no other of its kind has."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_brain.model import Kind, Record
from oxflow_brain.records.classify import decision_name, doc_id, is_copy, numbered
from oxflow_brain.records.logs import LogFile, sort_into_logs
from oxflow_brain.records.plan.names import is_archived, stem
from oxflow_brain.records.recaps_and_reviews import review_id
from oxflow_brain.settings.repo import Folders

Changes = dict[str, Any]
"""New values for the fields of a record."""


def settle_ids(
    records: Sequence[Record], folders: Folders, handle: Callable[[str], str | None]
) -> tuple[list[Changes], list[Finding]]:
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


def _ids_in_logs(records: Sequence[Record], folders: Folders) -> dict[Record, Changes]:
    """Outside the main log, a number follows its log's name: `demo-1`."""
    entries = {record: log_entry(record) for record in records if record.kind is Kind.DECISION}
    logs = sort_into_logs((entry for entry in entries.values() if entry.number is not None), folders)
    stems = [(record.source or "").rpartition("/")[2] for record in entries]
    namesakes = len(set(stems)) < len(stems)
    changes: dict[Record, Changes] = {}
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
