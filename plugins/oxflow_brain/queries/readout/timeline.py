"""Story statuses over time, from git and today's files. For the time before git, from the dates in story files."""

from __future__ import annotations

import datetime as dt
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Status
from oxflow_brain.queries.readout.revisions import Revisions
from oxflow_brain.records.past import Snapshot
from oxflow_brain.records.past.periods import Period
from oxflow_brain.records.past.renumbering import Story
from oxflow_brain.records.plan.files import is_tracker
from oxflow_brain.records.plan.reader import COMPLETED, STARTED
from oxflow_brain.records.plan.tracker import last_updated
from oxflow_brain.records.statuses import BEGUN
from oxflow_brain.records.values import parse_date

_FROM_FILES = "Dates come from the story files, which do not show changes of scope."
_STARTS_LATE = "The plan's history starts on {}; changes before that are unknown."
_STARTS_AFTER = "Changes in this period are unknown. This is the state on {}, the earliest known."
_UNKNOWN = "The plan's history does not reach back to this period, so its stories are left out."
_NO_HISTORY = "The plan has no history here, so changes are unknown. This is today's state."
_DAY = attrgetter("day")

_Dates = dict[int, tuple[dt.date | None, dt.date | None]]
"""When each story was started and finished."""


class StatusChange(NamedTuple):
    day: dt.date
    story: int
    status: Status


class Span(NamedTuple):
    """The plan from the start of a period to its end, and how much of that is known."""

    snapshots: Sequence[Snapshot]
    changes_known: bool = True
    caveat: str = ""
    changed_later: Set[int] = frozenset()
    lacks_blocks: bool = False
    lacks_starts: bool = False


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
    files_until: dt.date | None = None
    """Where dates in story files stand in for history: the day whose statuses are the first that are known in full."""
    lacks_starts: bool = False
    """Whether some of those files do not say when their story was started."""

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

    def during(self, period: Period) -> Span:
        since, last = self.recorded_from, self._count_until(period.end)
        snapshots = self.snapshots[max(bisect_left(self.snapshots, period.start, hi=last, key=_DAY) - 1, 0) : last]
        span = Span(snapshots, changed_later={change.story for change in self.changes if change.day > period.end})
        if since and self.from_the_start and period.end < since:
            return Span([Snapshot(period.end, {})])
        if since and (since < period.start or self.from_the_start):
            return span
        if self.files_until:
            early = period.end < self.files_until
            return span._replace(caveat=_FROM_FILES, lacks_blocks=early, lacks_starts=early and self.lacks_starts)
        # The earliest known state is that of the last period in which anything happened before it was recorded.
        if any(period.end < day and (not since or day < since) for day in self.active_days):
            return Span([Snapshot(period.end, {})], False, _UNKNOWN)
        if since and len(self.snapshots) > 1:
            caveat = _STARTS_LATE if last > 1 else _STARTS_AFTER
            return span._replace(changes_known=last > 1, caveat=caveat.format(since))
        return Span(self.snapshots[-1:], False, _NO_HISTORY)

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
    def additions(self) -> list[tuple[dt.date, int, int]]:
        """For each change of scope, how many stories it added less those it dropped: in all, and to existing epics."""
        scopes = (
            (day, Counter(story.epic for story in stories.values() if story.status is not Status.DROPPED))
            for day, stories in self.snapshots
        )
        return [
            (day, new.total() - old.total(), sum(new[epic] - old[epic] for epic in old.keys() & new.keys()))
            for (_, old), (day, new) in pairwise(scopes)
            if old != new
        ]

    def _count_until(self, day: dt.date) -> int:
        return max(bisect_right(self.snapshots, day, key=_DAY), 1) if day < self.latest else len(self.snapshots)


def make_timeline(brain: Brain, revisions: Revisions, other_days: Iterable[dt.date]) -> Timeline:
    """`other_days` are those on which anything happened outside the plan."""
    snapshots, today, _ = brain.past.replay
    # In a shallow clone, a single snapshot does not prove that the plan never changed.
    recorded = len(snapshots) > 1 or (bool(snapshots) and not brain.history.shallow)
    recorded_from = snapshots[0].day if recorded else None
    first = snapshots[0].stories if snapshots else today
    dates, as_of = _written_dates(brain, revisions, first)

    days = {*other_days, *(snapshot.day for snapshot in snapshots[1:])}
    days |= {day for pair in (*dates.values(), [as_of]) for day in pair if day}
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
    if not as_of:
        return Timeline(snapshots, sorted(days), recorded_from, from_the_start)
    # Files state no day for a reopening, so it counts as late as it can, and leaves the ended sprints alone.
    known = Snapshot(min(snapshots[0].day, latest), first)
    finished = {serial: first[serial]._replace(status=Status.DONE) for serial, (_, day) in dates.items() if day}
    stated = Snapshot(min(as_of, known.day), {**first, **finished})
    snapshots = [*_before_git(stated, dates), stated, *[known] * (stated.stories != first), *snapshots[1:]]
    lacks_starts = any(not dates[serial][0] for serial, story in first.items() if story.status in BEGUN)
    return Timeline(snapshots, sorted(days), recorded_from, from_the_start, stated.day, lacks_starts)


def _written_dates(brain: Brain, revisions: Revisions, first: Mapping[int, Story]) -> tuple[_Dates, dt.date | None]:
    """The dates of the first known plan, and the day that it speaks of. All or nothing, or counts would be wrong."""
    snapshots, today, _ = brain.past.replay
    records = {serial: brain.records[f"{Kind.STORY}/{story.id}"] for serial, story in today.items() if serial in first}
    if not brain.plan or not any(_date(record.meta, COMPLETED) for record in records.values()):
        return {}, None
    # Reopening a story, or finishing it again, may have changed its dates.
    later, known = [*(s.stories for s in snapshots[1:]), today], snapshots[0].day if snapshots else dt.date.max
    edited = {
        serial: record.source or ""
        for serial, record in records.items()
        if (status := first[serial].status) in BEGUN
        if (_date(record.meta, COMPLETED) or known) > known
        or any(serial in plan and plan[serial].status is not status for plan in later)
    }
    trackers = [path for path in brain.plan.paths if is_tracker(path)]
    old = revisions.first_versions(filter(None, (*edited.values(), *trackers)))
    dates: _Dates = {}
    for serial, story in first.items():
        source = old.get(edited.get(serial, ""))
        fields = records[serial].meta if serial in records else {}
        if source and (story.status is not Status.DONE or _date(source.fields, COMPLETED)):
            fields = source.fields
        # Agents write `completed:` when they hand a story over for review, which is not yet its finish.
        finished = _date(fields, COMPLETED) if story.status in BEGUN - {Status.REVIEW} else None
        if story.status is Status.DONE and not finished:
            return {}, None
        started = _date(fields, STARTED) if story.status in BEGUN else None
        dates[serial] = started and min(started, known), finished and min(finished, known)
    if not any(story.status is Status.DONE for story in first.values()):
        return {}, None
    updated = [last_updated(old[path]) if path in old else brain.plan.updated for path in trackers]
    as_of = max(day for pair in (*dates.values(), updated) for day in pair if day)
    return dates, min(as_of, known)


def _date(fields: Mapping[str, object], keys: Sequence[str]) -> dt.date | None:
    return next((parse_date(str(fields[key])) for key in keys if key in fields), None)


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
