"""The parts of the build benchmark. Each one measures something, and adds its figures to one table."""

from __future__ import annotations

import statistics
from collections import defaultdict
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
    peers: bool
    large_peers: bool


class Builds:
    def __init__(self, scratch: Path, options: Options) -> None:
        self._scratch, self._options = scratch, options
        self._ours, *self._peers = self._builders("plain", options.sessions, options.peers)
        self._cold: dict[str, Timing] = {}
        self._cells: dict[str, dict[str, str]] = defaultdict(dict)

    def cold(self) -> None:
        builders = [*self._peers, self._ours]
        # Turn by turn, so that a slow minute on the machine is shared out.
        rounds = [[self._run(builder) for builder in builders] for _ in range(self._options.runs)]
        for builder, timings in zip(builders, zip(*rounds, strict=True), strict=True):
            self._cold[builder.name] = median(timings)
            self._time("Cold build", builder, median(timings))
        for builder in builders:
            self._cells["Median page"][builder.name] = f"{builder.median_page_kb():.1f} KB"
            self._cells["Whole site"][builder.name] = f"{builder.site_mb():,.0f} MB"

    def history(self) -> None:
        (builder,) = self._builders("history", self._options.sessions)
        commits = corpus.add_history(builder.sources)
        self._time(f"Cold, with a year of git history ({commits:,} commits)", builder, self._median_cold(builder))

    def mirrors(self) -> None:
        (builder,) = self._builders("mirrors", self._options.sessions)
        count = min(self._options.mirrors, self._options.sessions)
        row = f"{count:,} chat mirrors ({corpus.add_mirrors(builder.sources, count):,.0f} MB)"
        self._time(f"Cold, with {row}", builder, self._median_cold(builder))
        corpus.edit(builder.sources, "wombat")
        self._time("After one edit, with those mirrors", builder, builder.timed())
        self._cells["Whole site, with those mirrors"][builder.name] = f"{builder.site_mb():,.0f} MB"

    def edit(self) -> None:
        # Material keeps no cache, and its `--dirty` build breaks search, so it has only its cold figure.
        for builder in (self._ours, *self._peers[1:]):
            self._ensure_built(builder)
            timings = []
            for run in range(self._options.runs):
                corpus.edit(builder.sources, f"wombat{run}")
                timings.append(builder.timed())
            self._time("Build after one edit", builder, median(timings))
        warm = self._ours.digests()
        self._ours.cold()
        same = "yes" if warm == self._ours.digests() else "**no**"
        self._cells["Same bytes as a cold build"][self._ours.name] = same

    def serve(self) -> None:
        waits = reader.save_to_page_s(self._ours.sources, self._scratch / "serve", max(self._options.runs, 5))
        wait, row = statistics.median(waits), "Save to updated page, backlinks and search, under `mkdocs serve`"
        self._cells[row][self._ours.name] = f"{wait:.2f} s (at most {max(waits):.2f}){self._against_material(wait)}"

    def memory(self) -> None:
        for builder in (self._ours, *self._peers):
            self._cells["Peak memory, workers included"][builder.name] = f"{builder.peak_mb():,.0f} MB"

    def query(self) -> None:
        self._query("Download for a first two-word query, gzipped", self._ours)

    def large(self) -> None:
        """One run each: at this size, the noise is small beside the figure."""
        row = f"At {self._options.large:,} recaps"
        builders = self._builders("large", self._options.large, self._options.peers and self._options.large_peers)
        for builder in builders:
            wall, base = self._run(builder).wall_s, self._cold.get(builder.name)
            growth = f", {wall / base.wall_s:.1f} times the cold build" if base else ""
            self._cells[f"{row}: cold build"][builder.name] = f"{wall:.1f} s{growth}"
            self._cells[f"{row}: median page"][builder.name] = f"{builder.median_page_kb():.1f} KB"
            self._cells[f"{row}: peak memory"][builder.name] = f"{builder.peak_mb():,.0f} MB"
        self._query(f"{row}: first query, gzipped", builders[0])

    def table(self) -> str:
        names = [builder.name for builder in (self._ours, *self._peers)]
        rows = [[f"At {self._options.sessions:,} recaps", *names], ["---"] * (len(names) + 1)]
        rows += [[row, *(cells.get(name, "") for name in names)] for row, cells in self._cells.items()]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _builders(self, name: str, sessions: int, with_peers: bool = False) -> list[Builder]:
        """Ours, then Material, then the other peers."""
        folder = self._scratch / name
        sources = corpus.generate(folder / "corpus", sessions)
        makers = (ours, peers.material, peers.zensical, peers.hugo) if with_peers else (ours,)
        return [builder for make in makers if (builder := make(sources, folder / make.__name__))]

    def _run(self, builder: Builder) -> Timing:
        timing = builder.cold()
        progress(f"  {builder.name}: {timing.wall_s:.2f} s")
        return timing

    def _median_cold(self, builder: Builder) -> Timing:
        return median([self._run(builder) for _ in range(self._options.runs)])

    def _ensure_built(self, builder: Builder) -> None:
        if not builder.site.exists():
            builder.cold()

    def _query(self, row: str, builder: Builder) -> None:
        self._ensure_built(builder)
        sizes = [reader.first_query_kb(builder.site, query) for query in _QUERIES]
        self._cells[row][builder.name] = f"{statistics.median(sizes):.0f} KB (at most {max(sizes):.0f})"

    def _time(self, row: str, builder: Builder, timing: Timing) -> None:
        ratio = self._against_material(timing.wall_s) if builder.name == self._ours.name else ""
        self._cells[row][builder.name] = f"{timing.wall_s:.2f} s ({timing.cpu_s:.2f} CPU){ratio}"

    def _against_material(self, wall_s: float) -> str:
        material = self._cold.get(self._peers[0].name) if self._peers else None
        return f", **{material.wall_s / wall_s:.1f}×**" if material else ""
