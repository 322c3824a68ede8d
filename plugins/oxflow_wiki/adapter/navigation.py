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


def resolve(nav: Navigation, title_of: Callable[[str], str], mount: str) -> None:
    """Give the entries that lead to the wiki their address, and a title if they have none."""
    for link in _links(nav.items):
        if link.url.startswith(SCHEME):
            route = link.url.removeprefix(SCHEME)
            link.url, link.title = mount + route or ".", link.title or title_of(route)


def arrange(nav: Navigation, *, is_automatic: bool) -> Navigation:
    """Puts a placeholder first, which our sidebar replaces. Without a `nav` setting, the pages go in one section."""
    own = [item for item in nav.items if item is not nav.homepage]
    if own and is_automatic:
        section = Section("Pages", own)
        for item in own:
            item.parent = section
        own = [section]
    nav.items = [Link("Home", "."), *own]
    return nav


def add_entry(nav: Navigation, mount: str) -> None:
    """Gives a host one entry for the wiki, unless its own `nav` has one."""
    if all(link.url != mount for link in _links(nav.items)):
        nav.items.append(Link("Wiki", mount))


def top_level(nav: Navigation, mount: str) -> Navigation:
    """A host's tabs or first entries, for the pages of a mounted wiki."""
    top = [Link(item.title, _first_url(item)) for item in nav.items]
    for link, item in zip(top, nav.items, strict=True):
        link.active = any(inner.url == mount for inner in _links([item]))
    return Navigation(top, nav.pages)


def for_every_page(nav: Navigation) -> Navigation:
    """The nav that generated pages repeat. Where it is long, each section becomes a link to its first page."""
    folded = [Link(item.title, _first_url(item)) if item.children else item for item in nav.items]
    return Navigation(folded, nav.pages) if len(nav.pages) > _LONGEST else nav


def _links(items: list[Any]) -> list[Link]:
    return [link for item in items for link in ([item] if item.is_link else _links(item.children or []))]


def _first_url(item: Any) -> str:
    return _first_url(item.children[0]) if item.children else str(getattr(item, "url", ""))
