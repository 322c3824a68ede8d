"""A read-out's lists of decisions made, and of work that belongs to no story."""

from __future__ import annotations

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.linking.references import cited_id, keys_in_branch
from oxflow_brain.markdown import shorten
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.readout.model import Line
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.records.statuses import read_status
from oxflow_brain.support.text import counted

_HASH = r"(?:[Cc]ommit )?(?<![\w.-])(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}(?![\w-])"
_COMMIT = re.compile(rf"(\s?\({_HASH}\))|{_HASH}")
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


def stories_of(brain: Brain, record: Record) -> list[int]:
    """By serial number, those that a recap's or a review's branch or `story:` names, else all that it is behind."""
    past, story, day = brain.past, record.meta.get("story"), brain.past.day_of(record)
    keys = [*keys_in_branch(record.branch or "")]
    keys += [f"{Kind.STORY}/{cited_id(story)}"] if isinstance(story, str) else []
    # A story that has since left the plan is linked to nothing, so the numbers are asked first.
    named = [past.serial(key, day) for key in keys if key.startswith(Kind.STORY)]
    linked = (past.serial(story.key) for story in plan_items(brain, record, Kind.STORY))
    return list(filter(None, named if any(named) else linked))


def other_work(recaps: Mapping[Record, Line | None]) -> list[Line]:
    """One line for each story, and then for each branch, the busiest first. It quotes the latest recap."""
    groups: dict[Line, list[Record]] = defaultdict(list)
    for recap, story in recaps.items():
        groups[story or Line("", plain(recap.branch or "No branch"), None)].append(recap)
    lines = []
    for line, group in sorted(groups.items(), key=lambda pair: (not pair[0].note, -len(pair[1]), pair[0].text)):
        note = ", ".join(filter(None, [counted(len(group), "session"), line.note]))
        lines.append(line._replace(record=group[-1], note=note, detail=plain(group[-1].summary, 140)))
    return lines
