"""Joins the wiki's sidebar to a site's own `nav`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Link, Navigation, Section

from oxflow_wiki import routes, sidebar

SCHEME = "oxflow:"
"""Marks an address as one of our routes. MkDocs takes it for an outside link, and neither checks nor changes it."""


def redirected(entries: Any, place: Callable[[str], str | None]) -> Any:
    """A `nav` setting with each path put through `place`. An entry that gets None is dropped, title and all."""
    if isinstance(entries, str):
        return place(entries)
    if isinstance(entries, dict):
        return {title: kept for title, entry in entries.items() if (kept := redirected(entry, place))}
    return [kept for entry in entries or () if (kept := redirected(entry, place))]


def extend(nav: Navigation, pages: set[str], *, is_automatic: bool) -> None:
    """Put the home page first, then our sections, then the site's own entries."""
    own = [item for item in nav.items if item is not nav.homepage]
    for link in links(own):
        if link.url.startswith(SCHEME):
            link.url = link.url.removeprefix(SCHEME) or "."
    ours = [_section(name, [Link(*entry) for entry in entries]) for name, entries in sidebar.sections(pages).items()]
    home = nav.homepage or Link("Home", routes.HOME or ".")
    nav.items = [home, *ours, *([_section("Pages", own)] if own and is_automatic else own)]


def links(items: list[Any]) -> list[Link]:
    return [link for item in items for link in ([item] if item.is_link else links(item.children or []))]


def _section(title: str, children: list[StructureItem]) -> Section:
    section = Section(title, children)
    for child in children:
        child.parent = section
    return section
