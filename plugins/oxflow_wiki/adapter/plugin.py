"""The `oxflow` plugin."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import jinja2
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Severity
from oxflow_brain.profiles import PROFILES
from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.settings.mkdocs import CONFIG_FILES, docs_prefix, patterns_from_root
from oxflow_brain.support.console import printable
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.pool import Pool, collect_seldom
from oxflow_brain.support.text import counted
from oxflow_wiki.adapter import not_found, theme
from oxflow_wiki.adapter.build import Build
from oxflow_wiki.adapter.mounted import MountedBuild
from oxflow_wiki.building.writer import Summary, Writer
from oxflow_wiki.pages.assets import missing_mermaid
from oxflow_wiki.rendering.templates import compiled_templates
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.opening import Repo

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

    from oxflow_wiki.adapter.locked import LockedOutput
    from oxflow_wiki.adapter.server import OnRequest

log = get_plugin_logger("oxflow")


class Options(Config):
    root = config_options.Optional(config_options.Dir(exists=True))
    profile = config_options.Choice(PROFILES, default=PROFILES[0])
    mount = config_options.Optional(config_options.Type(str))  # Its value is read with the settings, for commands too.
    lock = config_options.Type(bool, default=False)


class OxflowPlugin(BasePlugin[Options]):
    def __init__(self) -> None:
        self.summary: Summary | None = None
        self.notes: list[str] = []
        """Sentences that follow the summary."""
        self.destination: Path | None = None
        """Set by `oxflow-wiki build`, which builds in a temporary `site_dir` and then moves the files here."""
        self.uses_cache = True
        self._repo = Repo()
        self._server: OnRequest | None = None
        self._locked: LockedOutput | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        # Having this method also keeps one plugin object, and so its loader, through every rebuild.
        # A program that calls MkDocs' `build` itself does not come here, and so gets no workers that would import it.
        collect_seldom()
        self._repo = Repo(cached=self.uses_cache, pool=Pool.for_this_machine())
        if command == "serve":
            from oxflow_wiki.adapter.server import OnRequest

            self._server = OnRequest()

    @event_priority(50)
    def on_config(self, config: MkDocsConfig) -> None:
        self._started = time.monotonic()
        if self._server:
            self._server.publish(None)
        with _as_plugin_errors():
            settings, output = _settings(config, self.config.root), self.destination or Path(config.site_dir)
            if self.config.lock and not self._server:
                from oxflow_wiki.adapter.locked import LockedOutput

                self._locked = LockedOutput(config)
            brain = self._repo.open(settings, Path(config.docs_dir), [output]).load()
            if self._server:
                self._server.watcher.loaded.set()
            _report(brain, strict=config.strict)
            site = Site(brain, self.config.profile)
            self.notes = [*_skipped(brain), *missing_mermaid(site)]
            self.build = (MountedBuild if site.mount else Build)(config, site)
        theme.speed_up(config.theme, compiled_templates(site))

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
        return self.build.finish_host_page(output, routes.base(page.url), page.url)

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        html = self.build.finish_host_page(output, urlsplit(config.site_url or "/").path)
        is_lost = template_name == "404.html" and not (config.site_url or self.build.site.mount)
        return not_found.relocatable(html) if is_lost else html

    @event_priority(100)  # So that other plugins find the whole site.
    def _write_wiki(self, *, config: MkDocsConfig) -> None:
        with _as_plugin_errors():
            self.build.check_theme()
        if self._server:
            self._server.publish(self.build.renderer)
            return
        self._repo = Repo()  # Frees what the loader keeps for a reload: two fifths of a build's memory.
        with _as_plugin_errors():
            sealed = self._locked.open() if self._locked else None
            previous = None if sealed else self.destination
            if _has_later_readers(config):
                sealed = previous = None
            self.summary = Writer(self.build.renderer, Path(config.site_dir), previous, sealed).write()

    @event_priority(-1000)  # After whatever any other plugin adds to the site.
    def _finish(self, *, config: MkDocsConfig) -> None:
        if not self.summary:
            return
        if self._locked:
            size = self._locked.seal(self.build.site.team_brain.cache.pool, self.summary.elsewhere)
            self.summary, self._locked = replace(self.summary, size=size), None
            self.notes.append("The site is locked.")
        log.info(" ".join([self.summary.line(time.monotonic() - self._started), *self.notes]))

    on_post_build = CombinedEvent(_write_wiki, _finish)

    def on_build_error(self, *, error: Exception) -> None:
        if self._locked:
            self._locked.close()
            self._locked = None

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        if self._server:
            self._server.attach(server, lambda: self._repo.loader)
        settings = self._repo.loader.settings
        watched = {settings.repo / FILE_NAME, settings.docs_root / FILE_NAME, *settings.mkdocs_files}
        for path in {*watched, self.build.site.overrides}:
            if path and path.exists():
                server.watch(str(path))


def _settings(config: MkDocsConfig, root: str | None) -> Settings:
    """The repo's settings, with the exclusions of the configuration that MkDocs is running."""
    file = Path(config.config_file_path)
    settings = load_settings(Path(root or file.parent))
    for warning in settings.warnings:
        log.warning(printable(warning))
    if (
        "//" in (mermaid := settings.site.mermaid_url)
        and "#sha" not in mermaid
        and mermaid != Settings().site.mermaid_url
    ):
        log.warning("Diagrams show as text: end `site.mermaid_url` with `#sha384-` and the file's hash in base64.")
    if file.is_file():
        # A file such as `-f internal.yml` describes another site than the `mkdocs.yml` beside it.
        usual = settings.mkdocs_files if file.name in CONFIG_FILES else ()
        return replace(settings, mkdocs_files=tuple(dict.fromkeys((*usual, file.absolute()))))
    piped = (str(it.pattern) for spec in (config.exclude_docs, config.draft_docs) if spec for it in spec.patterns)
    patterns = patterns_from_root(piped, docs_prefix(config.docs_dir, settings.docs_root))
    return replace(settings, exclude=patterns + settings.exclude)


