"""Copies a chat's files without secrets, private spans, embedded files, and quotations from protected files."""

from __future__ import annotations

import os
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from oxflow_brain.secrets import MARKER, Scrubber
from oxflow_brain.secrets.broad import commit_lookup
from oxflow_brain.secrets.escapes import Unescaped
from oxflow_brain.settings import Settings
from oxflow_brain.support.files import atomic_writer
from oxflow_hooks.agents.lines import write_lines
from oxflow_hooks.agents.protocol import Agent
from oxflow_hooks.agents.transcript import Transcript, agent_of
from oxflow_hooks.capture.scrubbing.protected import words_pattern
from oxflow_hooks.capture.scrubbing.redacting import Redactor
from oxflow_hooks.capture.scrubbing.survey import Survey
from oxflow_hooks.runtime.private_spans import cut_spans

_LONGEST_SIDE_FILE = 8_000_000
_DATA_URL = re.compile(r"data:[\w.+/-]{1,80}+;base64,[A-Za-z0-9+/=]{16,}+")
_MOST_TELLTALES = 2000


class Cleaner:
    def __init__(self, settings: Settings, survey: Survey) -> None:
        privacy = settings.privacy
        ran_in = [Path(survey.cwd)] if os.path.isdir(survey.cwd) else []
        is_commit = commit_lookup(settings.repo, *ran_in)
        self._scrubber = Scrubber(privacy.patterns, privacy.allow, broad=True, is_commit=is_commit)
        # Longest first, so that a value inside a passage does not leave the rest of the passage behind.
        self._telltales = sorted(survey.files.telltales, key=lambda text: (len(text), text))[:_MOST_TELLTALES][::-1]
        self._words = words_pattern(sorted(survey.files.private_words, key=len)[:_MOST_TELLTALES])
        self.counts = self._scrubber.counts  # What was removed, by kind.
        self._harmless: set[tuple[str, str, bool]] = set()

    def text(self, text: str, key: str = "", is_structure: bool = False) -> str:
        """`key` is the JSON field that held the text. Structure, such as an id, is never removed as a quotation."""
        if (key, text, is_structure) in self._harmless:
            return text
        clean = cut_spans(text).text
        self.counts["private-span"] += clean != text
        if ";base64," in clean:
            clean, found = _DATA_URL.subn("[attachment removed]", clean)
            self.counts["attachment"] += found
        clean = self._scrubber.redact_json({key: clean}).popitem()[1] if key else self._scrubber.redact(clean).text
        if not is_structure and (self._telltales or self._words):
            clean = self._without_quotations(clean)
            plain = Unescaped(clean).text
            if plain != clean and (unquoted := self._without_quotations(plain)) != plain:
                clean = unquoted
        # Most strings are field names and ids that come back on every line.
        if clean == text and len(text) < 80 and len(self._harmless) < 50_000:
            self._harmless.add((key, text, is_structure))
        return clean

    def _without_quotations(self, text: str) -> str:
        for telltale in () if len(text) < 8 else self._telltales:
            if telltale in text:
                self.counts["quoted"] += 1
                text = text.replace(telltale, MARKER.format("quoted"))
        if self._words:
            text, found = self._words.subn(MARKER.format("quoted"), text)
            self.counts["quoted"] += found
        return text


@dataclass(frozen=True)
class ScrubbedChat:
    """Scrubbed files, laid out as the client lays out its own."""

    agent: Agent
    main: Path
    subagents: list[Path]
    side_files: Path
    """A JSONL file with one line for each side file."""
    cleaner: Cleaner
    """Also cleans what is written about the chat, such as its summary."""
    counts: Counter[str]
    """What was removed, and the lines that were damaged or unknown."""

    def join(self, target: Path) -> None:
        """Write all of it as one JSONL file. The draft lies in the work folder, which is cleared after a crash."""
        with atomic_writer(target, private=True) as out:
            for part in (self.main, *self.subagents, self.side_files):
                with part.open("rb") as file:
                    shutil.copyfileobj(file, out)


class RawChat:
    """A chat's unscrubbed files. A live chat keeps growing, so only the turns that were surveyed are copied."""

    def __init__(self, settings: Settings, transcript: Path, session_id: str) -> None:
        self._settings, self._session_id = settings, session_id
        self.agent = agent_of(transcript)
        self._survey = Survey(settings, self.agent)
        self._counts: Counter[str] = Counter()
        files = (transcript, *self.agent.storage.subagent_files(transcript, session_id))
        self._lengths = {path: self._feed(path) for path in files}
        self._side_files = self.agent.storage.side_files(transcript)
        self.opted_out = self._survey.opted_out
        self.is_foreign = 0 < self._counts["unknown-record"] == sum(self._lengths.values())
        """Whether it has records and we know none of them, as with another client's transcript."""

    def scrub_into(self, folder: Path) -> ScrubbedChat:
        cleaner = Cleaner(self._settings, self._survey)
        redactor = Redactor(self.agent, cleaner.text, self._survey.withholds, self._survey.files.covers, cleaner.counts)
        (source, length), *others = self._lengths.items()
        main = redactor.copy(source, length, folder / f"{self._session_id}.jsonl")
        subagents = [redactor.copy(path, n, main.with_suffix("") / "subagents" / path.name) for path, n in others]
        lines = (
            redactor.side_file(self._session_id, path.name, *self._read_side_file(path)) for path in self._side_files
        )
        side_files = write_lines(folder / "side-files.tmp", lines)
        return ScrubbedChat(
            self.agent, main, [*dict.fromkeys(subagents)], side_files, cleaner, cleaner.counts + self._counts
        )

    def _feed(self, path: Path) -> int:
        transcript, length = Transcript(path, agent=self.agent), 0
        for turn in transcript:
            length += 1
            self._counts["unknown-record"] += not turn.is_known
            self._survey.feed(turn)
        self._counts.update({"broken-line": transcript.broken, "repaired-line": transcript.repaired})
        return length

    def _read_side_file(self, path: Path) -> tuple[str, bool]:
        with path.open("rb") as file:
            data, truncated = file.read(_LONGEST_SIDE_FILE), bool(file.read(1))
        # Half a line could be half a secret, which no rule would know.
        text = (data.rpartition(b"\n")[0] if truncated else data).decode(errors="replace")
        self._survey.side_file(path.name, text)
        return text, truncated
