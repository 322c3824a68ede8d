"""Decides which files in the outbox may leave, under which names, and what each is in the next commit.

A new file is renamed where a teammate has pushed the same decision number, or the same name for another chat.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from oxflow_brain.reading.files import hides_file, scrubber_for
from oxflow_brain.reading.frontmatter import read_frontmatter
from oxflow_brain.reading.privacy import cut_private
from oxflow_brain.reading.rules import LimitError, is_markdown
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.files import write_lock
from oxflow_brain.writing import decisions
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.merging import merge, merge_keyed
from oxflow_hooks.sharing.outbox import Mode, Outbox, Outgoing, version

_YOURS = "commit and push it yourself"


class BlobChange(NamedTuple):
    """One file's blob id in each place, or None where it is absent."""

    path: str
    target: str | None
    """In the commit that ours goes on."""
    shared: str | None
    """In our commit."""
    disk: str | None = None
    """In the checkout, for a file that is shared from there."""


class _Wait(Exception):  # noqa: N818  It is a verdict, and no error.
    """The file stays in the outbox, for this reason."""


def is_private(text: str) -> bool:
    try:
        front = read_frontmatter(text)
        return front.private or hides_file(text, front)
    except LimitError:  # The mark may be in the part that cannot be read.
        return True


def message_for(outbox: Outbox, paths: Collection[str]) -> str:
    entries = (outbox.entries[path] for path in paths if path in outbox.entries)
    subjects = list(dict.fromkeys(entry.message for entry in entries if entry.message))
    return subjects[0] if len(subjects) == 1 else "\n- ".join(["Record team knowledge\n", *subjects]).strip()


def plan(settings: Settings, clone: Clone, outbox: Outbox, onto: str | None) -> list[BlobChange]:
    """The changes for a commit on `onto`. Files that must wait get their cause; those with nothing to do leave."""
    if not outbox.entries:
        return []
    planner, changes = _Planner(settings, clone, outbox, onto), []
    held_chats: set[str] = set()
    # Recaps first: a mirror tells all that its recap does, so it must wait whenever that waits.
    for path, entry in sorted(outbox.entries.items(), key=lambda item: not is_markdown(item[0])):
        entry.cause = ""
        try:
            if entry.chat in held_chats and not entry.sent:
                raise _Wait("it goes with its recap")
            if change := planner.change(path, entry):
                changes.append(change)
            elif not (entry.sent and planner.is_unsettled(path)):
                del outbox.entries[path]
        except _Wait as wait:
            entry.cause = str(wait)
            held_chats.update(filter(None, [entry.chat]))
    return changes


