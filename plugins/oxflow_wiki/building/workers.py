"""Shares a list of jobs between this process and forked copies of it."""

from __future__ import annotations

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

from oxflow_brain.errors import OxflowError

Result = TypeVar("Result")

_MOST_PROCESSES = 4


class Workers(Generic[Result]):
    """Each process runs `work` once, on the job numbers that it takes. The copies start at once.

    Forking lets them share the brain without pickling it. It is safe only on Linux; elsewhere one process does it all.
    """

    def __init__(self, jobs: int, work: Callable[[Iterator[int]], Result]) -> None:
        self._jobs, self._work = jobs, work
        self._children: list[tuple[multiprocessing.process.BaseProcess, Connection]] = []
        self._numbers: Iterator[int] = iter(range(jobs))
        if sys.platform == "linux" and (cores := min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)) > 1:
            self._fork(min(cores - 1, jobs))

    def finish(self) -> list[Result]:
        """Join in, and return the result of each process."""
        try:
            return [self._work(self._numbers), *(self._receive(pipe) for _, pipe in self._children)]
        finally:
            self.stop()

    def stop(self) -> None:
        for child, pipe in self._children:
            child.kill()
            child.join()
            pipe.close()
        self._children = []

    def _fork(self, copies: int) -> None:
        context = multiprocessing.get_context("fork")
        try:
            taken = context.Value("q", 0)
        except OSError:  # Some containers have no shared memory.
            return

        def numbers() -> Iterator[int]:
            while True:
                with taken.get_lock():
                    number, taken.value = taken.value, taken.value + 1
                if number >= self._jobs:
                    return
                yield number

        self._numbers = numbers()
        for _ in range(copies):
            receiver, sender = context.Pipe(duplex=False)
            child = context.Process(target=self._serve, args=(sender,), daemon=True)
            child.start()
            sender.close()
            self._children.append((child, receiver))

    def _serve(self, pipe: Connection) -> None:
        try:
            pipe.send(self._work(self._numbers))
        except (OxflowError, OSError) as error:
            pipe.send(error)
        except KeyboardInterrupt:
            pass

    def _receive(self, pipe: Connection) -> Result:
        try:
            result: Result = pipe.recv()
        except EOFError:
            raise OxflowError("A build worker stopped. Any traceback above says why; else memory ran out.") from None
        if isinstance(result, Exception):
            raise result
        return result
