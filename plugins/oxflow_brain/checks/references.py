"""Findings about links and references that lead to no file, record or heading."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import astuple
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Finding
from oxflow_brain.linking.linker import Citation, Unresolved, references_in
from oxflow_brain.linking.references import Form, find_references
from oxflow_brain.linking.targets import Target, TargetKind, fold
from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind, shorten
from oxflow_brain.markdown.links import DEFINITION, WikiLink
from oxflow_brain.markdown.parser import Anchors, slug
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import pointer_finding
from oxflow_brain.settings.tables import folder_prefix

_MOST_PER_FILE = 100
"""Nobody reads more findings of one file."""
_MOST_UNKNOWN_NUMBERS = 5
"""A repo that cites more stories (or epics, or decisions) than this and has none probably tracks them elsewhere."""

_PLACEHOLDER = re.compile(r"[{}<>*$]|\.\.\.|…|^@")
_DOCUMENT = re.compile(r"\.(?:md|markdown|pdf|png|jpe?g|gif|svg|webp|csv|xlsx?|docx?|pptx?|zip)$", re.I)
_SESSION_ID = re.compile(r"\d{4}-\d\d-\d\d-.+-([^-]+)")
_DEFINES = re.compile(r" ?[:：–—-]")
_SHELL_TEST = re.compile(r"""^\s|[$"=]|^:\w+:$|^[\d, ]+$""")

_MAY_HAVE_ONE = re.compile(r"#(?:(?<=[^#\s]#)|(?<=\]: #))")
_MARKED_ID = re.compile(r"\{:? ?#([^\s{}]++)")
# GitHub's own anchors, a template's placeholder, and a route of an application.
_NOT_A_HEADING = re.compile(r"(?:top|readme|L\d+(?:-L\d+)?|fn(?:ref)?[-:].*|[/!:].*|.*[{}<>=].*)?", re.S)
# What a site's plugins add to a page is not in its file.
_IS_GENERATED = re.compile(r"^(?:::: \w|-{2,}8<-|\{% ?include|\{!)", re.M)


class Occurrence(NamedTuple):
    line: int
    written: str


_Occurrences = dict[tuple[Form, str], list[Occurrence]]


def occurrences(body: Document, only: Callable[[Block], bool] | None = None) -> _Occurrences:
    """Every place at which a link or a reference is written, by form and name. An image counts as a link."""
    places: _Occurrences = defaultdict(list)
    definitions = islice(DEFINITION.finditer(body.text), 500) if "]:" in body.text else ()
    defined = {link[2]: body.line + body.text.count("\n", 0, link.start(2)) for link in definitions}
    for block in filter(only, body.blocks):
        line, done = block.line, 0
        for start, end, form, name in references_in(block):
            line, done = line + block.text.count("\n", done, start), start
            if form in (Form.LINK, Form.IMAGE):  # Where a link is by reference, the line to mend is its definition.
                is_inline = name not in defined or name in body.written_on(line)
                places[Form.LINK, unquote(name)].append(Occurrence(line if is_inline else defined[name], unquote(name)))
            else:
                places[form, name].append(Occurrence(line, " ".join(block.text[start:end].split())))
    return places


def dead_links(brain: Brain, unresolved: Collection[Unresolved], sources: Mapping[str, Source]) -> Iterator[Finding]:
    checker, places = _CitationChecker(brain, unresolved), cache(occurrences)
    faults: dict[str, dict[Finding, None]] = defaultdict(dict)
    for record, citation in unresolved:
        target = _follow(brain, record, citation.form, citation.name)
        if target.kind is TargetKind.REPO and brain.resolver.files.is_pointer(target.path):
            yield pointer_finding(target.path)
        # The text of a decision in a one-file log is checked as part of that file.
        is_repeat = record.section_line and citation.relation is not Relation.SUPERSEDES
        if not (path := record.source) or is_repeat or not (verdict := checker.fault(record, citation, target)):
            continue
        code, cause, fix = verdict
        for line, written in _places(record, citation, sources.get(path), places(record.body)):
            faults[path][code.at(path, line, cause.format(shorten(written, 120)), fix)] = None
    for findings in faults.values():
        yield from islice(findings, _MOST_PER_FILE)


