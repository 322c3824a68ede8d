"""Fits the context into its budget, and names what did not fit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oxflow_brain.support.text import cut, share_out

_SMALLEST_PART = 240
"""Characters: a heading and a line or two."""
_CUT = "\n[…]"


class Part(NamedTuple):
    title: str
    text: str
    where: str = ""
    """The file or the command that gives all of it."""
    older: int = 0
    """How many items were too old to be offered."""
    vital: bool = False
    """Gets up to a quarter of the budget before the rest is shared out."""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}".rstrip() for line in lines)


def fit(head: str, parts: Sequence[Part], budget: int) -> str:
    # The footer's length depends on what is cut, and the client counts an emoji as two characters.
    room = budget
    while True:
        text = _arrange(head, parts, room).encode(errors="replace").decode()
        excess = len(text.encode("utf-16-le")) // 2 + 1 - budget
        if excess <= 0 or room <= 0:
            return text[: budget - 1]
        room -= min(excess, budget // 20) + 10


def _arrange(head: str, parts: Sequence[Part], room: int) -> str:
    texts = [f"\n\n## {part.title}{part.where and f' ({part.where})'}\n{part.text}" for part in parts]
    room = max(0, room - len(head))
    first = [min(len(text), room // 4) if part.vital else 0 for part, text in zip(parts, texts, strict=True)]
    first = [size if size >= min(_SMALLEST_PART, len(text)) else 0 for size, text in zip(first, texts, strict=True)]
    rest = share_out(
        [len(text) - size for text, size in zip(texts, first, strict=True)], room - sum(first), _SMALLEST_PART
    )
    shown, left_out = [], []
    for part, text, share in zip(parts, texts, map(sum, zip(first, rest, strict=True)), strict=True):
        shown.append(cut(text, share, _CUT))
        if share < len(text):
            left_out.append(f"the rest of {part.title}" if share else part.title)
        elif part.older:
            left_out.append(f"{part.older} older in {part.title}")
    footer = f"\n\nLeft out: {'; '.join(left_out)}. `oxflow-wiki search` finds it." if left_out else ""
    return head + "".join(shown) + footer
