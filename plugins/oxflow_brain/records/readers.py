"""Hands each file to the reader of its kind, and reads the simple kinds: profiles, dailies, knowledge and docs."""

from __future__ import annotations

import datetime as dt
import re
from functools import partial

from oxflow_brain.markdown import name_key, shorten
from oxflow_brain.model import Kind, Status
from oxflow_brain.reading.source import Source
from oxflow_brain.records import decisions, recaps_and_reviews
from oxflow_brain.records.classify import LOG_FOLDER, Classification, decision_name, doc_id, is_index, numbered
from oxflow_brain.records.code_files import cited_files
from oxflow_brain.records.draft import DATE_FIELDS, Draft, Reader, title_from
from oxflow_brain.records.one_file_logs import read_sections, unread_log
from oxflow_brain.records.people import handle_of
from oxflow_brain.records.plan.statuses import UNDER_WAY, parse_status
from oxflow_brain.records.statuses import is_a_choice, read_status
from oxflow_brain.records.values import parse_date

_REVISED_FIELDS = ("updated", "updated_at", "updated_date", "last_updated", "modified", "timestamp", *DATE_FIELDS[:-1])
# `## 2026-10-28 · Title` in memory files and logs; `- **2026-10-28** | text` in a timeline.
_ENTRY = re.compile(r"^(?:#{2,4}|[-*]) [*\[_]{0,2}(\d{4}-\d\d-\d\d)", re.M)
_SESSION_LOG = re.compile(
    r"(?:^|/)[_\d -]{0,4}(?:(?:dev|work|chat|agent|ai|claude)[-_ ])?"
    r"(?:sessions|recaps|session[-_ ](?:logs?|notes|summaries))"
    r"/(?:\d+/){0,2}[^/]{0,20}?20\d\d[-_]?[01]\d[-_]?[0-3]\d[^/]*$",
    re.I,
)
# These put a decision in force. Of a page they do not say that anyone accepted it.
_NO_APPROVAL = re.compile(
    r"\W*(?:stable|active|final|published|locked|implement|committed|amended|refined|extended|in (?:force|effect))",
    re.I,
)


def confirm(by_path: Classification, source: Source) -> Classification:
    """Checks a path's classification against the content: an uncertain decision must read like one, or is a doc."""
    if by_path.kind is Kind.DOC:
        return by_path if source.kind else _beyond_a_doc(source) or by_path
    is_numbered = by_path.id.isdecimal()
    if (
        by_path.certain
        or decisions.looks_like_a_decision(source)
        or (is_numbered and decisions.states_a_status(source))
    ):
        return by_path
    return Classification(
        Kind.KNOWLEDGE if by_path.knowledge_id else Kind.DOC, by_path.knowledge_id or doc_id(source.path)
    )


def read_draft(classification: Classification, source: Source) -> Draft:
    read = _READERS.get(classification.kind) or partial(read_plain, classification.kind)
    return read(Reader(source), classification.id)


def _beyond_a_doc(source: Source) -> Classification | None:
    """What a file outside the folders of records may be: a session's log, a proposal, or a decision."""
    if source.path.startswith("../"):
        return None
    if _SESSION_LOG.search(source.path):
        return Classification(Kind.SESSION, source.stem, certain=False)
    name, folder = decision_name(source.path)
    if not (found := numbered(name)):
        return None
    label, logs = (
        numbered(decisions.own_label(source) or ""),
        list(map(LOG_FOLDER.fullmatch, folder.lower().split("/"))),
    )
    if label and label.is_proposal:
        is_decision = decisions.states_a_status(source) or decisions.is_merged_rfc(source)
    elif any(logs):
        is_decision = bool(logs[-1]) and is_index(source.path) and decisions.has_known_status(source)
    else:  # Some teams file decisions by subject, as `security/014-isolation.md` with the heading "ADR 014: Isolation".
        is_decision = found.number == decisions.number_in_heading(source) and decisions.looks_like_a_decision(source)
    return Classification(Kind.DECISION, str(found.number), certain=False) if is_decision else None


