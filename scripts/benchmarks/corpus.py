"""The invented repos that the benchmark builds: plain, with git history, and with chat mirrors."""

from __future__ import annotations

import datetime as dt
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import PROJECT

_TRACKER = "implementation-artifacts/sprint-status.yaml"
_MIRROR_BYTES = (300_000, 1_700_000)
_YEAR = 365


def generate(root: Path, sessions: int) -> Path:
    subprocess.run([sys.executable, PROJECT / "scripts/gen_brain.py", root, f"--sessions={sessions}"], check=True)
    return root


def recaps(root: Path) -> list[Path]:
    return sorted(root.glob("status/sessions/*.md"))


def edit(root: Path, word: str) -> Path:
    """Change one recap so that its page, the backlinks of ADR-001 and the search index must all show `word`."""
    files = recaps(root)
    recap = files[len(files) // 2]
    recap.write_text(re.sub(r"(?<=# TL;DR\n\n)(See ADR-001 on \w+\. )?", f"See ADR-001 on {word}. ", recap.read_text()))
    return recap


def add_history(root: Path) -> int:
    """Commit each file by itself, over a year in which the tracker changes every working day. Returns the count."""
    commits = sorted(_commits(root), key=lambda commit: commit[0])
    first = dt.datetime.fromisoformat(recaps(root)[0].name[:10]).replace(hour=12, tzinfo=dt.UTC)
    stream = bytearray()
    for day, path, data in commits:
        stamp = int((first + dt.timedelta(days=day)).timestamp())
        stream += f"commit refs/heads/main\ncommitter ada <ada@example.com> {stamp} +0000\ndata 6\nUpdate\n".encode()
        stream += f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
    for arguments in (["init", "-q", "-b", "main"], ["fast-import", "--quiet"], ["reset", "-q"]):
        subprocess.run(["git", "-C", root, *arguments], input=stream, check=True)
    return len(commits)


def add_mirrors(root: Path, count: int) -> float:
    """Give the newest recaps a full chat of a real one's size, in the corpus's words. Returns the total in MB."""
    rng, files, total = random.Random(1), recaps(root), 0
    words = " ".join(path.read_text() for path in files[:200]).split()
    folder = root / "status/sessions/html"
    folder.mkdir()
    for recap in files[-count:]:
        size, page = rng.randint(*_MIRROR_BYTES), bytearray(b"<!doctype html><title>Chat</title>\n")
        while len(page) < size:
            text = " ".join(rng.choices(words, k=60))
            page += f'<div class="message" id="m{len(page)}"><div class="content"><p>{text}</p></div></div>\n'.encode()
        session_id = re.findall(r"^session_id: (\S+)", recap.read_text(), re.M)[0]
        total += (folder / f"{session_id}.html").write_bytes(page)
    return total / 1e6


def _commits(root: Path) -> Iterator[tuple[int, str, bytes]]:
    """The day, path and content of each commit."""
    for folder in sorted({path.parent for path in root.rglob("*.md")}):
        files = sorted(folder.glob("*.md"), key=lambda path: int(re.sub(r"\D", "", path.name[:10]) or 0))
        for number, path in enumerate(files):
            yield number * _YEAR // len(files), path.relative_to(root).as_posix(), path.read_bytes()
    final = (root / _TRACKER).read_text()
    for day in range(_YEAR):
        if day % 7 < 5:
            # More and more lines reach their final status. The comment changes daily, as `last_updated` does.
            reached = final.index("\n", day * len(final) // _YEAR)
            text = final[:reached] + re.sub(r": [\w-]+", ": backlog", final[reached:])
            yield day, _TRACKER, f"# day {day}\n{text}".encode()
    yield _YEAR, _TRACKER, final.encode()
