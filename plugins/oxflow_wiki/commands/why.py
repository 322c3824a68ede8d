"""`oxflow-wiki why`."""

from __future__ import annotations

import os.path
from itertools import groupby
from pathlib import Path

import click

from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import UsageError
from oxflow_wiki.snapshots import open_snapshot


@click.command("why")
@click.argument("path")
@root_option
@json_option
def command(path: str, root: Path | None, as_json: bool) -> None:
    """Say why a source file, a line or a commit is as it is.

    PATH is a path in the code repo, a base name or a folder. The answer gives the records that name it, then those
    inferred from them, each with the passage that answers. PATH:LINE follows git's blame to the recap, the story, the
    review and the decisions behind that line. A commit's hash gives the same for that commit.
    """
    from oxflow_brain.queries.cards import describe, registry_row
    from oxflow_brain.queries.files import FileIndex, Question, names
    from oxflow_brain.reading.branches import with_code_repo
    from oxflow_brain.support.remotes import hash_in

    settings = with_code_repo(open_settings(root))
    question = Question.parse(path)
    # In a sub-folder of the code repo, a path means what it means to the shell.
    here = Path(os.path.abspath(question.path))
    if os.path.exists(here) and here.is_relative_to(settings.repo):
        question = question._replace(path=f"./{here.relative_to(settings.repo).as_posix()}")
    if not names(question.path):
        raise UsageError("Name a file or a folder within the code repo, such as src/app.py, src/app.py:12 or src/.")
    if question.line or hash_in(question.path):  # These need the code's log, which a snapshot does not hold.
        from oxflow_brain.queries.why import why
        from oxflow_wiki.site.opening import open_site

        site = open_site(settings)
        _, steps, commits, note = why(site.team_brain, question)
        urls = {step.record.key: site.route(site.brain.records[step.record.key]) for step in steps}
    else:
        urls = (saved := open_snapshot(settings)).part("urls", dict[str, str])
        _, steps, commits, note = saved.part("files", FileIndex).about(question.path, question.repo)
    if note:
        echo(note, err=True)
    if as_json:
        rows = [registry_row(step.record, urls[step.record.key]) for step in steps]
        for row, (_, reason, group, quotes) in zip(rows, steps, strict=True):
            row |= {"reason": reason, "group": group, "passage": "\n".join(quote.text for quote in quotes) or None}
        echo_json(rows)
        return
    for title, members in groupby(steps, key=lambda step: step.group):
        echo(f"{title}\n{'-' * len(title)}")
        for record, reason, _, quotes in members:
            echo(describe(registry_row(record, ""), record.label, reason, *(f"> {quote.text}" for quote in quotes)))
    if commits:
        echo("\n".join(["Commits", "-------", *map(str, commits)]))
    if not steps:
        hint = "" if commits or note else " Try its base name, or the folder that holds it."
        echo(f"No record names {path}.{hint}", err=True)
