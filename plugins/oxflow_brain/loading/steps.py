"""The steps of loading. Those that cost much go through the cache."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

from oxflow_brain.linking.citations import Citation, find_citations
from oxflow_brain.linking.linker import Collector, Graph, Linker
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.linking.succession import Succession
from oxflow_brain.linking.targets import Files
from oxflow_brain.loading.parsing import File, ParsedFile, classifier_for, parse_file
from oxflow_brain.loading.private_links import files_without_private_names
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.reading.files import Reading
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.classify import Classification
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.identity import Identities
from oxflow_brain.records.plan.entries import NOTHING
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.plan.reader import Plan, read_plan
from oxflow_brain.records.readers import read_draft
from oxflow_brain.records.unique_ids import Changes
from oxflow_brain.settings import Settings
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.support.cache import Cache

T = TypeVar("T")

_CITING = attrgetter("body", "kind", "title")
_NO_PROFILE = Record(Kind.DEV, "", "", None, Document(""))


class Steps:
    """Keeps the results of the last load, so that an unchanged file gives the very same record."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self.settings, self.cache = settings, cache.section("files")
        self._linker: Linker | None = None
        self._links: dict[Record, Graph] = {}
        self._last_load: dict[Hashable, Any] = {}
        self._this_load: dict[Hashable, Any] = {}

    def begin(self) -> None:
        self._last_load, self._this_load = self._this_load, {}

    def parse(self, files: Mapping[str, File], tree: Tree) -> dict[str, ParsedFile]:
        parsed = self._parse(files)
        changed = files_without_private_names(files, parsed, tree)
        self.cache.withhold(parsed[path] for path in changed)
        return parsed | self._parse(changed, "again")

    def hidden_records(self, readings: Mapping[str, Reading]) -> list[Record]:
        """The records that private or skipped files would have been. Only their ids may be used."""
        classifier = classifier_for(self.settings.folders)
        return [
            read_draft(classification, reading.unfiltered or Source(path, "", {}, Document(""))).record
            for path, reading in readings.items()
            if not reading.source and (classification := classifier.of(path))
        ]

    def read_plan(self, parsed: Mapping[str, ParsedFile]) -> Plan:
        inside = [file for path, file in parsed.items() if not path.startswith("../")]
        unfiltered = [file.reading.unfiltered for file in inside if file.unfiltered_kind is Kind.DOC]
        public = [
            (source, file.in_plan or NOTHING)
            for file in inside
            if file.kind is Kind.DOC and (source := file.reading.source)
            if file.in_plan or is_plan_data(source.path) or unfiltered  # With something to hide, any may need a cut.
        ]
        plan = self.cache.latest(read_plan, public, unfiltered)
        if plan.hidden:  # One file can make a story private that others describe.
            self.cache.withhold([plan, *(parsed[path] for path in {*plan.used, *plan.bodies, *plan.paths})])
        return plan

    def drafts_outside(self, plan: Plan, parsed: Mapping[str, ParsedFile]) -> list[Draft]:
        """A draft of each file that the plan did not use up, without any text that the plan took from it."""
        return [
            self._cached(_draft_with_body, file.classification, file.reading.source, plan.bodies[path])
            if path in plan.bodies
            else file.draft
            for path, file in parsed.items()
            if file.draft and path not in plan.used
        ]

    def settle(self, identities: Identities, plan: Plan) -> list[Record]:
        """Records with their final ids, authors and dates, and one for each author who has no profile."""
        records = [self._amend(*pair) for pair in (*identities.settle(), *identities.settle_plan(plan))]
        authors = {handle for record in records for handle in record.authors}
        unknown = sorted(authors - {record.id for record in records if record.kind is Kind.DEV})
        return records + [self._amend(_NO_PROFILE, {"id": handle, "title": handle}) for handle in unknown]

    def find_succession(self, records: list[Record], parsed: Mapping[str, ParsedFile], files: Files) -> Succession:
        decisions = Resolver((record for record in records if record.kind is Kind.DECISION), files)
        return Succession(decisions, lambda decision: parsed[decision.source or ""].supersedes)

    def mark_superseded(self, records: list[Record], succession: Succession) -> list[Record]:
        return [self._amend(r, {"status": Status.SUPERSEDED}) if r in succession.retired else r for r in records]

    def link(self, resolver: Resolver, parsed: Mapping[str, ParsedFile], plan: Plan, succession: Succession) -> Graph:
        """After an edit that renames nothing, only the edited records are linked again."""
        linker, records = Linker(resolver, plan.epics), resolver.records.values()
        known = self._links if self._linker and linker.is_like(self._linker) else {}
        cited = self._citations(records, parsed)
        self._links = {r: known.get(r) or linker.of_record(r, cited(r)) for r in records}
        self._linker, replacements = linker, Collector(succession.unresolved)
        for link in succession.links:
            replacements.add(*link)
        reviews = linker.of_reviews(self.settings.code.trunks)
        return Graph.joined([linker.of_plan(), *self._links.values(), reviews, replacements.graph()])

    def _citations(
        self, records: Iterable[Record], parsed: Mapping[str, ParsedFile]
    ) -> Callable[[Record], list[Citation]]:
        """Most records still have the text and the title that their file gave them, and so its citations."""

        def own(record: Record) -> list[Citation] | None:
            file = parsed.get(record.source or "")
            return file.citations if file and file.draft and _CITING(file.draft.record) == _CITING(record) else None

        others = [record for record in records if own(record) is None]
        found = dict(zip(others, self.cache.map(find_citations, others), strict=True))
        return lambda record: found.get(record) or own(record) or []

    def _parse(self, files: Mapping[str, File], variant: str = "") -> dict[str, ParsedFile]:
        parsed = self.cache.map(
            parse_file, files.values(), self.settings.without_paths, variant=variant, keeps=_is_public
        )
        for file in parsed:
            if file.draft and file.reading.source:
                file.draft.source = file.reading.source
        return dict(zip(files, parsed, strict=True))

    def _amend(self, record: Record, changes: Changes) -> Record:
        return self._cached(_replaced, record, *changes.items()) if changes else record

    def _cached(self, function: Callable[..., T], *args: Hashable) -> T:
        key = function, args
        result: T = self._last_load[key] if key in self._last_load else function(*args)
        self._this_load[key] = result
        return result


def stray_documents(settings: Settings, parsed: Mapping[str, ParsedFile], plan: Plan) -> set[str]:
    """What a mounted wiki leaves out: outside its host's `docs_dir`, all but the record folders and the plan."""
    if not settings.host:
        return set()
    pages = docs_prefix(settings.host.docs_dir, settings.docs_root)
    documents = (path for path, file in parsed.items() if file.kind is Kind.DOC)
    return {path for path in documents if not path.startswith(pages) and path not in plan.paths}


def withheld_paths(readings: Mapping[str, Reading], plan: Plan) -> set[str]:
    """The files that no page may link to. Where part of the plan is private, its files would give that part away."""
    return {path for path, reading in readings.items() if not reading.source} | (plan.used if plan.hidden else set())


def hidden_keys(hidden: Iterable[Record], plan: Plan) -> set[str]:
    return {record.key for record in hidden} | {f"{kind}/{id_}" for kind, id_ in plan.hidden}


def _is_public(file: ParsedFile) -> bool:
    return bool(file.reading.source and not file.reading.unfiltered)


def _draft_with_body(classification: Classification, source: Source, body: Document) -> Draft:
    return read_draft(classification, replace(source, body=body))


def _replaced(record: Record, *changes: tuple[str, Any]) -> Record:
    return replace(record, **dict(changes))
