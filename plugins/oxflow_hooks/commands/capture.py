"""The commands that capture chats by hand: one with `capture`, or a repo's past ones with `backfill`."""

from __future__ import annotations

import sys
import tempfile
from collections import Counter
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from oxflow_brain.settings import Settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.text import counted
from oxflow_brain.writing.records import handle_for
from oxflow_hooks.agents.transcript import agent_of, chats_in, chats_of, is_foreign, session_id_of, transcript_named
from oxflow_hooks.capture import outcomes, status
from oxflow_hooks.capture.forgetting import asks_out, is_out
from oxflow_hooks.capture.outcomes import FOREIGN, NO_SUBSTANCE, OPTED_OUT, PRIVATE, State
from oxflow_hooks.capture.pipeline import capture
from oxflow_hooks.capture.publishing import disclosure
from oxflow_hooks.capture.recap import prose, saving
from oxflow_hooks.capture.scrubbing import ScrubbedChat
from oxflow_hooks.commands.chats import settings_for
from oxflow_hooks.runtime import consent, queue, state

_author_option = click.option("--author", metavar="HANDLE", help="Whose chat it is. Default: your handle.")
_no_model_option = click.option(
    "--no-model", is_flag=True, help="Ask no model: the recap only quotes the transcript, and can be upgraded later."
)

_LABELS = {State.INCOMPLETE: "Waiting", State.HELD: "Held"}


def _take_as_consent(settings: Settings) -> None:
    """Publishing a chat by hand counts as `install`, unless this person has left with `uninstall`."""
    if not (consent.is_given(settings) or consent.is_withdrawn(settings)):
        consent.give(settings)
        echo("From now on, this repo's hooks capture your chats too. `oxflow-hooks uninstall` stops that.", err=True)


@click.command("capture")
@click.argument("transcript", default="")
@_author_option
@_no_model_option
@click.option("--print-template", is_flag=True, help="Print the summariser's instructions, as a start for your own.")
@root_option
@json_option
def capture_command(
    transcript: str, author: str | None, no_model: bool, print_template: bool, root: Path | None, as_json: bool
) -> None:
    """Capture one chat now, in the foreground.

    TRANSCRIPT is a chat's .jsonl file, or its session id. The chat is scrubbed, summarised, written as a recap and a
    mirror, shared and archived. Capturing it again updates the same recap, and keeps edits made by hand.
    """
    if print_template:
        echo(prose.built_in_template().rstrip())
        return
    file = transcript_named(transcript)
    settings = settings_for(root, file)
    handle = handle_for(settings, author) if author is not None else ""
    _take_as_consent(settings)
    outcome = capture(settings, file, author=handle, use_model=not no_model)
    if outcome.state is State.FAILED:
        raise OxflowError(outcome.cause)
    row = status.row(outcome)
    if as_json:
        echo_json(vars(row))
        return
    for name, path in (("Recap", row.recap), ("Mirror", row.mirror)):
        if path:
            echo(f"{name + ':':9}{settings.docs_root / path}")
    if row.archive:
        echo(f"Archive: {row.archive}")
    if outcome.note and row.state is State.DONE:
        echo(outcome.note)
    if row.cause:
        label = _LABELS.get(row.state) or ("Note" if row.recap else "No recap")
        echo(f"{label}: {row.cause}.")


class _Past(NamedTuple):
    session_id: str
    transcript: Path
    action: str
    """`new`, `update`, `upgrade` or `skip`."""
    about: str
    """The chat's day and scrubbed opening words, or why it is skipped."""


