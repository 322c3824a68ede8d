"""What each audience may see. Allowed fields are copied into new records, so a field added later is not published."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.linking.references import Form
from oxflow_brain.linking.resolver import Resolver, Target, TargetKind
from oxflow_brain.markdown import Document
from oxflow_brain.markdown.links import WIKI_LINK, WikiLink, WrittenLink, as_labels, replace_links
from oxflow_brain.model import Kind, Link, Record, Relation
from oxflow_brain.reading.history import History
from oxflow_brain.records.decisions import read_decision, says_it_was_accepted
from oxflow_brain.records.draft import Reader
from oxflow_brain.records.plan.outline import epic_intro
from oxflow_brain.records.statuses import RETIRED
from oxflow_brain.support.errors import UsageError

TEAM = "team"
PROFILES = (TEAM, "stakeholder")
PUBLISHED = having(Trait.PUBLISHED)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)

_EMPTY_SECTIONS = re.compile(r"#{1,6} |-{3,}$|$")
_WITHHELD = "(internal)"
_ADDRESS = re.compile(r"(?:https?://)?[\w./\\%@#~+-]+")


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
        self._whole = whole

    def find(self, form: Form, name: str, origin: Record | None) -> Record | None:
        record = self._whole.find(form, name, self._original(origin))
        return record and self.records.get(record.key)

    def link(self, href: str, origin: Record | None) -> Target:
        return self._published(self._whole.link(href, self._original(origin)))

    def wiki(self, link: WikiLink, origin: Record | None) -> Target:
        return self._published(self._whole.wiki(link, self._original(origin)))

    def _published(self, target: Target) -> Target:
        if record := target.record and self.records.get(target.record.key):
            return Target(target.kind, "", record, target.fragment)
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


def without_private_links(brain: Brain, record: Record) -> str:
    """A record's Markdown, in which a link to something private is only its label, as it is on the page."""

    def label_if_private(link: WrittenLink) -> str | None:
        return link.label if brain.resolver.link(link.address, record).kind is TargetKind.PRIVATE else None

    return replace_links(record.body.text, label_if_private)


def is_for_stakeholders(brain: Brain, record: Record) -> bool:
    """What a review proposed is a model's draft until a person accepts it."""
    if record.kind is not Kind.DECISION or record.counts_as_accepted:
        return record.kind in PUBLISHED
    is_a_draft = record.meta.get("pr_number") or brain.sources(record, Relation.PRODUCED, Kind.REVIEW)
    return not is_a_draft or (record.status in RETIRED and any(map(says_it_was_accepted, _versions(brain, record))))


def _versions(brain: Brain, decision: Record) -> Iterator[Record]:
    """A decision as it is, and then as git has it. Under another title, its file may have held another decision."""
    yield decision
    path = decision.source or ""
    blobs = [(path, version.blob) for version in brain.history.versions(path) if version.blob]
    old = (read_decision(Reader(source), decision.id).record for source in brain.past.read(blobs) if source)
    yield from (version for version in old if version.title == decision.title)


class Censor:
    """Takes the links to unpublished records out of a published text, with their paths and ids."""

    def __init__(self, brain: Brain) -> None:
        self._resolver = brain.resolver
        folders = brain.settings.folders
        internal = *folders.sessions, *folders.reviews, *folders.devs
        self._folders = [f"/{name.strip('/').lower()}/" for name in internal]
        self.published = {r.key for r in brain.records.values() if is_for_stakeholders(brain, r)}
        self._paths = {r.source: r for r in brain.records.values() if r.source and r.key not in self.published}
        recaps = brain.of_kind(Kind.SESSION)
        ids = {r.id for r in recaps} | {str(r.meta.get("session_id")) for r in recaps}
        ids |= {r.source.rpartition("/")[2].rpartition(".")[0] for r in brain.of_kind(Kind.REVIEW) if r.source}
        # An id that is a plain word or number would take that word out of every sentence.
        self._ids = {id_ for id_ in ids if "-" in id_ or len(id_) > 20}
        self._spaced = [name for name in (*self._paths, *self._ids) if " " in name]
        self._routes = {r.key for r in brain.records.values() if r.kind in (Kind.REVIEW, Kind.DEV)}

    def clean(self, text: str, origin: Record) -> str:
        text = COMMENT.sub("", text)
        text = WIKI_LINK.sub(lambda link: self._wiki_link(link, origin), text)
        text = replace_links(text, lambda link: self._link(link, origin), origin.body.text)
        for name in self._spaced:
            text = text.replace(name, _WITHHELD)
        return _ADDRESS.sub(lambda match: self._address(match[0]), text)

    def _link(self, link: WrittenLink, origin: Record) -> str | None:
        target = self._resolver.link(link.address, origin)
        if target.record and target.record.key not in self.published:
            title, said = target.record.title.casefold(), " ".join(Document(link.label).plain.casefold().split())
            quotes_it = target.record.kind is not Kind.DOC and (title in said or (" " in said and said in title))
            return _WITHHELD if quotes_it else link.label
        is_published = target.record or target.kind is TargetKind.EXTERNAL or (link.is_image and target.is_picture)
        return None if is_published and not self._is_internal(target.path or link.address) else link.label

    def _wiki_link(self, written: re.Match[str], origin: Record) -> str:
        link = WikiLink.parse(written[2])
        target = self._resolver.wiki(link, origin)
        if target.record:
            return written[0] if target.record.key in self.published else _WITHHELD
        is_shown = written[1] and target.is_picture and not self._is_internal(target.path)
        return written[0] if is_shown or target.kind is TargetKind.MISSING else link.label or _WITHHELD

    def _address(self, text: str) -> str:
        word = text.rstrip(".")
        if word.isalpha():
            return text
        if self._is_internal(word):
            return _WITHHELD + text[len(word) :]
        path = word.partition("#")[0].lstrip("./")
        record = self._paths.get(path) or self._paths.get(f".{path}")
        return text.rpartition("/")[2] if record else text

    def _is_internal(self, address: str) -> bool:
        path = "/" + unquote(address).replace("\\", "/")
        names = path.replace("#", "/").split("/")
        return (
            any(folder in path.lower() for folder in self._folders)
            or any(name in self._ids or name.rpartition(".")[0] in self._ids for name in names)
            or "/".join([name for name in names if name][-2:]) in self._routes
        )
