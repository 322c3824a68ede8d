"""Any agent's transcript, read as turns."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice, tee
from pathlib import Path

from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git
from oxflow_hooks.agents.lines import Line, Lines
from oxflow_hooks.agents.protocol import Agent
from oxflow_hooks.agents.registry import CAPTURED, DEFAULT
from oxflow_hooks.agents.turns import Turn
from oxflow_hooks.runtime import queue
from oxflow_hooks.runtime.events import safe_id

_OPENING_LINES = 200
_INSTANT = 0.0005  # Transcripts count milliseconds.
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Transcript(Lines):
    def __init__(self, path: Path, offset: int = 0, agent: Agent | None = None) -> None:
        super().__init__(path, offset)
        self.agent = agent or agent_of(path)

    def lines(self) -> Iterator[Line]:
        if self.agent.is_captured and not self.offset:
            yield from self.agent.storage.lines_before(self.path)
        yield from super().lines()

    def __iter__(self) -> Iterator[Turn]:
        return self.agent.turns.read(self.lines())

    def with_lines(self) -> Iterator[tuple[Turn, Line]]:
        lines, again = tee(self.lines())
        return zip(self.agent.turns.read(lines), again, strict=True)

    def standing(self) -> Iterator[Turn]:
        """The whole chat without the turns that the person took back. What those turns did to files may remain."""
        first, second = (Transcript(self.path, agent=self.agent).lines() for _ in range(2))
        gone = self.agent.turns.rewound(first)
        return self.agent.turns.read(line for number, line in enumerate(second) if number not in gone)


def agent_of(path: Path) -> Agent:
    """The agent that knows the file's first line. So a copy may lie anywhere, under any name."""
    first = [*islice(Lines(path).lines(), 1)]
    return next((agent for agent in CAPTURED.values() for turn in agent.turns.read(first) if turn.is_known), DEFAULT)


def _opening(path: Path) -> Iterator[Turn]:
    """Of this file alone: a fork's earlier lines are its parent's."""
    return agent_of(path).turns.read(islice(Lines(path).lines(), _OPENING_LINES))


def is_foreign(transcript: Path) -> bool:
    """Whether it has records and we know none of them, as with another client's transcript."""
    return any(Transcript(transcript)) and not any(turn.is_known for turn in Transcript(transcript))


def starting_folder(path: Path) -> str:
    """The folder in which a chat began, else ""."""
    return next((turn.cwd for turn in _opening(path) if turn.cwd), "")


def session_id_of(path: Path) -> str:
    opening = () if _UUID.fullmatch(path.stem) else _opening(path)
    return safe_id(next((turn.session_id for turn in opening if turn.session_id), path.stem))


def forked_at(path: Path, session_id: str) -> float | None:
    """When a fork left its parent. If no hook saw that, the transcript tells, and it is noted as a hook would have."""
    if not queue.forked_at(session_id):
        chat = Transcript(path)
        inherited = islice(Transcript(path), chat.agent.storage.inherited(chat.lines(), session_id))
        if times := [turn.time.timestamp() for turn in inherited if turn.time and (turn.is_message or turn.usage)]:
            queue.note_fork(session_id, max(times) + _INSTANT)
    return queue.forked_at(session_id)


def find_transcript(session_id: str) -> Path | None:
    return next(filter(None, (agent.storage.find(session_id) for agent in CAPTURED.values())), None)


def transcript_named(name: str) -> Path:
    """By its file or its session id."""
    if Path(name).is_file():
        turns = Transcript(Path(name))
        if not any(turns) and turns.broken:
            raise UsageError(f"{name} is no transcript: none of its lines is a JSON object in UTF-8.")
        return Path(name).resolve()
    if name and "/" not in name:
        job = queue.get(queue.RUNNING, name)
        if found := Path(job.transcript) if job else find_transcript(name):
            return found
    raise UsageError(f"There is no transcript {name}. Give a .jsonl file or a session id, or a folder to `backfill`.")


def chats_in(folder: Path, pattern: str = "*.jsonl") -> list[Path]:
    """The main transcripts in a folder, without subagents' files. Of a chat in several files, the last."""
    files = (path for path in sorted(folder.glob(pattern)) if path.is_file() and not path.name.startswith("agent-"))
    chats: dict[object, Path] = {}
    for path in files:
        if not os.access(path, os.R_OK):
            chats[path] = path  # So that `backfill` says why it is skipped.
        elif not next(_opening(path), Turn()).in_subagent:
            chats[session_id_of(path)] = path
    return list(chats.values())


def chats_of(repo: Path, projects: Path | None) -> list[Path]:
    """Among all projects' chats, those that began in the repo, in a folder of it, or in one of its worktrees."""
    listing = ask_git(repo, "worktree", "list", "--porcelain") or ""
    roots = {repo, *(Path(line[9:]) for line in listing.split("\n") if line.startswith("worktree "))}
    if projects:
        found = chats_in(projects, "*/**/*.jsonl")
    else:
        found = [path for agent in CAPTURED.values() for path in agent.storage.chats() if path.is_file()]
    # A folder's name cannot tell: `app-admin` and `app/admin` both give `app-admin`.
    return [p for p in found if os.access(p, os.R_OK) and any(map(Path(starting_folder(p)).is_relative_to, roots))]
