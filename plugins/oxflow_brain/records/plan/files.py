"""Reads one file into entries, and rules out the many that are no plan without parsing them.

A shard, `epics.md` or a PRD is read here. Trackers, tickets and story files have readers of their own.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.source import Source
from oxflow_brain.records.header import Field
from oxflow_brain.records.plan import names, story_files
from oxflow_brain.records.plan.entries import NOTHING, Phase, PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.multiple_plans import find_phases, in_phases
from oxflow_brain.records.plan.outline import Heading, PlanSection, criteria, epic_intro, outline
from oxflow_brain.records.plan.story_files import first_heading, stated_status, whole_file
from oxflow_brain.records.plan.tickets import folder_entry, read_listing
from oxflow_brain.records.plan.tracker import read_tracker

_NUMBERED_HEADING = re.compile(
    rf"^#[^\n]{{0,80}}?(?:(?:epic|story)[ -]?|story {names.NAME}[-.]s?)\d"
    r"|^(?:epic|story)[ -]?\d[^\n]*\n[=-]{3}",
    re.I | re.M,
)
_NUMBERED = re.compile(
    rf"(?:{names.EPIC}|{names.STORY})(?:[ -]?| {names.NAME}[-.]s?)\d|^#+ {names.EPIC} (?-i:[A-Z]+)\d*:", re.I | re.M
)
_PLAN_PATH = re.compile(r"epic|prd|stor(?:y|ies)", re.I)

_GENERIC = re.compile(r"(?:user )?(?:stories|story list|breakdown|details|overview)|", re.I)
_WRITTEN_AS_STORIES = re.compile(r"acceptance criteria|\bas an?\b[^\n]{0,200}\s{1,9}\W{0,3}i want", re.I)
_WORK_FOLDER = re.compile(r"(?:sprint|implementation)[-_]artifacts/", re.I)


def is_tracker(path: str) -> bool:
    return names.is_plan_data(path) and "status" in names.file_name(path).lower()


def read_entries(source: Source) -> PlanReading:
    if source.kind in (Kind.EPIC, Kind.STORY):
        return _read_stated(source, source.kind)
    if source.kind or names.in_notes_folder(source.path):
        return NOTHING
    if names.is_plan_data(source.path):
        return read_tracker(source) if is_tracker(source.path) else read_listing(source)
    reading = NOTHING
    if _may_be_plan(source):
        if not names.epic_name(source.stem) or "story" in source.stem.lower():
            reading = story_files.read_story_file(source)
        if reading is NOTHING:
            reading = _read_epic_document(source)
    if reading is NOTHING:
        reading = story_files.read_named_file(source)
    in_folder = folder_entry(source)
    return replace(reading, in_folder=in_folder) if in_folder else reading


def _read_stated(source: Source, kind: Kind) -> PlanReading:
    """A file that says what it is. Its id is in a field, its heading or its name; failing those, it is its stem."""
    heading = first_heading(source)
    name = names.story_file_name(source.path) if kind is Kind.STORY else names.epic_name(source.stem)
    in_name = name["short"] if name else ""
    id_ = names.to_id(source.value("id") or (heading.id if heading and heading.kind is kind else in_name))
    if kind is Kind.EPIC:
        entries = _read_shard(source, id_ or source.stem, "", heading).entries
    else:
        entries = (whole_file(source, kind, id_ or source.stem, Rank.STORY_FILE),)
    own = replace(entries[0], title=entries[0].title or names.slug_title(source.stem), weight=100)
    return PlanReading((own, *entries[1:]), in_folder=folder_entry(source))


def _may_be_plan(source: Source) -> bool:
    if names.story_file_name(source.path) or names.epic_name(source.stem):
        return True
    return bool((_NUMBERED if _PLAN_PATH.search(source.path) else _NUMBERED_HEADING).search(source.body.text))


def _read_epic_document(source: Source) -> PlanReading:
    name, heading = names.epic_name(source.stem), first_heading(source, Kind.EPIC)
    if name:
        return _read_shard(source, *names.id_and_slug(name, heading.id if heading else None), heading)
    path_words = names.words(source.path)
    named = "epic" in path_words or "epics" in path_words
    parts = outline(source.body)
    epics = {part.heading.id for part in parts if part.heading.kind is Kind.EPIC}
    phases = find_phases(source.body, parts)
    has_one_epic = len(epics) == 1 and not phases
    if heading and heading.defines and named and has_one_epic and source.stem.lower() != "epics" and len(parts) > 1:
        return _read_shard(source, heading.id, source.stem, heading)
    if names.says_notes(source.stem):
        return NOTHING
    if names.hints_at_notes(source.stem):
        rank = Rank.OTHER if "epics" in names.words(source.stem) else None
    elif named or "prd" in path_words:
        rank = Rank.EPICS_DOCUMENT if named else Rank.PRD
    else:
        stories = (part for part in parts if part.heading.kind is Kind.STORY)
        rank = Rank.OTHER if any(_WRITTEN_AS_STORIES.search(story.body.text) for story in stories) else None
    if rank is None:
        return NOTHING
    entries = tuple(_entries(source, parts, rank))
    if phases:
        entries = tuple(in_phases(entries, phases))
    return PlanReading(entries, tuple(_numbers_used_twice(entries, parts)))


def _numbers_used_twice(entries: Sequence[PlanEntry], parts: list[PlanSection]) -> Iterator[Finding]:
    """Within one plan, as where a new epic was given the number of the last."""
    first: dict[tuple[Phase | None, str], PlanEntry] = {}
    under = {part.block.line: part.epic.heading.title for part in parts if part.is_heading and part.epic}
    for story in (entry for entry in entries if entry.kind is Kind.STORY and entry.line in under):
        other = first.setdefault((story.phase, story.id), story)
        titles = ((other.title, story.title), (under[other.line], under[story.line]))
        if all(names.compare_titles(*pair) < 0 for pair in titles):
            cause = f"An earlier epic in this file also has a story {story.id}, so the two are read as one."
            yield Code.DUPLICATE_ID.at(story.path, story.line, cause, "Renumber it, or give each plan its own file.")


def _read_shard(source: Source, id_: str, slug: str, heading: Heading | None) -> PlanReading:
    parts = outline(source.body)
    stories = [part for part in parts if part.heading.kind is Kind.STORY and part.heading.id.startswith(f"{id_}.")]
    own = [part.heading for part in parts if part.heading[:2] == (Kind.EPIC, id_) and part.heading.defines]
    # Among the story files, one that is named after an epic and has no stories is most often notes on it.
    is_shard = stories or (own and not _WORK_FOLDER.search(source.path))
    epic = whole_file(source, Kind.EPIC, id_, Rank.SHARD if is_shard else Rank.OTHER)
    title = own[0].title if own and not (heading and heading.defines) else epic.title
    # In a file that a BMAD workflow wrote, the frontmatter's status is that of the writing.
    fields = {} if "stepscompleted" in source.fields else source.fields
    status = _status(source, epic_intro(source.body), fields) or (heading.status if heading else None)
    named = next((text for text in (title, names.slug_title(slug)) if not _GENERIC.fullmatch(text)), "")
    epic = replace(epic, title=named, status=status, weight=len(stories))
    entries = (epic, *_entries(source, parts, epic.rank, id_))
    hints = names.hints_at_notes(slug)
    if names.says_notes(slug) or (not own and not stories and names.says_notes(title)):
        return PlanReading(entries, notes_words=frozenset(names.words(slug) or names.words(title)))
    if not hints:
        return PlanReading(entries)
    plausible = bool(own) and hints <= set(names.words(title)) and (bool(stories) or not names.is_only_notes(title))
    return PlanReading(entries, notes_words=frozenset(hints), last_resort=plausible)


def _entries(source: Source, parts: list[PlanSection], rank: Rank, shard: str | None = None) -> Iterator[PlanEntry]:
    """An entry for each section. Where an epic has two, the one that holds its stories gets more weight."""
    stories = _stories(parts, shard, rank is Rank.EPICS_DOCUMENT or "stories" in names.words(source.stem))
    sizes: Counter[int] = Counter()
    for part in stories:
        weight = 2 * part.heading.defines + bool(part.epic)
        yield _entry(source, part, rank, part.body, weight)
        if part.epic:
            sizes[part.epic.block.line] += 100 if part.is_heading else 1
    for part in parts:
        heading, size = part.heading, sizes[part.block.line]
        if heading.kind is Kind.EPIC and heading.id != shard:
            is_notes = names.says_notes(heading.title) and names.is_only_notes(heading.title)
            if size or (heading.defines and not is_notes and shard is None and rank is not Rank.OTHER):
                own_rank = rank if part.is_heading or size else Rank.EPIC_LIST
                yield _entry(source, part, own_rank, epic_intro(part.body), size * (1 + heading.defines))


def _stories(parts: list[PlanSection], shard: str | None, all_stories: bool) -> list[PlanSection]:
    """The stories that stand under their epic's heading; with `all_stories`, those under no epic too."""
    found = []
    for part in parts:
        is_own = part.heading.id.startswith(f"{shard}.") if shard else all_stories and part.is_heading
        if part.heading.kind is Kind.STORY and (part.epic or is_own):
            found.append(part)
    # Where stories have headings, a list that names stories is about dependencies or order.
    headed = {part.heading.id.rpartition(".")[0] for part in found if part.is_heading}
    return [part for part in found if part.is_heading or part.heading.id.rpartition(".")[0] not in headed]


def _entry(source: Source, part: PlanSection, rank: Rank, head: Document, weight: int) -> PlanEntry:
    kind, id_, title, _, marker = part.heading
    status = _status(source, head)
    # Criteria may speak of the product's own statuses: "- Status: completed".
    if not status or head.written_on(status.line).strip() in criteria(head):
        status = marker
    return PlanEntry(
        kind, id_, rank, source.path, part.block.line, title, status, part.body, weight=weight, end=part.end
    )


def _status(source: Source, body: Document, fields: Mapping[str, Any] | None = None) -> Field | None:
    if not fields and not any(label in body.text.lower() for label in story_files.STATUS_LABELS):
        return None
    titled = body.under("Title")  # The header reader takes the first heading as a title.
    return stated_status(replace(source, fields=fields or {}, body=titled))
