"""One build's state, from reading the repo to the last file. The plugin hands each MkDocs event to it."""

from __future__ import annotations

from copy import copy, deepcopy
from html import escape, unescape
from pathlib import Path

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.text import counted
from oxflow_wiki.adapter import navigation, theme
from oxflow_wiki.adapter.docs_dir import DocsDir
from oxflow_wiki.adapter.ordinary import OrdinaryPages
from oxflow_wiki.adapter.shell import Shell
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.pages import sidebar
from oxflow_wiki.site import Site, routes

UNNAMED = "oxflow"
"""As `site_name`, lets the repo name its wiki."""

_NAMED = 8


class Build:
    """The wiki as the whole site, with the site's ordinary pages inside it."""

    def __init__(self, config: MkDocsConfig, site: Site) -> None:
        self.site, self._config = site, config
        site.title = None if config.site_name == UNNAMED else unescape(config.site_name)
        site.overrides = Path(config.theme.custom_dir or site.team_brain.root / "overrides")
        url = config.site_url or site.team_brain.settings.site.url
        site.url = url and f"{url.rstrip('/')}/{site.mount}"
        self.docs_dir = DocsDir(config, site)
        self._configure()
        if not site.for_team:
            theme.leave_out_own_text(config)

    def _configure(self) -> None:
        theme.prepare(self._config)
        self._config.site_url = self.site.url
        self._config.site_name = escape(self.site.name)  # Material prints it as it is.

    def filter_files(self, files: Files, loader: Loader) -> None:
        theme.drop_unused_files(files)
        self.docs_dir.keep_ordinary_pages(files, loader)

    def take_files(self, files: Files) -> None:
        self.site.ordinary = self.docs_dir.routes(files)
        self.renderer = Renderer(self.site, lambda page, content: content, (theme.LUNR,))
        self._sections = sidebar.sections(self.renderer.pages)
        self.ordinary = OrdinaryPages(self.renderer, self.docs_dir, files)
        self._config.markdown_extensions.append(self.ordinary)  # type: ignore[arg-type]
        if self._config.nav is not None:
            self._config.nav = navigation.redirected(self._config.nav, self._nav_address)

    def taken_from_outside(self) -> str:
        """Tells a site that has pages of its own which other documents the wiki publishes with them."""
        docs = self.site.brain.of_kind(Kind.DOC) if self.site.ordinary and not self.site.mount else ()
        if not (paths := [doc.source for doc in docs if doc.source and not self.docs_dir.holds(doc.source)]):
            return ""
        listed = ", ".join(paths[:_NAMED]) + (" and others" if paths[_NAMED:] else "")
        return (
            f"Publishing {counted(len(paths), 'document')} from outside docs_dir: {listed}. "
            "To leave them out, set the plugin's option `mount: wiki`, or `exclude` in oxflow.toml."
        )

    def take_nav(self, nav: Navigation) -> None:
        navigation.resolve(nav, self._title_of, self.site.mount)
        self._nav = navigation.arrange(nav, is_automatic=self._config.nav is None)

    def take_theme(self, env: jinja2.Environment, files: Files) -> None:
        self.docs_dir.keep_used_assets(files)
        self._shell = self.renderer.shell = Shell(env, self._config, self._nav, self.finish)

    def check_theme(self) -> None:
        own = self._config.theme.custom_dir or self._config.theme.name != "material"
        theme.check(self._shell.themed(2), has_own_templates=bool(own))

    def finish(self, html: str, base: str, section: str | None = None) -> str:
        render = self.renderer.templates.render
        entries = render("sidebar.html", sections=self._sections, trees=sidebar.TREES, current=section)
        search_box = render("search-box.html", base=base)
        if self.site.url:
            feed = f'<link rel="alternate" type="application/atom+xml" href="{escape(self.site.url + routes.FEED)}">'
            html = html.replace("</head>", f"{feed}</head>", 1)
        return theme.finish(html, search_box, entries.replace(routes.ROOT, base), keeps_first=bool(self.site.mount))

    def _title_of(self, route: str) -> str:
        return escape(self.renderer.pages[route].title if route in self.renderer.pages else route)

    def _nav_address(self, path: str) -> str | None:
        address = self.ordinary.address(None, path)
        return address and address.replace(routes.ROOT, navigation.SCHEME)


class MountedBuild(Build):
    """The wiki as a guest in one folder of an existing site, whose theme, nav, search and files stay as they are."""

    def _configure(self) -> None:
        if not theme.is_material(self._config.theme):
            raise UsageError("`mount` needs a site with the Material theme. Set `theme: material`, or remove `mount`.")

    def filter_files(self, files: Files, loader: Loader) -> None:
        self.docs_dir.keep_ordinary_pages(files, loader)

    def take_files(self, files: Files) -> None:
        if own := next((file for file in files if file.dest_uri.startswith(self.site.mount)), None):
            raise UsageError(f"The site already has {own.src_uri} in {self.site.mount}. Give `mount` another folder.")
        super().take_files(files)

    def take_nav(self, nav: Navigation) -> None:
        navigation.resolve(nav, self._title_of, self.site.mount)
        self._nav = nav
        navigation.add_entry(nav, self.site.mount)

    def take_theme(self, env: jinja2.Environment, files: Files) -> None:
        self.docs_dir.keep_used_assets(files)
        nav = navigation.top_level(self._nav, self.site.mount)  # Only now has every page been read for its title.
        self._shell = self.renderer.shell = Shell(env, self._own_config(), nav, self.finish, self.site.mount)

    def _own_config(self) -> MkDocsConfig:
        """The host's configuration as the wiki's pages see it: with our assets, and our search in place of its own."""
        config = copy(self._config)
        config.data = dict(config.data, theme=deepcopy(config.theme))
        config.data["plugins"] = {name: it for name, it in config.plugins.items() if name != "material/search"}
        # An instant navigation would carry our header and styles to the host's pages.
        config.theme["features"] = [it for it in config.theme["features"] or () if "navigation.instant" not in it]
        theme.add_assets(config, self.site.mount)
        return config
