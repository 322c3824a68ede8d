"""Reads one file into entries, and rules out the many that are no plan without parsing them."""

from __future__ import annotations

import re
from dataclasses import replace

from oxflow_brain.model import Kind
from oxflow_brain.reading.source import Source
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import NOTHING, PlanReading, Rank
from oxflow_brain.records.plan.epic_documents import read_epic_document, read_shard
from oxflow_brain.records.plan.story_files import first_heading, read_named_file, read_story_file, whole_file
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
            reading = read_story_file(source)
        if reading is NOTHING:
            reading = read_epic_document(source)
    if reading is NOTHING:
        reading = read_named_file(source)
    in_folder = folder_entry(source)
    return replace(reading, in_folder=in_folder) if in_folder else reading


def _read_stated(source: Source, kind: Kind) -> PlanReading:
    """A file that says what it is. Its id is in a field, its heading or its name; failing those, it is its stem."""
    heading = first_heading(source)
    name = names.story_file_name(source.path) if kind is Kind.STORY else names.epic_name(source.stem)
    in_name = name and (name["two"] if kind is Kind.STORY else name["one"])
    id_ = names.to_id(source.value("id") or (heading.id if heading and heading.kind is kind else in_name or ""))
    if kind is Kind.EPIC:
        entries = read_shard(source, id_ or source.stem, "", heading).entries
    else:
        entries = (whole_file(source, kind, id_ or source.stem, Rank.STORY_FILE),)
    own = replace(entries[0], title=entries[0].title or names.slug_title(source.stem), weight=100)
    return PlanReading((own, *entries[1:]), in_folder=folder_entry(source))


def _may_be_plan(source: Source) -> bool:
    if names.story_file_name(source.path) or names.epic_name(source.stem):
        return True
    return bool((_NUMBERED if _PLAN_PATH.search(source.path) else _NUMBERED_HEADING).search(source.body.text))
