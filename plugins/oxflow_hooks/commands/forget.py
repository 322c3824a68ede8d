"""`oxflow-hooks forget`"""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_hooks.capture.forgetting import forget, identify
from oxflow_hooks.capture.options import settings_for
from oxflow_hooks.memory.sync import saved_entries, work_of
from oxflow_hooks.sharing import sending


@click.command("forget")
@click.argument("chat", metavar="ID")
@root_option
@json_option
def command(chat: str, root: Path | None, as_json: bool) -> None:
    """Withdraw a chat: remove its recap, mirror and memory entries, and never capture it again.

    ID is a session id, the start of one, a recap's file name or a transcript. The chat may still be running. Git
    history and the archive are not rewritten; what remains in them is listed.
    """
    settings = settings_for(root, None)
    sending.fetch(settings)
    outcome = identify(settings, chat)
    outcome.entries += saved_entries(settings, outcome.session_id, work_of(settings, outcome.session_id))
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
