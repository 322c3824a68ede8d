"""Renders our Jinja templates, or the site's own versions of them."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import markupsafe
from jinja2.runtime import Context
from markupsafe import Markup

from oxflow_brain.kinds import Trait
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.search.query import FILTERS
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.files import user_folder
from oxflow_brain.support.text import counted
from oxflow_wiki.rendering import prose
from oxflow_wiki.rendering.links import Links
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Page

_OURS = Path(__file__).parents[1] / "templates"
_MOST_ROWS = 5_000
_SPECIAL = re.compile("[&<>'\"]")

_STATUSES = {Status.IN_PROGRESS: "In progress", Status.REVIEW: "In review", Status.UNKNOWN: "No status"}
_CODE = re.compile(r"`([^`]+)`")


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
    """As Jinja's `escape`, without its new `Markup` for each value. That is slow, and the pieces are only joined."""
    if type(value) is Markup or (type(value) is str and not _SPECIAL.search(value)):
        return value
    return markupsafe.escape(value)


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


@cache
def record_template(kind: Kind) -> str:
    return f"{kind}.html" if (_OURS / f"oxflow/{kind}.html").is_file() else "record.html"


class Templates:
    def __init__(self, site: Site) -> None:
        ours = jinja2.FileSystemLoader(_OURS)
        # A site's template can extend ours as `default/oxflow/<name>.html`.
        loaders = [jinja2.FileSystemLoader(site.overrides or []), ours, jinja2.PrefixLoader({"default": ours})]
        self._env = _Environment(
            loader=jinja2.ChoiceLoader(loaders),
            bytecode_cache=compiled_templates(site),
            autoescape=True,
            auto_reload=False,
            cache_size=-1,
            optimized=False,  # Looking for constants slows compiling, and finds next to none.
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._notice = self.render("unreached.html", text=text) if (text := site.team_brain.settings.unreached) else ""
        self._env.globals.update(
            site=site,
            ui=Ui(site),
            row=lru_cache(_MOST_ROWS)(self._row),  # A record has the same row in every list, so it is rendered once.
            routes=routes,
            FILTERS=FILTERS,
            counted=counted,
            Kind=Kind,
            Trait=Trait,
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
        except RecursionError:
            raise OxflowError(f"The template {name} extends itself. Extend default/oxflow/{name} instead.") from None
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise OxflowError(f"The template {name} failed: {error}. Fix it, or remove it.") from None

    def content(self, page: Page, **extra: Any) -> str:
        """What goes inside the theme's shell."""
        html = self.render(page.template, page=page, **page.context(), **extra)
        return f'<div class="ox-page{" ox-wide" if page.wide else ""}" id="ox-main">{self._notice}{html}</div>'


class Ui:
    """The small pieces that every template uses, as `ui`. Each escapes the text that it is given."""

    def __init__(self, site: Site) -> None:
        self._site = site
        # The same few people and records turn up on thousands of pages.
        self.named, self.person = cache(self._named), cache(self._person)

    @staticmethod
    def href(route: str) -> str:
        return routes.ROOT + route

    @staticmethod
    def title(text: str) -> Markup:
        """Text with its `code` set as code."""
        return Markup(_CODE.sub(r"<code>\1</code>", escape(text)) if "`" in text else escape(text))

    def link(self, record: Record, text: str | None = None) -> Markup:
        return Markup(f'<a href="{routes.ROOT}{self._site.route(record)}">{self.title(text or record.title)}</a>')

    def source(self, record: Record) -> str:
        """The record's file on the git host, or else its Markdown in the site."""
        hosted = record.source and self._site.on_host(record.source)
        return hosted or self.href(self._site.markdown(record))

    @staticmethod
    @cache
    def status(status: Status | None) -> Markup:
        return Markup(
            f'<span class="ox-status" data-status="{status}">{Ui.status_name(status)}</span>' if status else ""
        )

    @staticmethod
    def status_name(status: Status) -> str:
        return _STATUSES.get(status) or status.capitalize()

    @staticmethod
    @cache
    def date(day: dt.date | None) -> Markup:
        return Markup(f'<time datetime="{day}">{day.day} {day:%b} {day.year}</time>' if day else "")

    @staticmethod
    def duration(minutes: float) -> str:
        hours, rest = divmod(round(minutes), 60)
        return f"{hours} h {rest} min".removesuffix(" 0 min") if hours >= 2 else f"{round(minutes)} min"

    def text(self, text: str, origin: Record) -> Markup:
        """Plain text with its references linked."""
        return Markup(Links(self._site, origin).in_prose(escape(text, quote=False)))

    def markdown(self, text: str, origin: Record) -> Markup:
        return prose.render(self._site, text, origin).html

    def _named(self, record: Record) -> Markup:
        """A link by the record's number and title."""
        label = record.label if record.label != record.title else None
        text = (f'<span class="ox-label">{escape(label)}</span> ' if label else "") + str(self.title(record.title))
        if qualifier := self._site.qualifiers.get(record.key):
            text += f' <span class="ox-qualifier">· {escape(qualifier)}</span>'
        return Markup(f'<a class="ox-named" href="{routes.ROOT}{self._site.route(record)}">{text}</a>')

    def _person(self, handle: str) -> Markup:
        dev = self._site.brain.records.get(f"dev/{handle}")
        return self.link(dev, handle) if dev else Markup(escape(handle))
