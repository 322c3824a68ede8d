"""When each file changed, from one pass over git history. It reads no file contents, so a blobless clone will do."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git, log
from oxflow_brain.support.groups import grouped

_NUMBERED = re.compile(r"(?:adr[-_]?)?(\d[\d.-]*)[-_](.+)")


class FileVersion(NamedTuple):
    commit: str
    date: dt.date
    """The author's date, which a rebase keeps."""
    blob: str | None
    """None where the file was deleted."""


class Move(NamedTuple):
    origin: str
    is_edited: bool


@dataclass(frozen=True, eq=False)
class History:
    head: str | None = None
    shallow: bool = False
    by_path: Mapping[str, Sequence[FileVersion]] = field(default_factory=dict)
    moves: Mapping[tuple[str, str], Move] = field(default_factory=dict)
    """By the commit and the new path."""
    inherited: Collection[str] = ()
    """Files that were already there where a shallow clone begins."""
    submodules: Mapping[str, History] = field(default_factory=dict)
    """By folder, with a final slash. They only date their files."""
    heads: Mapping[Path, str] = field(default_factory=dict)
    """The commit that each repo is at: the docs repo first, whose is also `head`, then those of `code.records`."""
    homes: Mapping[str, Path] = field(default_factory=dict)
    root: Path = Path()

    def home_of(self, path: str) -> Path:
        """The repo whose history has a path, even if the file has been deleted."""
        return self.homes.get(path, self.root)

    def changes(self, path: str) -> Sequence[FileVersion]:
        """Newest first. The commit where a shallow clone begins is left out: it seems to add every file."""
        return self.by_path.get(self._as_in_git(path), ())

    def added(self, path: str) -> dt.date | None:
        origin, edits = self._edits(path)
        return edits[-1].date if edits and origin not in self.inherited else None

    def updated(self, path: str) -> dt.date | None:
        return max((version.date for version in self.versions(path)), default=None)

    def versions(self, path: str) -> list[FileVersion]:
        """Each content that a file has had, newest first, also under its earlier names."""
        return self._edits(path)[1]

    def _as_in_git(self, path: str) -> str:
        """macOS may give a name in another Unicode form than git has it in."""
        if path.isascii() or path in self.by_path:
            return path
        composed = unicodedata.normalize("NFC", path)
        return composed if composed in self.by_path else unicodedata.normalize("NFD", path)

    def _edits(self, path: str) -> tuple[str, list[FileVersion]]:
        """A file's first path, and the changes to its content under all its paths."""
        for folder, inner in self.submodules.items():
            if path.startswith(folder):
                origin, found = inner._edits(path.removeprefix(folder))
                return folder + origin, found
        edits: list[FileVersion] = []
        path = self._as_in_git(path)
        pending, seen = list(reversed(self.changes(path))), set()
        while pending:
            change = pending.pop()
            if (step := (change.commit, path)) in self.moves and step not in seen:
                seen.add(step)
                path, is_edited = self.moves[step]
                edits += [change] if is_edited else []
                earlier = self.changes(path)
                pending = list(reversed(list(dropwhile(lambda other: other.commit != step[0], earlier))[1:]))
            elif change.blob:
                edits.append(change)
        return path, edits


def read_history(settings: Settings, known: History | None = None) -> History:
    """The history of the docs and of `code.records`. If `known` is still up to date, it is returned as it is."""
    docs = settings.docs_root
    repos = {docs: [], **settings.record_checkouts}
    states = {root: _state(root) for root in repos}
    heads = {root: head for root, (_, head, _) in states.items() if head}
    shallow = any(is_shallow for is_shallow, _, _ in states.values())
    if known and (known.heads, known.shallow) == (heads, shallow):
        return known
    parts = {root: _read(root, repos[root], *states[root]) for root in heads}
    homes = {path: root for root, part in parts.items() for path in (*part.inherited, *part.by_path)}
    for path in parts[docs].by_path if docs in parts else ():
        if homes[path] != docs == settings.home_of(path) and (docs / path).exists():
            homes[path] = docs  # It has moved here from the code repo.
    return History(
        heads.get(docs),
        shallow,
        {path: parts[root].by_path[path] for path, root in homes.items() if path in parts[root].by_path},
        {step: move for part in parts.values() for step, move in part.moves.items()},
        {path for part in parts.values() for path in part.inherited},
        {folder: inner for part in parts.values() for folder, inner in part.submodules.items()},
        heads,
        homes,
        docs,
    )


