"""Keeps a finished capture on this machine until its owner has looked at it, and then releases it."""

from __future__ import annotations

import datetime as dt
import shutil

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.fingerprint import file_digest, fingerprint
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.capture import outcomes
from oxflow_hooks.capture.outcomes import NO_SUBSTANCE, PRIVATE, Outcome, State
from oxflow_hooks.capture.publishing import Bundle, publish
from oxflow_hooks.capture.recap.saving import RecapStore
from oxflow_hooks.privacy.words import uncommon
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.sharing.changes import is_private
from oxflow_hooks.sharing.outbox import Mode, Offer, version

RECAP, MIRROR, TRANSCRIPT, _REST, _SEEN = "recap.md", "chat.html", "transcript.jsonl", "rest.json", "seen.json"


def hold(outcome: Outcome, bundle: Bundle) -> None:
    """A chat that goes on is held again."""
    folder = queue.held_folder(outcome.session_id)
    _note_kept_back(outcome)
    rest = {"files": bundle.files, "day": str(bundle.day), "base": bundle.base}
    # Two captures have the same edition only if the later one adds nothing.
    talk = file_digest(bundle.transcript) if bundle.transcript else ""
    edition = fingerprint(({path: offer.steps for path, offer in bundle.files.items()}, bundle.generated, talk))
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
