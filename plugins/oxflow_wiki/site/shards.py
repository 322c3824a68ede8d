"""Sorted tables, cut into files so that a browser fetches only the part it needs. `assets/js/shards.js` reads them.

A shard is named by its content, and one small `index.json` leads to all the tables that a page reads together. Whatever
a browser reaches from one index is therefore of one build, however long its host lets it keep files.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import accumulate
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import json

INDEX = "index.json"
_SHARD_BYTES = 48_000
_MOST_LISTED = 150
"""A longer list of shards is cut into shards itself, since the index is fetched again for every question."""
_LIST_BYTES = 3_000


class Shard(NamedTuple):
    first: str | int
    """Its lowest key."""
    data: bytes


def dataset(tables: Mapping[str, Iterable[Shard]], **facts: object) -> Iterator[tuple[str, bytes]]:
    """The names and bytes of one folder's files. `facts` go into the index: they may depend on the whole corpus."""
    listed = {}
    for table_name, shards in tables.items():
        names, depth = (yield from _named(shards)), 0
        if len(names) > _MOST_LISTED:
            names, depth = (yield from _named(table(names.items(), _LIST_BYTES))), 1
        listed[table_name] = {"depth": depth, "shards": list(names.items())}
    yield INDEX, json.encode({"tables": listed, **facts})  # Last, so that it never names a file that is yet to come.


def _named(shards: Iterable[Shard]) -> Generator[tuple[str, bytes], None, dict[str | int, str]]:
    """Yields each shard's file, and returns their names by their lowest keys."""
    names = {}
    for first, data in shards:
        names[first] = name = blake2b(data, digest_size=6).hexdigest()
        yield f"{name}.json", data
    return names


def table(rows: Iterable[tuple[Any, object]], limit: int = _SHARD_BYTES) -> Iterator[Shard]:
    """Shards of `[key, value]` pairs. The keys are all text or all whole numbers."""
    by_key = {row[0]: json.encode(row) for row in rows}
    keys = sorted(by_key, key=_as_javascript_sorts)
    dumped = [by_key[key] for key in keys]
    for run in runs(keys, map(len, dumped), limit):
        yield Shard(keys[run.start], b"[%b]" % b",".join(dumped[run]))


def runs(keys: Sequence[str | int], sizes: Iterable[int], limit: int) -> Iterator[slice]:
    """Cut sorted keys into runs whose sizes add up to `limit` at most, unless a run has only one key.

    A run that is too large is cut before the key with the lowest hash. So a change to one row moves only the
    boundaries next to it, where filling each run in turn would move all that follow.
    """
    ranks = [crc32(str(key).encode()) for key in keys]
    before = [0, *accumulate(sizes)]
    waiting = [(0, len(keys))] if keys else []
    while waiting:
        start, stop = waiting.pop()
        if before[stop] - before[start] <= limit or stop - start == 1:
            yield slice(start, stop)
        else:
            cut = ranks.index(min(ranks[start + 1 : stop]), start + 1)
            waiting += (cut, stop), (start, cut)


def _as_javascript_sorts(key: str | int) -> bytes | int:
    return key.encode("utf-16-be") if isinstance(key, str) else key
