"""What each kind of record's page shows beside its own text. The template of the same name lays it out."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from oxflow_brain.brain import Brain, id_order, time_order
from oxflow_brain.findings import Code
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Kind, Link, Record, Relation, Status
from oxflow_brain.queries.attention import follow_ups_in
from oxflow_brain.queries.commits import Commit, How, TiedCommit
from oxflow_brain.queries.owners import Owners, has_left, left_on
from oxflow_brain.queries.related_work import SmallerDecision, behind, plan_items, smaller_decisions
from oxflow_brain.records.statuses import CLOSED
from oxflow_brain.support.groups import grouped
from oxflow_wiki.pages.lists import by_kind
from oxflow_wiki.site import Site

_STEP = {Kind.SESSION: 0, Kind.REVIEW: 1, Kind.DECISION: 2}

_RECENT_RECAPS = 5
_RECENT_COMMITS = 10
_SHOWN = 10

_BOARD = (Status.BACKLOG, Status.READY, Status.IN_PROGRESS, Status.BLOCKED, Status.REVIEW, Status.DONE, Status.DROPPED)

_RELATIONS = {
    Relation.SUPERSEDES: "supersedes this",
    Relation.AMENDS: "amends this",
    Relation.PRODUCED: "produced this",
    Relation.VALIDATES: "validates this",
    Relation.REVIEWS: "reviews this",
    Relation.WORKED_ON: "worked on this",
    Relation.PART_OF: "is part of this",
    Relation.MENTIONS: "mentions this",
    Relation.AUTHORED_BY: "is by this person",
}
"""How a link reads from its target, the most telling relation first."""
_RANK = {relation: rank for rank, relation in enumerate(_RELATIONS)}

_MOST_COMMITS = 30


def related(site: Site, record: Record) -> dict[str, Any]:
    own = _BY_KIND[record.kind](site.brain, record) if record.kind in _BY_KIND else {}
    commits = site.commits.by(record.id) if record.kind is Kind.DEV else site.commits.of(record)
    return own | {
        "backlinks": linked_from(site.brain, record),
        "commits": [commit_row(site, commit, record) for commit in commits[:_MOST_COMMITS]],
        "older_commits": len(commits[_MOST_COMMITS:]),
        "people": sorted({*own.get("people", ()), *site.commits.people(record)}),
        "working_on": working_on(site, record) if record.kind is Kind.DEV else [],
        "code": site.code_repos.get(record.repo),
        "repo": record.repo if site.has_several_repos else None,
    }


def _epic(brain: Brain, epic: Record) -> dict[str, Any]:
    stories = brain.stories(epic)
    chain = _in_time_order(brain, behind(brain, epic))
    tracked = [story for story in stories if story.tracked]
    return {
        "progress": progress(brain, epic),
        "smaller": _smaller_by_item(brain).get(epic, []),
        "board": {status: column for status in _BOARD if (column := [s for s in tracked if s.status is status])},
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
        "amendments": [new for new in brain.sources(decision, Relation.AMENDS) if new.status is not Status.REJECTED],
        "amended": brain.targets(decision, Relation.AMENDS),
        "predecessors": brain.targets(decision, Relation.SUPERSEDES),
    }


def _knowledge(brain: Brain, page: Record) -> dict[str, Any]:
    return {"stale": _causes(brain, page, Code.STALE_KNOWLEDGE)}


@lru_cache(maxsize=1)
def _smaller_by_item(brain: Brain) -> dict[Record, list[SmallerDecision]]:
    return grouped((item, decision) for decision in smaller_decisions(brain) for item in decision.items)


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


def _dev(brain: Brain, dev: Record) -> dict[str, Any]:
    """Nothing here compares people."""
    newest_first = brain.sources(dev, Relation.AUTHORED_BY)[::-1]
    recaps = [record for record in newest_first if record.kind is Kind.SESSION][:_RECENT_RECAPS]
    return {
        "authored": by_kind(newest_first, _SHOWN),
        "has_left": has_left(dev),
        "left_on": left_on(dev),
        "smaller": [decision for decision in smaller_decisions(brain) if dev.id in decision.passage.authors],
        "follow_ups": [found for found in follow_ups_in(brain) if found[1] in recaps][:_SHOWN],
    }


def working_on(site: Site, dev: Record) -> list[Record]:
    """A person's unfinished stories, then those of their last few recaps and commits. Failing those, epics."""
    brain, commits = site.brain, site.commits
    recaps = brain.sources(dev, Relation.AUTHORED_BY, Kind.SESSION)[:-4:-1]
    work = [(recap.date, brain.targets(recap, Relation.WORKED_ON)) for recap in recaps]
    for commit in commits.by(dev.id)[:_RECENT_COMMITS]:
        items = [record for record, tie in commit.ties.items() if tie.how is not How.MENTIONED]
        work.append((commits.show(commit).date, [item for item in items if item.kind in (Kind.STORY, Kind.EPIC)]))
    work.sort(key=lambda pair: pair[0] or dt.date.min, reverse=True)
    own = Owners(brain).started_by(dev.id)
    latest = sorted(dict.fromkeys(chain(own, *(items for _, items in work))), key=lambda item: item.status in CLOSED)
    return ([item for item in latest if item.kind is Kind.STORY] or latest)[: max(3, len(own))]


class Progress(NamedTuple):
    epic: Record
    counts: Counter[Status | None]
    """Stories by status. Dropped and untracked ones are out of scope."""
    done: int
    total: int


def progress(brain: Brain, epic: Record) -> Progress:
    in_scope = (story for story in brain.stories(epic) if story.tracked and story.status is not Status.DROPPED)
    counts = Counter(story.status for story in in_scope)
    return Progress(epic, counts, counts[Status.DONE], counts.total())


def linked_from(brain: Brain, record: Record) -> list[tuple[Record, str, str]]:
    """Each record that links here, newest first, with how and in which sentence. Authorship has its own lists."""
    best: dict[str, Link] = {}
    for link in sorted(brain.incoming(record), key=lambda link: _RANK[link.relation]):
        if link.relation is not Relation.AUTHORED_BY:
            first = best.setdefault(link.source, link)
            if link.relation is Relation.MENTIONS and link.context:  # The author's own sentence says it best.
                best[link.source] = first._replace(context=link.context)
    newest = sorted((brain.records[key] for key in best), key=time_order, reverse=True)
    return [(it, _RELATIONS[best[it.key].relation], as_labels(best[it.key].context, it.body)) for it in newest]


def commit_row(
    site: Site, tied: TiedCommit, record: Record | None = None
) -> tuple[Commit, str | None, str, str | None]:
    """The commit, its address, a remark, and its repo where the wiki has several."""
    commit, tie = site.commits.show(tied), tied.ties.get(record) if record else None
    repo = commit.repo if site.has_several_repos else None
    if commit.is_replaced:
        return commit, None, "since rebased or squashed", repo
    web = site.code_repos.get(commit.repo)
    return (
        commit,
        web.commit(commit.hash) if web else None,
        "a mention" if tie and tie.how is How.MENTIONED else "",
        repo,
    )


_BY_KIND: dict[Kind, Callable[[Brain, Record], dict[str, Any]]] = {
    Kind.EPIC: _epic,
    Kind.STORY: _story,
    Kind.SESSION: _session,
    Kind.REVIEW: _review,
    Kind.DECISION: _decision,
    Kind.DEV: _dev,
    Kind.KNOWLEDGE: _knowledge,
}
