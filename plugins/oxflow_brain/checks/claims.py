"""Findings about statuses that claim more than the files bear out, and so would mislead a read-out's reader."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document, SpanKind
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.records.plan.statuses import CLOSED
from oxflow_brain.support.text import counted, listed

_MOST_NAMED = 12
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|\[[^\[\]]{4,}\](?!\])|<[^<>]*>|\b(?:TODO|TBD)\b|^\W*(?:…|\.\.\.)\W*$", re.M)
_FRAME_WORDS = 4
"""A template leaves a few words around its placeholders: `Chosen option: "{title}", because {reason}`."""


def untracked_stories(brain: Brain) -> Iterator[Finding]:
    if stories := brain.untracked_stories():
        cause = f"The tracker leaves out {counted(len(stories), 'story', 'stories')}, which no total counts: "
        fix = "Add each to the tracker, or delete what is left of it."
        yield Code.UNTRACKED_STORY.at(*place_of(brain, stories[0]), f"{cause}{_ids(stories)}.", fix)


def unfinished_epics(brain: Brain) -> Iterator[Finding]:
    for epic in brain.of_kind(Kind.EPIC):
        still_open = [story for story in brain.stories(epic) if story.tracked and story.status not in CLOSED]
        if epic.status is Status.DONE and still_open:
            number = counted(len(still_open), "open story", "open stories")
            cause = f"{epic.label or epic.title} is marked done, but has {number}: {_ids(still_open)}."
            yield Code.UNFINISHED_EPIC.at(
                *place_of(brain, epic), cause, "Finish, drop or move them, or reopen the epic."
            )


def unfilled_decisions(brain: Brain) -> Iterator[Finding]:
    for decision in brain.decisions_in_force():
        outcome = decision.body.section("Decision Outcome", "Decision")
        if outcome and not outcome.title.partition(":")[2] and _is_unfilled(outcome.body):
            cause = f"{decision.label or decision.title} counts as accepted, but its decision is not filled in."
            fix = "Write what was decided, or set its status to proposed."
            yield Code.UNFILLED_DECISION.at(decision.source or "", outcome.line, cause, fix)


def _is_unfilled(outcome: Document) -> bool:
    """Whether the first part that has any text holds only placeholders, or the question that a template asks."""
    blocks = next((part.blocks for part in outcome.parts if any(b.text.strip() or b.spans for b in part.blocks)), [])
    if any(block.kind is BlockKind.CODE or any(s.kind is SpanKind.IMAGE for s in block.spans) for block in blocks):
        return False
    text = "\n".join("code".join(block.with_backticks().split("`")[::2]) for block in blocks).strip()
    rest, placeholders = _PLACEHOLDER.subn("", text)
    if placeholders:
        return len(re.findall(r"\w+", rest)) <= _FRAME_WORDS
    return not text or (text.endswith("?") and "." not in text)


def place_of(brain: Brain, item: Record) -> tuple[str, int]:
    """Where the status of an epic or a story is written."""
    return brain.plan.places[item.key] if brain.plan else (item.source or "", 1)


def _ids(stories: Sequence[Record]) -> str:
    more = [f"{len(stories) - _MOST_NAMED} more"] * (len(stories) > _MOST_NAMED)
    return listed([story.id for story in stories[:_MOST_NAMED]] + more)
