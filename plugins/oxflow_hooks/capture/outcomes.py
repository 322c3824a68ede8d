"""The stored result of each chat's last capture. `status` shows it, and the chat's next capture builds on it."""

from __future__ import annotations

import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock

from oxflow_brain.support.errors import OxflowError
from oxflow_hooks.runtime import queue, state

OPTED_OUT = "opted out"
NO_SUBSTANCE = "too little was said for a recap"
FOREIGN = "this is no transcript of Claude Code or Codex"
REPEATS = "it would publish words from private text"
TAKEN_BACK = "it would publish again what was removed by hand"
PRIVATE = "its recap is private, so nothing more is published"


class State(StrEnum):
    RUNNING = "running"
    QUEUED = "queued"
    HELD = "held"
    DONE = "done"
    INCOMPLETE = "incomplete"
    FAILED = "failed"


@dataclass
class Outcome:
    session_id: str
    state: State = State.DONE
    cause: str = ""
    time: float = 0
    main: str = ""
    """The code repo's main checkout."""
    docs_root: str = ""
    size: int = 0
    """The transcript's size in bytes, which shows whether the chat has gone on since."""

    author: str = ""
    month: str = ""
    recap: str | None = None
    """From the docs root, like `mirror` and `recorded`."""
    mirror: str | None = None
    recorded: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)
    """The files that the last capture handed over to be committed and pushed."""
    left: list[str] = field(default_factory=list)
    """The other docs files that the chat changed, which are the user's to commit."""
    note: str = ""
    """A sentence for the user on whether those files were committed and pushed."""
    archive: str | None = None
    remarks: list[str] = field(default_factory=list)
    """Problems that did not stop the capture, such as a failed summary."""
    upload_cause: str = ""

    generated: str = ""
    """The recap as we last made it. Where the file differs, someone has edited it."""
    mirror_versions: list[str] = field(default_factory=list)
    """The same for the mirror, as digests."""
    entries: list[str] = field(default_factory=list)
    """The marks of the entries that it saved in the team's memory."""
    repeats: list[str] = field(default_factory=list)
    """The words for which it is held."""
    approved: list[str] = field(default_factory=list)
    """The stems of those that its owner has released."""
    removed: list[str] = field(default_factory=list)
    """The stems of the uncommon words that someone took out of its recap."""
    kept_back: list[str] = field(default_factory=list)
    """The held files that its owner deleted or edited. They are not made again."""
    summary: dict[str, Any] = field(default_factory=dict)
    """The model's last prose."""
    summary_of: str = ""
    """A hash of what the model was asked, so that a retry does not pay for it again."""

    def save(self) -> None:
        self.time = time.time()
        state.write(queue.outcome_file(self.session_id), vars(self))

    def follow(self, renamed: Mapping[str, str]) -> bool:
        """Take over the new names of the chat's files, and say whether it had any of them."""
        is_affected = not renamed.keys().isdisjoint(self.shared)
        self.recap = self.recap and renamed.get(self.recap, self.recap)
        self.shared = [renamed.get(path, path) for path in self.shared]
        self.recorded = [renamed.get(path, path) for path in self.recorded]
        return is_affected

    def end(self, result: State, cause: str = "") -> Outcome:
        self.state, self.cause = result, cause
        self.save()
        return self


def load(session_id: str) -> Outcome:
    """A chat's outcome. If it was never captured, the outcome is blank and its `time` is 0."""
    stored: dict[str, Any] = state.read(queue.outcome_file(session_id)) | {"session_id": session_id}
    outcome = Outcome(**{f.name: stored[f.name] for f in fields(Outcome) if f.name in stored})
    outcome.state = State(outcome.state) if outcome.state in list(State) else State.INCOMPLETE
    return outcome


def lock(session_id: str) -> FileLock:
    """A re-entrant lock, so that only one process works on a chat at a time."""
    return FileLock(state.folder("capture", "work") / f"{session_id}.lock", is_singleton=True)


def cause_of(error: Exception) -> str:
    """An unforeseen error's text could quote the transcript, so only its type and place are told."""
    if isinstance(error, OxflowError | OSError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"This is a bug in oxflow: {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}."


def every() -> list[Outcome]:
    return [load(file.stem) for file in state.folder("capture", "outcomes").glob("*.json")]
