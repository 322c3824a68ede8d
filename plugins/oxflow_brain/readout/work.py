"""The lists that come from records and not from the plan: decisions, other work and open concerns."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.markdown import Item, shorten
from oxflow_brain.markdown.text import paragraphs
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.plan.statuses import CLOSED
from oxflow_brain.readout.model import Line, counted
from oxflow_brain.readout.past import Story
from oxflow_brain.readout.periods import Period

_HASH = re.compile(r"\s?\(?(?<![\w.-])(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}(?![\w-])\)?")
_HEX = re.compile("[0-9a-f]{7}")
_NOTHING = re.compile(r"\W*(?:none(?! of)\b|n/?a\W*$|nothing\W*$|no (?:\w+ )?(?:concerns|issues|findings)\b|$)", re.I)


class Concerns(NamedTuple):
    """What one review leaves open."""

    review: Record
    stories: Sequence[str]
    lines: Sequence[Line]


def plain(text: str, limit: int = 200) -> str:
    """A quote on one line, without commit hashes, which mean nothing to this reader."""
    text = text[: 4 * limit]
    return shorten(_HASH.sub("", text) if _HEX.search(text) else text, limit)


def decisions_made(brain: Brain, period: Period) -> list[Line]:
    made = [d for d in brain.of_kind(Kind.DECISION) if d.date in period and d.status is not Status.PROPOSED]
    return [Line(d.label or "", d.title, d, "rejected" * (d.status is Status.REJECTED)) for d in made]


def untied_recaps(brain: Brain) -> list[Record]:
    """The recaps that are tied to no story, oldest first."""
    recaps = (r for r in brain.of_kind(Kind.SESSION) if not brain.targets(r, Relation.WORKED_ON, Kind.STORY))
    return sorted(recaps, key=time_order)


def other_work(recaps: Iterable[Record]) -> list[Line]:
    """One line for each branch, the busiest first, which quotes its latest recap."""
    branches: dict[str, list[Record]] = defaultdict(list)
    for recap in recaps:
        branches[recap.branch or "No branch"].append(recap)
    return [
        Line("", plain(name), group[-1], counted(len(group), "session"), plain(group[-1].summary, 140))
        for name, group in sorted(branches.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]


def read_concerns(brain: Brain) -> list[Concerns]:
    """Oldest first. Within a day, a second round's file has the longer name."""
    reviews = sorted(brain.of_kind(Kind.REVIEW), key=lambda r: (r.date is None, time_order(r)[:3], r.source or ""))
    return [Concerns(review, _stories(brain, review), _unticked(review)) for review in reviews]


def open_concerns(reviews: Iterable[Concerns], stories: Mapping[str, Story]) -> list[Line]:
    """Newest first, from each PR's latest review, unless its stories are done."""
    latest = {_pull_request(concerns.review): (index, concerns) for index, concerns in enumerate(reviews)}
    return [
        line
        for _, concerns in sorted(latest.values(), reverse=True)
        if not concerns.stories
        or any(id_ not in stories or stories[id_].status not in CLOSED for id_ in concerns.stories)
        for line in concerns.lines
    ]


def _pull_request(review: Record) -> str:
    return str(review.meta.get("pr_number") or review.id)


def _stories(brain: Brain, review: Record) -> list[str]:
    """The stories under review: those that its branch or `story:` names, else any that it mentions."""
    ids = [story.id for story in brain.targets(review, Relation.WORKED_ON, Kind.STORY)]
    named = re.sub(r"[\W_]+", ".", f" {review.branch} {review.meta.get('story')} ".lower())
    return [id_ for id_ in ids if f".{id_}." in named] or ids


def _unticked(review: Record) -> list[Line]:
    section = review.body.section("Concerns", "Open concerns")
    if not section:
        return []
    items = [item for item in section.items if item.depth == 1] or [Item(p, None) for p in paragraphs(section.html)]
    number = _pull_request(review)
    label = f"PR #{number}" if number.isdecimal() else ""
    return [Line(label, plain(item.text), review) for item in items if not item.done and not _NOTHING.match(item.text)]
