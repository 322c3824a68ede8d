"""Records and links in the shapes of `registry.json` and `backlinks.json`."""

from __future__ import annotations

from typing import Any

from oxflow_brain.brain import Brain
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Link, Record
from oxflow_brain.queries.cards import registry_row
from oxflow_wiki.site import routes

SCHEMA = 1


def entry(record: Record, url: str | None = None) -> dict[str, Any]:
    return registry_row(record, routes.of(record) if url is None else url)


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
