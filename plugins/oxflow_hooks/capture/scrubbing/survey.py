"""The first pass over a chat, which finds what to withhold. A later turn can show that an earlier one was private."""

from __future__ import annotations

import re

from oxflow_brain.secrets.escapes import without_colours
from oxflow_brain.settings import Settings
from oxflow_hooks.agents.protocol import Agent
from oxflow_hooks.agents.turns import ToolCall, ToolResult, Turn
from oxflow_hooks.capture.scrubbing.protected import ProtectedFiles

_OPT_OUT = re.compile(r"/?(?:[\w-]+:)?no-capture(?:\s|$)")
_LINE_NUMBER = re.compile(r"^ *+\d++[\t→]", re.M)
# How grep, diff and head say which file the lines came from.
_SOURCE = re.compile(r"^(?:([^\s:]{1,300}+):|(?:\+\+\+ b|--- a)/(.{1,300})$|==> (.{1,300}) <==$)", re.M)


class Survey:
    """Feed it every turn of the chat, subagents' included."""

    def __init__(self, settings: Settings, agent: Agent) -> None:
        self._side_files_in = agent.storage.side_files_named_in
        self.files = ProtectedFiles(settings)
        self.opted_out = False
        self.cwd = ""
        """Where the chat began."""
        self._calls: dict[str, tuple[str, str]] = {}
        """The file that each tool call named, and its folder."""
        self._withheld: set[str] = set()
        """The ids of tool calls and of turns with a `!` command's output, and the names of side files."""
        self._after_withheld_command = False

    def withholds(self, name: str) -> bool:
        """Whether a tool call, a turn or a side file gave away a protected file."""
        path, cwd = self._calls.get(name, ("", ""))
        return name in self._withheld or bool(path and self.files.covers(path, cwd))

    def feed(self, turn: Turn) -> None:
        self.cwd = self.cwd or turn.cwd
        if _OPT_OUT.match(turn.slash_command) or (turn.prompt.startswith("/") and _OPT_OUT.match(turn.prompt)):
            self.opted_out = True
        for typed in (turn.prompt, turn.slash_command, turn.shell_command):
            self.files.learn_typed(typed)
        for call in turn.calls:
            self._call(call, turn.cwd)
        for result in turn.results:
            self._result(result, *self._calls.get(result.call_id, ("", turn.cwd)))
        self.files.learn_printed(turn.shell_output)
        if turn.shell_command:
            self._after_withheld_command = self.files.named_in(turn.shell_command, turn.cwd)
        if turn.shell_output and (self._after_withheld_command or self._quotes_protected(turn.shell_output, turn.cwd)):
            self._withheld.add(turn.id)
            self.files.learn_values(turn.shell_output, "", whole_file=False)
        self._file(turn.attached_path, turn.cwd, turn.attached_text)

    def _call(self, call: ToolCall, cwd: str) -> None:
        self._calls[call.id] = call.path, cwd
        if call.command and self.files.named_in(call.command, cwd):
            self._withheld.add(call.id)
            self.files.learn_values(call.command, call.command, whole_file=False)
        local = (p.removeprefix("file://") for p in call.places if len(p) < 1000 and not re.match("https?://", p))
        # With a slash, since a search may be given the folder `secrets` itself.
        protected = any(self.files.covers(f"{place}/", cwd) or self.files.covers(place, cwd) for place in local)
        if protected or any(map(self.withholds, self._side_files_in(f"{call.path} {call.command}"))):
            self._withheld.add(call.id)
        self._file(call.path, cwd, call.written)

    def _result(self, result: ToolResult, path: str, cwd: str) -> None:
        call_id, text = result.call_id, without_colours(result.text)
        if path:
            self._file(path, cwd, _LINE_NUMBER.sub("", text))
            self._file(path, cwd, result.before_edit)
        elif text.startswith(("---", "+++")) and self.files.saw("", cwd, text):
            self._withheld.add(call_id)
        if not path:
            self.files.learn_printed(text)
        if not result.is_one_file and self._quotes_protected(text, cwd):
            self._withheld.add(call_id)
        if self.withholds(call_id):
            self.files.learn_values(text, path, whole_file=False)
            self._withheld.update([f"{call_id}.txt", *self._side_files_in(text)])

    def _quotes_protected(self, text: str, cwd: str) -> bool:
        sources = {"".join(groups) for groups in _SOURCE.findall(without_colours(text))}
        return any([self.files.covers(name, cwd) for name in sources if "." in name or "/" in name])  # noqa: C419

    def side_file(self, name: str, text: str) -> None:
        """Check a side file as a whole, since the transcript shows only its start."""
        if self._quotes_protected(text, ""):
            self._withheld.add(name)

    def _file(self, path: str, cwd: str, text: str) -> None:
        if path and text and (self.files.saw(path, cwd, text) or self.files.covers(path, cwd)):
            self.files.learn_values(text, path, whole_file=True)
