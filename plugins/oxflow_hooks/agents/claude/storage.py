"""Where Claude Code keeps its transcripts, which files belong to one chat, and what of them may be archived."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from oxflow_brain.support.git import ask_git
from oxflow_brain.support.worktrees import main_checkout
from oxflow_hooks.agents.claude import LOCAL_SETTINGS
from oxflow_hooks.agents.lines import Line, Lines, table_at, text_at
from oxflow_hooks.runtime import state

_SIDE_FILE = re.compile(r"tool-results[/\\]([\w.-]+\.txt)|tasks[/\\]([\w.-]+\.output)")
# The client's copies of prompts, calls and output. They do not name their source, so they cannot be checked.
_COPIES = ("api-request", "last-prompt", "call-started", "progress", "queue-operation")
# Other attachments hold such things as the developer's own instructions, their notes and what their editor shows.
_CONVERSATION = ("queued_command", "file")
_ENVELOPE = ("type", "uuid", "parentUuid", "sessionId", "agentId", "isSidechain", "timestamp", "cwd", "gitBranch")


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def project_folder(cwd: Path) -> Path:
    """The folder of the chats that began in `cwd`."""
    return home() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))


def chats() -> list[Path]:
    return sorted(path for path in home().glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))


def find(session_id: str) -> Path | None:
    return next(home().glob(f"projects/*/{glob.escape(session_id)}.jsonl"), None)


def lines_before(transcript: Path) -> Iterator[Line]:
    return iter(())


def inherited(lines: Iterable[Line], session_id: str) -> int:
    """`/branch` marks each line that it copies.

    `--fork-session` gives them the `promptId` of its own first turn, while each prompt keeps its `turnPromptId`.
    """
    count, is_copying = 0, False
    for number, line in enumerate(lines, 1):
        if "forkedFrom" in line:
            count = number
        elif (turn_id := line.get("turnPromptId")) and turn_id == line.get("promptId"):
            break
        elif turn_id or is_copying:
            count, is_copying = number, True
    return count


def subagent_files(transcript: Path, session_id: str) -> list[Path]:
    """Version 2.0 put them beside the main transcript."""
    beside = [
        path
        for path in transcript.parent.glob("agent-*.jsonl")
        if any(line.get("sessionId") == session_id for line in islice(Lines(path).lines(), 10))
    ]
    below = (transcript.with_suffix("") / "subagents").rglob("*.jsonl")
    return sorted(path for path in (*beside, *below) if path != transcript)


def side_files(transcript: Path) -> list[Path]:
    return sorted((transcript.with_suffix("") / "tool-results").glob("*.txt"))


def side_files_named_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _SIDE_FILE.findall(text)]


def notes_folder(repo: Path) -> Path:
    for file in (repo / LOCAL_SETTINGS, home() / "settings.json"):
        if isinstance(moved := state.read(file).get("autoMemoryDirectory"), str):
            return Path(moved).expanduser()
    # Worktrees share the memory of their main checkout.
    return project_folder(main_checkout(Path(ask_git(repo, "rev-parse", "--show-toplevel") or repo))) / "memory"


def archived(line: Line) -> Line:
    attachment = table_at(line, "attachment")
    if text_at(line, "type").startswith(_COPIES) or (attachment and attachment.get("type") not in _CONVERSATION):
        kind = {"attachment": {"type": attachment["type"]}} if "type" in attachment else {}
        return {key: line[key] for key in _ENVELOPE if key in line} | kind
    return {key: value for key, value in line.items() if key != "rendered"}  # One more copy, of `attachment`.
