"""Loads a docs repo into a brain: read, parse, link, check."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from oxflow_brain.brain import Brain, Checks
from oxflow_brain.findings import Code, Finding
from oxflow_brain.linking.linker import Citation, Linker, find_citations
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.linking.succession import Succession
from oxflow_brain.linking.targets import Files
from oxflow_brain.loading.parsing import File, FolderContext, ParsedFile, classifier_for, folder_context, parse_file
from oxflow_brain.loading.private_links import files_without_private_names
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.reading.files import Reading, content_of
from oxflow_brain.reading.history import History, read_history
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree, may_read
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.identity import correct_future_dates, settle
from oxflow_brain.records.past import Past
from oxflow_brain.records.plan.entries import NOTHING
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.plan.private import censor
from oxflow_brain.records.plan.reader import Plan, read_plan
from oxflow_brain.records.readers import read_draft
from oxflow_brain.settings import FILE_NAME, REACH_CODE, Settings, load_settings
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.file_cache import FileCache
from oxflow_brain.support.files import stamp

_LISTED = attrgetter("folders", "excluded", "findings")
_CITING = attrgetter("body", "kind", "title")

_Parsed = Mapping[str, ParsedFile]


def load(root: str | os.PathLike[str] | None = None, *, settings: Settings | None = None) -> Brain:
    """Read the docs repo at `root`, or the one that the current folder is in or points at."""
    brain = Loader(settings or load_settings(None if root is None else Path(root))).load()
    brain.checks.run()  # They look at the disk, which may have changed by the time that a program asks.
    return brain


class Loader:
    """`pages_dir` adds the Markdown files of a site's own pages, wherever they are. `skip` holds output folders.

    `arriving` has contents that stand in for the files on disk, and None for a file that is gone.
    """

    def __init__(
        self,
        settings: Settings,
        pages_dir: Path | None = None,
        skip: Iterable[Path] = (),
        *,
        cached: bool = False,
        arriving: Mapping[str, bytes | None] | None = None,
    ) -> None:
        self.settings = settings
        self._cache = FileCache.open(settings.repo, settings.content_key) if cached else FileCache()
        self._pages_dir, self._skip, self._arriving = pages_dir, tuple(skip), arriving or {}
        self._tree: Tree | None = None
        self._stamps: dict[str, str] = {}
        self._known: dict[tuple[str, str, FolderContext], ParsedFile] = {}
        """What the last load made of each file, by its path, its stamp and its folder context."""
        self._parsed: dict[str, ParsedFile] = {}
        self._brain: Brain | None = None

    def load(self) -> Brain:
        """Read only the files that changed since the last call. Where nothing did, the brain is the same object."""
        if not self.settings.docs_root.is_dir():
            raise UsageError(f"{self.settings.docs_root} is no folder. Clone the docs repo there, or correct `root`.")
        with ThreadPoolExecutor(1) as pool:  # Git works on the other core while the files are listed.
            pending = pool.submit(read_history, self.settings, self._brain.history if self._brain else None)
            tree, stamps = self._survey()
        history = pending.result()
        if self._brain and history is self._brain.history and not self._differs(tree, stamps):
            return self._brain
        return self._load(tree, stamps, history)

    def load_without_history(self) -> Brain:
        """The same brain in every clone, however shallow: no date or author comes from git."""
        return self._load(*self._survey(), History())

    def changed(self, suspects: Iterable[str] | None = None) -> bool:
        """Whether a file was edited, added or removed since the last load.

        `suspects` are the full paths that the system says have changed. They often spare a look at every file.
        """
        if suspects is not None and (tree := self._tree):
            paths = {path.removeprefix(f"{tree.root}{os.sep}").replace(os.sep, "/") for path in suspects}
            if any(stamp(f"{self.settings.home_of(path)}/{path}") != self._stamps[path] for path in paths & tree.files):
                return True
            if not any(path[: path.rfind("/") + 1] in tree.folders for path in paths - tree.files - tree.ignored):
                return False
        return self._differs(*self._survey())

    def source(self, path: str) -> Source | None:
        """A Markdown file by its path from the root, with only what is private cut out; None where all of it is."""
        file, plan = self._parsed.get(path), self._brain and self._brain.plan
        if not (file and (source := file.reading.source) and plan) or path in plan.private:
            return None
        return replace(source, body=censor(source.body, plan.hidden)) if plan.hidden else source

    def page_source(self, path: str) -> Source | None:
        """A Markdown file by its path in `pages_dir`; None where it must not be published."""
        source = self.source(f"{self._tree.pages}{path}") if self._tree else None
        plan = self._brain and self._brain.plan
        if not (source and plan) or self.settings.mount:  # A host keeps its plan files as pages.
            return source
        return None if source.path in plan.used else replace(source, body=plan.bodies.get(source.path, source.body))

    def _load(self, tree: Tree, stamps: dict[str, str], history: History) -> Brain:
        with self._cache.loading() as public:
            parsed = self._parse(tree, stamps)
            cut = files_without_private_names(partial(self._read, tree), parsed, tree)
            parsed |= {path: parse_file(file, self.settings) for path, file in cut.items()}
            brain = _assemble(self.settings, tree, parsed, history, self._cache)
            public |= _hiding_nothing(parsed, brain) - cut.keys()
        self._brain, self._tree, self._stamps, self._parsed = brain, tree, stamps, parsed
        return brain

    def _survey(self) -> tuple[Tree, dict[str, str]]:
        tree = Tree(self.settings, self._pages_dir, self._skip)
        tree.files -= self._arriving.keys()
        tree.files |= {p for p, data in self._arriving.items() if data is not None and may_read(p, self.settings)}
        return tree, {path: stamp(f"{self.settings.home_of(path)}/{path}") for path in tree.files}

    def _differs(self, tree: Tree, stamps: dict[str, str]) -> bool:
        return not self._tree or stamps != self._stamps or _LISTED(tree) != _LISTED(self._tree)

    def _parse(self, tree: Tree, stamps: Mapping[str, str]) -> dict[str, ParsedFile]:
        paths = sorted(path for path in tree.files if is_markdown(path) or is_plan_data(path))
        states = {path: (path, stamps[path], folder_context(path, tree, self.settings)) for path in paths}
        files = {path: self._read(tree, path) for path in paths if states[path] not in self._known}
        new = self._cache.map(parse_file, files, self.settings.without_paths)
        self._known = {state: self._known.get(state) or new[path] for path, state in states.items()}
        return dict(zip(paths, self._known.values(), strict=True))

    def _read(self, tree: Tree, path: str) -> File:
        content = self._arriving.get(path) or content_of(path, self.settings)
        is_page = tree.pages is not None and path.startswith(tree.pages)
        return File(path, content, is_page, folder_context(path, tree, self.settings))


def _hiding_nothing(parsed: Mapping[str, ParsedFile], brain: Brain) -> set[str]:
    """The files whose results may be stored. One file can make a story private that others describe."""
    paths = {path for path, file in parsed.items() if file.reading.source and not file.reading.unfiltered}
    if (plan := brain.plan) and plan.hidden:
        paths -= {*plan.used, *plan.bodies, *plan.paths}
    return paths | {record.chat for record in brain.records.values() if record.chat and record.source in paths}


def _assemble(settings: Settings, tree: Tree, parsed: _Parsed, history: History, cache: FileCache) -> Brain:
    readings = {path: file.reading for path, file in parsed.items()}
    hidden = _hidden_records(settings, readings)
    plan = _read_plan(parsed)
    strays = _stray_documents(settings, parsed, plan)
    sources = {path: reading.source for path, reading in readings.items() if reading.source}
    drafts = dict(_drafts(parsed, plan, strays))
    records, unsettled = settle(tree, history, sources, list(drafts.values()), plan, hidden)
    records, plan, misdated = correct_future_dates(records, plan, history, sources)

    # Where part of the plan is private, a link to its files would give that part away.
    files = Files(tree, (readings.keys() - sources.keys()) | (plan.used if plan.hidden else set()))
    decisions = Resolver((record for record in records if record.kind is Kind.DECISION), files)
    succession = Succession(decisions, lambda decision: parsed[decision.source or ""].supersedes)
    records = [replace(r, status=Status.SUPERSEDED) if r in succession.retired else r for r in records]
    private = {r.key for r in hidden} | {f"{kind}/{id_}" for kind, id_ in plan.hidden}
    resolver = Resolver(records, files, private, Past(settings, history, plan, records))
    linker = Linker(resolver, plan.epics)
    for record in records:
        linker.add_record(record, _citations(record, parsed))
    linker.add_reviews(settings.code.trunks)
    for link in succession.links:
        linker.add(*link)

    def find_problems() -> tuple[Finding, ...]:
        from oxflow_brain.checks import check, report  # Slow to import, for the callers that never ask.

        found = [*tree.findings, *unsettled, *plan.findings, *misdated]
        found += [finding for path, file in readings.items() if path not in strays for finding in file.findings]
        found += [Code.UNREACHED.at(FILE_NAME, 1, settings.unreached, REACH_CODE)] if settings.unreached else []
        # What seems to lead nowhere may lead into the folders that are missing.
        unresolved = [] if settings.unreached else linker.unresolved + succession.unresolved
        found += check(brain, drafts, unresolved, tree.pages)
        return report(found, readings, settings.check.ignore)

    links = tuple(linker.links.values())
    brain = Brain(settings, resolver.records, links, resolver, history, Checks(find_problems), plan, cache)
    return brain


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


def _drafts(parsed: _Parsed, plan: Plan, strays: set[str]) -> Iterator[tuple[Source, Draft]]:
    """A draft of each file that the plan did not use up, without any text that the plan took from it."""
    for path, file in parsed.items():
        source, body = file.reading.source, plan.bodies.get(path)
        if source and file.draft and file.classification and path not in strays and path not in plan.used:
            yield source, read_draft(file.classification, replace(source, body=body)) if body else file.draft


def _citations(record: Record, parsed: _Parsed) -> Iterable[Citation]:
    """Most records still have the text and the title that their file gave them, and so its citations."""
    file = parsed.get(record.source or "")
    if file and file.draft and file.citations is not None and _CITING(file.draft.record) == _CITING(record):
        return file.citations
    return find_citations(record)
