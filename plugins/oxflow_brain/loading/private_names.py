"""Tells whether a name or a path means a file that is not published."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from urllib.parse import unquote

from oxflow_brain.linking.targets import fold
from oxflow_brain.loading.parsing import ParsedFile
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import holds_generated_files, is_markdown, skips_folder
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.classify import Classification
from oxflow_brain.records.draft import names_of
from oxflow_brain.records.readers import read_draft
from oxflow_brain.settings.mkdocs import docs_prefix


class _Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self.whole = set(map(_bare, paths))
        self.endings = set(_endings_of(self.whole))

    def has(self, path: str, beside: str) -> bool:
        written, *shorter = _endings_of([path])
        is_below = any("/" in ending and ending in self.whole for ending in shorter)
        return beside in self.whole or written in self.endings or is_below


class PrivateNames:
    """A name that a published file also has is no secret. Each table is made when it is first needed."""

    def __init__(self, parsed: Mapping[str, ParsedFile], tree: Tree) -> None:
        self._parsed, self._tree = parsed, tree
        self._private = _Paths(path for path, file in parsed.items() if _is_private(file))

    def __bool__(self) -> bool:
        return bool(self._private.whole or self._tree.excluded)

    def has_path(self, written: str, origin: Source, *, is_a_note: bool = False) -> bool:
        """From the folder of `origin`, as the end of a file's path, or from outside the repo, as in a web address."""
        path = unquote(written.partition("#")[0]).replace("\\", "/")
        may_be_excluded = self._tree.excluded and (is_a_note or is_markdown(path))
        if not may_be_excluded and _bare(path).rpartition("/")[2] not in self._private.endings:
            return False
        beside = posixpath.normpath(posixpath.join(_bare(origin.folder), path := _bare(path)))
        if beside in self._private.whole:
            return True
        if not self._public_endings.isdisjoint((beside, path.lstrip("./"))):
            return False
        return self._private.has(path, beside) or bool(may_be_excluded and self._excluded.has(path, beside))

    def is_marked(self, name: str) -> bool:
        return _bare(name) in self._private.endings

    def has_name(self, written: str, origin: Source) -> bool:
        """A wiki link may also give a title or an alias, and spaces for the dashes in a file's name."""
        name = _bare(written)
        if self.has_path(written, origin, is_a_note=True):
            return True
        if name not in self._titles and not self.has_path(name.replace(" ", "-"), origin, is_a_note=True):
            return False
        return name not in self._public_titles and self._public_endings.isdisjoint((name, name.replace(" ", "-")))

    @cached_property
    def _excluded(self) -> _Paths:
        return _Paths(_excluded_notes(self._tree))

    @cached_property
    def _public_endings(self) -> set[str]:
        return set(_endings_of(_bare(path) for path, file in self._parsed.items() if file.reading.source))

    @cached_property
    def _titles(self) -> set[str]:
        names: set[str] = set()
        for file in filter(_is_private, self._parsed.values()):
            if source := file.reading.unfiltered:
                record = read_draft(Classification(file.unfiltered_kind or Kind.DOC, source.stem), source).record
                heading = source.body.opening.title if source.body.opening else ""
                names.update(names_of(record), (heading, *_without_number(heading)))
        return {_bare(name) for name in names if name}

    @cached_property
    def _public_titles(self) -> set[str]:
        records = (file.draft.record for file in self._parsed.values() if file.draft)
        return {_bare(name) for r in records for name in (*names_of(r), *_without_number(r.title))}


def _excluded_notes(tree: Tree) -> Iterator[str]:
    """Only their names: an excluded file is never opened."""
    for path in tree.excluded:
        if is_markdown(path):
            yield path
        elif path.endswith("/") and not skips_folder(posixpath.basename(path[:-1])):
            home = tree.settings.home_of(path)
            for folder, below, names in os.walk(home / path):
                below[:] = (
                    [] if holds_generated_files(Path(folder).name, below + names) else filterfalse(skips_folder, below)
                )
                yield from (f"{docs_prefix(Path(folder), home)}{name}" for name in filter(is_markdown, names))


def _is_private(file: ParsedFile) -> bool:
    return not file.reading.source


def _bare(path: str) -> str:
    return " ".join(fold(path).split()).removesuffix(".md")  # Some editors type a no-break space.


def _endings_of(paths: Iterable[str]) -> Iterator[str]:
    """A link may give any number of the folders above a note."""
    for parts in (path.split("/") for path in paths):
        yield from ("/".join(parts[start:]).lstrip("./") for start in range(len(parts)))


def _without_number(title: str) -> list[str]:
    """The title that "Story 1.2: Export" has in the plan."""
    label, _, rest = title.partition(": ")
    return [rest] if rest and any(char.isdigit() for char in label) else []
