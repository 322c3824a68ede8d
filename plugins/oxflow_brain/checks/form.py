"""Findings that compare files: missing fields and sections, gaps and cycles among decisions, unindexed pages."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Finding
from oxflow_brain.model import WORK, Kind, Record, Relation
from oxflow_brain.reading.rules import folders_of
from oxflow_brain.records.classify import is_index, is_proposal_prefix, with_number
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.logs import LogFile
from oxflow_brain.settings.repo import Folders, folder_prefix
from oxflow_brain.support.text import listed

_ESSENTIAL = ("author", "pr_number", "TL;DR")
_MANY_LACKING = 5
"""When this many files lack a field or a section, the team probably uses another template."""


def missing_parts(drafts: Collection[Draft], folders: Folders) -> Iterator[Finding]:
    """Each decision log has its own habits, and so have session logs outside the folder of recaps."""
    groups: dict[tuple[Kind, bool, str], list[Draft]] = defaultdict(list)
    recaps = tuple(folder_prefix(folder).lower() for folder in folders.sessions)
    for draft in drafts:
        kind, path = draft.record.kind, draft.record.source or ""
        if kind is Kind.SESSION and not path.lower().startswith(recaps):
            continue
        if (kind.spec.fields or kind.spec.sections) and (kind is not Kind.KNOWLEDGE or is_concept(draft.record)):
            log = LogFile.of(path).folder if kind is Kind.DECISION else ""
            groups[kind, kind in WORK or (not log and path.startswith(".knowledge/")), log].append(draft)
    for (kind, has_template, _), peers in groups.items():
        counts = Counter(chain.from_iterable(draft.has for draft in peers))
        parts = (*kind.spec.fields, *(names[0] for names in kind.spec.sections))
        missed = [name for name in parts if _should_report(name, counts[name], len(peers) - counts[name], has_template)]
        for draft in peers if missed else ():
            yield from _missing(draft, [name for name in missed if name not in draft.has])


def decision_gaps(brain: Brain) -> Iterator[Finding]:
    """Proposals are left out, since they often take the number of an issue."""
    logs: dict[str, dict[int, Record]] = defaultdict(dict)
    for decision in brain.of_kind(Kind.DECISION):
        log, _, number = decision.id.rpartition("-")
        is_numbered = number.isdecimal() and len(number) < 7
        if is_numbered and decision.label and not is_proposal_prefix(decision.label.partition("-")[0]):
            logs[log][int(number)] = decision
    hidden = (key.removeprefix("decision/") for key in brain.resolver.hidden)
    withheld = {int(id_) for id_ in hidden if id_.isdecimal() and len(id_) < 7}
    for log, numbered in logs.items():
        taken = {*numbered, *(number for number in withheld if not log or number < max(numbered))}
        for below, above in pairwise(sorted(taken)):
            if above > below + 1 and (neighbour := numbered.get(above) or numbered.get(below)):
                ends = dict.fromkeys((below + 1, above - 1))
                missing = " to ".join(with_number(neighbour.label or "", number) for number in ends)
                fix = "Restore what is missing: a decision that was withdrawn stays in the log, as rejected."
                line = neighbour.section_line or 1
                yield Code.DECISION_GAP.at(neighbour.source or "", line, f"The log has no {missing}.", fix)


def decision_cycles(brain: Brain) -> Iterator[Finding]:
    older = {d: brain.targets(d, Relation.SUPERSEDES) for d in brain.of_kind(Kind.DECISION)}
    while True:
        try:
            TopologicalSorter(older).prepare()
            return
        except CycleError as error:
            cycle: list[Record] = error.args[1]
        cause = f"Decisions supersede each other in a circle: {' → '.join(d.label or d.id for d in cycle)}."
        line = cycle[0].body.line_of("Superseded", "superseded", "Supersedes", "supersedes", missing=1)
        yield Code.DECISION_CYCLE.at(cycle[0].source or "", line, cause, "Keep only the link to the newest.")
        older |= {decision: [] for decision in cycle}


def not_in_index(brain: Brain) -> Iterator[Finding]:
    """Where a knowledge folder has an `index.md`, it or one below it lists each page."""
    pages = brain.of_kind(Kind.KNOWLEDGE)
    indexes = {posixpath.dirname(p.source or "") + "/": p for p in pages if posixpath.basename(p.id).lower() == "index"}
    for page in filter(is_concept, pages):
        path = page.source or ""
        above = [indexes[folder] for folder in folders_of(path) if folder in indexes]
        if above and {link.source for link in brain.incoming(page)}.isdisjoint(index.key for index in above):
            yield Code.NOT_IN_INDEX.at(path, 1, f"{above[-1].source} does not list this page.", "Link to it there.")


def is_concept(page: Record) -> bool:
    """Whether a page is about one subject, unlike a folder's index, its `log.md` or a memory file."""
    return not (is_index(page.source or "") or page.id.startswith("memory/") or page.id.lower().split("/")[-1] == "log")


def _should_report(name: str, having: int, lacking: int, has_template: bool) -> bool:
    """Recaps, reviews and `.knowledge/` pages should follow our template; other files, the majority of their kind."""
    if has_template and (lacking < _MANY_LACKING or (having and name in _ESSENTIAL)):
        return lacking > 0
    return having >= lacking > 0


def _missing(draft: Draft, names: list[str]) -> Iterator[Finding]:
    kind, path = draft.record.kind, draft.record.source or ""
    what = "page" if kind is Kind.KNOWLEDGE else kind.spec.one.lower()
    if fields := [f"`{name}`" for name in names if name in kind.spec.fields]:
        cause = f"The {what} has no {listed(fields, 'or')}."
        yield Code.MISSING_FIELD.at(path, 1, cause, "Add what is missing to its frontmatter.")
    if sections := [name for name in names if name not in kind.spec.fields]:
        cause = f"The {what} has no {listed(sections, 'or')} section."
        fix = "Add each heading, with “none” below it if there is nothing to say."
        yield Code.MISSING_SECTION.at(path, draft.record.body.line, cause, fix)
