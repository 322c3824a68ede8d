"""`oxflow-hooks import`."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.reading.branches import with_code_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option, root_option
from oxflow_hooks.agents.registry import DEFAULT
from oxflow_hooks.memory.store.importing import Import
from oxflow_hooks.runtime import state


@click.command("import")
@click.argument("folder", required=False, type=FOLDER)
@click.option("--from", "--source", "source", type=FOLDER, metavar="FOLDER", help="FOLDER, as an option.")
@click.option("--apply", is_flag=True, help="Carry the plan out.")
@click.option("--branch", metavar="NAME", help="Take only the notes that name this branch.")
@click.option("--alias", "aliases", multiple=True, metavar="NAME", help="Another name for the branch. Repeatable.")
@click.option("--update", is_flag=True, help="Rewrite your entries whose notes have changed.")
@click.option("--prune", is_flag=True, help="Remove your entries whose notes are gone.")
@root_option
@json_option
def command(
    folder: Path | None,
    source: Path | None,
    apply: bool,
    branch: str | None,
    aliases: tuple[str, ...],
    update: bool,
    prune: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Bring Claude Code's private auto memory into the team's learnings.

    It shows a plan, and writes only with --apply. Personal notes and notes with secrets stay out. It never changes
    the notes, or an entry that was edited by hand. FOLDER defaults to this repo's auto memory.
    """
    if aliases and not branch:
        raise click.UsageError("--alias needs --branch.")
    settings = with_code_repo(open_settings(root))
    folder = folder or source or DEFAULT.storage.notes_folder(settings.repo)
    job = Import(settings, folder, state.handle(settings), (branch, *aliases) if branch else (), update, prune)
    steps = job.apply() if apply else job.plan()
    if as_json:
        echo_json([{"action": step.action, "note": step.name, "detail": step.detail} for step in steps])
        return
    for step in steps:
        echo(f"{step.action:6}  {step.name}: {step.detail}")
    if not steps:
        echo(f"There are no notes in {folder}.")
    elif not apply and any(step.old or step.new for step in steps):
        echo("Nothing was written. Add --apply to carry this plan out.")
