"""The JSON that Claude Code sends to a hook, and the JSON that it expects back."""

import os
from typing import Any

from oxflow_hooks.agents.claude import AGENT, LOCAL_SETTINGS, SETTINGS
from oxflow_hooks.agents.protocol import PROGRAM
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Edit, Event, Reply, new_event


def read_event(name: str, payload: dict[str, Any]) -> Event:
    # `cwd` follows the agent's `cd`, perhaps into the docs repo.
    project = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd")
    session, transcript = payload.get("session_id"), payload.get("transcript_path")
    event = new_event(name, AGENT.name, payload, session, project, transcript, os.environ.get("CLAUDE_PID", ""))
    given = event.arguments
    path = given.get("file_path") or given.get("notebook_path")
    files = (event.project / event.text("cwd") / path,) if isinstance(path, str) else ()
    many = given.get("edits")
    parts = [part for part in many if isinstance(part, dict)] if isinstance(many, list) else [given]
    old = tuple(str(part["old_string"]) for part in parts if "old_string" in part)
    new = [str(part[key]) for part in parts for key in ("new_string", "content", "new_source") if key in part]
    edits = tuple(Edit(file, old, "\n".join(new)) for file in files if new)
    return event._replace(files=files, edits=edits, from_plugin=bool(os.environ.get("CLAUDE_PLUGIN_ROOT")))


def write_reply(event: Event, reply: Reply) -> dict[str, Any] | None:
    specific: dict[str, Any] = {}
    # At Stop, context holds the turn just as `decision: block` does, without being shown as an error.
    if context := reply.hold or reply.context:
        specific["additionalContext"] = context
    if reply.refusal:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    if reply.tool_output is not None:
        specific["updatedToolOutput"] = reply.tool_output
    answer: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event.name, **specific}} if specific else {}
    return answer | {"systemMessage": reply.notice} if reply.notice else answer or None


def should_ignore(event: Event) -> bool:
    # Cursor and other editors also run Claude Code's hooks, with payloads and transcripts of their own.
    renamed = event.text("hook_event_name") not in ("", event.name)
    if renamed or not event.payload.keys().isdisjoint(("cursor_version", "conversation_id", "hookEventName")):
        return True
    # Where both our plugin and the repo's settings hook an event, only the repo's hook acts.
    files = (SETTINGS, LOCAL_SETTINGS) if event.from_plugin else ()
    return any(f"{PROGRAM} run {event.name}" in str(state.read(event.project / file).get("hooks")) for file in files)
