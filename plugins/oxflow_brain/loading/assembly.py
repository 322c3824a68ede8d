"""From parsed files to a brain: the plan, the records' identities, the links, and the checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code
from oxflow_brain.linking.citations import Citation, find_citations
from oxflow_brain.linking.linker import Linker
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.linking.succession import Succession
from oxflow_brain.linking.targets import Files
from oxflow_brain.loading.parsing import ParsedFile, classifier_for
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.reading.files import Reading
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.future_dates import correct_future_dates
from oxflow_brain.records.identity import Identities
from oxflow_brain.records.past import Past
from oxflow_brain.records.plan.entries import NOTHING
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.plan.reader import Plan, read_plan
from oxflow_brain.records.readers import read_draft
from oxflow_brain.settings import FILE_NAME, REACH_CODE, Settings
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.support.file_cache import FileCache

_CITING = attrgetter("body", "kind", "title")

_Parsed = Mapping[str, ParsedFile]


def assemble(
    settings: Settings, tree: Tree, parsed: _Parsed, history: History, cache: FileCache, *, checked: bool
) -> Brain:
    readings = {path: file.reading for path, file in parsed.items()}
    hidden = _hidden_records(settings, readings)
    plan = _read_plan(parsed)
    strays = _stray_documents(settings, parsed, plan)
    drafts = list(_drafts(parsed, plan, strays))
    identities = Identities(settings, tree, history, drafts, hidden)
    records, plan, misdated = correct_future_dates(_settle(identities, plan), plan, history, readings)

    files = Files(tree, _withheld_paths(readings, plan), identities.chat_folders)
    decisions = Resolver((record for record in records if record.kind is Kind.DECISION), files)
    succession = Succession(decisions, lambda decision: parsed[decision.source or ""].supersedes)
    records = [replace(r, status=Status.SUPERSEDED) if r in succession.retired else r for r in records]
    private = {r.key for r in hidden} | {f"{kind}/{id_}" for kind, id_ in plan.hidden}
    resolver = Resolver(records, files, private, Past(settings, history, plan, records))
    linked = _link(settings, resolver, parsed, plan, succession)
    brain = Brain(
        settings, {r.key: r for r in records}, tuple(linked.links.values()), resolver, history, plan=plan, cache=cache
    )
    if not checked:
        return brain

    from oxflow_brain.checks import check, report  # Slow to import, for the hooks and the commands that do without.

    found = [*tree.findings, *identities.findings, *plan.findings, *misdated]
    found += [finding for path, file in readings.items() if path not in strays for finding in file.findings]
    found += [finding for draft in drafts for finding in draft.findings]
    found += [Code.UNREACHED.at(FILE_NAME, 1, settings.unreached, REACH_CODE)] if settings.unreached else []
    # What seems to lead nowhere may lead into the folders that are missing.
    found += check(brain, drafts, () if settings.unreached else linked.unresolved, tree.pages)
    return replace(brain, findings=report(found, readings, settings.check.ignore))


def _hidden_records(settings: Settings, readings: Mapping[str, Reading]) -> list[Record]:
    """The records that private or skipped files would have been. Only their ids may be used."""
    classifier = classifier_for(settings.folders)
    hidden = (r.unfiltered or Source(path, "", {}, Document("")) for path, r in readings.items() if not r.source)
    classified = ((classifier.as_stated(source.path, source.kind), source) for source in hidden)
    return [read_draft(found, source).record for found, source in classified if found]


def _read_plan(parsed: _Parsed) -> Plan:
    inside = [file for path, file in parsed.items() if not path.startswith("../")]
    unfiltered = [source for file in inside if file.unfiltered_kind is Kind.DOC and (source := file.reading.unfiltered)]
    public = [
        (source, file.in_plan or NOTHING)
        for file in inside
        if file.kind is Kind.DOC and (source := file.reading.source)
        if file.in_plan or is_plan_data(source.path) or unfiltered  # With something to hide, any may need a cut.
    ]
    return read_plan(public, unfiltered)


def _stray_documents(settings: Settings, parsed: _Parsed, plan: Plan) -> set[str]:
    """What a mounted wiki leaves out: outside its host's `docs_dir`, all but the record folders and the plan."""
    if not settings.host:
        return set()
    pages = docs_prefix(settings.host.docs_dir, settings.docs_root)
    documents = (path for path, file in parsed.items() if file.kind is Kind.DOC)
    return {path for path in documents if not path.startswith(pages) and path not in plan.paths}


def _drafts(parsed: _Parsed, plan: Plan, strays: set[str]) -> Iterator[Draft]:
    """A draft of each file that the plan did not use up, without any text that the plan took from it."""
    for path, file in parsed.items():
        if file.draft and file.classification and path not in strays and path not in plan.used:
            body = plan.bodies.get(path)
            yield read_draft(file.classification, replace(file.draft.source, body=body)) if body else file.draft


def _settle(identities: Identities, plan: Plan) -> list[Record]:
    """Records with their final ids, authors and dates, and one for each author who has no profile."""
    pairs = *identities.settle(), *identities.settle_plan(plan)
    records = [replace(record, **changes) if changes else record for record, changes in pairs]
    authors = {handle for record in records for handle in record.authors}
    unknown = sorted(authors - {record.id for record in records if record.kind is Kind.DEV})
    return records + [Record(Kind.DEV, handle, handle, None, Document("")) for handle in unknown]


def _withheld_paths(readings: Mapping[str, Reading], plan: Plan) -> set[str]:
    """The files that no page may link to. Where part of the plan is private, its files would give that part away."""
    return {path for path, reading in readings.items() if not reading.source} | (plan.used if plan.hidden else set())


def _link(settings: Settings, resolver: Resolver, parsed: _Parsed, plan: Plan, succession: Succession) -> Linker:
    linker = Linker(resolver, plan.epics)
    for record in resolver.records.values():
        linker.add_record(record, _citations(record, parsed))
    linker.add_reviews(settings.code.trunks)
    for link in succession.links:
        linker.add(*link)
    linker.unresolved += succession.unresolved
    return linker


def _citations(record: Record, parsed: _Parsed) -> Iterable[Citation]:
    """Most records still have the text and the title that their file gave them, and so its citations."""
    file = parsed.get(record.source or "")
    if file and file.draft and file.citations is not None and _CITING(file.draft.record) == _CITING(record):
        return file.citations
    return find_citations(record)
