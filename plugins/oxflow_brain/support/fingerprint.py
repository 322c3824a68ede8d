"""Short digests: of bytes, of any plain value by its content, and of our own code."""

from __future__ import annotations

import os
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

import msgspec


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        return digest(path.read_bytes())
    except OSError:
        return ""


def fingerprint(value: object) -> str:
    """Equal for equal plain values, paths and dataclasses, and for objects with an equal `content_key`.

    Anything else, such as a function, could hide state. It gets a random digest, which matches nothing.
    """
    try:
        return digest(msgspec.msgpack.encode(value, enc_hook=_simplified))
    except (AttributeError, UnicodeError, OverflowError, RecursionError):
        return os.urandom(16).hex()


@cache
def installed_code() -> str:
    """Changes with our code, and with the version of Python or of any library. It reads no clock."""
    packages, libraries = Path(__file__).parents[2], Path(msgspec.__path__[0]).parent
    parts = [sys.version.encode(), *sorted(name.encode() for name in os.listdir(libraries) if name.endswith("-info"))]
    for package in ("oxflow_brain", "oxflow_hooks", "oxflow_wiki"):
        for folder, _, names in sorted(os.walk(packages / package)):
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(f"{folder}/{name}", "rb", buffering=0) as file:
                    parts.append(file.readall())
    return digest(b"\0".join(parts))


def _simplified(value: Any) -> object:
    return os.fsencode(value) if isinstance(value, PurePath) else value.content_key
