"""Rewrites raw transcript lines. It knows where a line keeps text, copies and media; its caller says what must go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from oxflow_hooks.agents.lines import Line, blocks, table_at, text_at, write_lines
from oxflow_hooks.agents.protocol import Agent
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.private_spans import cut_spans

WITHHELD = "[withheld: from a secret or private file]"

_CALL_KEYS = ("tool_use_id", "toolUseId", "toolUseID", "parentToolUseID", "sourceToolUseID")
# What holds a transcript together. These are redacted like any text, but never withheld.
_STRUCTURE = frozenset(
    {"type", "subtype", "role", "id", "name", "uuid", "parentUuid", "sessionId", "agentId", "timestamp", "model"}
    | {"cwd", "gitBranch", "version", "userType", *_CALL_KEYS}
)
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "filename", "path")
_MEDIA = ("image", "document", "audio", "video", "pdf", "redacted_thinking")
_OPAQUE_KEYS = ("base64", "blob", "signature")
_DEEPEST = 100


@dataclass
class Redactor:
    agent: Agent
    clean: Callable[[str, str, bool], str]  # Given a text, its field's name, and whether that field is structure.
    withholds: Callable[[str], bool]  # Given the id of a tool call or a turn, or a side file's name.
    is_protected: Callable[[str, str], bool]  # Given a path and the folder that it is relative to.
    dropped: Counter[str]  # Counts what is removed, by kind.
    _hidden_reply: str = ""
    _cwd: str = ""

    def copy(self, source: Path, length: int, target: Path) -> Path:
        """Write a redacted copy of a transcript's first `length` turns, and of the file that describes a subagent."""
        write_lines(target, map(self.redact, islice(Transcript(source).lines(), length)))
        if about := state.read(source.with_suffix(".meta.json")):
            write_lines(target.with_suffix(".meta.json"), [self.redact(about)])
        return target

    def side_file(self, session_id: str, name: str, text: str, truncated: bool) -> Line:
        """A line of our own type, which lets the archive keep a side file within the transcript."""
        about = {"type": "side-file", "sessionId": session_id, "name": name, "truncated": truncated}
        return self.redact(about | {"content": WITHHELD if self.withholds(name) else text})

    def redact(self, line: Line) -> Line:
        self._cwd = text_at(line, "cwd")
        line = self.agent.storage.archived(line)
        results = blocks(table_at(line, "message").get("content"), "tool_result")
        if any(self.withholds(text_at(result, "tool_use_id")) for result in results):
            line = {key: _blank(value, key) if key != "message" else value for key, value in line.items()}
            line["toolUseResult"] = WITHHELD
        if self.withholds(text_at(line, "uuid")) and "<bash-stdout>" in str(line.get("message")):
            line["message"] = {"role": "user", "content": f"<bash-stdout>{WITHHELD}</bash-stdout>"}
        self._extend_open_span(line)
        return dict(self._value(line, "", 0))

    def _value(self, value: Any, key: str, depth: int, in_arguments: bool = False) -> Any:
        """In a tool call's arguments the model chose every name and number, so none of it is structure."""
        if isinstance(value, str):
            is_structure = key in _STRUCTURE and not in_arguments
            return "" if key in _OPAQUE_KEYS and " " not in value else self.clean(value, key, is_structure)
        if depth > _DEEPEST:
            return None
        if isinstance(value, dict):
            inside = in_arguments or key == "input"
            return {
                self.clean(name, "name", not in_arguments): self._value(item, name, depth + 1, inside)
                for name, item in self._without_attachments(value).items()
            }
        if in_arguments and type(value) in (int, float):
            return value if (clean := self.clean(str(value), "", False)) == str(value) else clean
        if not isinstance(value, list):
            return value
        if len(value) > 1 and all(isinstance(item, str) and "\n" not in item for item in value):
            return self.clean("\n".join(value), "", False).split("\n")  # In a patch, a secret can span several items.
        return [self._value(item, key, depth + 1, in_arguments) for item in value]

    def _without_attachments(self, table: Line) -> Line:
        kind = table.get("type")
        if kind in _MEDIA and not table.keys().isdisjoint(("source", "data", "file")):
            self.dropped["attachment"] += 1
            return {"type": "text", "text": f"[{kind} removed]"}
        if table.get("isImage") is True:
            self.dropped["attachment"] += 1
            return table | {"stdout": "[image removed]", "isImage": False}
        calls = [text_at(table, key) for key in _CALL_KEYS if key in table]
        if kind == "tool_use" and text_at(table, "name") in _EDIT_TOOLS:
            calls.append(text_at(table, "id"))
        paths = [path for key in _PATH_KEYS if key in table and (path := text_at(table, key))]
        if any(map(self.withholds, calls)) or any(self.is_protected(p, self._cwd) for p in paths):
            self.dropped["withheld"] += kind == "tool_result"
            return dict(_blank(table, ""))
        return table

    def _extend_open_span(self, line: Line) -> None:
        """An unclosed `<private>` hides the rest of its message, which may go on in later blocks and lines."""
        message = table_at(line, "message")
        texts = list(blocks(message.get("content"), "text"))
        if self._hidden_reply and message.get("id") == self._hidden_reply:
            for block in texts:
                block["text"] = ""
        for index, block in enumerate(texts):
            if cut_spans(text_at(block, "text")).unclosed:
                block["text"] = "\n\n".join(text_at(later, "text") for later in texts[index:])
                for later in texts[index + 1 :]:
                    later["text"] = ""
                self._hidden_reply = text_at(message, "id") if cut_spans(block["text"]).unclosed else ""
                return


def _blank(value: Any, key: str, depth: int = 0) -> Any:
    """The same shape, with only ids and paths left in it."""
    if isinstance(value, str):
        return value if key in _STRUCTURE or key in _PATH_KEYS else WITHHELD
    if depth > _DEEPEST:
        return None
    if isinstance(value, list):
        return [_blank(item, key, depth + 1) for item in value[:1]]
    return {name: _blank(item, name, depth + 1) for name, item in value.items()} if isinstance(value, dict) else value
