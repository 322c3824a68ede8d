"""`oxflow-hooks backfill`"""

from __future__ import annotations

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from oxflow_brain.settings import Settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.text import counted
from oxflow_brain.writing.identity import handle_for
from oxflow_hooks.agents.transcript import chats_in
from oxflow_hooks.capture import outcomes, past, status
from oxflow_hooks.capture.options import author_option, disclosure, no_model_option, settings_for, take_as_consent
from oxflow_hooks.capture.outcomes import State
from oxflow_hooks.capture.pipeline import capture
from oxflow_hooks.runtime import state


@click.command("backfill")
@click.argument("folder", required=False, type=FOLDER)
@author_option
@no_model_option
@click.option("--dry-run", is_flag=True, help="Show what would be published, and stop.")
@click.option("--yes", "-y", is_flag=True, help="Publish without asking. Needed where there is no terminal.")
@root_option
@json_option
def command(
    folder: Path | None, author: str | None, no_model: bool, dry_run: bool, yes: bool, root: Path | None, as_json: bool
) -> None:
    """Capture this repo's past chats, after showing what that will publish.

    FOLDER holds .jsonl transcripts, or a folder of them for each project; the default is each agent's own. Chats that
    opted out are skipped, and a recap that no model has summarised is upgraded.
    """
    given = chats_in(folder.resolve()) if folder else []
    settings = settings_for(root, next(iter(given), None))
    handle = handle_for(settings, author) if author is not None else ""
    planner = past.Planner(settings, use_model=not no_model)
    files = given or past.transcripts(settings, folder and folder.resolve())
    with click.progressbar(files, label="Reading", hidden=not files, show_pos=True, file=sys.stderr) as bar:
        plan = [planner.plan(file) for file in bar]
    due = [chat for chat in plan if chat.action != "skip"]
    for chat in plan:
        echo(f"{chat.action:8}{chat.session_id}  {chat.about}", err=as_json)
    echo(_notice(settings, len(due), handle, no_model) if due else "There is no chat to capture.", err=as_json)
    agreed = due if due and not dry_run and (yes or _agrees()) else []
    if agreed:
        take_as_consent(settings)
    with click.progressbar(agreed, label="Capturing", hidden=not agreed, show_pos=True, file=sys.stderr) as chats:
        rows = [_capture(settings, chat, handle, no_model) for chat in chats]
    results = {row.session_id: vars(row) for row in rows}
    if as_json:
        echo_json([{"session_id": c.session_id, "action": c.action, **results.get(c.session_id, {})} for c in plan])
    elif rows:
        for row in rows:
            echo(f"{row.state:11}{row.recap or row.session_id}" + (f"  ({row.cause})" if row.cause else ""))
        echo(", ".join(f"{count} {name}" for name, count in Counter(row.state for row in rows).items()) + ".")
    if any(row.state is State.FAILED for row in rows):
        sys.exit(1)


def _agrees() -> bool:
    if sys.stdin and sys.stdin.isatty():
        return click.confirm("Publish?", abort=True, err=True)
    raise OxflowError("Nothing was published, since there is no terminal to ask at. To publish these, add --yes.")


def _notice(settings: Settings, count: int, handle: str, no_model: bool) -> str:
    handle = handle or state.handle(settings)
    return (
        f"\nThis publishes {counted(count, 'chat')} as {handle}.\n"
        f"{disclosure(settings, handle, use_model=not no_model)}\n"
        "To leave a chat out, first run `oxflow-hooks forget` with its id or its .jsonl file."
    )


def _capture(settings: Settings, chat: past.Past, handle: str, no_model: bool) -> status.Row:
    with suppress(OxflowError, OSError):  # Its cause is in the outcome, and one bad chat must not stop the rest.
        capture(settings, chat.transcript, author=handle, use_model=not no_model)
    return status.row(outcomes.load(chat.session_id))
