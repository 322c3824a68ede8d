"""File names and paths for new records."""

from __future__ import annotations

import itertools
import unicodedata
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import UsageError

_LONGEST = 60  # bytes, so that a date, a slug and a handle fit any file system


def docs_path(settings: Settings, path: str = "") -> Path:
    """A path in the docs repo. It is an error if the clone is missing, since files there would never be shared."""
    if not settings.docs_root.is_dir():
        clone = "Run `oxflow-hooks install` to clone it" if settings.install.docs else "Clone it there"
        raise UsageError(f"There is no docs repo at {settings.docs_root}. {clone}, or set OXFLOW_ROOT.")
    return settings.docs_root / path


def slugify(text: str, fallback: str = "untitled") -> str:
    """Lower-case words joined by hyphens. Latin letters lose their accents; other scripts are kept."""
    letters = (_letter(char) for char in unicodedata.normalize("NFKC", text).casefold() if char not in "'’")
    slug = "-".join("".join(letters).split())
    if len(slug.encode()) > _LONGEST:
        slug = slug.encode()[: _LONGEST + 1].decode(errors="ignore").rsplit("-", 1)[0]
    return slug or fallback


def _letter(char: str) -> str:
    base = unicodedata.normalize("NFD", char)[0]
    if base.isascii():
        return base if base.isalnum() else " "
    # Marks count as letters: Devanagari and Thai write their vowels with them.
    return char if char.isalnum() or (unicodedata.category(char)[0] == "M" and char != "\ufe0f") else " "


def free_path(path: Path) -> Path:
    """`path`, or the first of `name-2.md`, `name-3.md`... that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([path], numbered) if not candidate.exists())
