"""What a search can find: a record, one dated entry of a memory file, or a recap's full chat."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, json
from msgspec.structs import replace

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.markdown import Document, shorten
from oxflow_brain.markdown.wiki_links import as_labels
from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.search.terms import Terms, count_terms
from oxflow_brain.reading.mirrors import read_messages
from oxflow_brain.records.values import parse_date
from oxflow_brain.settings import Settings
from oxflow_brain.support.fingerprint import file_digest

_CHATS_SHARE = 0.25
_HEADING = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2}) ?[·•|:—–-] ?(\S.*)")
_BYLINE = re.compile(r"(?:agent|author|tags):")
"""Opens a line such as `agent: claude · tags: a, b`."""


class Part(Struct, frozen=True, array_like=True):
    """A heading with the plain text up to the next one, or a message of a chat."""

    anchor: str
    title: str
    text: str


class Entry(Struct, frozen=True, array_like=True):
    key: str
    """Its record's key."""
    title: str
    heading: str
    """The title with the id. A chat has none, since only what was said in it counts."""
    summary: str
    date: dt.date | None
    authors: tuple[str, ...]
    tags: tuple[str, ...]
    anchor: str
    """Where an entry of a memory file stands on its record's page."""
    packed_parts: bytes
    """As JSON. Few entries are ever asked for their parts, and a site writes them out as they are."""
    terms: Terms

    @property
    def parts(self) -> tuple[Part, ...]:
        return json.decode(self.packed_parts, type=tuple[Part, ...])

    @property
    def is_chat(self) -> bool:
        return not self.heading

    @property
    def text(self) -> str:
        return _text(self.parts, with_titles=not self.is_chat)


def record_entries(brain: Brain) -> list[Entry]:
    return [entry for record in brain.records.values() for entry in entries_of(record)]


def chat_entries(brain: Brain) -> list[Entry]:
    """The newest chats, as far as their index fits in its share of the site's size budget."""
    recaps = sorted((record for record in brain.records.values() if record.chat), key=time_order, reverse=True)
    mirrors = {recap.chat: (recap, file_digest(brain.root / recap.chat)) for recap in recaps if recap.chat}
    room, kept = brain.settings.site.max_mb * 1e6 * _CHATS_SHARE, []
    for entry in brain.cache.map(_chat_entry, mirrors, brain.settings).values():
        if (size := _stored_size(entry)) <= room:
            room -= size
            kept.append(entry)
    return kept


def _stored_size(entry: Entry) -> int:
    """About the most bytes that an entry adds to a site: its text, its pairs, and its terms if all are new."""
    terms = sum(listed.count(b" ") + 1 for listed in entry.terms.by_weight.values())
    return len(entry.packed_parts) + 10 * len(entry.terms.pairs) + 60 * terms


def entries_of(record: Record) -> list[Entry]:
    """A pure function of the record."""
    rest: list[Part] = []
    dated: list[tuple[re.Match[str], list[Part]]] = []
    current = rest
    for level, written in _parts(record.body):
        part = _as_shown(written, record.body)
        if record.kind is Kind.KNOWLEDGE and level <= 2:
            current = rest
            if level == 2 and (match := _HEADING.fullmatch(part.title)):
                dated.append((match, current := []))
        current.append(part)
    summary = shorten(_text(rest)) if dated else record.summary
    folder, _, name = record.id.rpartition("/")
    fields = (folder, record.authors, record.tags, record.branch, record.status_text, *record.meta.values())
    whole = _entry(
        record, f"{record.label or name} {record.title}", summary, [*rest, _as_shown(_frontmatter(fields), record.body)]
    )
    return [whole, *(_memory_entry(record, match, parts) for match, parts in dated)]


def _chat_entry(mirror: tuple[Record, str], settings: Settings) -> Entry:
    """Takes a recap and its mirror's digest, which shows the cache a change. All mirrors may not fit in memory."""
    recap, _ = mirror
    parts = tuple(Part(*message) for message in read_messages(recap.chat or "", settings))
    terms = count_terms("", "", _text(parts, with_titles=False))
    return Entry(recap.key, recap.title, "", "", recap.date, recap.authors, recap.tags, "", json.encode(parts), terms)


def _entry(record: Record, heading: str, summary: str, parts: Iterable[Part]) -> Entry:
    kept = tuple(part for part in parts if part.title or part.text)
    terms = count_terms(heading, summary, _text(kept))
    facts = record.date, record.authors, record.tags
    return Entry(record.key, record.title, heading, summary, *facts, "", json.encode(kept), terms)


def _memory_entry(record: Record, heading: re.Match[str], parts: Sequence[Part]) -> Entry:
    anchor, text = parts[0].anchor, parts[0].text
    first, _, below = text.partition("\n")
    byline: dict[str, str] = {}
    if _BYLINE.match(first):
        text = below.strip()
        byline = {name.strip(): value for name, _, value in (field.partition(":") for field in first.split("·"))}
    authors = _listed(byline.get("author", "").lower()) or record.authors
    tags = _listed(byline.get("tags", "")) + record.tags
    parts = [Part(anchor, "", text), *parts[1:]]
    entry = _entry(record, heading[2], shorten(_text(parts)), [*parts, _frontmatter((authors, tags))])
    return replace(entry, title=heading[2], date=parse_date(heading[1]), authors=authors, tags=tags, anchor=anchor)


def _parts(body: Document) -> Iterator[tuple[int, Part]]:
    """Each with its heading's level. The first is what stands above every heading."""
    return ((part.level, Part(part.anchor, part.title, part.text)) for part in body.parts)


def _as_shown(part: Part, body: Document) -> Part:
    if "[[" not in part.text and "[[" not in part.title:
        return part
    return Part(part.anchor, as_labels(part.title, body), as_labels(part.text, body))


def _text(parts: Iterable[Part], *, with_titles: bool = True) -> str:
    return "\n".join(f"{part.title}\n{part.text}" if with_titles else part.text for part in parts)


def _frontmatter(values: Iterable[object]) -> Part:
    return Part("", "", " · ".join(dict.fromkeys(_scalars(values))))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _scalars(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, (tuple, list, dict)):
            yield from _scalars(value.values() if isinstance(value, dict) else value)
        elif value:
            yield str(value)
