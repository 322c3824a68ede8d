"""The parts of the build benchmark. Each one measures something, and adds its figures to one table."""

from __future__ import annotations

import itertools
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import corpus
import peers
import reader
from measure import Builder, Timing, median, ours, progress

# Common words of the corpus, which have the longest lists in the index.
_QUERIES = ("cache timeout", "retry token", "schema migration", "deploy error", "session index")


class Options(NamedTuple):
    """The flags of `scripts/bench`."""

    sessions: int
    large: int
    mirrors: int
    runs: int
    saves: int
    peers: bool
    large_peers: bool
    only_material: bool


class Builds:
    def __init__(self, scratch: Path, options: Options) -> None:
        self._scratch, self._options = scratch, options
        self._ours, *self._peers = self._builders("plain", options.sessions, options.peers)
        self._changes, self._has_queried = itertools.count(), False
        self._cold: dict[str, Timing] = {}
        self._cells: dict[str, dict[str, str]] = defaultdict(dict)
        self._others: dict[str, str] = {}
        """Figures for other inputs than the corpus."""

    def cold(self) -> None:
        builders = [*self._peers, self._ours]
        for builder, timing in zip(builders, self._in_turns(builders), strict=True):
            self._cold[builder.name] = timing
            self._time("Cold build", builder, timing)
        for builder in builders:
            self._cells["Median page"][builder.name] = f"{builder.median_page_kb():.1f} KB"
            self._cells["Whole site"][builder.name] = f"{builder.site_mb():,.0f} MB"

    def edit(self) -> None:
        # Material keeps no cache, and its `--dirty` build breaks search, so it has only its cold figure.
        for builder in (self._ours, *self._peers[1:]):
            self._time("Build after one edited recap", builder, self._after(corpus.edit, builder))
        self._time("Build after one new recap", self._ours, self._after(corpus.add_recap, self._ours))
        warm = self._ours.digests()
        self._ours.cold()
        same = "yes" if warm == self._ours.digests() else "**no**"
        self._cells["Same bytes as a cold build"][self._ours.name] = same

    def fresh(self) -> None:
        timing = self._after(corpus.add_recap, self._ours, Builder.from_fresh_checkout)
        self._time("Fresh checkout with one new recap, no site, and the cache", self._ours, timing)

    def commands(self) -> None:
        path = re.findall(r"src/\S+\.py", corpus.recaps(self._ours.sources)[0].read_text())[0]
        for name, argument in (("search", _QUERIES[0]), ("why", path)):
            command = [self._ours.command[0], name, argument, "--root", self._ours.sources]
            timings = [replace(self._ours, command=command).timed() for _ in range(1 + self._options.runs)]
            self._time(f"`oxflow-wiki {name}`, warm", self._ours, median(timings[1:]))

    def serve(self) -> None:
        done, name = reader.saves(self._ours.sources, self._scratch / "serve", self._options.saves), self._ours.name
        rows = {
            "Save to updated page, under `mkdocs serve`": done.to_page_s,
            "… and backlinks and search": done.to_all_s,
        }
        for row, waits in rows.items():
            wait = statistics.median(waits)
            self._cells[row][name] = f"{wait:.2f} s{self._against_material(wait)}"
        fifth, last = done.memory_mb[4], done.memory_mb[-1]
        row = f"Memory of `serve` at save 5 and at save {self._options.saves}"
        self._cells[row][name] = f"{fifth:.0f} and {last:.0f} MB, {last / fifth - 1:+.0%}"

    def real(self) -> None:
        folder = self._scratch / "real"
        if not (sources := corpus.real_text(folder / "corpus")):
            progress("Leaving real text out: it is not beside this project.")
            return
        builders = [ours(sources, folder / "ours")]
        builders += [peers.material(sources, folder / "peer")] if self._options.peers else []
        own, *others = self._in_turns(builders)
        size = sum(path.stat().st_size for path in sources.rglob("*.md")) / 1e6
        against = "".join(f"; Material {it.wall_s:.2f} s, **{it.wall_s / own.wall_s:.1f}×**" for it in others)
        self._others[f"Real text: nine public repos as one tree, {size:.1f} MB"] = f"{own}{against}"
        self._others["… built again"] = str(median([builders[0].timed() for _ in range(self._options.runs)]))

    def locked(self) -> None:
        key = subprocess.check_output([self._ours.command[0], "key"], text=True, stderr=subprocess.DEVNULL).strip()
        command = ["env", f"OXFLOW_WIKI_KEY={key}", *self._ours.command, "--lock"]
        builder = replace(self._ours, command=command, scratch=self._scratch / "locked")
        timing, plain = self._in_turns([builder, self._ours])
        more = f", {timing.wall_s / plain.wall_s - 1:+.0%}"
        self._others["The corpus, locked"] = f"{timing}{more}; the site is {builder.site_mb():,.0f} MB"

    def history(self) -> None:
        (builder,) = self._builders("history", self._options.sessions)
        commits = corpus.add_history(builder.sources)
        self._others[f"The corpus with a year of git history, {commits:,} commits"] = str(*self._in_turns([builder]))

    def mirrors(self) -> None:
        (builder,) = self._builders("mirrors", self._options.sessions)
        count = min(self._options.mirrors, self._options.sessions)
        row = f"The corpus with {count:,} chat mirrors, {corpus.add_mirrors(builder.sources, count):,.0f} MB"
        self._others[row] = f"{self._run(builder)}; the site is {builder.site_mb():,.0f} MB"
        self._others["… after one edit"] = str(self._after(corpus.edit, builder))

    def growth(self) -> None:
        """Two shapes whose cost could grow with the square of their size. One run each."""
        shapes = [(corpus.long_plan, n, f"{n:,} stories with {3 * n:,} commits") for n in (100, 1000)]
        shapes += [(corpus.long_branch, n, f"{n:,} recaps and {n // 10} reviews on one branch") for n in (500, 2000)]
        for make, size, row in shapes:
            folder = self._scratch / f"{make.__name__}-{size}"
            builder = ours(make(folder / "corpus", size), folder / "ours")
            timing = self._run(builder)
            self._others[row] = f"{timing}; {builder.peak_mb():,.0f} MB peak; a site of {builder.site_mb():.0f} MB"

    def memory(self) -> None:
        for builder in (self._ours, *self._peers):
            self._cells["Peak memory, workers included"][builder.name] = f"{builder.peak_mb():,.0f} MB"

    def query(self) -> None:
        self._has_queried = True
        self._cells["Download for a first two-word query, gzipped"][self._ours.name] = self._query_size(self._ours)

    def large(self) -> None:
        """One run each: at this size, the noise is small beside the figure."""
        own, *others = self._builders("large", self._options.large, self._options.peers and self._options.large_peers)
        for builder in (own, *others):
            timing, base = self._run(builder), self._cold.get(builder.name)
            growth = f", {timing.wall_s / base.wall_s:.1f} times the cold build" if base else ""
            row = f"{self._options.large:,} recaps" + f", {builder.name}" * (builder is not own)
            self._others[row] = f"{timing}{growth}; {builder.peak_mb():,.0f} MB of memory"
        if self._has_queried:
            self._others["… its median page and first query"] = (
                f"{own.median_page_kb():.1f} KB; {self._query_size(own)}"
            )

    def tables(self) -> str:
        names = [builder.name for builder in (self._ours, *self._peers)]
        rows = [[row, *(cells.get(name, "") for name in names)] for row, cells in self._cells.items()]
        tables = [([f"At {self._options.sessions:,} recaps", *names], rows)]
        tables += [(["Other inputs", "Cold build, unless the row says otherwise"], [*map(list, self._others.items())])]
        lines = ([head, ["---"] * len(head), *rows] for head, rows in tables if rows)
        return "\n\n".join("\n".join(f"| {' | '.join(line)} |" for line in table) for table in lines)

    def _builders(self, name: str, sessions: int, with_peers: bool = False) -> list[Builder]:
        """Ours, then Material, then the other peers."""
        folder = self._scratch / name
        sources = corpus.generate(folder / "corpus", sessions)
        makers = (ours, peers.material, peers.zensical, peers.hugo) if with_peers else (ours,)
        makers = makers[:2] if self._options.only_material else makers
        return [builder for make in makers if (builder := make(sources, folder / make.__name__))]

    def _run(self, builder: Builder) -> Timing:
        timing = builder.cold()
        progress(f"  {builder.name}: {timing.wall_s:.2f} s")
        return timing

    def _in_turns(self, builders: list[Builder]) -> list[Timing]:
        """Each one's median cold build. They take turns, so that a slow minute on the machine is shared out."""
        rounds = [[self._run(builder) for builder in builders] for _ in range(self._options.runs)]
        return [median(timings) for timings in zip(*rounds, strict=True)]

    def _after(
        self,
        change: Callable[[Path, str], object],
        builder: Builder,
        build: Callable[[Builder], Timing] = Builder.timed,
    ) -> Timing:
        self._ensure_built(builder)
        timings = []
        for _ in range(self._options.runs):
            change(builder.sources, f"wombat{next(self._changes)}")
            timings.append(build(builder))
        return median(timings)

    def _ensure_built(self, builder: Builder) -> None:
        if not builder.site.exists():
            builder.cold()

    def _query_size(self, builder: Builder) -> str:
        self._ensure_built(builder)
        sizes = [reader.first_query_kb(builder.site, query) for query in _QUERIES]
        return f"{statistics.median(sizes):.0f} KB (at most {max(sizes):.0f})"

    def _time(self, row: str, builder: Builder, timing: Timing) -> None:
        ratio = self._against_material(timing.wall_s) if builder.name == self._ours.name else ""
        self._cells[row][builder.name] = f"{timing}{ratio}"

    def _against_material(self, wall_s: float) -> str:
        material = self._cold.get(self._peers[0].name) if self._peers else None
        return f", **{material.wall_s / wall_s:.1f}×**" if material else ""
