"""`oxflow-hooks release`"""

from __future__ import annotations

import difflib
import sys
from pathlib import Path

import click

from oxflow_brain.settings import Settings
from oxflow_brain.support.console import echo, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.capture import holding, outcomes, status
from oxflow_hooks.capture.forgetting import forget, identify
from oxflow_hooks.capture.holding import Look
from oxflow_hooks.capture.opting_out import withdrawn
from oxflow_hooks.capture.options import settings_for
from oxflow_hooks.runtime import queue
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import version


@click.command("release")
@click.argument("chats", metavar="[ID]...", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Publish, without asking, what you have been shown or name by its ID.")
@root_option
def command(chats: tuple[str, ...], yes: bool, root: Path | None) -> None:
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
            look = holding.last_look(session_id)
            if not yes:
                _show(settings, session_id)
                _settle(settings, session_id, _ask(session_id))
            elif look is Look.CURRENT or (look is Look.NONE and chats):
                _settle(settings, session_id, "release")
            else:
                why = "You have not seen it" if look is Look.NONE else "It has gone on since you saw it"
                unseen.append(f"Chat {session_id} stays held. {why}: run `oxflow-hooks release {session_id}`.")
    if unseen:
        raise OxflowError("\n".join(unseen))


def _show(settings: Settings, session_id: str) -> None:
    if not (bundle := holding.held(session_id)):
        return
    echo(f"Chat {session_id}\n\n{bundle.recap.strip() or 'It has no recap.'}\n")
    if (outcome := outcomes.load(session_id)).cause:
        echo(f"It is held since {outcome.cause}" + (f": {', '.join(outcome.repeats)}\n" if outcome.repeats else ".\n"))
    clone, folder = Clone(settings.docs_root), queue.held_folder(session_id)
    committed = clone.blobs(clone.resolve("HEAD"), bundle.files) if bundle.files else {}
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
