"""What a site is made of. Each output is lazy: a build makes them all, and the server only what is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Page:
    """A template, shown inside the theme's shell."""

    route: str
    title: str
    template: str
    context: Callable[[], Mapping[str, Any]] = dict
    section: str = ""
    """Route of the sidebar entry that this page belongs to, where that is not its own."""
    wide: bool = False
    """Take the whole width, not a column that suits prose."""
    description: str = ""
    below: Callable[[], Iterable[Page]] = tuple
    """Pages one folder down, in the same section, that are known only once the work is done, such as past sprints."""


@dataclass(frozen=True, slots=True)
class Standalone:
    """A template that is a whole page by itself."""

    route: str
    template: str
    context: Callable[[], Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class File:
    route: str
    content: Callable[[], bytes]
    optional: bool = False
    """May be left out to keep the site within its size budget. Those listed last go first."""


@dataclass(frozen=True, slots=True)
class Bundle:
    """Files under one folder whose names are known only once the work is done, such as the shards of an index."""

    route: str
    files: Callable[[], Iterable[tuple[str, bytes]]]
    """Each with its name within the folder."""


Output = Page | Standalone | File | Bundle
