"""The one cache: what pure functions made of single files, in one SQLite file for each repo.

A result is stored as MessagePack and read back by its function's return annotation, so a cache file can give data and
never code. Each row belongs to a file of the repo, and goes when that file changes, goes or hides anything.
"""

from __future__ import annotations

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from msgspec import MsgspecError, msgpack

from oxflow_brain.support import pool
from oxflow_brain.support.files import user_folder
from oxflow_brain.support.fingerprint import digest, fingerprint, installed_code

T = TypeVar("T")

FOLDER_VARIABLE = "OXFLOW_CACHE_DIR"

# `secure_delete` overwrites what is deleted, and a journal in memory leaves no copy of it on disk. The price is that a
# crash can damage the file, which each row's checksum then shows.
_SETUP = """
PRAGMA page_size = 16384; PRAGMA secure_delete = ON; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (path TEXT, step TEXT, checksum INTEGER, inputs TEXT, data BLOB,
    PRIMARY KEY (path, step));
"""
_MOST_UNWRITTEN = 500
_ABANDONED_AFTER = 30 * 24 * 3600


class _Rows:
    """New results, in one block of memory. The system gets that back, which it does not with many small ones."""

    def __init__(self) -> None:
        self.listed: list[tuple[str, str, str, int, int]] = []
        self._data = bytearray()

    def add(self, path: str, step: str, inputs: str, data: bytes) -> None:
        self.listed.append((path, step, inputs, len(self._data), len(data)))
        self._data += data

    def of(self, paths: Set[str]) -> Iterator[tuple[str, str, int, str, bytearray]]:
        for path, step, inputs, start, size in self.listed:
            if path in paths:
                yield path, step, zlib.crc32(data := self._data[start : start + size]), inputs, data


class FileCache:
    """With no file, it only shares the work with the pool. Threads and workers may all use one."""

    def __init__(self, file: Path | None = None) -> None:
        self.file = file
        self._public: Set[str] = frozenset()
        self._held: _Rows | None = None

    @classmethod
    def open(cls, repo: Path, rules: object) -> FileCache:
        """A repo's cache: in the user's cache folder, or where `OXFLOW_CACHE_DIR` says.

        New `rules`, such as settings, or new code start a new file, and the old one is deleted.
        """
        chosen = os.environ.get(FOLDER_VARIABLE)
        folder = Path(chosen).absolute() if chosen else user_folder() / "repos"
        stem = "wiki" if chosen else digest(os.fsencode(repo))[:16]
        file = folder / f"{stem}-{fingerprint((installed_code(), rules))[:16]}.sqlite"
        with suppress(OSError):
            for other in set(folder.iterdir()) - {file}:
                is_outdated = other.name.startswith(stem) and other.suffix == ".sqlite"
                if is_outdated or (not chosen and time.time() - other.stat().st_mtime > _ABANDONED_AFTER):
                    other.unlink()
        return cls(file)

    def map(self, function: Callable[..., T], items: Mapping[str, object], *args: object) -> dict[str, T]:
        """`function(item, *args)` for each item, by the path of the file that it comes from.

        The function reads nothing else, and returns only text that has passed the privacy filter.
        """
        if not self.file:
            made = dict(pool.each(lambda item: function(item, *args), list(items.values())))
            return {path: made[index] for index, path in enumerate(items)}
        step, held = function.__qualname__, self._held or _Rows()
        shared = fingerprint([getattr(arg, "content_key", arg) for arg in args])
        inputs = {path: shared + fingerprint(item) for path, item in items.items()}
        results: dict[str, T] = dict(self._read(function, inputs))
        missing = [path for path in items if path not in results]
        for index, data in pool.each(lambda path: _encoded(function(items[path], *args)), missing):
            path = missing[index]
            # A new result is decoded too, so that a cold run and a warm one work with the very same values.
            try:
                results[path] = _decoder(function).decode(data)
                held.add(path, step, inputs[path], data)
            except (MsgspecError, RecursionError):
                results[path] = function(items[path], *args)
            if held is not self._held and len(held.listed) >= _MOST_UNWRITTEN:
                self._write(held)
                held = _Rows()
        if held is not self._held:
            self._write(held)
        return {path: results[path] for path in items}

    @contextmanager
    def loading(self) -> Iterator[set[str]]:
        """Holds new results back until the block has filled the set with the files that hide nothing.

        Rows of any other file are then deleted, and so is all that other steps made of a file that has changed.
        """
        public, self._held = set[str](), _Rows()
        try:
            yield public
            self._public, changed = public, {path for path, *_ in self._held.listed}
            with self._connected() as database:
                stored = {path for (path,) in database.execute("SELECT path FROM results")}
                database.executemany("DELETE FROM results WHERE path = ?", zip(stored - (public - changed)))
            self._write(self._held)
        finally:
            self._held = None

    def _read(self, function: Callable[..., T], inputs: Mapping[str, str]) -> list[tuple[str, T]]:
        query, found = "SELECT checksum, data FROM results WHERE path = ? AND step = ? AND inputs = ?", []
        with self._connected() as database:
            database.execute("BEGIN")  # One lock for all the rows.
            for path, wanted in inputs.items():
                for checksum, data in database.execute(query, (path, function.__qualname__, wanted)):
                    with suppress(MsgspecError, TypeError):
                        found += [(path, _decoder(function).decode(data))] if zlib.crc32(data) == checksum else []
        return found

    def _write(self, rows: _Rows) -> None:
        if not self._public.isdisjoint(path for path, *_ in rows.listed):
            with self._connected() as database:
                database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", rows.of(self._public))

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """One transaction. A file that cannot be pruned must not stay, so any failure deletes it."""
        try:
            with closing(self._connect()) as database, database:
                yield database
        except (sqlite3.Error, UnicodeError):
            self._give_up()

    def _connect(self) -> sqlite3.Connection:
        try:
            if self.file:
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(0o600)
                self.file.chmod(0o600)  # An archive may have restored it with other permissions.
            database = sqlite3.connect(self.file or ":memory:", timeout=10)
            return database.executescript(_SETUP).connection
        except (sqlite3.Error, OSError):
            self._give_up()
            return self._connect()

    def _give_up(self) -> None:
        if self.file:
            with suppress(OSError):
                self.file.unlink()
        self.file = None


def _encoded(result: object) -> bytes:
    """Empty for a result that MessagePack cannot hold, such as half of a surrogate pair or a 30-digit number."""
    try:
        return msgpack.encode(result, enc_hook=lambda value: value.__reduce__()[1])
    except (UnicodeError, OverflowError, RecursionError):
        return b""


@cache
def _decoder(function: Callable[..., object]) -> msgpack.Decoder[Any]:
    return msgpack.Decoder(get_type_hints(function)["return"], dec_hook=lambda kind, arguments: kind(*arguments))
