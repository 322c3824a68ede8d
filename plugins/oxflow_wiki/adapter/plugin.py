"""The `oxflow` plugin."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import jinja2
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import clean_directory

from oxflow_brain import snapshot
from oxflow_brain.profiles import PROFILES
from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.settings.schema import meant_by
from oxflow_brain.support.console import printable
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.pool import own_this_process
from oxflow_wiki import only_with_its_plugin
from oxflow_wiki.adapter import theme
from oxflow_wiki.adapter.build import Build, report_findings, settings_of, skipped_files
from oxflow_wiki.adapter.docs_dir import log
from oxflow_wiki.adapter.output import Output, Request
from oxflow_wiki.pages.assets import missing_mermaid
from oxflow_wiki.rendering.templates import compiled_templates
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.opening import Repo

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

    from oxflow_wiki.adapter.server import OnRequest


class Options(Config):
    root = config_options.Optional(config_options.Dir(exists=True))
    profile = config_options.Choice(PROFILES, default=PROFILES[0])
    mount = config_options.Optional(config_options.Type(str))  # Its value is read with the settings, for commands too.
    lock = config_options.Type(bool, default=False)

    def require_no_slips(self, file: str) -> None:
        """MkDocs only warns of an unknown option, and `locked: true` would publish everything in the clear."""
        known = [name for name, _ in self._schema]
        for name in (str(key) for key in self if key not in known):
            if near := get_close_matches(name.lower(), known, 1, 0.75):
                raise UsageError(f"{file}: oxflow has no option `{name}`. Did you mean `{near[0]}`?")
            if name != "enabled" and (meant := meant_by(name, Settings)):  # That one is MkDocs' own.
                raise UsageError(f"{file}: oxflow has no option `{name}`. Did you mean `{meant}`, in {FILE_NAME}?")


class OxflowPlugin(BasePlugin[Options]):
    def __init__(self) -> None:
        self.summary = ""
        self.request = Request()
        self._command, self._is_dirty = "build", False
        self._repo = Repo()
        self._server: OnRequest | None = None
        self._output: Output | None = None
        self._depth = 0
        """How many builds are under way. A plugin such as i18n starts one for each language, inside the first."""

    def on_startup(self, *, command: str, dirty: bool) -> None:
        # Having this method also keeps one plugin object, and so its loader, through every rebuild.
        # A program that calls MkDocs' `build` itself does not come here, and keeps its process as it is.
        own_this_process()
        self._repo = Repo(cached=self.request.uses_cache)
        self._command, self._is_dirty = command, dirty
        if command == "serve":
            from oxflow_wiki.adapter.server import OnRequest

            self._server = OnRequest()

    @event_priority(50)
    def on_config(self, config: MkDocsConfig) -> None:
        self._started = time.monotonic()
        if self._server:
            self._server.publish(None)
            if self._is_dirty:  # A page that has turned private must go too.
                clean_directory(config.site_dir)
        config.markdown_extensions = [it for it in config.markdown_extensions if it != only_with_its_plugin.__name__]
        with _as_plugin_errors():
            self.config.require_no_slips(config.config_file_path)
            settings = settings_of(config, self.config.root)
            self._depth += 1
            if not (self._server or self._output):
                self._output = Output(config, settings, self.request, self._key(settings))
            output = self._output.folder if self._output else Path(config.site_dir)
            brain = self._repo.open(settings, Path(config.docs_dir), [output]).load()
            if self._server:
                self._server.loaded.set()
            site = Site(brain, self.config.profile)
            if config.strict or not self._server:  # The server reports them once the browser has its page.
                report_findings(brain, strict=config.strict)
                self._notes = [*skipped_files(brain), *missing_mermaid(site)]
            self.build = Build(config, site)
        if self._output and self._output.key:
            theme.ask_no_other_host(config)
        theme.speed_up(config.theme, compiled_templates(site), for_team=site.for_team)

    def _key(self, settings: Settings) -> str | None:
        """The variable whose key locks this build."""
        key = None
        if self._command == "gh-deploy":
            from oxflow_wiki.publishing.deployment import key_for_gh_deploy

            settings.require_code_records()  # Without that repo, nothing says what it hides.
            key = key_for_gh_deploy(self.config.profile, settings.publish.public_profile, locks=self.config.lock)
        return key or ("OXFLOW_WIKI_KEY" if self.config.lock else None)

    @event_priority(100)  # Before any other plugin can read a private page.
    def _filter_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self.build.filter_files(files, self._repo.loader)

    @event_priority(-100)  # After plugins such as the blog have moved their pages.
    def _take_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        with _as_plugin_errors():
            self.build.take_files(files)
        if note := self.build.taken_from_outside():
            log.info(printable(note))

    on_files = CombinedEvent(_filter_files, _take_files)

    @event_priority(-100)  # After plugins that make the nav.
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self.build.take_nav(nav)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        with _as_plugin_errors():
            return self.build.ordinary.content(html, page)

    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        self.build.take_theme(env, files)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        return output if self.build.site.mount else self.build.finish(output, routes.base(page.url), page.url)

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        if self.build.site.mount:
            return output
        html = self.build.finish(output, urlsplit(config.site_url or "/").path)
        return theme.relocatable(html) if template_name == "404.html" and not config.site_url else html

    @event_priority(100)  # So that other plugins find the whole site.
    def _write_wiki(self, *, config: MkDocsConfig) -> None:
        with _as_plugin_errors():
            self.build.check_theme()
            if self._server:
                self._server.publish(self.build.renderer)
            elif self._output:
                self._repo = Repo()  # Frees what the loader keeps for a reload: two fifths of a build's memory.
                snapshot.delete_if_unusable(load_settings(self.build.site.team_brain.settings.repo))
                self._output.write(self.build.renderer)

    @event_priority(-1000)  # After whatever any other plugin adds to the site.
    def _finish(self, *, config: MkDocsConfig) -> None:
        self._depth -= 1
        if self._output and not self._depth:
            with _as_plugin_errors():
                self._output.finish()
                if self._command == "gh-deploy":
                    self._output.require_only_this_build()
            built = self._output.writer.summary(time.monotonic() - self._started)
            notes, self._output = [*self._notes, *self._output.notes()], None
            self.summary = printable(" ".join([built, *notes]))
            log.info(self.summary)

    on_post_build = CombinedEvent(_write_wiki, _finish)

    def on_build_error(self, *, error: Exception) -> None:
        if self._output:
            self._output.discard(error)
        self._output, self._depth = None, 0

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        if self._server:
            self._server.attach(server, lambda: self._repo.loader)
        settings = self._repo.loader.settings
        watched = {settings.repo / FILE_NAME, settings.docs_root / FILE_NAME, *settings.mkdocs_files}
        for path in {*watched, self.build.site.overrides}:
            if path and path.exists():
                server.watch(str(path))


@contextmanager
def _as_plugin_errors() -> Iterator[None]:
    try:
        yield
    except OxflowError as error:
        raise PluginError(printable(str(error))) from error
