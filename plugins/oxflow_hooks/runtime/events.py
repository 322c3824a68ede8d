"""What an agent tells a hook and what the hook answers, in one shape for every agent.

These are named tuples because importing `dataclasses` would double the start-up time of every tool call's hook.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact", "SessionEnd")


class Edit(NamedTuple):
    path: Path
    old: tuple[str, ...]
    """The texts that it replaces. With none, it replaces the whole file."""
    new: str


class Event(NamedTuple):
    name: str
    """Claude Code's name for the event, whichever agent sent it."""
    agent: str
    session_id: str
    """Safe as a file name. Empty if the agent gave none."""
    project: Path
    """The folder that the chat was started in."""
    transcript: Path | None
    payload: dict[str, Any]
    files: tuple[Path, ...] = ()
    """Those that a tool call opens or edits."""
    edits: tuple[Edit, ...] = ()
    client_pid: int = 0
    from_plugin: bool = False
    """Whether the hook is our plugin's, which follows its user into every repo."""

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of a tool call."""
        return given if isinstance(given := self.payload.get("tool_input"), dict) else {}

    def text(self, field: str) -> str:
        return _text(self.payload.get(field))


class Reply(NamedTuple):
    context: str = ""
    """For the model."""
    hold: str = ""
    """Why the turn may not end yet."""
    notice: str = ""
    """For the user. The model does not see it."""
    refusal: str = ""
    """Why the tool may not run."""
    tool_output: Any = None
    """What the model sees in place of the tool's own output."""


def new_event(
    name: str, agent: str, payload: dict[str, Any], session: object, project: object, transcript: object, pid: str = ""
) -> Event:
    """An event from the values that an agent sent, any of which may be missing or of the wrong type."""
    session_id, folder = safe_id(_text(session)), Path(_text(project)).absolute()
    path = Path(_text(transcript)).expanduser() if _text(transcript) else None
    return Event(name, agent, session_id, folder, path, payload, client_pid=int(pid) if pid.isdecimal() else 0)


def safe_id(stated: str) -> str:
    """A chat's id, made safe as a file name."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", stated)[:128]


def join(replies: list[Reply]) -> Reply:
    def joined(field: str) -> str:
        return "\n\n".join(text for reply in replies if (text := getattr(reply, field)))

    output = next((reply.tool_output for reply in replies if reply.tool_output is not None), None)
    return Reply(joined("context"), joined("hold"), joined("notice"), joined("refusal"), output)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
