"""Finds a repo's past chats, and works out which of them `backfill` would publish."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_hooks.agents.registry import CAPTURED
from oxflow_hooks.agents.transcript import Transcript, agent_of, chats_in, session_id_of, starting_folder
from oxflow_hooks.capture import opting_out, outcomes
from oxflow_hooks.capture.outcomes import FOREIGN, NO_SUBSTANCE, OPTED_OUT, PRIVATE, State
from oxflow_hooks.capture.recap import prose, saving
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.scrubbing import ScrubbedChat
from oxflow_hooks.runtime import queue, state


class Past(NamedTuple):
    session_id: str
    transcript: Path
    action: str
    """`new`, `update`, `upgrade` or `skip`."""
    about: str
    """The chat's day and scrubbed opening words, or why it is skipped."""


def transcripts(settings: Settings, projects: Path | None) -> list[Path]:
    """Among all projects' chats, those that began in the repo, in a folder of it, or in one of its worktrees."""
    listing = ask_git(settings.repo, "worktree", "list", "--porcelain") or ""
    roots = {settings.repo, *(Path(line[9:]) for line in listing.split("\n") if line.startswith("worktree "))}
    if projects:
        found = chats_in(projects, "*/**/*.jsonl")
    else:
        found = [path for agent in CAPTURED.values() for path in agent.storage.chats() if path.is_file()]
    # A folder's name cannot tell: `app-admin` and `app/admin` both give `app-admin`.
    return [p for p in found if os.access(p, os.R_OK) and any(map(Path(starting_folder(p)).is_relative_to, roots))]


def is_foreign(transcript: Path) -> bool:
    """Whether it has records and we know none of them, as with another client's transcript."""
    return any(Transcript(transcript)) and not any(turn.is_known for turn in Transcript(transcript))


class Planner:
    def __init__(self, settings: Settings, *, use_model: bool) -> None:
        self._settings = settings
        self._use_model = use_model and bool(settings.capture.model)
        self._recaps = set(saving.recaps(settings).values())

    def plan(self, transcript: Path) -> Past:
        try:
            session_id = session_id_of(transcript)
            action, reason = self._action(transcript, session_id)
            if action != "skip":
                reason, skipped = self._preview(transcript, session_id)
                action = "skip" if skipped else action
        except OSError as error:
            return Past(transcript.stem, transcript, "skip", f"it cannot be read: {error.strerror}")
        return Past(session_id, transcript, action, reason)

    def _action(self, transcript: Path, session_id: str) -> tuple[str, str]:
        if queue.is_opted_out(session_id) or opting_out.is_out(self._settings, transcript, session_id):
            return "skip", OPTED_OUT
        if (job := queue.get(queue.RUNNING, session_id)) and not job.client_is_gone:
            return "skip", "still running"
        outcome = outcomes.load(session_id)
        if outcome.state is State.HELD and outcome.size == transcript.stat().st_size:
            return "skip", "held for you to look at"
        store = saving.RecapStore(self._settings, outcome)
        if session_id not in self._recaps:
            return ("skip", "its recap was deleted") if store.was_deleted() else ("new", "")
        if store.is_private():
            return "skip", PRIVATE
        if outcome.time and (outcome.state is not State.DONE or outcome.size != transcript.stat().st_size):
            return "update", ""
        can_ask = self._use_model and agent_of(transcript).client.find()
        if can_ask and (recap := store.find()) and prose.wants_a_model(recap.text):
            return "upgrade", ""
        return "skip", "captured already"

    def _preview(self, transcript: Path, session_id: str) -> tuple[str, bool]:
        """A line about the chat, and whether it would get no recap."""
        if opting_out.asks_to(transcript) or is_foreign(transcript):
            return FOREIGN if is_foreign(transcript) else OPTED_OUT, True
        with tempfile.TemporaryDirectory(dir=state.folder("capture", "work")) as folder:
            chat = ScrubbedChat(self._settings, transcript, session_id, Path(folder))
            facts = Facts(chat.main, chat.subagents, queue.forked_at(session_id))
        if not facts.has_substance:
            return NO_SUBSTANCE, True
        day = f"{facts.started:%Y-%m-%d}  " if facts.started else ""
        return day + prose.from_transcript(facts, chat.clean).title, False
