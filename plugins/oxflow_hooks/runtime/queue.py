"""The chats that are running or wait for capture.

A job is one small file, and its folder is its stage. Every step is an atomic write or rename, so hooks need no lock
and a crash loses nothing. SessionEnd imports this, so it imports next to nothing.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oxflow_hooks.runtime import state

RUNNING, QUEUED, TAKEN = STAGES = ("running", "queued", "taken")
UNSUMMARISED = "unsummarised"
"""Chats that are captured, and wait for a login to get their summary."""

_STALE_SECONDS = 24 * 3600


class Job(NamedTuple):
    session_id: str
    transcript: str
    repo: str
    """The checkout that the chat ran in."""
    main: str
    """That repo's main checkout, which outlives a worktree."""
    pid: int = 0
    birth: str = ""
    """When the client started, which tells it from a later process that was given the same pid."""
    spoke: bool = False
    """Whether a turn has ended, so that a transcript must exist."""
    time: float = 0
    use_model: bool = True
    agent: str = "claude"
    """Whose chat it is. A job that does not say was queued when there was no other."""

    @property
    def client_is_gone(self) -> bool:
        if self.birth:
            return birth_of(self.pid) != self.birth
        # Without /proc we cannot see that the pid was reused, so a chat that is silent for a day counts as over.
        return not _exists(self.pid) or time.time() - self.time > _STALE_SECONDS


def put(stage: str, job: Job) -> None:
    state.write(_file(stage, job.session_id), job._asdict())


def get(stage: str, session_id: str) -> Job | None:
    stored = state.read(_file(stage, session_id))
    try:
        return Job(**{name: stored[name] for name in Job._fields if name in stored})
    except TypeError:
        return None


def jobs(stage: str, main: Path | None = None) -> list[Job]:
    """Oldest first. With `main`, only those of that checkout."""
    found = (get(stage, file.stem) for file in state.folder("capture", stage).glob("*.json"))
    return sorted((job for job in found if job and (not main or job.main == str(main))), key=lambda job: job.time)


def move(session_id: str, source: str, target: str) -> None:
    with suppress(FileNotFoundError):
        _file(source, session_id).replace(_file(target, session_id))


def remove(stage: str, session_id: str) -> None:
    _file(stage, session_id).unlink(missing_ok=True)


def opt_out(session_id: str, transcript: Path | None = None) -> None:
    marker = state.folder("capture", "off") / session_id
    marker.write_bytes(os.fsencode(transcript.absolute())) if transcript else marker.touch()


def opted_out() -> dict[str, str]:
    """Each such chat's transcript, if that is known. It shows which chats are its forks."""
    return {file.name: os.fsdecode(file.read_bytes()) for file in state.folder("capture", "off").iterdir()}


def is_opted_out(session_id: str) -> bool:
    return state.switched_off("OXFLOW_CAPTURE") or (state.folder("capture", "off") / session_id).is_file()


def held_folder(session_id: str) -> Path:
    """Where a finished capture waits for its owner's look. The folder exists only while it does."""
    return state.folder("capture", "held") / session_id


def held() -> list[str]:
    return os.listdir(state.folder("capture", "held"))


def outcome_file(session_id: str) -> Path:
    return _file("outcomes", session_id)


def note_fork(session_id: str, moment: float | None = None) -> None:
    """A fork begins with a copy of another chat, and an older client does not say where the copy ends."""
    state.write(_file("forks", session_id), {"time": moment or time.time()})


def forked_at(session_id: str) -> float | None:
    return state.read(_file("forks", session_id)).get("time")


def birth_of(pid: int) -> str:
    """The boot and the moment at which a live process began. Empty if it is dead, or there is no /proc."""
    try:
        status, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
        return "" if status == "Z" else f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{fields[18]}"
    except (OSError, ValueError):
        return ""


def _exists(pid: int) -> bool:
    if pid <= 0 or os.name == "nt":  # On Windows this call would end the process.
        return pid > 0
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def _file(stage: str, session_id: str) -> Path:
    return state.folder("capture", stage) / f"{session_id}.json"
