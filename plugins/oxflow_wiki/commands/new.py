"""`oxflow-wiki new`."""

from __future__ import annotations

import datetime as dt
import re
from pathlib import Path

import click

from oxflow_brain.console import echo, open_settings, root_option
from oxflow_brain.errors import UsageError
from oxflow_brain.git import ask_git
from oxflow_brain.identity import handle_for, suggest_handle
from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.settings import Settings
from oxflow_brain.writing import records


@click.command("new")
@click.argument("kind", type=click.Choice(["adr", "research", "daily", "dev", "review"]))
@click.argument("title", required=False)
@click.option("--supersedes", multiple=True, metavar="ADR", help="A decision that this one replaces. Repeatable.")
@click.option(
    "--status",
    type=click.Choice(["proposed", "accepted"]),
    help="A decision's status. Default: proposed, or accepted with --supersedes.",
)
@click.option("--pr", type=click.IntRange(min=1), metavar="N", help="A review's pull request.")
@click.option("--author", metavar="HANDLE", help="Default: worked out from git and the aliases.")
@root_option
def command(
    kind: str,
    title: str | None,
    supersedes: tuple[str, ...],
    status: str | None,
    pr: int | None,
    author: str | None,
    root: Path | None,
) -> None:
    """Start a record from its template, and print its path. No file is overwritten.

    A decision gets the next free number, in the folder and the naming style that the repo already has. For `dev`,
    TITLE is the handle. For `review`, it may start with the pull request's number.
    """
    settings, title, day = open_settings(root), (title or "").strip(), dt.date.today()
    if not settings.docs_root.is_dir():
        raise UsageError(f"There is no docs repo at {settings.docs_root}. Clone it there, or set OXFLOW_ROOT.")
    if (supersedes or status) and kind != "adr":
        raise UsageError("--supersedes and --status are for `new adr`.")
    if not title and kind in ("adr", "research"):
        raise UsageError(f'Give it a title: oxflow-wiki new {kind} "Use Postgres for the queue"')
    if secrets := scrubber_for(settings.privacy).find(title):
        raise UsageError(f"The title holds a secret ({secrets[0].rule}). Leave it out.")
    handle = _author(settings, author)
    if kind == "adr":
        state = status or ("accepted" if supersedes else "proposed")
        path = records.new_decision(settings, title, author=handle, day=day, state=state, supersedes=supersedes)
    elif kind == "research":
        path = records.new_research(settings, title, author=handle, day=day)
    elif kind == "daily":
        path = records.new_daily(settings, day, title)
    elif kind == "dev":
        path = records.new_dev(settings, handle_for(settings, title or handle or suggest_handle(settings)), title)
    else:
        branch = ask_git(settings.repo, "symbolic-ref", "--quiet", "--short", "HEAD")
        path = records.new_review(settings, *_pull_request(pr, title), author=handle, branch=branch, day=day)
    echo(str(path))


def _author(settings: Settings, given: str | None) -> str | None:
    if given:
        return handle_for(settings, given)
    try:
        return suggest_handle(settings)
    except UsageError:  # Git knows nobody, and a record can do without an author.
        return None


def _pull_request(pr: int | None, title: str) -> tuple[int, str]:
    if not pr and (numbered := re.match(r"(?:PR ?)?#?([0-9]{1,9})\b[\s:-]*", title, re.I)):
        return int(numbered[1]), title[numbered.end() :]
    if not pr:
        raise UsageError('A review needs its pull request: oxflow-wiki new review --pr 42 "Export to CSV"')
    return pr, title
