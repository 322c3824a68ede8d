"""Our hooks, permissions and MCP server in Claude Code's settings: the team's, and each developer's own."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_hooks.agents.claude import LOCAL_SETTINGS, SETTINGS
from oxflow_hooks.agents.claude.storage import home
from oxflow_hooks.agents.hook_files import hook_commands, hooks_for, join_command, without_hooks
from oxflow_hooks.agents.protocol import INSTALL, Result, Verdict, ok
from oxflow_hooks.runtime import configs, state
from oxflow_hooks.runtime.configs import Json, value_at

ESSENTIAL_DENY = ("Read(.env*)", "Read(secrets/**)", "Read(*.pem)")
DENY = (*ESSENTIAL_DENY, "Read(*.env)", "Read(.netrc)", "Read(.pgpass)", "Read(~/.netrc)", "Read(~/.pgpass)")
DENY_EXCEPT = ("Read(!.env.example)", "Read(!.env.sample)", "Read(!.env.template)")

MCP_FILE = ".mcp.json"
FILES = [SETTINGS, LOCAL_SETTINGS, MCP_FILE]

# Not `oxflow-hooks test`, which runs whatever it is given.
_COMMANDS = {
    "oxflow-hooks": ("read", "save", "handoff"),
    "oxflow-wiki": ("new", "recall", "search", "why", "context", "check"),
}
ALLOW = (
    *(f"Bash({program} {name}:*)" for program, names in _COMMANDS.items() for name in names),
    "mcp__oxflow-wiki",  # Every tool of the server, which only reads.
)
_SERVER = {"type": "stdio", "command": "oxflow-wiki", "args": ["mcp"]}
_TOOL_MATCHERS = {"PreToolUse": "Edit|MultiEdit|Write|NotebookEdit", "PostToolUse": "*"}
# What a sandboxed command must not change: whether chats are published, and what `uninstall` and the guard act on.
_NOT_FOR_THE_AGENT = ("consent", "handles", "installs", "projects")


def hooks(join: str | None = None) -> dict[str, list[dict[str, Any]]]:
    """The `hooks` object of Claude Code's settings, which our plugin has too."""
    return hooks_for("", join, _TOOL_MATCHERS)


def add(settings: Settings, auto_memory: bool) -> None:
    ours = hooks(join_command(settings))

    def change(data: Json) -> Json:
        # A team that already denies every `.env*` has chosen to deny the examples too.
        deny = [*DENY, *(() if DENY[0] in value_at(data, list, "permissions", "deny") else DENY_EXCEPT)]
        merged = configs.union(data, {"hooks": ours} | _rules(settings, deny, auto_memory))
        # What an earlier release wrote must go, or its hooks would fire beside ours.
        return without_hooks(merged, keep=ours)

    configs.edit_json(settings.repo / SETTINGS, change)
    if "oxflow-wiki" not in value_at(configs.load_json(settings.repo / MCP_FILE), dict, "mcpServers"):
        configs.add_json(settings.repo / MCP_FILE, {"mcpServers": {"oxflow-wiki": _SERVER}})


def remove(settings: Settings, auto_memory: bool, original: Callable[[str], Json]) -> None:
    """Take out what `add` puts in, except what the team's settings already had in `original`."""
    added = configs.difference(_rules(settings, [*DENY, *DENY_EXCEPT], auto_memory), original(SETTINGS))
    configs.edit_json(settings.repo / SETTINGS, lambda data: configs.difference(without_hooks(data, keep={}), added))
    # The team may have changed our server's command.
    server = value_at(configs.load_json(settings.repo / MCP_FILE), dict, "mcpServers", "oxflow-wiki")
    configs.remove_json(settings.repo / MCP_FILE, {"mcpServers": {"oxflow-wiki": server}} if server else {})


