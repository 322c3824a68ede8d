"""Opens a repo as its site shows it. The plugin, the commands and MCP all start here, and none needs MkDocs for it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.brain import Brain
from oxflow_brain.loader import Loader
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.settings.mkdocs import MkDocsFile, by_name, docs_prefix
from oxflow_brain.snapshot import Arriving
from oxflow_wiki.site import Site, routes

_NEVER_A_PAGE = re.compile(r"^templates/|(?:^|/)\.")  # MkDocs excludes these by default.
_BLOCK_START = re.compile(r"\n *+[\n|*+-]")
_MOST_MARKS = 5_000
_LARGEST_PAGE = 1_000_000


class Repo:
    """Stays open under `serve` and MCP, so that only the files that changed are read again."""

    def __init__(self, *, cached: bool = True) -> None:
        self._cached = cached
        self.loader: Loader
        self._opened_with: object = None

    def open(
        self,
        settings: Settings,
        docs_dir: Path | None = None,
        skip: Iterable[Path] = (),
        arriving: Arriving | None = None,
    ) -> Loader:
        """The plugin gives the `docs_dir` that MkDocs runs with. For other callers, `mkdocs.yml` is read."""
        if docs_dir is None and (file := _config_file(settings)):
            docs_dir = file.docs_dir
            settings = with_plugin_root(settings)
        if (key := (settings, settings.mkdocs, settings.exclusions, docs_dir, arriving)) != self._opened_with:
            self.loader = Loader(settings, docs_dir, skip, cached=self._cached, arriving=arriving)
            self._opened_with = key
        return self.loader


def open_site(settings: Settings, *, arriving: Arriving | None = None) -> Site:
    """The records and addresses of the team's site. Nothing is rendered."""
    brain = Repo().open(settings, arriving=arriving).load()
    return Site(brain, ordinary=expected_routes(brain))


def snapshot_parts(settings: Settings, arriving: Arriving) -> dict[str, object]:
    from oxflow_brain.snapshot.making import parts_of

    brain = (loader := Repo().open(settings, arriving=arriving)).load()
    site = Site(brain, ordinary=expected_routes(brain))
    return parts_of(brain, loader) | {"urls": {key: site.route(record) for key, record in site.brain.records.items()}}


def with_plugin_root(settings: Settings) -> Settings:
    """The plugin's `root` option may name another folder than the one that holds `mkdocs.yml`."""
    file = _config_file(settings)
    stated = file and file.plugins.get("oxflow", {}).get("root")
    root = (file.path.parent / str(stated)).resolve() if file and stated else settings.repo
    if root in (settings.repo, settings.docs_root):
        return settings
    other = load_settings(root)
    return replace(other, repo=settings.repo, mkdocs_files=settings.mkdocs_files + other.mkdocs_files)


def _config_file(settings: Settings) -> MkDocsFile | None:
    """The first `mkdocs.yml` that names the plugin, or that needs nothing that is missing here."""
    return next((file for file in settings.mkdocs if "oxflow" in file.plugins or _can_load(file)), None)


def expected_routes(brain: Brain, *, every_kind: bool = False) -> dict[str, str]:
    """Where MkDocs puts the ordinary pages, by source path, worked out without running it.

    Unless the wiki is mounted, records other than documents leave MkDocs; `every_kind` adds them.
    """
    if not (file := _config_file(brain.settings)):
        return {}
    prefix, found = docs_prefix(file.docs_dir, brain.root), {}
    mount, posts = brain.settings.mount, file.post_folders()
    for record in brain.records.values() if mount or every_kind else brain.of_kind(Kind.DOC):
        path = (source := record.source or "").removeprefix(prefix)
        if not (source.startswith(prefix) and is_markdown(path)) or _NEVER_A_PAGE.search(path):
            continue
        if not (mount or every_kind) and would_stall_mkdocs(record.body.text):
            continue
        if path.startswith(posts):  # Only the blog knows a post's address, so commands give the one under `doc/`.
            continue
        folder, name = posixpath.split(posixpath.splitext(path)[0])
        if name == "README" and prefix + posixpath.join(folder, "index.md") in brain.resolver.by_path:
            continue
        ending = "/" if file.values.get("use_directory_urls", True) else ".html"
        url = quote(posixpath.join(folder, "" if name in ("index", "README") else name + ending))
        found[source] = routes.out_of(mount) + url
    return found


def would_stall_mkdocs(text: str) -> bool:
    """MkDocs' time grows with the square of the marks in a paragraph. We render such a page ourselves, under `doc/`."""
    if len(text) <= _MOST_MARKS:
        return False
    marks = (sum(map(block.count, "[*_`<")) for block in _BLOCK_START.split(blank_code(text)))
    return len(text) > _LARGEST_PAGE or sum(count**2 for count in marks) > _MOST_MARKS**2


def _can_load(file: MkDocsFile) -> bool:
    """Whether the file has the one required key, and its theme, plugins and Markdown extensions are installed."""
    theme = file.values.get("theme")
    theme = theme.get("name") if isinstance(theme, dict) else theme
    plugins, themes, extensions = _installed()
    needed = by_name(file.values.get("markdown_extensions"))
    return (
        "site_name" in file.values
        and (not theme or theme in themes)
        and all(name in plugins or f"{theme}/{name}" in plugins for name in file.plugins)
        and all(name in extensions or find_spec(name.partition(".")[0]) for name in needed)
    )


@cache
def _installed() -> list[set[str]]:
    from importlib.metadata import entry_points

    found = entry_points()
    return [found.select(group=group).names for group in ("mkdocs.plugins", "mkdocs.themes", "markdown.extensions")]
