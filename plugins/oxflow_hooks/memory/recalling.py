"""Tells the agent what bears on a prompt, and on a file when it first opens or edits it.

This runs after every tool call, so it imports the brain only once it knows that there may be something to say.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from oxflow_brain.support.text import spellings
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Event, Reply
from oxflow_hooks.runtime.project import Project

_READERS = {"cat", "sed", "head", "tail", "nl", "less", "bat", "awk", "Get-Content"}
_MOST_WORDS = 60


def handle(event: Event, project: Project) -> Reply | None:
    if not event.session_id:  # With no id we could not keep from saying the same thing again.
        return None
    if event.name == "UserPromptSubmit":
        return _tell(event, project, event.text("prompt"), [])
    if not (opened := _opened(event, project)):
        return None
    try:
        with open(f"{project.snapshot}.paths", "rb") as file:
            known = file.read()
    except OSError:  # No snapshot yet. Asking for it once has it made.
        return _tell(event, project, "", []) if state.is_first(_mark(event, "no snapshot")) else None
    led = (path for path in opened if any(os.fsencode(f"\n{key}\n") in known for key in spellings(path)))
    files = [path for path in led if not _mark(event, path).exists()]
    return _tell(event, project, "", files) if files else None


def _tell(event: Event, project: Project, prompt: str, files: list[str]) -> Reply | None:
    from oxflow_brain.settings import load_settings
    from oxflow_hooks.memory import snapshots

    settings = load_settings(near=event.project)
    if not (snapshot := snapshots.without_waiting(settings, project.snapshot)):
        return None
    from oxflow_brain.queries.recall import as_text

    notes = [note for note in snapshot.recall(prompt, files) if state.is_first(_mark(event, note.name))]
    for path in () if snapshot.changed else files:  # Otherwise the next snapshot may know more.
        _mark(event, path).touch()
    return Reply(context=as_text(notes, settings.homes)) if notes else None


def _opened(event: Event, project: Project) -> list[str]:
    """By their paths from the code repo. Agents also read files with the shell."""
    paths = list(event.files)
    if not paths and isinstance(command := event.arguments.get("command"), str):
        words = re.findall(r"[^\s'\";&|<>()]+", command[:2000])[:_MOST_WORDS]
        named = () if _READERS.isdisjoint(words) else (event.project / event.text("cwd") / word for word in words)
        paths = list(filter(os.path.isfile, named))
    real = (Path(os.path.realpath(path)) for path in paths)
    return [path.relative_to(project.repo).as_posix() for path in real if path.is_relative_to(project.repo)]


def _mark(event: Event, name: str) -> Path:
    """A subagent has not seen what its chat was told."""
    return state.folder("told", event.session_id) / state.key(ascii((event.text("agent_id"), name)))
