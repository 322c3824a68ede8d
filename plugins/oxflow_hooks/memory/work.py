"""The one record of what a chat did: its edits and its shell commands. The recap and the push both rest on it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from oxflow_hooks.agents.turns import ToolCall, ToolResult, Turn

_OPENS_PULL = re.compile(r"\b(?:gh pr|glab mr) (?:create|new)\b|create_(?:pull|merge)_request$")
_PULL_ADDRESS = re.compile(r"https?://\S{1,300}/(?:pull|merge_requests)/([0-9]{1,9})\b")
# What git prints for a new commit: `[feat/x 1a2b3c4] Subject`, or `[main (root-commit) 1a2b3c4] Subject`.
_NEW_COMMIT = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] ", re.M)


@dataclass
class Command:
    text: str
    cwd: str
    start: float
    end: float
    reported: tuple[str, ...] = ()
    """The short hashes of the commits that its output announces."""
    failed: bool = False


class Edit(NamedTuple):
    call: ToolCall
    before: str | None
    """What the file held, where the client recorded that."""


class Work:
    """It holds raw text. `forked_at` is when a fork left its parent, whose work is not this chat's."""

    def __init__(self, turns: Iterable[Turn], forked_at: float | None = None) -> None:
        self.edits: dict[str, list[Edit]] = {}
        """Those that succeeded, by their file's whole path."""
        self.commands: list[Command] = []
        self.pr_number: int | None = None
        """The last pull request that the chat opened."""
        self.cwd = ""
        self._editing: dict[str, tuple[str, ToolCall]] = {}
        self._running: dict[str, Command] = {}
        for turn in turns:
            now = turn.time.timestamp() if turn.time else 0
            if not (forked_at and 0 < now < forked_at):
                self.cwd = self.cwd or turn.cwd
                self._read(turn, now)

    def naming(self, path: str) -> list[str]:
        """The commands that name a file."""
        return [command.text for command in self.commands if posixpath.basename(path) in command.text]

    def _read(self, turn: Turn, now: float) -> None:
        commands = [("", turn.shell_command)]  # The person's own, after `!`, has no id.
        start = turn.started.timestamp() if turn.started else now
        for call in turn.calls:
            if call.is_edit:
                self._editing[call.id] = whole_path(call.path, turn.cwd), call
            elif not call.is_read_only:
                commands.append((call.id, call.name if _OPENS_PULL.search(call.name) else call.command))
        for id_, text in commands:
            if text:
                self._running[id_] = Command(text, turn.cwd, start, now)
                self.commands.append(self._running[id_])
        for result in turn.results:
            self._edited(result)
            self._finish(result.call_id, result.text, now, failed=result.failed)
        if turn.shell_output:
            self._finish("", turn.shell_output, now, failed=False)

    def _edited(self, result: ToolResult) -> None:
        if result.call_id in self._editing and not result.failed:
            path, call = self._editing.pop(result.call_id)
            before = result.before_edit.replace("\r\n", "\n") or ("" if result.created else None)
            self.edits.setdefault(path, []).append(Edit(call, before))

    def _finish(self, id_: str, output: str, now: float, *, failed: bool) -> None:
        if command := self._running.pop(id_, None):
            command.end, command.failed, command.reported = now, failed, tuple(_NEW_COMMIT.findall(output))
            if _OPENS_PULL.search(command.text) and (numbers := _PULL_ADDRESS.findall(output)):
                self.pr_number = int(numbers[-1])


def whole_path(path: str, cwd: str) -> str:
    """With forward slashes, whichever system the chat ran on."""
    path, cwd = os.path.expanduser(path).replace("\\", "/"), cwd.replace("\\", "/")
    return posixpath.normpath(path if path.startswith(cwd[:2]) or path[1:2] == ":" else posixpath.join(cwd, path))
