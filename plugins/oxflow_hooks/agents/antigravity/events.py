"""The JSON that Antigravity sends to a hook, and the JSON that it expects back."""

from typing import Any

from oxflow_hooks.agents.antigravity import AGENT
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Event, Reply, new_event


def read_event(name: str, payload: dict[str, Any]) -> Event:
    from urllib.parse import unquote

    # It has no start event of its own, but one before every call to the model.
    name = "SessionStart" if name == "PreInvocation" else name
    folders = payload.get("workspacePaths")
    project = folders[0] if isinstance(folders, list) and folders else None
    if isinstance(project, str) and project.startswith("file://"):
        project = unquote(project.removeprefix("file://"))
    session, transcript = payload.get("conversationId"), payload.get("transcriptPath")
    return new_event(name, AGENT.name, payload, session, project, transcript)


def write_reply(event: Event, reply: Reply) -> dict[str, Any]:
    if reply.hold:
        return {"decision": "continue", "reason": reply.hold}
    message = "\n\n".join(filter(None, (reply.context, reply.notice)))
    return {"injectSteps": [{"systemMessage": {"systemMessage": message}}]} if message else {}


def should_ignore(event: Event) -> bool:
    """A chat starts only at its first call to the model, and a turn ends only when the agent is idle."""
    if event.name != "SessionStart":
        return event.payload.get("fullyIdle") is not True
    return bool(event.session_id) and not state.is_first(state.folder("greeted") / event.session_id)
