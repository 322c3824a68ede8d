"""Documents and knowledge as folder trees. The sidebar takes its trees from this page too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from oxflow_brain.brain import natural_order
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import Record
from oxflow_brain.records.classify import is_index
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Output, Page


@dataclass
class Folder:
    name: str = ""
    records: list[Record] = field(default_factory=list)
    folders: dict[str, Folder] = field(default_factory=dict)
    size: int = 0
    """How many records it holds, at any depth."""


def outputs(site: Site) -> Iterator[Output]:
    if any(map(site.brain.of_kind, having(Trait.NESTED))):
        yield Page(routes.EXPLORER, "Folders", "explorer.html", partial(_context, site), routes.EXPLORER)


def folder_of(record: Record) -> str:
    return record.id.rpartition("/")[0]


def reading_order(record: Record) -> tuple[object, ...]:
    """Sort key: folder by folder, and in each its README or index first."""
    folders = tuple(map(natural_order, folder_of(record).casefold().split("/")))
    return folders, not is_index(record.source or ""), natural_order(record.id.casefold())


def tree(records: Iterable[Record]) -> Folder:
    top = Folder()
    for record in sorted(records, key=reading_order):
        folder = top
        top.size += 1
        for name in filter(None, folder_of(record).split("/")):
            folder = folder.folders.setdefault(name, Folder(name))
            folder.size += 1
        folder.records.append(record)
    top.folders = {name: _shortened(folder) for name, folder in top.folders.items()}
    return top


def _shortened(folder: Folder) -> Folder:
    """A folder that holds only another is shown with it, as `a/b`."""
    below = {name: _shortened(child) for name, child in folder.folders.items()}
    if len(below) == 1 and not folder.records:
        (only,) = below.values()
        return Folder(f"{folder.name}/{only.name}", only.records, only.folders, only.size)
    return Folder(folder.name, folder.records, below, folder.size)


def _context(site: Site) -> dict[str, Any]:
    return {"trees": {kind: tree(records) for kind in having(Trait.NESTED) if (records := site.brain.of_kind(kind))}}
