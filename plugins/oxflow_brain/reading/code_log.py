"""Reads a code repo's commits: the log in one pass, what some of them changed, and which of them wrote a line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.support.git import LogEntry, ask_git, diffs, git, log

_MOST_VERSIONS = 10


class LineVersion(NamedTuple):
    """A commit that wrote a line, with the path that the file had then."""

    commit: str
    path: str


def read_log(repo: Path, starts: Sequence[str], *options: str) -> list[LogEntry]:
    """Newest first, and no commit before its children. Private spans are cut from each message, but secrets are not."""
    entries = log(repo, "--date-order", *options, starts=starts, fetch=False) if starts else []
    return [entry._replace(message=strip_private(entry.message, markdown=False).strip()) for entry in entries]


def look_up(repo: Path, hashes: Iterable[str]) -> list[LogEntry]:
    """Those of some commits that the repo has, on whatever branch, or on none any more."""
    return read_log(repo, list(hashes), "--no-walk", "--ignore-missing")


def read_changes(repo: Path, hashes: Iterable[str]) -> dict[str, dict[str, str]]:
    """The new blob of each path that each commit changed, or "" if it is deleted. A merge has none."""
    # The commit where a shallow clone begins seems to add every file.
    found = diffs(repo, hashes, *["--root"] * (not is_shallow(repo)), fetch=False)
    return {hash_: {_printable(file.path): file.blob or "" for file in files} for hash_, files in found.items()}


def read_renames(repo: Path, hashes: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each `(commit, old path, new path)`, in the order of `hashes`."""
    found: dict[str, dict[str, str]] = {hash_: {} for hash_ in hashes}
    # Only the second question needs the files' content, so it is the only one that a blobless clone cannot answer.
    for likeness in ("-M100%", "-M") if hashes else ():
        for hash_, files in diffs(repo, hashes, "--diff-filter=R", likeness, fetch=False).items():
            found[hash_] = {_printable(file.old_path): _printable(file.path) for file in files} | found[hash_]
    return [(hash_, old, new) for hash_, moves in found.items() for old, new in moves.items()]


def tracked_files(repo: Path) -> list[str]:
    return _printable(ask_git(repo, "ls-files", "-z") or "").split("\0")[:-1]


def line_history(repo: Path, path: str, line: int) -> list[LineVersion]:
    """The commits that wrote a line of the working file, newest first, through renames and moves.

    Changes of white space alone do not count, nor do the commits in `.git-blame-ignore-revs`. Raises GitError.
    """
    ignored = ["--ignore-revs-file", ".git-blame-ignore-revs"] * (repo / ".git-blame-ignore-revs").is_file()
    options = ("--porcelain", "--root", "-w", "-M", "-C", "--no-ignore-revs-file", *ignored)
    blame = git(repo, "blame", *options, f"-L{line},{line}", "--", path)
    commit, then, *_ = blame.partition("\n")[0].split(" ")
    if not commit.strip("0") or (is_shallow(repo) and "\nprevious " not in blame and _is_root(repo, commit)):
        return []
    named = blame.partition("\nfilename ")[2].partition("\n")[0]
    prefix = ask_git(repo, "rev-parse", "--show-prefix") or ""
    old_path = path if named.startswith('"') else named.removeprefix(prefix)  # Git quotes a name with a tab in it.
    trail = log(repo, "--no-patch", f"--max-count={_MOST_VERSIONS}", f"-L{then},{then}:{old_path}", commit)
    earlier = [entry.hash for entry in trail]
    if earlier and is_shallow(repo) and _is_root(repo, earlier[-1]):
        earlier.pop()
    return [LineVersion(found, old_path) for found in dict.fromkeys([commit, *earlier])]


def is_shallow(repo: Path) -> bool:
    return ask_git(repo, "rev-parse", "--is-shallow-repository") == "true"


def _is_root(repo: Path, commit: str) -> bool:
    return not any(entry.parents for entry in look_up(repo, [commit]))


def _printable(path: str) -> str:
    """A name that is not UTF-8 could not be written into a page."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
