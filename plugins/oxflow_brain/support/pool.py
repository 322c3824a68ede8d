"""Shares numbered jobs between this process and Python's standard process pool, once they prove slow enough."""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import Synchronized

T = TypeVar("T")

_MOST_WORKERS = 3
_PAYS_AFTER = {"fork": 0.1, "spawn": 1.5}
"""Seconds of work that make up for a worker's start. A spawned one imports our code and unpickles its job first."""

_assignment: tuple[Callable[[int], Any], Synchronized[int], int] | None = None
"""While jobs are being shared: what to do, the number of the next job that nobody has taken, and how many there are."""


@dataclass(frozen=True)
class Pool:
    """With no workers, every job runs here. A spawned worker imports `__main__`, so only our commands may use one."""

    workers: int = 0

    @classmethod
    def for_this_machine(cls) -> Pool:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return cls(min(cores - 1, _MOST_WORKERS))

    def run(self, work: Callable[[int], T], count: int) -> Iterator[tuple[int, T]]:
        """Each job's number and result, in any order. `work` and its results must be picklable.

        Put slow jobs first: the last ones are timed here, to tell whether the rest are worth sharing.
        """
        left, started = count, 0.0
        while left:
            left -= 1
            yield left, work(left)
            started = started or time.monotonic()  # The first job also pays for imports, so it is not timed.
            each = (time.monotonic() - started) / max(1, count - left - 1)
            if self.workers and not _assignment and left > 1 and each * left > _PAYS_AFTER[start_method()]:
                yield from self._share(work, left)
                return

    def _share(self, work: Callable[[int], T], count: int) -> Iterator[tuple[int, T]]:
        import multiprocessing
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

        global _assignment
        context, undone = multiprocessing.get_context(start_method()), set(range(count))
        try:
            taken = context.Value("q", 0)
            pool = ProcessPoolExecutor(self.workers, context, _start_worker, (_Parcel(work), taken, count))
            shares = [pool.submit(_do_share) for _ in range(self.workers)]
        except (OSError, ImportError, NotImplementedError, BrokenExecutor):  # Some containers have no shared memory.
            pass
        else:
            _assignment = work, taken, count
            try:
                for number in _take(taken, count):
                    undone.remove(number)
                    yield number, work(number)
                for share in shares:
                    with suppress(BrokenExecutor):  # A worker was killed, say for memory. Its jobs are done below.
                        undone -= share.result().keys()
                        yield from share.result().items()
            finally:
                _assignment, taken.value = None, count
                pool.shutdown()
        yield from ((number, work(number)) for number in sorted(undone))


def collect_seldom() -> None:
    """For a process of our own. Nearly all that a build makes lives to its end, so looking for garbage is wasted work.

    In a forked worker, it also copies every page of memory that it looks at.
    """
    gc.set_threshold(500_000, 100)
    atexit.register(gc.freeze)


def start_method() -> str:
    """A fork shares the brain at no cost, but is safe only on Linux, and only while no other thread runs."""
    return "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"


class _Parcel:
    """Reaches a spawned worker as bytes. Unpickled as it arrives, it would keep us waiting for the worker's imports."""

    def __init__(self, work: Callable[[int], Any]) -> None:
        self._work, self._pickled = work, b""

    def __call__(self, number: int) -> Any:
        return self._work(number)

    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        self._pickled = self._pickled or pickle.dumps(self._work)
        return pickle.loads, (self._pickled,)


def _take(taken: Synchronized[int], count: int) -> Iterator[int]:
    while True:
        with taken.get_lock():
            number, taken.value = taken.value, taken.value + 1
        if number >= count:
            return
        yield number


def _start_worker(work: Callable[[int], Any], taken: Synchronized[int], count: int) -> None:
    import signal

    global _assignment
    _assignment = work, taken, count
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the main one answers it.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do_share() -> dict[int, Any]:
    assert _assignment
    work, taken, count = _assignment
    return {number: work(number) for number in _take(taken, count)}
