"""Reads the layouts that list stories per folder: `tickets.toml` (BMAD 7) and `stories.yaml` (6.11)."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from oxflow_brain.findings import Code
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.limits import LimitError
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.yaml_text import BadYamlError, parse_yaml
from oxflow_brain.records.header import Field
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.statuses import CLOSED, parse_status
from oxflow_brain.records.plan.story_files import whole_file

_LEAF_TYPES = ("story", "spike", "bug")
_TOML_LINE = re.compile(r"line (\d+)")
_TOML_TABLE = re.compile(r"^(?=[ \t]*\[\[(?:entry|epic)\]\])", re.M)
_YAML_ENTRY = re.compile(r"^(?=- )", re.M)


def read_listing(source: Source) -> PlanReading:
    """Reads a listing whole, or else entry by entry, so that one slip does not take an epic's stories away."""
    is_toml = source.path.lower().endswith(".toml")
    read = _toml_entries if is_toml else _yaml_entries
    try:
        return PlanReading(tuple(read(source, source.text)))
    except (LimitError, RecursionError):
        cause, fix = "The file nests or repeats too much to be read.", "Write it as a flat list of entries."
        return PlanReading(findings=(Code.OVER_LIMIT.at(source.path, 1, cause, fix),))
    except BadYamlError as error:
        line, problem = error.line, error.problem
    except ValueError as error:
        line, problem = int(match[1]) if (match := _TOML_LINE.search(str(error))) else 1, str(error)
    entries: list[PlanEntry] = []
    for text in (_TOML_TABLE if is_toml else _YAML_ENTRY).split(source.text):
        try:
            entries += read(source, text)
        except (BadYamlError, LimitError, ValueError, RecursionError):
            continue
    cause = f"The file is not valid {'TOML' if is_toml else 'YAML'}: {problem}. Its broken entries are left out."
    finding = Code.BROKEN_PLAN.at(source.path, line, cause, "Fix that line; text needs quotes.")
    return PlanReading(tuple(entries), (finding,))


def folder_entry(source: Source) -> PlanEntry | None:
    """The entry that a Markdown file gives if its folder has a `tickets.toml` or a `stories.yaml`."""
    kind, home = (source.value("type") or "").lower(), names.ticket_folder(source.folder)
    parent, _, folder = source.folder.rpartition("/")
    if kind in _LEAF_TYPES and folder.lower() != "stories":
        entry = whole_file(source, Kind.STORY, source.value("id") or source.stem, Rank.STORY_FILE)
        if mirrored := source.value("tracker_status"):
            entry = replace(entry, rank=Rank.TRACKER, status=Field(mirrored, source.line_of("tracker_status")))
        return replace(entry, folder=home)
    if (ticket := source.value("ticket")) and folder.lower() != "stories":
        entry = whole_file(source, Kind.STORY, ticket, Rank.BUILD_PLAN)
        # Whatever unblocks a ticket clears the field.
        if source.value("blocked_at") and parse_status(entry.status.text if entry.status else "") not in CLOSED:
            entry = replace(entry, status=Field("blocked", source.line_of("blocked_at")))
        return replace(entry, folder=home, weight=int("plan" in names.words(source.stem)))
    if kind == "epic" and source.stem == folder:
        return replace(whole_file(source, Kind.EPIC, "", Rank.SHARD), folder=home)
    if source.stem == "SPEC":
        title = whole_file(source, Kind.EPIC, "", Rank.OTHER).title
        return PlanEntry(Kind.EPIC, "", Rank.OTHER, source.path, title=title, folder=home)
    if folder.lower() == "stories":
        return replace(whole_file(source, Kind.STORY, source.stem, Rank.STORY_FILE), folder=names.ticket_folder(parent))
    return None


def _toml_entries(source: Source, text: str) -> Iterator[PlanEntry]:
    tables = tomllib.loads(text)
    for epic in _rows(tables.get("epic")):
        folder = f"{source.folder}/{_text(epic, 'slug')}".strip("/")
        yield _entry(source, Kind.EPIC, epic, names.ticket_folder(folder))
    for row in _rows(tables.get("entry")):
        yield _entry(source, Kind.STORY, row, names.ticket_folder(source.folder))


def _yaml_entries(source: Source, text: str) -> Iterator[PlanEntry]:
    value = parse_yaml(text)
    for row in _rows(value.get("stories") if isinstance(value, dict) else value):
        if "title" in row or "description" in row:
            yield _entry(source, Kind.STORY, row, names.ticket_folder(source.folder))


def _rows(value: object) -> list[dict[str, Any]]:
    rows = value if isinstance(value, list) else []
    return [row for row in rows if isinstance(row, dict) and names.words(_text(row, "id"))]


def _entry(source: Source, kind: Kind, row: dict[str, Any], folder: str) -> PlanEntry:
    text = _text(row, "description")
    if verify := _text(row, "verify"):
        text += f"\n\n## Acceptance criteria\n\n{verify}"
    title = " ".join(_text(row, "title").split())
    return PlanEntry(kind, _text(row, "id"), Rank.LISTING, source.path, title=title, body=Document(text), folder=folder)


def _text(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    return str(value).strip() if isinstance(value, str | int | float) else ""
