"""The reader of each kind of record. Decisions, which come in many styles, have theirs in `decisions.py`."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any

from oxflow_brain.kinds import FILES_TOUCHED, FOLLOW_UPS, TLDR
from oxflow_brain.markdown import Document, Item, name_key, shorten
from oxflow_brain.markdown.document import says_nothing
from oxflow_brain.model import WORK, Kind, Status
from oxflow_brain.reading.branches import short_name
from oxflow_brain.reading.source import Source
from oxflow_brain.records import classify, decisions
from oxflow_brain.records.classify import Classification
from oxflow_brain.records.code_files import cited_files, listed_files
from oxflow_brain.records.decisions import read_sections, unread_log
from oxflow_brain.records.draft import DATE_FIELDS, Draft, Reader, section_names, title_from
from oxflow_brain.records.people import handle_of
from oxflow_brain.records.statuses import UNDER_WAY, is_a_choice, parse_status, read_status
from oxflow_brain.records.values import parse_date, parse_time, read_minutes, read_number
from oxflow_brain.support.remotes import repo_name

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

_PR = re.compile(r"(?:pr|review)?[-_ #]{0,2}([0-9]{1,9})(?:[-_ .]|$)", re.I)
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b", re.I)
_PR_VALUE = re.compile(r"(?:PR ?)?[#!]?([0-9]{1,9})(?:\.0)?|https?://\S+/([0-9]{1,9})/?", re.I)


def confirm(by_path: Classification, source: Source) -> Classification:
    """Checks a path's classification against the content: an uncertain decision must read like one, or is a doc."""
    if by_path.kind is Kind.DOC:
        return by_path if source.kind else _beyond_a_doc(source) or by_path
    if by_path.certain or decisions.looks_like_a_decision(source):
        return by_path
    if by_path.id.isdecimal() and decisions.stated_status(source):
        return by_path
    if by_path.knowledge_id:
        return Classification(Kind.KNOWLEDGE, by_path.knowledge_id)
    return Classification(Kind.DOC, classify.doc_id(source.path))


def read_draft(classification: Classification, source: Source) -> Draft:
    """A kind with no reader of its own, such as research, gets a title, a date, a summary and cited files."""
    reader, kind, id_ = Reader(source), classification.kind, classification.id
    return _READERS[kind](reader, id_) if kind in _READERS else _page(reader, kind, id_, reader.date())


def _beyond_a_doc(source: Source) -> Classification | None:
    """What a file outside the folders of records may be: a session's log, a proposal, or a decision."""
    if source.path.startswith("../"):
        return None
    if _SESSION_LOG.search(source.path):
        return Classification(Kind.SESSION, source.stem, certain=False)
    name, folder = classify.decision_name(source.path)
    if not (found := classify.numbered(name)):
        return None
    label = classify.numbered(decisions.own_label(source) or "")
    logs = list(map(classify.LOG_FOLDER.fullmatch, folder.lower().split("/")))
    if label and classify.is_proposal_prefix(label.prefix):
        is_decision = bool(decisions.stated_status(source))
    elif any(logs):
        is_decision = bool(logs[-1]) and classify.is_index(source.path) and decisions.has_known_status(source)
    else:  # Some teams file decisions by subject, as `security/014-isolation.md` with the heading "ADR 014: Isolation".
        is_decision = found.number == decisions.number_in_heading(source) and decisions.looks_like_a_decision(source)
    return Classification(Kind.DECISION, str(found.number), certain=False) if is_decision else None


def _read_dev(reader: Reader, stem: str) -> Draft:
    source = reader.source
    title = reader.title({"about", "aboutme", "bio", "profile"}) or source.value("name") or stem
    aliases = [part.strip() for text in source.values("aliases", "alias") for part in text.split(",")]
    meta = {"aliases": aliases} if aliases else {}
    return reader.draft(Kind.DEV, handle_of(stem) or stem, title, meta=meta, summary=reader.summary())


def _read_daily(reader: Reader, stem: str) -> Draft:
    date = parse_date(stem) or parse_date(reader.source.path[-13:]) or reader.date()
    id_ = date.isoformat() if date else stem
    several = sum(section.level == 1 for section in reader.body.sections) > 1
    title = reader.source.value("title") if several else reader.title()
    return reader.draft(Kind.DAILY, id_, title or id_, summary=reader.summary(), date=date)


def _read_knowledge(reader: Reader, id_: str) -> Draft:
    """A knowledge page is as new as its latest revision or entry."""
    stamps = [*_ENTRY.findall(reader.body.text), *reader.source.inner_values("generated", "at")]
    days = (reader.date(*_REVISED_FIELDS), *map(parse_date, stamps))
    return _page(reader, Kind.KNOWLEDGE, id_, date=max(filter(None, days), default=None))


def _read_doc(reader: Reader, id_: str) -> Draft:
    draft = _page(reader, Kind.DOC, id_, date=reader.date(*DATE_FIELDS, *_REVISED_FIELDS[:5]))
    if not reader.source.kind:
        draft.sections = tuple(read_sections(reader.source, draft.record.title))
        draft.findings += () if draft.sections else unread_log(reader.source)
    return draft


def _page(reader: Reader, kind: Kind, id_: str, date: dt.date | None) -> Draft:
    source = reader.source
    folder = source.folder.rpartition("/")[2].strip("._") if classify.is_index(source.path) else ""
    title = reader.title({"tldr"}) or title_from(folder or source.stem)  # A README goes by its folder.
    stated = source.values("resource", "files", "sources") + source.inner_values("sources", "resource")
    summary, files = reader.summary("TL;DR", "Summary"), cited_files(reader.body.blocks, stated)
    parts: dict[str, Any] = {"summary": summary, "date": date, "files": files}
    wording = reader.header.get("status")
    if wording and (status := _own_status(wording.text)):
        parts["meta"] = {"status": source.fields["status"]} if "status" in source.fields else {}
        parts["status"] = None if status is Status.ACCEPTED and _NO_APPROVAL.match(wording.text) else status
        parts["status_text"] = shorten(wording.text, 200)
    return reader.draft(kind, id_, title, **parts)


