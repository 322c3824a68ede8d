"""How the hooks get the docs repo's snapshot. Run as a module, this makes it again."""

from __future__ import annotations

import shutil
import sys
import time
from pathlib import Path

from oxflow_brain import snapshot
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.snapshot import Snapshot
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.project import project_at
from oxflow_hooks.sharing.outbox import incoming_recaps

_KEPT_DAYS = 30
_FEW_FILES = 300
"""So few take less time to load than the readers take to import."""


def at_hand(settings: Settings) -> Snapshot:
    """The saved snapshot, even if it is behind. The repo is loaded only if that is quick, or if nothing else serves."""
    found = snapshot.saved(settings, recaps := incoming_recaps(settings), project_at(settings.repo).snapshot)
    if not found or (found.changed and (found.file_count <= _FEW_FILES or found.may_leak)):
        return snapshot.make(settings, recaps)[0]
    if found.changed:
        refresh_later(settings)
    return found


def without_waiting(settings: Settings, place: str) -> Snapshot | None:
    """The saved snapshot, if it is safe to quote."""
    found = snapshot.saved(settings, incoming_recaps(settings), place)
    if not found or found.changed:
        refresh_later(settings)
    return found if found and not found.may_leak else None


def prepare(settings: Settings) -> None:
    """So that the first chat in a large repo need not wait for it to load."""
    recaps = (path for folder in settings.folders.sessions for path in (settings.docs_root / folder).rglob("*.md"))
    if len(list(recaps)) > _FEW_FILES:
        refresh_later(settings)


def refresh_later(settings: Settings) -> None:
    state.spawn(__name__, str(settings.repo))


def refresh(settings: Settings) -> None:
    from filelock import FileLock

    # Each hook that finds the snapshot behind starts one of these. The later ones then have nothing to do.
    with FileLock(state.folder("locks") / f"{snapshot.location(settings).name}.lock"):
        snapshot.current(settings, incoming_recaps(settings))
    for marks in state.folder("told").iterdir():  # What `recalling` has told each chat.
        if time.time() - marks.stat().st_mtime > _KEPT_DAYS * 86400:
            shutil.rmtree(marks, ignore_errors=True)


if __name__ == "__main__":
    refresh(load_settings(near=Path(sys.argv[1])))
