"""Finds and redacts secrets, for the wiki, the commands and the hooks alike.

A hook imports this on every tool call, so it stays clear of `dataclasses` and compiles a rule only when text needs it.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from oxflow_brain.secrets import sure
from oxflow_brain.secrets.sure import compiled

MARKER = "[REDACTED:{}]"
PLAIN_MARKER = "(REDACTED:{})"
"""For text that is parsed afterwards: a square bracket would break a YAML value or the host of a URL."""

ALLOW_MARKER = "oxflow:allow-secret"
_ALLOW_MARKERS = (ALLOW_MARKER, "gitleaks:allow", "pragma: allowlist secret")
_MARKER = r"[\[(]REDACTED:[a-z0-9-]{1,40}[\])]"

_NAME = r"[\w.@-]{1,64}+"
_USUAL_HOME = (
    rf"(?:/mnt)?(?:/[a-z])?/Users/(?!Shared\b){_NAME}|(?:/var)?/home/{_NAME}"
    rf"|[A-Za-z]:(?:\\{{1,4}}|/)Users(?:\\{{1,4}}|/){_NAME}(?: {_NAME}(?=[\\/]))?"
)
_STARTS_PATH = r"(?:(?<![\w.~/)}\]-])|(?<=file://)|(?<=\\[nt]))"
# Claude Code names a project's folder after its path, with a dash for each slash.
_IN_PROJECT_NAME = r"(?<=[/\\])(?:[A-Z]-)?-(?:Users|home)-\w{1,64}+"

# A log may spell the escape character out. After it comes a colour or cursor code, a character set, or a link.
# Under tmux and screen, `tput sgr0` ends in a shift-in character.
_COLOUR = (
    r"(?:\x1b|\u241b|\\{1,4}(?:u001[bB]|x1[bB]|0?33|e)|\^\[)"
    r"(?:\[[0-9;:?]{0,60}+[A-Za-z]\x0f?|\(B|\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\))"
)
_ENTITY = r"&(?!(?:lt|gt|amp|quot|#39|#x27);)(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,20});"
# Each layer of JSON doubles Markdown's backslash, and may put its own before a slash.
_ESCAPE = rf"(?=[\x1b\u241b\\^&])(?:{_COLOUR}|\\{{1,4}}(?=[_.+~:/=@*#!$&-])|({_ENTITY}))"


class Secret(NamedTuple):
    """Where a secret is. It never holds the value, so it is safe to log."""

    rule: str
    start: int
    end: int
    line: int


class Scrubber:
    """Finds secrets by the rules in `sure.py` and the team's patterns. `broad` adds those for transcripts."""

    def __init__(
        self,
        patterns: Iterable[str] = (),
        allow: Iterable[str] = (),
        broad: bool = False,
        is_commit: Callable[[str], bool] | None = None,
    ) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self._allow = [re.compile(pattern) for pattern in allow]
        self._broad = broad
        self._is_commit = is_commit
        self.counts: Counter[str] = Counter()
        """Everything that this scrubber has redacted, by rule."""

    def find(self, text: str) -> list[Secret]:
        """The secrets in order. Overlapping ones are joined, so that no part of either is left."""
        spans = list(self._spans(text))
        if (plain := Unescaped(text)).text != text:
            spans += [(rule, *plain.original_span(start, end)) for rule, start, end in self._spans(plain.text)]
        if not spans:
            return []
        spans.sort(key=lambda span: span[1])
        lines = enumerate(text.split("\n"), 1)
        allowed = {number for number, words in lines if any(marker in words for marker in _ALLOW_MARKERS)}
        found: list[Secret] = []
        line, counted = 1, 0
        for rule, start, end in spans:
            line += text.count("\n", counted, start)
            counted = start
            if line in allowed or any(pattern.search(text[start:end]) for pattern in self._allow):
                continue
            if found and start < found[-1].end:
                found[-1] = found[-1]._replace(end=max(end, found[-1].end))
            else:
                found.append(Secret(rule, start, end, line))
        return found

    def redact(self, text: str, marker: str = MARKER, *, after: str = "") -> str:
        """`text` with a marker for each secret. Every line keeps its number.

        `after` is what came before `text` in a stream. A secret that began there is redacted from here on.
        """
        pieces, position = [], 0
        for secret in self.find(after + text):
            rule, start, end = secret.rule, max(secret.start - len(after), 0), secret.end - len(after)
            if end <= 0:
                continue
            line_end = "\r\n" if text.find("\r\n", start, end) >= 0 else "\n"
            pieces += [text[position:start], marker.format(rule), line_end * text.count("\n", start, end)]
            self.counts[rule] += 1
            position = end
        text = "".join(pieces) + text[position:]
        return shorten_homes(text) if self._broad else text

    def redact_json(self, value: Any) -> Any:
        """A copy of parsed JSON with every string and key redacted."""
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, list):
            # A patch holds a file as a list of lines, and one line of a private key matches no rule.
            if all(isinstance(item, str) and "\n" not in item for item in value) and "PRIVATE" in "".join(value):
                return self.redact("\n".join(value)).split("\n")
            return [self.redact_json(item) for item in value]
        if isinstance(value, dict):
            return {self.redact(key): self.redact_field(key, item) for key, item in value.items()}
        return value

    def redact_field(self, key: str, value: Any) -> Any:
        """As `redact_json`, for a value that its name may give away, as `password` does."""
        value = self.redact_json(value)
        if self._broad and isinstance(value, str):
            from oxflow_brain.secrets import broad

            rule = broad.field_rule(key, value)
            if rule and not any(pattern.search(value) for pattern in self._allow):
                self.counts[rule] += 1
                return MARKER.format(rule)
        return value

    def _spans(self, text: str) -> Iterator[sure.Span]:
        """The most exact rules come first, since a secret is named after the first rule that matches it."""
        yield from sure.spans(text)
        if self._patterns:
            # A pattern such as `token\S+` must not take the marker that an earlier pass left for a new secret.
            unmarked = re.sub(_MARKER, lambda match: " " * len(match[0]), text) if "REDACTED:" in text else text
            for pattern in self._patterns:
                yield from (("team-pattern", *match.span()) for match in pattern.finditer(unmarked) if match[0].strip())
        if self._broad:
            from oxflow_brain.secrets import broad

            yield from broad.spans(text, self._is_commit)


def shorten_homes(text: str) -> str:
    """Home folders become `~`, since they name a person and mean nothing on another machine."""
    home = os.environ.get("HOME", "").rstrip("/")
    if "home" not in text and "Users" not in text and not (home and home in text):
        return text
    own = rf"{re.escape(home)}(?![\w-]|\.\w)|" if home else ""
    return re.sub(rf"(?=[/-]|[A-Za-z][:-])(?:{_STARTS_PATH}(?:{own}{_USUAL_HOME})|{_IN_PROJECT_NAME})", "~", text)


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
