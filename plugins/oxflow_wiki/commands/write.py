"""The commands that write in a docs repo: `init`, `new` and `index`."""

from __future__ import annotations

import datetime as dt
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from oxflow_brain.reading.branches import checked_out, with_code_repo
from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.records.past.periods import period_of
from oxflow_brain.settings import Settings, find_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, root_argument, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import UNKNOWN, Origin, installed_from, parse
from oxflow_brain.writing import records
from oxflow_brain.writing.names import docs_path
from oxflow_brain.writing.patching import read_raw
from oxflow_brain.writing.records import handle_for, suggest_handle
from oxflow_wiki.scaffold import GUARD, MKDOCS, PRE_COMMIT, WORKFLOW, Action, FileOutcome, refresh_workflow, set_up

_AFTER_REFRESH = "Put back any edits of your own (`git diff` shows them), then commit and push."


@click.command("init")
@click.argument("root", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "address",
    metavar="ADDRESS",
    help="The git address that CI and pre-commit install oxflow-wiki from. Default: where this copy came from.",
)
@click.option("--refresh-workflow", "refresh", is_flag=True, help="Only write the workflow anew, over the old one.")
def init_command(root: Path | None, address: str | None, refresh: bool) -> None:
    """Set up a docs repo, new or grown. Overwrites nothing.

    Adds the folders, the templates, a block in CLAUDE.md, ignore rules, settings, a pre-commit configuration and the
    GitHub workflow. Run it again to get back whatever is missing.
    """
    source = parse(address) if address else installed_from()
    settings = open_settings(root or _repo_here())
    if settings.docs_root != settings.repo:
        raise UsageError(f"{settings.repo} is a code repo. Run `oxflow-wiki init` in {settings.docs_root}.")
    steps = []
    for step in (refresh_workflow if refresh else set_up)(settings, source):
        echo(f"{step.action:>8}  {step.path}")
        steps.append(step)
    echo(f"\n{_AFTER_REFRESH if refresh else _next_steps(settings.repo)}")
    for warning in _warnings(settings.repo, source, steps):
        echo(f"\nwarning: {warning}", err=True)


def _repo_here() -> Path:
    found = find_repo(Path.cwd())
    # Some people keep their home folder in git. A new folder below it is not part of that repo.
    return Path.cwd() if found == Path.home().resolve() else found


def _warnings(root: Path, origin: Origin, steps: Sequence[FileOutcome]) -> Iterator[str]:
    """The gaps that `init` may not close by itself."""
    is_written = any(step.path == WORKFLOW and step.action is not Action.KEPT for step in steps)
    if is_written and (origin == UNKNOWN or not origin.url.startswith("https://")):
        place = "a placeholder (this copy does not know its git address)" if origin == UNKNOWN else origin.url
        yield (
            f"The workflow installs oxflow-wiki from {place}, which GitHub's runners cannot reach. "
            f"Put an https address in {WORKFLOW} and {PRE_COMMIT} before you push."
        )
    if ask_git(root, "rev-parse", "--show-prefix"):
        yield "This folder lies inside a larger repo, but GitHub and pre-commit read their files only at its top."
    fixes = {
        Path(MKDOCS).stem: "With the Material theme, add `- oxflow: {mount: wiki}` under `plugins:`.",
        Path(PRE_COMMIT).stem: f"Add the hook `oxflow-scrub` from the repo {origin.url}.",
        Path(WORKFLOW).stem: "Rename it and run `init` again, to get the workflow.",
    }
    for step in steps:
        fix = fixes.get(Path(step.path).stem)
        if fix and "oxflow" not in read_raw(root / step.path):
            yield f"Your {step.path} does not use oxflow-wiki. {fix}"
        elif fix and step.action is Action.APPENDED:
            yield f"Your site gained the wiki, so whatever builds {step.path} now needs oxflow-wiki installed."
            if GUARD not in read_raw(root / step.path):
                yield f"Add `{GUARD}` to its `markdown_extensions`, so that Zensical cannot publish private pages."


def _next_steps(root: Path) -> str:
    steps = [
        ("See the wiki.", "oxflow-wiki serve"),
        ("In the code repo, turn chats into recaps.", f"oxflow-hooks install --root {shlex.quote(str(root))}"),
        ("Do the same for the chats held in this repo.", "oxflow-hooks install"),
        ("Catch secrets before each commit (https://pre-commit.com).", "pre-commit install"),
        (
            "If the repo is private, lock its site: make a key, and paste it in as a secret.",
            "oxflow-wiki key && gh secret set OXFLOW_WIKI_KEY",
        ),
        ("To publish, commit and push. On GitHub, set Settings > Pages > Source to GitHub Actions.", ""),
    ]
    if ask_git(root, "rev-parse", "--git-dir") is None:
        steps.insert(0, ("Make this folder a repo.", "git init"))
    where = "" if root == Path.cwd().resolve() else f", from {os.path.relpath(root)}"
    lines = (f"  {n}. {text}\n       {init_command}".rstrip() for n, (text, init_command) in enumerate(steps, 1))
    return "\n".join([f"Next steps{where}:", *lines])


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
