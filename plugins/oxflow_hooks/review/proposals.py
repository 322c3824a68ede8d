"""Turns a reviewer's proposals into proposed decisions, once each however often a pull request is reviewed."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from itertools import product

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.writing.records import new_decision
from oxflow_hooks.review.pull_request import PullRequest
from oxflow_hooks.review.report import Proposal, prose

_SAME = 0.5
"""The share of words that two wordings of one decision have in common, at the least."""


def proposed_earlier(brain: Brain, number: int) -> list[Record]:
    """A decision also names its pull request itself, in case a run died before it wrote the review."""
    review = brain.records.get(f"{Kind.REVIEW}/{number}")
    listed = brain.targets(review, Relation.PRODUCED) if review else []
    return [d for d in brain.of_kind(Kind.DECISION) if d in listed or str(d.meta.get("pr_number")) == str(number)]


def propose(brain: Brain, pull: PullRequest, proposals: Sequence[Proposal], day: dt.date) -> list[str]:
    """Write the proposals that have no record yet, and return their paths. An existing record is never changed."""
    by_title = {_words(proposal.title): proposal for proposal in proposals}
    earlier = [d for d in proposed_earlier(brain, pull.number) if _words(d.title) not in by_title]
    recorded = {_words(decision.title) for decision in brain.of_kind(Kind.DECISION)}
    fresh = [proposal for title, proposal in by_title.items() if title not in recorded]
    # A model may word the same choice differently on its second run.
    for proposal, decision in sorted(product(fresh, earlier), key=lambda pair: -_likeness(*pair)):
        if proposal in fresh and decision in earlier and _likeness(proposal, decision) >= _SAME:
            fresh.remove(proposal)
            earlier.remove(decision)
    fields = {"pr_number": pull.number}
    paths = [
        new_decision(brain.settings, p.title, author=pull.author, day=day, body=_body(p, pull), fields=fields)
        for p in fresh
    ]
    return [path.relative_to(brain.root).as_posix() for path in paths]


def _likeness(proposal: Proposal, decision: Record) -> float:
    outcome = decision.body.section("Decision Outcome") or decision.body
    pairs = ((proposal.title, decision.title), (proposal.decision, outcome.summary))
    stems = [(_stems(new), _stems(old)) for new, old in pairs]
    return max(len(new & old) / max(min(len(new), len(old)), 1) for new, old in stems)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _words(text) if len(word) > 3}


def _body(proposal: Proposal, pull: PullRequest) -> str:
    sections = {
        "## Context and Problem Statement": proposal.context,
        "## Decision Outcome": proposal.decision,
        "### Consequences": proposal.consequences,
        "## More Information": f"The review of PR #{pull.number} found this choice in the code, with no record of it. "
        "Accept it, change it or reject it.",
    }
    return "\n\n".join(f"{heading}\n\n{prose(text)}" for heading, text in sections.items() if text)
