"""What each audience may see. Allowed fields are copied into new records, so a field added later is not published."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from oxflow_brain.brain import Brain
from oxflow_brain.linking.references import Form
from oxflow_brain.linking.resolver import Resolver, Target, TargetKind
from oxflow_brain.markdown import Document
from oxflow_brain.markdown.wiki_links import WikiLink, as_labels
from oxflow_brain.model import Kind, Link, Record, Relation
from oxflow_brain.profiles.censor import PUBLISHED, Censor
from oxflow_brain.reading.history import History
from oxflow_brain.records.plan.contents import epic_intro
from oxflow_brain.support.errors import UsageError

__all__ = ["PROFILES", "PUBLISHED", "TEAM", "Censor", "publishable"]

TEAM = "team"
PROFILES = (TEAM, "stakeholder")

_EMPTY_SECTIONS = re.compile(r"#{1,6} |-{3,}$|$")


def publishable(brain: Brain, profile: str) -> Brain:
    if profile not in PROFILES:
        raise UsageError(f"There is no audience {profile!r}. Choose {' or '.join(PROFILES)}.")
    if profile == TEAM:
        return brain
    brain.settings.require_code_records()  # The plan is most of what stakeholders get.
    censor = Censor(brain)
    records = {r.key: _for_stakeholders(r, censor) for r in brain.records.values() if r.key in censor.published}
    texts = {key: " ".join(record.body.plain.split()) for key, record in records.items()}
    links = [
        Link(source, relation, target, context if context.strip("…") in texts[source] else "")
        for source, relation, target, context in brain.links
        if source in records and target in records
        # A mention is kept only if its sentence is in the published text.
        if relation is not Relation.MENTIONS or context.strip("…") in texts[source]
    ]
    return Brain(brain.settings, records, tuple(links), _PublishedResolver(brain.resolver, records), History())


class _PublishedResolver(Resolver):
    """Returns only published records. It asks the full resolver, since relative links need paths that they lack."""

    def __init__(self, whole: Resolver, records: Mapping[str, Record]) -> None:
        super().__init__(records.values(), whole.files)
        self._whole = whole.only(records)

    def find(self, form: Form, name: str, origin: Record | None) -> Record | None:
        record = self._whole.find(form, name, self._original(origin))
        return record and self.records[record.key]

    def link(self, href: str, origin: Record | None) -> Target:
        return self._published(self._whole.link(href, self._original(origin)))

    def wiki(self, link: WikiLink, origin: Record | None) -> Target:
        return self._published(self._whole.wiki(link, self._original(origin)))

    def _published(self, target: Target) -> Target:
        if target.record:
            return Target(target.kind, "", self.records[target.record.key], target.fragment)
        return target if target.kind is TargetKind.EXTERNAL or target.is_picture else Target(TargetKind.PRIVATE)

    def _original(self, origin: Record | None) -> Record | None:
        return origin and self._whole.records.get(origin.key, origin)


def _for_stakeholders(record: Record, censor: Censor) -> Record:
    criteria = censor.clean(record.criteria, record)
    if record.kind is Kind.STORY:
        text = f"## Acceptance criteria\n\n{criteria}" if criteria else ""
    else:
        text = censor.clean(_opening(record.body) if record.kind is Kind.EPIC else record.body.text, record)
    body = Document(text)
    reduced = Record(record.kind, record.id, censor.clean(record.title, record), None, body)
    reduced = replace(reduced, status=record.status, tracked=record.tracked, own_label=record.own_label)
    if record.kind is Kind.STORY:
        return replace(reduced, criteria=criteria)
    summary = record.summary if record.summary.strip("…") in as_labels(" ".join(body.plain.split()), body) else ""
    if record.kind is Kind.EPIC:
        return replace(reduced, summary=summary)
    wording = record.status_text and censor.clean(record.status_text, record)
    return replace(reduced, summary=summary, date=record.date, status_text=wording)


def _opening(epic: Document) -> str:
    """An epic's introduction, without its stories or the heading above them."""
    lines = list(epic_intro(epic).lines)
    while lines and _EMPTY_SECTIONS.match(lines[-1]):
        lines.pop()
    return "\n".join(lines)
