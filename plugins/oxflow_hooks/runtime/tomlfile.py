"""Edits someone's TOML settings, and keeps their comments and layout."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from oxflow_brain.support.errors import UsageError
from oxflow_brain.writing.patching import patch, read_raw


def edit(path: Path, change: Callable[[Any], object]) -> bool:
    """Says whether the file changed. One that is left empty is removed."""

    def changed_text(text: str) -> str:
        try:
            change(document := tomlkit.parse(text))
        except (TOMLKitError, AttributeError, TypeError) as error:  # The last two: a key holds another kind of value.
            raise UsageError(f"{path} cannot be edited ({error}). Repair it and try again.") from None
        new = tomlkit.dumps(document)
        return new if new == text else new.rstrip("\n") + "\n"

    changed = patch(path, changed_text)
    if changed and not read_raw(path).strip():
        path.unlink()
    return changed
