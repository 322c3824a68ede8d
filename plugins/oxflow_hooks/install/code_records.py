"""Finds a plan and decisions that a code repo keeps itself, for `code.records`."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.classify import decision_name
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git

_BMAD = "_bmad-output"
_OTHER_PEOPLES = frozenset({"vendor", "third_party", "third-party", "external", "examples", "samples"})


def find(settings: Settings) -> list[str]:
    """The folders that hold little else, and the files that stand among other documents."""
    as_docs = replace(settings, docs_root=settings.repo, mkdocs_files=(), code_folders=())
    brain = Loader(as_docs, skip=[settings.docs_root]).load_without_history()
    # Git leaves out what belongs to a submodule.
    listed = (ask_git(settings.repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or "").split("\0")
    own = {path for path in listed if _OTHER_PEOPLES.isdisjoint(path.lower().split("/"))}
    plan = brain.plan.paths if brain.plan and brain.plan.records else ()
    folders = {path: posixpath.dirname(path) for path in plan}
    folders |= {d.source: decision_name(d.source)[1] for d in brain.of_kind(Kind.DECISION) if d.source}
    documents = [doc.source for doc in brain.of_kind(Kind.DOC) if doc.source and doc.source not in folders]

    def place(path: str) -> str:
        above, bmad, _ = f"/{path}".partition(f"/{_BMAD}/")
        if bmad:
            return f"{above}/{_BMAD}"[1:]
        inside = f"{folders[path]}/"
        records = sum(folder == folders[path] and is_markdown(other) for other, folder in folders.items())
        return folders[path] if folders[path] and records > sum(doc.startswith(inside) for doc in documents) else path

    places = set(map(place, own & folders.keys()))
    return sorted(path for path in places if not any(path.startswith(f"{other}/") for other in places))
