"""One saved file that answers a chat's start, `recall`, `search` and `why` without loading the repo.

It holds only what has passed the privacy filter. It is written whole, and never patched. A command takes `current`.
A hook takes `saved`, leaves out what comes from a `changed` file, and has it made again in the background.
"""

from __future__ import annotations

import mmap
import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import MsgspecError, Struct, msgpack

from oxflow_brain.reading.branches import tips
from oxflow_brain.reading.incoming import pushed_recaps
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.settings import Settings
from oxflow_brain.support.files import atomic_writer, stamp, user_folder
from oxflow_brain.support.fingerprint import digest, fingerprint
from oxflow_brain.support.git import GitError, ask_git
from oxflow_brain.support.worktrees import main_checkout

if TYPE_CHECKING:
    from oxflow_brain.brain import Brain
    from oxflow_brain.queries.recall import Note

T = TypeVar("T")

Arriving = Mapping[str, bytes | None]
"""Files that the team has and the checkout still lacks, by path. None marks one that was withdrawn."""

_MAY_HIDE = re.compile(rb"[<;][ \t]{0,3}private|(?:private|publish|published|draft)[\s\"']*+[:=]|%%", re.I)
"""The semicolon ends an escaped bracket."""


class Topic(Struct, array_like=True):
    title: str
    lines: list[tuple[str, str]]
    """Each piece of text, after the path of the file that it comes from."""
    where: str = ""
    older: int = 0
    """How many items were too old to be offered."""


class Work(Struct, array_like=True):
    """A recap, a review or a handoff."""

    source: str
    branches: tuple[str, ...]
    """The one that it was mostly on comes first."""
    repo: str | None
    authors: tuple[str, ...]
    text: str
    day: int = 0
    """As an ordinal."""
    points: tuple[str, ...] = ()
    """A recap's first decisions, or a review's open concerns."""
    follow_ups: tuple[str, ...] = ()
    """Those that are open, and not stale."""
    stories: tuple[str, ...] = ()


class Briefing(Struct):
    """All that a chat could be told at its start, on any branch. Lists have the latest first."""

    recaps: list[Work]
    reviews: list[Work]
    handoffs: list[Work]
    shared_handoff: Work | None
    stories: dict[str, Topic]
    finished: set[str]
    """The keys of the stories that are done or dropped."""
    notes: dict[str, list[Topic]]
    """The sections that are the same on every branch, by their names in `context.sections`."""


class _File(Struct):
    made_with: str
    """A digest of our code and of the settings."""
    stamps: dict[str, str]
    places: dict[str, str]
    """The stamps of the folders and the ignore files. While they hold, no file has come or gone."""
    heads: list[str]
    """The commits that dates and the code's history were read from."""
    parts: dict[str, memoryview]


class Snapshot:
    def __init__(self, settings: Settings, arriving: Arriving, file: _File) -> None:
        self._settings, self._arriving, self._file = settings, arriving, file
        self.file_count = len(file.stamps)

    def part(self, name: str, kind: type[T]) -> T:
        """Each is decoded only when it is asked for. `making.parts_of` lists them."""
        return msgpack.decode(self._file.parts[name], type=kind)

    def recall(self, task: str, files: Sequence[str]) -> list[Note]:
        from oxflow_brain.queries.recall import Leads, lazy_index, recall

        index = lazy_index(self._file.parts["index"])
        notes = recall(index, self.part("leads", Leads), task, files, self._settings.repo)
        return [note for note in notes if note.entry.record.source not in self.changed]

    def has(self, name: str) -> bool:
        return name in self._file.parts

    @property
    def is_current(self) -> bool:
        """Whether no file has changed and no commit has been made. It runs git, which `changed` does not."""
        return not self.changed and _heads(self._settings) == self._file.heads

    @cached_property
    def changed(self) -> set[str]:
        """The files that were added, edited or removed since it was made."""
        now, then = self._stamps_now, self._file.stamps
        return set() if now == then else {path for path, _ in now.items() ^ then.items()}

    @property
    def deleted(self) -> set[str]:
        return self._file.stamps.keys() - self._stamps_now.keys()

    @cached_property
    def may_leak(self) -> bool:
        """Whether a change may have hidden text in another file, as a private story or a private note's name does."""
        return any(map(self._may_hide, self.changed))

    @cached_property
    def _stamps_now(self) -> dict[str, str]:
        settings, known = self._settings, self._file.stamps
        is_alike = _places(settings, self._file.places) == self._file.places
        return _stamps(settings, known if is_alike else _walk(settings)[1], self._arriving)

    def _may_hide(self, path: str) -> bool:
        file = self._settings.file(path)
        if path not in self._stamps_now:
            return file.exists()  # It is ignored now.
        try:
            data = self._arriving.get(path) or file.read_bytes()
        except OSError:
            return True
        return bool(_MAY_HIDE.search(data.replace(b"\0", b"")))


def saved(settings: Settings, arriving: Arriving, place: str = "") -> Snapshot | None:
    """The snapshot as it is. None if there is none, or if it is damaged, or was made with other code or settings.

    `place` is its `location`, which a hook knows already.
    """
    with suppress(OSError, ValueError, MsgspecError), open(place or location(settings), "rb") as stream:
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        if data[:4] == _checksum(data[4:]):
            file = msgpack.decode(data[4:], type=_File)
            return Snapshot(settings, arriving, file) if file.made_with == _made_with(settings) else None
    return None


