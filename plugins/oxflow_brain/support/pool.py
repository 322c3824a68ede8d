"""Shares a long list of jobs between this process and forked workers, which get the brain at no cost."""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

S = TypeVar("S")
T = TypeVar("T")

_MOST_WORKERS = 3
_FEWEST_JOBS = 100
"""Fewer are done before a worker has started."""
_SHARE = 200
"""A worker hands over its results after so many jobs, so that they neither pile up nor all arrive at the end."""

_workers = 0
_jobs: Callable[[], Iterator[tuple[int, Any]]] | None = None
"""While jobs are being shared: does those that no other process has taken."""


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
    if _workers and not _jobs and len(items) >= _FEWEST_JOBS and threading.active_count() == 1:
        for index, result in _shared(work, items):
            undone.remove(index)
            yield index, result
    yield from ((index, work(items[index])) for index in sorted(undone))


def _shared(work: Callable[[S], T], items: Sequence[S]) -> Iterator[tuple[int, T]]:
    """Leaves out the jobs of a worker that was killed, say for memory, and all of them if none can start."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    def jobs() -> Iterator[tuple[int, T]]:
        while True:
            with taken.get_lock():
                index, taken.value = taken.value, taken.value + 1
            if index >= len(items):
                return
            yield index, work(items[index])

    global _jobs
    try:
        context, _jobs = multiprocessing.get_context("fork"), jobs
        taken, pool = context.Value("q", 0), ProcessPoolExecutor(_workers, context, _start_worker)
        shares = deque(pool.submit(_do_share) for _ in range(len(items) // _SHARE + _workers))
    except (OSError, ImportError, NotImplementedError, BrokenExecutor):  # Some containers have no shared memory.
        return
    try:
        for done in jobs():
            yield done
            while shares and shares[0].done():
                yield from _results(shares.popleft())
        for share in shares:
            yield from _results(share)
    finally:
        _jobs, taken.value = None, len(items)
        pool.shutdown()


def _results(share: Future[list[tuple[int, Any]]]) -> list[tuple[int, Any]]:
    with suppress(BrokenExecutor):
        return share.result()
    return []


def _start_worker() -> None:
    import multiprocessing
    import signal

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the main one answers it.
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do_share() -> list[tuple[int, Any]]:
    return list(islice(_jobs(), _SHARE)) if _jobs else []
