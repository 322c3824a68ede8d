"""Records and links in the shapes of `registry.json` and `backlinks.json`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from oxflow_brain.brain import Brain
from oxflow_brain.markdown.wiki_links import as_labels
from oxflow_brain.model import Link, Record
from oxflow_brain.queries.search.index import Entry
from oxflow_wiki.site import routes

SCHEMA = 1


def entry(record: Record, url: str | None = None) -> dict[str, Any]:
    return {
        "key": record.key,
        "kind": record.kind.value,
        "id": record.id,
        "title": record.title,
        "url": routes.of(record) if url is None else url,
        "source": record.source,
        "status": record.status.value if record.status else None,
        "date": record.date.isoformat() if record.date else None,
        "authors": list(record.authors),
        "branch": record.branch,
        "summary": record.summary or None,
        "meta": dict(record.meta),
    }


def own_fields(found: Entry, url: str) -> dict[str, Any]:
    """The fields that a chat, or one entry of a memory file, has in place of its record's, which is at `url`."""
    if found.is_chat:
        return {"url": routes.chat(found.record)}
    if not found.anchor:
        return {}
    facts = {"summary": found.summary or None, "date": found.date and str(found.date), "authors": list(found.authors)}
    return {"title": found.title, "url": f"{url}#{quote(found.anchor)}", **facts}


def describe(row: Mapping[str, Any], label: str | None, note: str) -> str:
    """An `entry` as a paragraph for the terminal: its title, its facts and its file, and a note."""
    title = f"{label}: {row['title']}" if label and label != row["title"] else row["title"]
    facts = (row["kind"], row["status"], ", ".join(row["authors"]), row["date"], row["source"])
    return "\n  ".join(filter(None, (title, " · ".join(filter(None, facts)), note))) + "\n"


def backlinks(brain: Brain) -> dict[str, Any]:
    by_target = {
        key: [_backlink(brain, link) for link in links]
        for key, record in sorted(brain.records.items())
        if (links := sorted(brain.incoming(record)))
    }
    return {"schema": SCHEMA, "backlinks": by_target}


def _backlink(brain: Brain, link: Link) -> dict[str, str]:
    context = as_labels(link.context, brain.records[link.source].body)
    return {"from": link.source, "relation": link.relation.value, "context": context}
