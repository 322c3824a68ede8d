"""The commands that wire a repo, check it and unwire it, and the one that its hooks call."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from itertools import chain
from pathlib import Path

import click

from oxflow_brain.settings import find_repo, load_settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.origin import parse
from oxflow_hooks import dispatch
from oxflow_hooks.agents.protocol import PROGRAM, Result
from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.capture.publishing import disclosure
from oxflow_hooks.install import installer
from oxflow_hooks.install.checks import agents_in_use, inspect
from oxflow_hooks.install.self_test import self_test
from oxflow_hooks.memory import snapshots
from oxflow_hooks.runtime import state


def _parse_agents(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = ",".join(values).lower().replace(",", " ").split()
    if (values and not names) or set(names) - set(AGENTS):
        raise click.BadParameter(f"choose from {', '.join(AGENTS)}")
    return tuple(dict.fromkeys(names))


@click.command("install")
@click.argument("repo", required=False, type=FOLDER)
@click.option(
    "--root",
    "docs",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DOCS",
    help="The docs repo. Default: the one that oxflow.toml or OXFLOW_ROOT names, else REPO itself.",
)
@click.option("--author", metavar="HANDLE", help="Your handle. Default: worked out from git and the aliases.")
@click.option(
    "--agents",
    multiple=True,
    callback=_parse_agents,
    metavar="NAMES",
    help="The agents to wire, with commas: claude, codex, antigravity. Default: those that the repo has, else claude.",
)
@click.option("--no-auto-memory", is_flag=True, help="Turn Claude Code's private auto memory off in this repo.")
@click.option(
    "--from",
    "address",
    metavar="ADDRESS",
    help="The git address that teammates and CI install oxflow-wiki from. Default: where this copy came from.",
)
def install_command(
    repo: Path | None,
    docs: Path | None,
    author: str | None,
    agents: tuple[str, ...],
    no_auto_memory: bool,
    address: str | None,
) -> None:
    """Share your chats in a code repo: wire it to its docs repo, or join a team that has.

    Nothing of yours is captured until you have run this. It adds the hooks, deny rules, prompts and the MCP server,
    and clones the docs repo if that is missing. Existing settings are kept, and running it again is safe.
    """
    repo = repo.resolve() if repo else find_repo(Path.cwd())
    package = parse(address) if address else None
    found = docs and next((path.resolve() for path in (docs.expanduser(), repo / docs) if path.is_dir()), None)
    if docs and not found:
        raise UsageError(f"there is no folder {docs}. Clone the docs repo there, or start one with `oxflow-wiki init`.")
    changed, notes = installer.install(repo, agents, found, author, package, auto_memory=not no_auto_memory)
    settings = load_settings(repo)
    handle = state.handle(settings)
    snapshots.prepare(settings)
    for warning in settings.warnings:
        echo(f"warning: {warning}", err=True)
    echo(f"Wired {repo} to the docs in {settings.docs_root}. Your handle is {handle} (--author changes it).")
    for path in changed:
        echo(f"  {os.path.relpath(path, repo)}")
    if settings.capture.enabled:
        echo(f"\n{disclosure(settings, handle)}")
        echo("To keep a chat out, type /no-capture in it ($no-capture in Codex).\n")
    else:
        echo("\nCapture is off in oxflow.toml, so no chat is published.\n")
    if not shutil.which(PROGRAM):
        echo(f"- No hook will run until {PROGRAM} is on PATH. Add {sysconfig.get_path('scripts')} to it.")
    for note in notes:
        echo(f"- {note}")
    echo(f"- Run `{PROGRAM} doctor`" + (", then commit the changes for your team." if changed else "."))


@click.command("uninstall")
@click.argument("repo", required=False, type=FOLDER)
@click.option("--team", is_flag=True, help="Also take our parts out of the files that the team has committed.")
def uninstall_command(repo: Path | None, team: bool) -> None:
    """Stop the hooks for you. Your teammates' go on.

    With --team, or if the wiring was never committed, it undoes all of `install`: a file that has not changed since
    gets its old bytes back, and from the others only our parts are taken out. Recaps, memory and the archive stay.
    """
    repo = repo.resolve() if repo else find_repo(Path.cwd())
    if installer.wiring_is_committed(repo) and not team:
        installer.leave(repo)
        echo(f"The hooks no longer capture or scrub your chats in {repo}. `oxflow-hooks install` brings them back.")
        echo("The team's files are unchanged. To unwire the repo for everyone, add --team.")
        return
    changed = installer.unwire(repo)
    echo(f"Unwired {repo}:" if changed else f"Nothing of ours is installed in {repo}, and no hook will act there.")
    for path in changed:
        echo(f"  {os.path.relpath(path, repo)}")


@click.command("doctor")
@click.argument("repo", required=False, type=FOLDER)
@click.option("--model", "use_model", is_flag=True, help="Summarise the test chat too. It is one call on your plan.")
@json_option
def doctor_command(repo: Path | None, use_model: bool, as_json: bool) -> None:
    """Check every link from a chat to the docs repo, and name the fix for each broken one.

    It also plays an invented chat through the hooks, in scratch repos. Yours are not changed.
    """
    settings, checks = load_settings(repo or find_repo(Path.cwd())), []
    played = (self_test(settings, agent, use_model) for agent in agents_in_use(settings))
    for check in chain(inspect(settings), played):
        checks.append(check)
        if not as_json:
            echo(f"{check.result:8}{check.name}: {check.detail}" + (f"\n{'':8}Fix: {check.fix}" if check.fix else ""))
    if as_json:
        echo_json([vars(check) for check in checks])
    else:
        echo(f"\nThe hooks log to {state.log_path()}.")
    sys.exit(1 if any(check.result is Result.BROKEN for check in checks) else 0)


@click.command("run")
@click.argument("event")
@click.option(
    "--agent", default="claude", show_default=True, help="Whose formats to use: claude, codex or antigravity."
)
def run_command(event: str, agent: str) -> None:
    """Handle one hook. The agent calls this, with the event's JSON on stdin.

    EVENT is the agent's name for it, such as SessionEnd. The exit code is always 0; failures go to the log that
    `doctor` names.
    """
    dispatch.run(event, agent)
