"""Replays the plan files' history through the plan reader. Only ids and statuses come out, never old text."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind
from oxflow_brain.queries.readout.mainline import Version, commit_by_commit
from oxflow_brain.queries.readout.old_plan_files import State, states
from oxflow_brain.queries.readout.renumbering import Follower, Listed, Story
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.tree import may_read
from oxflow_brain.records.classify import Classifier
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import Reading
from oxflow_brain.records.plan.files import is_tracker
from oxflow_brain.records.plan.merge import gather, merge
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.plan.statuses import parse_status
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import GitError

_PLAN_NAME = re.compile(r"epic|stor(?:y|ies)|prd|backlog/|(?:^|/)(?:spec-)?\d{1,3}[a-z]?[-_.]\d", re.I)


class Step(NamedTuple):
    """What one day did to the plan."""

    day: dt.date
    changes: dict[int, Story | None]
    """By serial number. None for a story that left the plan."""


class Past(NamedTuple):
    steps: list[Step]
    today: dict[int, Story]
    """The stories in today's files, under the serial numbers that they have in `steps`."""


def read_past(brain: Brain, mainline: Sequence[Version], today: list[Listed]) -> Past:
    """The plan's history, with no steps if git fails."""
    try:
        return _replay(brain.settings, _plan_versions(brain, mainline) if today else [], today)
    except GitError:
        return Past([], Follower().follow(today))


def _plan_versions(brain: Brain, mainline: Sequence[Version]) -> list[Version]:
    """The first commit that has a plan file, then the end of each day on which one changed."""
    paths = {*(brain.plan.paths if brain.plan else ()), *_former_plan_files(brain)}

    def of_the_plan(versions: Sequence[Version]) -> list[Version]:
        kept = (v._replace(blobs={path: v.blobs[path] for path in v.blobs if path in paths}) for v in versions)
        return [version for version in kept if version.blobs]

    if not (days := of_the_plan(mainline)):
        return []
    first, *rest = of_the_plan(commit_by_commit(brain.root, days[0]))
    rest_of_day = [Version(first.day, {path: blob for v in rest for path, blob in v.blobs.items()})] * bool(rest)
    return [Version(day, blobs) for day, blobs, _ in (first, *rest_of_day, *days[1:])]


def _former_plan_files(brain: Brain) -> Iterator[str]:
    """The docs and deleted files whose name says that they may have been plans. What is private today stays unread."""
    places, docs = Classifier(brain.settings.folders), {doc.source for doc in brain.of_kind(Kind.DOC)}
    used = brain.plan.used if brain.plan else ()
    for path in brain.history.paths:
        if not is_plan_data(path):
            place = places.of(path) if _PLAN_NAME.search(path) and is_markdown(path) else None
            if not place or place.kind is not Kind.DOC:
                continue
        is_public = path in docs or (path in used and is_plan_data(path))
        if is_public or (may_read(path, brain.settings) and not os.path.lexists(brain.root / path)):
            yield path


def _replay(settings: Settings, versions: list[Version], today: list[Listed]) -> Past:
    follower, steps, before = Follower(), list[Step](), dict[int, Story]()
    for day, listed in _plans(settings, versions, today):
        stories = follower.follow(listed)
        changes = {serial: story for serial, story in stories.items() if before.get(serial) != story}
        steps.append(Step(day, {**changes, **dict.fromkeys(sorted(before.keys() - stories.keys()))}))
        before = stories
    return Past([step for step in steps if step.changes], follower.follow(today))


def _plans(settings: Settings, versions: list[Version], today: list[Listed]) -> Iterator[tuple[dt.date, list[Listed]]]:
    """The stories in scope after each version."""
    trackers = list(states(settings, [_only(version, tracker=True) for version in versions]))
    live = [[r for path, r in state.files.items() if r.entries and not names.is_archived(path)] for state in trackers]
    suffice = list(_trackers_suffice(trackers, live, len(today)))
    documents = states(settings, _put_off([_only(version, tracker=False) for version in versions], suffice))
    # Skip the days on which the tracker was broken or being moved, or its stories would seem to have been reopened.
    tracked = [index for index, found in enumerate(live) if found]
    gaps = set(range(tracked[0], tracked[-1])).difference(tracked) if tracked else set()
    listed: list[Listed] = []
    rows: dict[tuple[str, int], int] = {}  # Where in `listed` each story is that one line of a tracker describes.
    before: Mapping[str, Reading] = {}
    for index, others in enumerate(documents):
        files, edits = trackers[index]
        if suffice[index] and rows and edits is not None and all(place in rows for place in edits):
            listed = listed.copy()
            for place, status in edits.items():
                listed[rows[place]] = listed[rows[place]]._replace(status=status)
        elif index not in gaps and (files := files if suffice[index] else others.files | files) != before:
            items = merge(gather(files.values())[0])
            stories = {id_: item for (kind, id_), item in items.items() if kind is Kind.STORY and item.tracked}
            listed = [Listed(id_, item.name, item.status, item.epic) for id_, item in stories.items()]
            sources = enumerate(item.entries for item in stories.values() if suffice[index])
            rows = {(entries[0].path, entries[0].line): row for row, entries in sources if len(entries) == 1}
        else:
            continue
        before = files
        if listed:  # A plan is empty while its files are being moved between folders.
            yield versions[index].day, listed


def _trackers_suffice(trackers: Sequence[State], live: Sequence[Sequence[Reading]], today: int) -> Iterator[bool]:
    """For each version, whether trackers give every story's scope, status and name, so that no document need be read.

    That is never so beside a second plan that has no tracker, so they must also account for all of today's stories.
    """
    listed = sum(e.kind is Kind.STORY for state in trackers[-1:] for r in state.files.values() for e in r.entries)
    enough = False
    for state, found in zip(trackers, live, strict=True):
        unchanged = enough and state.edits is not None
        yield (enough := unchanged or (today <= listed and bool(found) and all(map(_says_it_all, found))))


def _says_it_all(tracker: Reading) -> bool:
    return all(
        e.kind is not Kind.STORY or (e.title and e.status and parse_status(e.status.text)) for e in tracker.entries
    )


def _only(version: Version, *, tracker: bool) -> dict[str, str | None]:
    return {path: blob for path, blob in version.blobs.items() if is_tracker(path) == tracker}


def _put_off(changes: list[dict[str, str | None]], skipped: Sequence[bool]) -> list[dict[str, str | None]]:
    """Moves the changes of each skipped version to the next one that is read."""
    moved, waiting = [], dict[str, str | None]()
    for blobs, is_skipped in zip(changes, skipped, strict=True):
        waiting |= blobs
        moved.append({} if is_skipped else waiting)
        waiting = waiting if is_skipped else {}
    return moved
