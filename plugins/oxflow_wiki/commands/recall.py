"""`oxflow-wiki recall`."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_wiki.snapshots import open_snapshot


@click.command("recall")
@click.argument("task", nargs=-1)
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that the task touches. Repeat for more.")
@root_option
@json_option
def command(task: tuple[str, ...], files: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Say what the team knows that bears on a task.

    It gives up to five passages, best first: decisions, pitfalls and open concerns. Where none fits, it gives none.
    """
    from oxflow_brain.queries.cards import registry_row
    from oxflow_brain.queries.recall import NOTHING, as_text, in_repo
    from oxflow_brain.reading.branches import with_code_repo

    if not task and not files:
        raise click.UsageError('Give a task, such as "shorten the session timeout", or --file PATH.')
    settings = with_code_repo(open_settings(root))
    saved = open_snapshot(settings, with_urls=as_json)
    notes = saved.recall(" ".join(task), [in_repo(path, settings.repo) for path in files])
    if as_json:
        urls = saved.part("urls", dict[str, str])
        rows = [registry_row(n.entry.record, url := urls[n.entry.record.key]) | n.entry.own_fields(url) for n in notes]
        echo_json([row | {"passage": n.passage, "reason": n.reason} for row, n in zip(rows, notes, strict=True)])
    else:
        echo(as_text(notes, settings.docs_root) if notes else NOTHING, err=not notes)
