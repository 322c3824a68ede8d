"""Story statuses over time, from git and today's files. For the time before git, from the dates in story files."""

from __future__ import annotations

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.records.past import Snapshot
from oxflow_brain.records.past.periods import Period
from oxflow_brain.records.past.renumbering import Story
from oxflow_brain.records.plan.records import COMPLETED, STARTED
from oxflow_brain.records.values import parse_date

_FROM_FILES = "Dates come from the story files, which do not show changes of scope."
_STARTS_LATE = "The plan's history starts on {}; changes before that are unknown."
_STARTS_AFTER = "Changes in this period are unknown. This is the state on {}, the earliest known."
_NO_HISTORY = "The plan has no history here, so changes are unknown. This is today's state."

_Dates = dict[int, tuple[dt.date | None, dt.date | None]]
"""When each story was started and finished."""


class StatusChange(NamedTuple):
    day: dt.date
    story: int
    status: Status


@dataclass(frozen=True)
class Timeline:
    snapshots: Sequence[Snapshot]
    """Oldest first. The first is the baseline, which counts as no change; the last is today's plan."""
    active_days: Sequence[dt.date]
    """In order."""
    recorded_from: dt.date | None
    """The day after which git shows every change; None without history."""
    from_the_start: bool
    """Whether git saw the plan being written, so that nothing was finished before."""
    dated_by_files: bool

    @property
    def today(self) -> Mapping[int, Story]:
        return self.snapshots[-1].stories

    @property
    def latest(self) -> dt.date:
        return self.active_days[-1] if self.active_days else dt.date.min

    def last_active(self, period: Period) -> dt.date:
        """The day that a period's read-out speaks from, both while the period lasts and afterwards."""
        index = bisect_right(self.active_days, period.end)
        return self.active_days[index - 1] if index and self.active_days[index - 1] in period else period.start

    def on(self, day: dt.date) -> Mapping[int, Story]:
        return self.snapshots[self._count_until(day) - 1].stories

    def during(self, period: Period) -> tuple[Sequence[Snapshot], bool, str]:
        """The plan from the start of a period to its end, whether its changes are known, and any caveat."""
        since, last = self.recorded_from, self._count_until(period.end)
        snapshots = self.snapshots[max(bisect_left(self._days, period.start, hi=last) - 1, 0) : last]
        if since and self.from_the_start and period.end < since:
            return [Snapshot(period.end, {})], True, ""
        if since and (since < period.start or self.from_the_start):
            return snapshots, True, ""
        if self.dated_by_files:
            return snapshots, True, _FROM_FILES
        if since and len(self.snapshots) > 1:
            return snapshots, last > 1, (_STARTS_LATE if last > 1 else _STARTS_AFTER).format(since)
        return self.snapshots[-1:], False, _NO_HISTORY

    def done_before(self, day: dt.date) -> set[int]:
        """The stories that were done when they were last in scope before a day."""
        statuses = {serial: story.status for serial, story in self.snapshots[0].stories.items()}
        statuses |= {c.story: c.status for c in self.changes if c.day < day and c.status is not Status.DROPPED}
        return {serial for serial, status in statuses.items() if status is Status.DONE}

    @cached_property
    def changes(self) -> list[StatusChange]:
        """Each change of a story's status after the baseline. Leaving the plan and coming back is none."""
        known = {serial: story.status for serial, story in self.snapshots[0].stories.items()}
        changes = []
        for day, stories in self.snapshots[1:]:
            changed = {serial: s.status for serial, s in stories.items() if known.get(serial) is not s.status}
            changes += [StatusChange(day, *change) for change in changed.items()]
            known |= changed
        return changes

    @cached_property
    def _days(self) -> list[dt.date]:
        return [snapshot.day for snapshot in self.snapshots]

    def _count_until(self, day: dt.date) -> int:
        return max(bisect_right(self._days, day), 1) if day < self.latest else len(self.snapshots)


def make_timeline(brain: Brain, other_days: Iterable[dt.date]) -> Timeline:
    """`other_days` are those on which anything happened outside the plan."""
    snapshots, today = brain.past.stories
    records = {serial: brain.records[f"{Kind.STORY}/{story.id}"] for serial, story in today.items()}
    # In a shallow clone, a single snapshot does not prove that the plan never changed.
    recorded = len(snapshots) > 1 or (bool(snapshots) and not brain.history.shallow)
    recorded_from = snapshots[0].day if recorded else None
    first = snapshots[0].stories if snapshots else today
    dates = _written_dates(first, records)

    days = {*other_days, *(snapshot.day for snapshot in snapshots[1:])}
    days |= {day for pair in dates.values() for day in pair if day}
    from_the_start = recorded and not brain.history.shallow and all(s.status is not Status.DONE for s in first.values())
    if from_the_start:
        days.add(snapshots[0].day)
    elif len(snapshots) < 2 and brain.plan and brain.plan.updated:
        days.add(brain.plan.updated)
    if not days:
        days = {day for day in [snapshots[0].day if snapshots else brain.today] if day}
    latest = max(days, default=dt.date.min)
    if not snapshots or snapshots[-1].stories != today:
        # Edits that are not committed yet are the newest thing there is.
        latest = max(latest, snapshots[-1].day) if snapshots else latest
        days |= {latest} - {dt.date.min}
        snapshots = [*snapshots, Snapshot(latest, today)]
    if snapshots[0].day <= latest and recorded:
        days.add(snapshots[0].day)
    if dates:
        known = Snapshot(min(snapshots[0].day, latest), first)
        snapshots = [*_before_git(known, dates), known, *snapshots[1:]]
    return Timeline(snapshots, sorted(days), recorded_from, from_the_start, bool(dates))


def _written_dates(stories: Mapping[int, Story], records: Mapping[int, Record]) -> _Dates:
    """All or nothing: with one finish undated, the counts would be wrong."""
    dates = {}
    for serial, story in stories.items():
        record = records.get(serial)
        finished = _date(record, COMPLETED) if story.status is Status.DONE else None
        if story.status is Status.DONE and not finished:
            return {}
        is_planned = story.status in (Status.BACKLOG, Status.READY)
        dates[serial] = None if is_planned else _date(record, STARTED), finished
    return dates if any(finished for _, finished in dates.values()) else {}


def _date(record: Record | None, keys: Sequence[str]) -> dt.date | None:
    return next((parse_date(str(record.meta[key])) for key in keys if record and key in record.meta), None)


def _before_git(known: Snapshot, dates: _Dates) -> list[Snapshot]:
    def at(day: dt.date, serial: int, story: Story) -> Story:
        started, finished = dates[serial]
        if story.status is Status.DROPPED or (finished and finished <= day):
            return story
        return story._replace(status=Status.IN_PROGRESS if started and started <= day else Status.BACKLOG)

    days = sorted({day for pair in dates.values() for day in pair if day and day < known.day})
    start = min(days, default=known.day)
    # A baseline with nothing started comes first, so that what happened on the first day counts as a change.
    eve = Snapshot(start, {serial: at(dt.date.min, serial, story) for serial, story in known.stories.items()})
    return [eve, *(Snapshot(day, {n: at(day, n, s) for n, s in known.stories.items()}) for day in days)]
