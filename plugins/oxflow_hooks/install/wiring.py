"""The one table of hooks and deny rules, for a repo's settings and for the plugin."""

from __future__ import annotations

import json
from typing import Any

PROGRAM = "oxflow-hooks"

DENY = ("Read(.env*)", "Read(secrets/**)", "Read(*.pem)")
DENY_EXCEPT = ("Read(!.env.example)", "Read(!.env.sample)", "Read(!.env.template)")

_EVENTS: dict[str, str | None] = {
    "SessionStart": None,
    "PreToolUse": "Edit|MultiEdit|Write|NotebookEdit",
    "PostToolUse": "*",
    "Stop": None,
    "PreCompact": None,
    "SessionEnd": None,
}
_NOT_INSTALLED = "oxflow: to share chats with your team, install oxflow-wiki and run oxflow-hooks install."


def claude_hooks() -> dict[str, list[dict[str, Any]]]:
    """The `hooks` object of Claude Code's settings."""
    hooks = {}
    for event, matcher in _EVENTS.items():
        fallback = {"systemMessage": _NOT_INSTALLED} if event == "SessionStart" else None
        group = {"hooks": [{"type": "command", "command": _command(event, fallback)}]}
        hooks[event] = [{"matcher": matcher, **group} if matcher else group]
    return hooks


def antigravity_hooks() -> dict[str, list[dict[str, Any]]]:
    """Our entry in Antigravity's `hooks.json`."""
    events = ("PreInvocation", "Stop")
    return {event: [{"type": "command", "command": _command(f"{event} --agent antigravity", {})}] for event in events}


def _command(arguments: str, fallback: dict[str, str] | None) -> str:
    """A command line that holds no machine's path, and exits 0 even where the package is missing or broken."""
    otherwise = "true" if fallback is None else f"echo '{json.dumps(fallback)}'"
    return f"command -v {PROGRAM} >/dev/null && {PROGRAM} run {arguments} || {otherwise}"