def _state(root: Path) -> tuple[bool, str, str]:
    state = ask_git(root, "rev-parse", "--is-shallow-repository", "HEAD", "--show-prefix") or ""
    shallow, head, prefix, *_ = f"{state}\n\n".split("\n")
    return shallow == "true", head, prefix


def _read(root: Path, folders: Sequence[str], shallow: bool, head: str, prefix: str) -> History:
    # Naming a path doubles git's work, unless it leaves most of the repo out.
    paths = [f":(literal){folder[:-1]}" for folder in folders] or ["."] * bool(prefix)
    entries = log(root, "--date-order", head, "--", *paths, files=True) if head else []
    by_path: dict[str, list[FileVersion]] = defaultdict(list)
    moves: dict[tuple[str, str], Move] = {}
    inherited: set[str] = set()
    for entry in entries:
        if shallow and not entry.parents:
            inherited.update(file.path for file in entry.files)
        elif entry.day:
            for file in entry.files:
                by_path[file.path].append(FileVersion(entry.hash, entry.day, file.blob))
            if deleted := {path: old for _, path, old, new in entry.files if old and not new}:
                added = {path: new for _, path, old, new in entry.files if new and not old}
                moves |= {(entry.hash, path): move for path, move in _moves(deleted, added)}
    wanted = (f for f in submodules(root, prefix) if not folders or f.startswith(tuple(folders)))
    inner = {folder: _read(root / folder, (), *_state(root / folder)) for folder in wanted}
    inherited.update(folder + path for folder, history in inner.items() for path in history.inherited)
    return History(head, shallow, dict(by_path), moves, inherited, inner)


def submodules(root: Path, prefix: str) -> list[str]:
    """The folders under `root` that are checked-out submodules. `prefix` is the path of `root` in its repo."""
    listing = root / ("../" * prefix.count("/")) / ".gitmodules"
    found = listing.is_file() and ask_git(root, "config", "-z", "--file", str(listing), "--get-regexp", r"\.path$")
    paths = (entry.partition("\n")[2].strip("/") for entry in (found or "").split("\0"))
    folders = (f"{path.removeprefix(prefix)}/" for path in paths if path.startswith(prefix))
    return [f for f in folders if (root / f / ".git").exists() and root.resolve() in (root / f).resolve().parents]


def _moves(deleted: dict[str, str], added: dict[str, str]) -> Iterator[tuple[str, Move]]:
    """Pairs one commit's deleted and added files by content, or else by name. Git's own way would fetch blobs."""
    by_blob = {blob: path for path, blob in deleted.items()}
    yield from ((path, Move(by_blob[blob], False)) for path, blob in added.items() if blob in by_blob)
    kept = set(added.values())
    by_trait = grouped((trait, path) for path, blob in deleted.items() if blob not in kept for trait in _traits(path))
    for path in (path for path, blob in added.items() if blob not in by_blob):
        if origin := next((found[0] for trait in _traits(path) if len(found := by_trait[trait]) == 1), None):
            yield path, Move(origin, True)


def _traits(path: str) -> list[tuple[int, str]]:
    """The parts of a path that often survive a rename, best first: file name, folder and number, slug."""
    folder, _, name = path.lower().rpartition("/")
    number, slug = match.groups() if (match := _NUMBERED.match(name)) else ("", name)
    return [(0, name), (1, f"{folder}/{number or name}"), (2, slug)]
