"""What can be read from a scrubbed chat without a model: its prompts, branches, duration and cost."""

from __future__ import annotations

import datetime as dt
from collections import Counter, deque
from collections.abc import Collection, Iterable
from itertools import pairwise
from pathlib import Path

from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.agents.turns import Turn
from oxflow_hooks.capture.recap.cost import Meter

_LONGEST_PAUSE = 300
_LEAST_TALK = 100
"""Characters. A chat with less, and no tool call, is a greeting or a slip."""
_EDIT_WEIGHT = 5
"""An edit counts for this many replies when the work on two branches is compared."""
_MOST_KEPT = 500
# In characters. The opening sets the task and the end holds the result; between them, the person's words matter most.
_OPENING, _MIDDLE, _END = 15_000, 15_000, 40_000


class Facts:
    """`forked_at` is when a fork left its parent. What came before is context, and not this chat's work."""

    def __init__(self, main: Path, subagents: Iterable[Path] = (), forked_at: float | None = None) -> None:
        self.meter, self.digest = Meter(), Digest()
        self.prompts: list[str] = []
        self.commands: list[str] = []
        """Slash commands, which can set a task too."""
        self.last_reply = ""
        self.open_todos: list[str] = []
        self.tools: Counter[str] = Counter()
        self.branches: Counter[str] = Counter()  # How much work was done on each, in order of first use.
        self._times: list[dt.datetime] = []
        self._talk = 0
        for path in (main, *subagents):
            for turn in Transcript(path):
                inherited = bool(forked_at and turn.time and turn.time.timestamp() < forked_at)
                self.meter.feed(turn, inherited=inherited)
                if turn.branch and not inherited:
                    self.branches[turn.branch] += turn.by_agent + sum(c.is_edit for c in turn.calls) * _EDIT_WEIGHT
                if path == main and not (turn.in_subagent or inherited):
                    self._read_conversation(turn)

    @property
    def has_substance(self) -> bool:
        return bool(self.tools or (self.last_reply and self._talk >= _LEAST_TALK))

    @property
    def started(self) -> dt.datetime | None:
        return min(self._times, default=None)

    @property
    def minutes(self) -> float:
        gaps = ((later - earlier).total_seconds() for earlier, later in pairwise(sorted(self._times)))
        return sum(gap for gap in gaps if gap <= _LONGEST_PAUSE) / 60

    def branch(self, trunks: Collection[str]) -> str | None:
        """The branch with the most work. A trunk counts only if the chat was on nothing else."""
        return max(self.branches, key=lambda name: (name not in trunks, self.branches[name]), default=None)

    def count_commits(self, branches: Iterable[str]) -> None:
        """The transcript knows only the branch of the folder that the chat started in, and no other worktree's."""
        for branch in branches:
            self.branches[branch] += _EDIT_WEIGHT

    def _read_conversation(self, turn: Turn) -> None:
        self.digest.feed(turn)
        if turn.time and turn.is_message:
            self._times.append(turn.time)
        self._talk += len(turn.prompt) + len(turn.reply)
        self.last_reply = turn.reply or self.last_reply
        for text, kept in ((turn.prompt, self.prompts), (turn.slash_command, self.commands)):
            if text and len(kept) < _MOST_KEPT:
                kept.append(text[:2000])
        for call in turn.calls:
            self.tools[call.name] += 1
            if call.open_todos is not None:
                self.open_todos = list(call.open_todos)


class Digest:
    """The main transcript, cut to what one model call can read. Its memory use is bounded, however long the chat is."""

    def __init__(self) -> None:
        self._opening: list[str] = []
        self._middle: deque[str] = deque()
        self._end: deque[str] = deque()
        self._sizes = {"opening": 0, "middle": 0, "end": 0}
        self._left_out = 0

    def feed(self, turn: Turn) -> None:
        if said := turn.prompt or turn.slash_command:
            self._add("USER", said, 3000)
        if turn.reply:
            self._add("AGENT", turn.reply, 3000)
        for call in turn.calls:
            self._add("TOOL", f"{call.name} {call.subject}", 240)
        for result in turn.results:
            if result.failed:
                self._add("FAILED", result.text, 240)

    def text(self) -> str:
        note = [f"({self._left_out} steps are left out here, but for the user's words.)"] if self._left_out else []
        return "\n".join([*self._opening, *note, *self._middle, *self._end])

    def _add(self, speaker: str, text: str, limit: int) -> None:
        # Indented, so that a line of the chat cannot pass for another speaker's.
        entry = f"{speaker}: {_cut(text, limit)}".replace("\n", "\n  ")
        if self._sizes["opening"] < _OPENING:
            self._opening.append(entry)
            self._sizes["opening"] += len(entry)
            return
        self._end.append(entry)
        self._sizes["end"] += len(entry)
        while self._sizes["end"] > _END:
            oldest = self._end.popleft()
            self._sizes["end"] -= len(oldest)
            self._left_out += 1
            if oldest.startswith("USER"):
                self._middle.append(_cut(oldest, 400))
                self._sizes["middle"] += len(self._middle[-1])
        while self._sizes["middle"] > _MIDDLE:
            self._sizes["middle"] -= len(self._middle.popleft())


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"
