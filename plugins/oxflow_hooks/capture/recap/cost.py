"""What a chat cost, in tokens and in dollars."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable

from oxflow_hooks.agents.turns import Tokens, Turn, Usage

_RELATIVE_PRICES = (1, 5, 1.25, 0.1)  # Of each kind in `Tokens`, as multiples of an input token's usual price.


class Meter:
    """Feed it the main transcript, then the subagents'."""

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
        return dict(zip(Tokens._fields, _totals([*self._own.values()]), strict=False))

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


def _totals(replies: list[Usage]) -> list[int]:
    """The sum of each kind of token. Empty if there are no replies."""
    return [sum(counts) for counts in zip(*(reply.tokens for reply in replies), strict=True)]


def _weight(replies: list[Usage]) -> float:
    return sum(count * price for count, price in zip(_totals(replies), _RELATIVE_PRICES, strict=False))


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
