"""Finds the folders that `code.records` names: those of a code repo that are read as if the docs repo had them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings.repo import Code, CodeRepo, folder_prefix
from oxflow_brain.support.remotes import repo_name
from oxflow_brain.support.worktrees import main_checkout


class CodeFolder(NamedTuple):
    prefix: str
    """Its path in the code repo, with a final slash. It may also be one file."""
    checkout: Path | None
    """None where no checkout of that repo has it."""
    url: str | None


def code_folders(team: Code, docs_root: Path, here: Path | None, own: Code) -> Iterator[CodeFolder]:
    """`team` is the docs repo's table. `here` is the code repo that the command runs in, and `own` is its table."""
    repos: list[Code | CodeRepo] = [team, *team.repos]
    for repo in repos:
        stated = from_docs(docs_root, repo.path) if repo.path else None
        checkout = here if here and _is_here(repo, stated, here, own.url) else stated
        yield from _folders(repo, checkout, docs_root)
    yield from _folders(own, here, docs_root) if here else ()


def from_docs(docs_root: Path, path: str) -> Path:
    return (docs_root / Path(path.replace("\\", "/")).expanduser()).resolve()


def _is_here(repo: Code | CodeRepo, stated: Path | None, here: Path, url: str | None) -> bool:
    """A worktree or a clone in another place counts too, so a chat sees the plan of its own branch."""
    if stated == main_checkout(here):
        return True
    if url and repo.url:
        return repo_name(url) == repo_name(repo.url)
    return isinstance(repo, Code) and not (stated and stated.is_dir())


def _folders(repo: Code | CodeRepo, checkout: Path | None, docs_root: Path) -> Iterator[CodeFolder]:
    for prefix in map(folder_prefix, repo.records):
        place = checkout and checkout / prefix
        if not (place and place.is_relative_to(docs_root) and checkout in (docs_root, *docs_root.parents)):
            # A link is not followed, since it could lead anywhere on the machine.
            is_there = place and place.exists() and os.path.realpath(place) == str(place)
            yield CodeFolder(prefix, checkout if is_there else None, repo.url)
