"""Capture's hooks. SessionEnd is killed after 1.5 s, so they only note the chat and leave the work to the worker."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.runtime.events import Event, Reply, join
from oxflow_hooks.runtime.project import project_at

_WORKER = "oxflow_hooks.capture.worker"


def handle(event: Event) -> Reply | None:
    project = project_at(event.project)
    repo = Path(project.repo)
    main = main_checkout(repo)
    match event.name:
        case "SessionStart":
            if event.text("source") == "fork" and event.session_id:
                queue.note_fork(event.session_id)
            _record(event, repo, queue.RUNNING)
            # This worker finishes what a killed client, a reboot or a refused push left undone, and fetches.
            if event.text("source") != "compact":
                state.spawn(_WORKER, str(main), event.session_id)
                return join([*_reminders(project.docs_root, main)])
        case "Stop" | "PreCompact":
            _record(event, repo, queue.RUNNING, spoke=True)
        case "PostToolUse":  # A push. The recap should exist by the time that someone reviews the branch.
            if _record(event, repo, queue.QUEUED, spoke=True):
                state.spawn(_WORKER, str(main))
        case "SessionEnd":
            queued = _record(event, repo, queue.QUEUED)
            queue.remove(queue.RUNNING, event.session_id)
            if queued:
                state.spawn(_WORKER, str(main))
    return None


def _reminders(docs_root: str, main: Path) -> Iterator[Reply]:
    """Held chats and missing summaries wait for their owner, so they are easily forgotten."""
    held = (state.read(queue.outcome_file(name)) for name in queue.held())
    if ours := [chat for chat in held if chat.get("docs_root") == docs_root]:
        chats = "1 chat waits" if len(ours) == 1 else f"{len(ours)} chats wait"
        why = "".join(dict.fromkeys(f"; {chat['cause']}" for chat in ours if chat.get("cause")))
        yield Reply(notice=f"oxflow: {chats} for your look{why}. Run `oxflow-hooks release`.")
    if agents := {job.agent for job in queue.jobs(queue.UNSUMMARISED, main)}:
        yield Reply(
            notice=f"oxflow: earlier chats have no summary, since `{min(agents)}` could not log in from a hook. "
            "If `oxflow-hooks status` still says so, log in and run it with --retry."
        )


def _record(event: Event, repo: Path, stage: str, *, spoke: bool = False) -> bool:
    """Put the chat's job at this stage of the queue. False if the chat is not to be captured."""
    if not event.session_id or event.transcript is None:
        return False
    if queue.is_opted_out(event.session_id):
        # Stored, since OXFLOW_CAPTURE may be unset when the chat is resumed.
        queue.opt_out(event.session_id, event.transcript)
        return False
    earlier = queue.get(queue.RUNNING, event.session_id)
    job = queue.Job(
        session_id=event.session_id,
        transcript=str(event.transcript.absolute()),
        repo=str(repo),
        main=str(main_checkout(repo)),
        pid=event.client_pid,
        birth=queue.birth_of(event.client_pid),
        spoke=spoke or bool(earlier and earlier.spoke),
        time=time.time(),
        agent=event.agent,
    )
    queue.put(stage, job)
    return True
