"""Takes out of a published text what would give away a record or a file that is not published."""

from __future__ import annotations

import re
from urllib.parse import unquote

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.markdown import Document
from oxflow_brain.markdown.links import Link, replace_links
from oxflow_brain.markdown.wiki_links import WikiLink
from oxflow_brain.model import Kind, Record, Relation, Status

PUBLISHED = having(Trait.PUBLISHED)

_WITHHELD = "(internal)"
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,300}+)\]\]")
_ADDRESS = re.compile(r"(?:https?://)?[\w./\\%@#~+-]+")


def without_private_links(brain: Brain, record: Record) -> str:
    """A record's Markdown, in which a link to something private is only its label, as it is on the page."""

    def label_if_private(link: Link) -> str | None:
        return link.label if brain.resolver.link(link.address, record).kind is TargetKind.PRIVATE else None

    text = record.body.text
    return replace_links(text, label_if_private) if "](" in text or "]:" in text or "<" in text else text


def is_for_stakeholders(brain: Brain, record: Record) -> bool:
    """What a review proposed is a model's draft until a person accepts it."""
    was_accepted = record.counts_as_accepted or record.status in (Status.SUPERSEDED, Status.DEPRECATED)
    if record.kind is not Kind.DECISION or was_accepted:
        return record.kind in PUBLISHED
    return not (record.meta.get("pr_number") or brain.sources(record, Relation.PRODUCED, Kind.REVIEW))


class Censor:
    """Takes the links to unpublished records out of a published text, with their paths and ids."""

    def __init__(self, brain: Brain) -> None:
        self._resolver = brain.resolver
        folders = brain.settings.folders
        self._folders = [
            f"/{name.strip('/').lower()}/" for name in (*folders.sessions, *folders.reviews, *folders.devs)
        ]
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
        text = _COMMENT.sub("", text)
        if "[[" in text:
            text = _WIKI_LINK.sub(lambda link: self._wiki_link(link, origin), text)
        if "]" in text or "<" in text:
            text = replace_links(text, lambda link: self._link(link, origin), origin.body.text)
        for name in self._spaced:
            text = text.replace(name, _WITHHELD)
        return _ADDRESS.sub(lambda match: self._address(match[0]), text)

    def _link(self, link: Link, origin: Record) -> str | None:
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
