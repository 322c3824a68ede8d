"""The decisions that have no file of their own: the bullets under a recap's Decisions, and the entries in memory."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.records.passages import Passage, Sort, passages_of


class SmallerDecision(NamedTuple):
    passage: Passage
    source: Record
    items: tuple[Record, ...]
    """The stories and epics that it was made for."""
    fell_with: Record | None
    """The decision that it rests on, where all that it cites were retired after it. Otherwise it is in force."""


@lru_cache(maxsize=1)  # The list asks, and so does the page of each story, epic and person.
def smaller_decisions(brain: Brain) -> list[SmallerDecision]:
    """Newest first."""
    return sorted(find_smaller_decisions(brain), key=lambda found: found.passage.date or dt.date.min, reverse=True)


def find_smaller_decisions(brain: Brain) -> Iterator[SmallerDecision]:
    memory = (page for page in brain.of_kind(Kind.KNOWLEDGE) if page.id.startswith("memory/decisions"))
    for record in (*memory, *reversed(brain.of_kind(Kind.SESSION))):
        yield from _decisions_in(brain, record)


def _decisions_in(brain: Brain, record: Record) -> Iterator[SmallerDecision]:
    writers = brain.sources(record, Relation.PRODUCED, Kind.SESSION)
    for passage in passages_of(record):
        if passage.sort not in (Sort.CHOICE, Sort.MEMORY):
            continue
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
    return decision.status in (Status.SUPERSEDED, Status.DEPRECATED) and not was_replaced
