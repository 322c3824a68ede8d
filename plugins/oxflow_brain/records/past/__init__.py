"""The plan's past, out of git. Nothing is read until someone asks."""

from __future__ import annotations

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from oxflow_brain.model import EVENTS, Kind, Record, Status
from oxflow_brain.reading.history import History
from oxflow_brain.records.past.mainline import Version, read_mainline
from oxflow_brain.records.past.periods import sprint_of_note
from oxflow_brain.records.past.renumbering import Listed, Story, StoryMatcher
from oxflow_brain.records.past.replay import plans_over_time
from oxflow_brain.records.plan.merge import Key
from oxflow_brain.records.plan.reader import Plan
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import GitError


class Snapshot(NamedTuple):
    """The plan at the end of a day."""

    day: dt.date
    stories: Mapping[int, Story]
    """By serial number."""


class Past:
    def __init__(self, settings: Settings, history: History, plan: Plan | None, records: Iterable[Record]) -> None:
        self._settings, self._history, self._plan, self._records = settings, history, plan, records

    @cached_property
    def mainline(self) -> list[Version]:
        return read_mainline(self._settings, self._history)

    @property
    def stories(self) -> tuple[list[Snapshot], Mapping[int, Story]]:
        """The plan after each change, none if git fails, and then today's stories under the same serial numbers."""
        return self._replayed[:2]

    def day_of(self, record: Record | None) -> dt.date:
        """The day whose story and epic numbers a record uses. A page that is kept up to date uses today's."""
        if not record:
            return dt.date.max
        edits = [version.date for version in self._history.changes(record.source or "")]
        day = record.date if record.kind in EVENTS else None
        if edits and (sprint := sprint_of_note(record, self._settings.sprint)):
            day = max((edit for edit in edits if edit <= sprint.end), default=edits[-1])
        # A file that was edited along with a renumbering has had its numbers replaced.
        return max([day, *self._renumbered_on.intersection(edits[:-1])]) if day else dt.date.max

    def serial(self, key: str, day: dt.date = dt.date.max) -> int | None:
        """Of the story or epic that had a key at the end of a day, or else of the first that got it afterwards."""
        numberings = self._replayed[2]
        first = max(bisect_right(numberings, day, key=itemgetter(0)) - 1, 0)
        return next((numbers[key] for _, numbers in numberings[first:] if key in numbers), None)

    def key_today(self, key: str, day: dt.date) -> str:
        """What a key of that day is now. Empty if its story has left the plan, and another has taken the number."""
        if day == dt.date.max or not self._renumbered_on or not (serial := self.serial(key, day)):
            return key
        return self._keys.get(serial) or ("" if self.serial(key) else key)

    @cached_property
    def _keys(self) -> dict[int, str]:
        return {serial: key for _, numbers in self._replayed[2][-1:] for key, serial in numbers.items()}

    @cached_property
    def _renumbered_on(self) -> set[dt.date]:
        days, keys, serials = set[dt.date](), dict[int, str](), dict[str, int]()
        for day, numbers in self._replayed[2]:
            if any(keys.get(n, key) != key or serials.get(key, n) != n for key, n in numbers.items()):
                days.add(day)
            keys |= {serial: key for key, serial in numbers.items()}
            serials |= numbers
        return days

    @cached_property
    def _replayed(self) -> tuple[list[Snapshot], Mapping[int, Story], list[tuple[dt.date, Mapping[str, int]]]]:
        stories = [record for record in self._records if record.kind is Kind.STORY and record.tracked]
        if not (plan := self._plan) or not stories:
            return [], {}, []
        docs, matcher = {record.source for record in self._records if record.kind is Kind.DOC}, StoryMatcher()
        snapshots, numberings = list[Snapshot](), list[tuple[dt.date, Mapping[str, int]]]()
        try:
            for day, listed in plans_over_time(self._settings, self._history, self.mainline, plan, docs, len(stories)):
                snapshots.append(Snapshot(day, matcher.follow(listed)))
                numberings += [(day, matcher.numbers)] * (not numberings or numberings[-1][1] is not matcher.numbers)
        except GitError:
            snapshots, numberings = [], []
        today = matcher.follow(
            [Listed(s.id, plan.names.get(s.id, ""), s.status or Status.BACKLOG, plan.epics.get(s.id)) for s in stories]
        )
        # What is not committed yet comes after everything that is.
        last = self.mainline[-1].day if self.mainline else dt.date.min
        numberings.append((last + dt.timedelta(last < dt.date.max), matcher.numbers))
        snapshots = _without_private(snapshots, today, plan.hidden) if plan.hidden else snapshots
        changed = [next(same) for stories, same in groupby(snapshots, key=attrgetter("stories")) if stories]
        return changed, today, numberings


def _without_private(snapshots: list[Snapshot], today: Mapping[int, Story], hidden: Set[Key]) -> list[Snapshot]:
    """Remove the stories that are private today from every past snapshot too, whatever their numbers were."""
    last_seen = {serial: story for _, stories in snapshots for serial, story in stories.items() if serial not in today}
    private = {n for n, s in last_seen.items() if (Kind.STORY, s.id) in hidden or (Kind.EPIC, s.epic_id) in hidden}
    return [Snapshot(day, {n: s for n, s in stories.items() if n not in private}) for day, stories in snapshots]
