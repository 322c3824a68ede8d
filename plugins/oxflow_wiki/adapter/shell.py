"""Material's page around our content. The theme is rendered once for each depth of folder, not for each page."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from html import escape

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page as ThemePage
from mkdocs.structure.toc import AnchorLink, TableOfContents

from oxflow_wiki.adapter.navigation import for_every_page
from oxflow_wiki.site import routes
from oxflow_wiki.site.outputs import Page

_SLOT = re.compile(r"OXFLOW_(TITLE|DESCRIPTION|CANONICAL|CONTENT)(?:<h1>)?")
_INDENT = re.compile(r"(<(pre|textarea)\b.*?</\2>)|\s*\n\s*", re.S)


class Shell:
    def __init__(
        self,
        env: jinja2.Environment,
        config: MkDocsConfig,
        nav: Navigation,
        finish: Callable[[str, str, str], str],
        mount: str = "",
    ) -> None:
        self._mount, self._address = mount, (config.site_url or "") + mount
        self._env, self._config, self._finish = env, config, finish
        self._nav = for_every_page(nav)
        self.themed = cache(self._render)
        self._rendered: dict[tuple[str, str], list[str]] = {}

    def __call__(self, page: Page, content: str) -> str:
        key = routes.base(page.route), page.section
        if key not in self._rendered:
            self._rendered[key] = _SLOT.split(self._finish(self.themed(page.route.count("/")), *key))
        values = {
            "TITLE": escape(page.title.replace("`", "")),
            "DESCRIPTION": escape(page.description or page.title),
            "CANONICAL": escape(self._address + page.route),
            "CONTENT": content,
        }
        parts = self._rendered[key].copy()
        parts[1::2] = [values[slot] for slot in parts[1::2]]
        return "".join(parts)

    def _render(self, depth: int) -> str:
        page = ThemePage("OXFLOW_TITLE", File(self._mount + "_/" * depth + "index.md", None, "", True), self._config)
        page.markdown, page.content = "", "OXFLOW_CONTENT<h1>"  # Material adds a title to content without an <h1>.
        page.meta = {"title": "OXFLOW_TITLE", "description": "OXFLOW_DESCRIPTION", "hide": ["toc", "path"]}
        page.canonical_url = "OXFLOW_CANONICAL" if self._config.site_url else None
        page.edit_url = None
        page.toc = TableOfContents([AnchorLink("", "ox-main", 1)])  # Where "Skip to content" leads.
        html = self._env.get_template("main.html").render(get_context(self._nav, [], self._config, page))
        return _INDENT.sub(lambda match: match[1] or "\n", html).lstrip()
