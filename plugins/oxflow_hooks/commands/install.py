"""`oxflow-hooks install`."""

from __future__ import annotations

import os
import shutil
import sysconfig
from pathlib import Path

import click

from oxflow_brain.settings import find_repo
from oxflow_brain.support.console import FOLDER, echo
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.origin import parse
from oxflow_hooks.agents.protocol import PROGRAM
from oxflow_hooks.agents.registry import AGENTS, DEFAULT
from oxflow_hooks.capture.options import disclosure
from oxflow_hooks.install import installer


def _parse_agents(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = ",".join(values).lower().replace(",", " ").split()
    if not names or set(names) - set(AGENTS):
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
    default=(DEFAULT.name,),
    callback=_parse_agents,
    metavar="NAMES",
    help="The agents to wire, with commas: claude (the default), antigravity.",
)
@click.option("--no-auto-memory", is_flag=True, help="Turn Claude Code's private auto memory off in this repo.")
@click.option(
    "--from",
    "address",
    metavar="ADDRESS",
    help="The git address that teammates and CI install oxflow-wiki from. Default: where this copy came from.",
)
def command(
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
    options = installer.Options(docs and _locate(docs, repo), author, agents, not no_auto_memory, package)
    done = installer.install(repo, options)
    for warning in done.settings.warnings:
        echo(f"warning: {warning}", err=True)
    echo(f"Wired {repo} to the docs in {done.settings.docs_root}. Your handle is {done.handle} (--author changes it).")
    for path in done.changed:
        echo(f"  {os.path.relpath(path, repo)}")
    if done.settings.capture.enabled:
        echo(f"\n{disclosure(done.settings, done.handle)}")
        echo("To keep a chat out, type /no-capture in it, or start it with OXFLOW_CAPTURE=off.\n")
    else:
        echo("\nCapture is off in oxflow.toml, so no chat is published.\n")
    if not shutil.which(PROGRAM):
        echo(f"- No hook will run until {PROGRAM} is on PATH. Add {sysconfig.get_path('scripts')} to it.")
    for note in done.notes:
        echo(f"- {note}")
    echo(f"- Run `{PROGRAM} doctor`" + (", then commit the changes for your team." if done.changed else "."))


def _locate(docs: Path, repo: Path) -> Path:
    found = next((path for path in (docs.expanduser(), repo / docs) if path.is_dir()), None)
    if not found:
        raise UsageError(f"there is no folder {docs}. Clone the docs repo there, or start one with `oxflow-wiki init`.")
    return found.resolve()
