"""Runs every check that needs the whole brain."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from oxflow_brain.brain import Brain
from oxflow_brain.checks import records
from oxflow_brain.checks.references import dead_anchors, dead_links
from oxflow_brain.findings import Code, Finding
from oxflow_brain.linking.linker import Unresolved
from oxflow_brain.model import Kind
from oxflow_brain.queries.readout.notes import check_notes
from oxflow_brain.reading.files import Reading
from oxflow_brain.reading.source import Source
from oxflow_brain.records.branding import read_branding
from oxflow_brain.records.classify import is_fixture
from oxflow_brain.records.draft import Draft


def check(
    brain: Brain, drafts: Mapping[Source, Draft], unresolved: Collection[Unresolved], pages: str | None
) -> Iterator[Finding]:
    yield from records.missing_parts(drafts.values(), brain.settings.folders)
    sources = {source.path: source for source in drafts}
    yield from dead_links(brain, unresolved, sources)
    yield from dead_anchors(brain, sources)
    yield from records.decision_gaps(brain)
    yield from records.decision_cycles(brain)
    yield from records.not_in_index(brain)
    yield from records.untracked_stories(brain)
    yield from records.unfinished_epics(brain)
    yield from records.unfilled_decisions(brain)
    yield from check_notes(brain)
    yield from read_branding(brain.of_kind(Kind.DOC)).findings
    yield from records.stalled_stories(brain)
    yield from records.stale_statuses(brain)
    yield from records.unreviewed_stories(brain)
    yield from records.superseded_references(brain)
    yield from records.stale_knowledge(brain)
    yield from records.orphans(brain, pages)


def report(found: Iterable[Finding], readings: Mapping[str, Reading], ignore: Collection[str]) -> tuple[Finding, ...]:
    """Drop ignored and repeated findings, correct line numbers for the private spans that were cut out, and sort."""
    # A test's fixture is often broken on purpose. A secret in one is still in git.
    wanted = (f for f in found if f.code not in ignore and (f.code is Code.SECRET or not is_fixture(f.source)))
    placed = {readings[f.source].placed(f) if f.source in readings else f for f in wanted}
    return tuple(sorted(placed, key=lambda finding: (finding.source, finding.line, finding.code, finding.message)))
