"""Runs one build tool over one corpus, and measures time, memory and output."""

from __future__ import annotations

import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(sys.executable).parent
_SAMPLE_S = 0.02


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s ({self.cpu_s:.1f} CPU)"


@dataclass(frozen=True)
class Builder:
    """One tool, set up over a corpus. All that it writes, caches included, goes under `scratch`."""

    name: str
    command: Sequence[str | Path]
    sources: Path
    scratch: Path

    @property
    def site(self) -> Path:
        return self.scratch / "site"

    def clean(self) -> None:
        for folder in ("site", "home", ".cache", "resources"):
            shutil.rmtree(self.scratch / folder, ignore_errors=True)

    def start(self) -> subprocess.Popen[bytes]:
        (self.scratch / "home").mkdir(parents=True, exist_ok=True)
        environment = {"HOME": str(self.scratch / "home"), "PATH": os.environ["PATH"], "NO_MKDOCS_2_WARNING": "1"}
        with (self.scratch / "log").open("wb") as log:
            return subprocess.Popen(self.command, cwd=self.scratch, env=environment, stdout=log, stderr=log)

    def require(self, worked: bool) -> None:
        if not worked:
            raise SystemExit(f"{self.name} failed:\n{(self.scratch / 'log').read_text()[-3000:]}")

    def timed(self) -> Timing:
        began, before = time.perf_counter(), os.times()
        self.require(self.start().wait() == 0)
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Timing(time.perf_counter() - began, cpu)

    def cold(self) -> Timing:
        self.clean()
        os.sync()  # Or this run would pay for the last one's writes.
        return self.timed()

    def from_fresh_checkout(self) -> Timing:
        """As in CI: the cache is there, but every source file is new to the disk, and there is no previous site."""
        copy = shutil.copytree(self.sources, self.sources.with_name("checkout"), copy_function=shutil.copy)
        for folder in (self.sources, self.site):
            shutil.rmtree(folder)
        copy.rename(self.sources)
        for folder in list(self.scratch.glob("home/**/templates-*")):  # Compiled templates do not travel.
            shutil.rmtree(folder)
        os.sync()
        return self.timed()

    def peak_mb(self) -> float:
        """The most memory that a cold build and its workers hold at once. Sampling slows it, so it is not timed."""
        self.clean()
        process, peak = self.start(), 0
        while process.poll() is None:
            with suppress(psutil.Error):  # A worker ended in mid-sample.
                peak = max(peak, _tree_bytes(psutil.Process(process.pid)))
            time.sleep(_SAMPLE_S)
        self.require(process.returncode == 0)
        return peak / 1e6

    def median_page_kb(self) -> float:
        return statistics.median(page.stat().st_size for page in self.site.rglob("index.html")) / 1e3

    def site_mb(self) -> float:
        return sum(path.stat().st_size for path in self.site.rglob("*") if path.is_file()) / 1e6

    def digests(self) -> dict[Path, bytes]:
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in self.site.rglob("*") if path.is_file()}


def ours(sources: Path, scratch: Path) -> Builder:
    return Builder("oxflow-wiki", [PROGRAMS / "oxflow-wiki", "build", sources, "--out", "site"], sources, scratch)


def median(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _tree_bytes(root: psutil.Process) -> int:
    """Forked workers share pages. Adding up RSS would count those again for each worker; PSS counts them once."""
    usage = [process.memory_full_info() for process in (root, *root.children(recursive=True))]
    return max(max(u.rss for u in usage), sum(getattr(u, "pss", u.rss) for u in usage))
