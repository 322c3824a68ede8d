"""What our own commands wrote in a docs clone. The hooks use it to tell that from what a person typed in the same file.

It lies in git's folder or beside it, so a command that may write the docs can write it, even in an agent's sandbox.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.support.files import beside_git, write_atomically
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.patching import read_raw

_KEPT_SECONDS = 30 * 86400  # As long as Claude Code keeps a chat to resume.
_CHAT_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID"}


class Write(NamedTuple):
    path: str
    """From the docs root."""
    before: str
    after: str
    chat: str
    """The chat that ran the command. Empty for a person, and for an agent that does not tell."""
    draft: str
    """The title of a record that the command only began. Empty where it wrote something finished."""
    is_adopted: bool = False
    """Whether `chat` only shares it, and did not run the command."""


def running_chat() -> tuple[str, str]:
    """The agent and the id of the chat that ran this command. Both are empty for a person."""
    return next(((agent, id_) for agent, name in _CHAT_VARIABLES.items() if (id_ := os.environ.get(name))), ("", ""))


@contextmanager
def noted(root: Path, *files: Path, draft: str = "") -> Iterator[None]:
    """Note how the block changes these files."""
    before = {file: read_raw(file) for file in files}
    yield
    _, chat = running_chat()
    if folder := beside_git(root) or _folder(root):
        for file, text in before.items():
            if (after := read_raw(file)) != text:
                path = Path(os.path.relpath(file, root)).as_posix()
                keep(folder / f"{time.time_ns()}-{os.urandom(3).hex()}.json", Write(path, text, after, chat, draft))


def keep(note: Path, write: Write) -> None:
    with suppress(OSError):  # The record is saved all the same. It is only not shared by itself.
        write_atomically(note, json.dumps(write._asdict()))


def writes(root: Path) -> dict[Path, Write]:
    """Each note's file and content, the oldest first. Old notes are dropped."""
    folders, found = filter(None, (_folder(root), beside_git(root))), {}
    for note in sorted((note for folder in folders for note in folder.glob("*.json")), key=lambda note: note.name):
        with suppress(OSError, ValueError, TypeError):
            if note.stat().st_mtime < time.time() - _KEPT_SECONDS:
                note.unlink()
            else:
                found[note] = Write(**json.loads(note.read_bytes()))
    return found


def _folder(root: Path) -> Path | None:
    found = ask_git(root, "rev-parse", "--git-path", "oxflow-writes")
    return root / found if found else None
