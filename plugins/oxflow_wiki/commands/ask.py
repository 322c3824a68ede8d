"""The commands that ask the wiki a question, and `mcp`, which lets an agent ask the same."""

from __future__ import annotations

import datetime as dt
import os.path
from itertools import groupby
from pathlib import Path

import click

from oxflow_brain.queries.cards import describe, registry_row
from oxflow_brain.reading import incoming
from oxflow_brain.reading.branches import current_branch, with_code_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.settings.tables import SMALLEST_BUDGET
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import UsageError
from oxflow_wiki.snapshots import open_snapshot

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("why")
@click.argument("path")
@root_option
@json_option
def why_command(path: str, root: Path | None, as_json: bool) -> None:
    """Say why a source file, a line or a commit is as it is.

    PATH is a path in the code repo, a base name or a folder. The answer gives the records that name it, then those
    inferred from them, each with the passage that answers. PATH:LINE follows git's blame to the recap, the story, the
    review and the decisions behind that line. A commit's hash gives the same for that commit.
    """
    from oxflow_brain.queries.files import FileIndex, Question, names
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


@click.command("recall")
@click.argument("task", nargs=-1)
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that the task touches. Repeat for more.")
@root_option
@json_option
def recall_command(task: tuple[str, ...], files: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Say what the team knows that bears on a task.

    It gives up to five passages, best first: decisions, pitfalls and open concerns. Where none fits, it gives none.
    """
    from oxflow_brain.queries.recall import NOTHING, as_text, in_repo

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
        echo(as_text(notes, settings.homes) if notes else NOTHING, err=not notes)


@click.command("context")
@click.option("--branch", metavar="B", help="A branch of the code repo. Default: the one that is checked out.")
@click.option(
    "--budget", type=click.IntRange(SMALLEST_BUDGET), metavar="CHARS", help="Default: `review.context_chars`."
)
@root_option
@json_option
def context_command(branch: str | None, budget: int | None, root: Path | None, as_json: bool) -> None:
    """Print what a reviewer should know about a branch.

    That is its recaps in order, its story with the acceptance criteria, the decisions that it made, the decisions in
    force for the files it touched, earlier reviews' concerns, and what `recall` adds. It fetches first. JSON adds each
    part's registry records to the text.
    """
    from oxflow_brain.queries.branch_context import Part, of_branch
    from oxflow_wiki.site.opening import open_site

    settings = with_code_repo(open_settings(root), branch)
    branch, is_fresh = branch or current_branch(settings), incoming.fetch(settings)
    site = open_site(settings, arriving=incoming.recaps_for_review(settings, branch))
    context = of_branch(site.brain, branch, is_fresh=is_fresh)
    text = context.markdown((budget or settings.review.context_chars) - len("\n"))
    if as_json:
        parts = {part.value: [registry_row(it, site.route(it)) for it in context.in_order(part)] for part in Part}
        echo_json({"branch": context.branch, "text": text, **parts})
    else:
        echo(text)


@click.command("readout")
@click.option("--from", "start", type=_DAY, metavar="D", help="The first day, as 2026-04-20. Default: the sprint's.")
@click.option("--to", "end", type=_DAY, metavar="D", help="The last day. Default: that of the current sprint.")
@click.option("--profile", default="team", metavar="P", help="The audience: team (the default) or stakeholder.")
@root_option
@json_option
def readout_command(
    start: dt.datetime | None, end: dt.datetime | None, profile: str, root: Path | None, as_json: bool
) -> None:
    """Print the sprint read-out as Markdown.

    It covers the sprint that holds the latest activity, and says what "Copy as text" on the wiki's read-out says.
    With --to alone, it starts on the first day of that day's sprint. In JSON no list is cut short.
    """
    from oxflow_brain.queries import readout
    from oxflow_wiki.site.opening import open_site

    brain = open_site(open_settings(root)).brain
    brain.settings.require_code_records()
    sprints = readout.Sprints(brain, profile)
    found = sprints.readout(sprints.between(start.date() if start else None, end.date() if end else None))
    if as_json:
        echo_json(readout.as_json(found))
    else:
        echo(readout.as_markdown(found))


@click.command("mcp")
@root_option
def mcp_command(root: Path | None) -> None:
    """Run a read-only MCP server on stdin and stdout.

    Its tools are search, recall, get_record, get_chat, branch_context, why and readout. `oxflow-hooks install`
    registers it.
    """
    from oxflow_brain.support.origin import require_extra

    require_extra("mcp.server.mcpserver", "mcp")
    from oxflow_wiki.mcp import create_server

    create_server(root).run("stdio")
