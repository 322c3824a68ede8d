"""`doctor`'s checks of each step between a chat and the wiki. They change nothing of the user's."""

from __future__ import annotations

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from oxflow_brain.reading.incoming import remote_of
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import REACH_CODE, Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import GitError, ask_git, git
from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.agents.hook_files import join_command
from oxflow_hooks.agents.protocol import INSTALL, PROGRAM, Agent, Result, Verdict, ok
from oxflow_hooks.agents.registry import DEFAULT, wired
from oxflow_hooks.guard.hooks import filter_is_on, filter_script
from oxflow_hooks.install import team_settings
from oxflow_hooks.install.installer import advice_on_ignored, ignored_wiring
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.sharing.sending import policy

_OLDEST_GIT = "2.31"  # For `rev-parse --path-format`.


@dataclass(frozen=True)
class Check:
    name: str
    result: Result
    detail: str
    fix: str = ""


def inspect(settings: Settings) -> Iterator[Check]:
    for warning in settings.warnings:
        yield Check("settings", Result.WARNING, warning)
    agents = wired(settings.repo) or [DEFAULT]
    captured = [agent for agent in agents if agent.is_captured]
    checks: list[tuple[str, Callable[[Settings], Verdict]]] = [
        ("command", _command),
        ("git", partial(_program, "git", "git", _OLDEST_GIT)),
        *(("client", partial(_program, agent.name, agent.client.find(), agent.client.OLDEST)) for agent in captured),
        ("version", _version),
        *(check for agent in agents for check in agent.wiring.checks().items()),
        ("teammates", _teammates),
        ("shell filter", _shell_filter),
        ("docs repo", _docs),
        ("handle", lambda settings: ok(state.handle(settings))),
        ("capture", _capture),
        ("remote", _remote),
    ]
    for name, check in checks:
        try:
            yield Check(name, *check(settings))
        except (OxflowError, OSError, subprocess.TimeoutExpired) as error:
            yield Check(name, Result.BROKEN, str(error))


def agents_in_use(settings: Settings) -> list[Agent]:
    """Of the captured agents that the repo wires, those on this machine. If none is, all of them."""
    captured = [agent for agent in wired(settings.repo) if agent.is_captured] or [DEFAULT]
    return [agent for agent in captured if agent.client.find()] or captured


def _command(_: Settings) -> Verdict:
    if found := shutil.which(PROGRAM):
        return ok(found)
    return Result.BROKEN, f"{PROGRAM} is not on PATH.", f"Add {sysconfig.get_path('scripts')} to PATH."


def _program(name: str, path: str | None, oldest: str, _: Settings) -> Verdict:
    if not path:
        return ok(f"`{name}` is not on PATH, so its version is unknown")
    said = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60).stdout
    if not (found := team_settings.numbers(said.decode(errors="replace"))):
        return Result.WARNING, f"`{name} --version` names no version.", f"Reinstall {name}."
    version = f"{name} {'.'.join(map(str, found))}"
    if found < team_settings.numbers(oldest):
        return Result.BROKEN, f"{version} is too old for our hooks.", f"Install {name} {oldest} or later."
    return ok(version)


def _version(settings: Settings) -> Verdict:
    ours, team = team_settings.our_version(), settings.install
    if team_settings.team_is_ahead(settings):
        catch_up = f"Run: {join}" if (join := join_command(settings)) else "Install the team's version."
        return Result.WARNING, f"The team is on {team.version}, and you have {ours}.", catch_up
    if team_settings.team_is_behind(settings) and wired(settings.repo):
        detail = f"This repo was wired by {team.version or 'an earlier version'}, and you have {ours}."
        return Result.WARNING, detail, "Run `oxflow-hooks install`, and commit what it changes."
    return ok(ours)


def _teammates(settings: Settings) -> Verdict:
    if files := ignored_wiring(settings.repo):
        return Result.WARNING, *advice_on_ignored(files)
    return ok("git ignores none of the wiring")


def _shell_filter(settings: Settings) -> Verdict:
    shell = shutil.which("bash") or shutil.which("zsh")
    if not (shell and filter_is_on()):
        fix = "Unset OXFLOW_SHELL_FILTER. The filter needs bash or zsh, on Linux, macOS or WSL."
        return Result.WARNING, "A failing command's output is not scrubbed.", fix
    planted = "ghp_" + os.urandom(18).hex()
    line = f"{filter_script(settings.repo)}echo {planted}; exit 3"
    done = subprocess.run([shell, "-c", line], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 3 or planted in done.stdout:
        return Result.BROKEN, "A test key in a failing command's output got through.", "Reinstall oxflow-wiki."
    return ok("a failing command's output is scrubbed")


def _docs(settings: Settings) -> Verdict:
    if not (docs := settings.docs_root).is_dir():
        clone = "Run `oxflow-hooks install` to clone it" if settings.install.docs else "Clone it there"
        return Result.BROKEN, f"There is no docs repo at {docs}.", f"{clone}, or set OXFLOW_ROOT to your clone."
    if not os.access(docs, os.W_OK):
        return Result.BROKEN, f"{docs} is not writable.", "Check its permissions."
    if not ask_git(docs, "rev-parse", "--git-dir"):
        return Result.WARNING, f"{docs} is not in git, so recaps are only written.", "Run `git init` there."
    if ask_git(docs, "check-ignore", f"{settings.folders.sessions[0]}/recap.md"):
        return Result.BROKEN, f"Git ignores the recaps in {docs}.", "Remove that rule from .gitignore."
    return (Result.WARNING, settings.unreached, REACH_CODE) if settings.unreached else ok(docs)


def _capture(settings: Settings) -> Verdict:
    if not consent.is_given(settings):
        return Result.WARNING, "Your chats are not captured, since you have not agreed to that.", INSTALL
    if state.switched_off("OXFLOW_CAPTURE"):
        return Result.WARNING, "Chats started from this shell are not captured.", "Unset OXFLOW_CAPTURE."
    if not settings.capture.enabled:
        return Result.WARNING, "Chats are not captured.", "Set `capture.enabled = true` in oxflow.toml."
    if not settings.capture.model:
        return ok("without a model")
    agents = agents_in_use(settings)
    if not (present := [agent for agent in agents if agent.client.find()]):
        names = " or ".join(f"`{agent.name}`" for agent in agents)
        return Result.WARNING, f"{names} is not on PATH, so no model writes the recaps.", f"Install {agents[0].title}."
    waiting = {job.agent for job in queue.jobs(queue.UNSUMMARISED, main_checkout(settings.repo))}
    for agent in present:
        if agent.name in waiting or not agent.client.is_logged_in(settings.repo):
            fix = f"Log in to {agent.title}, then run `oxflow-hooks status --retry`."
            return Result.WARNING, f"The hooks cannot log in to {agent.title}, so its chats get no summary.", fix
    return ok(f"summaries by {' and '.join(agent.title for agent in present)}")


def _remote(settings: Settings) -> Verdict:
    if not policy(settings)[1]:
        return ok("recaps go out with your own next push")
    if not remote_of(settings.docs_root):
        return Result.WARNING, "The docs repo has no remote, so recaps stay here.", "Run `git remote add origin URL`."
    try:
        git(settings.docs_root, "ls-remote", "--heads", timeout=20)
    except GitError as error:
        cause = " ".join(Scrubber().redact(str(error)).split())
        return Result.BROKEN, cause, "Make `git fetch` work there without a prompt. Recaps wait until it does."
    return ok("reachable")
