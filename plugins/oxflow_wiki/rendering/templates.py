"""Renders our Jinja templates, or the site's own versions of them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup, escape

from oxflow_brain.kinds import Trait
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.files import user_folder
from oxflow_brain.support.text import counted
from oxflow_wiki.rendering.ui import Ui
from oxflow_wiki.site import Site, labels, routes
from oxflow_wiki.site.outputs import Page

_OURS = Path(__file__).parents[1] / "templates"
_MOST_ROWS = 5_000
_SPECIAL = re.compile("[&<>'\"]")


class _Context(Context):
    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Skip Jinja's check for functions that take a context. None of ours does, and it costs a tenth of a page."""
        kwargs.pop("_block_vars", None)
        kwargs.pop("_loop_vars", None)
        return function(*args, **kwargs)


class _Template(jinja2.Template):
    @classmethod
    def from_code(cls, *args: Any, **kwargs: Any) -> jinja2.Template:
        template = super().from_code(*args, **kwargs)
        template.root_render_func.__globals__["escape"] = _printed
        return template


def _printed(value: object) -> str:
    """As `escape`, without its new `Markup` for each value. That is slow, and the pieces are only joined."""
    if type(value) is Markup or (type(value) is str and not _SPECIAL.search(value)):
        return value
    return escape(value)


class _Environment(jinja2.Environment):
    context_class, template_class = _Context, _Template

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dict, which is much quicker to copy for each page than Jinja's chain of them."""
        return {**self.globals, **(d or {})}


def compiled_templates(site: Site) -> jinja2.BytecodeCache | None:
    """Compiling Material's templates and ours is a quarter of a small build. Jinja notices when one changes.

    This is code, like `__pycache__`, so it stays in the user's folder, out of any cache that travels between machines.
    """
    if not site.team_brain.cache.file:
        return None
    folder = user_folder() / f"templates-{jinja2.__version__}"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


def environment(overrides: Path | None, compiled: jinja2.BytecodeCache | None) -> _Environment:
    ours = jinja2.FileSystemLoader(_OURS)
    # A site's template can extend ours as `default/oxflow/<name>.html`.
    loaders = [jinja2.FileSystemLoader(overrides or []), ours, jinja2.PrefixLoader({"default": ours})]
    return _Environment(
        loader=jinja2.ChoiceLoader(loaders),
        bytecode_cache=compiled,
        autoescape=True,
        auto_reload=False,
        cache_size=-1,
        optimized=False,  # Looking for constants slows compiling, and finds next to none.
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def record_template(kind: Kind) -> str:
    return f"{kind}.html" if (_OURS / f"oxflow/{kind}.html").is_file() else "record.html"


class Templates:
    def __init__(self, site: Site) -> None:
        self._env = environment(site.overrides, compiled_templates(site))
        self._notice = self.render("unreached.html", text=text) if (text := site.team_brain.settings.unreached) else ""
        self._env.globals.update(
            site=site,
            ui=Ui(site),
            row=lru_cache(_MOST_ROWS)(self._row),  # A record has the same row in every list, so it is rendered once.
            routes=routes,
            words=labels,
            counted=counted,
            Kind=Kind,
            Trait=Trait,
            Relation=Relation,
            Status=Status,
        )

    def _row(self, record: Record) -> Markup:
        return Markup(self.render("row.html", record=record))

    def render(self, name: str, /, **context: Any) -> str:
        """HTML whose links still start with `routes.ROOT`."""
        try:
            return self._env.get_template(f"oxflow/{name}").render(context)
        except jinja2.TemplateSyntaxError as error:
            raise OxflowError(f"{error.filename}:{error.lineno}: {error.message} Fix the template.") from None
        except jinja2.TemplateError as error:
            raise OxflowError(f"The template {name} failed: {error.message}. Fix it, or remove it.") from None

    def content(self, page: Page, **extra: Any) -> str:
        """What goes inside the theme's shell."""
        html = self.render(page.template, page=page, **page.context(), **extra)
        return f'<div class="ox-page{" ox-wide" if page.wide else ""}" id="ox-main">{self._notice}{html}</div>'
