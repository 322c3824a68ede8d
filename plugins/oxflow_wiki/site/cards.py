"""How a record appears in a list: its title, told apart from its namesakes, and what a script needs to draw it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import TYPE_CHECKING

from oxflow_brain.markdown import name_key
from oxflow_brain.model import Record

if TYPE_CHECKING:
    from oxflow_wiki.site import Site


def full_title(site: Site, record: Record) -> str:
    qualifier = site.qualifiers.get(record.key)
    return f"{record.title} · {qualifier}" if qualifier else record.title


def card(site: Site, record: Record) -> dict[str, object]:
    """For `assets/js/cards.js`."""
    return {
        "kind": record.kind,
        "label": record.label,
        "title": full_title(site, record),
        "url": site.route(record),
        "status": record.status,
        "date": record.date,
        "authors": record.authors,
    }


def qualifiers(records: Iterable[Record]) -> dict[str, str]:
    """What to show after each title that several of these records have, such as "Validation Report", by key."""
    namesakes: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        namesakes[record.title.casefold()].append(record)
    found: dict[str, str] = {}
    for title, group in namesakes.items():
        if len(group) > 1:
            paths = [(record.source or record.id).rpartition(".")[0].split("/") for record in group]
            found |= zip((record.key for record in group), _differences(paths, title), strict=True)
    return found


def _differences(paths: list[list[str]], title: str) -> list[str]:
    """For each path, the last name that no other has in it, and that is not the title; else all that differs."""
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False)))
    uses = Counter(name for path in paths for name in set(path) if name_key(name) != name_key(title))
    return [
        next((name for name in reversed(path) if uses[name] == 1), "/".join(path[shared:] or path[-1:]))
        for path in paths
    ]
