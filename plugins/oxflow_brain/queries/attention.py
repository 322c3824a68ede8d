"""What waits for someone, and for whom: blocked and stalled stories, concerns, proposed decisions and follow-ups."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import WORK, Kind, Record, Status
from oxflow_brain.queries.owners import Owners
from oxflow_brain.queries.readout import Sprints
from oxflow_brain.queries.readout.progress import why_blocked
from oxflow_brain.queries.related_work import behind
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.records.statuses import CLOSED

STALLED_AFTER = dt.timedelta(days=10)
STALE_AFTER = dt.timedelta(days=30)

_LATEST = 12
_WORD = re.compile(r"[^\W_]+")


class Waiting(NamedTuple):
    text: str
    source: Record
    owners: tuple[str, ...]
    """Handles."""
    since: dt.date | None
    note: str = ""
    left_by: tuple[str, ...] = ()
    """Its owners, where all of them have left the team."""


def waiting(brain: Brain, sprints: Sprints) -> dict[str, list[Waiting]]:
    """Each group by its key. What has waited longest comes first, except among the stale, where it matters least."""
    today, owners = sprints.timeline.latest, Owners(brain)
    follow_ups = [Waiting(text, r, owners.of_follow_up(text, r), r.date) for text, r in follow_ups_in(brain)]
    groups = {
        "blocked": list(_blocked(brain, sprints)),
        "stalled": [_story(brain, story, since) for story, since in stalled(brain, today)],
        "concerns": list(_concerns(brain, sprints)),
        "decisions": [
            Waiting(decision.title, decision, decision.authors, decision.date)
            for decision in brain.of_kind(Kind.DECISION)
            if decision.status is Status.PROPOSED
        ],
        "follow-ups": [each for each in follow_ups if not is_stale(each.source, today)],
    }
    listed = {each.source for each in (*groups["blocked"], *groups["stalled"])}
    open_stories = (s for s in brain.of_kind(Kind.STORY) if s.status not in CLOSED)
    others = [_story(brain, story, None) for story in open_stories if owners.gone and story not in listed]
    groups = {key: [_without_leavers(each, owners.gone) for each in group] for key, group in groups.items()}
    candidates = chain(*groups.values(), (_without_leavers(each, owners.gone) for each in others))
    groups = {"unowned": [each for each in candidates if each.left_by]} | {
        key: [each for each in group if key == "blocked" or not each.left_by] for key, group in groups.items()
    }
    oldest_first = {key: sorted(group, key=lambda each: each.since or today) for key, group in groups.items()}
    stale = (each for each in follow_ups if is_stale(each.source, today))
    return oldest_first | {"stale": [_without_leavers(each, owners.gone) for each in stale]}


def stalled(brain: Brain, today: dt.date | None) -> Iterator[tuple[Record, dt.date | None]]:
    """The stories in progress with no recent recap, each with the day of its last."""
    first_recap = min((recap.date for recap in brain.of_kind(Kind.SESSION) if recap.date), default=None)
    if not first_recap or not today:
        return
    for story in brain.of_kind(Kind.STORY):
        if story.status is Status.IN_PROGRESS and story.tracked:
            last = max((r.date for r in behind(brain, story, Kind.SESSION) if r.date), default=None)
            if today - (last or first_recap) >= STALLED_AFTER:
                yield story, last


@lru_cache(maxsize=1)  # Each person's page asks.
def follow_ups_in(brain: Brain) -> list[tuple[str, Record]]:
    return open_follow_ups(record for kind in WORK for record in brain.of_kind(kind))


def _blocked(brain: Brain, sprints: Sprints) -> Iterator[Waiting]:
    changed = {change.story: change.day for change in sprints.timeline.changes}
    for serial, story in sprints.timeline.today.items():
        if story.status is Status.BLOCKED:
            record = brain.records[f"{Kind.STORY}/{story.id}"]
            # Where the plan's history does not show the block, it began with the last work on the story.
            last_work = max((r.date for r in behind(brain, record, Kind.SESSION) if r.date), default=None)
            since = None if sprints.timeline.files_until else changed.get(serial)
            yield _story(brain, record, since or last_work or record.date)._replace(note=why_blocked(record))


def _story(brain: Brain, story: Record, since: dt.date | None) -> Waiting:
    return Waiting(story.title, story, Owners(brain).of_story(story), since)


def _concerns(brain: Brain, sprints: Sprints) -> Iterator[Waiting]:
    for line in sprints.open_concerns():
        if review := line.record:
            since = sprints.open_since(line)
            yield Waiting(line.text, review, Owners(brain).of_work(review), since, line.note.capitalize())


def _without_leavers(each: Waiting, gone: Set[str]) -> Waiting:
    if staying := tuple(handle for handle in each.owners if handle not in gone):
        return each._replace(owners=staying)
    return each._replace(owners=(), left_by=each.owners)


def open_follow_ups(records: Iterable[Record]) -> list[tuple[str, Record]]:
    """Each open follow-up once, with the latest record that lists it, newest first.

    One ends when its box is ticked, or when a later record lists it with a ticked box. So a recap can close one
    without editing a teammate's file.
    """
    listed: dict[tuple[str, ...], tuple[str, Record]] = {}
    ticked_on: dict[tuple[str, ...], dt.date] = {}
    for record in sorted(records, key=time_order):
        for text, is_done, _ in record.follow_ups:
            listed.pop(key := tuple(_WORD.findall(text.casefold())), None)
            # The order of one day's records is often unknown, so a tick holds for all of its day.
            if is_done:
                ticked_on[key] = record.date or dt.date.min
            elif ticked_on.get(key) != (record.date or dt.date.min):
                listed[key] = text, record
    return sorted(listed.values(), key=lambda found: time_order(found[1]), reverse=True)


def open_before(brain: Brain, session_id: str, day: dt.date, branch: str | None) -> list[str]:
    """What a chat, begun on `day`, could have closed: those of its branch, then those of the team's latest recaps."""
    repo = this_repo(brain.settings)
    work = (record for kind in WORK for record in brain.of_kind(kind) if record.belongs_to(repo))
    earlier = sorted(
        (r for r in work if (r.date or day) <= day and r.meta.get("session_id") != session_id), key=time_order
    )
    near = {*earlier[-_LATEST:], *(record for record in earlier if branch in record.branches)}
    found = sorted(open_follow_ups(earlier), key=lambda pair: branch not in pair[1].branches)
    return [text for text, record in found if record in near and not is_stale(record, earlier[-1].date)]


def is_stale(record: Record, today: dt.date | None) -> bool:
    """Whether a record's follow-ups are too old to be likely to hold. `today` is the day of the latest activity."""
    return bool(record.date and today and today - record.date > STALE_AFTER)
