"""The few settings that every hook needs, cached because reading them in full takes longer than a hook may."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.secrets import Scrubber
from oxflow_brain.support.files import stamp
from oxflow_hooks.runtime import state

_SETTINGS = "oxflow.toml"


class Project(NamedTuple):
    repo: str
    docs_root: str
    patterns: list[str]
    allow: list[str]
    problem: str = ""
    """Why the settings could not be read, or cannot be trusted."""
    snapshot: str = ""
    """Where the docs repo's snapshot is kept."""

    @property
    def has_settings(self) -> bool:
        return os.path.isfile(os.path.join(self.repo, _SETTINGS)) or bool(os.environ.get("OXFLOW_ROOT"))

    def scrubber(self) -> Scrubber:
        return Scrubber(self.patterns, self.allow)


def project_at(folder: Path) -> Project:
    known = None
    with suppress(OSError, KeyError, TypeError):
        cached = state.read(_cache(folder))
        known = Project(*cached["project"])
        if cached["stamp"] == _inputs(folder, known):
            return known
    from oxflow_brain.settings import find_repo, load_settings
    from oxflow_brain.snapshot import location
    from oxflow_brain.support.errors import OxflowError

    try:
        settings = load_settings(near=folder)
    except (OxflowError, OSError) as error:
        # A typing error in the settings must not switch off the patterns that worked a moment ago.
        repo = str(find_repo(folder))
        return (known or Project(repo, repo, [], []))._replace(problem=str(error))
    patterns, allow = list(settings.privacy.patterns), list(settings.privacy.allow)
    project = Project(str(settings.repo), str(settings.docs_root), patterns, allow, snapshot=str(location(settings)))
    if settings.slips:
        project = project._replace(problem=" ".join([*settings.slips, "Until then, nothing is captured or shared."]))
    if settings.docs_root.is_dir():
        with suppress(OSError):
            state.write(_cache(folder), {"project": project, "stamp": _inputs(folder, project)})
    return project


def _cache(folder: Path) -> Path:
    return state.folder("projects") / f"{state.key(folder)}.json"


def _inputs(folder: Path, project: Project) -> list[object]:
    """Changes whenever the settings could have."""
    parents = (folder, *folder.parents, Path(project.docs_root))
    files = [[os.path.exists(parent / ".git"), stamp(parent / _SETTINGS)] for parent in parents]
    return [*map(os.environ.get, ("OXFLOW_ROOT", "XDG_CACHE_HOME")), os.path.isdir(project.docs_root), *files]
