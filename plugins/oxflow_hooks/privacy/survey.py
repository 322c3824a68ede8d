"""Reads a whole chat before any of it is copied, since a later turn can show that an earlier one was private."""

from __future__ import annotations

import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.secrets import without_colours
from oxflow_brain.settings import Settings
from oxflow_hooks.agents.lines import Line
from oxflow_hooks.agents.protocol import Agent
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.agents.turns import ToolCall, Turn
from oxflow_hooks.privacy.excerpts import excerpts
from oxflow_hooks.privacy.files import OPENING, PrivateFiles, cut_spans, is_personal, split, values_in
from oxflow_hooks.privacy.words import RUN, Phrase, Phrases, Stems, is_small_number, repeated, stem, uncommon, words
from oxflow_hooks.runtime import queue, state

_SHELL_WORD = re.compile(r"[^\s\"'`;|&<>=(),]{1,300}+")
_LINE_NUMBER = re.compile(r"^ *+\d++[\t→]", re.M)
_LINE_BREAK = re.compile(r"\n(?:\d++-)?|%%")  # Also the number that `grep -A` adds, and the edge of a vault's comment.
# How grep, diff and head say which file the lines came from.
_SOURCE = re.compile(r"^(?:([^\s:]{1,300}+):(?:\d++:)?|(?:\+\+\+ b|--- a)/(.{1,300})$|==> (.{1,300}) <==$)", re.M)


