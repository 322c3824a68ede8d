"""File stamps, atomic writes and the docs repo's lock. Hooks import this on every tool call, so it imports little."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from oxflow_brain.support.errors import OxflowError

_LOCK_TIMEOUT = 60


def user_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("oxflow")


def stamp(file: str | Path | os.stat_result, *, survives_move: bool = False) -> str:
    """Text that changes whenever the file is written or replaced. It is empty for a missing file.

    The change time shows an edit that restores the size and the modification time. A rename sets it too, so
    `survives_move` leaves it out.
    """
    try:
        status = file if isinstance(file, os.stat_result) else os.stat(file)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {0 if survives_move else status.st_ctime_ns}"


@contextmanager
def atomic_writer(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that replaces `path` when the block ends well, so a reader or a crash sees the old file or the new one.

    It keeps the old file's permissions, unless `private` makes it readable by its owner only.
    """
    target = Path(os.path.realpath(path))  # A symlink stays a symlink.
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".oxflow-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            if not private:
                with suppress(FileNotFoundError):
                    draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_writer(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def beside_git(root: Path) -> Path | None:
    """Codex's sandbox keeps `.git` read-only. What we would keep there goes here, once that has been found."""
    folder = root / ".oxflow" / "writes"
    if (root / ".git").exists() and not os.access(root / ".git", os.W_OK) and not folder.is_dir():
        write_atomically(folder / ".gitignore", "*\n")
    return folder if folder.is_dir() else None


@contextmanager
def write_lock(root: Path) -> Iterator[None]:
    """Hold this from reading a shared file to replacing it. It may be nested, and never shows in `git status`."""
    import hashlib
    import tempfile

    from filelock import FileLock, Timeout

    folder = beside_git(root) or (root / ".git" if (root / ".git").is_dir() else Path(tempfile.gettempdir()))
    name = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    lock = FileLock(folder / f"oxflow-{name}.lock", is_singleton=True)
    try:
        lock.acquire(timeout=_LOCK_TIMEOUT)
    except Timeout:
        raise OxflowError(f"Another command has been writing in {root} for a minute. Try again when it ends.") from None
    try:
        yield
    finally:
        lock.release()