def join(settings: Settings) -> list[str]:
    """Say where this developer's docs clone and our state folder are, in the settings that git ignores."""
    repo = settings.repo
    if ask_git(repo, "ls-files", LOCAL_SETTINGS):  # A tracked file must name no path on this machine.
        return []
    env = {"env": {"OXFLOW_ROOT": str(settings.docs_root)}} if os.environ.get("OXFLOW_ROOT") else {}
    configs.add_json(repo / LOCAL_SETTINGS, _access(settings) | env)
    if not ask_git(repo, "check-ignore", LOCAL_SETTINGS):
        configs.exclude(repo, [repo / LOCAL_SETTINGS])
    return []


def leave(settings: Settings, original: Callable[[str], Json]) -> None:
    path = settings.repo / LOCAL_SETTINGS
    env = {"env": {"OXFLOW_ROOT": value_at(configs.load_json(path), str, "env", "OXFLOW_ROOT")}}
    if not ask_git(settings.repo, "ls-files", LOCAL_SETTINGS):
        configs.remove_json(path, configs.difference(_access(settings) | env, original(LOCAL_SETTINGS)))


def prompt(name: str, text: str) -> dict[str, str]:
    return {f".claude/commands/{name}.md": text}


def checks() -> dict[str, Callable[[Settings], Verdict]]:
    return {"hooks": _check_hooks, "deny rules": _check_deny_rules}


def _check_hooks(settings: Settings) -> Verdict:
    files = _settings_files(settings.repo)
    loaded = [configs.load_json(path) for path in files]
    for path, data in zip(files, loaded, strict=True):
        if data.get("disableAllHooks"):
            return Result.BROKEN, "All hooks are switched off.", f"Remove `disableAllHooks` from {path}."
    wired = {event for data in loaded for event in hook_commands(data)}
    if missing := [event for event in hooks() if event not in wired]:
        plugins = (item for data in loaded for item in value_at(data, dict, "enabledPlugins").items())
        if any(name.startswith("oxflow@") and on for name, on in plugins):
            return ok("from the plugin")
        result = Result.WARNING if missing == ["UserPromptSubmit"] else Result.BROKEN
        return result, f"No hook is set for {', '.join(missing)}.", INSTALL
    return ok(SETTINGS)


def _check_deny_rules(settings: Settings) -> Verdict:
    loaded = map(state.read, _settings_files(settings.repo))
    rules = [rule for data in loaded for rule in value_at(data, list, "permissions", "deny")]
    if missing := [rule for rule in DENY if rule not in rules]:
        result = Result.BROKEN if set(missing) & set(ESSENTIAL_DENY) else Result.WARNING
        return result, f"Claude Code is not denied {', '.join(missing)}.", INSTALL
    return ok(", ".join(DENY))


def _settings_files(repo: Path) -> list[Path]:
    """The settings that the client reads in `repo`, strongest first."""
    return [repo / LOCAL_SETTINGS, repo / SETTINGS, home() / "settings.json"]


def _access(settings: Settings) -> Json:
    """The client ignores the team's allow rules until a folder is trusted, which under `claude -p` it may never be.

    And their relative path to the docs holds neither in a worktree nor for a clone that is kept elsewhere.
    """
    permissions, docs = {"allow": list(ALLOW)}, settings.docs_root.as_posix()
    if not settings.docs_root.is_relative_to(settings.repo):
        permissions = {"allow": [*ALLOW, f"Edit(/{docs}/**)"], "additionalDirectories": [docs]}
    # Where Claude Code's sandbox is on, `handoff`, `test` and `forget` still have to write our state folder.
    guarded = [str(state.folder(name)) for name in _NOT_FOR_THE_AGENT]
    writes = {"allowWrite": [str(state.folder())], "denyWrite": guarded}
    return {"permissions": permissions, "sandbox": {"filesystem": writes}}


def _rules(settings: Settings, deny: list[str], auto_memory: bool) -> Json:
    permissions = {"deny": deny, "allow": list(ALLOW)}
    if docs := settings.portable_root:
        permissions |= {"allow": [*ALLOW, f"Edit(/{docs}/**)"], "additionalDirectories": [docs]}
    return {"permissions": permissions} | ({} if auto_memory else {"autoMemoryEnabled": False})
