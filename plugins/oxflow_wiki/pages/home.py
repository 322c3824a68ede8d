"""The front page: what the project is, where to start, and what is new."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse
from typing import Any

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.kinds import Trait
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.owners import has_left
from oxflow_brain.queries.related_work import behind
from oxflow_brain.records.statuses import BEGUN, CLOSED
from oxflow_brain.settings import FILE_NAME
from oxflow_wiki.pages.lists import newest_first, reading_order
from oxflow_wiki.pages.related import progress, working_on
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Output, Page
from oxflow_wiki.site.overview import for_stakeholders

_PEOPLE = 6


def outputs(site: Site) -> Iterator[Output]:
    context = partial(_context, site)
    yield Page(routes.HOME, "Home", "home.html", context, wide=True, description=_purpose(site))


def _purpose(site: Site) -> str:
    return site.overview.purpose if site.for_team else for_stakeholders(site.team_brain)


def _first(brain: Brain, kind: Kind, most: int = 5) -> list[Record]:
    """The newest few. Documents with no dates have no newest, so there it is those nearest the root."""
    records = newest_first(brain, kind)
    if Trait.NESTED not in kind.spec.traits:
        return records[:most]
    # `prd.md` stands for the parts that it was split into, in `prd/`.
    split = {record.id for record in records if f"{record.key}/index" in brain.records}
    records = [record for record in records if record.id.rpartition("/")[0] not in split]
    if not any(record.date for record in records):
        records.sort(key=lambda record: (record.id.count("/"), reading_order(record)))
    return records[:most]


def _counts(record: Record) -> bool:
    """The plan's size is the read-out's: without what was dropped, or what the tracker leaves out."""
    return record.kind not in (Kind.EPIC, Kind.STORY) or (record.tracked and record.status is not Status.DROPPED)


def _current(items: list[Record]) -> list[Record]:
    """What is unfinished, or else what was finished last."""
    return [item for item in items if item.status not in CLOSED] or items[:1]


def _context(site: Site) -> dict[str, Any]:
    brain = site.brain
    latest = {kind: _first(brain, kind) for kind in (Kind.SESSION, Kind.REVIEW, Kind.DECISION)}
    if not any(latest.values()):
        latest = {kind: _first(brain, kind) for kind in (Kind.KNOWLEDGE, Kind.RESEARCH, Kind.DOC)}
    # Where a decision log is all there is, a card would only repeat the list below it.
    is_a_log = not brain.of_kind(Kind.EPIC) and [kind for kind in latest if latest[kind]] == [Kind.DECISION]
    if is_a_log:
        latest = {Kind.DECISION: _first(brain, Kind.DECISION, 10)}
    finished = [epic for epic in reversed(brain.of_kind(Kind.EPIC)) if _counts(epic)]
    open_stories = [story for story in brain.of_kind(Kind.STORY) if story.status not in CLOSED]
    left = _unfinished(brain)
    begun = [epic for epic in left if _has_begun(brain, epic)]
    team = _most_recently_active(site)
    return {
        "is_a_log": is_a_log,
        "is_finished": not left,
        "untracked": [story for story in open_stories if not story.tracked],
        "loose": [s for s in open_stories if s.tracked and not brain.targets(s, Relation.PART_OF)],
        "purpose": _purpose(site),
        "counts": {kind: count for kind in Kind if (count := sum(map(_counts, brain.of_kind(kind))))},
        "in_force": sorted(brain.decisions_in_force(), key=time_order, reverse=True),
        "epics": [progress(brain, epic) for epic in begun or left or finished],
        "has_begun": bool(begun),
        "not_begun": len(left) - len(begun) if begun else 0,
        "team": [(dev, _current(working_on(site, dev))) for dev in team[:_PEOPLE]],
        "others": len(team[_PEOPLE:]),
        "is_set_up": (brain.root / FILE_NAME).is_file(),
        "latest": {kind: records for kind, records in latest.items() if records},
        "is_new": all(record.kind in (Kind.DOC, Kind.DEV) for record in brain.records.values()),
    }


def _unfinished(brain: Brain) -> list[Record]:
    """By their stories: a tracker may keep an epic open until its retrospective, or close it with a story blocked."""
    epics = (progress(brain, e) for e in brain.of_kind(Kind.EPIC) if e.tracked and e.status is not Status.DROPPED)
    return [it.epic for it in epics if (it.done < it.total if it.total else it.epic.status not in CLOSED)]


def _has_begun(brain: Brain, epic: Record) -> bool:
    """By its stories and recaps: a tracker may say so of an epic whose stories have not started."""
    items = brain.stories(epic) or [epic]
    return any(item.status in BEGUN for item in items) or bool(behind(brain, epic, Kind.SESSION))


def _most_recently_active(site: Site) -> list[Record]:
    """Everybody who is on the team, by the date of the last thing that they wrote or committed."""
    brain, commits = site.brain, site.commits

    def last_active(dev: Record) -> dt.date:
        written = (brain.records[link.source] for link in brain.incoming(dev) if link.relation is Relation.AUTHORED_BY)
        days = [*(record.date for record in written), *(commits.show(last).date for last in commits.by(dev.id)[:1])]
        return max(filter(None, days), default=dt.date.min)

    return sorted(filterfalse(has_left, brain.of_kind(Kind.DEV)), key=last_active, reverse=True)
