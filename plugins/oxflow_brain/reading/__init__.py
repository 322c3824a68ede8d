"""The one place where a docs repo's files are read, and so where the privacy rules and the limits apply."""

from __future__ import annotations

import os

from oxflow_brain.reading.files import read_data, read_path
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import may_read
from oxflow_brain.settings import Settings

__all__ = ["Source", "may_read", "read_bytes", "read_file"]


def read_bytes(path: str, data: bytes, settings: Settings) -> Source | None:
    """None where the content is private, is not text or is past a limit."""
    return read_data(path, data, settings).source


def read_file(path: str, settings: Settings) -> Source | None:
    """Read one file by its path from the root. None as for `read_bytes`, and where it may not be read."""
    file = settings.docs_root / path
    real = os.path.relpath(os.path.realpath(file), settings.docs_root.resolve()).replace(os.sep, "/")
    allowed = may_read(path, settings) and may_read(real, settings) and file.is_file()
    return read_path(path, settings).source if allowed else None
