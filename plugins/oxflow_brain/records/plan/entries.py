"""What one file says about epics and stories, before any other file is looked at."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from oxflow_brain.findings import Finding
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.source import Source
from oxflow_brain.records.header import Field


class Rank(IntEnum):
    """Kinds of source, in order of precedence."""

    TRACKER = 0
    BUILD_PLAN = 1
    """BMAD 7's `<type>-<slug>-plan.md`."""
    STORY_FILE = 2
    SHARD = 3
    LISTING = 4
    """An entry of `tickets.toml` or `stories.yaml`."""
    EPICS_DOCUMENT = 5
    PRD = 6
    OTHER = 7
    """A document that has epics or stories in it, although its name does not say so."""
    EPIC_LIST = 8
    """A line under "Epic List". It can give an epic a title, but creates none."""


class Phase(NamedTuple):
    """One of several plans in a document."""

    line: int
    title: str


@dataclass(frozen=True, slots=True)
class PlanEntry:
    """What one file says about one epic or story."""

    kind: Kind
    id: str
    rank: Rank
    path: str
    line: int = 1
    title: str = ""
    status: Field | None = None
    body: Document | None = None
    source: Source | None = None
    """Set where the whole file, and not just a section, is about this epic or story."""
    weight: int = 0
    """Of two entries with one rank, the one with the greater weight wins."""
    folder: str | None = None
    """Set where the id is unique only within this folder, as in BMAD 7."""
    end: int = 0
    """For a part of a document: the line after its last."""
    plan: str = ""
    """Outside the main plan: the name of its plan, with which its id starts."""
    phase: Phase | None = None


@dataclass(frozen=True, slots=True)
class PlanReading:
    """One file's entries. The first is the file's subject."""

    entries: tuple[PlanEntry, ...] = ()
    findings: tuple[Finding, ...] = ()
    notes_words: frozenset[str] | None = None
    """Set where the file's name suggests notes about a story, as `1-2-export-report.md` does.

    The file counts as the story itself only if another source gives the story a title with these words.
    """
    last_resort: bool = False
    """Whether to use the file anyway, at a low rank, when no title has its `notes_words`."""
    in_folder: PlanEntry | None = None
    """Used instead of `entries` if the file's folder has a `tickets.toml` or a `stories.yaml`."""


NOTHING = PlanReading()
