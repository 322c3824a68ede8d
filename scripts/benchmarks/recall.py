"""How often `recall` gives a decision that a task needed, and how often it speaks when it should not."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

from oxflow_brain import snapshot
from oxflow_brain.queries.recall import Note
from oxflow_brain.settings import load_settings
from oxflow_brain.support.git import git

SMALL_TALK = Path(__file__).with_name("small_talk.txt")
COLUMNS = ("Tasks", "Hits", "Hits by words alone", "Off-topic prompts", "Given a note")


@click.command()
@click.argument("histories", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(histories: Path, questions: Path) -> None:
    """Replay each history, and ask before each task's commit.

    HISTORIES has JSON Lines files, and a `replay.py` that makes a repo of one and prints its tasks. Each line of
    QUESTIONS has a `question` from another field. Those and the small talk are asked at a history's end.
    """
    off_topic = [json.loads(line)["question"] for line in questions.read_text("utf-8").splitlines()]
    off_topic += SMALL_TALK.read_text("utf-8").splitlines()[1:]
    print(f"| History | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    total: Counter[str] = Counter()
    for history in sorted(histories.glob("*.jsonl")):
        with tempfile.TemporaryDirectory(prefix="oxflow-bench-") as folder:
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
            counts = measure(history, Path(folder, "repo"), off_topic)
        print(row(history.stem, counts), flush=True)
        total += counts
    print(row("All", total))


def measure(history: Path, repo: Path, off_topic: list[str]) -> Counter[str]:
    listed = subprocess.check_output([sys.executable, history.with_name("replay.py"), history, repo], text=True)
    tags = dict(line.split() for line in git(repo, "tag", "--format=%(refname:short) %(objectname)").splitlines())
    git(repo, "tag", "--delete", *tags)  # So that nothing sees the future.
    counts: Counter[str] = Counter()
    for task in map(json.loads, listed.splitlines()):
        git(repo, "reset", "--hard", tags[task["at"]])
        saved = snapshot.current(load_settings(repo), {})
        counts["Tasks"] += 1
        counts["Hits"] += is_hit(saved.recall(task["task"], task["files"]), task["decisions"])
        counts["Hits by words alone"] += is_hit(saved.recall(task["task"], []), task["decisions"])
    counts["Off-topic prompts"] = len(off_topic)
    counts["Given a note"] = sum(bool(saved.recall(prompt, [])) for prompt in off_topic)
    return counts


def is_hit(notes: list[Note], wanted: list[int]) -> bool:
    return any(Path(note.entry.record.source or "").name[:4] == f"{n:04}" for note in notes for n in wanted)


def row(name: str, counts: Counter[str]) -> str:
    wholes = (0, counts["Tasks"], counts["Tasks"], 0, counts["Off-topic prompts"])
    shares = (
        f" ({counts[column] / whole:.1%})" if whole else "" for column, whole in zip(COLUMNS, wholes, strict=True)
    )
    return f"| {name} | {' | '.join(f'{counts[c]}{share}' for c, share in zip(COLUMNS, shares, strict=True))} |"


if __name__ == "__main__":
    main()
