"""What the hooks keep for one developer, outside any repo: small JSON files, the log and the handle."""

from __future__ import annotations

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oxflow_brain.settings import Settings

FORMAT = 1
_LOG_LIMIT = 1_000_000


def folder(*parts: str) -> Path:
    """A folder of ours, which only this user can read."""
    base = os.environ.get("XDG_STATE_HOME", "")
    root = (Path(base) if os.path.isabs(base) else Path.home() / ".local" / "state") / "oxflow"
    path = root.joinpath(*parts)
    if not path.is_dir():
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.mkdir(parents=True, exist_ok=True)
    return path


def key(name: str | Path) -> str:
    """A short file name that stands for a path. `hashlib` is too slow to import on every tool call."""
    data = os.fsencode(name)
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def mark(text: str) -> str:
    """A digest that is short enough to stand in a shared file, or in its name."""
    return key(text)[:8]


def read(path: Path) -> dict[str, Any]:
    """What `write` stored. A missing or broken file reads as empty."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def write(path: Path, data: dict[str, Any]) -> None:
    from oxflow_brain.support.files import write_atomically

    write_atomically(path, json.dumps({"format": FORMAT, **data}, indent=1) + "\n")


def is_first(file: Path) -> bool:
    """Make an empty file. True only once, even among hooks that run side by side."""
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def switched_off(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("off", "0", "false", "no")


def log_path() -> Path:
    return folder() / "hooks.log"


def log(message: str) -> None:
    """Add to the log. An error's text may quote a secret, so it is scrubbed. It never raises."""
    from oxflow_brain.secrets import Scrubber

    with suppress(OSError, RuntimeError):
        path = log_path()
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {Scrubber().redact(message)}\n")
            full = file.tell() > _LOG_LIMIT
        if full:
            path.replace(path.with_suffix(".log.1"))


def spawn(module: str, *args: str) -> None:
    """Run a module in a process that outlives the hook and the client."""
    # `os.posix_spawn` would spare the import, but Pythons built for an old C library, like conda's, lack `setsid`.
    from subprocess import DEVNULL, Popen

    # -P keeps a repo's own `json.py` or `oxflow_hooks/` from being imported.
    command = [sys.executable, "-P", "-m", module, *args]
    with open(log_path(), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log_file:
        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=log_file, start_new_session=True)


def handle(settings: Settings) -> str:
    """The developer's handle: the one that `install` settled, else the one that git and the aliases suggest."""
    if kept := read(handle_file(settings.docs_root)).get("handle"):
        return str(kept)
    from oxflow_brain.writing.records import suggest_handle

    return suggest_handle(settings)


def keep_handle(settings: Settings, name: str) -> None:
    write(handle_file(settings.docs_root), {"docs": str(settings.docs_root), "handle": name})


def handle_file(docs_root: Path) -> Path:
    return folder("handles") / f"{key(docs_root)}.json"
