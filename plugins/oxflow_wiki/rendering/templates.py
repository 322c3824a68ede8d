"""Renders our Jinja templates, or the site's own versions of them."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from oxflow_brain.errors import OxflowError
from oxflow_brain.model import Kind, Relation, Status
from oxflow_wiki import routes, words
from oxflow_wiki.outputs import Page
from oxflow_wiki.rendering.ui import Ui
from oxflow_wiki.site import Site

_OURS = Path(__file__).parents[1] / "templates"


class Templates:
    def __init__(self, site: Site) -> None:
        folders = [site.overrides, _OURS] if site.overrides else [_OURS]
        self._env = jinja2.Environment(
            # A site's template can extend ours as `default/oxflow/<name>.html`.
            loader=jinja2.ChoiceLoader(
                [jinja2.FileSystemLoader(folders), jinja2.PrefixLoader({"default": jinja2.FileSystemLoader(_OURS)})]
            ),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        # A record has the same row in every list, so it is rendered once.
        row = cache(lambda record: Markup(self.render("row.html", record=record)))
        self._env.globals.update(
            site=site, ui=Ui(site), row=row, routes=routes, words=words, Kind=Kind, Relation=Relation, Status=Status
        )

    def render(self, name: str, /, **context: Any) -> str:
        """HTML whose links still start with `routes.ROOT`."""
        try:
            return self._env.get_template(name if name.startswith("oxflow/") else f"oxflow/{name}").render(context)
        except jinja2.TemplateSyntaxError as error:
            raise OxflowError(f"{error.filename}:{error.lineno}: {error.message} Fix the template.") from None
        except jinja2.TemplateError as error:
            raise OxflowError(f"The template {name} failed: {error.message}. Fix it, or remove it.") from None

    def content(self, page: Page, **extra: Any) -> str:
        """What goes inside the theme's shell."""
        html = self.render(page.template, page=page, **page.context(), **extra)
        return f'<div class="ox-page{" ox-wide" if page.wide else ""}" id="ox-main">{html}</div>'
