"""A read-out's lists of decisions made, and of work that belongs to no story."""

from __future__ import annotations

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.markdown import shorten
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.readout.model import Line
from oxflow_brain.queries.readout.timeline import Timeline
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.records.past.periods import period_of
from oxflow_brain.records.plan.names import NUMBER, to_id
from oxflow_brain.records.statuses import read_status
from oxflow_brain.support.text import counted

_HASH = r"(?:[Cc]ommit )?(?<![\w.-])(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}(?![\w-])"
_COMMIT = re.compile(rf"(\s?\({_HASH}\))|{_HASH}")
_STORY_ID = re.compile(rf"(?<![a-z0-9]){NUMBER}[-_.]{NUMBER}(?![a-z0-9])")
_HEX = re.compile("[0-9a-f]{7}")


def plain(text: str, limit: int = 200) -> str:
    """A quote on one line, without commit hashes, which mean nothing to a stakeholder."""
    text = text[: 4 * limit]
    if _HEX.search(text):
        text = _COMMIT.sub(lambda match: "" if match[1] else "a commit", text)
    return shorten(text, limit)


class Decided(NamedTuple):
    decision: Record
    day: dt.date
    was_rejected: bool


def decided(decisions: Mapping[Record, Sequence[tuple[dt.date, Record]]]) -> list[Decided]:
    """When each decision was first accepted or rejected. A proposal that was overtaken never was."""
    found = []
    for decision, versions in decisions.items():
        for index, (day, version) in enumerate(versions):
            # Its own words, since a successor changes `status` without an edit to this file.
            status = read_status(version.status_text) if version.status_text else Status.ACCEPTED
            if status in (Status.ACCEPTED, Status.REJECTED) or (not index and status not in (None, Status.PROPOSED)):
                found += [Decided(decision, day, status is Status.REJECTED)] * bool(index or decision.date)
                break
    return found


def decision_line(published: Brain, made: Decided) -> Line:
    decision = published.records[made.decision.key]
    is_retired = decision.status in (Status.SUPERSEDED, Status.DEPRECATED, Status.REJECTED)
    note = "rejected" if made.was_rejected else f"since {decision.status}" * is_retired
    return Line(decision.label or "", decision.title, decision, note)


class StoriesOf:
    """The stories that a recap or a review was about. Its numbers mean what they meant in its own sprint."""

    def __init__(self, brain: Brain, timeline: Timeline) -> None:
        self._brain, self._timeline = brain, timeline
        self._today = {story.id for story in timeline.today.values()}
        self._serials: dict[dt.date, dict[str, int]] = {}

    def of(self, record: Record, day: dt.date) -> list[int]:
        """Those that its branch or `story:` names, else every story that it is behind."""
        end = period_of(day, self._brain.settings.sprint).end
        if end not in self._serials:
            plan = self._timeline.on(end)
            self._serials[end] = {story.id: serial for serial, story in plan.items()}
        serials = self._serials[end]
        linked = [story.id for story in plan_items(self._brain, record, Kind.STORY)]
        stated = f"{record.branch} {record.meta.get('story')}".lower()
        # A number that no story has today is linked to nothing.
        linked += [id_ for id_ in map(to_id, _STORY_ID.findall(stated)) if id_ not in self._today]
        ids = [id_ for id_ in linked if id_ in serials]
        return [serials[id_] for id_ in [i for i in ids if f".{i.lower()}." in f".{to_id(stated)}."] or ids]


def other_work(recaps: Iterable[Record]) -> list[Line]:
    """One line for each branch, the busiest first, which quotes its latest recap."""
    branches: dict[str, list[Record]] = defaultdict(list)
    for recap in recaps:
        branches[recap.branch or "No branch"].append(recap)
    return [
        Line("", plain(name), group[-1], counted(len(group), "session"), plain(group[-1].summary, 140))
        for name, group in sorted(branches.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]