def _own_status(text: str) -> Status | None:
    """A page may use the words of a task or those of a decision."""
    words, of_work = re.sub(r"^\W+", "", text[:200]), parse_status(text)
    if name_key(words).startswith("draft"):
        return Status.DRAFT
    is_of_both = name_key(words).startswith(("active", "implemented"))
    if of_work in (Status.DONE, Status.BLOCKED, *UNDER_WAY) and not is_of_both:
        return of_work
    of_decision = read_status(words) if is_a_choice(words) else None
    return of_work if of_decision in (None, Status.UNKNOWN) else of_decision


def read_recap(reader: Reader, stem: str) -> Draft:
    source = reader.source
    meta: dict[str, Any] = {}
    for name, value in source.fields.items():
        if name.endswith("tokens") and isinstance(value, str):
            meta[name] = reader.read(name, lambda text: int(read_number(text, whole=True)), "1200")
    for name, parse, example in (("duration_min", read_minutes, "45"), ("cost_usd", read_number, "1.82")):
        if name in source.fields:
            meta[name] = reader.read(name, parse, example)
    if "session_id" in source.fields:
        meta["session_id"] = source.value("session_id")
    if pull := _PR_VALUE.fullmatch(source.value("pr_number") or ""):
        meta["pr_number"] = int(pull[1] or pull[2])
    title = reader.title(section_names(*WORK)) or title_from(without_author(stem, source.value("author", "authors")))
    section = reader.body.section(*FILES_TOUCHED)
    files = listed_files(section.body) if section else ()
    start, end = (section.line, section.end) if section else (0, 0)
    cited = cited_files([block for block in reader.body.blocks if not start < block.line < end], listed=files)
    return _work_draft(reader, Kind.SESSION, stem, title, meta, files=files, cited=cited)


def _read_review(reader: Reader, stem: str) -> Draft:
    named = None if parse_date(stem[:10]) else _PR.match(stem)
    stated = reader.read("pr_number", _read_pr, "42") or reader.read("pr", _read_pr, "42")
    number = stated or (int(named[1]) if named else None)
    slug = stem[named.end() :] if named else stem
    title = reader.title(section_names(*WORK)) or title_from(slug) or f"PR #{number}"
    files = cited_files(reader.body.blocks, reader.source.values("files"))
    id_ = stem if number is None else str(number)
    if number and (repo := reader.source.value("repo")) and f"{stem}-".startswith(f"{review_id(repo, number)}-"):
        id_ = review_id(repo, number)
    return _work_draft(reader, Kind.REVIEW, id_, title, {"pr_number": number}, files=files)


def review_id(repo: str, number: object) -> str:
    """The id of a further code repo's review. Its file's name starts with this too, so that the id never changes."""
    return f"{repo_name(repo)}-pr-{number}"


def _work_draft(reader: Reader, kind: Kind, id_: str, title: str, meta: dict[str, Any], **parts: Any) -> Draft:
    source = reader.source
    names = source.values("branch", "branches")
    if not names and (in_text := reader.header.in_text("branch")):
        names = in_text.text.split()[:1]
    branches = list(dict.fromkeys(short_name(part) for name in names for part in name.split(", ")))
    if len(branches) > 1 or "branches" in source.fields:
        meta["branches"] = branches
    if hashes := [word.lower() for text in source.values("commits") for word in _HASH.findall(text)]:
        meta["commits"] = list(dict.fromkeys(hashes))
    moments = map(parse_time, source.values("started", "started_at", *DATE_FIELDS))
    return reader.draft(
        kind,
        id_,
        title,
        meta=meta,
        has=["branch"] * bool(branches) + ["pr_number"] * bool(meta.get("pr_number")),
        summary=reader.summary(*TLDR),
        date=reader.date(),
        started=next(filter(None, moments), None),
        branch=branches[0] if branches else None,
        commit_log=tuple(source.values("commit_log")),
        follow_ups=_follow_ups(reader.body),
        **parts,
    )


def _follow_ups(body: Document) -> tuple[Item, ...]:
    if not (section := body.section(*FOLLOW_UPS)):
        return ()
    items = [item for item in section.items if item.depth == 1] or [Item(section.summary, None)]
    return tuple(item for item in items if item.done or not says_nothing(item.text.casefold()))


def without_author(stem: str, author: str | None) -> str:
    """The slug of `<date>-<slug>-<handle>`."""
    handle = "-" + "-".join((author or "").lstrip("@").lower().split())
    for ending in (handle, "-" + handle[1:].partition("-")[0]):
        slug, found, counter = stem.lower().rpartition(ending)
        if author and found and (not counter or re.fullmatch(r"-\d{1,3}|-[0-9a-f]{6,8}", counter)):
            return stem[: len(slug)]
    return stem


def _read_pr(text: str) -> int:
    if not (match := _PR_VALUE.fullmatch(text)):
        raise ValueError(text)
    return int(match[1] or match[2])


_READERS = {
    Kind.SESSION: read_recap,
    Kind.REVIEW: _read_review,
    Kind.DECISION: decisions.read_decision,
    Kind.DEV: _read_dev,
    Kind.DAILY: _read_daily,
    Kind.KNOWLEDGE: _read_knowledge,
    Kind.DOC: _read_doc,
}