def delete_if_unusable(settings: Settings) -> None:
    """Delete a snapshot that may hold text which has since been deleted or turned private."""
    if not (file := location(settings)).exists():
        return
    found = None
    with suppress(GitError):
        found = saved(settings, pushed_recaps(settings))  # A recap that is not pulled yet is not a deleted one.
    if not found or found.may_leak or found.deleted:
        with suppress(OSError):
            file.unlink()
            Path(f"{file}.paths").unlink()


def current(settings: Settings, arriving: Arriving) -> Snapshot:
    found = saved(settings, arriving)
    return found if found and found.is_current else make(settings, arriving)[0]


def make(settings: Settings, arriving: Arriving) -> tuple[Snapshot, Brain]:
    """Load the repo, and save its snapshot."""
    from oxflow_brain.loader import Loader  # The readers take longer to import than a whole hook may.
    from oxflow_brain.snapshot import making

    loader = Loader(settings, cached=True, arriving=arriving)
    load = cache(loader.load)
    return write(settings, arriving, lambda: making.parts_of(load(), loader)), load()


def write(settings: Settings, arriving: Arriving, read_parts: Callable[[], Mapping[str, object]]) -> Snapshot:
    # Places are stamped before the files are listed, and files before they are read, so that no change is missed.
    inner = (folder + name for folder in _walk(settings)[0] for name in ("", ".gitignore", ".git/info/exclude"))
    places = _places(settings, (*inner, *_outer_ignores(settings.docs_root)))
    stamps = _stamps(settings, _walk(settings)[1], arriving)
    heads = _heads(settings)
    parts = {name: memoryview(msgpack.encode(part)) for name, part in read_parts().items()}
    data = msgpack.encode(file := _File(_made_with(settings), stamps, places, heads, parts))
    # With a full disk or no cache folder, the next call only has to load again.
    with suppress(OSError), atomic_writer(location(settings), private=True) as out:
        out.writelines((_checksum(data), data))
        # A hook runs after every tool call, and has time only to see in this list whether a file leads anywhere.
        with atomic_writer(Path(f"{location(settings)}.paths"), private=True) as paths:
            paths.write("\n".join(["", *msgpack.decode(parts["leads"])["by_path"]["keys"], ""]).encode())
    snapshot = Snapshot(settings, arriving, file)
    snapshot.changed = set()
    return snapshot


def location(settings: Settings) -> Path:
    """Worktrees that use one docs repo share a snapshot, so that a new one does not start cold."""
    name = digest(os.fsencode(f"{main_checkout(settings.repo)}\0{settings.docs_root}"))[:16]
    return user_folder() / "repos" / f"{name}.snapshot"


def _heads(settings: Settings) -> list[str]:
    from oxflow_brain.reading.code_repos import checkouts  # Hooks do not ask, and should not pay for the import.

    code = (f"{each.name} {tip}" for each in checkouts(settings) for tip in tips(each.path, settings.code.trunks))
    return [*tips(settings.docs_root, ()), *code]


def _walk(settings: Settings) -> tuple[set[str], list[str]]:
    """The folders, and the files that records can come from."""
    from oxflow_brain.reading.tree import Tree

    tree, data = Tree(settings), (".yaml", ".yml", ".toml")
    return tree.folders, [path for path in tree.files if is_markdown(path) or path.lower().endswith(data)]


def _outer_ignores(root: Path) -> list[str]:
    """The files outside a folder that can make git ignore something in it."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    users = ask_git(root, "config", "--path", "core.excludesFile") or config / "git/ignore"
    repos = ask_git(root, "rev-parse", "--git-path", "info/exclude") or users
    return [str(root / file) for file in (users, repos, *(folder / ".gitignore" for folder in root.parents))]


def _stamps(settings: Settings, paths: Iterable[str], arriving: Arriving) -> dict[str, str]:
    root = None if settings.code_folders else str(settings.docs_root)
    stamps = {path: stamp(f"{root or settings.home_of(path)}/{path}") for path in paths}
    stamps |= {path: "" if data is None else digest(data) for path, data in arriving.items()}
    return {path: known for path, known in stamps.items() if known}


def _places(settings: Settings, paths: Iterable[str]) -> dict[str, str]:
    homes = settings.docs_root, *settings.record_checkouts
    return {path: " ".join(stamp(os.path.join(home, path)) for home in homes) for path in paths}


def _made_with(settings: Settings) -> str:
    # Parsing `mkdocs.yml` is slow for a hook. Its bytes say what it excludes, unless it looks elsewhere.
    sites = b"".join(path.read_bytes() for path in settings.mkdocs_files)
    excluded = settings.exclusions if re.search(rb"INHERIT|!ENV|\0", sites) else None
    code: list[str] = []
    for folder, inner, names in os.walk(Path(__file__).parents[1]):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        code += (stamp(f"{folder}/{name}", survives_move=True) for name in sorted(names))
    return fingerprint((code, settings.without_paths, sites, excluded))


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
