"""Remembers files as they were before `install`, so that a failure or `uninstall` can put back the same bytes."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oxflow_brain.support.files import write_atomically
from oxflow_hooks.runtime import configs, state

Content = str | None
"""What is at a path: `file:` and base64, `link:` and the target, `folder`, or None for nothing."""


def content_of(path: Path) -> Content:
    if path.is_symlink():
        return f"link:{os.readlink(path)}"
    if path.is_file():
        return f"file:{base64.b64encode(path.read_bytes()).decode()}"
    return "folder" if path.exists() else None


@contextmanager
def all_or_nothing(paths: Iterable[Path]) -> Iterator[dict[Path, Content]]:
    """Yields what a failure puts back: the files, what their links lead to, and their folders that do not exist yet."""
    files = {real for path in paths for real in (path, Path(os.path.realpath(path)))}
    folders = {folder for path in files for folder in path.parents if not folder.exists()}
    start = {path: content_of(path) for path in files | folders}
    try:
        yield start
    except BaseException:
        restore(start)
        raise


def restore(contents: dict[Path, Content]) -> None:
    """Put everything back, deepest first. A new folder goes only if it is empty."""
    for path, content in sorted(contents.items(), reverse=True):
        if content_of(path) == content:
            continue
        if content_of(path) == "folder":
            with suppress(OSError):
                path.rmdir()
            continue
        kind, _, value = (content or "").partition(":")
        if kind != "file" or path.is_symlink():
            path.unlink(missing_ok=True)
        if kind == "file":
            write_atomically(path, base64.b64decode(value))
        elif kind == "link":
            path.symlink_to(value)


class Journal:
    """What `install` found and left in one repo, over all its runs."""

    def __init__(self, repo: Path) -> None:
        self.repo, self._file = repo, state.folder("installs") / f"{state.key(repo)}.json"
        stored = state.read(self._file)
        self.before: dict[Path, Content] = {repo / name: was for name, was in stored.get("before", {}).items()}
        self.after: dict[Path, Content] = {repo / name: left for name, left in stored.get("after", {}).items()}
        """Leaves out a file that someone edited between two runs: restoring it from `before` would lose the edit."""

    def record(self, start: dict[Path, Content]) -> None:
        """Note what has become of the files in `start`. Unchanged files count too: they were the team's already."""
        for path, was in start.items():
            if path not in self.before or (path in self.after and self.after[path] == was):
                self.before.setdefault(path, was)
                self.after[path] = content_of(path)
            else:
                self.after.pop(path, None)
        sides = {"before": self.before, "after": self.after}.items()
        state.write(self._file, {side: {str(p): c for p, c in files.items()} for side, files in sides})

    def untouched(self) -> dict[Path, Content]:
        """The earlier content of each file that is still as `install` left it."""
        return {path: self.before[path] for path, content in self.after.items() if content_of(path) == content}

    def text_before(self, name: str) -> str | None:
        """Empty for a file that `install` made, and None for one that it never saw."""
        if (real := Path(os.path.realpath(self.repo / name))) not in self.before:
            return None
        return base64.b64decode((self.before[real] or "").removeprefix("file:")).decode("utf-8-sig", "replace")

    def json_before(self, name: str) -> configs.Json:
        return configs.parse_json(self.text_before(name) or "", self.repo / name)

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)
