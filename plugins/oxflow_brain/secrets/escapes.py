r"""Text without what can split a secret: the colours of `grep --color`, or as in `ghp\_…` and `ghp&#95;…`."""

from __future__ import annotations

from oxflow_brain.secrets.sure import compiled

# A log may spell the escape character out. After it comes a colour or cursor code, a character set, or a link.
# Under tmux and screen, `tput sgr0` ends in a shift-in character.
_COLOUR = (
    r"(?:\x1b|\u241b|\\{1,4}(?:u001[bB]|x1[bB]|0?33|e)|\^\[)"
    r"(?:\[[0-9;:?]{0,60}+[A-Za-z]\x0f?|\(B|\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\))"
)
_ENTITY = r"&(?!(?:lt|gt|amp|quot|#39|#x27);)(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,20});"
# Each layer of JSON doubles Markdown's backslash, and may put its own before a slash.
_ESCAPE = rf"(?=[\x1b\u241b\\^&])(?:{_COLOUR}|\\{{1,4}}(?=[_.+~:/=@*#!$&-])|({_ENTITY}))"


def without_colours(text: str) -> str:
    return compiled(_COLOUR).sub("", text) if _may_have_escapes(text) else text


class Unescaped:
    """A text as its reader sees it, and the way back from a place in that to the original."""

    def __init__(self, original: str) -> None:
        self._cuts, self._lost = [0], [0]
        self._entity_ends: dict[int, int] = {}
        pieces, done = [], 0
        for escape in compiled(_ESCAPE).finditer(original) if _may_have_escapes(original) else ():
            shown = _character(escape[1]) if escape[1] else ""
            pieces += [original[done : escape.start()], shown]
            done = self._entity_ends[escape.start()] = escape.end()
            self._cuts.append(escape.start() + len(shown) - self._lost[-1])
            self._lost.append(done - self._cuts[-1])
        self.text = "".join(pieces) + original[done:] if pieces else original

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Escapes at either edge stay outside it, unless they stand for one of its characters."""
        last = self._original(end - 1)
        return self._original(start), self._entity_ends.get(last, last + 1)

    def _original(self, position: int) -> int:
        from bisect import bisect_right  # Every tool call's hook loads this module, and few get this far.

        return position + self._lost[bisect_right(self._cuts, position) - 1]


def _character(entity: str) -> str:
    """Empty for one that cannot be seen, such as a soft hyphen."""
    from html import unescape

    return "".join(character for character in unescape(entity) if character.isprintable() or character.isspace())


def _may_have_escapes(text: str) -> bool:
    return "\x1b" in text or "\\" in text or "^[" in text or "\u241b" in text or ("&" in text and ";" in text)
