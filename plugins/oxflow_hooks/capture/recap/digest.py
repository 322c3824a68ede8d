"""What the summariser reads of a chat."""

from __future__ import annotations

from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from oxflow_brain.support.text import share_out
from oxflow_hooks.agents.turns import Turn

_ROOM = 70_000  # In characters, like the other sizes.
_SHARE = 0.75
"""How much of the room that is left a rank may take, when the lower ranks could fill the rest."""
_LONGEST_WORDS, _LONGEST_REPLY, _LONGEST_OUTPUT, _LONGEST_CALL = 20_000, 4000, 400, 240
_SHORTEST = 240
"""Below this, a cut text says too little, and it is better to leave some out."""


class _Rank(IntEnum):
    PERSON = 0
    """Their prompts, answers and verdicts."""
    ANSWERED = 1
    """What a person replied to, or was left with: "yes, the second" means nothing without it."""
    REPLY = 2
    TOOL = 3


class _Step(NamedTuple):
    rank: _Rank
    text: str


class Digest:
    """A chat cut to what one model call can read. What people said and chose has the first claim on the room."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._last_reply: int | None = None
        self._commands: set[str] = set()

    def feed(self, turn: Turn) -> None:
        for question, answer in turn.answers:
            self._add(_Rank.PERSON, "ASKED", question, _LONGEST_REPLY)
            self._add(_Rank.PERSON, "USER", answer, _LONGEST_WORDS)
        self._add(_Rank.PERSON, "USER", turn.prompt or turn.slash_command, _LONGEST_WORDS)
        self._add(_Rank.PERSON, "USER RAN", turn.shell_command, _LONGEST_CALL)
        self._add(_Rank.REPLY, "OUTPUT", turn.shell_output, _LONGEST_OUTPUT)
        if turn.prompt or turn.answers:
            self._promote_last_reply()
        if turn.reply:
            self._last_reply = len(self._steps)
            self._add(_Rank.REPLY, "AGENT", turn.reply, _LONGEST_REPLY)
        self._add(_Rank.ANSWERED, "PLAN", turn.plan, _LONGEST_WORDS)
        for call in turn.calls:
            self._add(_Rank.ANSWERED, "OPTIONS", call.options, _LONGEST_REPLY)
            self._add(_Rank.TOOL, "TOOL", f"{call.name} {call.subject}", _LONGEST_CALL)
            if call.command and not call.is_read_only:
                self._commands.add(call.id)
        for result in turn.results:
            if (result.failed or result.call_id in self._commands) and not turn.answers:
                self._add(_Rank.TOOL, "FAILED" if result.failed else "OUTPUT", result.text, _LONGEST_OUTPUT)

    def text(self) -> str:
        self._promote_last_reply()
        kept: dict[int, str] = {}
        room = _ROOM
        for rank in _Rank:
            texts = {number: step.text for number, step in enumerate(self._steps) if step.rank is rank}
            wanted_below = sum(len(step.text) for step in self._steps if step.rank > rank)
            fitted = _fit(texts, max(int(room * _SHARE), room - wanted_below))
            room -= sum(map(len, fitted.values()))
            kept |= fitted
        lines = (kept.get(number, "(steps are left out)") for number in range(len(self._steps)))
        return "\n".join(line for line, _ in groupby(lines))

    def _add(self, rank: _Rank, speaker: str, text: str, limit: int) -> None:
        if text := text.strip():
            # Indented, so that a line of the chat cannot pass for another speaker's.
            self._steps.append(_Step(rank, f"{speaker}: {_cut(text, limit)}".replace("\n", "\n  ")))

    def _promote_last_reply(self) -> None:
        if self._last_reply is not None:
            self._steps[self._last_reply] = self._steps[self._last_reply]._replace(rank=_Rank.ANSWERED)


def _fit(texts: dict[int, str], room: int) -> dict[int, str]:
    """Cut the longest texts first. If that is not enough, keep the first text and as many of the last as fit."""
    numbers = list(texts)
    numbers = numbers[:1] + numbers[:0:-1]
    shares = share_out([len(texts[number]) for number in numbers], room, _SHORTEST)
    return {number: _cut(texts[number], share) for number, share in zip(numbers, shares, strict=True) if share}


def _cut(text: str, limit: int) -> str:
    """Both ends stay: a request often follows what was pasted, and a test run ends with its result."""
    half = (limit - len(" […] ")) // 2
    return text if len(text) <= limit else f"{text[:half]} […] {text[-half:]}"
