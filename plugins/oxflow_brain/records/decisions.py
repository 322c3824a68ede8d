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
from oxflow_brain.records.values import parse_date

PARTLY = re.compile(r"\b(?:part(?:s|ly|ial|ially)?|portions?|aspects?|sections?|mostly|largely|except)\b", re.I)

_STATUSES = {
    Status.REJECTED: r"rejected|declined|not accepted|not approved|withdrawn|abandoned|cancell?ed|已拒绝",
    Status.PROPOSED: r"propos(?:ed|al)|pending|draft|(?:in|under) (?:review|discussion|progress)|open|rfc|wip"
    r"|deferred|postponed|on hold|not yet \w+|to be \w+|提议",
    Status.ACCEPTED: r"accepted|approved|adopted|agreed|decided|implemented|active|final|done|completed?|confirmed"
    r"|amended|refined|extended|已接受|已采纳",
    Status.SUPERSEDED: r"super[sc]ee?ded|replaced",
    Status.DEPRECATED: r"deprecated|obsolete|retired|archived|revoked|reverted|已废弃",
    Status.UNKNOWN: r"unknown",
}
_STATUS = re.compile("|".join(rf"\b(?P<{status}>{words})\b" for status, words in _STATUSES.items()), re.I)
_STATUS_FIELDS = ("status", "state", "状态")
_NUMBER = re.compile(
    r"^\[?(?:(?:M?ADR|Decision)[- _#:]{0,3}[0-9]{1,6}\]?(?:[.:：]| [-–—|]|[—–]| |$)|(?:ADR|Decision)[:：]"
    r"|[0-9]{1,6}(?:\. |[:：]| [-–—] )|0[0-9]{1,5} )\s*",
    re.I,
)
_OUTCOME = ("Decision Outcome", "Decision", "Decisions", "Summary", "TL;DR", "Context", "Context and Problem Statement")
_SECTIONS = frozenset(map(name_key, (*_OUTCOME, "Status", "Consequences")))


def looks_like_a_decision(source: Source) -> bool:
    stated = Header(source).get(*_STATUS_FIELDS)
    outcome = source.body.section("Decision", "Decision Outcome")
    return outcome is not None or (stated is not None and read_status(stated.text) is not None)


def read_status(text: str) -> Status | None:
    """The status that a value with dates and prose in it gives. A record that is replaced in part stays in force."""
    found = [(Status(match.lastgroup or ""), match) for match in _STATUS.finditer(text)]
    if not found or (len({status for status, _ in found}) > 2 and re.search(r"\||\w, \w+, \w+, | / ", text)):
        return None  # Nothing, or a template's list of choices.
    retired = [pair for pair in found if pair[0] in (Status.SUPERSEDED, Status.DEPRECATED)]
    status, match = found[0]
    # "Accepted, then superseded by ...", "Proposed → Accepted".
    later = [pair for pair in found[1:] if re.search(r"(?:→|->|=>|then|now) ?$", text[: pair[1].start()][-6:])]
    final = [
        pair for pair in retired if re.search(r"(?:[^\w\s]|\d|\band|\bbut|later) ?$", text[: pair[1].start()][-6:])
    ]
    status, match = (final or later or found[:1])[-1]
    around = text[max(0, match.start() - 12) : match.end() + 12].partition(" by ")[0]
    return Status.ACCEPTED if (status, match) in retired and PARTLY.search(around) else status


def read_decision(reader: Reader, id_: str) -> Draft:
    source = reader.source
    title = _NUMBER.sub("", reader.title(_SECTIONS) or "")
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
    """Some logs add a line to the Status section at each change, or put links above the status."""
    section = None if source.value("status") else source.body.section("Status")
    is_open = read_status(first) in (None, Status.PROPOSED)
    for line in reversed(plain(without_code_blocks(section.html)).split("\n")[1:20] if section else []):
        words = re.sub(r"^[\W\d_]+", "", line[:400])
        status = read_status(words) if _STATUS.match(words) else None
        is_entry = len(words.split()) == 1 or parse_date(line) is not None
        if status in (Status.SUPERSEDED, Status.DEPRECATED) or (status and is_open and is_entry):
            return shorten(line, 200)
    return first
