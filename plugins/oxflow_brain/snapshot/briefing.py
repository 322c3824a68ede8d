"""The snapshot's part for a chat's start: all that one could be told, on any branch. A hook imports no more of it."""

from __future__ import annotations

from msgspec import Struct


class Note(Struct, array_like=True):
    title: str
    lines: list[tuple[str, str]]
    """Each piece of text, after the path of the file that it comes from."""
    where: str = ""
    older: int = 0
    """How many items were too old to be offered."""


class Work(Struct, array_like=True):
    """A recap, a review or a handoff."""

    source: str
    branches: tuple[str, ...]
    """The one that it was mostly on comes first."""
    repo: str | None
    authors: tuple[str, ...]
    text: str
    day: int = 0
    """As an ordinal."""
    points: tuple[str, ...] = ()
    """A recap's first decisions, or a review's open concerns."""
    follow_ups: tuple[str, ...] = ()
    """Those that are open, and not stale."""
    stories: tuple[str, ...] = ()


class Briefing(Struct):
    """Lists have the latest first."""

    recaps: list[Work]
    reviews: list[Work]
    handoffs: list[Work]
    shared_handoff: Work | None
    stories: dict[str, Note]
    finished: set[str]
    """The keys of the stories that are done or dropped."""
    notes: dict[str, list[Note]]
    """The sections that are the same on every branch, by their names in `context.sections`."""
