"""What the files around a file, and a site's settings, say about it. Parsing sees no file but its own."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from oxflow_brain.reading.files import content_of
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.classify import LOG_FOLDER, is_index
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode

_DRAFT = re.compile(r"^draft: *(\w+)", re.M)


class FolderContext(NamedTuple):
    kep_yaml: bytes = b""
    """The file that holds the status and the authors of a proposal in the style of Kubernetes."""
    is_whole_log: bool = False
    """Whether it is the README of a decision log that has no other files."""
    draft_default: str | None = None
    """For a post in a blog that hides drafts: the value of `draft` that it inherits from a `.meta.yml`."""


_NONE = FolderContext()


def folder_context(path: str, tree: Tree, settings: Settings) -> FolderContext:
    if path.startswith(settings.blog_folders):
        return FolderContext(draft_default=_inherited_draft(path, settings))
    if not is_index(path):
        return _NONE
    folder = path[: path.rfind("/") + 1]
    if f"{folder}kep.yaml" in tree.files and isinstance(data := content_of(f"{folder}kep.yaml", settings), bytes):
        return FolderContext(kep_yaml=data)
    if LOG_FOLDER.fullmatch(PurePosixPath(folder).name.lower()):
        others = (other for other in tree.files if other.startswith(folder) and other != path and is_markdown(other))
        return FolderContext(is_whole_log=all("template" in other[len(folder) :].lower() for other in others))
    return _NONE


def _inherited_draft(path: str, settings: Settings) -> str:
    for folder in PurePosixPath(path).parents:
        data = content_of(f"{folder}/.meta.yml", settings)
        if isinstance(data, bytes) and (stated := _DRAFT.search(decode(data))):
            return stated[1]
    return "false"
