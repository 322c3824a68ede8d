"""Renames our new files where a teammate has pushed the same decision number, or the same name for another chat."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath

from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.files import write_lock
from oxflow_brain.writing import decisions
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Mode, Outbox, version


def session_of(recap: bytes) -> str | None:
    """The chat that a recap is of."""
    return field_of(decode(recap), "session_id")


def name_apart(path: str, session_id: str, author: str) -> str:
    """A recap's name with a mark of its chat before the handle. Unlike a counter, no other clone can choose it."""
    recap = PurePosixPath(path)
    stem = recap.stem.removesuffix(f"-{author}")
    return str(recap.with_stem(f"{stem}-{state.key(session_id)[:6]}{recap.stem[len(stem) :]}"))


def settle_names(
    settings: Settings, clone: Clone, outbox: Outbox, ready: list[str], tip: str, renamed: dict[str, str]
) -> bool:
    """Move those of the files that are `ready` to leave which clash with the commit `tip`, and say whether any did.

    The moves are added to `renamed`.
    """
    entries = outbox.entries
    paths = [path for path in ready if entries[path].mode is not Mode.DELETE and path.endswith(".md")]
    before = {path: version(read_raw(clone.root / path)) for path in paths if not entries[path].stored}
    moves = dict(zip(before, _renumbered(settings, clone, list(before), tip), strict=True))
    moves |= _recaps(clone, outbox, [path for path in paths if entries[path].chat], tip)
    if all(old == new for old, new in moves.items()):
        return False
    for old, new in moves.items():
        if old != new:
            outbox.move(old, new)
            renamed[next((first for first, last in renamed.items() if last == old), old)] = new
        if old in before:
            entries[new].steps.append((before[old], version(read_raw(clone.root / new))))
    outbox.save()
    return True


def _recaps(clone: Clone, outbox: Outbox, paths: list[str], tip: str) -> dict[str, str]:
    moves = {}
    for path, blob in clone.blobs(tip, paths).items():
        entry = outbox.entries[path]
        if session_of(clone.read(blob)) not in (entry.chat, None):
            recap = outbox.content(path) or (clone.root / path).read_bytes()
            moves[path] = name_apart(path, entry.chat, field_of(decode(recap), "author") or "")
            if not entry.stored:
                (clone.root / path).rename(clone.root / moves[path])
    return moves


def field_of(recap: str, name: str) -> str | None:
    """Read from the raw text, since a private or broken recap is still its chat's."""
    match = re.search(rf"^{name}:[ \t]*[\"']?([\w.-]+)", recap, re.M)
    return match[1] if match else None


def _renumbered(settings: Settings, clone: Clone, files: list[str], tip: str) -> list[str]:
    """`files`, after renumbering each new decision whose number a teammate has pushed first."""
    if not (ours := decisions.among(settings, files)):
        return files
    commits = tip, clone.resolve("HEAD") or tip
    theirs, committed = (
        set(decisions.among(settings, clone.git("ls-tree", "-r", "--name-only", "-z", commit).split("\0")))
        for commit in commits
    )
    paths = [clone.root / file for file in files]
    with write_lock(clone.root):
        for path in (path for path in ours if path not in theirs | committed):
            if rivals := decisions.rivals(settings, path, theirs):
                number = decisions.next_number(settings, path, theirs)
                citing = {file: _committed_lines(clone, commits, file) for file in paths}
                paths[paths.index(path)] = decisions.renumber(path, number, rivals, citing)
    return [path.relative_to(clone.root).as_posix() for path in paths]


def _committed_lines(clone: Clone, commits: tuple[str, str], file: Path) -> set[str]:
    path = file.relative_to(clone.root).as_posix()
    blobs = (clone.blobs(commit, [path]).get(path) for commit in commits)
    return {line.strip() for blob in blobs for line in clone.text(blob).split("\n")}
