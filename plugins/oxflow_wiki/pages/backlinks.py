"""The "Linked from" list that every record's page ends with."""

from __future__ import annotations

from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Link, Record, Relation
from oxflow_wiki.site import labels

_RANK = {relation: rank for rank, relation in enumerate(labels.RELATIONS)}


class Backlink(NamedTuple):
    source: Record
    relation: Relation
    context: str


def linked_from(brain: Brain, record: Record) -> list[Backlink]:
    """One entry for each record that links here, newest first. Authorship has its own lists."""
    best: dict[str, Link] = {}
    for link in sorted(brain.incoming(record), key=lambda link: _RANK[link.relation]):
        if link.relation is not Relation.AUTHORED_BY:
            first = best.setdefault(link.source, link)
            if link.relation is Relation.MENTIONS and link.context:  # The author's own sentence says it best.
                best[link.source] = first._replace(context=link.context)
    sources = ((brain.records[key], link) for key, link in best.items())
    found = [Backlink(source, link.relation, as_labels(link.context, source.body)) for source, link in sources]
    return sorted(found, key=lambda backlink: time_order(backlink.source), reverse=True)
