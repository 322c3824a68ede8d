"""What the clients share when they are run with no screen."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from oxflow_brain.secrets import Scrubber
from oxflow_brain.support.errors import ModelError


class LoginError(ModelError):
    """The client has no login that works."""


class Question(NamedTuple):
    instructions: str
    text: str
    """Scrubbed already."""
    schema: Mapping[str, Any]
    model: str
    budget_usd: float
    timeout: float
    repo: Path | None = None
    transcript: Path | None = None
    """With `repo`, the chat that it is about. The client logs in as that chat did."""


def run(command: list[str], env: Mapping[str, str], text: str, timeout: float) -> subprocess.CompletedProcess[bytes]:
    """In an empty folder, so that no repo's settings or instructions apply."""
    name, stdin = Path(command[0]).stem, text.encode(errors="replace")
    env = {**env, "OXFLOW_CAPTURE": "off"}  # For the hooks that an organisation manages, which no flag stops.
    try:
        with tempfile.TemporaryDirectory(prefix="oxflow-") as empty:
            return subprocess.run(command, input=stdin, cwd=empty, env=env, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise ModelError(f"`{name}` gave no answer in {timeout:g} s. Check the network.") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"`{name}` could not start: {error}") from None


def cause(said: str) -> str:
    """A client's error reaches logs and `status`, and may quote the key."""
    return " ".join(Scrubber(broad=True).redact(said).split())[:200].rstrip(".")


def structured(answer: object) -> dict[str, Any]:
    if not isinstance(answer, dict):
        raise ModelError("The model did not answer in the form that it was asked for. Try again.")
    return answer
