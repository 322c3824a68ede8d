"""The plan's past, out of git. Nothing is read until someone asks."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.history import History
from oxflow_brain.records.past.mainline import Version, read_mainline
from oxflow_brain.records.past.renumbering import Listed, Story, StoryMatcher
from oxflow_brain.records.past.replay import replay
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
        root, head = self._settings.docs_root, self._history.head
        return read_mainline(root, head, (*self._settings.code.trunks, checked_out(root) or "")) if head else []

    @cached_property
    def stories(self) -> tuple[list[Snapshot], Mapping[int, Story]]:
        """The plan after each change, none if git fails, and then today's stories under the same serial numbers."""
        stories = [record for record in self._records if record.kind is Kind.STORY and record.tracked]
        if not (plan := self._plan) or not stories:
            return [], {}
        docs, matcher = {record.source for record in self._records if record.kind is Kind.DOC}, StoryMatcher()
        try:
            plans = replay(self._settings, self.mainline, plan, docs, len(stories))
            snapshots = [Snapshot(day, matcher.follow(listed)) for day, listed in plans]
        except GitError:
            snapshots = []
        today = matcher.follow(
            [Listed(s.id, plan.names.get(s.id, ""), s.status or Status.BACKLOG, plan.epics.get(s.id)) for s in stories]
        )
        snapshots = _without_private(snapshots, today, plan.hidden) if plan.hidden else snapshots
        return [next(same) for stories, same in groupby(snapshots, key=attrgetter("stories")) if stories], today


def _without_private(snapshots: list[Snapshot], today: Mapping[int, Story], hidden: Set[Key]) -> list[Snapshot]:
    """Remove the stories that are private today from every past snapshot too, whatever their numbers were."""
    last_seen = {serial: story for _, stories in snapshots for serial, story in stories.items() if serial not in today}
    private = {n for n, s in last_seen.items() if (Kind.STORY, s.id) in hidden or (Kind.EPIC, s.epic_id) in hidden}
    return [Snapshot(day, {n: s for n, s in stories.items() if n not in private}) for day, stories in snapshots]
