"""Shares a long list of jobs between this process and forked workers, which get the brain at no cost."""

from __future__ import annotations

import atexit
import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, TypeVar

S = TypeVar("S")
T = TypeVar("T")

_MOST_WORKERS = 3
_FEWEST_JOBS = 100
"""Fewer are done before a worker has started."""

_workers = 0
_sharing = threading.Lock()
"""Held while jobs are being shared, so that a job does not share out jobs of its own."""


def own_this_process() -> None:
    """For our commands and for `mkdocs`: use every core, and seldom look for garbage. A library may do neither.

    Nearly all that a build makes lives to its end, and in a worker the collector copies each page that it looks at.
    """
    global _workers
    if sys.platform == "linux":  # Elsewhere a fork is not safe.
        _workers = min(len(os.sched_getaffinity(0)) - 1, _MOST_WORKERS)
    gc.set_threshold(500_000, 100)
    atexit.register(gc.freeze)


def each(work: Callable[[S], T], items: Sequence[S]) -> Iterator[tuple[int, T]]:
    """Each item's index and result, in any order. Put slow items first. Results must be picklable."""
    undone = set(range(len(items)))
    if _workers and not _sharing.locked() and len(items) >= _FEWEST_JOBS and threading.active_count() == 1:
        for index, result in _shared(work, items):
            undone.remove(index)
            yield index, result
    yield from ((index, work(items[index])) for index in sorted(undone))


def _shared(work: Callable[[S], T], items: Sequence[S]) -> Iterator[tuple[int, T]]:
    """Leaves out a job that failed in a worker, or whose worker was killed, and all of them if none can start.

    A worker's results wait in a file with no name. With a pipe it would stand still whenever this process is busy.
    """
    import multiprocessing
    import tempfile

    def jobs() -> Iterator[tuple[int, T]]:
        while True:
            with taken.get_lock():
                index, taken.value = taken.value, taken.value + 1
            if index >= len(items):
                return
            yield index, work(items[index])

    with _sharing, ExitStack() as stack:
        try:
            context = multiprocessing.get_context("fork")
            taken = context.Value("q", 0)
            files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(_workers)]
            workers = [context.Process(target=_work, args=(jobs(), file, os.getpid())) for file in files]
            for worker in workers:
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        except (OSError, ImportError):  # Some containers have no shared memory.
            return
        yield from jobs()
        for worker, file in zip(workers, files, strict=True):
            worker.join()
            file.seek(0)
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    yield pickle.load(file)


def _work(jobs: Iterable[object], file: IO[bytes], parent: int) -> None:
    # The main process answers Ctrl-C, and does a failed job again, which shows the error.
    with suppress(BaseException), file:
        for done in jobs:
            pickle.dump(done, file)
            if os.getppid() != parent:
                return
