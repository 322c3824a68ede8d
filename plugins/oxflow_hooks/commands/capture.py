"""`oxflow-hooks capture`, and what `backfill` shares with it."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.settings import Settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.writing.identity import handle_for
from oxflow_hooks.agents.transcript import Transcript, find_transcript
from oxflow_hooks.capture import outcomes, status
from oxflow_hooks.capture.pipeline import capture
from oxflow_hooks.capture.recap.prose import built_in_template
from oxflow_hooks.commands.chats import settings_for
from oxflow_hooks.runtime import consent, queue

author_option = click.option("--author", metavar="HANDLE", help="Whose chat it is. Default: your handle.")
no_model_option = click.option(
    "--no-model", is_flag=True, help="Ask no model: the recap only quotes the transcript, and can be upgraded later."
)

_LABELS = {outcomes.State.INCOMPLETE: "Waiting", outcomes.State.HELD: "Held"}


def take_as_consent(settings: Settings) -> None:
    """Publishing a chat by hand counts as `install`, unless this person has left with `uninstall`."""
    if not (consent.is_given(settings) or consent.is_withdrawn(settings)):
        consent.give(settings)
        echo("From now on, this repo's hooks capture your chats too. `oxflow-hooks uninstall` stops that.", err=True)


@click.command("capture")
@click.argument("transcript", default="")
@author_option
@no_model_option
@click.option("--print-template", is_flag=True, help="Print the summariser's instructions, as a start for your own.")
@root_option
@json_option
def command(
    transcript: str, author: str | None, no_model: bool, print_template: bool, root: Path | None, as_json: bool
) -> None:
    """Capture one chat now, in the foreground.

    TRANSCRIPT is a chat's .jsonl file, or its session id. The chat is scrubbed, summarised, written as a recap and a
    mirror, shared and archived. Capturing it again updates the same recap, and keeps edits made by hand.
    """
    if print_template:
        echo(built_in_template().rstrip())
        return
    file = _find(transcript)
    settings = settings_for(root, file)
    handle = handle_for(settings, author) if author is not None else ""
    take_as_consent(settings)
    outcome = capture(settings, file, author=handle, use_model=not no_model)
    if outcome.state is outcomes.State.FAILED:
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
    if outcome.note and row.state is outcomes.State.DONE:
        echo(outcome.note)
    if row.cause:
        label = _LABELS.get(row.state) or ("Note" if row.recap else "No recap")
        echo(f"{label}: {row.cause}.")


def _find(name: str) -> Path:
    if Path(name).is_file():
        turns = Transcript(Path(name))
        if not any(turns) and turns.broken:
            raise UsageError(f"{name} is no transcript: none of its lines is a JSON object in UTF-8.")
        return Path(name).resolve()
    if name and "/" not in name:
        job = queue.get(queue.RUNNING, name)
        if found := Path(job.transcript) if job else find_transcript(name):
            return found
    raise UsageError(f"There is no transcript {name}. Give a .jsonl file or a session id, or a folder to `backfill`.")
