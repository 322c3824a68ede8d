"""Where Codex keeps its transcripts, which files belong to one chat, and what of them may be archived.

A file is `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`. A rewind goes on in `rollout-TIME-ID_PART.jsonl`, and a fork
under a new id. Neither copies the earlier lines: its first line names the file that has them.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from oxflow_hooks.agents.codex.turns import is_read_call, is_subagent, item_of
from oxflow_hooks.agents.lines import Line, Lines, table_at, text_at

_FOLDERS = ("sessions", "archived_sessions")
_CONVERSATION = (
    *("UserMessage", "AgentMessage", "Plan", "Reasoning", "CommandExecution", "FileChange", "McpToolCall"),
    *("WebSearch", "ImageView", "SubAgentActivity"),
)
# The other fields hold instructions, among them the person's own AGENTS.md, and facts about their account.
_FIELDS = {
    "session_meta": ("id", "session_id", "cwd", "cli_version", "model_provider", "source", "git"),
    "turn_context": ("cwd", "model"),
    "token_usage_record": ("response_id", "model", "usage"),
    "thread_name": ("thread_name",),
}


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def chats() -> list[Path]:
    described = ((path, _meta(path)) for path in _files(home(), "*") if os.access(path, os.R_OK))
    return list({text_at(meta, "id"): path for path, meta in described if meta and not is_subagent(meta)}.values())


def find(session_id: str) -> Path | None:
    named = _files(home(), f"*-{glob.escape(session_id)}*")
    return next((path for path in reversed(named) if _meta(path).get("id") == session_id), None)


def lines_before(transcript: Path) -> Iterator[Line]:
    meta, root = _meta(transcript), _root(transcript)
    parts: list[tuple[Path, object]] = []
    later = meta
    while base := table_at(later, "history_base"):
        found = _files(root, f"*[-_]{glob.escape(text_at(base, 'thread_id'))}")
        if not found or found[0] in (transcript, *(path for path, _ in parts)):
            break
        earlier = _meta(found[0])
        # Turns that were rewound are still this chat's work. What a parent did after a fork is not.
        parts.append((found[0], None if earlier.get("id") == meta.get("id") else base.get("end_ordinal_exclusive")))
        later = earlier
    for path, end in reversed(parts):
        for line in Lines(path).lines():
            if end is not None and line.get("ordinal") == end:
                break
            yield line
    names = Lines(index).lines() if meta and (index := root / "session_index.jsonl").is_file() else ()
    for entry in [entry for entry in names if entry.get("id") == meta.get("id")][-1:]:
        yield {"type": "thread_name", "payload": entry}


def inherited(lines: Iterable[Line], session_id: str) -> int:
    """Those before the first that names the fork's own thread. The older format copies them, with new times."""
    is_fork = False
    for number, payload in enumerate(table_at(line, "payload") for line in lines):
        is_fork |= payload.get("id") == session_id and bool(payload.get("forked_from_id"))
        if payload.get("thread_id") == session_id:
            return number if is_fork else 0
    return 0


def subagent_files(transcript: Path, session_id: str) -> list[Path]:
    found, root = [transcript], _root(transcript)
    for file in found:  # It grows: a subagent may start others.
        items = map(item_of, chain(lines_before(file) if file == transcript else (), Lines(file).lines()))
        for id_ in dict.fromkeys(filter(None, (text_at(item, "agent_thread_id") for item in items))):
            named = _files(root, f"*-{glob.escape(id_)}")
            found += (p for p in named if p not in found and text_at(_meta(p), "session_id") == session_id)
    return found[1:]


def side_files(transcript: Path) -> list[Path]:
    return []


def side_files_named_in(text: str) -> list[str]:
    return []


def notes_folder(repo: Path) -> Path:
    return home() / "memories"


def archived(line: Line) -> Line:
    kind, payload = text_at(line, "type"), table_at(line, "payload")
    envelope: Line = {key: line[key] for key in ("timestamp", "ordinal", "type") if key in line}
    if kind in _FIELDS:
        return envelope | {"payload": {key: payload[key] for key in _FIELDS[kind] if key in payload}}
    is_item = kind == "event_msg" and item_of(line).get("type") in _CONVERSATION
    is_said = is_item or is_read_call(line) or payload.get("type") == "verified_answer"
    return envelope | {"payload": payload} if is_said else envelope


def _root(transcript: Path) -> Path:
    """The Codex folder that holds a transcript. For a copy that lies elsewhere, its own folder."""
    return next((folder.parent for folder in transcript.parents[:4] if folder.name in _FOLDERS), transcript.parent)


def _files(root: Path, pattern: str) -> list[Path]:
    """The oldest first. The names hold local time, but the last id in each begins with the moment it was made."""
    places = ("", "sessions/*/*/*/", "archived_sessions/")
    found = (path for place in places for path in root.glob(f"{place}rollout{pattern}.jsonl"))
    return sorted(found, key=lambda path: path.stem[-36:])


def _meta(path: Path) -> Line:
    first = next(Lines(path).lines(), {})
    return table_at(first, "payload") if first.get("type") == "session_meta" else {}
