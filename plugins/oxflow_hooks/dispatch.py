"""Runs one hook: reads the event, calls its handlers, prints their answer. Nothing here may fail a chat.

A hook runs on every tool call, so capture and memory are imported only for the events that they handle.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial

from oxflow_hooks.agents.registry import AGENTS, CAPTURED
from oxflow_hooks.guard import hooks as guard
from oxflow_hooks.memory import recalling
from oxflow_hooks.runtime import consent, state
from oxflow_hooks.runtime.events import EVENTS, Event, Reply, join
from oxflow_hooks.runtime.project import Project, project_at

_WORD = r"(?>(?:\"[^\"]*+\"|'[^']*+'|[^\s\"';&|]++)+)"
_PUSH = (
    rf"(?m)(?:^|[;&|(])[ \t]*+(?>(?:(?:\w++={_WORD}|then|do|time|command|env|timeout \w++) ++){{0,8}})"
    rf"(?:git(?>(?: ++(?:-[Cc] ++{_WORD}|--{_WORD})){{0,8}}) ++push|gh ++pr ++create)(?![\w-])"
)
_NOT_JOINED = (
    "oxflow: your chats here are not captured. To share them with your team, run `oxflow-hooks install`. "
    "To stop seeing this, run `oxflow-hooks uninstall`."
)


def run(name: str, agent_name: str) -> None:
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if agent_name not in AGENTS or not isinstance(payload, dict):
            raise ValueError(f"expected a JSON object from one of {', '.join(AGENTS)}")
        events = AGENTS[agent_name].events
        event = events.read_event(name, payload)
        # Whatever else reached stdout would spoil the answer.
        with redirect_stdout(sys.stderr):
            answer = events.write_reply(event, _answer(event))
        if answer is not None:
            # Unbuffered, so that a client that has gone away fails here, and not as Python exits.
            with open(sys.stdout.fileno(), "wb", closefd=False) as out:
                out.write(json.dumps(answer).encode() + b"\n")
    except (Exception, KeyboardInterrupt) as error:
        _log_failure(f"{name} from {agent_name}", error)


def is_push(command: str) -> bool:
    """Whether a command line pushes or opens a pull request."""
    return ("push" in command or "create" in command) and re.search(_PUSH, command) is not None


def _answer(event: Event) -> Reply:
    if event.name not in EVENTS:
        state.log(f"{event.name}: no such hook, so nothing was done")
        return Reply()
    if AGENTS[event.agent].events.should_ignore(event):
        return Reply()
    project = project_at(event.project)
    if consent.is_withdrawn(project):
        return Reply()
    replies = []
    if event.agent in CAPTURED and event.name in guard.HANDLERS:
        replies.append(_call(guard.HANDLERS[event.name], event))
    pushed = event.name == "PostToolUse" and is_push(str(event.arguments.get("command", "")))
    if pushed or event.name not in ("UserPromptSubmit", "PreToolUse", "PostToolUse"):
        replies += _share_knowledge(event, project)
    if event.name in ("UserPromptSubmit", "PostToolUse") and not project.problem and _has_docs(event, project):
        replies.append(_call(partial(recalling.handle, project=project), event))
    return join(replies)


def _share_knowledge(event: Event, project: Project) -> Iterator[Reply]:
    """Someone who has not run `install` is told what the team knows, but nothing of theirs is recorded."""
    has_docs = _has_docs(event, project)
    records = has_docs and consent.is_given(project)
    if records and event.agent in CAPTURED:
        yield _call(_capture, event)
    if event.name == "SessionStart":
        yield Reply(notice=_notice(project, records))
    if (event.name == "SessionStart" and has_docs) or (event.name == "Stop" and records):
        yield _call(_memory, event)


def _has_docs(event: Event, project: Project) -> bool:
    """A plugin follows its user into every repo, also into those that have no docs."""
    return os.path.isdir(project.docs_root) and (project.has_settings or not event.from_plugin)


def _notice(project: Project, records: bool) -> str:
    """What stands between this chat and a recap, and the fix, in one line."""
    if project.problem:
        state.log(f"SessionStart: {project.problem}")
        return f"oxflow: {project.problem}"
    if not os.path.isdir(project.docs_root):
        return (
            f"oxflow: your chats here are not captured, since there is no docs repo at {project.docs_root}. "
            "To share them with your team, run `oxflow-hooks install`."
        )
    return "" if records else _NOT_JOINED


def _call(handler: Callable[[Event], Reply | None], event: Event) -> Reply:
    try:
        return handler(event) or Reply()
    except (Exception, SystemExit) as error:
        _log_failure(event.name, error)
        return Reply()


def _capture(event: Event) -> Reply | None:
    from oxflow_hooks.capture import hooks

    return hooks.handle(event)


def _memory(event: Event) -> Reply | None:
    if event.name == "Stop":
        from oxflow_hooks.memory.keeper import on_stop as handle
    else:
        from oxflow_hooks.memory.context import on_session_start as handle
    return handle(event)


def _log_failure(what: str, error: BaseException) -> None:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    state.log(f"{what} failed: {type(error).__name__}: {error} ({os.path.basename(frame.filename)}:{frame.lineno})")
