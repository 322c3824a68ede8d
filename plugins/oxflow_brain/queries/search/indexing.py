"""Makes a brain's two indexes, of its records and of its chats, from entries that each depend on one file alone."""

from __future__ import annotations

import datetime as dt
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import log2
from typing import NamedTuple

from msgspec import json

from oxflow_brain.brain import Brain, id_order, successors, time_order
from oxflow_brain.markdown import shorten
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.cards import Card, card_of
from oxflow_brain.queries.commits import Commits
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.queries.search.index import (
    DIGITS,
    IN_HEADING,
    IN_SUMMARY,
    K1,
    MOST_COUNTED,
    Entry,
    Index,
    Part,
    Ref,
    Table,
    text_of,
)
from oxflow_brain.queries.search.query import id_name, lower, person_name, plain_name
from oxflow_brain.queries.search.words import Words, pair_hashes
from oxflow_brain.reading.mirrors import read_messages
from oxflow_brain.records.passages import Passage, Sort, passages_of
from oxflow_brain.records.people import other_names
from oxflow_brain.settings import Settings
from oxflow_brain.support.fingerprint import file_digest
from oxflow_brain.support.groups import grouped

_CHATS_SHARE = 0.25
_B = 0.75
_STEPS_TO_DOUBLE = 3


def records_index(brain: Brain, commits: Commits | None = None) -> Index:
    """With `commits`, a hash is one more id of its records."""
    # A story, an epic or a decision in a one-file log is no whole file, so it has no place in the cache.
    records = brain.records.values()
    files = {r.source: r for r in records if r.source and not r.section_line and r.kind not in (Kind.EPIC, Kind.STORY)}
    made = [*brain.cache.map(entries_of, files).values()]
    made += [entries_of(record) for record in records if files.get(record.source or "") is not record]
    return _index(brain, [each for entries in made for each in entries], commits)


def chats_index(brain: Brain) -> Index:
    """The newest chats, as far as their index fits in its share of the site's size budget."""
    recaps = sorted(brain.of_kind(Kind.SESSION), key=time_order, reverse=True)
    mirrors = {recap.chat: (recap, file_digest(brain.root / recap.chat)) for recap in recaps if recap.chat}
    room, kept = brain.settings.site.max_mb * 1e6 * _CHATS_SHARE, []
    for chat in brain.cache.map(_chat_entry, mirrors, brain.settings).values():
        # About the most bytes that it adds to a site: its text, its pairs, and its terms if all are new.
        terms = sum(listed.count(" ") + 1 for listed in chat.by_weight.values())
        if (size := len(chat.entry.packed_parts) + 2 * len(chat.pairs) + 60 * terms) <= room:
            room -= size
            kept.append(chat)
    return _index(brain, kept, None)


def choices() -> dict[str, dict[str, str]]:
    kinds = {plain_name(name): k.value for k in Kind for name in (k, k.spec.one, k.spec.many, *k.spec.aliases)}
    statuses = {status.value: status.value for status in Status} | {"in-review": "review", "no-status": "unknown"}
    return {"kind": kinds, "status": statuses, "in": {"chat": "chats", "chats": "chats"}}


def _index(brain: Brain, counted: Sequence[_Counted], commits: Commits | None) -> Index:
    by_ref = _by_ref(brain, counted)
    entries = {ref: each.entry for ref, each in by_ref.items()}
    lengths = [2 ** (DIGITS.index(ref[-1]) / _STEPS_TO_DOUBLE) for ref in entries]
    average = sum(lengths) / max(len(lengths), 1)
    damping = {ref[-1]: round(K1 * (1 - _B + _B * n / average), 2) for ref, n in zip(entries, lengths, strict=True)}
    tables = _terms(by_ref), _pairs(by_ref), _facets(brain, entries, commits)
    has_chats = any(record.chat for record in brain.records.values())
    return Index(entries, *tables, damping, _replaced(brain, entries), choices(), has_chats)


