"""Opens a repo as its site shows it. The plugin, the commands and MCP all start here, and none needs MkDocs for it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from oxflow_brain.loader import Loader
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.snapshot import Arriving
from oxflow_wiki.site import Site, ordinary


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
        if docs_dir is None and (file := ordinary.config_file(settings)):
            docs_dir = file.docs_dir
            settings = with_plugin_root(settings)
        if (key := (settings, settings.mkdocs, settings.exclusions, docs_dir, arriving)) != self._opened_with:
            self.loader = Loader(settings, docs_dir, skip, cached=self._cached, arriving=arriving)
            self._opened_with = key
        return self.loader


def open_site(settings: Settings, *, arriving: Arriving | None = None) -> Site:
    """The records and addresses of the team's site. Nothing is rendered."""
    brain = Repo().open(settings, arriving=arriving).load()
    return Site(brain, ordinary=ordinary.expected_routes(brain))


def snapshot_parts(settings: Settings, arriving: Arriving) -> dict[str, object]:
    from oxflow_brain.snapshot.making import parts_of

    brain = (loader := Repo().open(settings, arriving=arriving)).load()
    site = Site(brain, ordinary=ordinary.expected_routes(brain))
    return parts_of(brain, loader) | {"urls": {key: site.route(record) for key, record in site.brain.records.items()}}


def with_plugin_root(settings: Settings) -> Settings:
    """The plugin's `root` option may name another folder than the one that holds `mkdocs.yml`."""
    file = ordinary.config_file(settings)
    stated = file and file.plugins.get("oxflow", {}).get("root")
    root = (file.path.parent / str(stated)).resolve() if file and stated else settings.repo
    if root in (settings.repo, settings.docs_root):
        return settings
    other = load_settings(root)
    return replace(other, repo=settings.repo, mkdocs_files=settings.mkdocs_files + other.mkdocs_files)