def read_dev(reader: Reader, stem: str) -> Draft:
    source = reader.source
    title = reader.title({"about", "aboutme", "bio", "profile"}) or source.value("name") or stem
    aliases = [part.strip() for text in source.values("aliases", "alias") for part in text.split(",")]
    meta = {"aliases": aliases} if aliases else {}
    return reader.draft(Kind.DEV, handle_of(stem) or stem, title, meta, summary=reader.summary())


def read_daily(reader: Reader, stem: str) -> Draft:
    date = parse_date(stem) or parse_date(reader.source.path[-13:]) or reader.date()
    id_ = date.isoformat() if date else stem
    several = sum(section.level == 1 for section in reader.body.sections) > 1
    title = reader.source.value("title") if several else reader.title()
    return reader.draft(Kind.DAILY, id_, title or id_, summary=reader.summary(), date=date)


def read_plain(kind: Kind, reader: Reader, id_: str) -> Draft:
    """For a kind with no reader of its own, such as research: a title, a date, a summary and cited files."""
    return _page(reader, kind, id_, date=reader.date())


def read_knowledge(reader: Reader, id_: str) -> Draft:
    """A knowledge page is as new as its latest revision or entry."""
    stamps = [*_ENTRY.findall(reader.body.text), *reader.source.inner_values("generated", "at")]
    days = (reader.date(*_REVISED_FIELDS), *map(parse_date, stamps))
    return _page(reader, Kind.KNOWLEDGE, id_, date=max(filter(None, days), default=None))


def read_doc(reader: Reader, id_: str) -> Draft:
    draft = _page(reader, Kind.DOC, id_, date=reader.date(*DATE_FIELDS, *_REVISED_FIELDS[:5]))
    if not reader.source.kind:
        draft.sections = tuple(read_sections(reader.source, draft.record.title))
        draft.findings += () if draft.sections else unread_log(reader.source)
    return draft


def _page(reader: Reader, kind: Kind, id_: str, date: dt.date | None) -> Draft:
    source = reader.source
    title = reader.title({"tldr"}) or _title_from_path(source)
    stated = source.values("resource", "files", "sources") + source.inner_values("sources", "resource")
    files = cited_files(reader.body.blocks, stated)
    summary = reader.summary("TL;DR", "Summary")
    wording = reader.header.get("status")
    if not wording or not (status := _own_status(wording.text)):
        return reader.draft(kind, id_, title, summary=summary, date=date, files=files)
    meta = {"status": source.fields["status"]} if "status" in source.fields else {}
    text = shorten(wording.text, 200)
    if status is Status.ACCEPTED and _NO_APPROVAL.match(text):
        status = None
    return reader.draft(
        kind, id_, title, meta, summary=summary, date=date, files=files, status=status, status_text=text
    )


def _title_from_path(source: Source) -> str:
    """A README goes by its folder."""
    folder = source.folder.rpartition("/")[2].strip("._") if is_index(source.path) else ""
    return title_from(folder or source.stem)


def _own_status(text: str) -> Status | None:
    """A page may use the words of a task or those of a decision."""
    words, of_work = re.sub(r"^\W+", "", text[:200]), parse_status(text)
    if name_key(words).startswith("draft"):
        return Status.DRAFT
    if of_work in (Status.DONE, Status.BLOCKED, *UNDER_WAY) and not name_key(words).startswith(
        ("active", "implemented")
    ):
        return of_work
    of_decision = read_status(words) if is_a_choice(words) else None
    return of_work if of_decision in (None, Status.UNKNOWN) else of_decision


_READERS = {
    Kind.SESSION: recaps_and_reviews.read_recap,
    Kind.REVIEW: recaps_and_reviews.read_review,
    Kind.DECISION: decisions.read_decision,
    Kind.DEV: read_dev,
    Kind.DAILY: read_daily,
    Kind.KNOWLEDGE: read_knowledge,
    Kind.DOC: read_doc,
}
