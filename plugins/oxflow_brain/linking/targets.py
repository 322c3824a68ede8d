"""What a link's path leads to: a record, a file to publish, something private, or nothing."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Set
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from oxflow_brain.model import Record
from oxflow_brain.reading.rules import folders_of, is_credential, is_markdown, is_picture
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.values import shared_folders
from oxflow_brain.support.groups import grouped

_IMPLIED = ("", ".md", "/README.md", "/index.md")


class TargetKind(StrEnum):
    EXTERNAL = "external"
    """Another site, or a place on the same page."""
    RECORD = "record"
    PAGE = "page"
    """A generated page that is no record, such as `sprint/`."""
    ASSET = "asset"
    """A file that may be copied to the site."""
    REPO = "repo"
    """A file or a folder that is only in the repo, or that lies outside it."""
    PRIVATE = "private"
    MISSING = "missing"


class Target(NamedTuple):
    kind: TargetKind
    path: str = ""
    """From the root."""
    record: Record | None = None
    fragment: str = ""

    @property
    def is_picture(self) -> bool:
        return self.kind is TargetKind.ASSET and is_picture(self.path)


def fold(name: str) -> str:
    """A name as file systems that ignore case and Unicode form see it."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


class Files:
    """The files of a repo. `withheld` are those that are private or were skipped."""

    def __init__(self, tree: Tree, withheld: Set[str]) -> None:
        self._tree, self.withheld, self.root_name = tree, withheld, tree.root.name

    def join(self, origin: str | None, path: str) -> str:
        """The path from the root that `path` means in the file `origin`."""
        folder = "" if path.startswith("/") else posixpath.dirname(origin or "")
        joined = posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
        # From a folder of pages outside the root, a path may lead back in.
        if joined.startswith("..") and folder.startswith(".."):
            joined = os.path.relpath(self._tree.root / joined, self._tree.root).replace(os.sep, "/")
        return joined

    def find(self, path: str) -> str | None:
        """The listed file that `path` means: itself, with `.md`, its folder's index, or in another case."""
        if path in self._tree.files:
            return path
        spellings = (fold((path + ending).removeprefix("./")) for ending in _IMPLIED)
        return next((self._folded[name] for name in spellings if name in self._folded), None)

    def named(self, name: str, origin: str | None) -> str | None:
        """The listed file whose path ends in `name`, as a wiki link gives it. Of several, the nearest to `origin`."""
        ending = "/" + fold(name).lstrip("./")
        paths = self._by_name.get(ending.rpartition("/")[2], ())
        found = [path for path in paths if f"/{fold(path)}".endswith(ending)]
        return max(found, key=lambda path: (shared_folders(path, origin), -path.count("/")), default=None)

    def follow(self, path: str) -> str | None:
        """The listed file that `path` reaches through linked folders."""
        return self.find(self._tree.real(path)) if self._exists(path) else None

    def kind(self, path: str) -> TargetKind:
        """Classify a path at which there is no record."""
        tree, with_folders = self._tree, (path, f"{path}/", *folders_of(path))
        if is_credential(path) or path in self.withheld or not tree.excluded.isdisjoint(with_folders):
            return TargetKind.PRIVATE
        if path in tree.files:
            real = tree.real(path)
            if is_credential(real) or real in self.withheld or fold(real).startswith(tree.chat_folders):
                return TargetKind.PRIVATE
            stays_in_repo = is_markdown(real) or is_plan_data(real) or self.is_pointer(path)
            return TargetKind.REPO if stays_in_repo else TargetKind.ASSET
        if not self._is_inside(path):
            return TargetKind.REPO
        # What git ignores is missing from every other clone, so it is missing here too.
        exists = tree.ignored.isdisjoint(with_folders) and self._exists(path)
        return TargetKind.REPO if exists else TargetKind.MISSING

    def is_pointer(self, path: str) -> bool:
        return path in self._tree.files and self._tree.is_pointer(path)

    def has_folder(self, name: str) -> bool:
        return f"{name}/" in self._tree.folders

    @cached_property
    def stems(self) -> set[str]:
        """The name of every listed file, folded, without `.md`."""
        return {path.rpartition("/")[2].removesuffix(".md") for path in self._folded}

    def _is_inside(self, path: str) -> bool:
        return not path.startswith("..") or bool(self._tree.pages and path.startswith(self._tree.pages))

    def _exists(self, path: str) -> bool:
        """A plan in a code repo may link to the code around it."""
        homes = self._tree.root, *self._tree.settings.record_checkouts
        return self._is_inside(path) and any(os.path.exists(f"{home}/{path}") for home in homes)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return grouped((folded.rpartition("/")[2], path) for folded, path in sorted(self._folded.items()))

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {fold(path): path for path in sorted(self._tree.files, reverse=True)}
