"""The plan's past: its files' history, replayed through the plan reader when someone first asks.

Only ids and statuses come out of that, never old text.
"""

from __future__ import annotations

import datetime as dt
import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from oxflow_brain.model import EVENTS, Kind, Record, Status
from oxflow_brain.reading.files import read_bytes
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import may_read
from oxflow_brain.records.classify import Classifier
from oxflow_brain.records.past.mainline import Version, commit_by_commit, contents, read_mainline
from oxflow_brain.records.past.periods import sprint_of_note
from oxflow_brain.records.past.renumbering import Listed, Story, StoryMatcher
from oxflow_brain.records.plan.entries import NOTHING, PlanEntry, PlanReading
from oxflow_brain.records.plan.files import is_tracker, read_entries
from oxflow_brain.records.plan.merge import Key, gather, merge
from oxflow_brain.records.plan.names import is_archived, is_plan_data
from oxflow_brain.records.plan.reader import Plan
from oxflow_brain.records.statuses import parse_status
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import GitError

_PLAN_NAME = re.compile(r"epic|stor(?:y|ies)|prd|backlog/|(?:^|/)(?:spec-)?\d{1,3}[a-z]?[-_.]\d", re.I)
_ROW = re.compile(rb"(\s*[\w.-]+: +)([\w-]+)\s*(?:#[^<]*)?")
_UPDATED = re.compile(rb"#? ?(?:last[_-]updated|generated):[^<]*")

_Files = Mapping[str, bytes]
_Rows = Mapping[tuple[str, int], int]
"""Where in a list of stories each one is that a single line of a tracker describes, by that line's path and number."""


class Snapshot(NamedTuple):
    """The plan at the end of a day."""

    day: dt.date
    stories: Mapping[int, Story]
    """By serial number."""


class Replay(NamedTuple):
    snapshots: list[Snapshot]
    """The plan after each change. Empty if git fails."""
    today: Mapping[int, Story]
    """Under the same serial numbers."""
    numberings: list[tuple[dt.date, Mapping[str, int]]]
    """From each day on: the serial number of each story's and epic's key."""


class Past:
    def __init__(self, settings: Settings, history: History, plan: Plan | None, records: Collection[Record]) -> None:
        self._settings, self._history, self._plan, self._records = settings, history, plan, records

    @cached_property
    def mainline(self) -> list[Version]:
        return read_mainline(self._settings, self._history)

    def read(self, files: Sequence[tuple[str, str]]) -> list[Source | None]:
        """Old versions of files, by path and blob. Their text may be private by now, so none of it may be shown.

        None for one that was private then, and for all of them if git fails.
        """
        try:
            found = zip(files, contents(self._history, files), strict=True)
            return [read_bytes(path, data, self._settings) for (path, _), data in found]
        except GitError:
            return [None] * len(files)

    def day_of(self, record: Record | None) -> dt.date:
        """The day whose story and epic numbers a record uses. A page that is kept up to date uses today's."""
        if not record:
            return dt.date.max
        day = record.date if record.kind in EVENTS else None
        if not (changes := self._history.changes(record.source or "")):
            return day or dt.date.max
        edits = [version.date for version in changes]
        if sprint := sprint_of_note(record, self._settings.sprint):
            day = max((edit for edit in edits if edit <= sprint.end), default=edits[-1])
        # A file that was edited along with a renumbering has had its numbers replaced.
        return max([day, *self._renumbered_on.intersection(edits[:-1])]) if day else dt.date.max

    def serial(self, key: str, day: dt.date = dt.date.max) -> int | None:
        """Of the story or epic that had a key at the end of a day, or else of the first that got it afterwards."""
        numberings = self.replay.numberings
        first = max(bisect_right(numberings, day, key=itemgetter(0)) - 1, 0)
        return next((numbers[key] for _, numbers in numberings[first:] if key in numbers), None)

    def key_today(self, key: str, day: dt.date) -> str:
        """What a key of that day is now. Empty if its story has left the plan, and another has taken the number."""
        if day == dt.date.max or not self._renumbered_on or not (serial := self.serial(key, day)):
            return key
        return self._keys.get(serial) or ("" if self.serial(key) else key)

    @cached_property
    def _keys(self) -> dict[int, str]:
        return {serial: key for _, numbers in self.replay.numberings[-1:] for key, serial in numbers.items()}

    @cached_property
    def _renumbered_on(self) -> set[dt.date]:
        days, keys, serials = set[dt.date](), dict[int, str](), dict[str, int]()
        for day, numbers in self.replay.numberings:
            if any(keys.get(n, key) != key or serials.get(key, n) != n for key, n in numbers.items()):
                days.add(day)
            keys |= {serial: key for key, serial in numbers.items()}
            serials |= numbers
        return days

    @cached_property
    def replay(self) -> Replay:
        stories = [record for record in self._records if record.kind is Kind.STORY and record.tracked]
        if not (plan := self._plan) or not stories:
            return Replay([], {}, [])
        matcher = StoryMatcher()
        snapshots, numberings = list[Snapshot](), list[tuple[dt.date, Mapping[str, int]]]()
        try:
            for day, listed in _plans_over_time(self._settings, self._history, self.mainline, plan, self._records):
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
        return Replay(changed, today, numberings)


