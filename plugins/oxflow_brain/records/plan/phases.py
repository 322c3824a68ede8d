"""Finds where a document starts another plan, such as a second phase that counts from Epic 1 again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.model import Kind
from oxflow_brain.records.plan.entries import Phase, PlanEntry
from oxflow_brain.records.plan.names import compare_titles
from oxflow_brain.records.plan.outline import PlanSection


def find_phases(body: Document, parts: Sequence[PlanSection]) -> list[Phase]:
    """Empty for a document with one plan. A later number that occurs twice is a slip, and starts none."""
    stories: dict[int, dict[str, str]] = {}
    for part in parts:
        if part.epic:
            stories.setdefault(part.epic.block.line, {})[part.heading.id] = part.heading.title
    epics = [part for part in parts if part.is_heading and part.block.line in stories]

    def compare(one: PlanSection, other: PlanSection) -> tuple[int, list[int]]:
        own, others = stories[one.block.line], stories[other.block.line]
        verdicts = [compare_titles(own[id_], others[id_]) for id_ in own.keys() & others.keys()]
        return compare_titles(one.heading.title, other.heading.title), verdicts

    def repeats(index: int) -> bool:
        """Whether an epic that follows tells an earlier one again, as details do after a summary."""
        following = takewhile(lambda epic: epic.heading.id != epics[index].heading.id, epics[index + 1 :])
        found = (compare(a, b) for a in following for b in epics[:index] if a.heading.id == b.heading.id)
        return any(of_epics > 0 and sum(verdicts) > 0 for of_epics, verdicts in found)

    def differ(one: PlanSection, other: PlanSection) -> bool:
        of_epics, verdicts = compare(one, other)
        return bool(verdicts) and of_epics < 1 and sum(verdicts) <= 0 and of_epics + sum(verdicts) < 0

    starts: dict[int, PlanSection] = {}
    for index, epic in enumerate(epics):
        may_start = epic.heading.id in ("1", epics[0].heading.id)
        earlier = [other for other in epics[:index] if other.heading.id == epic.heading.id] if may_start else []
        if not index or (earlier and all(differ(epic, other) for other in earlier) and not repeats(index)):
            starts[epics[index - 1].end if index else 0] = epic
    return [_phase(body, *start, n) for n, start in enumerate(starts.items(), 1)] if len(starts) > 1 else []


def in_phases(entries: Sequence[PlanEntry], phases: Sequence[Phase]) -> Iterator[PlanEntry]:
    """An overview may list the epics of every phase, so an epic with no stories goes by its title."""
    lines = [phase.line for phase in phases]
    placed = [replace(e, phase=phases[max(bisect_right(lines, e.line) - 1, 0)]) for e in entries]
    full = [entry for entry in placed if entry.kind is Kind.EPIC and entry.weight]
    for entry in placed:
        same = (epic for epic in full if epic.id == entry.id and compare_titles(epic.title, entry.title) > 0)
        is_listed = entry.kind is Kind.EPIC and not entry.weight
        yield replace(entry, phase=next(same, entry).phase) if is_listed else entry


def _phase(body: Document, after: int, epic: PlanSection, number: int) -> Phase:
    """It starts at the highest heading between the plan before it and its first epic."""
    between = (b for b in body.blocks if b.kind is BlockKind.HEADING and after <= b.line < epic.block.line)
    above = [block for block in between if block.level <= epic.block.level]
    if not above:
        return Phase(epic.block.line, f"Part {number}")
    heading = min(above, key=lambda block: block.level)
    return Phase(heading.line, heading.text)
