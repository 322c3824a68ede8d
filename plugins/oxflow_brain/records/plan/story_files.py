"""Tells a story's own file from notes about it, by its name and its content."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from oxflow_brain.markdown import Block, Document, shorten
from oxflow_brain.model import Kind
from oxflow_brain.reading.source import Source
from oxflow_brain.records.header import Field, Header
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import NOTHING, PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.outline import Heading, has_criteria, outline, read_heading, title_text
from oxflow_brain.records.statuses import parse_status

STATUS_LABELS = ("status", "story status", "current status", "statut", "estado", "статус", "状态")

_CHOICE = re.compile(r"\s*[-*] \[([ xX])\] (.*)")
_HEAD_SIZE = 2000
_STORY_FOLDER = re.compile(r"(?:^|/)(?:stories|[^/]*artifacts|_bmad-output)/", re.I)
_LABEL = re.compile(r"^(?:(?:story|epic)[ -]?\d[\w.-]*|\d+[.-]\d[\w.-]*|story|epic|spec)\s?(?:[:：–—]|\s-)\s*", re.I)


def first_heading(source: Source, kind: Kind | None = None) -> Heading | None:
    """The epic or story that a file's title names. With `kind`, only one of that kind."""
    block = _title_block(source.body)
    heading = read_heading(block, source.body) if block else None
    return heading if heading and kind in (None, heading.kind) else None


@lru_cache(maxsize=4)
def stated_status(source: Source) -> Field | None:
    """Of a list of boxes, the last that is ticked. An empty box is no status."""
    status, body = Header(source).get(*STATUS_LABELS), source.body
    if not status or status.line < body.line or not _CHOICE.match(body.written_on(status.line)):
        return status
    choices = takewhile(bool, map(_CHOICE.match, body.lines[status.line - body.line :]))
    ticked = [Field(box[2], line) for line, box in enumerate(choices, status.line) if box and box[1] != " "]
    if ticked and parse_status(ticked[-1].text):
        return ticked[-1]
    return status if ticked else None


def whole_file(source: Source, kind: Kind, id_: str, rank: Rank) -> PlanEntry:
    """The entry of a file that is about one epic or story."""
    heading, body = first_heading(source), source.body
    title = source.value("title") or ""
    block = _title_block(body)
    if block and (heading or block.level == 1):
        title = (heading.title if heading else title_text(block)) or title
        body = body.without(body.sections[0])
    status = stated_status(source) or (heading.status if heading else None)
    title = _LABEL.sub("", shorten(title, 400))
    return PlanEntry(kind, id_, rank, source.path, block.line if block else 1, title, status, body, source)


def read_story_file(source: Source) -> PlanReading:
    name, heading = names.story_file_name(source.path), first_heading(source, Kind.STORY)
    if name:
        id_, slug = _id_and_slug(name, heading)
    elif heading and heading.defines and {part.heading.id for part in outline(source.body)} == {heading.id}:
        id_, slug = heading.id, source.stem
    else:
        return NOTHING
    entry = whole_file(source, Kind.STORY, id_, Rank.STORY_FILE)
    has_status = bool(entry.status and parse_status(entry.status.text))
    with_criteria = has_criteria(source.body)
    # Status and criteria under a story's own heading or name settle it, whatever words the title has.
    complete = has_status and with_criteria and bool(heading.defines if heading else name and name["prefix"])
    in_place = bool(heading or (name and name["prefix"]) or _STORY_FOLDER.search(source.path))
    plausible = in_place and (has_status or with_criteria)
    notes_words = set(names.words(slug))
    if names.says_notes(slug) or (heading and not heading.defines and names.says_notes(entry.title)):
        sure = complete and names.says_notes(entry.title)
    elif hints := names.hints_at_notes(slug):
        explained = hints <= set(names.words(entry.title)) and not names.is_only_notes(entry.title)
        sure, notes_words = complete or (explained and plausible), hints
    else:
        sure = plausible or bool(name and heading and (heading.defines or not slug))
    weight = 8 * with_criteria + 4 * (not names.hints_at_notes(slug)) + 2 * bool(name) + has_status
    entry = replace(entry, title=entry.title or names.slug_title(slug), weight=weight)
    # With no words to compare, as in `1.2.md`, only its place can speak for a file.
    if not (sure or notes_words or in_place):
        return NOTHING
    return PlanReading((entry,), notes_words=None if sure else frozenset(notes_words))


def read_named_file(source: Source) -> PlanReading:
    """`pay-1-take-a-card.md` with no "Story PAY.1" heading. It is that story only if the plan gives it these words."""
    if not (name := names.named_story(source.stem)) or not (stated_status(source) or has_criteria(source.body)):
        return NOTHING
    id_, slug = _id_and_slug(name, None)
    entry = whole_file(source, Kind.STORY, id_, Rank.STORY_FILE)
    entry = replace(entry, title=entry.title or names.slug_title(slug))
    return PlanReading((entry,), notes_words=frozenset(slug.split()))


def _title_block(body: Document) -> Block | None:
    """The first heading, if it is near the top."""
    first = body.opening
    return first.heading if first and first.line <= body.line + body.text.count("\n", 0, _HEAD_SIZE) else None


def _id_and_slug(name: re.Match[str], heading: Heading | None) -> tuple[str, str]:
    id_, slug = names.id_and_slug(name, heading.id if heading else None)
    return id_, " ".join(word for word in names.words(slug) if word != "story")
