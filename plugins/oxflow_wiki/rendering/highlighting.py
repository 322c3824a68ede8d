"""Code as HTML, in the classes that Material styles."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from html import escape
from itertools import groupby
from typing import Any

# Some lexers take quadratic time, so a dump or a minified line stays plain.
_LONGEST_BLOCK, _LONGEST_LINE = 20_000, 1_000


def highlighted(code: str, language: str) -> str:
    """The HTML for the inside of a `<code>` element."""
    is_small = len(code) <= _LONGEST_BLOCK and max(map(len, code.split("\n"))) <= _LONGEST_LINE
    return _highlighter(language.partition(",")[0].lower())(code) if is_small else escape(code)


@lru_cache(maxsize=256)
def _highlighter(language: str) -> Callable[[str], str]:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # For a name that it does not know, Pygments would search every installed package.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return escape
    lexer = get_lexer_by_name(language, stripnl=False)

    def highlight(code: str) -> str:
        runs = groupby(lexer.get_tokens(code), lambda token: _css_class(token[0]))
        texts = ((name, escape("".join([text for _, text in run]), quote=False)) for name, run in runs)
        return "".join([f'<span class="{name}">{text}</span>' if name else text for name, text in texts])

    return highlight


@cache
def _css_class(kind: Any) -> str:
    """Empty for plain text and white space."""
    from pygments.token import STANDARD_TYPES

    name: str = STANDARD_TYPES[kind] if kind in STANDARD_TYPES else _css_class(kind.parent)
    return "" if name == "w" else name
