"""Findings about the form of records, where it takes more than one file to tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from oxflow_brain.brain import Brain
from oxflow_brain.findings.catalogue import Code, Finding
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.places import is_index
from oxflow_brain.records.work import SECTIONS

_FIELDS = {
    Kind.SESSION: ("author", "session_id", "branch"),
    Kind.REVIEW: ("author", "pr_number", "branch"),
    Kind.DECISION: ("status",),
    Kind.KNOWLEDGE: ("type",),
}
_ALWAYS = ("author", "pr_number", "TL;DR")


def missing_parts(drafts: Collection[Draft]) -> Iterator[Finding]:
    """A few parts are always needed. The others are needed where at least half of a kind's other files have them."""
    for kind, fields in _FIELDS.items():
        peers = [d for d in drafts if d.record.kind is kind and (kind is not Kind.KNOWLEDGE or is_concept(d.record))]
        counts = Counter(name for draft in peers for name in draft.has)
        for name in (*fields, *SECTIONS.get(kind, ())):
            if counts[name] < len(peers) and (name in _ALWAYS or 2 * counts[name] >= max(1, len(peers) - 1)):
                yield from (_missing(draft, name, name in fields) for draft in peers if name not in draft.has)


def decision_gaps(brain: Brain) -> Iterator[Finding]:
    numbered = {int(d.id): d for d in brain.of_kind(Kind.DECISION) if d.id.isdecimal() and len(d.id) < 7}
    hidden = (key.removeprefix("decision/") for key in brain.resolver.hidden)
    for below, above in pairwise(
        sorted({*numbered, *(int(id_) for id_ in hidden if id_.isdecimal() and len(id_) < 7)})
    ):
        if above > below + 1 and (neighbour := numbered.get(above) or numbered.get(below)):
            missing = f"ADR-{below + 1:03}" + (f" to ADR-{above - 1:03}" if above > below + 2 else "")
            fix = "Restore what is missing: a decision that was withdrawn stays in the log, as rejected."
            yield Code.DECISION_GAP.at(neighbour.source or "", 1, f"The log has no {missing}.", fix)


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
    indexes = {
        (p.source or "").rpartition("/")[0] + "/": p for p in pages if p.id.rpartition("/")[2].lower() == "index"
    }
    for page in filter(is_concept, pages):
        path = page.source or ""
        above = [indexes[path[: i + 1]] for i, char in enumerate(path) if char == "/" and path[: i + 1] in indexes]
        if above and {link.source for link in brain.incoming(page)}.isdisjoint(index.key for index in above):
            yield Code.NOT_IN_INDEX.at(path, 1, f"{above[-1].source} does not list this page.", "Link to it there.")


def is_concept(page: Record) -> bool:
    """False for the map and the log of a knowledge folder, and for memory files, which are lists of entries."""
    return not (is_index(page.source or "") or page.id.startswith("memory/") or page.id.lower().split("/")[-1] == "log")


def _missing(draft: Draft, name: str, is_field: bool) -> Finding:
    what = {Kind.SESSION: "recap", Kind.KNOWLEDGE: "page"}.get(draft.record.kind, draft.record.kind)
    if is_field:
        fix = f"Add `{name}:` to its frontmatter."
        return Code.MISSING_FIELD.at(draft.source.path, 1, f"The {what} has no `{name}`.", fix)
    fix = f"Add `# {name}`, with “none” below it if there is nothing to say."
    return Code.MISSING_SECTION.at(draft.source.path, draft.source.body.line, f"The {what} has no {name} section.", fix)
