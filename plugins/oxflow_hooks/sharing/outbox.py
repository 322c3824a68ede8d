"""The files of one docs repo that are still to be shared. It outlives crashes and refused pushes."""

from __future__ import annotations

import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from oxflow_brain.reading.incoming import pushed_recaps
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.settings import Settings
from oxflow_brain.support.files import write_atomically
from oxflow_hooks.runtime import state

VersionStep = tuple[str, str]
"""One write by a chat: the file's `version` before it and after it."""


def version(text: str) -> str:
    """A digest of a file's text. It ignores white space, which git and formatters change. No file is the empty text."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:20]


class Mode(StrEnum):
    MERGE = "merge"
    """Others write this file too."""
    PLAN = "plan"
    """The same, for a tracker or a story, in which a line must not stand twice."""
    REPLACE = "replace"
    """It has one writer."""
    DELETE = "delete"


class Offer(NamedTuple):
    """A file of the checkout that is to be shared."""

    steps: list[VersionStep]
    mode: Mode = Mode.MERGE


@dataclass
class Outgoing:
    mode: Mode = Mode.MERGE
    message: str = ""
    chat: str = ""
    """For a recap or a mirror: whose it is."""
    stored: bool = False
    """Its content is kept in the outbox, and is not in the checkout."""
    steps: list[VersionStep] = field(default_factory=list)
    """For a file in the checkout. It may leave only if these lead from a version that the team has to that on disk."""
    base: str | None = None
    """The blob that a stored file was made from, or that a file in the checkout held when we last pushed it."""
    sent: bool = False
    """The remote has it. The entry stays until the checkout has caught up, so that the change is known to be ours."""
    cause: str = ""
    """Why the last try left it here."""

    def descends_from(self, start: str, end: str, *, avoiding: str = "") -> bool:
        """Whether the steps lead from one version to another."""
        reached = {start}
        while more := {after for before, after in self.steps if before in reached} - reached - {avoiding}:
            reached |= more
        return end in reached


class Outbox:
    """Read it at any time; change it only under `lock`."""

    def __init__(self, docs_root: Path) -> None:
        self.path = state.folder("outboxes") / f"{state.key(docs_root)}.json"
        self._contents = self.path.with_suffix("")
        stored = state.read(self.path)
        self.entries = msgspec.convert(stored.get("entries", {}), dict[str, Outgoing])
        self.is_old = stored.get("format") == 1
        self.old_entries: dict[str, dict[str, Any]] = stored.get("files", {})
        """In format 1, until `upgrade` has converted them."""
        self.fetch_failed = bool(stored.get("fetch_failed"))

    def offer(self, path: str, offer: Offer, message: str, chat: str = "") -> None:
        """Add a file of the checkout, with the writes that a chat is known to have made in it."""
        known = self.entries.get(path)
        entry = self.entries[path] = known if known and not known.stored else Outgoing()
        if new := [step for step in dict.fromkeys(offer.steps) if step not in entry.steps and step[0] != step[1]]:
            entry.steps, entry.sent = entry.steps + new, False
        entry.mode, entry.message, entry.chat = offer.mode, message or entry.message, chat or entry.chat

    def store(self, path: str, content: bytes, entry: Outgoing) -> None:
        """Add a file that is not to be written in the checkout."""
        write_atomically(self._file(path), content)
        entry.stored = True
        self.entries[path] = entry

    def content(self, path: str) -> bytes | None:
        """A stored file's bytes."""
        is_stored = path in self.entries and self.entries[path].stored
        try:
            return self._file(path).read_bytes() if is_stored else None
        except FileNotFoundError:
            return None

    def move(self, old: str, new: str) -> None:
        if (content := self.content(old)) is not None:
            write_atomically(self._file(new), content)
        self.entries[new] = self.entries.pop(old)

    def waiting(self) -> dict[str, str]:
        """Why each file has not left yet."""
        old = {path: values.get("cause", "") for path, values in self.old_entries.items() if not values.get("parked")}
        causes = old | {path: entry.cause for path, entry in self.entries.items() if not entry.sent}
        return {path: cause or "not sent yet" for path, cause in causes.items()}

    def save(self) -> None:
        entries = {path: vars(entry) for path, entry in self.entries.items()}
        state.write(self.path, {"format": 2, "entries": entries, "fetch_failed": self.fetch_failed})
        needed = {self._file(path) for path, entry in self.entries.items() if entry.stored}
        for file in set(self._contents.glob("*")) - needed:
            file.unlink()

    def _file(self, path: str) -> Path:
        return self._contents / state.key(path)


def lock(docs_root: Path) -> AbstractContextManager[object]:
    """Keeps our processes from writing or sharing in one docs repo at once. One process may take it twice."""
    from filelock import FileLock

    return FileLock(state.folder("outboxes") / f"{state.key(docs_root)}.lock", is_singleton=True)


def incoming_recaps(settings: Settings, limit: int | None = 200) -> dict[str, bytes | None]:
    """What the checkout still lacks: the `pushed_recaps`, and those that wait here. It asks nothing of the network."""
    found = pushed_recaps(settings, limit)
    if settings.docs_root == settings.repo and not settings.capture.push:
        return found
    outbox = Outbox(settings.docs_root)
    for path, entry in outbox.entries.items():
        if is_markdown(path) and (entry.stored or entry.mode is Mode.DELETE):
            found[path] = outbox.content(path)
    return found
