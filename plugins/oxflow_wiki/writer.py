"""Writes a whole site to a folder, within its size budget."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from oxflow_wiki import routes, words
from oxflow_wiki.maker import Maker
from oxflow_wiki.outputs import Bundle, File, Output
from oxflow_wiki.workers import Workers

_BATCH = 32
_QUIET_SECONDS = 1.0


@dataclass(frozen=True)
class Summary:
    records: int
    pages: int
    size: int
    chats_left_out: int

    def line(self, seconds: float) -> str:
        text = f"Built {words.count(self.pages, 'page')} from {words.count(self.records, 'record')}"
        text += f" in {seconds:.1f} s ({self.size / 1e6:,.1f} MB)."
        if self.chats_left_out:
            text += f" {words.count(self.chats_left_out, 'chat mirror')} did not fit the size budget (`site.max_mb`)"
            text += " and can be downloaded from the repo."
        return text


class Writer:
    """Starts writing at once, in the background where it can, so that the host builds its own pages meanwhile."""

    def __init__(self, maker: Maker, folder: Path) -> None:
        self._maker, self._folder = maker, str(folder)
        self._started, self._process = time.monotonic(), os.getpid()
        bundles = [[output] for output in maker.outputs if isinstance(output, Bundle)]
        rest = [output for output in maker.outputs if not isinstance(output, Bundle)]
        self._batches = [*bundles, *(rest[i : i + _BATCH] for i in range(0, len(rest), _BATCH))]
        self._workers = Workers(len(self._batches), self._work)

    def finish(self) -> Summary:
        site, sizes = self._maker.site, {}
        for written, attachments in self._workers.finish():
            sizes.update(written)
            site.attachments.used.update(attachments)
        sizes.update(self._write(site.attachments.files()))
        self._show("")
        size, left_out = _size(self._folder, sizes), 0
        optional = [routes.to_file(o.route) for o in self._maker.outputs if isinstance(o, File) and o.optional]
        while optional and size > site.whole.settings.site.max_mb * 1e6:
            path = optional.pop()
            os.remove(f"{self._folder}/{path}")
            size, left_out = size - sizes[path], left_out + 1
        return Summary(len(site.brain.records), len({*self._maker.pages, *site.ordinary.values()}), size, left_out)

    def stop(self) -> None:
        self._workers.stop()

    def _work(self, numbers: Iterator[int]) -> tuple[dict[str, int], dict[str, str]]:
        sizes: dict[str, int] = {}
        for number in numbers:
            sizes.update(self._write(self._batches[number]))
            self._show(f"Writing the site: {number / len(self._batches):.0%}")
        return sizes, self._maker.site.attachments.used

    def _write(self, outputs: Iterable[Output]) -> Iterator[tuple[str, int]]:
        for output in outputs:
            for path, data in self._maker.make(output):
                _write_file(f"{self._folder}/{path}", data)
                yield path, len(data)

    def _show(self, progress: str) -> None:
        if time.monotonic() - self._started > _QUIET_SECONDS and os.getpid() == self._process and sys.stderr.isatty():
            print(f"\r\033[K{progress}", end="", file=sys.stderr, flush=True)


def _write_file(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)


def _size(folder: str, known: dict[str, int]) -> int:
    """Of all files in the site, the host's included."""
    paths = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    return sum(known.get(path[len(folder) + 1 :]) or os.path.getsize(path) for path in paths)
