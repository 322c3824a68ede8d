"""Replaces a site's folder in one step, and never a folder that holds anything else."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from oxflow_brain.errors import UsageError

_SITE_MARKS = ({"registry.json", "backlinks.json"}, {"404.html", "sitemap.xml"})
_SOURCE_MARKS = {"oxflow.toml", "mkdocs.yml", "mkdocs.yaml"}


@contextmanager
def replacing(folder: Path, sources: Iterable[Path]) -> Iterator[Path]:
    """Yield an empty folder whose content takes the place of `folder`'s if the block ends well."""
    if problem := _problem(folder, sources):
        raise UsageError(f"{folder} {problem}, and a build would wipe it. Choose a new or empty folder with --out.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    # Inside the folder, which may be a mount point or the current folder of a web server.
    draft, old = (Path(tempfile.mkdtemp(prefix=".oxflow-", dir=folder)) for _ in range(2))
    try:
        yield draft
        # As MkDocs does, keep hidden files such as `.git` and `.nojekyll`.
        for name in _visible(folder):
            (folder / name).rename(old / name)
        for entry in draft.iterdir():
            entry.replace(folder / entry.name)
    finally:
        for leftover in folder.glob(".oxflow-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        if is_new and not os.listdir(folder):
            folder.rmdir()


def _problem(folder: Path, sources: Iterable[Path]) -> str | None:
    if folder.is_file():
        return "is a file"
    if any(source.resolve().is_relative_to(folder) for source in sources):
        return "holds the repo's sources"
    if ".git" in folder.parts:
        return "belongs to git"
    names = _visible(folder) if folder.exists() else set()
    if names and not any(marks <= names for marks in _SITE_MARKS):
        return "is not a built site"
    return "holds sources" if names & _SOURCE_MARKS or (names and _holds_markdown(folder)) else None


def _holds_markdown(folder: Path) -> bool:
    """Whether there is Markdown that a build did not put beside a page."""
    for _, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if any(name.lower().endswith(".md") and f"{name[:-3]}.html" not in names for name in names):
            return True
    return False


def _visible(folder: Path) -> set[str]:
    return {name for name in os.listdir(folder) if not name.startswith(".")}