def _places(record: Record, citation: Citation, source: Source | None, in_text: _Occurrences) -> list[Occurrence]:
    form, name, written = citation.form, citation.name, citation.written
    if source and citation.relation is Relation.WORKED_ON:
        return [Occurrence(source.line_of(written.partition(":")[0]), written)]
    if source and citation.relation is Relation.SUPERSEDES and written not in record.body.text:
        return [Occurrence(source.line_of("superseded_by", "supersedes", "replaces", "status"), written)]
    found = in_text.get((Form.LINK, written) if form in (Form.LINK, Form.IMAGE) else (form, name))
    found = found or [Occurrence(record.body.line_of(written, name), written)]
    if form in (Form.EPIC, Form.STORY, Form.DECISION) and citation.relation is None:
        # Lower case is prose: "an epic 20 hours".
        return [place for place in found if place.written[0].isupper()]
    return found


class _CitationChecker:
    def __init__(self, brain: Brain, unresolved: Collection[Unresolved]) -> None:
        self._unknown = Counter(form for form, _ in {(citation.form, citation.name) for _, citation in unresolved})
        self._brain, self._resolver = brain, brain.resolver
        self._homes = tuple(folder_prefix(folder) for folders in astuple(brain.settings.folders) for folder in folders)

    def fault(self, record: Record, citation: Citation, target: Target) -> tuple[Code, str, str] | None:
        """The code, cause and fix for a citation that found no record; None where that is no fault.

        The cause has `{}` for the citation as it is written.
        """
        form, name = citation.form, citation.name
        if target.kind is not TargetKind.MISSING or f"{form}/{name}" in self._resolver.hidden:
            return None
        if form in (Form.LINK, Form.IMAGE):
            cause = "The link to `{}` leads to no file." if form is Form.LINK else "The image `{}` is missing."
            fix = "Correct the path, or remove it."
            return (Code.DEAD_LINK, cause, fix) if self._is_dead_link(citation, target) else None
        if form is Form.REVIEW:
            reviews = (review for review in self._brain.of_kind(Kind.REVIEW) if review.belongs_to(record.repo))
            if not any(int(review.meta.get("pr_number") or 0) < int(name) for review in reviews):
                return None  # It is from before the team's first review.
            return Code.UNREVIEWED_PR, f"PR #{name} has no review.", "Review it, or correct the number."
        is_name = form in (Form.PATH, Form.WIKI, Form.NAME)
        dead = self._is_dead_name(record, citation) if is_name else self._is_dead_number(citation)
        if dead and form is Form.WIKI and _DOCUMENT.search(link := WikiLink.parse(name).name) and not is_markdown(link):
            return Code.DEAD_LINK, "`{}` leads to no file.", "Correct the name, or remove it."
        fix = "Correct it, add the record, or write it as code."
        return (Code.DEAD_REFERENCE, "`{}` names no record.", fix) if dead else None

    def _is_dead_link(self, citation: Citation, target: Target) -> bool:
        if _PLACEHOLDER.search(citation.written):
            return False
        # A docs repo often stands apart from the code, so a source file in a folder that is not here is no fault.
        top, is_nested, _ = target.path.partition("/")
        is_code = citation.name.startswith(("../", "/")) and not _DOCUMENT.search(target.path)
        return not (is_code and not (is_nested and (top == ".." or self._resolver.files.has_folder(top))))

    def _is_dead_name(self, record: Record, citation: Citation) -> bool:
        name, resolver = citation.name.partition("|")[0].partition("#")[0].strip(), self._resolver
        if fold(name).rpartition("/")[2].removesuffix(".md") in resolver.files.stems:
            return False  # A file that is private, or that is no record.
        if citation.form is Form.WIKI:
            keys = {name, *(f"{ref.form}/{ref.name}" for ref in find_references(name))}
            return resolver.hidden.isdisjoint(keys) and not _SHELL_TEST.search(citation.name)
        if citation.form is Form.NAME:
            session = _SESSION_ID.fullmatch(name)
            return session is not None and f"dev/{session[1].lower()}" in resolver.records
        # Report a path only if it is in a folder of records. Any other may be a file of the code repo.
        is_home, is_here = name.startswith(self._homes), resolver.files.has_folder(name.partition("/")[0])
        is_ours = (is_home or is_here) if citation.relation else (is_home and is_here and name not in record.files)
        return is_ours and resolver.link(f"/{name}", record).kind is TargetKind.MISSING

    def _is_dead_number(self, citation: Citation) -> bool:
        if citation.relation is not None:
            return True
        kind = Kind(citation.form.value)
        kept_elsewhere = not self._brain.of_kind(kind) and self._unknown[citation.form] > _MOST_UNKNOWN_NUMBERS
        # "Story JIRA-12" is a story of ours only if the plan has such an epic.
        epic = citation.name.partition(".")[0]
        if kept_elsewhere or (not epic[0].isdigit() and f"epic/{epic}" not in self._brain.records):
            return False
        # "Story 1.6" after its split into 1.6a and 1.6b, or "Epic 4.3" for that story, is close enough.
        # "Epic 3" may also be known only as the number of its stories.
        near = [f"story/{citation.name}{end}" for end in ("a", "", ".1")] if kind is not Kind.DECISION else []
        return self._brain.records.keys().isdisjoint(near) and (citation.form, citation.name) not in self._in_headings

    @cached_property
    def _in_headings(self) -> set[tuple[Form, str]]:
        """What is only a section: a decision in BMAD's architecture file, or a story in an old PRD."""
        titles = (section.title for doc in self._brain.of_kind(Kind.DOC) for section in doc.body.sections)
        found = ((ref, title[ref.end :]) for title in titles for ref in find_references(title) if ref.start == 0)
        return {(ref.form, ref.name) for ref, rest in found if ref.form is Form.DECISION or _DEFINES.match(rest)}