@click.command("backfill")
@click.argument("folder", required=False, type=FOLDER)
@_author_option
@_no_model_option
@click.option("--dry-run", is_flag=True, help="Show what would be published, and stop.")
@click.option("--yes", "-y", is_flag=True, help="Publish without asking. Needed where there is no terminal.")
@root_option
@json_option
def backfill_command(
    folder: Path | None, author: str | None, no_model: bool, dry_run: bool, yes: bool, root: Path | None, as_json: bool
) -> None:
    """Capture this repo's past chats, after showing what that will publish.

    FOLDER holds .jsonl transcripts, or a folder of them for each project; the default is each agent's own. Chats that
    opted out are skipped, and a recap that no model has summarised is upgraded.
    """
    given = chats_in(folder.resolve()) if folder else []
    settings = settings_for(root, next(iter(given), None))
    handle = handle_for(settings, author) if author is not None else ""
    with_recaps = set(saving.recaps(settings).values())
    files = given or chats_of(settings.repo, folder and folder.resolve())
    with click.progressbar(files, label="Reading", hidden=not files, show_pos=True, file=sys.stderr) as bar:
        plan = [_plan(settings, file, with_recaps, no_model) for file in bar]
    due = [chat for chat in plan if chat.action != "skip"]
    for chat in plan:
        echo(f"{chat.action:8}{chat.session_id}  {chat.about}", err=as_json)
    if due:
        name = handle or state.handle(settings)
        echo(f"\nThis publishes {counted(len(due), 'chat')} as {name}.", err=as_json)
        echo(disclosure(settings, name, use_model=not no_model), err=as_json)
        echo("To leave a chat out, first run `oxflow-hooks forget` with its id or its .jsonl file.", err=as_json)
    else:
        echo("There is no chat to capture.", err=as_json)
    agreed = due if due and not dry_run and (yes or _agrees()) else []
    if agreed:
        _take_as_consent(settings)
    with click.progressbar(agreed, label="Capturing", hidden=not agreed, show_pos=True, file=sys.stderr) as chats:
        for chat in chats:
            with suppress(OxflowError, OSError):  # Its cause is in the outcome. One bad chat must not stop the rest.
                capture(settings, chat.transcript, author=handle, use_model=not no_model)
    rows = [status.row(outcomes.load(chat.session_id)) for chat in agreed]
    results = {row.session_id: vars(row) for row in rows}
    if as_json:
        echo_json([{"session_id": c.session_id, "action": c.action, **results.get(c.session_id, {})} for c in plan])
    elif rows:
        for row in rows:
            echo(f"{row.state:11}{row.recap or row.session_id}" + (f"  ({row.cause})" if row.cause else ""))
        echo(", ".join(f"{count} {name}" for name, count in Counter(row.state for row in rows).items()) + ".")
    if any(row.state is State.FAILED for row in rows):
        sys.exit(1)


def _plan(settings: Settings, transcript: Path, with_recaps: Set[str | None], no_model: bool) -> _Past:
    try:
        session_id = session_id_of(transcript)
        action, reason = _action(settings, transcript, session_id, session_id in with_recaps, no_model)
        if action != "skip":
            action, reason = _preview(settings, transcript, session_id, action)
    except OSError as error:
        return _Past(transcript.stem, transcript, "skip", f"it cannot be read: {error.strerror}")
    return _Past(session_id, transcript, action, reason)


def _action(settings: Settings, transcript: Path, session_id: str, has_recap: bool, no_model: bool) -> tuple[str, str]:
    if queue.is_opted_out(session_id) or is_out(settings, transcript, session_id):
        return "skip", OPTED_OUT
    if (job := queue.get(queue.RUNNING, session_id)) and not job.client_is_gone:
        return "skip", "still running"
    outcome = outcomes.load(session_id)
    if outcome.state is State.HELD and outcome.size == transcript.stat().st_size:
        return "skip", "held for you to look at"
    store = saving.RecapStore(settings, outcome)
    if not has_recap:
        return ("skip", "its recap was deleted") if store.was_deleted() else ("new", "")
    if store.is_private():
        return "skip", PRIVATE
    if outcome.time and (outcome.state is not State.DONE or outcome.size != transcript.stat().st_size):
        return "update", ""
    can_ask = not no_model and settings.capture.model and agent_of(transcript).client.find()
    if can_ask and (recap := store.find()) and saving.wants_a_model(recap.text):
        return "upgrade", ""
    return "skip", "captured already"


def _preview(settings: Settings, transcript: Path, session_id: str, action: str) -> tuple[str, str]:
    """The action and a line about the chat. One that would get no recap is skipped after all."""
    if asks_out(transcript) or is_foreign(transcript):
        return "skip", FOREIGN if is_foreign(transcript) else OPTED_OUT
    with tempfile.TemporaryDirectory(dir=state.folder("capture", "work")) as folder:
        chat = ScrubbedChat(settings, transcript, session_id, Path(folder))
    if not chat.facts.has_substance:
        return "skip", NO_SUBSTANCE
    day = f"{chat.facts.started:%Y-%m-%d}  " if chat.facts.started else ""
    return action, day + prose.from_transcript(chat.facts, chat.clean).title


def _agrees() -> bool:
    if sys.stdin and sys.stdin.isatty():
        return click.confirm("Publish?", abort=True, err=True)
    raise OxflowError("Nothing was published, since there is no terminal to ask at. To publish these, add --yes.")
