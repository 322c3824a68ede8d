"""What an answer shows of a record or a commit. It is plain data, which a snapshot can hold."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, json

from oxflow_brain.support.remotes import SHORT

if TYPE_CHECKING:
    from oxflow_brain.model import Record


class Card(Struct, frozen=True, array_like=True, gc=False):
    """The fields of a `Record` that an answer shows."""

    key: str
    kind: str
    id: str
    label: str | None
    title: str
    source: str | None
    status: str | None
    date: dt.date | None
    authors: tuple[str, ...]
    branch: str | None
    summary: str
    packed_meta: bytes

    @property
    def meta(self) -> dict[str, Any]:
        return json.decode(self.packed_meta, type=dict[str, Any])


class Commit(NamedTuple):
    """A commit as it may be shown."""

    hash: str
    repo: str | None
    subject: str
    date: dt.date | None
    author: str
    handle: str | None
    """The id of the author's dev record. None for a bot."""
    is_replaced: bool
    """Whether a rebase or a squash has since put another commit in its place."""

    @property
    def short(self) -> str:
        return self.hash[:SHORT]

    def __str__(self) -> str:
        facts = ", ".join(str(fact) for fact in (self.handle or self.author, self.date) if fact)
        return " ".join(filter(None, (self.short, self.subject, facts and f"({facts})")))


def card_of(record: Record) -> Card:
    names = record.key, record.kind.value, record.id, record.label, record.title, record.source
    facts = record.status and record.status.value, record.date, record.authors, record.branch
    return Card(*names, *facts, record.summary, json.encode(record.meta))


def registry_row(record: Record | Card, url: str) -> dict[str, Any]:
    """A record as `registry.json` has it, and every command's JSON."""
    return {
        "key": record.key,
        "kind": str(record.kind),
        "id": record.id,
        "title": record.title,
        "url": url,
        "source": record.source,
        "status": record.status and str(record.status),
        "date": record.date and record.date.isoformat(),
        "authors": list(record.authors),
        "branch": record.branch,
        "summary": record.summary or None,
        "meta": dict(record.meta),
    }


def describe(row: Mapping[str, Any], label: str | None, *notes: str) -> str:
    """A registry row as a paragraph for the terminal: its title, its facts and its file, and each note."""
    title = f"{label}: {row['title']}" if label and label != row["title"] else row["title"]
    facts = (row["kind"], row["status"], ", ".join(row["authors"]), row["date"], row["source"])
    return "\n  ".join(filter(None, (title, " · ".join(filter(None, facts)), *notes))) + "\n"