def _has_later_readers(config: MkDocsConfig) -> bool:
    """Whether a plugin or hook may read the finished site, which must then hold the unchanged files too."""
    packages = {getattr(handler, "__module__", "").partition(".")[0] for handler in config.plugins.events["post_build"]}
    return bool(packages - {"oxflow_wiki", "material", "mkdocs"})


def _report(brain: Brain, *, strict: bool) -> None:
    problems = [finding for finding in brain.findings if finding.severity is not Severity.INFO]
    for finding in problems:
        if strict or finding.severity is Severity.ERROR:
            log.warning(printable(f"{finding.source}:{finding.line}: {finding.message} [{finding.code}]"))
    if problems and strict:
        raise OxflowError(f"Strict mode stops at {counted(len(problems), 'finding')}.")
    if problems:
        log.info(f"{counted(len(problems), 'problem')} in the files: see `oxflow-wiki check`.")


def _skipped(brain: Brain) -> list[str]:
    """Counts the files that were read and left out. It names none, since a log may be public."""
    unreadable = {it.source for it in brain.findings if it.code in (Code.UNREADABLE, Code.OVER_LIMIT)}
    private = brain.resolver.files.withheld - unreadable - (brain.plan.used if brain.plan else set())
    reasons = {"private": private, "unreadable or past a limit (see `oxflow-wiki check`)": unreadable}
    counts = ", ".join(f"{len(paths)} {reason}" for reason, paths in reasons.items() if paths)
    return [f"Skipped {counted(len(private | unreadable), 'file')}: {counts}."] if counts else []


@contextmanager
def _as_plugin_errors() -> Iterator[None]:
    try:
        yield
    except OxflowError as error:
        raise PluginError(printable(str(error))) from error