class Survey:
    """`transcripts` begins with the main one. A line is known by its file and its number."""

    def __init__(self, settings: Settings, transcripts: Sequence[Path], agent: Agent) -> None:
        self._settings, self._files, self._agent = settings, PrivateFiles(settings), agent
        self.lengths: dict[Path, int] = {}
        """A live chat keeps growing, so only these lines may be copied."""
        self.phrases = Phrases()
        """What is dropped wherever it stands."""
        self.withheld: set[str] = set()
        """The ids of the calls and turns, and the names of the side files, that showed something private."""
        self.in_span: dict[tuple[Path, int], bool] = {}
        """The lines that begin inside an open span, and whether each may close it."""
        self.open_since: float | None = None
        self._spans: list[tuple[float, float]] = []
        self._by_person = self._opened_opaque = False
        self._calls: dict[str, tuple[ToolCall, str]] = {}
        self._short_lines: dict[Phrase, Stems] = {}
        """The private lines that are shorter than a run, each with the words of its source."""
        self._seen: set[Stems] = set()
        self._shown_at: dict[str, float] = {}
        self._known_at: dict[str, float] = {}
        self._sources = {path: self._learn(parts.private) for path, parts in self._files.parts.items()}
        names = {Path(path).name: path for path in self._sources}
        self._names = {name: path for name, path in names.items() if name not in self._files.public_names}
        for held in (state.read(queue.outcome_file(session_id)) for session_id in queue.held()):
            if held.get("recorded"):  # Its records are in the checkout, so later chats are told what they say.
                _note(self._shown_at, uncommon(" ".join(held.get("repeats", ()))), 0)
        started = math.inf
        for file in transcripts:
            for number, turn in enumerate(Transcript(file, agent=self._agent)):
                self.lengths[file], started = number + 1, min(started, _time(turn) or math.inf)
                self._follow_spans((file, number), turn, is_main=file == transcripts[0] and not turn.in_subagent)
                self._follow_names(turn)
        side_files = agent.storage.side_files(transcripts[0]) if agent.is_captured else []
        if self._files.large:  # They count as one source, which has no name.
            self._sources[""] = self._learn([*excerpts(self._files.large, self._texts(side_files))])
        self._private = frozenset().union(*self._sources.values(), self._shown_at)
        if self._private or self.phrases.all or self._short_lines:
            self._allow_public(started if started < math.inf else 0)
            self._follow_content(side_files)
        shown = self._private.intersection(self._shown_at)
        self.words: Stems = frozenset(w for w in shown if self._shown_at[w] <= self._known_at.get(w, math.inf))
        """The uncommon words that the chat has from private text alone."""
        hidden = (name for name, path in self._names.items() if path in self._files.hidden and uncommon(name))
        self.phrases.add(map(words, (*hidden, *self._files.values)))
        seen = (line for line, source in self._short_lines.items() if source in self._seen)
        self.phrases.add(line for line in seen if len(line) > 3 or not self.words.isdisjoint(map(stem, line)))

    def repeats(self, text: str) -> list[str]:
        """The private words in a text that has not been cleaned. Failing those, the first phrase."""
        phrases = (" ".join(phrase) for _, phrase in self.phrases.within(words(text)))
        return repeated(text, self.words) or [*islice(phrases, 1)]

    def _lines(self) -> Iterator[tuple[tuple[Path, int], Turn, Line]]:
        """Each line that the first reading saw: its place, its turn and its raw form."""
        for file, length in self.lengths.items():
            for number, (turn, line) in enumerate(islice(Transcript(file, agent=self._agent).with_lines(), length)):
                yield (file, number), turn, line

    def _texts(self, side_files: list[Path]) -> Iterator[str]:
        """All that the chat holds, and its output again as bare lines."""
        for _, turn, line in self._lines():
            yield json.dumps(line, ensure_ascii=False)
            for *_, text in _outputs(turn):
                yield from _bare_lines(text)
        for file in side_files:
            yield (text := file.read_text("utf-8", "replace"))
            yield from _bare_lines(text)

    def _learn(self, passages: Sequence[str], shown_at: float | None = None, beside: str = "") -> Stems:
        """`beside` is the open text of the same message. A file has none: the chat may have copied a word to there."""
        if not passages:
            return frozenset()
        source = uncommon("\n".join(passages)) - uncommon(beside)
        for passage in passages:
            self.phrases.add_runs(passage)
            lines = map(words, passage.split("\n"))
            self._short_lines.update((tuple(line), source) for line in lines if 0 < len(line) < RUN)
        if shown_at is not None:
            self._show(source, shown_at)
        return source

    def _show(self, source: Stems, time: float, part: Stems | None = None) -> None:
        self._seen.add(source)
        _note(self._shown_at, source if part is None else source & part, time)

    def _follow_spans(self, line: tuple[Path, int], turn: Turn, *, is_main: bool) -> None:
        """A span stays open from message to message. The agent cannot close one that the person opened."""
        time, typed = _time(turn), _typed(turn)
        spans = [*self._spans, (math.inf if self.open_since is None else self.open_since, math.inf)]
        is_open = self.open_since is not None if is_main else any(start <= time <= end for start, end in spans)
        said = typed or ("" if is_open and self._by_person else turn.reply)
        if is_open:
            self.in_span[line] = is_main and bool(said)
        cut = cut_spans(OPENING * is_open + said)
        self._learn(cut.removed, time, beside=cut.text)
        if is_main and said and cut.unclosed and not is_open:
            self.open_since, self._by_person = time, bool(typed)
        elif is_main and said and not cut.unclosed and self.open_since is not None:
            self._spans.append((self.open_since, time))
            self.open_since = None

    def _follow_names(self, turn: Turn) -> None:
        """What a call names or its output declares. The file may be gone by now, or the output encoded."""
        time = _time(turn)
        if self._opened_opaque:  # We cannot tell what the model read in it, so any new word may be from there.
            said = (turn.reply, turn.plan, *(f"{call.subject}\n{call.written}" for call in turn.calls))
            _note(self._shown_at, uncommon("\n".join(said)), time)
        typed = ToolCall(command=turn.shell_command)  # Its output has no id either.
        attached = ToolCall(f"@{turn.id}", path=turn.attached_path)
        for call in (*turn.calls, *[typed] * bool(typed.command), *[attached] * bool(attached.path)):
            self._calls[call.id] = call, turn.cwd
            self.withheld.discard(call.id)
            named = (call.path, *call.places, *_SHELL_WORD.findall(call.command))
            side_files = self._agent.storage.side_files_named_in(" ".join(named)) if self._agent.is_captured else ()
            if self._names_private(named, turn.cwd, time) or not self.withheld.isdisjoint(side_files):
                self.withheld.add(call.id)
            self._file(call, turn.cwd, call.written, time)
        for call_id, key, text in _outputs(turn):
            call, cwd = self._calls.get(call_id, (ToolCall(), turn.cwd))
            sources = ["".join(groups) for groups in _SOURCE.findall(text)] if not call.path else []
            names = [name for name in dict.fromkeys(sources) if "." in name or "/" in name]
            if self._file(call, cwd, text, time) | self._names_private(names, cwd, time) or call_id in self.withheld:
                self._withhold(key, text)

    def _names_private(self, names: Sequence[str], cwd: str, time: float) -> bool:
        found = False
        for name in (name.removeprefix("file://") for name in names if name and "\0" not in name):
            path = os.path.realpath(os.path.join(cwd, os.path.expanduser(name)))
            # A command may have changed folder, so a name that no public file has is enough.
            by_name = None if os.path.isabs(name) else self._names.get(os.path.basename(name))
            private = path if path in self._sources else by_name
            if private:
                self._show(self._sources[private], time)
                self._opened_opaque |= private in self._files.opaque
            is_local = "://" not in name and (self._files.is_personal(path) or self._files.is_unread(path))
            found |= bool(private) or is_local
        return found

    def _file(self, call: ToolCall, cwd: str, text: str, time: float) -> bool:
        """Learn from what a call read or wrote, and say whether that is a private file."""
        if not text:
            return False
        for name in filter(is_personal, _SHELL_WORD.findall(f"{os.path.basename(call.path)} {call.command}")):
            self._files.values.update(values_in(name, text))
        whole = split(call.path or "output.md", text, self._settings) if text.startswith(("---", "+++")) else None
        if whole and not whole.public:
            self._learn(whole.private, time)
            self.withheld.add(call.id)
            if call.path:  # So that an earlier read of a part of it is withheld too.
                self._sources.setdefault(os.path.realpath(os.path.join(cwd, call.path)), frozenset())
            return True
        cut = cut_spans(text)  # An open tag may be code that only handles tags, so its words are not private.
        self._learn(cut.removed[: -1 if cut.unclosed else None], time, beside=cut.text)
        return False

    def _withhold(self, key: str, text: str) -> None:
        side_files = self._agent.storage.side_files_named_in(text) if self._agent.is_captured else ()
        self.withheld.update([key, f"{key}.txt", *side_files])

    def _allow_public(self, started: float) -> None:
        """A template's headings, or a sentence that a public page has too, give nothing away."""
        known: set[str] = set()
        for path, text in self._files.public_texts(started):
            run = words(f"{os.path.basename(path)}\n{text}")
            known.update(self._private & uncommon(run))
            if is_markdown(path):
                self.phrases.all -= {phrase for _, phrase in self.phrases.within(run)}
                for line in text.split("\n"):
                    self._short_lines.pop(tuple(words(line)), None)
        self._private -= {word for word in known if not is_small_number(word)}

    def _follow_content(self, side_files: list[Path]) -> None:
        """A word is the chat's own if the person typed it, or if it came up before any private text had it."""
        for place, turn, line in self._lines():
            time, is_hidden = _time(turn), place in self.in_span
            typed = cut_spans(OPENING * is_hidden + _typed(turn)).text
            if not self._shows_private(typed, time, in_scraps=False):
                _note(self._known_at, self._private & uncommon(typed), -math.inf)
            if not (turn.by_agent or turn.results):  # What the client added, such as the editor's selection.
                self._shows_private(json.dumps(line, ensure_ascii=False), time, in_scraps=False)
            for call_id, key, text in _outputs(turn):
                call, cwd = self._calls.get(call_id, (ToolCall(), ""))
                in_scraps = not call.path or os.path.isdir(os.path.join(cwd, call.path))
                is_named = self._names_private([call.path], cwd, time)
                if self._shows_private(text, time, in_scraps=in_scraps, asked=call.subject) or is_named:
                    self._withhold(key, text)
                elif key not in self.withheld and not is_hidden:
                    known = self._private & uncommon(cut_spans(text).text)
                    _note(self._known_at, frozenset(w for w in known if not is_small_number(w)), time)
        for file in side_files:
            text = file.read_text("utf-8", "replace")
            self.withheld.update([file.name] * self._shows_private(text, 0, in_scraps=True))

    def _shows_private(self, text: str, time: float, *, in_scraps: bool, asked: str = "") -> bool:
        """A run of words shows it. `grep -o`, `cut` and `sort` leave scraps: short lines, or little but its words.

        A tool that only echoes what it was `asked` shows nothing.
        """
        found = [phrase for _, phrase in self.phrases.within(words(text))]
        sources = [*self._sources.values()]
        if (in_scraps or found) and self._private & (own := uncommon(bare := _SOURCE.sub("", text))):
            lines = self._short_lines.keys() & (tuple(words(line)) for line in _bare_lines(text))
            telling = [(self._short_lines[line], word) for line in lines for word in self._private & uncommon(line)]
            counts = Counter(source for source, _ in set(telling))
            found += [line for line in lines if counts[self._short_lines[line]] > (0 if found else 1)]
            own = frozenset(word for word in own - uncommon(asked) if not is_small_number(word))
            # A large export has every number among its ids, so there a count alone is no scrap.
            likely = [s for path, s in self._sources.items() if path or len(own) > 1 or not "".join(own).isdigit()]
            found += (tuple(words(bare)) for s in likely if own & s & self._private and len(own - s) <= len(own) // 4)
        shown = uncommon(word for phrase in found for word in phrase)
        for source in (source for source in sources if found and not source.isdisjoint(shown)):
            self._show(source, time, shown)
        return bool(found)


def _note(first: dict[str, float], stems: Stems, time: float) -> None:
    first.update((word, min(time, first.get(word, math.inf))) for word in stems)


def _time(turn: Turn) -> float:
    return turn.time.timestamp() if turn.time else 0


def _typed(turn: Turn) -> str:
    answers = (answer for _, answer in turn.answers)
    return "\n".join(filter(None, (turn.prompt, turn.slash_command, turn.shell_command, *answers)))


def _bare_lines(output: str) -> set[str]:
    """As they may stand in their files. What looks like a line's number can also be the start of a date."""
    bare = _SOURCE.sub("", output)
    return {*bare.split("\n"), *_LINE_BREAK.split(bare)}


def _outputs(turn: Turn) -> Iterator[tuple[str, str, str]]:
    """What the turn showed the model: the id of the call, the id to withhold it by, and the text."""
    found = [(r.call_id, r.call_id, text) for r in turn.results for text in (r.text, r.before_edit) if not turn.answers]
    for call_id, key, text in (*found, ("", turn.id, turn.shell_output), (f"@{turn.id}", turn.id, turn.attached_text)):
        if text:
            yield call_id, key, _LINE_NUMBER.sub("", without_colours(text))
