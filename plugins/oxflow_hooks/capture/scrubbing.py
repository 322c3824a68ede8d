"""Makes the scrubbed copy of a chat. The summary, the mirror and the archive are made from nothing else."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from oxflow_brain.secrets import Scrubber
from oxflow_brain.secrets.broad import commit_lookup
from oxflow_brain.settings import Settings
from oxflow_hooks.agents.lines import Line, Lines, write_lines
from oxflow_hooks.agents.transcript import Transcript, agent_of, forked_at, starting_folder
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.privacy.files import OPENING, cut_spans
from oxflow_hooks.privacy.survey import Survey
from oxflow_hooks.privacy.words import masked

WITHHELD = "[withheld: from a secret or private file]"

_LONGEST_SIDE_FILE, _DEEPEST = 8_000_000, 100
_DATA_URL = re.compile(r"data:[\w.+/-]{1,80}+;base64,[A-Za-z0-9+/=]{16,}+")
# What holds a transcript together. It loses secrets like any text, but is never withheld.
_STRUCTURE = re.compile(
    r"(?:sub)?type|userType|role|name|model|status|version|timestamp|cwd|(?:gitB|b)ranch|(?:uu)?id|\w*(?:_id|I[dD]|Uuid)"
)
# Under these keys a tool or the model chose every name and number, so none of it is structure.
_DATA = ("input", "toolUseResult", "arguments", "result", "changes")
_MEDIA = ("image", "document", "audio", "video", "pdf", "redacted_thinking")
_OPAQUE_KEYS = ("base64", "blob", "signature")
_WRAPPER = re.compile(r"(?:<bash-\w+>)?")  # It tells a command's output from a prompt.

Change = Callable[[str, str], str]
"""Makes a text safe, given the name of the field that holds it."""


class ScrubbedChat:
    """Writes the copies to `folder`."""

    def __init__(self, settings: Settings, transcript: Path, session_id: str, folder: Path) -> None:
        self.agent, self._session_id = agent_of(transcript), session_id
        sources = [transcript, *self.agent.storage.subagent_files(transcript, session_id)]
        self.survey = Survey(settings, sources, self.agent)
        ran_in = filter(os.path.isdir, [starting_folder(transcript)])
        is_commit = commit_lookup(settings.repo, *map(Path, ran_in))
        self._scrubber = Scrubber(settings.privacy.patterns, settings.privacy.allow, broad=True, is_commit=is_commit)
        self.counts: Counter[str] = self._scrubber.counts
        """What was removed, and the lines that were damaged or unknown."""
        self._is_open = False
        copies = [write_lines(folder / f"{n}.jsonl", self._lines(source)) for n, source in enumerate(sources)]
        self.main, *self.subagents = copies
        self.facts = Facts(self.main, self.subagents, forked_at(transcript, session_id))
        side_files = self.agent.storage.side_files(transcript)
        self._side_files = write_lines(folder / "side.jsonl", map(self._side, side_files))

    def clean(self, text: str, key: str = "") -> str:
        """Also for what is written about the chat, such as its summary."""
        return self.survey.phrases.dropped_from(self._without_secrets(text, key))

    def archive(self, target: Path) -> Path:
        """All of it as one file. Nobody looks through that, so it also loses each private word."""
        lines = (line for file in (self.main, *self.subagents, self._side_files) for line in Lines(file).lines())
        if private := self.survey.words:
            lines = (_changed(line, lambda text, _: masked(text, private), lambda text, _: text) for line in lines)
        return write_lines(target, lines)

    def _lines(self, source: Path) -> Iterator[Line]:
        raw, withheld = Transcript(source, agent=self.agent), self.survey.withheld
        for (turn, line), number in zip(raw.with_lines(), range(self.survey.lengths.get(source, 0)), strict=False):
            self.counts["unknown-record"] += not turn.is_known
            may_close = self.survey.in_span.get((source, number))
            shown = (turn.id, *(r.call_id for r in turn.results), *(call.id for call in turn.calls if call.is_edit))
            change: Change = self.clean
            if may_close is False:
                change = partial(_instead, "")
            elif not withheld.isdisjoint(filter(None, shown)):
                self.counts["withheld"] += 1
                change = partial(_instead, WITHHELD)
            elif may_close or turn.prompt or turn.reply:
                self._is_open, change = bool(may_close), self._across_blocks
            yield _changed(self.agent.storage.archived(line), change, self._without_secrets, self.clean)
        self.counts.update({"broken-line": raw.broken, "repaired-line": raw.repaired})

    def _across_blocks(self, text: str, key: str) -> str:
        cut = cut_spans(OPENING * self._is_open + text)
        self._is_open = bool(cut.unclosed)
        return self.clean(cut.text, key)

    def _side(self, path: Path) -> Line:
        """A line of our own type, which lets the archive keep a side file within the transcript."""
        with path.open("rb") as file:
            data, truncated = file.read(_LONGEST_SIDE_FILE), bool(file.read(1))
        # Half a line could be half a secret, which no rule would know.
        text = (data.rpartition(b"\n")[0] if truncated else data).decode(errors="replace")
        about = {"type": "side-file", "sessionId": self._session_id, "name": path.name, "truncated": truncated}
        return about | {"content": WITHHELD if path.name in self.survey.withheld else self.clean(text)}

    def _without_secrets(self, text: str, key: str) -> str:
        public = _DATA_URL.sub("[attachment removed]", cut_spans(text).text)
        return str(self._scrubber.redact_field(key, public))


def _instead(marker: str, text: str, _: str) -> str:
    return "".join(_WRAPPER.findall(text)[:1]) + marker


def _changed(line: Line, content: Change, structure: Change, key_name: Change | None = None) -> Line:
    """A copy of a line, without pictures and other files, in which every text has been through a change."""

    def walk(value: Any, key: str, depth: int, is_data: bool) -> Any:
        if isinstance(value, str):
            change = structure if not is_data and _STRUCTURE.fullmatch(key) else content
            return "" if key in _OPAQUE_KEYS and " " not in value else change(value, key)
        if depth > _DEEPEST:
            return None
        if isinstance(value, dict):
            if value.get("type") in _MEDIA and not value.keys().isdisjoint(("source", "data", "file")):
                return {"type": "text", "text": f"[{value['type']} removed]"}
            if value.get("isImage") is True:
                value = value | {"stdout": "[image removed]", "isImage": False}
            rename = (key_name or content) if is_data else structure
            return {rename(k, ""): walk(item, k, depth + 1, is_data or k in _DATA) for k, item in value.items()}
        if is_data and type(value) in (int, float):
            return value if (changed := content(str(value), "")) == str(value) else changed
        if not isinstance(value, list):
            return value
        if len(value) > 1 and all(isinstance(item, str) and "\n" not in item for item in value):
            return content("\n".join(value), "").split("\n")  # In a patch, a secret can span several items.
        return [walk(item, key, depth + 1, is_data) for item in value]

    return dict(walk(line, "", 0, False))
