"""The sprint calendar. A period depends on the settings alone, so its address never moves."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass

from oxflow_brain.model import Kind, Record
from oxflow_brain.records.values import parse_date
from oxflow_brain.settings.tables import SPRINT_NOTES, Sprint


@dataclass(frozen=True, slots=True)
class Period:
    start: dt.date
    end: dt.date
    """The last day, which is part of it."""
    name: str | None = None

    def __contains__(self, day: dt.date | None) -> bool:
        return day is not None and self.start <= day <= self.end

    @property
    def dates(self) -> str:
        return f"{self.start} to {self.end}"

    @property
    def brief(self) -> str:
        """Days and months with a dash between. A range of most of a year has months and years instead."""
        first, last = self.start, self.end
        if (last - first).days >= 300:
            return f"{first:%b %Y} – {last:%b %Y}"
        if first.replace(day=1) == last.replace(day=1):
            return f"{first.day}–" * (first != last) + f"{last.day} {last:%b}"
        return f"{first.day} {first:%b} – {last.day} {last:%b}"


def period_of(day: dt.date, calendar: Sprint) -> Period:
    """The named sprint that holds a day, else the regular one, cut short where it meets a named one."""
    start = day.toordinal() - (day - calendar.start).days % calendar.days
    end = start + calendar.days - 1
    named = sorted(calendar.named, key=lambda sprint: sprint.start)
    for sprint, following in zip(named, [*named[1:], None], strict=False):
        first = sprint.start.toordinal()
        usual_end = following.start.toordinal() - 1 if following else first + calendar.days - 1
        last = sprint.end.toordinal() if sprint.end else usual_end
        if day.toordinal() < first:
            end = min(end, first - 1)
        elif day.toordinal() > last:
            start = max(start, last + 1)
        else:
            return Period(sprint.start, _day(last), sprint.name)
    return Period(_day(start), _day(end))


def sprint_of_note(record: Record, calendar: Sprint) -> Period | None:
    """For a file among the lead's notes, the sprint that holds the day in its name."""
    folder, _, name = (record.source or "").rpartition("/")
    day = parse_date(name.rpartition(".")[0]) if record.kind is Kind.DOC and folder.lower() == SPRINT_NOTES else None
    return period_of(day, calendar) if day else None


def _day(ordinal: int) -> dt.date:
    return dt.date.fromordinal(min(max(ordinal, 1), dt.date.max.toordinal()))
