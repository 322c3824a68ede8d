"""Makes a chat's writes to one file again, from its edits and its shell commands, to tell them from a person's."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from oxflow_hooks.memory.work import Edit

_ESCAPE = re.compile(r"\\([nrt])|\\(?=\W)")
_SUBSTITUTION = re.compile(r"\bs([/|#])((?>(?:(?!\1).){1,500}))\1((?>(?:(?!\1).){0,500}))\1")

Rewrite = tuple[str, str]
"""A file's text before a write and after it."""


def by_tools(edits: list[Edit], shared: list[str], now: str, *, was_clean: bool) -> Iterator[Rewrite]:
    """`shared` holds the texts that the team has, and `now` is on disk. A file with a draft in it was not clean."""
    for text in shared:  # Where the client did not record what the file held, go on from the last text.
        for call, before in edits:
            after = text = text if before is None else before
            for old, new, everywhere in call.replacements:
                after = after.replace(old, new, -1 if everywhere else 1)
            if not call.replacements:
                after = call.written
            # A whole file that is written over an unknown one may repeat a draft that the agent read in it.
            if call.replacements or before is not None or was_clean:
                yield text, after
            text = after
    for call, _ in reversed(edits):  # Taking them back finds those made after a pull had changed the file.
        after = now
        for old, new, everywhere in reversed(call.replacements):
            now = now.replace(new, old, -1 if everywhere else 1) if new else now
        yield now, after


def by_shell(commands: list[str], path: str, starts: set[str], ends: set[str]) -> Iterator[Rewrite]:
    """The changes that these commands spell out: whole new lines, a plain `s/old/new/`, or the whole file."""
    typed = "\n".join(commands)
    said = _flat(f"{typed} {_ESCAPE.sub(lambda escape: ' ' * bool(escape[1]), typed)}")
    overwrites = re.search(rf"(?:(?<!>)>|\btee) ?[^<>|;&\n]{{0,300}}{re.escape(posixpath.basename(path))}", typed)
    substitutions = [(old, new) for _, old, new in _SUBSTITUTION.findall(typed)]
    for before, after in product(starts, ends):
        is_whole = overwrites and "tee -a" not in typed and after.strip() and _flat(after) in said
        if is_whole or all(_explained(old, new, said, substitutions) for old, new in _changed_lines(before, after)):
            yield before, after


def _changed_lines(before: str, after: str) -> Iterator[tuple[list[str], list[str]]]:
    old, new = ([_flat(line) for line in text.splitlines() if line.strip()] for text in (before, after))
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return ((old[start:end], new[first:last]) for tag, start, end, first, last in steps if tag != "equal")


def _explained(old: list[str], new: list[str], said: str, substitutions: list[tuple[str, str]]) -> bool:
    for pattern, replacement in substitutions:
        literal, rest, _ = _flat(pattern.removeprefix("^").removesuffix("$").replace("\\", "")).partition(".*")
        find = re.escape(literal) + rest
        old = [_flat(replacement.join(re.split(find, line))) if literal else line for line in old]
    return set(old) <= set(new) and all(line in old or line in said for line in new)


def _flat(text: str) -> str:
    return " ".join(text.split())
