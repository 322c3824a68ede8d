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
from oxflow_hooks.install.shared import SETTINGS
from oxflow_hooks.transcripts.locations import projects_folder

LOCAL_SETTINGS = ".claude/settings.local.json"
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"

_SCRIPT = "shell-prefix.sh"
_IGNORE_RULE = f"**/{LOCAL_SETTINGS}"


def paths(repo: Path) -> list[Path]:
    exclude = _exclude_file(repo)
    return [repo / LOCAL_SETTINGS, *([exclude] if exclude else [])]


def add(settings: Settings, shell_filter: bool) -> None:
    repo = settings.repo
    if not shell_filter:
        remove(repo, only_filter=True)
    if _is_tracked(repo):
        return
    env = {}
    if shell_filter and not obstacle(repo):
        env[PREFIX] = str(_write_script())
    if os.environ.get("OXFLOW_ROOT"):  # An editor that starts the client has not read the shell's profile.
        env["OXFLOW_ROOT"] = str(settings.docs_root)
    if not env:
        return
    jsonfile.merge(repo / LOCAL_SETTINGS, {"env": env})
    if (exclude := _exclude_file(repo)) and not ask_git(repo, "check-ignore", LOCAL_SETTINGS):
        patch(exclude, lambda text: f"{text.rstrip()}\n{_IGNORE_RULE}\n".lstrip())


def remove(repo: Path, only_filter: bool = False) -> None:
    """The script stays, since other repos may name it."""
    env = _env(repo / LOCAL_SETTINGS)
    ours = {name: env[name] for name in env if name == "OXFLOW_ROOT" and not only_filter}
    if is_ours(env.get(PREFIX)):
        ours[PREFIX] = env[PREFIX]
    if ours:
        jsonfile.withdraw(repo / LOCAL_SETTINGS, {"env": ours})


def prefix(repo: Path) -> str | None:
    """The shell prefix that the client will use in `repo`, whoever set it."""
    settings = (repo / LOCAL_SETTINGS, repo / SETTINGS, projects_folder().parent / "settings.json")
    return next(filter(None, (*(_env(path).get(PREFIX) for path in settings), os.environ.get(PREFIX))), None)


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