class _Planner:
    def __init__(self, settings: Settings, clone: Clone, outbox: Outbox, onto: str | None) -> None:
        self._settings, self._clone, self._outbox, self._onto = settings, clone, outbox, onto
        paths = list(outbox.entries)
        self._head, self._target = clone.in_head(paths), clone.blobs(onto, paths)
        self._fork = clone.blobs(clone.fork(onto), paths)
        self._disk, self._index, self._ignored = clone.on_disk(paths), clone.in_index(paths), clone.ignored(paths)

    def change(self, path: str, entry: Outgoing) -> BlobChange | None:
        """None if nothing is left to send."""
        if entry.mode is Mode.DELETE:
            return BlobChange(path, self._target.get(path), None)
        if entry.sent or (path in self._ignored and path not in self._target):
            return None
        return self._stored(path, entry) if entry.stored else self._from_checkout(path, entry)

    def is_unsettled(self, path: str) -> bool:
        """Whether the checkout holds a change to the file that it has not got from the remote."""
        return not self._disk.get(path) == self._head.get(path) == self._fork.get(path) or self._is_put_aside(path)

    def _stored(self, path: str, entry: Outgoing) -> BlobChange | None:
        content, target = self._outbox.content(path), self._target.get(path)
        if content is None or (entry.base and not target):  # A teammate has withdrawn it meanwhile.
            return None
        if not is_markdown(path) and not self._has_recap(entry.chat):
            return None
        ours = self._clone.store(content, path)
        if disk := self._disk.get(path):  # An earlier version, which the user may have marked private since.
            self._check_privacy(path, disk, disk)
        self._check_privacy(path, ours, entry.base)
        is_placed = self._disk.get(path) == ours != self._head.get(path)  # By a process that was killed just then.
        return BlobChange(path, target, self._merged(path, entry, entry.base, ours), ours if is_placed else None)

    def _from_checkout(self, path: str, entry: Outgoing) -> BlobChange | None:
        head, disk, target = self._head.get(path), self._disk.get(path), self._target.get(path)
        is_unpushed = head not in (self._fork.get(path), target) and not (head and head == entry.base)
        if entry.chat and disk:
            self._check_privacy(path, disk, disk)
        if disk in (None, head):
            self._check_arrival(path, entry, is_unpushed)
            return None
        if disk == target:
            return BlobChange(path, target, target, disk)
        if is_unpushed:
            raise _Wait(f"it also holds a commit of yours that the remote lacks; {_YOURS}")
        if self._index.get(path) not in (head, disk) or (self._index.get(path) == disk and self._clone.busy):
            raise _Wait("you have staged changes in it; commit or unstage them")
        self._check_privacy(path, disk, target or head)
        base = self._origin(entry, head, disk)
        if base and not target:
            raise _Wait("it has been removed from the remote")
        return BlobChange(path, target, self._merged(path, entry, base, disk), disk)

    def _check_arrival(self, path: str, entry: Outgoing, is_unpushed: bool) -> None:
        """For a file that is no longer changed. It is done with if the user has pushed the change, or undone it."""
        if is_unpushed:
            raise _Wait("it is in a commit of yours that the remote lacks; push that")
        if self._is_put_aside(path):
            raise _Wait("it is stashed, or committed on another branch; restore or push it")
        if entry.chat and path not in self._target and not self._clone.grep(self._onto, entry.chat):
            raise _Wait("it is gone from the docs clone; restore it, or run `oxflow-hooks capture` or `forget`")

    def _has_recap(self, chat: str) -> bool:
        waiting = (path for path, entry in self._outbox.entries.items() if entry.chat == chat)
        return any(map(is_markdown, waiting)) or bool(self._clone.grep(self._onto, chat))

    def _is_put_aside(self, path: str) -> bool:
        elsewhere = self._clone.unpushed_versions(path, self._onto)
        return bool(elsewhere - {self._target.get(path), self._head.get(path)})

    def _origin(self, entry: Outgoing, head: str | None, disk: str) -> str | None:
        """The version that the team has, and from which chats alone made the one on disk."""
        committed, pushed, now = (version(self._clone.text(blob)) for blob in (head, entry.base, disk))
        if entry.descends_from(committed, now, avoiding=pushed):
            return head
        if entry.base and entry.descends_from(pushed, now):
            return entry.base
        raise _Wait(f"it also holds changes that the chat did not make; {_YOURS}")

    def _check_privacy(self, path: str, ours: str, known: str | None) -> None:
        """Asked as late as this, since the file or the settings can change while it waits."""
        if path.endswith(".html"):  # A mirror is scrubbed as it is made.
            return
        text, before = self._clone.text(ours), self._clone.text(known)
        if is_markdown(path) and (is_private(text) or is_private(self._clone.text(self._target.get(path)))):
            raise _Wait("it is private, so committing it is left to you")
        ours_cut, known_cut = (cut_private(it, comments=self._settings.is_vault).removed for it in (text, before))
        if set(ours_cut) - set(known_cut):
            raise _Wait("it has a new private passage, so committing it is left to you")
        for secret in scrubber_for(self._settings.privacy).find(text):
            if text[secret.start : secret.end] not in before:
                raise _Wait(f"line {secret.line} holds a secret; remove it")

    def _merged(self, path: str, entry: Outgoing, base: str | None, ours: str) -> str | None:
        clone, theirs = self._clone, self._target.get(path)
        if ours in (base, theirs):
            return theirs
        if theirs in (base, None) or entry.mode is Mode.REPLACE:
            return ours
        texts = clone.text(base), clone.text(theirs), clone.text(ours)
        text = merge_keyed(*texts) if entry.mode is Mode.PLAN else merge(*texts, later_wins=True)
        if text is None:
            raise _Wait(f"a teammate has changed the same line; pull, then {_YOURS}")
        line_end = "\r\n" if b"\r\n" in clone.read(theirs) else "\n"
        return clone.store(text.replace("\n", line_end).encode("utf-8", "replace"))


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
