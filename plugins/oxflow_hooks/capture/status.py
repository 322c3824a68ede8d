"""The state of each chat's capture, worked out from the queue, the outcomes and the outbox."""

from __future__ import annotations

import datetime as dt
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from filelock import Timeout

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git, log
from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.capture import holding, outcomes, publishing, worker
from oxflow_hooks.capture.outcomes import OPTED_OUT, PRIVATE, Outcome, State
from oxflow_hooks.memory import worktree_changes
from oxflow_hooks.memory.chat import Chat, earlier_chats, load_chat
from oxflow_hooks.runtime import consent, queue
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Outbox


@dataclass(frozen=True)
class Row:
    session_id: str
    state: State
    cause: str | None
    updated: str
    recap: str | None
    mirror: str | None
    archive: str | None


def rows(*places: Path) -> list[Row]:
    """The chats of these code or docs repos, newest first. With none given, all of this user's."""
    wanted = set(map(str, places))
    jobs: dict[str, tuple[str, queue.Job]] = {}
    for stage in queue.STAGES:  # In the order that jobs move, so that one which moves meanwhile is not missed.
        jobs |= {job.session_id: (stage, job) for job in queue.jobs(stage)}
    known = {outcome.session_id: outcome for outcome in outcomes.every()}
    found, docs_at = [], cache(_Docs)
    for session_id in {*jobs, *known}:
        stage, job = jobs.get(session_id, ("", None))
        outcome = known.get(session_id) or Outcome(session_id)
        if not wanted or wanted & {outcome.main, outcome.docs_root, job and job.main}:
            found.append(row(outcome, docs_at(outcome.docs_root), stage, job))
    return _newest_first(found)


def rows_of_repo(settings: Settings) -> list[Row]:
    """A repo's captured chats, and those that get no recap but have records that are not shared yet."""
    found = {row.session_id: row for row in rows(main_checkout(settings.repo), settings.docs_root)}
    docs = _Docs(str(settings.docs_root))
    for chat in _uncaptured(settings):
        if cause := _unshared_records(chat, docs):
            known = found.get(chat.id)
            standing = State.RUNNING if known and known.state is State.RUNNING else State.INCOMPLETE
            moment = max(worktree_changes.modified(settings.docs_root / path) for path in chat.recorded)
            known = known or Row(chat.id, standing, None, _stamp(moment), None, None, None)
            found[chat.id] = replace(known, state=standing, cause=cause)
    return _newest_first(found.values())


def _uncaptured(settings: Settings) -> Iterator[Chat]:
    """The chats, in any worktree, whose records are shared with no capture: Antigravity's, or all where that is off."""
    for repo in worktree_changes.worktrees(settings.repo) if sending.policy(settings)[0] else ():
        there = replace(settings, repo=repo)
        for chat in filter(None, (load_chat(there, session_id) for session_id in earlier_chats(there))):
            is_captured, is_elsewhere = chat.is_captured(settings), str(settings.docs_root) not in chat.snapshots
            if not (is_captured or is_elsewhere or queue.is_opted_out(chat.id) or holding.held(chat.id)):
                yield chat


def _unshared_records(chat: Chat, docs: _Docs) -> str:
    causes = [f"the push of {path} waits: {docs.waiting[path]}" for path in chat.recorded if path in docs.waiting]
    if left := [path for path in chat.recorded if path in docs.uncommitted and path not in docs.offered]:
        why = "look-first is on, so its records are" if consent.looks_first() else "changed during the chat, and"
        causes.append(f"{why} left for you to commit: {', '.join(left)}")
    return "; ".join(causes)


def _newest_first(found: Iterable[Row]) -> list[Row]:
    return sorted(found, key=lambda row: (row.updated, row.session_id), reverse=True)


def _stamp(seconds: float) -> str:
    return f"{dt.datetime.fromtimestamp(seconds, dt.UTC):%Y-%m-%dT%H:%M:%SZ}"


def row(outcome: Outcome, docs: _Docs | None = None, stage: str = "", job: queue.Job | None = None) -> Row:
    docs = docs or _Docs(outcome.docs_root)
    state, cause = _standing(outcome, docs, stage, job) if job else _result(outcome, docs)
    updated = _stamp(max(outcome.time, job.time if job else 0))
    return Row(outcome.session_id, state, cause or None, updated, outcome.recap, outcome.mirror, outcome.archive)


