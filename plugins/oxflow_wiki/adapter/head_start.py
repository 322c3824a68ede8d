"""Work for the cores that would be idle while a build reads and links its repo."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jinja2
from mkdocs.theme import Theme

from oxflow_brain.brain import Brain
from oxflow_brain.search import Index
from oxflow_wiki.building.workers import Workers
from oxflow_wiki.cache import Cache, compiled_templates
from oxflow_wiki.outputs import File
from oxflow_wiki.pages.search import TERMS
from oxflow_wiki.rendering.templates import environment
from oxflow_wiki.search.terms import term_shards

_PARTIALS = ("language", "languages/en", "header", "nav", "nav-item", "toc", "content", "footer", "palette", "icons")
_THEME = ("main.html", "base.html", *(f"partials/{name}.html" for name in _PARTIALS))


class HeadStart:
    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._indexing: Workers[None] | None = None

    def compile_templates(self, theme: Theme) -> None:
        """Fill an empty cache. The build does not wait: it compiles whatever is still missing."""

        def work(jobs: Iterator[int]) -> None:
            for _ in jobs:
                ours = environment(None, compiled_templates())
                for env, names in ((theme.get_env(), _THEME), (ours, ours.list_templates(filter_func=_is_ours))):
                    for name in names:
                        with contextlib.suppress(jinja2.TemplateError):  # The build itself reports it.
                            env.get_template(name)

        if Cache("templates").is_empty():
            self._cleanup.callback(Workers(1, work).stop)

    def index_terms(self, unlinked: Brain) -> None:
        """The search terms are a build's largest job, and need no links. MkDocs has yet to empty the site's folder."""
        self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="oxflow-")))

        def work(jobs: Iterator[int]) -> None:
            for _ in jobs:
                for name, data in term_shards(Index(unlinked).postings).items():
                    (self._folder / name).write_bytes(data)

        self._indexing = Workers(1, work)
        self._cleanup.callback(self._indexing.stop)

    @property
    def routes(self) -> set[str]:
        """Of the outputs that `files` replaces."""
        return {TERMS} if self._indexing else set()

    def files(self) -> Iterator[File]:
        if self._indexing:
            self._indexing.finish()
            yield from (File(TERMS + path.name, path.read_bytes) for path in self._folder.iterdir())

    def stop(self) -> None:
        self._cleanup.close()


def _is_ours(name: str) -> bool:
    return name.startswith("oxflow/")
