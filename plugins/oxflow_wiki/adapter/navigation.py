"""The sidebar: our entries, which are as few however many records there are, and a site's own `nav` below them."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from mkdocs.structure.nav import Link, Navigation, Section

from oxflow_brain.kinds import Kind, Trait, having
from oxflow_wiki.site import routes

_PLAN = [("Sprint read-out", routes.SPRINT), ("Needs attention", routes.ATTENTION)]
_TOOLS = [
    ("Search", routes.SEARCH),
    ("Folders", routes.EXPLORER),
    ("Tags", routes.TAGS),
    ("Code files", routes.FILES),
    ("Graph", routes.GRAPH),
    ("Health", routes.HEALTH),
]

SCHEME = "oxflow:"
"""Marks an address as one of our routes. MkDocs takes it for an outside link, and neither checks nor changes it."""

_LONGEST = 40


def sections(existing: Container[str]) -> dict[str, list[tuple[str, str]]]:
    """Each section's `(title, route)` entries, for the routes that exist."""
    groups = {"Plan": [*_PLAN], "Work": [], "Library": [], "Explore": [*_TOOLS]}
    for spec in sorted((kind.spec for kind in Kind), key=lambda spec: spec.sidebar):
        groups.setdefault(spec.sidebar[0], []).append((spec.many, spec.route))
    found = {name: [entry for entry in entries if entry[1] in existing] for name, entries in groups.items()}
    # With no epic or story, the read-out tells only of what happened.
    plan = "Plan" if any(kind.spec.route in existing for kind in having(Trait.PLAN)) else "Activity"
    return {plan if name == "Plan" else name: entries for name, entries in found.items() if entries}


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


def arrange(nav: Navigation, *, is_automatic: bool) -> None:
    """Puts a placeholder first, which our sidebar replaces. Without a `nav` setting, the pages go in one section."""
    own = [item for item in nav.items if item is not nav.homepage]
    if own and is_automatic:
        section = Section("Pages", own)
        for item in own:
            item.parent = section
        own = [section]
    nav.items = [Link("Home", "."), *own]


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
