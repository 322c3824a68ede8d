"""Scrubbed transcripts on their way to the archive. Each waits on disk until the archive has it."""

from __future__ import annotations

from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_hooks import archive
from oxflow_hooks.capture import outcomes
from oxflow_hooks.capture.recap.saving import RecapStore
from oxflow_hooks.runtime import state


def spool(session_id: str) -> Path:
    return _folder() / f"{session_id}.jsonl"


def send(settings: Settings, outcome: outcomes.Outcome) -> None:
    file = spool(outcome.session_id)
    try:
        outcome.archive = archive.store(settings, outcome.author, outcome.month, outcome.session_id, file)
        outcome.upload_cause = ""
    except OxflowError as error:
        outcome.upload_cause = str(error)
    outcome.save()
    if not outcome.upload_cause:
        file.unlink()


def retry(settings: Settings, main: Path) -> None:
    """Upload one repo's waiting transcripts. Stop at the first failure, since the rest would fail the same way."""
    for file in sorted(_folder().glob("*.jsonl")):
        if outcomes.load(file.stem).main != str(main):
            continue
        with outcomes.lock(file.stem):
            if file.exists() and not RecapStore(settings, outcome := outcomes.load(file.stem)).is_private():
                send(settings, outcome)
                if outcome.upload_cause:
                    return


def _folder() -> Path:
    return state.folder("capture", "uploads")
