"""One capture, from a raw transcript to the archive. Any step may be killed, and the whole may be run again."""

from __future__ import annotations

import datetime as dt
import hashlib
import shutil
import time
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from oxflow_brain import snapshot
from oxflow_brain.queries.attention import open_before
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import ModelError, OxflowError
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing import frontmatter
from oxflow_brain.writing.names import docs_path
from oxflow_hooks.agents.headless import LoginError
from oxflow_hooks.agents.transcript import Transcript, agent_of, is_foreign, session_id_of
from oxflow_hooks.capture import holding, mirror, outcomes, publishing
from oxflow_hooks.capture.forgetting import asks_out, forget, is_out
from oxflow_hooks.capture.outcomes import FOREIGN, NO_SUBSTANCE, OPTED_OUT, PRIVATE, REPEATS, TAKEN_BACK, Outcome, State
from oxflow_hooks.capture.recap import prose, saving
from oxflow_hooks.capture.recap.touched_files import Touched, touched_files
from oxflow_hooks.capture.scrubbing import ScrubbedChat
from oxflow_hooks.memory.sync import saved_entries, to_share, work_of
from oxflow_hooks.privacy.words import repeated, uncommon
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.outbox import incoming_recaps


def capture(
    settings: Settings, transcript: Path, *, session_id: str = "", author: str = "", use_model: bool = True
) -> Outcome:
    """Capture a chat. A failure is recorded for `status`. One that the user can mend is raised, and retried."""
    session_id = session_id or session_id_of(transcript)
    folder = state.folder("capture", "work") / session_id  # For the chat's scrubbed copies.
    with outcomes.lock(session_id):
        shutil.rmtree(folder, ignore_errors=True)  # What a killed worker left.
        outcome = outcomes.load(session_id)
        if outcome.docs_root != str(settings.docs_root):
            outcome = Outcome(session_id, docs_root=str(settings.docs_root))
        outcome.main = str(main_checkout(settings.repo))
        outcome.remarks, outcome.note = [], ""
        if queue.is_opted_out(session_id):
            queue.opt_out(session_id, transcript)
            return outcome.end(State.DONE, OPTED_OUT)
        job = queue.Job(session_id, str(transcript), str(settings.repo), outcome.main, spoke=True, time=time.time())
        outcome.end(State.INCOMPLETE, "the capture has not finished")
        try:
            docs_path(settings)  # Refuses where there is no docs repo.
            # Written before the work, since a disk that fills up meanwhile would not take it afterwards.
            queue.put(queue.TAKEN, job._replace(use_model=use_model, agent=agent_of(transcript).name))
            settings.require_no_slips()
            queue.remove(queue.UNSUMMARISED, session_id)
            outcome.author = author or outcome.author or state.handle(settings)
            outcome.end(*_run(settings, transcript, folder, outcome, use_model))
        except Exception as error:
            outcome.end(State.FAILED, outcomes.cause_of(error))
            if isinstance(error, OxflowError | OSError):
                raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        queue.remove(queue.TAKEN, session_id)
        return outcome


