"""Edits the raw text of someone's file, and saves it the way their editor did."""

from __future__ import annotations

import codecs
from collections.abc import Callable
from pathlib import Path

from oxflow_brain.encoding import decode
from oxflow_brain.files import write_atomically

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_raw(path: Path) -> str:
    """A file's text before the privacy filter; empty where there is no file."""
    return decode(path.read_bytes()) if path.is_file() else ""


def patch(path: Path, change: Callable[[str], str]) -> bool:
    """Pass the text of `path` (empty for a new file) through `change`, and say whether that changed it."""
    data = path.read_bytes() if path.is_file() else b""
    mark, encoding, raw = _open(data)
    # With mixed line ends there is no habit to follow, so each line keeps its own.
    newline = "\r" if "\n" not in raw and "\r" in raw else "\r\n" if raw.count("\r\n") == raw.count("\n") > 0 else "\n"
    before = raw.replace(newline, "\n")
    after = change(before)
    if after == before:
        return False
    after = after.replace("\n", newline)
    try:
        write_atomically(path, mark + after.encode(encoding))
    except UnicodeEncodeError:  # The file's code page cannot hold the new text.
        write_atomically(path, after.encode(errors="replace"))
    return True


def _open(data: bytes) -> tuple[bytes, str, str]:
    """The byte-order mark, the encoding, and the text as the readers see it but with its own line ends."""
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    try:
        return mark, encoding, data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        return b"", "utf-8", decode(data)
