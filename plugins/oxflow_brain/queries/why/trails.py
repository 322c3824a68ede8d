"""Follows the links from a record to the stories, reviews and decisions in force behind it."""

from __future__ import annotations

from typing import NamedTuple

from oxflow_brain.brain import Brain, successors, time_order
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.related_work import behind, plan_items

_REASONS = {
    Relation.PRODUCED: "Recorded by",
    Relation.VALIDATES: "Validated by",
    Relation.MENTIONS: "Cited by",
}


class Lead(NamedTuple):
    """A record that helps to explain a path. The lower its `distance`, the more direct the evidence."""

    record: Record
    distance: int
    reason: str
    """The start of a sentence, such as "Recorded by PR #42, which". Empty for the record that the trail starts at."""


class Trails:
    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._in_force = set(brain.decisions_in_force())

    def of(self, record: Record) -> list[Lead]:
        """The record itself, and the stories, reviews and decisions in force behind it."""
        origin = f"{name_of(record)}, which"
        leads = [Lead(record, 0, "")]
        if record.kind in (Kind.SESSION, Kind.STORY, Kind.REVIEW):
            leads += self._decisions(record, 1, origin)
            leads += [Lead(story, 1, f"Worked on in {origin}") for story in plan_items(self._brain, record, Kind.STORY)]
        if record.kind is Kind.STORY:
            decisions = sorted(behind(self._brain, record, Kind.DECISION), key=time_order)
            cited = {lead.record for lead in leads}
            leads += [Lead(decision, 3, f"Behind {origin}") for decision in decisions if decision not in cited]
        for link in self._brain.incoming(record):
            if link.relation is Relation.REVIEWS:
                review = self._brain.records[link.source]
                leads.append(Lead(review, 1, f"Reviews the branch of {origin}"))
                leads += self._decisions(review, 2, f"{name_of(review)}, on the branch of {origin}")
        return [current for lead in leads for current in self._current(lead)]

    def _decisions(self, record: Record, distance: int, origin: str) -> list[Lead]:
        targets = [(link.relation, self._brain.records[link.target]) for link in self._brain.outgoing(record)]
        # A mere mention is the weakest evidence, so it counts as a step further away.
        return [
            Lead(target, distance + (relation is Relation.MENTIONS), f"{reason} {origin}")
            for relation, target in targets
            if target.kind is Kind.DECISION and (reason := _REASONS.get(relation))
        ]

    def _current(self, lead: Lead) -> list[Lead]:
        """A lead to a decision that is no longer in force goes on to those that replaced it."""
        if lead.record.kind is not Kind.DECISION or lead.record in self._in_force:
            return [lead]
        line = successors(self._brain, lead.record)
        rest = f" was {lead.reason[0].lower()}{lead.reason[1:]}" if lead.reason else ""
        reason = f"Replaces {name_of(lead.record)}, which{rest}"
        return [Lead(decision, lead.distance + 1, reason) for decision in line if decision in self._in_force]


def name_of(record: Record) -> str:
    return record.label or (f"the recap “{record.title}”" if record.kind is Kind.SESSION else f"“{record.title}”")
