"""Finds the private epics and stories, and keeps each out of every other file that describes it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import replace

from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.source import Source
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.merge import Key, collect, epic_of
from oxflow_brain.records.plan.outline import cut, outline
from oxflow_brain.records.plan.story_files import first_heading
from oxflow_brain.support.groups import grouped

_LEADING_ID = re.compile(
    rf"\W{{0,6}}(?:(?P<epic>epic[ -]?{names.NUMBER}(?:\.\d+)?)"
    rf"|(?:story[ -]?)?(?P<story>(?:\d+|{names.NAME})(?:[-.]{names.NUMBER}){{1,2}}))\b",
    re.I,
)


def find_private_items(
    public: Mapping[str, PlanReading], unfiltered: Mapping[str, PlanReading]
) -> tuple[frozenset[Key], dict[Key, str]]:
    """The hidden items, and the public part of each partly private title, which the tracker's slug would spell out.

    It compares what files say, by path, before and after the privacy filter. Ids are taken before two plans are told
    apart, since hiding a file could change which plan another is in. So a private story 1.2 hides that number in every
    plan.
    """
    if not unfiltered:
        return frozenset(), {}
    before, _ = collect({**public, **{path: _trusted(reading) for path, reading in unfiltered.items()}}.values())
    after, _ = collect(public.values())
    shown = grouped(((e.path, e.kind, e.id), e.title) for e in sorted(after, key=lambda entry: -entry.weight))
    described = {(e.kind, e.id) for e in after if Rank.TRACKER < e.rank < Rank.PRD}
    hidden, titles = set(), {}
    for entry in before:
        key = entry.kind, entry.id
        if entry.path not in unfiltered:
            continue
        if (left := shown.get((entry.path, *key))) and not _all_cut(entry, public[entry.path]):
            if entry.title not in left:
                titles[key] = left[0]
        # A private PRD does not take with it the epics that have moved on to public files.
        elif entry.path in public or entry.rank < Rank.PRD or key not in described:
            hidden.add(key)
    # A BMAD 7 epic whose entry is private would otherwise come back under its folder's name.
    folders = {e.folder for e in before if e.kind is Kind.EPIC and (e.kind, e.id) in hidden} - {None}
    hidden |= {(e.kind, e.id) for e in after if e.folder in folders}
    epics = {e.id: e for e in before + after if e.kind is Kind.EPIC}
    stories = {e.id: e for e in before + after if e.kind is Kind.STORY}
    hidden |= {(Kind.STORY, id_) for id_ in stories if (Kind.EPIC, epic_of(id_, epics, stories)) in hidden}
    return frozenset(hidden), titles


def is_about(source: Source, reading: PlanReading, hidden: Set[Key]) -> bool:
    """Whether a whole file is about something private, as its story file or its retrospective is."""
    if any(entry.source and (entry.kind, entry.id) in hidden for entry in reading.entries[:1]):
        return True
    heading = first_heading(source)
    return heading is not None and heading[:2] in hidden and not reading.entries


def censor(body: Document, hidden: Set[Key]) -> Document:
    """`body` without the sections, list items and table rows of hidden epics and stories. Line numbers hold."""
    lines = list(cut(body, ((p.block.line, p.end) for p in outline(body) if p.heading[:2] in hidden)).lines)
    for block in body.blocks:
        if block.kind in (BlockKind.ITEM, BlockKind.HEAD, BlockKind.ROW) and (match := _LEADING_ID.match(block.text)):
            key = (Kind.EPIC, match["epic"][4:]) if match["epic"] else (Kind.STORY, match["story"])
            if (key[0], names.to_id(key[1])) in hidden:
                first = block.line - body.line
                for index in range(first, min(first + block.text.count("\n") + 1, len(lines))):
                    # A blank line would end the table.
                    lines[index] = "| |" if block.kind is not BlockKind.ITEM and lines[index] else ""
    return body if lines == body.lines else Document("\n".join(lines), body.line)


def _all_cut(before: PlanEntry, after: PlanReading) -> bool:
    """Whether a private span took a file's whole text, so that only its name is left."""
    sources = [entry.source for entry in (before, *after.entries[:1], after.in_folder) if entry and entry.source]
    return {bool(source.body.text.strip()) for source in sources} == {True, False}


def _trusted(reading: PlanReading) -> PlanReading:
    """Treats a private file as its story's own file, which hides the story, unless it is clearly only notes."""
    words = " ".join(sorted(reading.notes_words or ()))
    is_notes = bool(reading.entries) and (names.says_notes(reading.entries[0].path) or names.hints_at_notes(words))
    return reading if is_notes and not reading.last_resort else replace(reading, notes_words=None)
