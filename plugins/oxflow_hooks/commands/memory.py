"""The commands with which an agent reads and writes the team's memory."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from oxflow_brain.reading.branches import with_code_repo
from oxflow_brain.settings import Settings
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option, root_option
from oxflow_brain.support.encoding import decode
from oxflow_brain.writing.journal import running_chat
from oxflow_hooks.agents.registry import DEFAULT
from oxflow_hooks.memory.chat import may_be_in_a_turn
from oxflow_hooks.memory.context import context_for
from oxflow_hooks.memory.store import entries
from oxflow_hooks.memory.store.handoffs import run_tests, write_handoff
from oxflow_hooks.memory.store.importing import Import
from oxflow_hooks.memory.sync import share_loose
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.sharing.sending import pushes


@click.command("read")
@root_option
@json_option
def read_command(root: Path | None, as_json: bool) -> None:
    """Print what a chat is told at its start."""
    text = context_for(with_code_repo(open_settings(root)))
    if as_json:
        echo_json({"context": text})
    else:
        echo(text)


@click.command("save")
@click.argument("kind", type=click.Choice(list(entries.FILES)))
@click.argument("words", metavar="TITLE [TEXT]", nargs=-1)
@click.option("--title", help="TITLE, as an option.")
@click.option("--text", "--body", help="TEXT, as an option.")
@click.option("--tags", "--tag", multiple=True, metavar="A,B", help="Words to find it by, with commas.")
@click.option("--agent", metavar="NAME", help="The agent that is writing. Default: the one that runs this.")
@root_option
def save_command(
    kind: str,
    words: tuple[str, ...],
    title: str | None,
    text: str | None,
    tags: tuple[str, ...],
    agent: str | None,
    root: Path | None,
) -> None:
    """Add a small decision or a learning to the team's memory.

    TITLE is the fact in one line. TEXT is the reason or the detail, and may be piped in. A secret, or a title that is
    already there, is refused. For architecture, use `oxflow-wiki new adr`.
    """
    given = [word for word in (title, *words, text) if word is not None]
    if len(given) not in (1, 2) or (title is None and not words):
        raise click.UsageError("Give a TITLE and at most one TEXT, each in quotes.")
    title, text = given[0], given[1] if given[1:] else None
    settings = with_code_repo(open_settings(root))
    if text == "-" or (text is None and sys.stdin and not sys.stdin.isatty()):
        text = decode(sys.stdin.buffer.read())
    fields = {
        "agent": agent or running_chat()[0] or None,
        "author": state.handle(settings),
        "tags": ", ".join(filter(None, map(str.strip, ",".join(tags).split(",")))),
    }
    echo(str(entries.save(settings, kind, title, text or "", fields)))
    _share(settings)


@click.command("handoff")
@click.argument("words", metavar="[SUMMARY]", required=False)
@click.option("--summary", help="Where the work stands.")
@click.option("--done", multiple=True, help="Something that is finished. Repeatable.")
@click.option("--next", "next_", multiple=True, help="A next step. Repeatable.")
@click.option("--blocker", "--blockers", "blockers", multiple=True, help="Something that is in the way. Repeatable.")
@click.option(
    "--session",
    "--session-id",
    default=lambda: running_chat()[1] or None,
    metavar="ID",
    help="The chat. Default: the running one.",
)
@root_option
def handoff_command(
    words: str | None,
    summary: str | None,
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
    if not (summary := "\n\n".join(filter(None, (summary, words))).strip()):
        raise click.UsageError(
            'Say where the work stands: oxflow-hooks handoff --summary "Rows stream; quoting is next"'
        )
    settings = with_code_repo(open_settings(root))
    echo(str(write_handoff(settings, session, summary, done, next_, blockers)))
    _share(settings)


def _share(settings: Settings) -> None:
    """A chat that we know of may be the writer. Its keeper must see the change, and its capture must check it."""
    if queue.jobs(queue.RUNNING) or may_be_in_a_turn(settings):
        if not running_chat()[1] and pushes(settings):
            echo("Not pushed yet, in case a chat saved it. `oxflow-hooks status --retry` pushes it.", err=True)
    elif note := share_loose(settings):
        echo(note, err=True)


@click.command("test", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
@root_option
def test_command(words: tuple[str, ...], root: Path | None) -> None:
    """Run the tests, and keep the result for the next handoff.

    For example: `oxflow-hooks test pytest -q`. The command's output and exit code are passed on.
    """
    sys.exit(run_tests(with_code_repo(open_settings(root)), words))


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
def import_command(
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
