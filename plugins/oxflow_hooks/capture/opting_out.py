"""Whether a chat is to stay out: by its own wish, by that of the chat that it is a fork of, or by `forget`."""

from __future__ import annotations

import re
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.runtime import queue

# The commit message. A title in it would publish part of the chat again.
WITHDRAWAL = "Withdraw chat {} from the wiki"
_COMMAND = re.compile(r"/?(?:[\w-]+:)?no-capture(?:\s|$)")


def withdrawn(settings: Settings) -> list[str]:
    """The chats that anyone in the team has had forgotten."""
    messages = ask_git(settings.docs_root, "log", "--all", "--format=%B", f"--grep={WITHDRAWAL.format('.*')}")
    return re.findall(WITHDRAWAL.format(r"([\w-]+)"), messages or "")


def asks_to(transcript: Path) -> bool:
    typed = (turn.slash_command or turn.prompt * turn.prompt.startswith("/") for turn in Transcript(transcript))
    return any(map(_COMMAND.match, typed))


def is_out(settings: Settings, transcript: Path, session_id: str) -> bool:
    """A fork begins with a copy of its parent's lines, ids and all. The parent is the one that began first."""
    out = dict.fromkeys(withdrawn(settings), "") | queue.opted_out()
    first = next(((turn.id, turn.prompt) for turn in Transcript(transcript) if turn.prompt), ("", ""))
    for other, place in out.items() if first[0] and session_id not in out else ():
        file = Path(place or transcript.with_stem(other))
        is_older = (queue.forked_at(other) or 0) <= (queue.forked_at(session_id) or 0)
        if is_older and file.is_file() and first in ((turn.id, turn.prompt) for turn in Transcript(file) if turn.id):
            return True
    # Codex copies nothing into a fork, but its transcript leads back through the parent's.
    return not out.keys().isdisjoint({session_id, *(turn.session_id for turn in Transcript(transcript))})
