"""The guard's hooks. They redact only what is certainly a secret, since a false match would get in the agent's way."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import Any

from oxflow_brain.secrets import Scrubber
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Event, Reply
from oxflow_hooks.runtime.project import project_at

_MARKER = r"[\[(]REDACTED\b"
_REFUSAL = (
    "{name} holds a secret that you were shown as a [REDACTED:…] marker, and this edit would write a marker into the "
    "file. Make a smaller edit that leaves the secret's line alone, or ask the user to change that line."
)


def on_session_start(event: Event) -> None:
    """Set the shell filter up, in the file that the client runs before each of this chat's commands.

    `CLAUDE_CODE_SHELL_PREFIX` would do it too, but where the program that it names is missing, no command runs.
    """
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if env_file and filter_is_on():
        script = os.fsencode(filter_script(event.project))
        with open(env_file, "a+b") as file:
            file.seek(0)
            if script not in file.read():  # A resumed chat has it already.
                file.write(b"\n" + script)


def filter_is_on() -> bool:
    return os.name == "posix" and not state.switched_off("OXFLOW_SHELL_FILTER")


def filter_script(project: Path) -> str:
    import shlex

    command = shlex.join([sys.executable, "-P", "-m", "oxflow_hooks.guard.shell", str(project)])
    return Path(__file__).with_name("filter.sh").read_text("utf-8").replace("@filter@", command)


def on_post_tool_use(event: Event) -> Reply | None:
    """Replace a tool's output if it holds a secret. The client accepts only the shape that it sent."""
    scrubber = project_at(event.project).scrubber()
    response = event.payload.get("tool_response")
    clean = [_scrub(scrubber, part) for part in response] if isinstance(response, list) else _scrub(scrubber, response)
    if not scrubber.counts:
        return None
    state.log(f"redacted from the output of {event.text('tool_name')}: {dict(scrubber.counts)}")
    return Reply(tool_output=clean)


def on_pre_tool_use(event: Event) -> Reply | None:
    """Refuse an edit that puts a marker where the model could not see the real value."""
    for path, targets, new in (edit for edit in event.edits if "REDACTED" in edit.new):
        from oxflow_brain.support.encoding import decode

        current = decode(path.read_bytes()) if path.is_file() else ""
        replaced = "\n".join(target for target in targets if target in current) if targets else current
        adds_marker = len(re.findall(_MARKER, new)) > len(re.findall(_MARKER, replaced))
        if adds_marker and project_at(event.project).scrubber().find("\n".join([current, *targets])):
            state.log(f"refused {event.text('tool_name')} of {path}: it would write a redaction marker")
            return Reply(refusal=_REFUSAL.format(name=path.name))
    return None


def _scrub(scrubber: Scrubber, part: Any) -> Any:
    # Enough base64 sooner or later spells a token, and a marker would ruin the picture.
    encoded = isinstance(part, dict) and (part.get("type") in ("image", "audio", "pdf") or part.get("isImage"))
    return part if encoded else scrubber.redact_json(part)


HANDLERS = {"SessionStart": on_session_start, "PreToolUse": on_pre_tool_use, "PostToolUse": on_post_tool_use}
