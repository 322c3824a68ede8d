"""What each kind of record's page shows beside its own text. The template of the same name lays it out."""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from oxflow_brain.brain import Brain, id_order
from oxflow_brain.findings import Code
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.related_work import SmallerDecision, behind, plan_items, smaller_decisions
from oxflow_wiki.pages import people
from oxflow_wiki.pages.progress import BOARD, progress

_STEP = {Kind.SESSION: 0, Kind.REVIEW: 1, Kind.DECISION: 2}


def related(brain: Brain, record: Record) -> dict[str, Any]:
    return RELATED[record.kind](brain, record) if record.kind in RELATED else {}


def _epic(brain: Brain, epic: Record) -> dict[str, Any]:
    stories = brain.stories(epic)
    chain = _in_time_order(brain, behind(brain, epic))
    tracked = [story for story in stories if story.tracked]
    return {
        "progress": progress(brain, epic),
        "smaller": _smaller_by_item(brain).get(epic, []),
        "board": {status: column for status in BOARD if (column := [s for s in tracked if s.status is status])},
        "untracked": [story for story in stories if not story.tracked],
        "decisions": [record for record in chain if record.kind is Kind.DECISION],
        "history": [record for record in reversed(chain) if record.kind is not Kind.DECISION],
        "people": _people([epic, *stories, *chain]),
    }


def _story(brain: Brain, story: Record) -> dict[str, Any]:
    chain = _in_time_order(brain, behind(brain, story))
    return {
        "epic": next(iter(brain.targets(story, Relation.PART_OF)), None),
        "chain": chain,
        "smaller": _smaller_by_item(brain).get(story, []),
        "people": _people(chain),
        "mismatches": _causes(brain, story, Code.STATUS_MISMATCH),
        # A story's file may leave its criteria to the epic document.
        "criteria": "" if story.criteria.strip() in story.body.text else story.criteria,
    }


def _session(brain: Brain, recap: Record) -> dict[str, Any]:
    return {
        "items": plan_items(brain, recap),
        "reviews": brain.sources(recap, Relation.REVIEWS),
        "produced": brain.targets(recap, Relation.PRODUCED),
    }


def _review(brain: Brain, review: Record) -> dict[str, Any]:
    return {
        "items": plan_items(brain, review),
        "recaps": _in_time_order(brain, brain.targets(review, Relation.REVIEWS)),
        "validated": brain.targets(review, Relation.VALIDATES),
        "produced": brain.targets(review, Relation.PRODUCED),
    }


def _decision(brain: Brain, decision: Record) -> dict[str, Any]:
    origins = brain.sources(decision, Relation.PRODUCED)
    # A review that proposed a decision found it in the work of the chats that it reviewed.
    chats = [recap for origin in origins for recap in brain.targets(origin, Relation.REVIEWS)]
    return {
        "origins": _in_time_order(brain, {*origins, *chats}),
        "confirmations": brain.sources(decision, Relation.VALIDATES),
        "successors": brain.sources(decision, Relation.SUPERSEDES),
        "amendments": [
            newer for newer in brain.sources(decision, Relation.AMENDS) if newer.status is not Status.REJECTED
        ],
        "amended": brain.targets(decision, Relation.AMENDS),
        "predecessors": brain.targets(decision, Relation.SUPERSEDES),
    }


def _knowledge(brain: Brain, page: Record) -> dict[str, Any]:
    return {"stale": _causes(brain, page, Code.STALE_KNOWLEDGE)}


@lru_cache(maxsize=1)
def _smaller_by_item(brain: Brain) -> dict[Record, list[SmallerDecision]]:
    by_item = defaultdict(list)
    for decision in smaller_decisions(brain):
        for item in decision.items:
            by_item[item].append(decision)
    return by_item


def _causes(brain: Brain, record: Record, code: Code) -> list[str]:
    return [finding.cause for finding in brain.findings if finding.code is code and finding.source == record.source]


def _people(records: list[Record]) -> list[str]:
    return sorted({author for record in records for author in record.authors})


def _in_time_order(brain: Brain, records: Iterable[Record]) -> list[Record]:
    """On one day: recaps, then reviews, then decisions. A review with no date follows the recaps that it reviews."""

    def order(record: Record) -> tuple[dt.date, int, float, tuple[str | int, ...]]:
        day = record.date or max((r.date for r in brain.targets(record, Relation.REVIEWS) if r.date), default=None)
        started = record.started.timestamp() if record.started else 0.0
        return day or dt.date.max, _STEP.get(record.kind, len(_STEP)), started, id_order(record)

    return sorted(records, key=order)


RELATED: dict[Kind, Callable[[Brain, Record], dict[str, Any]]] = {
    Kind.EPIC: _epic,
    Kind.STORY: _story,
    Kind.SESSION: _session,
    Kind.REVIEW: _review,
    Kind.DECISION: _decision,
    Kind.DEV: people.activity,
    Kind.KNOWLEDGE: _knowledge,
}
