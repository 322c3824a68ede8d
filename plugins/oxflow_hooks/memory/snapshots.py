"""How the hooks get the docs repo's snapshot. Run as a module, this makes it again."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from oxflow_brain import snapshot
from oxflow_brain.reading.tree import may_read
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.snapshot import Arriving, Snapshot
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing import incoming

if TYPE_CHECKING:
    from oxflow_brain.brain import Brain

_FEW_FILES = 300
"""So few take less time to load than the readers take to import."""


def arriving(settings: Settings) -> Arriving:
    """A recap is pushed without being put in a checkout that cannot move forward, as on another branch."""
    return {path: data for path, data in incoming.recaps(settings).items() if may_read(path, settings)}


def current(settings: Settings) -> Snapshot:
    return snapshot.current(settings, arriving(settings))


def load(settings: Settings) -> Brain:
    """For a worker, which has the time."""
    return snapshot.make(settings, arriving(settings))[1]


def at_hand(settings: Settings) -> Snapshot:
    """The saved snapshot, even if it is behind. The repo is loaded only if that is quick, or if nothing else serves."""
    found = snapshot.saved(settings, recaps := arriving(settings))
    if not found or (found.changed and (found.file_count <= _FEW_FILES or found.may_leak)):
        return snapshot.make(settings, recaps)[0]
    if found.changed:
        refresh_later(settings)
    return found


def refresh_later(settings: Settings) -> None:
    state.spawn(__name__, str(settings.repo))


def refresh(settings: Settings) -> None:
    from filelock import FileLock

    # Each hook that finds the snapshot behind starts one of these. The later ones then have nothing to do.
    with FileLock(state.folder("locks") / f"{snapshot.location(settings).name}.lock"):
        current(settings)


if __name__ == "__main__":
    refresh(load_settings(near=Path(sys.argv[1])))
