"""The snapshot's part for `recall`: which entries of the search index each file of the code leads to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from oxflow_brain.queries.search.index import Entry, Index, Ref, Table
from oxflow_brain.support.text import spellings

_MOST_CHARS = 10_000
REASONS = {
    "touched": "Its chat or pull request touched {}",
    "names": "Names {}",
    "recorded": "Recorded or validated by work on {}",
    "commit": "Cited or added by commits to {}",
}


class Lead(NamedTuple):
    weight: float
    reason: str


class Leads(Struct, frozen=True):
    by_path: Table
    """Under each of a path's `spellings`, a line for each lead: the ref, its weight, and a key of `REASONS`."""
    quotable: set[Ref]
    """The entries that have a passage worth telling."""
    in_use: dict[Ref, float]
    """From 0 to 1: how much the latest commits cite each decision."""

    def of(self, files: Iterable[str]) -> dict[Ref, Lead]:
        """The weights add up, and the heaviest gives the reason."""
        rows = ((path, row) for path in files for key in spellings(path) for row in self._rows(key))
        lines = [(path, *line.split(" ")) for path, row in rows for line in row.split("\n")]
        found: dict[Ref, Lead] = {}
        for path, ref, weight, how in sorted(lines, key=lambda line: -float(line[2])):
            known = found.get(ref, Lead(0, REASONS[how].format(path)))
            found[ref] = known._replace(weight=known.weight + float(weight))
        return found

    def take_paths(self, text: str) -> tuple[str, list[str]]:
        """The start of a prompt with bare names for its paths, whose folders would match much else, and the paths."""
        text, paths = text[:_MOST_CHARS], []
        for word in dict.fromkeys(re.findall(r"[\w@./-]+", text)):
            if re.search(r"[./]", path := word.strip("@./")) and any(map(self._rows, spellings(path))):
                text = text.replace(word, posixpath.splitext(posixpath.basename(path))[0])
                paths.append(path)
        return text, paths

    def _rows(self, key: str) -> list[str]:
        return self.by_path.rows[self.by_path.between(key, key + "\0")]


class _PackedIndex(Index, frozen=True):
    entries: dict[Ref, Raw]  # type: ignore[assignment]
    pairs: Raw  # type: ignore[assignment]
    facets: Raw  # type: ignore[assignment]


class _Entries(dict[Ref, Any]):
    def __getitem__(self, ref: Ref) -> Entry:
        if isinstance(found := super().__getitem__(ref), Raw):
            self[ref] = msgpack.decode(found, type=Entry)
        return super().__getitem__(ref)  # type: ignore[no-any-return]


def lazy_index(data: memoryview) -> Index:
    """A saved index with no more decoded than `recall` asks for: the terms, and a few dozen of the entries."""
    packed = msgpack.decode(data, type=_PackedIndex)
    return replace(packed, entries=_Entries(packed.entries))
