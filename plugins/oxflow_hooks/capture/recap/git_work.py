"""Finds the commits and the changed files that came of a chat's commands.

Git knows what changed in a checkout, and the transcript knows when the chat's commands ran and what they named. Work
in the shell counts only where the two agree, so that a pull, an editor and another chat stay out of the recap.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading import code_log
from oxflow_brain.support.git import LogEntry, ReflogEntry, reflog
from oxflow_hooks.memory.work import Command
from oxflow_hooks.memory.worktree_changes import modified, uncommitted

_MADE_HERE = ("commit", "cherry-pick", "revert")
"""How the reflog describes a commit that was made here, as opposed to one that was pulled or rebased."""
_MOST_ENTRIES = 5000
_CLOCK_LAG = 0.01
"""In seconds. A file's time comes from a coarser clock than the transcript's."""
_GIT = r"\bgit\b[^\n;&|]{0,200}?\s"
_COMMITS = re.compile(rf"{_GIT}(?:commit|cherry-pick|revert|ci)(?:\s|$)")
# After these, git may have rewritten files with other people's work, or with older work.
_SYNCS = re.compile(
    rf"{_GIT}(?:pull|merge|rebase|stash|checkout|switch|reset|worktree)(?:\s|$)|\bgh pr (?:checkout|merge)"
)
_WRITES = re.compile(r"(?<![0-9&=-])>(?! ?/dev/|&)|\b(?:sed|perl) -\w*i|\b(?:mv|rm|cp|tee|touch|patch)\s")
_STATES_MESSAGE = re.compile(r"\s(?:-\w*m|--message)[\s=\"']")
_WORD = re.compile(r"[^\s\"'`<>|;&()=,]+")


class GitWork(NamedTuple):
    commits: list[LogEntry]
    """Oldest first."""
    changes: list[dict[str, str]]
    """For each of them, the new blob of each path."""
    branches: list[str]
    """Those that they were made on."""
    files: list[str]
    """From the root of the code repo, committed or not."""


def git_work(repo: Path, roots: Sequence[Path], commands: Sequence[Command]) -> GitWork:
    """`roots` are the repo's worktrees."""
    if not commands:
        return GitWork([], [], [], [])
    start = int(min(command.start for command in commands))
    steps = list(reflog(repo, "--all", f"--max-count={_MOST_ENTRIES}"))[::-1]  # Of every worktree, oldest first.
    made = [step for step in steps if step.time >= start and step.action.startswith(_MADE_HERE)]
    reported = [hash_ for command in commands for hash_ in command.reported]
    local = {entry.hash: entry for entry in code_log.look_up(repo, [*(step.hash for step in made), *reported])}
    changes = code_log.read_changes(repo, local)
    own = {entry.hash: entry for command in commands for entry in _made_by(command, local, made)}
    amendments = {step.hash for step in made if step.action.startswith("commit (amend)")}
    # Git's clock counts seconds, so within one of them an amendment must be put after the commit that it replaces.
    in_order = sorted(own.values(), key=lambda entry: (entry.committed, entry.hash in amendments))
    amended = {
        entry.hash
        for index, entry in enumerate(in_order)
        for later in in_order[index + 1 :]
        if later.hash in amendments and later.parents == entry.parents
    }
    commits = [entry for entry in own.values() if entry.hash not in amended]
    refs = (step.ref for step in made if step.hash in own and step.ref.startswith("refs/heads/"))
    files = [path for entry in commits for path in changes.get(entry.hash, ())]
    # Someone may have committed the chat's edits by hand before it was captured.
    committed = sorted({path for hash_, paths in changes.items() if hash_ not in own for path in paths})
    for root in roots:
        visited = any(f"{command.cwd}/".startswith(f"{root}/") or root.name in command.text for command in commands)
        if root == repo or (visited and root.is_dir()):
            files += _edited(root, [*uncommitted(root), *committed], commands)
    branches = [ref.removeprefix("refs/heads/") for ref in refs]
    return GitWork(commits, [changes.get(entry.hash, {}) for entry in commits], branches, list(dict.fromkeys(files)))


def _made_by(command: Command, local: dict[str, LogEntry], made: Sequence[ReflogEntry]) -> list[LogEntry]:
    """By the hash that it printed; after `--quiet`, by the subject that it gave, or else by the time."""
    timely = [local[s.hash] for s in made if int(command.start) <= s.time <= command.end and s.hash in local]
    printed = [entry for short in command.reported for entry in local.values() if entry.hash.startswith(short)]
    if not _COMMITS.search(command.text):  # It may be a script that commits, or only show a log.
        return [entry for entry in printed if entry in timely and "git log" not in command.text]
    text = command.text.replace("\\", "")
    later = timely or ([] if command.failed or printed else [local[s.hash] for s in made if s.hash in local])
    quoted = [entry for entry in later if entry.subject and entry.subject in text]
    if printed or quoted:
        return [*quoted, *printed]
    is_literal = _STATES_MESSAGE.search(text) and "$" not in text
    if is_literal or command.failed:
        return []
    # Git's clock counts seconds, so the second in which the command began may hold earlier commits too.
    return [entry for entry in timely if entry.committed > command.start] or timely[-1:]


def _edited(root: Path, changed: Sequence[str], commands: Sequence[Command]) -> Iterator[str]:
    """Those of the changed files that a command which writes named, or that were last written while one ran."""
    writing = (command.text for command in commands if _WRITES.search(command.text) and not command.failed)
    words = {posixpath.normpath(word) for text in writing for word in _WORD.findall(text)}
    tails = {word[index + 1 :] for word in words if word[0] in "/~." for index, char in enumerate(word) if char == "/"}
    folders = tuple(f"{word}/" for word in words)
    for path in changed:
        exists, time = os.path.lexists(root / path), modified(root / path)
        is_named = path in words or path in tails or (not exists and path.startswith(folders))
        running = [command.text for command in commands if command.start - _CLOCK_LAG <= time <= command.end]
        if not path.endswith("/") and (is_named or (running and not any(map(_SYNCS.search, running)))):
            yield path
