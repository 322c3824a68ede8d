"""Makes the entries of one record or chat, and counts their terms. Nothing here depends on another record."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import json

from oxflow_brain.markdown import shorten
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Record
from oxflow_brain.queries.cards import Card, card_of
from oxflow_brain.queries.search.index import IN_HEADING, IN_SUMMARY, MOST_COUNTED, Entry, Part, text_of
from oxflow_brain.queries.search.words import Words
from oxflow_brain.reading.mirrors import read_messages
from oxflow_brain.records.passages import Passage, Sort, passages_of
from oxflow_brain.settings import Settings


class Counted(NamedTuple):
    entry: Entry
    length: int
    by_weight: dict[int, bytes]
    """The terms of each weight, with spaces between them."""
    pairs: bytes
    """An array with the hash of every two words that follow each other, which tells where a phrase may be."""


def entries_of(record: Record) -> list[Counted]:
    """The record, and then each of its dated entries."""
    card, passages = card_of(record), passages_of(record)
    dated = [passage for passage in passages if passage.sort is Sort.MEMORY]
    parts = [Part(p.anchor, p.heading, p.text, p.sort.value, p.done) for p in passages if p.sort is not Sort.MEMORY]
    summary = shorten(text_of(parts)) if dated else record.summary
    folder, _, name = record.id.rpartition("/")
    fields = (folder, record.authors, record.tags, record.branch, record.status_text, *record.meta.values())
    parts += _frontmatter(fields, record)
    heading, facts = f"{record.label or name} {record.title}", (record.date, record.authors, record.tags)
    whole = Entry(card, record.title, heading, summary, *facts, "", json.encode(parts))
    return [_counted(whole, text_of(parts)), *(_memory_entry(record, card, passage) for passage in dated)]


def _memory_entry(record: Record, card: Card, passage: Passage) -> Counted:
    title, tags = passage.heading, passage.tags + record.tags
    parts = [Part(passage.anchor, "", passage.text, passage.sort.value), *_frontmatter((passage.authors, tags), record)]
    facts = passage.date, passage.authors, tags, passage.anchor
    return _counted(Entry(card, title, title, shorten(passage.text), *facts, json.encode(parts)), text_of(parts))


def chat_entry(mirror: tuple[Record, str], settings: Settings) -> Counted:
    """Takes a recap and its mirror's digest, which shows the cache a change. All mirrors may not fit in memory."""
    recap, _ = mirror
    parts = [Part(*message) for message in read_messages(recap.chat or "", settings)]
    entry = Entry(card_of(recap), recap.title, "", "", recap.date, recap.authors, recap.tags, "", json.encode(parts))
    return _counted(entry, text_of(parts, with_headings=False))


def _counted(entry: Entry, text: str) -> Counted:
    in_heading, in_text = Words(entry.heading), Words(text)
    weights = Counter(in_text.found_by())
    if max(weights.values(), default=0) > MOST_COUNTED:
        weights = Counter({term: min(times, MOST_COUNTED) for term, times in weights.items()})
    for flag, words in ((IN_SUMMARY, Words(entry.summary)), (IN_HEADING, in_heading)):
        for term in set(words.found_by()):
            weights[term] = weights.get(term, 0) + flag
    by_weight: dict[int, list[bytes]] = defaultdict(list)
    for term, weight in weights.items():
        by_weight[weight].append(term)
    pairs = array("I", {*in_heading.pairs(), *in_text.pairs()}).tobytes()
    return Counted(entry, in_text.length, {weight: b" ".join(terms) for weight, terms in by_weight.items()}, pairs)


def _frontmatter(values: Iterable[object], record: Record) -> list[Part]:
    text = as_labels(" · ".join(dict.fromkeys(_scalars(values))), record.body)
    return [Part("", "", text, "fields")] if text else []


def _scalars(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, (tuple, list, dict)):
            yield from _scalars(value.values() if isinstance(value, dict) else value)
        elif value:
            yield str(value)
