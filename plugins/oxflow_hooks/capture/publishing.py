"""Hands a finished capture to the outbox and the archive, or holds it on this machine until its owner has looked.

A transcript waits on disk until the archive has it.
"""

from __future__ import annotations

import datetime as dt
import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.fingerprint import fingerprint
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks import archive
from oxflow_hooks.capture import outcomes
from oxflow_hooks.capture.outcomes import NO_SUBSTANCE, PRIVATE, Outcome, State
from oxflow_hooks.capture.recap.saving import RecapStore
from oxflow_hooks.privacy.words import uncommon
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.changes import is_private
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Mode, Offer, version

RECAP, MIRROR, TRANSCRIPT, _REST, _SEEN = "recap.md", "chat.html", "transcript.jsonl", "rest.json", "seen.json"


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


def hold(outcome: Outcome, bundle: Bundle) -> None:
    """A chat that goes on is held again."""
    folder = queue.held_folder(outcome.session_id)
    _note_kept_back(outcome)
    rest = {"files": bundle.files, "day": str(bundle.day), "base": bundle.base}
    edition = _edition(bundle)
    # With no edition until every part is written, so that a look at half of them does not count.
    state.write(folder / _REST, rest | {"edition": None})
    if bundle.recap:
        write_atomically(folder / RECAP, bundle.recap)
        outcome.generated = bundle.generated
    if bundle.mirror and MIRROR not in outcome.kept_back:
        write_atomically(folder / MIRROR, bundle.mirror)
    if bundle.transcript and TRANSCRIPT not in outcome.kept_back:
        bundle.transcript.replace(folder / TRANSCRIPT)
    written = [name for name in (MIRROR, TRANSCRIPT) if (folder / name).exists()]
    mirror = version(read_raw(folder / MIRROR))
    state.write(folder / _REST, rest | {"written": written, "mirror": mirror, "edition": edition})


def _note_kept_back(outcome: Outcome) -> None:
    folder = queue.held_folder(outcome.session_id)
    rest, mirror = state.read(folder / _REST), version(read_raw(folder / MIRROR))
    deleted = (name for name in rest.get("written", ()) if not (folder / name).exists())
    outcome.kept_back = sorted({*outcome.kept_back, *deleted, *[MIRROR] * (rest.get("mirror", mirror) != mirror)})
    outcome.save()


def _edition(bundle: Bundle) -> str:
    """The same for two captures only if the later one adds nothing."""
    talk = ""
    if bundle.transcript:
        with bundle.transcript.open("rb") as file:
            talk = hashlib.file_digest(file, "sha256").hexdigest()
    return fingerprint(({path: offer.steps for path, offer in bundle.files.items()}, bundle.generated, talk))


def note_look(session_id: str, unshown: list[str]) -> None:
    """`unshown` are the files whose change could not be shown. They are not released."""
    folder = queue.held_folder(session_id)
    state.write(folder / _SEEN, {"edition": state.read(folder / _REST).get("edition", ""), "unshown": unshown})


def why_unseen(session_id: str, *, is_named: bool) -> str:
    """Why `release --yes` keeps a chat back. A capture that adds anything outdates a look; its owner's edits do not."""
    folder = queue.held_folder(session_id)
    if not (seen := state.read(folder / _SEEN)):
        return "" if is_named else "You have not seen it"
    edition = state.read(folder / _REST).get("edition", "")
    return "" if edition is not None and edition == seen.get("edition") else "It has gone on since you saw it"


def held(session_id: str) -> Bundle | None:
    """What waits for the user's look, as they have left it. A mirror or transcript that they deleted stays out."""
    folder = queue.held_folder(session_id)
    if not (rest := state.read(folder / _REST)):
        return None
    files = {path: Offer([(a, b) for a, b in steps], Mode(mode)) for path, (steps, mode) in rest["files"].items()}
    transcript = folder / TRANSCRIPT if (folder / TRANSCRIPT).is_file() else None
    day, recap, mirror = dt.date.fromisoformat(rest["day"]), read_raw(folder / RECAP), read_raw(folder / MIRROR)
    return Bundle(files, day, recap, rest["base"], mirror, transcript if recap else None)


def release(settings: Settings, session_id: str) -> Outcome:
    """Publish exactly what is held, with no new look at the chat."""
    with outcomes.lock(session_id):
        outcome, bundle = outcomes.load(session_id), held(session_id)
        if bundle is None:
            raise UsageError(f"Nothing of chat {session_id} is held. `oxflow-hooks status` shows what is.")
        if is_private(bundle.recap) or RecapStore(settings, outcome).is_private():
            raise UsageError(f"Chat {session_id} is not released: {PRIVATE}. Remove the mark, or `forget` the chat.")
        for path in state.read(queue.held_folder(session_id) / _SEEN).get("unshown", ()):
            bundle.files.pop(path, None)
        _note_kept_back(outcome)
        # Only the words that the owner left in are approved.
        kept = uncommon(" ".join(outcome.repeats)) & uncommon(f"{bundle.recap} {bundle.mirror}")
        outcome.approved, outcome.repeats = sorted({*outcome.approved, *kept}), []
        publish(settings, outcome, bundle)
        drop_held(session_id)
        why_none = "you deleted its recap" if outcome.generated else NO_SUBSTANCE
        return outcome.end(State.DONE, "" if outcome.recap else why_none)


def drop_held(session_id: str) -> None:
    shutil.rmtree(queue.held_folder(session_id), ignore_errors=True)
