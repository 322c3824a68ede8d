"""Has MkDocs and every plugin write to a draft, which takes the site's place once it is complete, and locked."""

from __future__ import annotations

import logging
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.utils import CountHandler

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_wiki.building.output_folder import replacing
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.building.writer import Summary, Writer


class Output:
    def __init__(self, config: MkDocsConfig, settings: Settings, *, locks: bool) -> None:
        self.folder, self._config, self._key = Path(config.site_dir).resolve(), config, None
        if locks:
            from oxflow_wiki.locking.keys import Key

            self._key = Key.from_environment()
        self._open = ExitStack()
        self._open.callback(setattr, config, "site_dir", config.site_dir)  # `mkdocs gh-deploy` reads it afterwards.
        sources = [settings.repo, settings.docs_root, Path(config.docs_dir)]
        self._draft = self._open.enter_context(replacing(self.folder, sources))
        plain = self._open.enter_context(tempfile.TemporaryDirectory(prefix="oxflow-")) if locks else None
        config.site_dir = plain or str(self._draft.folder)

    def write(self, renderer: Renderer) -> None:
        previous = None if self._key or _has_later_readers(self._config) else self.folder
        self._summary = Writer(renderer, Path(self._config.site_dir), previous).write()

    def finish(self) -> Summary:
        if self._key:
            from oxflow_wiki.locking.folder import lock

            size = lock(Path(self._config.site_dir), self._draft.folder, self._key)
            self._summary = replace(self._summary, size=size)
        self._draft.kept = self._summary.reused
        # In strict mode, MkDocs counts the warnings and stops only after the last event.
        if any(isinstance(it, CountHandler) and it.get_counts() for it in logging.getLogger("mkdocs").handlers):
            raise OxflowError("Strict mode stops at the warnings above.")
        self._open.close()
        return self._summary

    def discard(self, error: Exception) -> None:
        self._open.__exit__(type(error), error, None)


def _has_later_readers(config: MkDocsConfig) -> bool:
    """Whether a plugin or hook may read the finished site, which must then hold the unchanged files too."""
    packages = {getattr(handler, "__module__", "").partition(".")[0] for handler in config.plugins.events["post_build"]}
    return bool(packages - {"oxflow_wiki", "material", "mkdocs"})
