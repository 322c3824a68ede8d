"""A read-out's lists from records: decisions made, work that belongs to no story, and the concerns left open."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.kinds import CONCERNS
from oxflow_brain.linking.references import cited_id, keys_in_branch
from oxflow_brain.markdown import Document, Item, shorten
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.readout.model import Line
from oxflow_brain.queries.readout.revisions import Revisions
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.records.passages import NO_CONCERN
from oxflow_brain.records.past.renumbering import Story, likeness, wording
from oxflow_brain.records.statuses import CLOSED, RETIRED, read_status
from oxflow_brain.support.groups import grouped
from oxflow_brain.support.text import counted

_SHIPPED = "shipped with an open concern"

_REMOVED = "A concern since taken out of the review"
_ALIKE = 0.3
_LONGEST = 200


class Decided(NamedTuple):
    decision: Record
    day: dt.date
    was_rejected: bool


def when_decided(decisions: Mapping[Record, Sequence[tuple[dt.date, Record]]]) -> list[Decided]:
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
    is_retired = decision.status in (*RETIRED, Status.REJECTED)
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
    groups = grouped(
        (story or Line("", shorten(recap.branch or "No branch", _LONGEST), None), recap)
        for recap, story in recaps.items()
    )
    lines = []
    for line, group in sorted(groups.items(), key=lambda pair: (not pair[0].note, -len(pair[1]), pair[0].text)):
        note = ", ".join(filter(None, [counted(len(group), "session"), line.note]))
        lines.append(line._replace(record=group[-1], note=note, detail=shorten(group[-1].summary, 140)))
    return lines


class Concerns:
    def __init__(self, brain: Brain, revisions: Revisions) -> None:
        self._brain = brain
        # Within a day, a second round's file has the longer name.
        records = sorted(brain.of_kind(Kind.REVIEW), key=lambda r: (time_order(r)[:3], r.source or ""))
        by_arrival = sorted(revisions.read(records).items(), key=lambda pair: pair[1][0][0])
        self._versions = {review: _over_time(review, versions) for review, versions in by_arrival}

    def active_days(self) -> Iterator[dt.date]:
        """The days on which a review arrived, or one of its concerns was added or ticked."""
        for versions in self._versions.values():
            yield versions[0][0]
            yield from (day for (_, before), (day, after) in pairwise(versions) if before != after)

    def added_on(self, concern: Line) -> dt.date | None:
        """The day on which a concern was added to its review. None if the review had it from the start."""
        versions = self._versions[concern.record] if concern.record else ()
        opened = [day for (_, old), (day, new) in pairwise(versions) if concern.text in new and concern.text not in old]
        return opened[-1] if opened else None

    def open_on(self, day: dt.date, plan: Mapping[int, Story]) -> list[Line]:
        """The unticked concerns in each pull request's latest review, newest first. Shipped ones come last."""
        written = [review for review, versions in self._versions.items() if versions[0][0] <= day]
        latest = {(review.repo, _number(review)): review for review in written}
        lines = []
        for review in (review for review in reversed(written) if review is latest[review.repo, _number(review)]):
            if texts := next(texts for since, texts in reversed(self._versions[review]) if since <= day):
                statuses = {plan[story].status if story in plan else None for story in stories_of(self._brain, review)}
                label = f"PR #{_number(review)}" if _number(review).isdecimal() else ""
                if statuses != {Status.DROPPED}:
                    note = _SHIPPED if statuses and statuses <= CLOSED else ""
                    lines += [Line(label, text, review, note) for text in texts]
        return sorted(lines, key=lambda line: bool(line.note))


def _number(review: Record) -> str:
    return str(review.meta.get("pr_number") or review.id)


def _over_time(review: Record, versions: Sequence[tuple[dt.date, Record]]) -> list[tuple[dt.date, list[str]]]:
    """The concerns that were open from each day on, in today's words, oldest first."""
    today = _items(review.body)
    still_open = [shorten(item.text, _LONGEST) for item in today if not item.done]
    return [(day, still_open if old is review else _open(_items(old.body), today)) for day, old in versions]


def _open(then: Sequence[Item], today: Sequence[Item]) -> list[str]:
    """The concerns that an old version left open. Its own text is never used, since that may be private by now."""
    scores = sorted(
        (-likeness(wording(old.text), wording(new.text)), abs(i - j), i, j)
        for i, old in enumerate(then)
        for j, new in enumerate(today)
    )
    became: dict[int, int] = {}
    for score, distance, i, j in scores:
        is_same = -score >= _ALIKE or (not distance and len(then) == len(today))
        if is_same and i not in became and j not in became.values():
            became[i] = j
    texts = {i: shorten(today[j].text, _LONGEST) for i, j in became.items()}
    return [texts.get(i, _REMOVED) for i, old in enumerate(then) if not old.done]


def _items(review: Document) -> list[Item]:
    """Each concern's own words. Its passage would bring along all that is nested in it, and an introduction too."""
    section = review.section(*CONCERNS)
    if not section:
        return []
    items = [item for item in section.items if item.depth == 1] or [Item(p, None) for p in section.paragraphs]
    return [item for item in items if not NO_CONCERN.match(item.text)]
