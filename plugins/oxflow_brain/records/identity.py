"""The fields that depend on other files: a record's unique id, its authors' handles, a date from git, its chat."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Sequence

from oxflow_brain.findings import Finding
from oxflow_brain.model import EVENTS, Kind, Record
from oxflow_brain.reading.history import History
from oxflow_brain.reading.tree import Tree, pointer_finding
from oxflow_brain.records.classify import Classification, doc_id
from oxflow_brain.records.draft import Draft, title_from
from oxflow_brain.records.people import People
from oxflow_brain.records.plan.reader import Plan
from oxflow_brain.records.readers import read_draft
from oxflow_brain.records.recaps_and_reviews import without_author
from oxflow_brain.records.unique_ids import Changes, settle_ids
from oxflow_brain.settings import Settings
from oxflow_brain.settings.repo import folder_prefix

_GENERATED = re.compile(r"\bgenerated\b.{0,200}\b(?:do not|don.t) edit|\bdo not edit\b.{0,200}generated", re.I | re.S)


class Identities:
    def __init__(
        self, settings: Settings, tree: Tree, history: History, drafts: Sequence[Draft], hidden: Iterable[Record]
    ) -> None:
        self._history, self._tree, self._drafts = history, tree, list(_without_copies(drafts))
        records = [draft.record for draft in self._drafts]
        written = (name for draft in self._drafts for name in (*draft.names, *draft.loose_names))
        self._people = People(settings.aliases, (record for record in records if record.kind is Kind.DEV), written)
        self._ids, found = settle_ids(records, settings.folders, self._people.known)
        self.findings: list[Finding] = [*found, *(f for draft in self._drafts[len(drafts) :] for f in draft.findings)]
        self.chat_folders = tuple(f"{folder_prefix(folder).lower()}html/" for folder in settings.folders.sessions)
        chats = (path for path in sorted(tree.files) if path.lower().startswith(self.chat_folders))
        self._chats = {path.rpartition("/")[2].lower(): path for path in chats}
        for record in hidden:
            self._chats.pop(_chat_name(record), None)

    def settle(self) -> Iterator[tuple[Record, Changes]]:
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

    def settle_plan(self, plan: Plan) -> Iterator[tuple[Record, Changes]]:
        """The last edit of `epics.md` says nothing about any one story in it, so that gives no date."""
        for record in plan.records:
            is_whole_file = record.key in plan.with_own_file
            yield record, self._common(record, self._people.handles(record.authors)) if is_whole_file else {}

    def _common(self, record: Record, authors: tuple[str, ...]) -> Changes:
        changes: Changes = {"authors": authors} if authors != record.authors else {}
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
