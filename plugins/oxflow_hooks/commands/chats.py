"""The commands with which a person follows their chats, and keeps them back."""

from __future__ import annotations

import difflib
import sys
from contextlib import suppress
from pathlib import Path

import click

from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.agents.transcript import starting_folder
from oxflow_hooks.capture import holding, outcomes, status, worker
from oxflow_hooks.capture.forgetting import forget, identify, withdrawn
from oxflow_hooks.capture.outcomes import State
from oxflow_hooks.memory.sync import share_loose
from oxflow_hooks.runtime import consent, queue
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import version

_DONE_SHOWN = 20


def settings_for(root: Path | None, transcript: Path | None) -> Settings:
    """Given a docs repo, prefer the settings of a code repo that points at it: scrubbing needs its patterns."""
    settings = open_settings(root)
    if settings.repo == settings.docs_root:
        ran_in = starting_folder(transcript) if transcript else ""
        for place in filter(Path.is_dir, (Path(ran_in), Path.cwd())):
            with suppress(OxflowError):
                code = load_settings(near=place)
                if code.docs_root == settings.docs_root != code.repo:
                    return code
    return settings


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


@click.command("forget")
@click.argument("chat", metavar="ID")
@root_option
@json_option
def forget_command(chat: str, root: Path | None, as_json: bool) -> None:
    """Withdraw a chat: remove its recap, mirror and memory entries, and never capture it again.

    ID is a session id, the start of one, a recap's file name or a transcript. The chat may still be running. Git
    history and the archive are not rewritten; what remains in them is listed.
    """
    settings = settings_for(root, None)
    sending.fetch(settings)
    outcome = identify(settings, chat)
    gone = forget(settings, outcome)
    is_elsewhere = bool(gone.archived and not settings.archive.bucket and not Path(gone.archived).is_file())
    if as_json:
        removed = {"session_id": outcome.session_id, "removed": gone.removed, "entries": gone.entries}
        left = {"commits": gone.commits, "archive": None if is_elsewhere else gone.archived, "derived": gone.derived}
        echo_json({**removed, **left, "waiting": gone.report and gone.report.waiting, "remaining": [*gone.remaining]})
        return
    echo(f"Chat {outcome.session_id} will not be captured.")
    for path in gone.removed:
        file = settings.docs_root / path
        echo(f"Your clone still has {file}: {gone.remaining[path]}." if path in gone.remaining else f"Removed {file}")
    for title in gone.entries:
        echo(f"Removed its entry “{title}” from the team's memory.")
    if gone.report:
        echo("If the index of recaps had a row for it, that goes too.")
        echo(gone.report.note)
        for path, cause in gone.report.held.items():
            echo(f"The push of {path} waits: {cause}.")
    if gone.derived:
        echo(f"These were made in the chat or from its recap, and stay. Read them: {', '.join(gone.derived)}")
    if gone.branches:
        echo(f"Its recap is on {', '.join(gone.branches)}. Check that branch out, and run this again to remove it.")
    if commits := ", ".join(gone.commits):
        echo(f"Git history still holds it, in {commits}. Only `git filter-repo` in every clone removes that.")
    if is_elsewhere:
        echo("No bucket is set, so its scrubbed transcript is on its author's machine. Only they can delete it.")
    elif gone.archived:
        echo(f"The archive still holds its scrubbed transcript: {gone.archived}. Whoever runs it can delete that.")
    elif not commits:
        echo("Nothing of it is in git history or in the archive.")


@click.command("release")
@click.argument("chats", metavar="[ID]...", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Publish, without asking, what you have been shown or name by its ID.")
@root_option
def release_command(chats: tuple[str, ...], yes: bool, root: Path | None) -> None:
    """Show the chats that are held, and publish those that you approve.

    ID is a session id or the start of one; the default is every held chat of this docs repo. At a terminal it asks
    whether to release, keep or drop each. Elsewhere it only shows them, unless you add --yes. That keeps back a
    chat that has gone on since it was shown, and one that was neither shown nor named, and then exits with 1.
    """
    settings = settings_for(root, None)
    ours = [chat for chat in outcomes.every() if chat.docs_root == str(settings.docs_root)]
    waiting = [chat.session_id for chat in sorted(ours, key=lambda chat: chat.time) if holding.held(chat.session_id)]
    chosen = [identify(settings, name).session_id for name in chats] or waiting
    if unheld := [session_id for session_id in chosen if session_id not in waiting]:
        raise UsageError(f"Nothing of chat {unheld[0]} is held here. `oxflow-hooks status` shows what is.")
    if not chosen:
        echo("No chat is held.")
        return
    sending.fetch(settings)
    unseen = []
    for session_id in chosen:
        with outcomes.lock(session_id):  # So that a new capture cannot replace what the user is reading.
            if not yes:
                _show(settings, session_id)
                _settle(settings, session_id, _ask(session_id))
            elif why := holding.why_unseen(session_id, is_named=bool(chats)):
                unseen.append(f"Chat {session_id} stays held. {why}: run `oxflow-hooks release {session_id}`.")
            else:
                _settle(settings, session_id, "release")
    if unseen:
        raise OxflowError("\n".join(unseen))


def _show(settings: Settings, session_id: str) -> None:
    if not (bundle := holding.held(session_id)):
        return
    echo(f"Chat {session_id}\n\n{bundle.recap.strip() or 'It has no recap.'}\n")
    if (outcome := outcomes.load(session_id)).cause:
        echo(f"It is held since {outcome.cause}" + (f": {', '.join(outcome.repeats)}\n" if outcome.repeats else ".\n"))
    clone, folder = Clone(settings.docs_root), queue.held_folder(session_id)
    committed = clone.in_head(bundle.files)
    for name in (holding.RECAP, holding.MIRROR, holding.TRANSCRIPT):
        if (folder / name).exists():
            echo(f"  {folder / name}")
    unshown = []
    for path, offer in bundle.files.items():
        before, after = clone.text(committed.get(path)), read_raw(clone.root / path)
        if offer.steps and version(after) != offer.steps[-1][1]:  # Stashed, undone or edited since.
            unshown.append(path)
            echo(f"  {path} is no longer as the chat left it, so a release leaves it for you to commit.")
            continue
        echo(f"  Its change to {path}:")
        for line in list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))[2:]:
            echo(f"    {line}")
    holding.note_look(session_id, unshown)


def _ask(session_id: str) -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        echo(f"\nTo publish it: oxflow-hooks release --yes {session_id}\n")
        return "keep"
    return str(click.prompt("\nWhat now?", type=click.Choice(["release", "keep", "drop"]), default="keep"))


def _settle(settings: Settings, session_id: str, choice: str) -> None:
    if choice == "drop" or (choice == "release" and session_id in withdrawn(settings)):
        forget(settings, outcomes.load(session_id))
        echo(f"Chat {session_id} is dropped, and will not be captured again.")
    elif choice == "release":
        outcome = holding.release(settings, session_id)
        echo(f"Released {outcome.recap or session_id}. {status.row(outcome).cause or outcome.note}")
