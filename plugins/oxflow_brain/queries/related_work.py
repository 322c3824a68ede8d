"""The work and the decisions behind a story or an epic. Every page, filter and command that shows them asks here.

The work behind a story is the recaps and reviews that worked on it, and the reviews of those recaps. Its decisions are
those that this work recorded or validated, those that the story cites, and those that cite the story. An epic has the
same of its own, and all that its stories have.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set
from functools import lru_cache

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation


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
        for source, relation, target, _ in brain.links:
            if relation in by_target:
                by_target[relation][target].add(brain.records[source])
            elif relation in (Relation.PRODUCED, Relation.VALIDATES) and brain.records[target].kind is Kind.DECISION:
                decided[source].add(brain.records[target])
        for item in (*brain.of_kind(Kind.STORY), *brain.of_kind(Kind.EPIC)):
            work = worked[item.key].union(*(reviews[record.key] for record in worked[item.key]))
            self.behind[item] = work.union(
                *(decided[record.key] for record in work),
                brain.sources(item, Relation.MENTIONS, Kind.DECISION),
                brain.targets(item, Relation.MENTIONS, Kind.DECISION),
                *(self.behind[story] for story in brain.stories(item)),
            )
            for record in self.behind[item]:
                self.plan_items[record].append(item)
