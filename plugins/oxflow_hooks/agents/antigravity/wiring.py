"""Our hooks and workflows among the Antigravity files that a team commits."""

import re
from collections.abc import Callable

from oxflow_brain.settings import Settings
from oxflow_hooks.agents.antigravity import AGENT
from oxflow_hooks.agents.hook_files import hook_command
from oxflow_hooks.agents.protocol import Verdict, ok
from oxflow_hooks.runtime import configs, state
from oxflow_hooks.runtime.configs import Json

FILES = [AGENT.hooks_file]


def hooks() -> Json:
    commands = {event: hook_command(f"{event} --agent {AGENT.name}", {}) for event in ("PreInvocation", "Stop")}
    return {event: [{"type": "command", "command": command}] for event, command in commands.items()}


def add(settings: Settings, auto_memory: bool) -> None:
    configs.edit_json(settings.repo / AGENT.hooks_file, lambda data: data | {"oxflow": hooks()})


def remove(settings: Settings, auto_memory: bool, original: Callable[[str], Json]) -> None:
    if entry := state.read(settings.repo / AGENT.hooks_file).get("oxflow"):
        configs.remove_json(settings.repo / AGENT.hooks_file, {"oxflow": entry})


def join(settings: Settings) -> list[str]:
    return []


def leave(settings: Settings, original: Callable[[str], Json]) -> None:
    """A developer has no settings of their own."""


def prompt(name: str, text: str) -> dict[str, str]:
    """A workflow takes no arguments and cannot learn its chat's id, so the commands that need the id are left out."""
    if "CLAUDE_SESSION_ID" in text:
        return {}
    workflow = re.sub(r"(?m)^argument-hint:.*\n", "", text).replace("$ARGUMENTS", "(see the user's message)")
    return {f".agents/workflows/{name}.md": workflow}


def checks() -> dict[str, Callable[[Settings], Verdict]]:
    return {"hooks": lambda _: ok(AGENT.hooks_file)}
