"""The concerns that reviews leave open, today or on a past day."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.kinds import CONCERNS
from oxflow_brain.markdown import Document, Item
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.readout.model import Line
from oxflow_brain.queries.readout.revisions import Revisions
from oxflow_brain.queries.readout.work import plain
from oxflow_brain.records.past.renumbering import Story, likeness, wording
from oxflow_brain.records.statuses import CLOSED

SHIPPED = "shipped with an open concern"

_NOTHING = re.compile(r"\W*(?:none(?! of)\b|n/?a\W*$|nothing\W*$|no (?:\w+ )?(?:concerns|issues|findings)\b|$)", re.I)
_REMOVED = "A concern since taken out of the review"
_ALIKE = 0.3


class _Review(NamedTuple):
    record: Record
    versions: Sequence[tuple[dt.date, Sequence[str]]]
    """The concerns that were open from each day on, in today's words, oldest first."""


class Concerns:
    def __init__(self, brain: Brain, revisions: Revisions) -> None:
        # Within a day, a second round's file has the longer name.
        records = sorted(brain.of_kind(Kind.REVIEW), key=lambda r: (time_order(r)[:3], r.source or ""))
        reviews = [_read(record, versions) for record, versions in revisions.read(records).items()]
        self._reviews = sorted(reviews, key=lambda review: review.versions[0][0])

    def active_days(self) -> Iterator[dt.date]:
        """The days on which a review arrived, or one of its concerns was added or ticked."""
        for _, versions in self._reviews:
            yield versions[0][0]
            yield from (day for (_, before), (day, after) in pairwise(versions) if before != after)

    def added_on(self, concern: Line) -> dt.date | None:
        """The day on which a concern was added to its review. None if the review had it from the start."""
        versions = next((versions for record, versions in self._reviews if record is concern.record), ())
        opened = [day for (_, old), (day, new) in pairwise(versions) if concern.text in new and concern.text not in old]
        return opened[-1] if opened else None

    def open_on(
        self, day: dt.date, plan: Mapping[int, Story], stories_of: Callable[[Record], Sequence[int]]
    ) -> list[Line]:
        """The unticked concerns in each pull request's latest review, newest first. Shipped ones come last."""
        written = [review for review in self._reviews if review.versions[0][0] <= day]
        latest = {(review.record.repo, _number(review.record)): review for review in written}
        lines = []
        for record, versions in (r for r in reversed(written) if r is latest[r.record.repo, _number(r.record)]):
            if texts := next(texts for since, texts in reversed(versions) if since <= day):
                stories = stories_of(record)
                statuses = {plan[story].status if story in plan else None for story in stories}
                label = f"PR #{_number(record)}" if _number(record).isdecimal() else ""
                if statuses != {Status.DROPPED}:
                    note = SHIPPED if statuses and statuses <= CLOSED else ""
                    lines += [Line(label, text, record, note) for text in texts]
        return sorted(lines, key=lambda line: bool(line.note))


def _number(review: Record) -> str:
    return str(review.meta.get("pr_number") or review.id)


def _read(review: Record, versions: Sequence[tuple[dt.date, Record]]) -> _Review:
    today = _items(review.body)
    return _Review(review, [(day, _open(today if old is review else _items(old.body), today)) for day, old in versions])


def _open(then: Sequence[Item], today: Sequence[Item]) -> list[str]:
    """The concerns that a version left open. Its own text is never used, since that may be private by now."""
    if then is today:
        return [plain(item.text) for item in today if not item.done]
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
    return [plain(today[became[i]].text) if i in became else _REMOVED for i, old in enumerate(then) if not old.done]


def _items(review: Document) -> list[Item]:
    section = review.section(*CONCERNS)
    if not section:
        return []
    items = [item for item in section.items if item.depth == 1] or [Item(p, None) for p in section.paragraphs]
    return [item for item in items if not _NOTHING.match(item.text)]
