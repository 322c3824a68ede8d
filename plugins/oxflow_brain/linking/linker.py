"""Turns citations, fields and branch names into the links between records."""

from __future__ import annotations

import datetime as dt
import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from oxflow_brain.kinds import Trait, having
from oxflow_brain.linking.citations import Citation
from oxflow_brain.linking.references import Form, cited_id
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.model import WORK, Kind, Link, Record, Relation

_PLAN = having(Trait.PLAN)
_PRODUCTS = having(Trait.PRODUCT)
_FIELDS = {"story": Form.STORY, "stories": Form.STORY, "epic": Form.EPIC, "epics": Form.EPIC}
_ID = re.compile(
    r"(?<![\w.-])(?:(?:story|epic)[-_ /]?)?((?:[0-9]{1,6}|[a-z]{1,12}[0-9]{0,3}(?=\.[0-9]))"
    r"(?:[.-][0-9]{1,6}){0,2}(?:[a-z]\b)?)",
    re.I,
)


class Unresolved(NamedTuple):
    record: Record
    citation: Citation


class Linker:
    """Gathers the links of a repo: the first for each source, relation and target. `epics` is as in `Plan`."""

    def __init__(self, resolver: Resolver, epics: Mapping[str, str]) -> None:
        self.links: dict[tuple[str, Relation, str], Link] = {}
        self.unresolved: list[Unresolved] = []
        self._resolver, records = resolver, resolver.records
        parts = ((f"story/{story}", f"epic/{epic}") for story, epic in epics.items())
        self._epics = {story: records[epic] for story, epic in parts if story in records and epic in records}
        for key, epic in self._epics.items():
            self.add(records[key], Relation.PART_OF, epic, f"{_name(records[key])} is part of {_name(epic)}.")

    def add(self, source: Record, relation: Relation, target: Record, context: str) -> None:
        if source is not target and (key := (source.key, relation, target.key)) not in self.links:
            self.links[key] = Link(*key, context)

    def add_record(self, record: Record, citations: Iterable[Citation]) -> None:
        """The links that one record's citations, fields, branches and authors give."""
        subjects = []
        for citation in citations:
            target = self._resolver.find(citation.form, citation.name, record)
            if target is None:
                self.unresolved += [Unresolved(record, citation)] if citation.written else []
                continue
            self.add(record, Relation.MENTIONS, target, citation.context)
            if citation.relation and _may_be_listed(record, citation.relation, target):
                self.add(record, citation.relation, target, citation.context)
            if citation.is_subject and target.kind in _PLAN:
                subjects.append((target, citation.context))
        if record.kind in WORK:
            self._add_work(record, subjects)
        elif record.kind not in _PLAN:
            self._add_subject(record)
        for handle in record.authors:
            self.add(record, Relation.AUTHORED_BY, self._resolver.records[f"dev/{handle}"], f"By {handle}.")

    def add_reviews(self, trunks: Collection[str]) -> None:
        """Link each recap to the review of its pull request, and to the next review of each of its branches.

        So a review covers the work since its branch's previous review. Trunks do not count.
        """
        shared = {"head", "none", "unknown", "n/a", *map(str.lower, trunks)}
        records = self._resolver.records.values()
        on_branch: dict[str, list[Record]] = defaultdict(list)
        for review in sorted((record for record in records if record.kind is Kind.REVIEW), key=_review_order):
            for branch in review.branches:
                on_branch[branch] += [review] * (branch.lower() not in shared)
        for recap in (record for record in records if record.kind is Kind.SESSION):
            number = recap.meta.get("pr_number")
            if own := number and self._resolver.review(number, recap.repo):
                self.add(own, Relation.REVIEWS, recap, f"The chat opened PR #{number}.")
            for branch in recap.branches:
                if not (own and branch in own.branches) and (following := _next_review(recap, on_branch[branch])):
                    self.add(following, Relation.REVIEWS, recap, f"Both are on the branch {branch}.")

    def _add_work(self, record: Record, subjects: Iterable[tuple[Record, str]]) -> None:
        """What a field or a branch states wins. The text's `subjects` count only where those say less."""
        stated, day = [], self._resolver.past.day_of(record) if self._resolver.past else None
        fields = list(_field_citations(record))
        for citation in fields:
            if target := self._resolver.find(citation.form, citation.name, record):
                stated.append((target, citation.context))
            else:
                self.unresolved.append(Unresolved(record, citation))
        stated += [
            (item, f"On the branch {name}.") for name in record.branches if (item := self._resolver.branch(name, day))
        ]
        items = {target for target, _ in stated}
        if not any(item.kind is Kind.STORY for item in items) and not any(c.form is Form.STORY for c in fields):
            stated += [pair for pair in subjects if not items or self._epics.get(pair[0].key) in items]
        for target, context in stated:
            self.add(record, Relation.WORKED_ON, target, context)
            if epic := self._epics.get(target.key):
                self.add(record, Relation.WORKED_ON, epic, context)

    def _add_subject(self, record: Record) -> None:
        """A retrospective or a spike is often tied to its epic or story only by a field or by its file's name."""
        for citation in _field_citations(record):
            if target := self._resolver.find(citation.form, citation.name, record):
                self.add(record, Relation.MENTIONS, target, citation.context)
        if record.kind is Kind.DOC and (target := self._resolver.branch(record.id)):
            self.add(record, Relation.MENTIONS, target, f"Filed under {_name(target)}.")


def _may_be_listed(record: Record, section: Relation, target: Record) -> bool:
    if section is Relation.PRODUCED:
        return target.kind in _PRODUCTS
    return section is Relation.VALIDATES and record.kind is Kind.REVIEW and target.kind is Kind.DECISION


def _field_citations(record: Record) -> Iterator[Citation]:
    for key in sorted(_FIELDS.keys() & record.meta.keys()):
        value = record.meta[key]
        for text in value if isinstance(value, list) else [value]:
            for part in re.split(r"[,;&]| and ", text) if isinstance(text, str) else ():
                if number := _ID.match(part.strip()):
                    written = f"{key}: {part.strip()}"
                    yield Citation(_FIELDS[key], cited_id(number[1]), written, f"{key}: {text}", Relation.WORKED_ON)


def _review_order(review: Record) -> tuple[dt.date, float, int]:
    """Oldest first. A review with no date may be of any work, so it comes last."""
    started = review.started.timestamp() if review.started else math.inf
    return review.date or dt.date.max, started, review.meta.get("pr_number") or 0


def _next_review(recap: Record, reviews: Sequence[Record]) -> Record | None:
    """The first of a branch's reviews, given in order, that is in the recap's repo and came after its start."""
    # A time of day can put a chat before a review that another time zone dates a day earlier.
    eve = dt.date.fromordinal(max(1, recap.date.toordinal() - 1)) if recap.date else dt.date.min
    first = bisect_left(reviews, eve, key=lambda review: review.date or dt.date.max)
    later = (reviews[index] for index in range(first, len(reviews)))
    return next((r for r in later if r.belongs_to(recap.repo) and not _started_after(recap, r)), None)


def _started_after(session: Record, review: Record) -> bool:
    if session.started and review.started:
        return session.started > review.started
    return bool(session.date and review.date and session.date > review.date)


def _name(record: Record) -> str:
    return record.label or record.title
