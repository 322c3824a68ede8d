"""How far each epic has come."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.related_work import behind

BOARD = (Status.BACKLOG, Status.READY, Status.IN_PROGRESS, Status.BLOCKED, Status.REVIEW, Status.DONE, Status.DROPPED)


class Progress(NamedTuple):
    epic: Record
    counts: Counter[Status | None]
    """Stories by status. Dropped and untracked ones are out of scope."""

    @property
    def done(self) -> int:
        return self.counts[Status.DONE]

    @property
    def total(self) -> int:
        return self.counts.total()


def progress(brain: Brain, epic: Record) -> Progress:
    return Progress(
        epic, Counter(s.status for s in brain.stories(epic) if s.tracked and s.status is not Status.DROPPED)
    )


def in_flight(brain: Brain) -> list[Record]:
    """The unfinished epics on which work has begun. A tracker may say so of an epic whose stories have not started."""
    return [epic for epic in unfinished(brain) if _has_begun(brain, epic)]


def unfinished(brain: Brain) -> list[Record]:
    """By their stories: a tracker may keep an epic open until its retrospective, or close it with a story blocked."""
    epics = (progress(brain, e) for e in brain.of_kind(Kind.EPIC) if e.tracked and e.status is not Status.DROPPED)
    return [it.epic for it in epics if (it.done < it.total if it.total else not is_over(it.epic))]


def is_over(item: Record) -> bool:
    return item.status in (Status.DONE, Status.DROPPED)


def _has_begun(brain: Brain, epic: Record) -> bool:
    begun = (Status.IN_PROGRESS, Status.BLOCKED, Status.REVIEW, Status.DONE)
    items = brain.stories(epic) or [epic]
    return any(item.status in begun for item in items) or bool(behind(brain, epic, Kind.SESSION))
