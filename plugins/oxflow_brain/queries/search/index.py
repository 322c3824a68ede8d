"""Which entries hold each term, pair of words and facet, as plain data that can be saved whole."""

from __future__ import annotations

import datetime as dt
import string
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct, json

from oxflow_brain.queries.cards import Card

Ref = str
"""Names an entry, in `DIGITS`. Refs sort newest first. The last digit is the text's length on a coarse scale."""

DIGITS = "".join(sorted(string.digits + string.ascii_letters + "-_"))
MOST_COUNTED, IN_SUMMARY, IN_HEADING = 31, 32, 64
"""A term's weight in an entry is how often the text holds it, up to `MOST_COUNTED`, plus each flag that applies."""
K1 = 1.2
"""BM25's usual constant, which is lunr's too."""


class Span(NamedTuple):
    """A range of facets (strings such as `author:ada`) in sorted order, from `low` up to but not including `high`."""

    low: str
    high: str


class Part(Struct, frozen=True, array_like=True):
    """A passage of a record, or a message of a chat with its speaker as the heading."""

    anchor: str
    heading: str
    text: str
    sort: str = "section"
    done: bool | None = None


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """What a search can find: a record, one dated entry of a memory file, or a recap's full chat."""

    record: Card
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

    @property
    def parts(self) -> list[Part]:
        return json.decode(self.packed_parts, type=list[Part])

    @property
    def is_chat(self) -> bool:
        return not self.heading

    def own_fields(self, url: str) -> dict[str, object]:
        """The fields that an entry of a memory file has in place of its record's, whose page is at `url`."""
        if not self.anchor:
            return {"url": url}
        facts = {"summary": self.summary or None, "date": self.date and str(self.date), "authors": list(self.authors)}
        return {"title": self.title, "url": f"{url}#{quote(self.anchor)}", **facts}

    @property
    def text(self) -> str:
        return text_of(self.parts, with_headings=not self.is_chat)


def text_of(parts: Sequence[Part], *, with_headings: bool = True) -> str:
    """Passages that share a heading have it once."""
    is_new = (with_headings and (not n or part.anchor != parts[n - 1].anchor) for n, part in enumerate(parts))
    return "\n".join(f"{p.heading}\n{p.text}" if new else p.text for p, new in zip(parts, is_new, strict=True))


class Table(Struct, frozen=True):
    """Rows by sorted keys. Two lists load far quicker than a dict, and can be searched for a range."""

    keys: list[str]
    rows: list[str]

    def between(self, low: str, high: str) -> slice:
        return slice(bisect_left(self.keys, low), bisect_left(self.keys, high))

    def get(self, key: str) -> str:
        """Empty if there is no such row."""
        return "".join(self.rows[self.between(key, key + "\0")])

    def starting_with(self, prefix: str) -> list[str]:
        return self.keys[self.between(prefix, prefix + "\U0010ffff")]


class Index(Struct, frozen=True):
    entries: dict[Ref, Entry]
    terms: Table
    """A row has a line for each weight: the weight, and then the refs of the entries in which the term has it."""
    pairs: list[bytes]
    """By the first half of a pair's hash: for each entry that has the pair, the second half and then the ref."""
    facets: Table
    """The refs of the entries that have each value, under keys such as `author:ada`."""
    damping: dict[str, float]
    """BM25's allowance for a text's length, by the last digit of its ref."""
    replaced: dict[Ref, list[Ref]]
    """For each decision that has been replaced, the decisions in force that took its place."""
    choices: dict[str, dict[str, str]]
    """For each filter that has a fixed set of values, the value that each name stands for."""
    has_chats: bool

    def weights(self, term: str) -> dict[Ref, int]:
        found: dict[Ref, int] = {}
        for weight, *refs in map(str.split, self.terms.get(term).splitlines()):
            found.update(dict.fromkeys(refs, int(weight)))
        return found

    def with_pair(self, pair: int) -> set[Ref]:
        """The entries that have this hash of two words."""
        rest = DIGITS[pair >> 6 & 63] + DIGITS[pair & 63]
        return {item[2:] for item in self.pairs[pair >> 12].decode().split() if item.startswith(rest)}

    def having(self, spans: Iterable[Span]) -> set[Ref]:
        return {ref for span in spans for row in self.facets.rows[self.facets.between(*span)] for ref in row.split()}
