"""A read-out as data. The page, the Markdown and the JSON are three views of it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oxflow_brain.model import Record
from oxflow_brain.queries.readout.forecast import Forecast
from oxflow_brain.queries.readout.notes import Note
from oxflow_brain.records.past.periods import Period


class Line(NamedTuple):
    label: str
    """What people call it, such as "8.2" or "PR #42"; may be empty."""
    text: str
    record: Record | None
    """The record to link to; None where it is not published."""
    note: str = ""
    """A word or two, such as "reopened"."""
    detail: str = ""
    """A sentence, such as why a story is blocked."""


@dataclass(frozen=True, slots=True)
class Listing:
    key: str
    title: str
    lines: Sequence[Line]
    room: int
    """How many lines fit on the page."""
    unknown: str = ""
    """A sentence, where having no lines would not mean that there are none."""

    @property
    def empty(self) -> str:
        return self.unknown or "None."

    @property
    def shown(self) -> Sequence[Line]:
        # "and 1 more" would take the room of that line.
        return self.lines if len(self.lines) <= self.room + 1 else self.lines[: self.room]

    @property
    def more(self) -> int:
        return len(self.lines) - len(self.shown)


@dataclass(frozen=True, slots=True)
class EpicBar:
    label: str
    title: str
    record: Record | None
    forecast: Forecast | None
    total: int
    """Its stories, without the dropped ones."""
    done: int
    under_way: int
    blocked: int
    finished: int
    reopened: int
    added: int
    removed: int

    @property
    def waiting(self) -> int:
        return self.total - self.done - self.under_way - self.blocked

    @property
    def count(self) -> str:
        return f"{self.done} of {self.total}" if self.total else "no stories"

    @property
    def change(self) -> str:
        """Such as "+2 done, 1 added"; empty where nothing changed, or nothing is known."""
        parts = [(self.finished, "+{} done"), (self.reopened, "{} reopened"), (self.added, "{} added")]
        return ", ".join(words.format(n) for n, words in [*parts, (self.removed, "{} dropped")] if n)


class Point(NamedTuple):
    """One step of the burn-up chart."""

    day: dt.date
    scope: int
    done: int


@dataclass(frozen=True, slots=True)
class Readout:
    period: Period | None
    """None for a repo in which nothing has a date."""
    is_current: bool
    headline: str
    note: Note | None
    summary: str = ""
    caveat: str = ""
    """What the figures cannot tell, as whole sentences."""
    changes_known: bool = True
    epics: Sequence[EpicBar] = ()
    more_epics: Sequence[EpicBar] = ()
    """The least active epics, for which the page has no room."""
    listings: Sequence[Listing] = ()
    burn_up: Sequence[Point] = ()
    forecast: Forecast | None = None
    """For the whole plan."""
    is_open_ended: bool = False
    untracked: int = 0
    """How many stories the tracker leaves out."""

    @property
    def outlook(self) -> str:
        """The plan's forecast as a sentence."""
        if not self.forecast:
            return "No end is forecast: the plan has been growing too fast." * self.is_open_ended
        return f"The plan {'is' if self.is_current else 'was'} likely to be done {self.forecast.words}."

    @property
    def title(self) -> str:
        return f"{self.period.name} read-out" if self.period and self.period.name else "Sprint read-out"
