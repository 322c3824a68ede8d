"""Sees which files of a checkout were worked on, by whatever tool, and does not mistake a pull for work."""

from __future__ import annotations

import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.rules import skips_folder
from oxflow_brain.support.files import stamp
from oxflow_brain.support.git import ask_git, reflog

_HASHED_FILES, _HASHED_BYTES = 500, 1_000_000


class Snapshot(NamedTuple):
    dirty: dict[str, str]
    """A fingerprint of each uncommitted file."""
    moves: int
    """The length of HEAD's reflog, which says where later commits begin."""


def worktrees(repo: Path) -> list[Path]:
    """`repo`, and the same folder in each of its other worktrees."""
    listing = ask_git(repo, "worktree", "list", "--porcelain") or ""
    prefix = ask_git(repo, "rev-parse", "--show-prefix") or ""
    others = (Path(top, prefix) for top in re.findall(r"^worktree (.*)", listing, re.M))
    return list(dict.fromkeys([repo, *others]))


def uncommitted(repo: Path) -> list[str]:
    """Changed, staged and new files, by their paths from `repo`. In a folder without git, that is every file."""
    prefix = "" if (repo / ".git").exists() else ask_git(repo, "rev-parse", "--show-prefix")
    if prefix is None:
        return _walk(repo)
    status = ask_git(repo, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    return sorted({entry[3:].removeprefix(prefix) for entry in (status or "").split("\0") if entry})


def snapshot(repo: Path) -> Snapshot:
    paths = uncommitted(repo)
    dirty = {path: _fingerprint(repo / path, index < _HASHED_FILES) for index, path in enumerate(paths)}
    return Snapshot(dirty, int(ask_git(repo, "rev-list", "--walk-reflogs", "--count", "HEAD", "--") or 0))


def changed(repo: Path, before: Snapshot, now: Snapshot) -> list[str]:
    """The files that were edited between two snapshots, whether or not they were committed too."""

    def is_new(path: str) -> bool:
        old = before.dirty.get(path)
        return old is None or (old != now.dirty.get(path) and old != _fingerprint(repo / path, old.startswith("#")))

    return sorted(filter(is_new, {*now.dirty, *_committed(repo, now.moves - before.moves)}))


def modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0


def _committed(repo: Path, moves: int) -> list[str]:
    """The files of the commits among the last `moves` entries of HEAD's reflog."""
    entries = reflog(repo, f"--max-count={moves}", "HEAD", "--", files=True) if moves > 0 else ()
    # An amended commit lists its older files as well, and a merge lists other people's.
    commits = (entry for entry in entries if entry.action.startswith(("commit:", "commit (initial):")))
    return [file.path for commit in commits for file in commit.files]


def _fingerprint(path: Path, by_content: bool) -> str:
    """By content where that is cheap, since a stash or a formatter rewrites files without changing them."""
    try:
        status = path.stat()
        if by_content and path.is_file() and status.st_size <= _HASHED_BYTES:
            return f"#{zlib.crc32(path.read_bytes()):x}"
    except OSError:
        return "gone"
    return "folder" if path.is_dir() else stamp(status, survives_move=True)


def _walk(root: Path) -> list[str]:
    paths: list[str] = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not skips_folder(name)]
        paths += (Path(folder, name).relative_to(root).as_posix() for name in files)
        if len(paths) > 20_000:  # A chat that was started in the home folder.
            return []
    return sorted(paths)
