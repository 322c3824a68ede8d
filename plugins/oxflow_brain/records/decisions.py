"""Decision records, in the style of any log."""

from __future__ import annotations

import re

from oxflow_brain.findings import Code
from oxflow_brain.markdown import Document, name_key, shorten
from oxflow_brain.markdown.text import plain, without_code_blocks
from oxflow_brain.model import Kind, Status
from oxflow_brain.reading.source import Source
from oxflow_brain.records.code_files import cited_files
from oxflow_brain.records.draft import Draft, Reader, title_from
from oxflow_brain.records.header import Header
from oxflow_brain.records.statuses import read_status, starts_with_a_status
from oxflow_brain.records.values import parse_date

_STATUS_FIELDS = ("status", "state", "decision status", "adr status", "estado", "statut", "状态", "ステータス")
_LABEL = r"(?:(?:[A-Z]{2,10}-)?M?ADR|DR|DEC|(?:Architect(?:ure|ural) )?Decision(?: Record)?)"
_NUMBER = re.compile(
    rf"^\[?(?:{_LABEL}(?:[- _#:]{{0,3}}[0-9]{{1,6}}\]?(?:[.:：]| [-–—|·]|[—–]| |$)|[:：])"
    r"|[0-9]{1,6}(?:[.)] |[:：]| [-–—·] )|0[0-9]{1,5} (?:[-–—·] )?)\s*",
    re.I,
)
_OUTCOME = ("Decision Outcome", "Decision", "Decisions", "Summary", "TL;DR", "Context", "Context and Problem Statement")
_SECTIONS = frozenset(map(name_key, (*_OUTCOME, "Status", "Consequences")))


def looks_like_a_decision(source: Source) -> bool:
    stated = Header(source).get(*_STATUS_FIELDS)
    outcome = source.body.section("Decision", "Decision Outcome")
    return outcome is not None or (stated is not None and read_status(stated.text) is not None)


def number_in_heading(source: Source) -> int | None:
    """The number of an opening heading such as "ADR 14: Title"."""
    first = source.body.opening
    match = re.match(r"ADR[- ]?([0-9]{1,6})(?::| [-–—])", first.title) if first else None
    return int(match[1]) if match else None


def read_decision(reader: Reader, id_: str) -> Draft:
    source = reader.source
    title = _NUMBER.sub("", reader.title(_SECTIONS, any_level=number_in_heading(source) is not None) or "")
    slug = source.stem if not id_.isdecimal() else re.sub(r"^\D*\d+[-_. ]*", "", source.stem)
    stated = reader.header.get(*_STATUS_FIELDS)
    wording = _current_wording(source, shorten(Document(stated.text[:400]).plain, 200)) if stated else ""
    status = read_status(wording)
    if stated and status is None:
        cause = f"The status {shorten(stated.text, 60)!r} is not one that a decision can have."
        fix = "Start it with proposed, accepted, rejected, deprecated or superseded."
        reader.findings.append(Code.UNKNOWN_STATUS.at(source.path, stated.line, cause, fix))
    summary = reader.summary(*_OUTCOME)
    return reader.draft(
        Kind.DECISION,
        id_,
        title or title_from(slug) or source.stem,
        has=["status"] if stated else [],
        summary="" if summary == wording else summary,
        status=status or Status.UNKNOWN,
        status_text=wording or None,
        date=reader.date() or parse_date(wording),
        files=cited_files(reader.body.html, source.values("files")),
    )


def _current_wording(source: Source, first: str) -> str:
    """A Status section may be boxes to tick, gain a line at each change, or have links above the status."""
    section = None if source.value("status") else source.body.section("Status")
    if not section:
        return first
    boxes = [item for item in section.items if item.done is not None and starts_with_a_status(item.text)]
    if boxes:
        return next((shorten(box.text, 200) for box in reversed(boxes) if box.done), "")
    is_open = read_status(first) in (None, Status.PROPOSED)
    for line in reversed(plain(without_code_blocks(section.html)).split("\n")[1:20]):
        words = re.sub(r"^[\W\d_]+", "", line[:400])
        status = read_status(words) if starts_with_a_status(words) else None
        is_entry = len(words.split()) == 1 or parse_date(line) is not None
        if status in (Status.SUPERSEDED, Status.DEPRECATED) or (status and is_open and is_entry):
            return shorten(line, 200)
    return first
