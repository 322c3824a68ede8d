"""One build, from its settings to the last file, and what it reports. The plugin hands each MkDocs event to it."""

from __future__ import annotations

from copy import copy, deepcopy
from dataclasses import replace
from functools import cache
from html import escape, unescape
from pathlib import Path

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Severity
from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.settings.mkdocs import CONFIG_FILES, docs_prefix, patterns_from_root
from oxflow_brain.support.console import printable
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.text import counted, first_few
from oxflow_wiki.adapter import navigation, theme
from oxflow_wiki.adapter.docs_dir import DocsDir, log
from oxflow_wiki.adapter.ordinary import OrdinaryPages
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Page

UNNAMED = "oxflow"
"""As `site_name`, lets the repo name its wiki."""

_NAMED = 8


class Build:
    """The wiki as the whole site, with the site's ordinary pages inside it.

    With `mount` it is a guest in one folder of an existing site, whose theme, nav, search and files stay as they are.
    """

    def __init__(self, config: MkDocsConfig, site: Site) -> None:
        self.site, self._config = site, config
        site.title = None if config.site_name == UNNAMED else unescape(config.site_name)
        site.overrides = Path(config.theme.custom_dir or site.team_brain.root / "overrides")
        url = config.site_url or site.team_brain.settings.site.url
        site.url = url and f"{url.rstrip('/')}/{site.mount}"
        self.docs_dir = DocsDir(config, site)
        if not site.mount:
            theme.prepare(config)
            config.site_url, config.site_name = site.url, escape(site.name)  # Material prints the name as it is.
        elif not theme.is_material(config.theme):
            raise UsageError("`mount` needs a site with the Material theme. Set `theme: material`, or remove `mount`.")
        if not site.for_team:
            theme.leave_out_own_text(config)

    def filter_files(self, files: Files, loader: Loader) -> None:
        if not self.site.mount:
            theme.drop_unused_files(files)
        self.docs_dir.keep_ordinary_pages(files, loader)

    def take_files(self, files: Files) -> None:
        if (mount := self.site.mount) and (own := next((it for it in files if it.dest_uri.startswith(mount)), None)):
            raise UsageError(f"The site already has {own.src_uri} in {mount}. Give `mount` another folder.")
        self.site.ordinary = self.docs_dir.routes(files)
        self.renderer = Renderer(self.site, lambda page, content: content, (theme.LUNR,))
        self._sections = navigation.sections(self.renderer.pages)
        self.ordinary = OrdinaryPages(self.renderer, self.docs_dir, files)
        self._config.markdown_extensions.append(self.ordinary)  # type: ignore[arg-type]
        if self._config.nav is not None:
            self._config.nav = navigation.redirected(self._config.nav, self._nav_address)

    def taken_from_outside(self) -> str:
        """Tells a site that has pages of its own which other documents the wiki publishes with them."""
        docs = self.site.brain.of_kind(Kind.DOC) if self.site.ordinary and not self.site.mount else ()
        if not (paths := [doc.source for doc in docs if doc.source and not self.docs_dir.holds(doc.source)]):
            return ""
        return (
            f"Publishing {counted(len(paths), 'document')} from outside docs_dir: {first_few(paths, _NAMED)}. "
            "To leave them out, set the plugin's option `mount: wiki`, or `exclude` in oxflow.toml."
        )

    def take_nav(self, nav: Navigation) -> None:
        navigation.resolve(nav, self._title_of, self.site.mount)
        self._nav = nav
        if self.site.mount:
            navigation.add_entry(nav, self.site.mount)
        else:
            navigation.arrange(nav, is_automatic=self._config.nav is None)

    def take_theme(self, env: jinja2.Environment, files: Files) -> None:
        self.docs_dir.keep_used_assets(files)
        config, nav, mount = self._config, self._nav, self.site.mount
        if mount:
            config, nav = self._own_config(), navigation.top_level(nav, mount)  # Only now has every page its title.
        nav, top = navigation.for_every_page(nav), (config.site_url or "") + mount
        # The theme is rendered once for each depth of folder, not for each page.
        self._frame = cache(lambda depth: theme.frame(env, config, nav, mount + "_/" * depth))

        @cache
        def pieces(base: str, section: str) -> list[str]:
            return theme.SLOT.split(self.finish(self._frame(base.count("../")), base, section))

        def shell(page: Page, content: str) -> str:
            return theme.fill(pieces(routes.base(page.route), page.section or page.route), page, content, top)

        self.renderer.shell = shell

    def check_theme(self) -> None:
        own = self._config.theme.custom_dir or self._config.theme.name != "material"
        theme.check(self._frame(2), has_own_templates=bool(own))

    def finish(self, html: str, base: str, section: str | None = None) -> str:
        render = self.renderer.templates.render
        entries = render("sidebar.html", sections=self._sections, current=section)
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

    def _own_config(self) -> MkDocsConfig:
        """The host's configuration as the wiki's pages see it: with our assets, and our search in place of its own."""
        config = copy(self._config)
        config.data = dict(config.data, theme=deepcopy(config.theme))
        config.data["plugins"] = {name: it for name, it in config.plugins.items() if name != "material/search"}
        # An instant navigation would carry our header and styles to the host's pages.
        config.theme["features"] = [it for it in config.theme["features"] or () if "navigation.instant" not in it]
        theme.add_assets(config, self.site.mount)
        return config


