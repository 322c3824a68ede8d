"""Capture's hooks. SessionEnd is killed after 1.5 s, so they only note the chat and leave the work to the worker."""

from __future__ import annotations

import time
from pathlib import Path

from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.runtime.events import Event, Reply, join
from oxflow_hooks.runtime.project import project_at


def handle(event: Event) -> Reply | None:
    match event.name:
        case "SessionStart":
            if event.text("source") == "fork" and event.session_id:
                queue.note_fork(event.session_id)
            _record(event, queue.RUNNING)
            # This worker finishes what a killed client, a reboot or a refused push left undone, and fetches.
            if event.text("source") != "compact":
                _start_worker(event, event.session_id)
                return join([_reminder(event) or Reply(), _login_notice(event)])
        case "Stop" | "PreCompact":
            _record(event, queue.RUNNING, spoke=True)
        case "PostToolUse":  # A push. The recap should exist by the time that someone reviews the branch.
            if _record(event, queue.QUEUED, spoke=True):
                _start_worker(event)
        case "SessionEnd":
            queued = _record(event, queue.QUEUED)
            queue.remove(queue.RUNNING, event.session_id)
            if queued:
                _start_worker(event)
    return None


def _reminder(event: Event) -> Reply | None:
    """Held chats publish nothing by themselves, so they are easily forgotten."""
    if not (held := queue.held()):
        return None
    docs_root = project_at(event.project).docs_root
    ours = [chat for name in held if (chat := state.read(queue.outcome_file(name))).get("docs_root") == docs_root]
    chats = "1 chat waits" if len(ours) == 1 else f"{len(ours)} chats wait"
    why = "".join(dict.fromkeys(f"; {chat['cause']}" for chat in ours if chat.get("cause")))
    return Reply(notice=f"oxflow: {chats} for your look{why}. Run `oxflow-hooks release`.") if ours else None


def _login_notice(event: Event) -> Reply:
    main = str(main_checkout(Path(project_at(event.project).repo)))
    if not (agents := {job.agent for job in queue.jobs(queue.UNSUMMARISED) if job.main == main}):
        return Reply()
    return Reply(
        notice=f"oxflow: earlier chats have no summary, since `{min(agents)}` could not log in from a hook. "
        "If `oxflow-hooks status` still says so, log in and run it with --retry."
    )


def _record(event: Event, stage: str, *, spoke: bool = False) -> bool:
    """Put the chat's job at this stage of the queue. False if the chat is not to be captured."""
    if not event.session_id or event.transcript is None:
        return False
    if queue.is_opted_out(event.session_id):
        # Stored, since OXFLOW_CAPTURE may be unset when the chat is resumed.
        queue.opt_out(event.session_id, event.transcript)
        return False
    earlier = queue.get(queue.RUNNING, event.session_id)
    repo = Path(project_at(event.project).repo)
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


def _start_worker(event: Event, *args: str) -> None:
    main = main_checkout(Path(project_at(event.project).repo))
    state.spawn("oxflow_hooks.capture.worker", str(main), *args)
