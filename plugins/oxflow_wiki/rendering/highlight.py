"""Colours a block of code with Pygments, in the classes that Material styles."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from html import escape

# Some lexers take quadratic time, so a dump or a minified line stays plain.
_LONGEST_BLOCK = 20_000
_LONGEST_LINE = 1_000


def highlight(code: str, language: str) -> str:
    """The HTML for the inside of a `<code>` element."""
    is_small = len(code) <= _LONGEST_BLOCK and all(len(line) <= _LONGEST_LINE for line in code.split("\n"))
    return _highlighter(language.lower())(code) if is_small else escape(code)


@lru_cache(maxsize=256)
def _highlighter(language: str) -> Callable[[str], str]:
    import pygments
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return escape
    formatter: HtmlFormatter[str] = HtmlFormatter(nowrap=True)
    return lambda code: pygments.highlight(code, lexer, formatter)
