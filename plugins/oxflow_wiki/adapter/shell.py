"""Material's page around our content. The theme is rendered once for each section and depth, not for each page."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import escape
from typing import Any

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page as ThemePage
from mkdocs.structure.toc import AnchorLink, TableOfContents

from oxflow_wiki import routes
from oxflow_wiki.adapter.navigation import links
from oxflow_wiki.outputs import Page

_SLOT = re.compile(r"OXFLOW_(TITLE|DESCRIPTION|CANONICAL|CONTENT)(?:<h1>)?")
_INDENT = re.compile(r"(<(pre|textarea)\b.*?</\2>)|\s*\n\s*", re.S)
_LONGEST_NAV = 40


class Shell:
    def __init__(
        self, env: jinja2.Environment, config: MkDocsConfig, nav: Navigation, finish: Callable[[str, str], str]
    ) -> None:
        self._env, self._config, self._finish = env, config, finish
        # A site's own sections become single links when they are long, since every page would repeat them.
        items = [_folded(item) for item in nav.items] if len(nav.pages) > _LONGEST_NAV else nav.items
        self._nav = Navigation(items, nav.pages)
        self._rendered: dict[tuple[str, str], list[str]] = {}

    def __call__(self, page: Page, content: str) -> str:
        key = page.section, routes.base(page.route)
        if key not in self._rendered:
            self._rendered[key] = _SLOT.split(self._render(*key))
        values = {
            "TITLE": escape(page.title.replace("`", "")),
            "DESCRIPTION": escape(page.description or page.title),
            "CANONICAL": escape((self._config.site_url or "") + page.route),
            "CONTENT": content,
        }
        parts = self._rendered[key].copy()
        parts[1::2] = [values[slot] for slot in parts[1::2]]
        return "".join(parts)

    def _render(self, section: str, base: str) -> str:
        page = ThemePage("OXFLOW_TITLE", File("_/" * base.count("../") + "index.md", None, "", True), self._config)
        page.markdown, page.content = "", "OXFLOW_CONTENT<h1>"  # Material adds a title to content without an <h1>.
        page.meta = {"title": "OXFLOW_TITLE", "description": "OXFLOW_DESCRIPTION", "hide": ["toc", "path"]}
        page.canonical_url = "OXFLOW_CANONICAL" if self._config.site_url else None
        page.edit_url = None
        page.toc = TableOfContents([AnchorLink("", "ox-main", 1)])  # Where "Skip to content" leads.
        current = [link for link in links(self._nav.items) if link.url == (section or ".")][:1]
        _activate(current, True)
        html = self._env.get_template("main.html").render(get_context(self._nav, [], self._config, page))
        _activate(current, False)
        return _INDENT.sub(lambda match: match[1] or "\n", self._finish(html, base)).lstrip()


def _activate(current: list[Link], is_active: bool) -> None:
    for link in current:
        link.active = is_active
        if link.parent:
            link.parent.active = is_active


def _folded(item: Any) -> Any:
    first = item
    while first.children:
        first = first.children[0]
    return Link(item.title, first.url) if item.children and first.is_page else item
