"""The things a site is made of. Each is lazy: a build makes them all, and the server only what is asked for."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping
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
    """Route of the sidebar entry that this page belongs to."""
    date: dt.date | None = None
    wide: bool = False
    """Take the whole width, not a column that suits prose."""
    description: str = ""


@dataclass(frozen=True, slots=True)
class File:
    route: str
    content: Callable[[], bytes]
    optional: bool = False
    """May be left out to keep the site within its size budget. Those listed last go first."""


@dataclass(frozen=True, slots=True)
class Fragment:
    """A template without the theme's shell."""

    route: str
    template: str
    context: Callable[[], Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Bundle:
    """Files under one folder whose names are known only once the work is done, such as the shards of an index."""

    route: str
    files: Callable[[], Mapping[str, bytes]]
    """By name within the folder. The server asks for single names, so a lazy mapping pays off."""


Output = Page | Fragment | File | Bundle
