"""What goes on a Pages site: which audience's wiki, in which folder, and under which key."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_wiki.locking.keys import VARIABLE, Key
from oxflow_wiki.publishing.visibility import Readers, choose_audience

STAKEHOLDER_KEY = "OXFLOW_STAKEHOLDER_KEY"
STAKEHOLDER_FOLDER = "stakeholders/"


class Part(NamedTuple):
    audience: str
    folder: str = ""
    key: str | None = None
    """The name of the variable that holds its key."""


def choose_parts(readers: Readers, public_profile: str | None) -> list[Part]:
    """A key always locks its audience's site, whatever the settings would allow."""
    team_key, their_key = (name if os.environ.get(name) else None for name in (VARIABLE, STAKEHOLDER_KEY))
    keys = [Key.from_environment(name) for name in (team_key, their_key) if name]
    if len(keys) == 2 and keys[0].name("") == keys[1].name(""):
        raise UsageError(f"{STAKEHOLDER_KEY} would open the team's wiki too. Make it a key of its own.")
    if keys and readers.from_branch:
        raise OxflowError(
            "Pages publishes a branch of this repo, which no key locks. "
            "Under Settings > Pages, choose GitHub Actions as the source, and run this job again."
        )
    if not team_key and choose_audience(readers, public_profile or (their_key and "stakeholder")) == "stakeholder":
        return [Part("stakeholder", "", their_key)]
    has_both = their_key or (team_key and public_profile == "stakeholder")
    return [Part("team", "", team_key), *([Part("stakeholder", STAKEHOLDER_FOLDER, their_key)] if has_both else [])]


def build(repo: Path, parts: Iterable[Part], out: Path, url: str) -> None:
    """Each part is built by a process of its own, which sees only that part's key."""
    keyless = {name: value for name, value in os.environ.items() if name not in (VARIABLE, STAKEHOLDER_KEY)}
    for part in parts:
        options = ["--profile", part.audience, "--out", str(out / part.folder)]
        options += ["--site-url", f"{url.rstrip('/')}/{part.folder}"] if url else []
        # `lock: true` in mkdocs.yml is about the site at the top, which it keeps from being deployed without a key.
        options += ["--lock"] if part.key else ["--no-lock"] if part.folder else []
        command = [sys.executable, "-P", "-c", "from oxflow_wiki.cli import main; main()", "build", str(repo), *options]
        if subprocess.run(command, env=keyless | ({VARIABLE: os.environ[part.key]} if part.key else {})).returncode:
            raise OxflowError(f"The {part.audience} site was not built, so nothing was published.")
