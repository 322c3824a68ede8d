"""Fits a site's own `nav` to the wiki: its entries may name records, and private pages drop out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mkdocs.structure.nav import Link, Navigation, Section

SCHEME = "oxflow:"
"""Marks an address as one of our routes. MkDocs takes it for an outside link, and neither checks nor changes it."""

_LONGEST = 40


def redirected(entries: Any, place: Callable[[str], str | None]) -> Any:
    """A `nav` setting with each path put through `place`. An entry that gets None is dropped, title and all."""
    if isinstance(entries, str):
        return place(entries)
    if isinstance(entries, dict):
        return {title: kept for title, entry in entries.items() if (kept := redirected(entry, place))}
    return [kept for entry in entries or () if (kept := redirected(entry, place))]


def arrange(nav: Navigation, title_of: Callable[[str], str], *, is_automatic: bool) -> None:
    """Our sidebar takes the place of the first entry. Pages that no `nav` orders go in one section."""
    own = [item for item in nav.items if item is not nav.homepage]
    for link in _links(own):
        if link.url.startswith(SCHEME):
            route = link.url.removeprefix(SCHEME)
            link.url, link.title = route or ".", link.title or title_of(route)
    if own and is_automatic:
        section = Section("Pages", own)
        for item in own:
            item.parent = section
        own = [section]
    nav.items = [Link("Home", "."), *own]


def for_every_page(nav: Navigation) -> Navigation:
    """The nav that generated pages repeat. Where it is long, each section becomes a link to its first page."""
    return Navigation([_folded(item) for item in nav.items], nav.pages) if len(nav.pages) > _LONGEST else nav


def _links(items: list[Any]) -> list[Link]:
    return [link for item in items for link in ([item] if item.is_link else _links(item.children or []))]


def _folded(item: Any) -> Any:
    first = item
    while first.children:
        first = first.children[0]
    return Link(item.title, first.url) if item.children else item
