"""What git ignores. Git answers where it can; elsewhere the `.gitignore` files are read."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import ask_git

Matcher = Callable[[str], bool | None]
"""Given a path, with a final slash for a folder: True to ignore it, False to keep it, None for no opinion."""


class Ignores(NamedTuple):
    """The rules in force in one folder."""

    from_git: frozenset[str] | None = None
    from_files: tuple[tuple[str, Matcher], ...] = ()
    """Each `.gitignore` file's folder and patterns, the deepest first."""

    def entering(self, folder: Path, prefix: str, names: Collection[str], *, top: bool) -> Ignores:
        """The rules for `folder`, whose paths start with `prefix`."""
        rules = self
        if top or ".git" in names:
            listed = ask_git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            # A folder that an enclosing repo ignores as a whole was still asked for by name.
            if listed is not None and (".git" in names or ask_git(folder, "check-ignore", ".") is None):
                return Ignores(frozenset(prefix + path for path in listed.split("\0")))
            rules = Ignores(None, self.from_files)
        if rules.from_git is not None or ".gitignore" not in names:
            return rules
        try:
            patterns = decode((folder / ".gitignore").read_bytes()).split("\n")
        except OSError:
            return rules
        return Ignores(None, ((prefix, matcher(tuple(patterns))), *rules.from_files))

    def cover(self, path: str) -> bool:
        if self.from_git is not None:
            return path in self.from_git
        for prefix, match in self.from_files:
            if (verdict := match(path[len(prefix) :])) is not None:
                return verdict
        return False


@lru_cache(maxsize=256)
def matcher(patterns: tuple[str, ...]) -> Matcher:
    if not any(patterns):
        return lambda path: None
    from pathspec import GitIgnoreSpec

    valid = []
    for pattern in patterns:
        with suppress(ValueError):  # Git passes over a malformed pattern too.
            GitIgnoreSpec.from_lines([pattern])
            valid.append(pattern)
    spec = GitIgnoreSpec.from_lines(valid)
    return lru_cache(maxsize=None)(lambda path: spec.check_file(path).include)
