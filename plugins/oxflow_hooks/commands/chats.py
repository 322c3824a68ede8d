"""The commands with which a person follows their chats, and keeps them back."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.settings import FILE_NAME
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.capture import status, worker
from oxflow_hooks.capture.outcomes import State
from oxflow_hooks.memory.sync import share_loose
from oxflow_hooks.runtime import consent

_DONE_SHOWN = 20


@click.command("status")
@click.option("--retry", is_flag=True, help="First finish what waits, as the start of a chat would.")
@root_option
@json_option
def status_command(retry: bool, root: Path | None, as_json: bool) -> None:
    """Show each chat as running, queued, held, done, incomplete or failed, with the cause.

    It lists this repo's chats on this machine, newest first. Outside a repo, it lists them all.
    """
    settings = open_settings(root)
    if retry:
        worker.work(main_checkout(settings.repo))
        if note := share_loose(settings):
            echo(note, err=True)
    in_repo = root or (settings.repo / ".git").exists() or (settings.repo / FILE_NAME).exists()
    rows = status.rows_of_repo(settings) if in_repo else status.rows()
    if as_json:
        echo_json([vars(row) for row in rows])
        return
    older = [row for row in rows if row.state is State.DONE][_DONE_SHOWN:]
    for row in rows:
        if row not in older:
            echo(f"{row.state:11}{row.updated}  {row.session_id}  {row.recap or ''}".rstrip())
            if row.cause:
                echo(f"{'':11}{row.cause}")
    if older or not rows:
        echo(f"{len(older)} older chats are done; --json lists them." if older else "No chat has been seen here yet.")


@click.command("look-first")
@click.argument("choice", required=False, type=click.Choice(["on", "off"]))
def look_first_command(choice: str | None) -> None:
    """Hold your chats on this machine until you have seen them.

    It is your own choice, for all your repos, and changes no file of the team's. Without an argument, it says which
    way it is set.
    """
    if choice:
        consent.look_first(choice == "on")
    if consent.looks_first():
        echo("Look first is on. Each chat waits here until you run `oxflow-hooks release` or `oxflow-hooks forget`.")
    else:
        echo("Look first is off. New chats are published as they end; any that are held stay held.")
