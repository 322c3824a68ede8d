"""The layouts that number stories per folder: `tickets.toml` (BMAD 7) and `stories.yaml` (6.11).

Each file is read alone, and its entries then get ids for the whole repo: ticket 2 of epic 1 is story 1.2.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import LimitError
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.yaml_text import BadYamlError, parse_yaml
from oxflow_brain.records.header import Field
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import PlanEntry, PlanReading, Rank
from oxflow_brain.records.plan.story_files import whole_file
from oxflow_brain.records.statuses import CLOSED, parse_status
from oxflow_brain.support.groups import grouped

_LEAF_TYPES = ("story", "spike", "bug")
_TOML_LINE = re.compile(r"line (\d+)")
_TOML_TABLE = re.compile(r"^(?=[ \t]*\[\[(?:entry|epic)\]\])", re.M)
_YAML_ENTRY = re.compile(r"^(?=- )", re.M)

_FULL_ID = re.compile(rf"{names.NUMBER}(?:[-.]{names.NUMBER}){{1,2}}", re.I)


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
        with suppress(LimitError, ValueError, RecursionError):
            entries += read(source, text)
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


def assign_ids(entries: list[PlanEntry]) -> tuple[list[PlanEntry], list[Finding]]:
    """The entries whose folder is part of a plan, under their final ids."""
    folders = grouped((entry.folder or "", entry) for entry in entries)
    numbered: list[PlanEntry] = []
    findings: list[Finding] = []
    owners: dict[str, str] = {}
    plans = _initiatives(entries)
    for folder, group in sorted(folders.items(), key=lambda pair: (names.is_archived(f"{pair[0]}/"), pair[0])):
        # BMAD 7 keeps tickets that have no epic in `backlog/`, with no listing.
        if names.file_name(folder) != "backlog" and all(entry.rank is not Rank.LISTING for entry in group):
            continue
        epic = _epic_id(folder, group)
        plan = next((plans[entry.path] for entry in group if entry.kind is Kind.EPIC and entry.path in plans), "")
        if plan and owners.setdefault(f"{plan}-{epic}", folder) == folder:
            numbered += (replace(entry, id=f"{plan}-{entry.id}", plan=plan) for entry in _in_epic(epic, group))
            continue
        if epic is not None and owners.setdefault(epic, folder) != folder:
            cause = f"`{folder}` and `{owners[epic]}` are both epic {epic}, so the first goes by its folder's name."
            listing = min(group, key=lambda entry: (entry.kind, -entry.rank))
            findings.append(Code.DUPLICATE_ID.at(listing.path, 1, cause, "Give each epic an id of its own."))
            name = names.file_name(folder)
            epic = name if owners.setdefault(name, folder) == folder else folder.replace("/", "-")
        numbered += _in_epic(epic, group)
    return numbered, findings


def _initiatives(entries: list[PlanEntry]) -> dict[str, str]:
    """Epics are numbered within an initiative. This names each listing that uses an earlier one's numbers again."""
    listings = grouped((e.path, names.to_id(e.id)) for e in entries if e.kind is Kind.EPIC and e.rank is Rank.LISTING)
    taken: set[str] = set()
    plans = {}
    for path in sorted(listings, key=lambda path: (names.is_archived(path), path)):
        if taken.isdisjoint(listings[path]):
            taken.update(listings[path])
        else:
            name = names.file_name(path.rpartition("/")[0].removesuffix("/tickets")).removeprefix("initiative-")
            plans[path] = "-".join(names.words(name)) or "plan"
    return plans


def _epic_id(folder: str, group: list[PlanEntry]) -> str | None:
    """None for a folder whose stories have no epic, or name it in their own ids."""
    listed = [entry for entry in group if entry.rank is Rank.LISTING]
    if epic := next((entry for entry in listed if entry.kind is Kind.EPIC), None):
        return names.to_id(epic.id)
    name = names.file_name(folder)
    if name == "backlog" or all(_FULL_ID.fullmatch(entry.id) for entry in listed):
        return None
    name = name.removeprefix("spec-")
    return names.to_id(match["short"]) if (match := names.epic_name(name)) else name or "stories"


def _in_epic(epic: str | None, group: list[PlanEntry]) -> Iterator[PlanEntry]:
    listed = {e.id: _story_id(epic, e.id) for e in group if e.rank is Rank.LISTING and e.kind is Kind.STORY}
    leaves: dict[str, str] = {}
    for entry in group:
        if entry.kind is Kind.EPIC:
            if epic is not None:
                yield replace(entry, id=epic)
        elif entry.rank is Rank.LISTING:
            yield replace(entry, id=listed[entry.id])
        elif entry.rank is not Rank.BUILD_PLAN and (id_ := _leaf_id(epic, entry, listed)):
            leaves[names.stem(entry.path)] = leaves[entry.id] = id_
            yield replace(entry, id=id_)
    # A plan names its ticket by the entry's id, by the file's stem, or in full.
    tickets = {id_: id_ for id_ in listed.values()} | listed | leaves
    for entry in group:
        if entry.rank is Rank.BUILD_PLAN and (id_ := tickets.get(entry.id) or tickets.get(names.to_id(entry.id))):
            yield replace(entry, id=id_)
    if epic is not None and (listing := next((entry for entry in group if entry.rank is Rank.LISTING), None)):
        title = "" if epic[0].isdigit() else names.slug_title(epic.removeprefix("epic-"))
        yield PlanEntry(Kind.EPIC, epic, Rank.OTHER, listing.path, title=title, weight=-1, folder=listing.folder)


def _leaf_id(epic: str | None, entry: PlanEntry, listed: dict[str, str]) -> str | None:
    if names.ticket_folder(entry.path.rpartition("/")[0]) == entry.folder:
        return listed.get(entry.id) or (_story_id(epic, entry.id) if epic else names.stem(entry.path))
    # Under `stories/`, a file's name starts with the id of its entry.
    starts = [entry.id[:end] for end, letter in enumerate(f"{entry.id}-") if letter == "-"]
    return next((listed[start] for start in reversed(starts) if start in listed), None)


def _story_id(epic: str | None, id_: str) -> str:
    if _FULL_ID.fullmatch(id_) and (epic is None or names.to_id(id_).startswith(f"{epic}.")):
        return names.to_id(id_)
    return f"{epic}.{id_}" if epic else id_
