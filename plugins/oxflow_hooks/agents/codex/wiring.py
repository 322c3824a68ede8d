"""Our hooks, skills and MCP server among the Codex files that a team commits."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from oxflow_brain.settings import Settings
from oxflow_hooks.agents.codex import AGENT, client
from oxflow_hooks.agents.codex.events import CLIENT_PID
from oxflow_hooks.agents.hook_files import hook_commands, hooks_for, without_hooks
from oxflow_hooks.agents.lines import tables_at, text_at
from oxflow_hooks.agents.protocol import INSTALL, PROGRAM, Result, Verdict, ok
from oxflow_hooks.runtime import configs, state
from oxflow_hooks.runtime.configs import Json

CONFIG = ".codex/config.toml"
FILES = [AGENT.hooks_file, CONFIG]

# Codex gives a server only the variables that are named.
_SERVER = {"command": "oxflow-wiki", "args": ["mcp"], "env_vars": ["OXFLOW_ROOT"]}
_TRUST = "Start `codex` in this repo, trust the folder, then type /hooks and trust those that run oxflow-hooks."
_END_SECONDS = 3  # The most that Codex allows. Its default is 1.


def hooks() -> Json:
    """They do not name the team's package: that changes at each upgrade, and a changed hook must be trusted again."""
    events = hooks_for(f" --agent {AGENT.name}", None, {"PreToolUse": "apply_patch"})
    for event, (group,) in events.items():
        (hook,) = group["hooks"]
        hook["command"] = f"export {CLIENT_PID}=$PPID; {hook['command']}"
        hook.update({"timeout": _END_SECONDS} if event == "SessionEnd" else {})
    return events


def add(settings: Settings, auto_memory: bool) -> None:
    ours = hooks()

    def change(config: Any) -> None:
        config.setdefault("mcp_servers", {}).setdefault("oxflow-wiki", _SERVER)
        roots = config.setdefault("sandbox_workspace_write", {}).setdefault("writable_roots", [])
        roots.extend(root for root in _writable(settings) if root not in roots)

    path = settings.repo / AGENT.hooks_file
    configs.edit_json(path, lambda data: without_hooks(configs.union(data, {"hooks": ours}), keep=ours))
    configs.edit_toml(settings.repo / CONFIG, change)


def remove(settings: Settings, auto_memory: bool, original: Callable[[str], Json]) -> None:
    def change(config: Any) -> None:
        config.get("mcp_servers", {}).pop("oxflow-wiki", None)
        roots = (sandbox := config.get("sandbox_workspace_write", {})).get("writable_roots", [])
        for root in set(roots) & set(_writable(settings)):
            roots.remove(root)
        for table, key in ((sandbox, "writable_roots"), (config, "sandbox_workspace_write"), (config, "mcp_servers")):
            if key in table and not table[key]:
                del table[key]

    if AGENT.is_wired(settings.repo):
        configs.edit_json(settings.repo / AGENT.hooks_file, lambda data: without_hooks(data, keep={}))
        configs.edit_toml(settings.repo / CONFIG, change)


def join(settings: Settings) -> list[str]:
    """Trust is the user's own act, so it is only explained."""
    state.folder("test-runs")  # The sandbox opens only the folders that exist.
    return [f"Codex skips our hooks, without a word, until you trust them. {_TRUST}"]


def leave(settings: Settings, original: Callable[[str], Json]) -> None:
    """A developer has no settings of their own."""


def prompt(name: str, text: str) -> dict[str, str]:
    """A command becomes a skill, which is typed as `$handoff`."""
    if "\ndisable-model-invocation: true" in text:
        text = text.replace("\ndescription: ", f"\ndescription: Only when the user types ${name}. ", 1)
    text = re.sub(r"(?m)^(?:argument-hint|allowed-tools|disable-model-invocation):.*\n", "", text)
    text = text.replace("$ARGUMENTS", "(see the user's message)").replace("CLAUDE_SESSION_ID", "CODEX_SESSION_ID")
    return {f".codex/skills/{name}/SKILL.md": text.replace("---\n", f"---\nname: {name}\n", 1)}


def checks() -> dict[str, Callable[[Settings], Verdict]]:
    return {"Codex hooks": _check_hooks}


def _check_hooks(settings: Settings) -> Verdict:
    wired = hook_commands(configs.load_json(settings.repo / AGENT.hooks_file))
    if missing := [event for event in hooks() if event not in wired]:
        return Result.BROKEN, f"No hook is set for {', '.join(missing)}.", INSTALL
    if not client.find():
        return ok(f"{AGENT.hooks_file}; `codex` is not on PATH, so their trust is unknown")
    (listed,) = client.consult({"hooks/list": {"cwds": [str(settings.repo)]}})
    known = [hook for place in tables_at(listed, "data") for hook in tables_at(place, "hooks")]
    ours = [hook for hook in known if f"{PROGRAM} run " in text_at(hook, "command") and hook.get("enabled")]
    trusted = {text_at(hook, "eventName").lower() for hook in ours if hook.get("trustStatus") in ("trusted", "managed")}
    if skipped := [event for event in wired if event.lower() not in trusted]:
        detail = f"Codex skips our hooks for {', '.join(skipped)}: they are not trusted, or are off."
        return Result.BROKEN, detail, _TRUST
    return ok(f"{AGENT.hooks_file}, trusted")


def _writable(settings: Settings) -> list[str]:
    """What `save`, `handoff` and `test` write outside the repo. A path counts from the folder of the settings."""
    is_beside = settings.portable_root and not settings.docs_root.is_relative_to(settings.repo)
    return [*([f"../{settings.portable_root}"] if is_beside else []), "~/.local/state/oxflow/test-runs"]
