"""Uses the idle core of a first build: while the repo is read, another process compiles templates into the cache."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import jinja2
from mkdocs.theme import Theme

from oxflow_wiki.building.workers import Workers
from oxflow_wiki.cache import Cache, compiled_templates
from oxflow_wiki.rendering.templates import environment

_PARTIALS = ("language", "languages/en", "header", "nav", "nav-item", "toc", "content", "footer", "palette", "icons")
_THEME = ("main.html", "base.html", *(f"partials/{name}.html" for name in _PARTIALS))


@contextlib.contextmanager
def compiling_templates(theme: Theme, *, is_wanted: bool) -> Iterator[None]:
    def work(jobs: Iterator[int]) -> None:
        for _ in jobs:
            ours = environment(None, compiled_templates())
            for env, names in ((theme.get_env(), _THEME), (ours, ours.list_templates(filter_func=_is_ours))):
                for name in names:
                    with contextlib.suppress(jinja2.TemplateError):  # The build itself reports it.
                        env.get_template(name)

    workers = Workers(1, work) if is_wanted and Cache("templates").is_empty() else None
    try:
        yield
    finally:
        if workers:
            workers.stop()


def _is_ours(name: str) -> bool:
    return name.startswith("oxflow/")
