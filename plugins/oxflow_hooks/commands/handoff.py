"""`oxflow-hooks handoff`."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.console import echo, open_settings, root_option
from oxflow_hooks.memory.store.handoffs import Handoff, write_handoff


@click.command("handoff")
@click.option("--summary", required=True, help="Where the work stands.")
@click.option("--done", multiple=True, help="Something that is finished. Repeatable.")
@click.option("--next", "next_", multiple=True, help="A next step. Repeatable.")
@click.option("--blocker", "--blockers", "blockers", multiple=True, help="Something that is in the way. Repeatable.")
@click.option("--session", envvar="CLAUDE_CODE_SESSION_ID", metavar="ID", help="The chat. Default: the running one.")
@root_option
def command(
    summary: str,
    done: tuple[str, ...],
    next_: tuple[str, ...],
    blockers: tuple[str, ...],
    session: str | None,
    root: Path | None,
) -> None:
    """Leave a note for whoever continues this branch.

    The branch, the uncommitted files and the last run of `oxflow-hooks test` are added. It replaces the same chat's
    earlier handoff.
    """
    echo(str(write_handoff(open_settings(root), Handoff(summary, done, next_, blockers), session)))
