"""The JSON that Codex sends to a hook, and the JSON that it expects back."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oxflow_hooks.agents.codex import AGENT
from oxflow_hooks.runtime.events import Edit, Event, Reply, new_event

CLIENT_PID = "OXFLOW_CLIENT_PID"
"""Codex does not tell its hooks which process it is, so their command line does."""

_FILE_HEADER = r"(?m)^[ \t]*+\*\*\* (?:Add|Update|Delete) File: (.++)$"
_SCRUBBED = "oxflow: the tool ran. This is its output, with secrets hidden. Do not run it again to see them.\n"


def read_event(name: str, payload: dict[str, Any]) -> Event:
    # A subagent's hooks come with the main chat's id and the subagent's own transcript.
    transcript = None if payload.get("agent_id") else payload.get("transcript_path")
    session, project = payload.get("session_id"), payload.get("cwd")
    event = new_event(name, AGENT.name, payload, session, project, transcript, os.environ.get(CLIENT_PID, ""))
    is_patch = event.text("tool_name") == "apply_patch"
    edits = tuple(_edits(str(event.arguments.get("command")), event.project)) if is_patch else ()
    return event._replace(files=tuple(edit.path for edit in edits), edits=edits)


def write_reply(event: Event, reply: Reply) -> dict[str, Any] | None:
    specific = {"additionalContext": reply.context} if reply.context else {}
    if reply.refusal:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    answer: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event.name, **specific}} if specific else {}
    if reply.hold:
        answer |= {"decision": "block", "reason": reply.hold}
    if (output := reply.tool_output) is not None:  # Only a block's reason takes the place of a tool's output.
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        answer |= {"decision": "block", "reason": _SCRUBBED + text}
    return answer | {"systemMessage": reply.notice} if reply.notice else answer or None


def should_ignore(event: Event) -> bool:
    return False


def _edits(patch: str, folder: Path) -> Iterator[Edit]:
    _, *parts = re.split(_FILE_HEADER, patch)
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        old, new = ([line[1:] for line in body.split("\n") if line.startswith(sign)] for sign in "-+")
        yield Edit(folder / name.strip(), tuple(old) or ("",), "\n".join(new))
