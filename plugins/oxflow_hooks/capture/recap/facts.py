"""What can be read from a scrubbed chat without a model: its prompts, branches, duration and cost, and its digest."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_hooks.agents.transcript import Transcript, agent_of
from oxflow_hooks.agents.turns import Tokens, Turn, Usage
from oxflow_hooks.capture.recap.digest import Digest

_LONGEST_PAUSE = 300
_LEAST_TALK = 100
"""Characters. A chat with less, and no tool call, is a greeting or a slip."""
_EDIT_WEIGHT = 5
"""An edit counts for this many replies when the work on two branches is compared."""
_MOST_KEPT = 500
_RELATIVE_PRICES = (1, 5, 1.25, 0.1)  # Of each kind in `Tokens`, as multiples of an input token's usual price.


class Facts:
    """`forked_at` is when a fork left its parent. What came before is context, and not this chat's work."""

    def __init__(self, main: Path, subagents: Iterable[Path] = (), forked_at: float | None = None) -> None:
        self.main, self.agent = main, agent_of(main)
        self.meter, self.digest = Meter(), Digest()
        self.prompts: list[str] = []
        self.commands: list[str] = []
        """Slash commands, which can set a task too."""
        self.title = self.last_reply = ""
        self.open_todos: list[str] = []
        self.tools: Counter[str] = Counter()
        self.branches: Counter[str] = Counter()  # How much work was done on each, in order of first use.
        self._times: list[dt.datetime] = []
        self._talk = 0
        self._forked_at = forked_at
        for path in (main, *subagents):
            for turn in Transcript(path):
                inherited = self.is_inherited(turn)
                self.meter.feed(turn, inherited=inherited)
                if turn.branch and not inherited:
                    self.branches[turn.branch] += turn.by_agent + sum(c.is_edit for c in turn.calls) * _EDIT_WEIGHT
                if path == main and turn.is_message and turn.time and not (turn.in_subagent or inherited):
                    self._times.append(turn.time)
        for turn in Transcript(main).standing():
            if not (turn.in_subagent or self.is_inherited(turn)):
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

    def model(self, settings: Settings) -> str:
        """The one that summarises this chat."""
        return self.agent.client.model_for(settings.capture.model, self.main)

    def count_commits(self, branches: Iterable[str]) -> None:
        """The transcript knows only the branch of the folder that the chat started in, and no other worktree's."""
        for branch in branches:
            self.branches[branch] += _EDIT_WEIGHT

    def is_inherited(self, turn: Turn) -> bool:
        return bool(self._forked_at and turn.time and turn.time.timestamp() < self._forked_at)

    def _read_conversation(self, turn: Turn) -> None:
        self.digest.feed(turn)
        self.title = turn.title or self.title
        self._talk += len(turn.prompt) + len(turn.reply)
        self.last_reply = turn.reply or self.last_reply
        for text, kept in ((turn.prompt, self.prompts), (turn.slash_command, self.commands)):
            if text and len(kept) < _MOST_KEPT:
                kept.append(text[:2000])
        self.tools.update(call.name for call in turn.calls)
        if turn.open_todos is not None:
            self.open_todos = list(turn.open_todos)


class Meter:
    """What a chat cost, in tokens and in dollars. Feed it the main transcript, then the subagents'."""

    def __init__(self) -> None:
        self._replies: dict[str, Usage] = {}
        self._own: dict[str, Usage] = {}  # Without those that a fork copied from its parent, which paid for them.
        self._billed: float | None = None
        self._billed_until: dt.datetime | None = None

    def feed(self, turn: Turn, *, inherited: bool) -> None:
        if turn.bill:
            self._billed = turn.bill.dollars
            self._billed_until = max((reply.time for reply in self._replies.values() if reply.time), default=None)
        elif turn.usage:
            self._replies[turn.usage.reply_id] = turn.usage
            if not inherited:
                self._own[turn.usage.reply_id] = turn.usage

    def tokens(self) -> dict[str, int]:
        """The sum of each kind. Empty if there are no replies."""
        kinds = zip(*(reply.tokens for reply in self._own.values()), strict=True)
        return dict(zip(Tokens._fields, map(sum, kinds), strict=False))

    def cost(self) -> float | None:
        """The client's own figure, else the price library's, else None."""
        if self._billed is None:
            return _price(self._own.values()) if self._own else None
        until = self._billed_until
        later = {key: reply for key, reply in self._replies.items() if until and reply.time and reply.time > until}
        billed = [reply for key, reply in self._replies.items() if key not in later]
        own_share = _weight([r for r in billed if r.reply_id in self._own]) / whole if (whole := _weight(billed)) else 1
        # The client writes its figure at exit, so a chat that was resumed since has spent more.
        return self._billed * own_share + (_price(later.values()) or 0)


def _weight(replies: list[Usage]) -> float:
    return sum(count * price for reply in replies for count, price in zip(reply.tokens, _RELATIVE_PRICES, strict=True))


def _price(replies: Iterable[Usage]) -> float | None:
    """None if the library lacks one of the models, since a partial sum would be mistaken for the total."""
    total = 0.0
    for reply in replies:
        import genai_prices  # It is slow to import, and most chats have the client's own figure.

        fresh, output, written, read = reply.tokens
        cached = {"cache_write_tokens": written, "cache_read_tokens": read}
        try:
            usage = genai_prices.Usage(input_tokens=fresh + written + read, output_tokens=output, **cached)
            price = genai_prices.calc_price(
                usage, reply.model, provider_id=reply.provider, genai_request_timestamp=reply.time
            )
        except (LookupError, ValueError):
            return None
        total += float(price.total_price)
    return total
