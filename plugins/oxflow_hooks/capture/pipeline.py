"""One capture, from a raw transcript to the archive. Any step may be killed, and the whole may be run again."""

from __future__ import annotations

import datetime as dt
import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oxflow_brain.queries.follow_ups import open_before
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import ModelError, OxflowError
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing.names import docs_path
from oxflow_hooks.agents.transcript import session_id_of
from oxflow_hooks.capture import holding, mirror, outcomes, publishing
from oxflow_hooks.capture.forgetting import forget, was_withdrawn
from oxflow_hooks.capture.outcomes import FOREIGN, NO_MIRROR, NO_SUBSTANCE, OPTED_OUT, PRIVATE, Outcome, State
from oxflow_hooks.capture.recap import page, prose, saving
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.recap.touched_files import Touched, touched_files
from oxflow_hooks.capture.scrubbing.copy import RawChat, ScrubbedChat
from oxflow_hooks.memory import snapshots
from oxflow_hooks.memory.sync import to_share, work_of
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.sharing import sending


def capture(
    settings: Settings, transcript: Path, *, session_id: str = "", author: str = "", use_model: bool = True
) -> Outcome:
    """Capture a chat. A failure is recorded for `status`. One that the user can mend is raised, and retried."""
    session_id = session_id or session_id_of(transcript)
    with _workspace(session_id) as folder:
        outcome = outcomes.load(session_id)
        if outcome.docs_root != str(settings.docs_root):
            outcome = Outcome(session_id, docs_root=str(settings.docs_root))
        outcome.main = str(main_checkout(settings.repo))
        outcome.remarks, outcome.note = [], ""
        if queue.is_opted_out(session_id):
            return outcome.end(State.DONE, OPTED_OUT)
        job = queue.Job(session_id, str(transcript), str(settings.repo), outcome.main, spoke=True, time=time.time())
        outcome.end(State.INCOMPLETE, "the capture has not finished")
        try:
            docs_path(settings)  # Refuses where there is no docs repo.
            # Written before the work, since a disk that fills up meanwhile would not take it afterwards.
            queue.put(queue.TAKEN, job._replace(use_model=use_model))
            outcome.author = author or outcome.author or state.handle(settings)
            outcome.end(*_run(settings, transcript, folder, outcome, use_model))
        except Exception as error:
            outcome.end(State.FAILED, outcomes.cause_of(error))
            if isinstance(error, OxflowError | OSError):
                raise
        if outcome.state is not State.INCOMPLETE:
            queue.remove(queue.TAKEN, session_id)
        return outcome


def _run(settings: Settings, transcript: Path, folder: Path, outcome: Outcome, use_model: bool) -> tuple[State, str]:
    """Returns the chat's state, and why something is not published."""
    session_id = outcome.session_id
    outcome.size = transcript.stat().st_size
    raw = RawChat(settings, transcript, session_id)
    if raw.is_foreign:
        return State.DONE, FOREIGN
    if not raw.opted_out:  # A refresh would also send a recap of this chat that still waits.
        sending.refresh(settings)  # A teammate may have edited, moved or withdrawn the recap.
    if raw.opted_out or was_withdrawn(settings, session_id):
        forget(settings, outcome)
        return State.DONE, OPTED_OUT
    if (store := saving.RecapStore(settings, outcome)).is_private():
        return State.DONE, PRIVATE
    chat = raw.scrub_into(folder)
    counts = ", ".join(f"{count} {kind}" for kind, count in sorted(chat.counts.items()))
    state.log(f"{session_id} scrubbed: {counts or 'clean'}")
    facts = Facts(chat.main, chat.subagents, queue.forked_at(session_id))
    started = facts.started or dt.datetime.fromtimestamp(transcript.stat().st_mtime, dt.UTC)
    work = work_of(settings, session_id, transcript)
    changed = to_share(settings, session_id, work, outcome.recap)
    outcome.recorded, outcome.left = list(dict.fromkeys((*outcome.recorded, *changed.recorded))), changed.left
    bundle = publishing.Bundle(changed.offers, started.date())
    if not facts.has_substance:
        return _hand_over(settings, outcome, bundle, NO_SUBSTANCE) if bundle.files else (State.DONE, NO_SUBSTANCE)

    touched = touched_files(settings, facts, work, outcome.recorded)
    text, summarised_by = _summarise(settings, facts, touched, chat, outcome, use_model)
    generated = page.render(settings, outcome, facts, touched, text, summarised_by, chat.cleaner.text)
    html, lack = _mirror(settings, chat, outcome)
    chat.join(joined := folder / "joined.tmp")
    if queue.is_opted_out(session_id):  # `/no-capture` came while the model was writing.
        return State.DONE, OPTED_OUT
    if store.is_private():
        return State.DONE, PRIVATE
    if not (earlier := holding.held(session_id)) or not earlier.recap:
        published = found.text if (found := store.find()) else ""
        earlier = bundle._replace(recap=published, base=published)
    recap = saving.revised(outcome, earlier.recap, generated)
    outcome.month = outcome.month or f"{started:%Y-%m}"
    bundle = bundle._replace(recap=recap, generated=generated, base=earlier.base, mirror=html, transcript=joined)
    result = _hand_over(settings, outcome, bundle)
    return (State.INCOMPLETE, lack) if lack else result


