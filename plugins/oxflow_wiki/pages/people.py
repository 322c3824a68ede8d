"""What a person has been working on. Nothing here compares people."""

from __future__ import annotations

import datetime as dt
import posixpath
from collections import Counter
from itertools import chain, filterfalse
from typing import Any

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.attention import Owners, follow_ups_in, has_left, left_on
from oxflow_brain.queries.commits import How
from oxflow_brain.queries.related_work import smaller_decisions
from oxflow_wiki.pages.progress import is_over
from oxflow_wiki.site import Site

_RECENT_RECAPS = 30
_RECENT_COMMITS = 10
_SHOWN = 10


def activity(brain: Brain, dev: Record) -> dict[str, Any]:
    newest_first = brain.sources(dev, Relation.AUTHORED_BY)[::-1]
    by_kind = {kind: own for kind in Kind if (own := [record for record in newest_first if record.kind is kind])}
    recaps = by_kind.get(Kind.SESSION, [])[:_RECENT_RECAPS]
    return {
        "authored": {kind: (records[:_SHOWN], len(records)) for kind, records in by_kind.items()},
        "has_left": has_left(dev),
        "left_on": left_on(dev),
        "smaller": [decision for decision in smaller_decisions(brain) if dev.id in decision.passage.authors],
        "areas": _areas(recaps),
        "follow_ups": [found for found in follow_ups_in(brain) if found[1] in recaps[:5]][:_SHOWN],
    }


def working_on(site: Site, dev: Record) -> list[Record]:
    """A person's unfinished stories, then those of their last few recaps and commits. Failing those, epics."""
    brain, commits = site.brain, site.commits
    recaps = brain.sources(dev, Relation.AUTHORED_BY, Kind.SESSION)[:-4:-1]
    work = [(recap.date, brain.targets(recap, Relation.WORKED_ON)) for recap in recaps]
    for commit in commits.by(dev.id)[:_RECENT_COMMITS]:
        items = [record for record, tie in commit.ties.items() if tie.how is not How.MENTIONED]
        work.append((commits.show(commit).date, [item for item in items if item.kind in (Kind.STORY, Kind.EPIC)]))
    work.sort(key=lambda pair: pair[0] or dt.date.min, reverse=True)
    own = Owners(brain).started_by(dev.id)
    latest = sorted(dict.fromkeys(chain(own, *(items for _, items in work))), key=is_over)
    return ([item for item in latest if item.kind is Kind.STORY] or latest)[: max(3, len(own))]


def most_recently_active(site: Site) -> list[Record]:
    """Everybody who is on the team, by the date of the last thing that they wrote or committed."""
    brain, commits = site.brain, site.commits

    def last_active(dev: Record) -> dt.date:
        written = (brain.records[link.source] for link in brain.incoming(dev) if link.relation is Relation.AUTHORED_BY)
        days = [*(record.date for record in written), *(commits.show(last).date for last in commits.by(dev.id)[:1])]
        return max(filter(None, days), default=dt.date.min)

    return sorted(filterfalse(has_left, brain.of_kind(Kind.DEV)), key=last_active, reverse=True)


def _areas(recaps: list[Record]) -> list[str]:
    """The folders that most of these recaps touched, two levels deep."""
    folders = ({"/".join(posixpath.dirname(path).split("/")[:2]) for path in recap.files} for recap in recaps)
    counts = Counter(folder for touched in folders for folder in sorted(touched) if folder)
    return [folder for folder, _ in counts.most_common(8)]
