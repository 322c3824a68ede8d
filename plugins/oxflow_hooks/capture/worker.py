"""The detached process that works off one repo's queue.

It takes only that repo's jobs, since it has that repo's environment: its keys, and its `OXFLOW_ROOT`.
"""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from oxflow_brain.settings import load_settings
from oxflow_brain.support.errors import OxflowError
from oxflow_hooks.capture import outcomes
from oxflow_hooks.capture.outcomes import State
from oxflow_hooks.capture.publishing import retry_uploads
from oxflow_hooks.memory import snapshots
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.runtime.project import project_at
from oxflow_hooks.sharing import sending

_QUIET_SECONDS = 1


def work(main: Path, starting: str = "") -> None:
    """Capture the repo's queued chats. Workers wait for one lock, so they call the model one at a time.

    `starting` is the id of the chat whose SessionStart launched this worker.
    """
    with lock(main):
        unsummarised = queue.jobs(queue.UNSUMMARISED, main)
        for job in queue.jobs(queue.RUNNING, main):
            # With no pid to check, a chat counts as ended once another starts. If it goes on, its recap is updated.
            if job.client_is_gone if job.pid else starting not in ("", job.session_id):
                queue.move(job.session_id, queue.RUNNING, queue.QUEUED)
        for job in queue.jobs(queue.TAKEN, main):
            if not queue.get(queue.QUEUED, job.session_id):
                _take(job)
        while waiting := queue.jobs(queue.QUEUED, main):
            # Moved first, so that a job which a hook queues during the capture is not removed with this one.
            queue.move(waiting[0].session_id, queue.QUEUED, queue.TAKEN)
            _take(waiting[0])
        _upgrade(unsummarised)
        try:
            _catch_up(main)
        except (OxflowError, OSError) as error:
            state.log(f"{main} could not catch up: {error}")


def lock(main: Path | str) -> FileLock:
    return FileLock(state.folder("capture") / f"worker-{state.key(main)}.lock")


def _take(job: queue.Job) -> None:
    """Run a job. If it fails for a reason that the user can fix, it is kept for the next worker to retry."""
    try:
        _capture(job)
    except Exception as error:
        cause = outcomes.cause_of(error)
        state.log(f"{job.session_id} failed: {cause}")
        outcome = outcomes.load(job.session_id)
        outcome.main = job.main
        outcome.end(State.FAILED, cause)
        if isinstance(error, OxflowError | OSError) and Path(job.transcript).is_file():
            return
    queue.remove(queue.TAKEN, job.session_id)


def _upgrade(jobs: list[queue.Job]) -> None:
    """Try again the summaries that waited for a login. Once one fails, the rest of that agent's would too."""
    locked_out = set()
    for job in jobs:
        if job.agent in locked_out or queue.get(queue.RUNNING, job.session_id):
            continue
        queue.remove(queue.UNSUMMARISED, job.session_id)
        if Path(job.transcript).is_file() and consent.is_given(project_at(Path(job.main))):
            _take(job)
        if queue.get(queue.UNSUMMARISED, job.session_id):
            locked_out.add(job.agent)


def _capture(job: queue.Job) -> None:
    transcript = Path(job.transcript)
    settings = load_settings(near=Path(job.repo if Path(job.repo).is_dir() else job.main))
    if not settings.capture.enabled:
        return
    _let_settle(job, transcript)
    if transcript.is_file():
        from oxflow_hooks.capture.pipeline import capture  # Most workers only fetch.

        capture(settings, transcript, session_id=job.session_id, use_model=job.use_model)
    elif job.spoke:  # Otherwise nothing was typed, and the client wrote no file.
        raise OxflowError(f"The transcript {transcript} is gone, so this chat cannot be captured.")


def _let_settle(job: queue.Job, transcript: Path) -> None:
    """Wait until the transcript stops changing. The client writes with a lag, and adds the cost after the hook."""
    for _ in range(10):
        last = job.time
        with suppress(OSError):
            last = max(last, transcript.stat().st_mtime)
        if not 0 <= time.time() - last < _QUIET_SECONDS:
            return
        time.sleep(_QUIET_SECONDS / 3)


def _catch_up(main: Path) -> None:
    """Fetch, and try again the pushes and uploads that wait."""
    settings = load_settings(near=main)
    report = sending.refresh(settings)
    if report.waiting:
        state.log(f"{settings.docs_root} could not be synchronised: {report.waiting}")
    for outcome in outcomes.every() if report.renamed else ():
        if outcome.docs_root == str(settings.docs_root) and outcome.follow(report.renamed):
            outcome.save()
    retry_uploads(settings, main)


if __name__ == "__main__":
    # The variable opts out the chat that started this worker. It must not opt out the other chats in the queue.
    os.environ.pop("OXFLOW_CAPTURE", None)
    work(Path(sys.argv[1]), *sys.argv[2:3])
    with suppress(OxflowError, OSError):  # It may have written a recap, or fetched some.
        snapshots.refresh(load_settings(near=Path(sys.argv[1])))