def _hand_over(settings: Settings, outcome: Outcome, bundle: publishing.Bundle, cause: str = "") -> tuple[State, str]:
    if consent.looks_first() or holding.held(outcome.session_id):
        holding.hold(outcome, bundle)
        return State.HELD, ""
    publishing.publish(settings, outcome, bundle)
    return State.DONE, cause


def _summarise(
    settings: Settings, facts: Facts, touched: Touched, chat: ScrubbedChat, outcome: Outcome, use_model: bool
) -> tuple[prose.Prose, str]:
    """The prose, and its `summarised_by`. Without a new summary an earlier one is kept, and marked if outdated."""
    instructions, digest = chat.cleaner.text(prose.template(settings)), facts.digest.text()
    question = hashlib.sha256(f"{settings.capture.model}\0{instructions}\0{digest}".encode()).hexdigest()
    if use_model and settings.capture.model and question != outcome.summary_of:
        try:
            day, branch = facts.started.date() if facts.started else dt.date.max, facts.branch(settings.code.trunks)
            left = open_before(snapshots.load(settings), outcome.session_id, day, branch)
            answer = prose.from_model(
                chat.agent, settings, instructions, digest, chat.cleaner.text, touched.open_stories, left
            )
            outcome.summary, outcome.summary_of = answer._asdict() | {"by": settings.capture.model}, question
            outcome.save()
        except ModelError as error:
            outcome.remarks.append(f"no summary: {error} `oxflow-hooks backfill` adds it later.")
    if not outcome.summary:
        return prose.from_transcript(facts, chat.cleaner.text), prose.NO_MODEL
    text = prose.tidy(outcome.summary, chat.cleaner.text)
    return text, str(outcome.summary.get("by")) + ("" if question == outcome.summary_of else prose.OUTDATED)


def _mirror(settings: Settings, chat: ScrubbedChat, outcome: Outcome) -> tuple[str, str]:
    """The page, or why it must be tried again. The recap is worth having without it."""
    megabytes = settings.capture.mirror_mb
    try:
        return mirror.render(chat.main, chat.subagents, int(megabytes * 1e6)) if megabytes else "", ""
    except OSError as error:
        return "", f"{NO_MIRROR}: {error.strerror or error}"
    except Exception as error:
        outcome.remarks.append(f"no mirror: claude-code-log failed with {type(error).__name__}.")
        return "", ""


@contextmanager
def _workspace(session_id: str) -> Iterator[Path]:
    """A folder for the chat's scrubbed copies, which one process has at a time."""
    folder = state.folder("capture", "work") / session_id
    with outcomes.lock(session_id):
        shutil.rmtree(folder, ignore_errors=True)  # What a killed worker left.
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
