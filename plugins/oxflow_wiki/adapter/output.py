"""Has MkDocs and every plugin write to a draft, which takes the site's place once it is complete, and locked."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.utils import CountHandler

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.text import first_few
from oxflow_wiki.building.output_folder import is_locked, replacing
from oxflow_wiki.building.renderer import Renderer, Writer

_NAMED = 5


class Request(NamedTuple):
    """What a command asks for, beyond the plugin's options."""

    uses_cache: bool = True
    may_unlock: bool = False
    is_site_dir: bool = True
    """Whether the folder is the one that the repo's own `mkdocs.yml` gives to MkDocs."""


class Output:
    """`key` names the variable that holds the key, if the site is to be locked."""

    def __init__(self, config: MkDocsConfig, settings: Settings, request: Request, key: str | None) -> None:
        self.folder, self._config, self.key = Path(config.site_dir).resolve(), config, None
        if key:
            from oxflow_wiki.locking import Key

            self.key = Key.from_environment(key)
        elif is_locked(self.folder) and not request.may_unlock:
            raise UsageError(
                f"{self.folder} holds a locked site, and this build would unlock it. Add --lock, or the plugin's "
                "option `lock: true`. To unlock it on purpose, run `oxflow-wiki build --no-lock`."
            )
        self._open = ExitStack()
        self._open.callback(setattr, config, "site_dir", config.site_dir)  # `mkdocs gh-deploy` reads it afterwards.
        sources = [settings.repo, settings.docs_root, Path(config.docs_dir)]
        self._draft = self._open.enter_context(replacing(self.folder, sources, takes_over=request.is_site_dir))
        plain = self._open.enter_context(tempfile.TemporaryDirectory(prefix="oxflow-")) if key else None
        config.site_dir = plain or str(self._draft.folder)

    def write(self, renderer: Renderer) -> None:
        previous = None if self.key or _has_later_readers(self._config) else self.folder
        self.writer = Writer(renderer, Path(self._config.site_dir), previous)
        self._draft.kept = self.writer.write()

    def finish(self) -> None:
        if self.key:
            from oxflow_wiki.locking import lock

            self.writer.size = lock(Path(self._config.site_dir), self._draft.folder, self.key)
            self._draft.sealed = set(os.listdir(self._config.site_dir))
        # In strict mode, MkDocs counts the warnings and stops only after the last event.
        if any(isinstance(it, CountHandler) and it.get_counts() for it in logging.getLogger("mkdocs").handlers):
            raise OxflowError("Strict mode stops at the warnings above.")
        self._open.close()

    def require_only_this_build(self) -> None:
        """For `mkdocs gh-deploy`, which pushes the whole folder. What else lies there has passed no rule or lock."""
        if others := [path for path in self._draft.others if path != "CNAME"]:
            raise UsageError(
                f"{self.folder} also holds {first_few(others, _NAMED)}, which this build did not write, so nothing "
                "was published. Delete those files, or move them to `docs_dir`."
            )

    def notes(self) -> Iterator[str]:
        if self.key:
            yield "The site is locked."
        if others := self._draft.others:
            state = "as they are, not locked" if self.key else "as they are"
            yield f"No build wrote these, so they stay {state}: {first_few(others, _NAMED)}."

    def discard(self, error: Exception) -> None:
        self._open.__exit__(type(error), error, None)


def _has_later_readers(config: MkDocsConfig) -> bool:
    """Whether a plugin or hook may read the finished site, which must then hold the unchanged files too."""
    packages = {getattr(handler, "__module__", "").partition(".")[0] for handler in config.plugins.events["post_build"]}
    return bool(packages - {"oxflow_wiki", "material", "mkdocs"})
