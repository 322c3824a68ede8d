"""One developer's own Claude Code settings, which git ignores: the shell filter, and where their docs clone is."""

from __future__ import annotations

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from oxflow_brain.files import write_atomically
from oxflow_brain.git import ask_git
from oxflow_brain.settings import Settings
from oxflow_brain.writing.patching import patch
from oxflow_hooks import state
from oxflow_hooks.install import jsonfile
from oxflow_hooks.install.jsonfile import Json
from oxflow_hooks.install.shared import SETTINGS
from oxflow_hooks.transcripts.locations import projects_folder

LOCAL_SETTINGS = ".claude/settings.local.json"
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"

_SCRIPT = "shell-prefix.sh"


def paths(repo: Path) -> list[Path]:
    exclude = _exclude_file(repo)
    return [repo / LOCAL_SETTINGS, *([exclude] if exclude else [])]


def add(settings: Settings, shell_filter: bool) -> None:
    repo = settings.repo
    if _is_tracked(repo):
        return
    env = {"OXFLOW_ROOT": str(settings.docs_root)} if os.environ.get("OXFLOW_ROOT") else {}
    if shell_filter and not obstacle(repo):
        env[PREFIX] = str(_write_script())
    else:
        jsonfile.withdraw(repo / LOCAL_SETTINGS, _filter_in(repo))
    jsonfile.merge(repo / LOCAL_SETTINGS, _access(settings) | ({"env": env} if env else {}))
    if (exclude := _exclude_file(repo)) and not ask_git(repo, "check-ignore", LOCAL_SETTINGS):
        patch(exclude, lambda text: f"{text.rstrip()}\n**/{LOCAL_SETTINGS}\n".lstrip())


def remove(settings: Settings, original: Json) -> None:
    """The script stays, since other repos may name it."""
    path = settings.repo / LOCAL_SETTINGS
    ours = _access(settings) | {"env": {"OXFLOW_ROOT": _env(path).get("OXFLOW_ROOT")}}
    jsonfile.withdraw(path, jsonfile.union(jsonfile.difference(ours, original), _filter_in(settings.repo)))


def settings_files(repo: Path) -> list[Path]:
    """The settings that the client reads in `repo`, strongest first."""
    return [repo / LOCAL_SETTINGS, repo / SETTINGS, projects_folder().parent / "settings.json"]


def prefix(repo: Path) -> str | None:
    """The shell prefix that the client will use in `repo`, whoever set it."""
    return next(filter(None, (env.get(PREFIX) for env in (*map(_env, settings_files(repo)), os.environ))), None)


def is_ours(command: object) -> bool:
    return str(command).endswith(f"/oxflow/{_SCRIPT}")


def obstacle(repo: Path) -> str | None:
    """Why the shell filter cannot be set up here."""
    if os.name != "posix":
        return "it needs Linux, macOS or WSL"
    if _is_tracked(repo):
        return f"git tracks {LOCAL_SETTINGS}, which would then name a path on this machine"
    if (command := prefix(repo)) and not is_ours(command):
        return f"{PREFIX} already names another program"
    if " -" in str(_script()):
        return f"Claude Code would take part of the path {_script()} for an option"
    return None


def _access(settings: Settings) -> Json:
    """The team's relative path to the docs holds neither in a worktree nor for a clone that is kept elsewhere."""
    if settings.docs_root.is_relative_to(settings.repo):
        return {}
    docs = settings.docs_root.as_posix()
    return {"permissions": {"allow": [f"Edit(/{docs}/**)"], "additionalDirectories": [docs]}}


def _filter_in(repo: Path) -> Json:
    command = _env(repo / LOCAL_SETTINGS).get(PREFIX)
    return {"env": {PREFIX: command}} if is_ours(command) else {}


def _script() -> Path:
    return user_data_path("oxflow") / _SCRIPT


def _write_script() -> Path:
    path, text = _script(), (files("oxflow_hooks.guard") / _SCRIPT).read_bytes()
    write_atomically(path, text)
    path.chmod(0o755)
    return path


def _env(path: Path) -> dict[str, str]:
    env = state.read(path).get("env")
    return env if isinstance(env, dict) else {}


def _is_tracked(repo: Path) -> bool:
    return bool(ask_git(repo, "ls-files", LOCAL_SETTINGS))


def _exclude_file(repo: Path) -> Path | None:
    path = ask_git(repo, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
    return Path(path) if path else None