def dead_anchors(brain: Brain, sources: Mapping[str, Source]) -> Iterator[Finding]:
    """`sources` are the files whose whole text is on one page. A plan's files are spread over several."""
    spread = brain.plan.bodies if brain.plan else {}
    ids = cache(lambda path: _ids(sources[path].body) if path in sources and path not in spread else None)

    def faults(record: Record, source: str) -> Iterator[Finding]:
        for (form, name), places in occurrences(record.body, _may_link_to_a_heading).items():
            if form not in (Form.LINK, Form.WIKI) or "#" not in name:
                continue
            target = _follow(brain, record, form, name)
            path, fragment = (source, name[1:]) if name[0] == "#" else (None, "")
            if target.record:
                path, fragment = target.record.source, target.fragment
            known = None if _NOT_A_HEADING.fullmatch(fragment) else ids(path)
            if known is not None and fold(fragment).removeprefix("user-content-") not in known:
                cause = f"{'This page' if path == source else path} has no `#{shorten(fragment, 120)}`."
                fix = "Correct the link, or restore the heading."
                yield from (Code.DEAD_ANCHOR.at(source, place.line, cause, fix) for place in places)

    for record in brain.records.values():
        if record.source and not record.section_line and _MAY_HAVE_ONE.search(record.body.text):
            yield from islice(faults(record, record.source), _MOST_PER_FILE)


def _may_link_to_a_heading(block: Block) -> bool:
    in_wiki_link = "#" in block.text and "[[" in block.text
    return in_wiki_link or any("#" in unquote(span.address) for span in block.spans if span.address)


def _follow(brain: Brain, record: Record, form: Form, name: str) -> Target:
    """Only a link can lead to something other than a record."""
    if form is Form.WIKI:
        return brain.resolver.wiki(WikiLink.parse(name), record)
    return brain.resolver.link(name, record) if form in (Form.LINK, Form.IMAGE) else Target(TargetKind.MISSING)


def _ids(body: Document) -> set[str] | None:
    """The anchors that GitHub or MkDocs gives a text. None where they cannot all be known."""
    if _IS_GENERATED.search(body.text):
        return None
    headings = [block for block in body.blocks if block.kind in (BlockKind.HEADING, BlockKind.HTML_HEADING)]
    titles, anchors = [" ".join(block.text.split()) for block in headings], Anchors()
    ids = [*map(anchors, titles), *(block.anchor for block in headings), *_MARKED_ID.findall(body.text)]
    ids += [span.address for block in body.blocks for span in block.spans if span.kind is SpanKind.ANCHOR]
    seen: dict[str, int] = {}
    for title in titles:
        ascii_only = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
        name = re.sub(r"-+", "-", slug(ascii_only)).strip("-")
        ids.append(f"{name}_{seen[name]}" if name in seen else name)
        seen[name] = seen.get(name, 0) + 1
    return set(map(fold, ids))
