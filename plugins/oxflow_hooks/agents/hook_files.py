"""Our hooks in a `hooks` object of Claude Code's shape, which other agents have too."""

from __future__ import annotations

import json
from typing import Any

from oxflow_brain.settings import Settings
from oxflow_brain.support.origin import parse
from oxflow_hooks.agents.protocol import PROGRAM
from oxflow_hooks.runtime.configs import Json, value_at
from oxflow_hooks.runtime.events import EVENTS


def hook_command(arguments: str, fallback: dict[str, str] | None) -> str:
    """A hook's command line. It holds no machine's path, and prints `fallback` where the package cannot run."""
    otherwise = "true" if fallback is None else f"echo '{json.dumps(fallback)}'"
    return f"command -v {PROGRAM} >/dev/null && {PROGRAM} run {arguments} || {otherwise}"


def join_command(settings: Settings) -> str | None:
    """All that a teammate has to run, if the repo says where the team installs oxflow-wiki from."""
    if not settings.install.package:
        return None
    extras = ("mcp", "s3") if settings.archive.bucket else ("mcp",)
    return f"{parse(settings.install.package).install_command(*extras)} && {PROGRAM} install"


def hooks_for(options: str, join: str | None, matchers: dict[str, str]) -> dict[str, list[Json]]:
    """A hook for each of our events. `join` is the command that is shown where the package is missing."""
    how = f"run: {join}" if join else f"install oxflow-wiki and run {PROGRAM} install."
    notice = f"oxflow: your chats here are not captured. To share them with your team, {how}"
    events = {}
    for event in EVENTS:
        fallback = {"systemMessage": notice} if event == "SessionStart" else None
        group = {"hooks": [{"type": "command", "command": hook_command(event + options, fallback)}]}
        events[event] = [{"matcher": matchers[event], **group} if event in matchers else group]
    return events


def hook_commands(data: Json) -> dict[str, str]:
    """Our command for each event that has one in these settings."""
    return {
        event: hook["command"]
        for event in value_at(data, dict, "hooks")
        for group in value_at(data, list, "hooks", event)
        for hook in value_at(group, list, "hooks")
        if _is_ours(hook)
    }


def without_hooks(data: Json, keep: Json) -> Json:
    """`data` without our hooks, apart from the groups in `keep`. A group or an event that this empties goes too."""
    if not hook_commands(data):
        return data
    events = dict(data["hooks"])
    for event in hook_commands(data):
        events[event] = []
        for group in data["hooks"][event]:
            theirs = [hook for hook in value_at(group, list, "hooks") if not _is_ours(hook)]
            if theirs == value_at(group, list, "hooks") or group in keep.get(event, ()):
                events[event].append(group)
            elif theirs:
                events[event].append(group | {"hooks": theirs})
        if not events[event]:
            del events[event]
    return data | {"hooks": events} if events else {key: data[key] for key in data if key != "hooks"}


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and f"{PROGRAM} run " in str(hook.get("command"))
