"""A docs repo as one graph: its records, their links, and what is wrong in it."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import EVENTS, Kind, Link, Record, Relation, Status
from oxflow_brain.records.past import Past
from oxflow_brain.support.file_cache import FileCache
from oxflow_brain.support.groups import grouped

if TYPE_CHECKING:
    from oxflow_brain.findings import Finding
    from oxflow_brain.linking.resolver import Resolver
    from oxflow_brain.reading.history import History
    from oxflow_brain.records.plan.reader import Plan
    from oxflow_brain.settings import Settings

_DIARY = having(Trait.DIARY)
_DIGITS = re.compile(r"(\d{1,18})")


def id_order(record: Record) -> tuple[str | int, ...]:
    """Sort key that puts 8.2 before 8.10."""
    return natural_order(record.id)


@lru_cache(maxsize=65536)
def natural_order(id_: str) -> tuple[str | int, ...]:
    return tuple(int(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(id_)))


def time_order(record: Record) -> tuple[dt.date, bool, float, tuple[str | int, ...]]:
    """Sort key, oldest first. On one day, a review follows the work that it reviews."""
    started = record.started.timestamp() if record.started else 0.0
    return record.date or dt.date.min, record.kind is Kind.REVIEW, started, id_order(record)


def successors(brain: Brain, decision: Record) -> list[Record]:
    """The decisions that replace this one, then those that replace them, and so on."""
    line = [decision]
    for older in line:
        line += [newer for newer in brain.sources(older, Relation.SUPERSEDES) if newer not in line]
    return line[1:]


class Checks:
    """They run when first asked, which a search or a page under `serve` never does, and then let go of their inputs."""

    def __init__(self, find: Callable[[], tuple[Finding, ...]] | None = None) -> None:
        self._find = find
        self._found: tuple[Finding, ...] = ()

    def run(self) -> tuple[Finding, ...]:
        if find := self._find:
            self._found, self._find = find(), None
        return self._found


@dataclass(frozen=True, eq=False, repr=False)
class Brain:
    """A docs repo at one moment. It never changes: `dataclasses.replace` makes another."""

    settings: Settings
    records: Mapping[str, Record]
    links: tuple[Link, ...]
    resolver: Resolver
    history: History
    checks: Checks = field(default_factory=Checks)
    plan: Plan | None = None
    cache: FileCache = field(default_factory=FileCache)
    """For what is costly to work out from one file."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.checks.run()

    @property
    def root(self) -> Path:
        return self.settings.docs_root

    @cached_property
    def past(self) -> Past:
        return self.resolver.past or Past(self.settings, self.history, self.plan, self.records.values())

    def of_kind(self, kind: Kind) -> Sequence[Record]:
        """Every record of a kind, in id order."""
        return self._by_kind.get(kind, ())

    def outgoing(self, record: Record) -> Sequence[Link]:
        return self._outgoing.get(record.key, ())

    def incoming(self, record: Record) -> Sequence[Link]:
        return self._incoming.get(record.key, ())

    def targets(self, record: Record, relation: Relation, kind: Kind | None = None) -> list[Record]:
        """What `record` points at, in id order."""
        found = [self.records[link.target] for link in self.outgoing(record) if link.relation is relation]
        return sorted([target for target in found if target.kind is kind] if kind else found, key=id_order)

    def sources(self, record: Record, relation: Relation, kind: Kind | None = None) -> list[Record]:
        """What points at `record`, oldest first."""
        found = [self.records[link.source] for link in self.incoming(record) if link.relation is relation]
        return sorted([source for source in found if source.kind is kind] if kind else found, key=time_order)

    def stories(self, epic: Record) -> list[Record]:
        return sorted(self.sources(epic, Relation.PART_OF), key=id_order)

    def decisions_in_force(self) -> list[Record]:
        return [decision for decision in self.of_kind(Kind.DECISION) if decision.counts_as_accepted]

    def untracked_stories(self) -> list[Record]:
        """The stories that the tracker leaves out, and that are not known to be dropped."""
        return [s for s in self.of_kind(Kind.STORY) if not s.tracked and s.status is not Status.DROPPED]

    @cached_property
    def today(self) -> dt.date | None:
        """The date of the latest activity. It stands in for the clock, so that builds repeat.

        Where the team writes recaps, reviews or dailies, a corrected spec or a bulk import does not move it.
        """
        dated = [(record.date, record.kind) for record in self.records.values() if record.date]
        keeps_a_diary = any(kind in _DIARY for _, kind in dated)
        days = [date for date, kind in dated if kind in EVENTS or not keeps_a_diary]
        if self.plan and not keeps_a_diary:
            days += filter(None, [self.plan.updated, *map(self.history.updated, self.plan.paths)])
        return max(days, default=None)

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Record]]:
        return grouped((record.kind, record) for record in sorted(self.records.values(), key=id_order))

    @cached_property
    def _outgoing(self) -> dict[str, list[Link]]:
        return grouped((link.source, link) for link in self.links)

    @cached_property
    def _incoming(self) -> dict[str, list[Link]]:
        return grouped((link.target, link) for link in self.links)