def _standing(outcome: Outcome, docs: _Docs, stage: str, job: queue.Job) -> tuple[State, str]:
    if stage == queue.RUNNING and job.pid and job.client_is_gone:
        return State.INCOMPLETE, "its client stopped without ending it; the next chat's start captures it"
    if stage == queue.RUNNING:
        return State.RUNNING, _result(outcome, docs)[1]
    if stage == queue.QUEUED:
        return State.QUEUED, ""
    if outcome.state is State.FAILED and outcome.time > job.time:
        return State.FAILED, f"{outcome.cause} The next chat's start tries again."
    working, capturing = worker.lock(job.main), outcomes.lock(job.session_id)
    with suppress(Timeout), working.acquire(blocking=False), capturing.acquire(blocking=False):
        if queue.get(queue.TAKEN, job.session_id) and not queue.get(queue.QUEUED, job.session_id):
            return State.INCOMPLETE, "its worker was stopped; the next chat's start finishes it"
    return State.QUEUED, "being captured"


def _result(outcome: Outcome, docs: _Docs) -> tuple[State, str]:
    if outcome.state is State.HELD:
        where = f"`oxflow-hooks release` shows it, and it is kept in {queue.held_folder(outcome.session_id)}"
        return State.HELD, "; ".join(filter(None, (outcome.cause, where)))
    if outcome.state is not State.DONE:
        return outcome.state, outcome.cause
    pending: list[str] = []
    notes: list[str] = []
    if outcome.cause != PRIVATE:
        published = [path for path in (outcome.recap, outcome.mirror) if path]
        own = [path for path in (*published, *outcome.shared) if path in docs.waiting]
        by_cause = {docs.waiting[path]: path for path in reversed(own)}
        pending = [f"the push of {path} waits: {cause}" for cause, path in by_cause.items()]
        lacks = (docs.lack(path, outcome.session_id) for path in published if path not in docs.waiting)
        if lack := next(filter(None, lacks), ""):
            (pending if docs.has_remote else notes).append(lack)
        if outcome.cause != OPTED_OUT and publishing.spool(outcome.session_id).exists():
            pending.append(f"the upload to the archive waits: {outcome.upload_cause or 'not sent yet'}")
    if left := [path for path in outcome.left if path in docs.uncommitted]:
        notes.append(f"changed during the chat, and left for you to commit: {', '.join(left)}")
    causes = filter(None, (*pending, outcome.cause, *notes, *outcome.remarks))
    waits = pending or (not outcome.cause and queue.get(queue.UNSUMMARISED, outcome.session_id))
    return State.INCOMPLETE if waits else State.DONE, "; ".join(cause.rstrip(".") for cause in causes)


class _Docs:
    """What is true of one docs clone now. Git is asked once for all its chats."""

    def __init__(self, root: str) -> None:
        self._clone = Clone(Path(root))
        self._is_repo = bool(root) and ask_git(Path(root), "rev-parse", "--git-dir") is not None
        outbox = Outbox(Path(root)) if root else None
        self.waiting = outbox.waiting() if outbox else {}
        self.offered = set(outbox.entries if outbox else ())
        self.has_remote = self._is_repo and self._clone.remote is not None
        self._ever_pushed = cache(self._list_pushed)

    @cached_property
    def uncommitted(self) -> set[str]:
        return set(worktree_changes.uncommitted(self._clone.root)) if self._is_repo else set()

    def lack(self, path: str, session_id: str) -> str:
        """Why the remote does not have a recap or a mirror that no outbox holds, as where the user commits them."""
        folder, file = posixpath.dirname(path) or ".", self._clone.root / path
        if not self._is_repo or path in self._ever_pushed(folder) or self._clone.ignored([path]):
            return ""
        if path in self.uncommitted:
            return f"{path} is written, but not committed"
        if not self.has_remote:
            return ""
        if file.exists():
            return f"{path} is committed, but not pushed"
        if log(self._clone.root, "--remotes", "-1", f"-S{session_id}", "--", folder):
            return ""  # Under another name.
        return f"{path} is not on the remote, and is stashed, on another branch or deleted"

    def _list_pushed(self, folder: str) -> set[str]:
        commits = log(self._clone.root, "--remotes", "--", folder, files=True) if self.has_remote else []
        return {file.path for commit in commits for file in commit.files}
