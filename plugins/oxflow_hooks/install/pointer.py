"""The `root` line in a code repo's `oxflow.toml`, which points at the docs repo."""

from __future__ import annotations

import os
from pathlib import Path

import tomlkit

from oxflow_brain.git import ask_git
from oxflow_brain.settings import FILE_NAME
from oxflow_brain.writing.patching import patch, read_raw


def point(repo: Path, docs: Path) -> None:
    """Write the path relatively, so that it holds on every machine with the same layout."""
    set_root(repo, None if docs == repo else Path(os.path.relpath(docs, _base(repo, docs))).as_posix())


def root_in(text: str) -> str | None:
    root = tomlkit.parse(text).get("root")
    return None if root is None else str(root)


def set_root(repo: Path, root: str | None) -> None:
    def change(text: str) -> str:
        document = tomlkit.parse(text)
        if root is None:
            document.pop("root", None)
        elif "root" not in document:
            return tomlkit.dumps({"root": root}) + text
        elif document["root"] != root:
            document["root"] = root
        return tomlkit.dumps(document)

    path = repo / FILE_NAME
    if patch(path, change) and not read_raw(path).strip():
        path.unlink()


def _base(repo: Path, docs: Path) -> Path:
    """A linked worktree comes and goes, so a path that leaves it is counted from the main checkout."""
    if (repo / ".git").is_file() and not docs.is_relative_to(repo):
        common = Path(ask_git(repo, "rev-parse", "--path-format=absolute", "--git-common-dir") or "")
        if common.name == ".git":
            return common.parent
    return repo