def settings_of(config: MkDocsConfig, root: str | None) -> Settings:
    """The repo's settings, with the exclusions of the configuration that MkDocs is running."""
    file = Path(config.config_file_path)
    settings = load_settings(Path(root or file.parent))
    settings.require_no_slips()
    for warning in settings.warnings:
        log.warning(printable(warning))
    if "//" in (url := settings.site.mermaid_url) and "#sha" not in url and url != Settings().site.mermaid_url:
        log.warning("Diagrams show as text: end `site.mermaid_url` with `#sha384-` and the file's hash in base64.")
    if file.is_file():
        # A file such as `-f internal.yml` describes another site than the `mkdocs.yml` beside it.
        usual = settings.mkdocs_files if file.name in CONFIG_FILES else ()
        return replace(settings, mkdocs_files=tuple(dict.fromkeys((*usual, file.absolute()))))
    piped = (str(it.pattern) for spec in (config.exclude_docs, config.draft_docs) if spec for it in spec.patterns)
    patterns = patterns_from_root(piped, docs_prefix(config.docs_dir, settings.docs_root))
    return replace(settings, exclude=patterns + settings.exclude)


def report_findings(brain: Brain, *, strict: bool) -> None:
    problems = [finding for finding in brain.findings if finding.severity is not Severity.INFO]
    if host := brain.settings.host:  # MkDocs checks a host's links itself, and knows the pages that plugins make.
        pages = docs_prefix(host.docs_dir, brain.root)
        problems = [it for it in problems if not (it.code is Code.DEAD_LINK and it.source.startswith(pages))]
    for finding in problems:
        if strict or finding.severity is Severity.ERROR or finding.code is Code.UNREACHED:
            log.warning(printable(f"{finding.source}:{finding.line}: {finding.message} [{finding.code}]"))
    if problems and strict:
        raise OxflowError(f"Strict mode stops at {counted(len(problems), 'finding')}.")
    if problems:
        log.info(f"{counted(len(problems), 'problem')} in the files: see `oxflow-wiki check`.")


def skipped_files(brain: Brain) -> list[str]:
    """Counts the files that were read and left out. It names none, since a log may be public."""
    unreadable = {it.source for it in brain.findings if it.code in (Code.UNREADABLE, Code.OVER_LIMIT)}
    private = brain.resolver.files.withheld - unreadable - (brain.plan.used if brain.plan else set())
    reasons = {"private": private, "unreadable or past a limit (see `oxflow-wiki check`)": unreadable}
    counts = ", ".join(f"{len(paths)} {reason}" for reason, paths in reasons.items() if paths)
    return [f"Skipped {counted(len(private | unreadable), 'file')}: {counts}."] if counts else []
