"""The commands that write records: `new`, and `index` for the list of recaps."""

from __future__ import annotations

import datetime as dt
import re
from pathlib import Path

import click

from oxflow_brain.reading.branches import checked_out, with_code_repo
from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.records.past.periods import period_of
from oxflow_brain.settings import Settings
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, root_argument, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.writing import records
from oxflow_brain.writing.names import docs_path
from oxflow_brain.writing.records import handle_for, suggest_handle


@click.command("new")
@click.argument("kind", type=click.Choice(["adr", "research", "daily", "dev", "review", "sprint"]))
@click.argument("title", required=False)
@click.option("--supersedes", multiple=True, metavar="ADR", help="A decision that this one replaces. Repeatable.")
@click.option(
    "--status",
    type=click.Choice(["proposed", "accepted"]),
    help="A decision's status. Default: proposed. The one that it supersedes stays in force until it is accepted.",
)
@click.option("--pr", type=click.IntRange(min=1), metavar="N", help="A review's pull request.")
@click.option("--author", metavar="HANDLE", help="Default: worked out from git and the aliases.")
@root_option
def new_command(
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
    TITLE is the handle. For `daily`, it may be a date. For `review`, it may start with the pull request's number.
    `sprint` starts the lead's note on today's sprint, or on the one that holds the date given as TITLE.
    """
    settings, title, day = with_code_repo(open_settings(root)), (title or "").strip(), dt.date.today()
    docs_path(settings)  # Fails where the clone is missing.
    if (supersedes or status) and kind != "adr":
        raise UsageError("--supersedes and --status are for `new adr`.")
    if not title and kind in ("adr", "research"):
        raise UsageError(f'Give it a title: oxflow-wiki new {kind} "Use Postgres for the queue"')
    if secrets := scrubber_for(settings.privacy).find(title):
        raise UsageError(f"The title holds a secret ({secrets[0].rule}). Leave it out.")
    handle = _author(settings, author)
    if kind == "adr":
        state = status or "proposed"
        path = records.new_decision(settings, title, author=handle, day=day, state=state, supersedes=supersedes)
    elif kind == "research":
        path = records.new_research(settings, title, author=handle, day=day)
    elif kind == "daily":
        path = records.new_daily(settings, *_day(title, day))
    elif kind == "sprint":
        day, rest = _day(title, day)
        if rest:
            raise UsageError(f"{rest!r} is not a date. Give a day of the sprint, such as {day}, or none for today.")
        path = records.new_sprint_note(settings, period_of(day, settings.sprint).start)
    elif kind == "dev":
        path = records.new_dev(settings, handle_for(settings, title or handle or suggest_handle(settings)), title)
    else:
        pr, title = (pr, title) if pr else _pull_request(title)
        path = records.new_review(settings, pr, title, author=handle, branch=checked_out(settings.repo), day=day)
        if not pr:
            echo("warning: This review names no pull request. Add `pr_number` to it once there is one.", err=True)
    echo(str(path))


def _author(settings: Settings, given: str | None) -> str | None:
    if given:
        return handle_for(settings, given)
    try:
        return suggest_handle(settings)
    except UsageError:  # Git knows nobody, and a record can do without an author.
        return None


def _day(title: str, today: dt.date) -> tuple[dt.date, str]:
    try:
        return dt.date.fromisoformat(title), ""
    except ValueError:
        return today, title


def _pull_request(title: str) -> tuple[int | None, str]:
    numbered = re.match(r"(?:PR ?)?#?([0-9]{1,9})\b[\s:-]*", title, re.I)
    return (int(numbered[1]), title[numbered.end() :]) if numbered else (None, title)


@click.command("index")
@root_argument
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the index is out of date.")
def index_command(root: Path | None, check: bool) -> None:
    """Write status/sessions/INDEX.md: every recap, by month, newest first.

    The same files give the same bytes. Private recaps are left out.
    """
    from oxflow_brain.writing.session_index import SessionIndex

    index = SessionIndex(open_settings(root))
    if index.is_current():
        echo(f"{index.name} is up to date.")
    elif check:
        raise OxflowError(f"{index.name} is out of date. Run `oxflow-wiki index`.")
    else:
        index.write()
        echo(f"Wrote {index.name}.")