def _run(settings: Settings, transcript: Path, folder: Path, outcome: Outcome, use_model: bool) -> tuple[State, str]:
    """Returns the chat's state, and why something is not published."""
    session_id = outcome.session_id
    outcome.size = transcript.stat().st_size
    if is_foreign(transcript):
        return State.DONE, FOREIGN
    if not (asked := asks_out(transcript)):  # A refresh would also send a recap of it that still waits.
        sending.refresh(settings)  # A teammate may have edited, moved or withdrawn the recap.
    if asked or is_out(settings, transcript, session_id):
        forget(settings, outcome)
        return State.DONE, OPTED_OUT
    if (store := saving.RecapStore(settings, outcome)).is_private():
        return State.DONE, PRIVATE
    chat = ScrubbedChat(settings, transcript, session_id, folder)
    counts = ", ".join(f"{count} {kind}" for kind, count in sorted(chat.counts.items()) if count)
    state.log(f"{session_id} scrubbed: {counts or 'clean'}")
    if chat.survey.open_since is not None:
        outcome.remarks.append("a <private> span was never closed, so the rest of the chat is left out")
    facts = chat.facts
    started = facts.started or dt.datetime.fromtimestamp(transcript.stat().st_mtime, dt.UTC)
    work = work_of(settings, session_id, transcript)
    changed = to_share(settings, session_id, work, outcome.recap)
    outcome.recorded, outcome.left = list(dict.fromkeys((*outcome.recorded, *changed.recorded))), changed.left
    outcome.entries = sorted({*outcome.entries, *(entry.mark for entry in saved_entries(settings, session_id, work))})
    bundle = publishing.Bundle(changed.offers, started.date())
    if not (facts.has_substance or bundle.files):
        return State.DONE, NO_SUBSTANCE
    if not facts.has_substance:
        return _hand_over(settings, outcome, bundle, _repeats(outcome, chat, changed.added.values()), NO_SUBSTANCE)

    touched = touched_files(settings, facts, work, outcome.recorded)
    text, summarised_by = _summarise(settings, touched, chat, outcome, use_model)
    generated = prose.render(settings, outcome, facts, touched, text, summarised_by, chat.clean)
    turns = (turn for file in (chat.main, *chat.subagents) for turn in Transcript(file, agent=chat.agent))
    own = filterfalse(facts.is_inherited, turns)  # A fork would publish again what was taken out of its parent.
    blocks = mirror.blocks_of(own, touched.tracked_edits, with_output=settings.capture.mirror_output)
    limit = int(settings.capture.mirror_mb * 1e6)
    html = mirror.render(text.title, blocks, limit) if limit and holding.MIRROR not in outcome.kept_back else ""
    archived = None if holding.TRANSCRIPT in outcome.kept_back else chat.archive(folder / "archive.tmp")
    if queue.is_opted_out(session_id):  # `/no-capture` came while the model was writing.
        return State.DONE, OPTED_OUT
    if store.is_private():
        return State.DONE, PRIVATE
    if not (earlier := holding.held(session_id)) or not earlier.recap:
        published = found.text if (found := store.find()) else ""
        earlier = bundle._replace(recap=published, base=published)
    recap = saving.revised(outcome, earlier.recap, generated)
    outcome.month = outcome.month or f"{started:%Y-%m}"
    bundle = bundle._replace(recap=recap, generated=generated, base=earlier.base, mirror=html, transcript=archived)
    # Without a model, the prose only quotes the blocks.
    written = [text.tldr, *text.decisions, *text.key_steps] if outcome.summary else []
    names = [*touched.files, *touched.knowledge, *facts.branches, *(commit.subject for commit in touched.git.commits)]
    said = [f"{block.text}\n{block.diff}\n{block.output}" for block in blocks]
    texts = [*said, text.title, *written, *text.follow_ups, *map(chat.clean, names), *changed.added.values()]
    held_for = _repeats(outcome, chat, texts) or _undoes_removal(outcome, store, earlier.recap, recap)
    return _hand_over(settings, outcome, bundle, held_for)


def _repeats(outcome: Outcome, chat: ScrubbedChat, texts: Iterable[str]) -> str:
    found = chat.survey.repeats("\n".join(texts))
    outcome.repeats = [word for word in found if not (uncommon(word) and uncommon(word) <= {*outcome.approved})]
    return REPEATS if outcome.repeats else ""


def _undoes_removal(outcome: Outcome, store: saving.RecapStore, current: str, revised: str) -> str:
    """An edit outlasts a new summary only line by line, and the model may say the same in other words."""
    if current:
        before = uncommon(frontmatter.split(outcome.generated)[1])
        outcome.removed = sorted(before.union(outcome.removed) - uncommon(current))
    outcome.repeats = repeated(frontmatter.split(revised)[1], frozenset(outcome.removed))
    return TAKEN_BACK if outcome.repeats or store.was_deleted() else ""


def _hand_over(
    settings: Settings, outcome: Outcome, bundle: publishing.Bundle, held_for: str, note: str = ""
) -> tuple[State, str]:
    if held_for or consent.looks_first() or holding.held(outcome.session_id):
        holding.hold(outcome, bundle)
        return State.HELD, held_for
    publishing.publish(settings, outcome, bundle)
    return State.DONE, note


def _summarise(
    settings: Settings, touched: Touched, chat: ScrubbedChat, outcome: Outcome, use_model: bool
) -> tuple[prose.Prose, str]:
    """The prose, and its `summarised_by`. Without a new summary an earlier one is kept, and marked if outdated."""
    facts, instructions = chat.facts, chat.clean(prose.template(settings))
    question = hashlib.sha256(f"{settings.capture.model}\0{instructions}\0{facts.digest.text()}".encode()).hexdigest()
    if use_model and settings.capture.model and question != outcome.summary_of:
        try:
            day, branch = facts.started.date() if facts.started else dt.date.max, facts.branch(settings.code.trunks)
            _, brain = snapshot.make(settings, incoming_recaps(settings))
            left = open_before(brain, outcome.session_id, day, branch)
            answer = prose.from_model(settings, chat, instructions, touched.open_stories, left)
            outcome.summary, outcome.summary_of = answer._asdict() | {"by": facts.model(settings)}, question
            outcome.save()
        except LoginError as error:
            outcome.remarks.append(f"no summary: {error} Log in, and the next capture or `status --retry` adds it.")
            if job := queue.get(queue.TAKEN, outcome.session_id):
                queue.put(queue.UNSUMMARISED, job)
        except ModelError as error:
            outcome.remarks.append(f"no summary: {error} `oxflow-hooks backfill` adds it later.")
    if not outcome.summary:
        return prose.from_transcript(facts, chat.clean), saving.NO_MODEL
    text = prose.tidy(outcome.summary, chat.clean)
    return text, str(outcome.summary.get("by")) + ("" if question == outcome.summary_of else saving.OUTDATED)