def _by_ref(brain: Brain, counted: Sequence[_Counted]) -> dict[Ref, _Counted]:
    """They are numbered from the oldest, so that the next recap renames no other."""

    def newest_first(each: _Counted) -> tuple[object, ...]:
        record = brain.records[each.entry.record.key]
        started = record.started.timestamp() if record.started else 0
        return -(each.entry.date or dt.date.min).toordinal(), record.kind, -started, id_order(record), each.entry.anchor

    width = max(2, (len(counted).bit_length() + 5) // 6)
    numbers = map("".join, product(DIGITS[::-1], repeat=width))
    numbered = zip(numbers, sorted(counted, key=newest_first, reverse=True), strict=False)
    return {number + DIGITS[min(round(_STEPS_TO_DOUBLE * log2(c.length + 1)), 63)]: c for number, c in numbered}


def _terms(by_ref: Mapping[Ref, _Counted]) -> Table:
    holders: dict[int, dict[str, list[Ref]]] = defaultdict(lambda: defaultdict(list))
    for ref, each in by_ref.items():
        for weight, terms in each.by_weight.items():
            by_term = holders[weight]
            for term in terms.split(" "):
                by_term[term].append(ref)
    lines = grouped((term, f"{w} {' '.join(refs)}") for w in sorted(holders) for term, refs in holders.pop(w).items())
    vocabulary = sorted(lines)
    return Table(vocabulary, ["\n".join(lines.pop(term)) for term in vocabulary])


def _pairs(by_ref: Mapping[Ref, _Counted]) -> list[bytes]:
    halves = [f" {first}{second}".encode() for first in DIGITS for second in DIGITS]
    buckets = [bytearray() for _ in halves]
    for ref, each in by_ref.items():
        name = ref.encode()
        for pair in memoryview(each.pairs).cast("I"):
            buckets[pair >> 12] += halves[pair & 4095] + name
    return list(map(bytes, buckets))


def _replaced(brain: Brain, entries: Mapping[Ref, Entry]) -> dict[Ref, list[Ref]]:
    in_force = set(brain.decisions_in_force())
    decisions = {brain.records[e.record.key]: ref for ref, e in entries.items() if e.record.kind == Kind.DECISION}
    lines = {ref: in_force.intersection(successors(brain, old)) for old, ref in decisions.items()}
    return {ref: sorted(decisions[new] for new in line) for ref, line in lines.items() if line}


def _facets(brain: Brain, entries: Mapping[Ref, Entry], commits: Commits | None) -> Table:
    holders, people = defaultdict(list), _names_of_people(brain)
    for ref, entry in entries.items():
        record = brain.records[entry.record.key]
        facets = {f"author:{n}" for author in entry.authors for n in people.get(author) or [person_name(author)]}
        facets.update(_facets_of(brain, record, entry))
        if not entry.anchor:
            facets.update(f"id:{id_name(lower(name))}" for name in _ids(record, commits))
        for facet in facets:
            holders[facet].append(ref)
    keys = sorted(holders)
    return Table(keys, [" ".join(holders[key]) for key in keys])


def _facets_of(brain: Brain, record: Record, entry: Entry) -> Iterator[str]:
    """The exact values that filters ask for."""
    facts = {"date": entry.date, "in": entry.is_chat and "chats", "kind": record.kind, "status": record.status}
    yield from (f"{name}:{value}" for name, value in facts.items() if value)
    paths = [path for path in (*record.files, *record.cited) if not entry.anchor or path in entry.text]
    for name, values in (("branch", record.branches), ("file", paths), ("repo", [record.repo]), ("tag", entry.tags)):
        yield from (f"{name}:{lower(value)}" for value in values if value)
    # `story:8.2` and `epic:8` find that story or epic, an epic's stories, and all that is behind them.
    is_planned = record.kind in (Kind.EPIC, Kind.STORY)
    for item in [record, *brain.targets(record, Relation.PART_OF)] if is_planned else plan_items(brain, record):
        yield f"{item.kind}:{id_name(lower(item.id))}"


def _ids(record: Record, commits: Commits | None) -> list[str]:
    """The names that lead to a record's own page."""
    label = record.label
    names = [record.id, record.source, label, label and record.key, record.meta.get("session_id")]
    # The label of a further repo's review also has that repo's name.
    names += [f"pr{record.meta.get('pr_number')}"] if record.kind is Kind.REVIEW and label else []
    return [name for name in (*names, *(commits.short_hashes(record) if commits else ())) if isinstance(name, str)]


def _names_of_people(brain: Brain) -> dict[str, set[str]]:
    """Each handle with the person's full name, first name and aliases. Another person's handle stays theirs alone."""
    people = brain.of_kind(Kind.DEV)
    handles = {person_name(person.id) for person in people}
    aliases = {person_name(handle): names for handle, names in brain.settings.aliases.items()}

    def names(person: Record) -> set[str]:
        handle = person_name(person.id)
        given = (person.title, person.title.partition(" ")[0], *other_names(person), *aliases.get(handle, ()))
        return set(map(person_name, given)) - handles | {handle}

    return {person.id: names(person) for person in people}


class _Counted(NamedTuple):
    entry: Entry
    length: int
    by_weight: dict[int, str]
    """The terms of each weight, with spaces between them."""
    pairs: bytes
    """An array with the hash of every two words that follow each other, which tells where a phrase may be."""


def entries_of(record: Record) -> list[_Counted]:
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


def _memory_entry(record: Record, card: Card, passage: Passage) -> _Counted:
    title, tags = passage.heading, passage.tags + record.tags
    parts = [Part(passage.anchor, "", passage.text, passage.sort.value), *_frontmatter((passage.authors, tags), record)]
    facts = passage.date, passage.authors, tags, passage.anchor
    return _counted(Entry(card, title, title, shorten(passage.text), *facts, json.encode(parts)), text_of(parts))


def _chat_entry(mirror: tuple[Record, str], settings: Settings) -> _Counted:
    """Takes a recap and its mirror's digest, which shows the cache a change. All mirrors may not fit in memory."""
    recap, _ = mirror
    parts = [Part(*message) for message in read_messages(recap.chat or "", settings)]
    entry = Entry(card_of(recap), recap.title, "", "", recap.date, recap.authors, recap.tags, "", json.encode(parts))
    return _counted(entry, text_of(parts, with_headings=False))


def _counted(entry: Entry, text: str) -> _Counted:
    in_heading, in_text = Words(entry.heading), Words(text)
    weights = Counter(in_text.found_by)
    if max(weights.values(), default=0) > MOST_COUNTED:
        weights = Counter({term: min(times, MOST_COUNTED) for term, times in weights.items()})
    for flag, words in ((IN_SUMMARY, Words(entry.summary)), (IN_HEADING, in_heading)):
        for term in set(words.found_by):
            weights[term] = weights.get(term, 0) + flag
    by_weight = grouped(zip(weights.values(), weights, strict=True))
    pairs = array("I", {*pair_hashes(in_heading.in_order), *pair_hashes(in_text.in_order)}).tobytes()
    return _Counted(entry, in_text.length, {w: b" ".join(terms).decode() for w, terms in by_weight.items()}, pairs)


def _frontmatter(values: Iterable[object], record: Record) -> list[Part]:
    text = as_labels(" · ".join(dict.fromkeys(_scalars(values))), record.body)
    return [Part("", "", text, "fields")] if text else []


def _scalars(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, (tuple, list, dict)):
            yield from _scalars(value.values() if isinstance(value, dict) else value)
        elif value:
            yield str(value)
