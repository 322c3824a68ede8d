"""The work and the decisions behind a story or an epic. Every page, filter and command that shows them asks here.

The work behind a story is the recaps and reviews that worked on it, and the reviews of those recaps. Its decisions are
those that this work recorded or validated, those that the story cites, and those that cite the story. An epic has the
same of its own, and all that its stories have.
"""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.records.passages import Passage, Sort, passages_of
from oxflow_brain.records.statuses import RETIRED

_DECIDING = (Sort.CHOICE, Sort.MEMORY)


def behind(brain: Brain, item: Record, kind: Kind | None = None) -> Set[Record]:
    """The recaps, reviews and decisions behind a story or an epic, or only those of one kind."""
    records = _Index(brain).behind.get(item, set())
    return {record for record in records if record.kind is kind} if kind else records


def plan_items(brain: Brain, record: Record, kind: Kind | None = None) -> list[Record]:
    """The other way round: the stories and then the epics that a recap, a review or a decision is behind."""
    return [item for item in _Index(brain).plan_items.get(record, ()) if kind in (None, item.kind)]


@lru_cache(maxsize=1)  # A brain never changes, and a process works with one at a time.
class _Index:
    """Both directions for a whole brain, from one pass over its links."""

    def __init__(self, brain: Brain) -> None:
        self.behind: dict[Record, set[Record]] = {}
        self.plan_items: dict[Record, list[Record]] = defaultdict(list)
        decided: dict[str, set[Record]] = defaultdict(set)
        reviews: dict[str, set[Record]] = defaultdict(set)
        by_target = {Relation.REVIEWS: reviews, Relation.WORKED_ON: (worked := defaultdict[str, set[Record]](set))}
        decisions = {decision.key: decision for decision in brain.of_kind(Kind.DECISION)}
        cited: dict[str, set[Record]] = defaultdict(set)
        for source, relation, target, _ in brain.links:
            if relation in by_target:
                by_target[relation][target].add(brain.records[source])
            elif target in decisions and relation in (Relation.PRODUCED, Relation.VALIDATES, Relation.MENTIONS):
                (cited if relation is Relation.MENTIONS else decided)[source].add(decisions[target])
            elif source in decisions and relation is Relation.MENTIONS:
                cited[target].add(decisions[source])
        for item in (*brain.of_kind(Kind.STORY), *brain.of_kind(Kind.EPIC)):
            work = worked[item.key].union(*(reviews[record.key] for record in worked[item.key]))
            self.behind[item] = work.union(
                *(decided[record.key] for record in work),
                cited[item.key],
                *(self.behind[story] for story in (brain.stories(item) if item.kind is Kind.EPIC else ())),
            )
            for record in self.behind[item]:
                self.plan_items[record].append(item)


class SmallerDecision(NamedTuple):
    """One that has no file of its own: a bullet under a recap's Decisions, or an entry in memory."""

    passage: Passage
    source: Record
    items: tuple[Record, ...]
    """The stories and epics that it was made for."""
    fell_with: Record | None
    """The decision that it rests on, where all that it cites were retired after it. Otherwise it is in force."""


@lru_cache(maxsize=1)  # The list asks, and so does the page of each story, epic and person.
def smaller_decisions(brain: Brain) -> list[SmallerDecision]:
    """Newest first."""
    found = (decision for record in _holding_decisions(brain) for decision in _decisions_in(brain, record))
    return sorted(found, key=lambda decision: decision.passage.date or dt.date.min, reverse=True)


def has_smaller_decisions(brain: Brain) -> bool:
    """Every reload under `serve` asks, so it stops at the first."""
    return any(passage.sort in _DECIDING for record in _holding_decisions(brain) for passage in passages_of(record))


def _holding_decisions(brain: Brain) -> list[Record]:
    memory = (page for page in brain.of_kind(Kind.KNOWLEDGE) if page.id.startswith("memory/decisions"))
    return [*memory, *reversed(brain.of_kind(Kind.SESSION))]


def _decisions_in(brain: Brain, record: Record) -> Iterator[SmallerDecision]:
    writers = brain.sources(record, Relation.PRODUCED, Kind.SESSION)
    for passage in (each for each in passages_of(record) if each.sort in _DECIDING):
        cited = [found for _, _, found in brain.resolver.references(passage.text, record)]
        decisions = [found for found in cited if found.kind is Kind.DECISION]
        # An entry in memory belongs to the work of the chat that wrote in its file on that day.
        chats = [c for c in writers if c.date == passage.date and passage.authors in ((), c.authors)]
        named = [found for found in cited if found.kind in (Kind.STORY, Kind.EPIC)]
        items = [item for chat in chats or [record] for item in plan_items(brain, chat)]
        items += [each for item in named for each in (item, *brain.targets(item, Relation.PART_OF))]
        has_fallen = decisions and all(_retired_after(brain, decision, passage.date) for decision in decisions)
        yield SmallerDecision(passage, record, tuple(dict.fromkeys(items)), decisions[0] if has_fallen else None)


def _retired_after(brain: Brain, decision: Record, day: dt.date | None) -> bool:
    """Whoever cites a decision that is rejected or already replaced, as in "Undo ADR-002", does not rely on it."""
    was_replaced = day and any(new.date and new.date <= day for new in brain.sources(decision, Relation.SUPERSEDES))
    return decision.status in RETIRED and not was_replaced
