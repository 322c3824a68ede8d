"""Hands a finished capture to the outbox and the archive. A transcript waits on disk until the archive has it."""

from __future__ import annotations

import datetime as dt
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_hooks import archive
from oxflow_hooks.capture import outcomes
from oxflow_hooks.capture.outcomes import Outcome
from oxflow_hooks.capture.recap.saving import RecapStore
from oxflow_hooks.runtime import consent, state
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Offer


class Bundle(NamedTuple):
    """All that one capture publishes. A chat with too little talk has only `files`."""

    files: dict[str, Offer]
    """What the chat changed in the docs repo."""
    day: dt.date
    recap: str = ""
    base: str = ""
    """The published recap that this one was made from."""
    mirror: str = ""
    transcript: Path | None = None
    generated: str = ""
    """The recap before anyone's edits. It is noted in the outcome once the recap is saved."""


def disclosure(settings: Settings, handle: str, *, use_model: bool = True) -> str:
    """The notice of what a capture will publish, and where."""
    commit, push = sending.policy(settings)
    if push and (remote := Clone(settings.docs_root).remote):
        fate = f"committed and pushed for you, to the default branch of {remote}"
    else:
        fate = "committed for you, and go out with your own next push" if commit else "left for your next commit"
    lines = [
        "What will be published of each chat, with secrets and <private> parts removed:",
        f"  A recap and a page with the full chat, in {settings.docs_root} and its wiki.",
        f"  They are {fate}.",
        f"  The transcript, archived as {archive.address(settings, handle, 'YYYY-MM', 'ID')}",
    ]
    if use_model and settings.capture.model:
        lines.append(f"Each summary is one call on your own Claude plan ({settings.capture.model}) or Codex login.")
    if consent.looks_first():
        lines.append("Look first is on, so all of it waits on this machine for `oxflow-hooks release`.")
    else:
        lines.append("To see each chat before it is published, run `oxflow-hooks look-first on`.")
    return "\n".join(lines)


def publish(settings: Settings, outcome: Outcome, bundle: Bundle) -> None:
    with sending.opened(settings) as outbox:
        for path, offer in bundle.files.items():
            outbox.offer(path, offer, "Record what a chat learned" if not bundle.recap else "")
        if bundle.recap:
            store = RecapStore(settings, outcome)
            store.save_recap(outbox, bundle.base, bundle.recap, bundle.day)
            outbox.save()  # The mirror is far larger, so a full disk stops that first.
            outcome.generated = bundle.generated or outcome.generated
            outcome.save()
            if bundle.mirror:
                store.save_mirror(outbox, bundle.mirror, bundle.recap)
    outcome.shared = [*filter(None, (outcome.recap, outcome.mirror)), *bundle.files]
    outcome.save()
    if bundle.transcript:
        bundle.transcript.replace(spool(outcome.session_id))
    report = sending.refresh(settings)
    outcome.note = report.note
    outcome.follow(report.renamed)
    if bundle.transcript:
        _upload(settings, outcome)


def spool(session_id: str) -> Path:
    return state.folder("capture", "uploads") / f"{session_id}.jsonl"


def _upload(settings: Settings, outcome: Outcome) -> None:
    file = spool(outcome.session_id)
    try:
        outcome.archive = archive.store(settings, outcome.author, outcome.month, outcome.session_id, file)
        outcome.upload_cause = ""
    except OxflowError as error:
        outcome.upload_cause = str(error)
    outcome.save()
    if not outcome.upload_cause:
        file.unlink()


def retry_uploads(settings: Settings, main: Path) -> None:
    """Upload one repo's waiting transcripts. Stop at the first failure, since the rest would fail the same way."""
    for file in sorted(state.folder("capture", "uploads").glob("*.jsonl")):
        if outcomes.load(file.stem).main != str(main):
            continue
        with outcomes.lock(file.stem):
            if file.exists() and not RecapStore(settings, outcome := outcomes.load(file.stem)).is_private():
                _upload(settings, outcome)
                if outcome.upload_cause:
                    return