def _without_private(snapshots: list[Snapshot], today: Mapping[int, Story], hidden: Set[Key]) -> list[Snapshot]:
    """Remove the stories that are private today from every past snapshot too, whatever their numbers were."""
    last_seen = {serial: story for _, stories in snapshots for serial, story in stories.items() if serial not in today}
    private = {n for n, s in last_seen.items() if (Kind.STORY, s.id) in hidden or (Kind.EPIC, s.epic_id) in hidden}
    return [Snapshot(day, {n: s for n, s in stories.items() if n not in private}) for day, stories in snapshots]


def _plans_over_time(
    settings: Settings, history: History, mainline: Sequence[Version], plan: Plan, records: Collection[Record]
) -> Iterator[tuple[dt.date, list[Listed]]]:
    """The stories in scope after each change. Documents are read only where the trackers do not say it all."""
    docs = {record.source for record in records if record.kind is Kind.DOC}
    today = sum(record.kind is Kind.STORY and record.tracked for record in records)
    paths = {*plan.paths, *_former_plan_files(settings, {path for v in mainline for path in v.blobs}, plan, docs)}
    versions = _plan_versions(history, mainline, paths)
    changes = list(_contents(history, [_only(version, tracker=True) for version in versions]))
    trackers = list(_replay_trackers(settings, changes, today))
    documents = _contents(history, _defer_changes(versions, [bool(listed) for _, listed in trackers]))
    # Skip the days on which the tracker was broken or being moved, or its stories would seem to have been reopened.
    tracked = [index for index, (readings, _) in enumerate(trackers) if _live(readings)]
    gaps = set(range(tracked[0], tracked[-1])).difference(tracked) if tracked else set()
    others: dict[str, PlanReading] = {}
    for index, ((readings, listed), changed) in enumerate(zip(trackers, documents, strict=True)):
        others |= _read(settings, changed)
        # A plan is empty while its files are being moved between folders.
        if index not in gaps and (listed := listed or _stories((others | readings).values())[0]):
            yield versions[index].day, listed


def _plan_versions(history: History, mainline: Sequence[Version], paths: Collection[str]) -> list[Version]:
    """The first commit that has a plan file, then the end of each day on which one changed."""

    def of_the_plan(versions: Sequence[Version]) -> list[Version]:
        kept = (v._replace(blobs={path: v.blobs[path] for path in v.blobs if path in paths}) for v in versions)
        return [version for version in kept if version.blobs]

    if not (days := of_the_plan(mainline)):
        return []
    first, *rest = of_the_plan(commit_by_commit(days[0], history)) or days[:1]
    rest_of_day = [Version(first.day, {path: blob for v in rest for path, blob in v.blobs.items()})] * bool(rest)
    return [first, *rest_of_day, *days[1:]]


def _former_plan_files(settings: Settings, paths: set[str], plan: Plan, docs: Collection[str | None]) -> Iterator[str]:
    """The docs and deleted files whose name says that they may have been plans. What is private today stays unread."""
    places = Classifier(settings.folders)
    for path in paths:
        if is_plan_data(path) or (_PLAN_NAME.search(path) and (place := places.of(path)) and place.kind is Kind.DOC):
            is_public = path in docs or (path in plan.used and is_plan_data(path))
            if is_public or (may_read(path, settings) and not os.path.lexists(settings.file(path))):
                yield path


