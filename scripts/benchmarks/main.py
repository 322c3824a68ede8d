"""The command line of `scripts/bench`. Tables go to stdout, and progress to stderr."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
import peers
import psutil
from builds import Builds, Options
from measure import PROJECT, progress

CORPUS_PARTS = ("cold", "edit", "fresh", "commands", "serve", "memory", "query")
HEADLINE_PARTS = ("cold", "edit", "serve", "real", "large", "hooks")
BUILD_PARTS = (*CORPUS_PARTS, "real", "locked", "history", "mirrors", "growth", "large")
PARTS = (*BUILD_PARTS, "commits", "scrubber", "hooks")
COUNT = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(("corpus", "headline", *PARTS)))
@click.option("--sessions", default=2000, type=COUNT, help="Recaps in the corpus.")
@click.option("--large", default=20000, type=COUNT, help="Recaps in the `large` part.")
@click.option("--mirrors", default=200, type=COUNT, help="Chat mirrors, of about 1 MB each, in the `mirrors` part.")
@click.option("--runs", default=3, type=COUNT, help="Each time is the median of this many runs.")
@click.option("--saves", default=100, type=click.IntRange(min=5), help="Saves in the `serve` part.")
@click.option("--peers/--no-peers", default=True, help="Run Material, Zensical and Hugo too.")
@click.option("--large-peers", is_flag=True, help="Run them in the `large` part as well, for about 15 minutes more.")
def main(parts: tuple[str, ...], **values: Any) -> None:
    """Measure the named parts, or all of them. `corpus` stands for the parts up to `query`, which make the first table.

    `headline` measures the main figures in about seven minutes, with Material as the only peer and 30 saves at most.

    Ratios to Material need the part `cold`. Use a quiet machine; `query` needs Chromium.
    """
    options = Options(**values, only_material="headline" in parts)
    if "headline" in parts:
        parts, options = parts + HEADLINE_PARTS, options._replace(saves=min(options.saves, 30))
    parts = (parts or PARTS) + CORPUS_PARTS * ("corpus" in parts)
    print(f"{_machine()}\n", flush=True)
    if chosen := [part for part in BUILD_PARTS if part in parts]:
        with tempfile.TemporaryDirectory(prefix="oxflow-bench-") as scratch:
            builds = Builds(Path(scratch), options)
            try:
                for part in chosen:
                    progress(f"Measuring: {part}")
                    getattr(builds, part)()
            finally:  # A part that fails does not cost the figures before it.
                print(f"{builds.tables()}\n\nTimes are medians of {options.runs}.", end=" ")
                print("A bold figure is how many times as fast as Material's cold build.\n", flush=True)
    if "commits" in parts:
        _script("commits.py", "--sessions", str(options.sessions), "--runs", str(options.runs))
    if "scrubber" in parts:
        peers.from_pypi("detect-secrets")
        _script("scrubber.py")
    if "hooks" in parts:
        _script("hooks.py", "--sessions", str(options.sessions))


def _script(name: str, *arguments: str) -> None:
    progress(f"Measuring: {name}")
    subprocess.run([sys.executable, Path(__file__).with_name(name), *arguments], cwd=PROJECT, check=True)
    print(flush=True)


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else []
    return (
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}; Python {platform.python_version()}, "
        f"MkDocs {version('mkdocs')}, oxflow-wiki {version('oxflow-wiki')}."
    )


if __name__ == "__main__":
    main(prog_name="scripts/bench")
