"""The step that each file goes through alone. It sees nothing but its arguments, so its result can be cached."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from oxflow_brain.linking.linker import Citation, find_citations
from oxflow_brain.linking.succession import SupersedesLink, find_supersedes_links
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind
from oxflow_brain.reading.files import Reading, content_of, read_data
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.classify import LOG_FOLDER, Classification, Classifier, doc_id, is_index
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.plan.entries import NOTHING, PlanReading
from oxflow_brain.records.plan.files import read_entries
from oxflow_brain.records.readers import confirm, read_draft
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode

_DRAFT = re.compile(r"^draft: *(\w+)", re.M)

classifier_for = lru_cache(maxsize=8)(Classifier)


class FolderContext(NamedTuple):
    is_whole_log: bool = False
    """Whether it is the README of a decision log that has no other files."""
    draft_default: str | None = None
    """For a post in a blog that hides drafts: the value of `draft` that it inherits from a `.meta.yml`."""


def folder_context(path: str, tree: Tree, settings: Settings) -> FolderContext:
    if path.startswith(settings.blog_folders):
        return FolderContext(draft_default=_inherited_draft(path, settings))
    if not is_index(path):
        return FolderContext()
    folder = path[: path.rfind("/") + 1]
    if LOG_FOLDER.fullmatch(PurePosixPath(folder).name.lower()):
        others = (other for other in tree.files if other.startswith(folder) and other != path and is_markdown(other))
        return FolderContext(is_whole_log=all("template" in other[len(folder) :].lower() for other in others))
    return FolderContext()


def _inherited_draft(path: str, settings: Settings) -> str:
    for folder in PurePosixPath(path).parents:
        data = content_of(f"{folder}/.meta.yml", settings)
        if isinstance(data, bytes) and (stated := _DRAFT.search(decode(data))):
            return stated[1]
    return "false"


@dataclass(frozen=True, eq=False)
class File:
    path: str
    content: bytes | Reading
    """Its bytes, or why they could not be had."""
    is_page: bool
    """Whether it is in the folder of a site's own pages, where even a template or a generated index is a document."""
    around: FolderContext


@dataclass(frozen=True, slots=True, eq=False)
class ParsedFile:
    reading: Reading
    classification: Classification | None
    """None where nothing of the file is shown. The plan's files count as documents."""
    unfiltered_kind: Kind | None
    """The kind of the text before the privacy filter, where that took something out."""
    draft: Draft | None
    citations: list[Citation] | None
    """Those of the draft's record. None for a file of the plan, whose text is seldom shown as it stands."""
    supersedes: list[SupersedesLink]
    in_plan: PlanReading | None
    """What it says about epics and stories, if anything."""

    def __post_init__(self) -> None:
        """Out of the cache, the source and the record would each have a copy of the same text."""
        if (source := self.reading.source) and self.draft and source.body.text == self.draft.record.body.text:
            source.body.text = self.draft.record.body.text

    @property
    def kind(self) -> Kind | None:
        return self.classification.kind if self.classification else None


def parse_file(file: File, settings: Settings) -> ParsedFile:
    reading = file.content if isinstance(file.content, Reading) else read_data(file.path, file.content, settings)
    source, unfiltered = reading.source, _classify(reading.unfiltered, file, settings)
    found = _classify(source, file, settings)
    kind = found.kind if found else None
    draft = read_draft(found, source) if found and source and is_markdown(file.path) else None
    in_plan = read_entries(source) if source and kind is Kind.DOC else NOTHING
    if reading.source and not in_plan.entries:  # The record has the blocks, so they need not be stored twice.
        reading = replace(reading, source=replace(reading.source, body=Document(*reading.source.body.content_key)))
    return ParsedFile(
        reading,
        classification=found,
        unfiltered_kind=unfiltered.kind if unfiltered else None,
        draft=draft,
        citations=find_citations(draft.record) if draft and not in_plan.entries else None,
        supersedes=find_supersedes_links(source) if source and kind is Kind.DECISION else [],
        in_plan=None if in_plan == NOTHING else in_plan,
    )


def _classify(source: Source | None, file: File, settings: Settings) -> Classification | None:
    if source is None:
        return None
    if not is_markdown(source.path):
        return Classification(Kind.DOC, source.path)
    inherited = file.around.draft_default
    if inherited and (source.value("draft") or inherited).lower() in ("true", "yes", "on"):
        return None  # No record, but still the blog's page, which `mkdocs serve` previews.
    if found := classifier_for(settings.folders).as_stated(source.path, source.kind):
        return confirm(found, source)
    doc = Classification(Kind.DOC, doc_id(source.path))
    return doc if file.is_page or (file.around.is_whole_log and read_draft(doc, source).sections) else None