def _replay_trackers(
    settings: Settings, changes: Sequence[_Files], today: int
) -> Iterator[tuple[dict[str, PlanReading], list[Listed]]]:
    """After each change: the trackers as last parsed, and their stories if they give every status and name.

    They never do beside a second plan that has no tracker, so they must also account for the stories of `today`.
    """
    newest = _read(settings, {path: data for files in changes for path, data in files.items()})
    is_whole_plan = today <= sum(e.kind is Kind.STORY for reading in newest.values() for e in reading.entries)
    texts, unparsed, readings = dict[str, bytes](), dict[str, bytes](), dict[str, PlanReading]()
    listed: list[Listed] = []
    rows: _Rows = {}
    for files in changes:
        unparsed |= files
        if not (listed := listed and _patched(listed, rows, texts, files)):
            readings, unparsed = readings | _read(settings, unparsed), {}
            if is_whole_plan and (live := _live(readings)) and all(map(_says_it_all, live)):
                listed, rows = _stories(readings.values())
        texts |= files
        yield readings, listed


def _patched(listed: list[Listed], rows: _Rows, old: _Files, new: _Files) -> list[Listed]:
    """Most days only change statuses, which needs no parsing. Empty if anything else changed."""
    listed = listed.copy()
    for path, data in new.items():
        before, after = old.get(path, b"").split(b"\n"), data.split(b"\n")
        if len(before) != len(after):
            return []
        for line, (a, b) in enumerate(zip(before, after, strict=True), 1):
            if a == b or (_UPDATED.fullmatch(a) and _UPDATED.fullmatch(b)):
                continue
            was, now, row = _ROW.fullmatch(a), _ROW.fullmatch(b), rows.get((path, line))
            status = parse_status(now[2].decode()) if was and now and was[1] == now[1] else None
            # A dropped row gives way to another with its number, which only the reader can weigh.
            if row is None or not status or Status.DROPPED in (listed[row].status, status):
                return []
            listed[row] = listed[row]._replace(status=status)
    return listed


def _stories(readings: Iterable[PlanReading]) -> tuple[list[Listed], _Rows]:
    items = merge(gather(readings)[0])
    stories = {id_: item for (kind, id_), item in items.items() if kind is Kind.STORY and item.tracked}
    sources = enumerate(item.entries for item in stories.values())
    rows = {(entries[0].path, entries[0].line): row for row, entries in sources if len(entries) == 1}
    return [Listed(id_, item.name, item.status, item.epic) for id_, item in stories.items()], rows


def _live(trackers: Mapping[str, PlanReading]) -> list[PlanEntry]:
    return [entry for path, reading in trackers.items() if not is_archived(path) for entry in reading.entries]


def _says_it_all(entry: PlanEntry) -> bool:
    return entry.kind is not Kind.STORY or bool(entry.title and entry.status and parse_status(entry.status.text))


def _only(version: Version, *, tracker: bool) -> dict[str, str | None]:
    return {path: blob for path, blob in version.blobs.items() if is_tracker(path) == tracker}


def _defer_changes(versions: Sequence[Version], skipped: Sequence[bool]) -> list[dict[str, str | None]]:
    """The documents that each version changed, with those of a skipped version moved to the next one that is read."""
    moved, waiting = [], dict[str, str | None]()
    for version, is_skipped in zip(versions, skipped, strict=True):
        waiting |= _only(version, tracker=False)
        moved.append({} if is_skipped else waiting)
        waiting = waiting if is_skipped else {}
    return moved


def _contents(history: History, changes: Sequence[Mapping[str, str | None]]) -> Iterator[_Files]:
    """A deleted file is empty."""
    data = contents(history, [(path, blob) for blobs in changes for path, blob in blobs.items() if blob])
    return ({path: next(data) if blob else b"" for path, blob in blobs.items()} for blobs in changes)


def _read(settings: Settings, files: _Files) -> dict[str, PlanReading]:
    sources = {path: read_bytes(path, data, settings) if data else None for path, data in files.items()}
    return {path: read_entries(source) if source else NOTHING for path, source in sources.items()}
