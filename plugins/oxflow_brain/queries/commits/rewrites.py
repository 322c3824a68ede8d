"""Finds a recap's commits in the log, also after a rebase or a squash has given them other hashes.

A recap keeps what those leave alone: each commit's author time and subject, and the blobs that the chat ended with.
"""

from __future__ import annotations

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from oxflow_brain.model import Record
from oxflow_brain.records.values import parse_time
from oxflow_brain.support.git import LogEntry
from oxflow_brain.support.groups import grouped
from oxflow_brain.support.remotes import SHORT

BLOB = 10
"""How much of a blob's id a recap keeps."""

_EMPTY_BLOB = "e69de29bb2"
_MOST_BLOBS = 8
_TELLING_SUBJECT = 16
"""A shorter subject, such as "Fix tests", could be any commit's."""
_HASH = attrgetter("hash")
_PULL_NUMBER = re.compile(r" \(#[0-9]+\)$")

Key = TypeVar("Key")
Changes = Mapping[str, Mapping[str, str]]
"""As `read_changes` gives them."""


def log_line(entry: LogEntry, subject: str) -> str:
    """One item of a recap's `commit_log`."""
    return f"{entry.hash[:SHORT]} {dt.datetime.fromtimestamp(entry.authored, dt.UTC):%Y-%m-%dT%H:%M:%SZ} {subject}"


def final_blobs(changes: Iterable[Mapping[str, str]]) -> list[str]:
    """A recap's `blobs`, from the changes of its commits, oldest first."""
    final = {path: blob[:BLOB] for files in changes for path, blob in files.items()}
    return [blob for blob in dict.fromkeys(final.values()) if blob and blob != _EMPTY_BLOB][:_MOST_BLOBS]


def listed_by(recap: Record) -> list[LogEntry]:
    """A recap's commits, as far as the recap alone describes them."""
    lines = {line[:SHORT]: line.split(" ", 2) for line in recap.commit_log}
    entries = []
    for hash_ in stated(recap, "commits"):
        _, time, subject, *_ = *lines.get(hash_[:SHORT], [""]), "", ""
        moment = parse_time(time)
        seconds, day = (int(moment.timestamp()), moment.date()) if moment else (0, recap.date)
        author = next(iter(recap.authors), "")
        entries.append(LogEntry(hash_, (), seconds, seconds, day, day, author, "", subject))
    return entries


class Finder:
    """Looks in one repo's log. Each index is built only once a commit is missing."""

    def __init__(self, log: Sequence[LogEntry], changes: Callable[[], Changes]) -> None:
        self._log, self._changes = log, changes

    def by_hash(self, hash_: str) -> LogEntry | None:
        """By a whole hash, or by its start."""
        index = bisect_left(self._by_hash, hash_, key=_HASH)
        return next((entry for entry in self._by_hash[index : index + 1] if entry.hash.startswith(hash_)), None)

    def rebased(self, lost: LogEntry, recap: Record) -> LogEntry | None:
        """The commit of the same second that has the same subject, or else was reworded."""
        twins = self._by_time.get(lost.authored, [])
        if same := [entry for entry in twins if entry.subject == lost.subject]:
            return same[-1]
        return twins[0] if len(twins) == 1 and self._shares_a_file(twins[0], recap) else None

    def squashed(self, lost: LogEntry, recap: Record) -> LogEntry | None:
        """The first later commit that quotes its hash or its subject, as git and the hosts do when they squash."""
        for line in (f"commit {lost.hash}", lost.subject):
            for entry in _from(self._by_line.get(line, []), lost.authored) if line else ():
                shares = self._shares_a_file(entry, recap)
                if shares or (shares is None and len(line) >= _TELLING_SUBJECT):
                    return entry
        return None

    def with_content(self, blobs: Iterable[str], since: int, recap: Record) -> list[LogEntry]:
        """The first commits that gave a file the content that the chat left in it, whatever their message says."""
        candidates = (_from(self._by_blob.get((path, blob), []), since) for blob in blobs for path in recap.files)
        return list({later[0].hash: later[0] for later in candidates if later}.values())

    def _shares_a_file(self, entry: LogEntry, recap: Record) -> bool | None:
        """None where it is not known."""
        files = self._changes().get(entry.hash)
        return any(path in files for path in recap.files) if files and recap.files else None

    @cached_property
    def _by_hash(self) -> list[LogEntry]:
        return sorted(self._log, key=_HASH)

    @cached_property
    def _by_time(self) -> Mapping[int, list[LogEntry]]:
        return self._index(lambda entry: [entry.authored])

    @cached_property
    def _by_line(self) -> Mapping[str, list[LogEntry]]:
        def lines(entry: LogEntry) -> list[str]:
            subject, *body = entry.message.split("\n")
            return [_PULL_NUMBER.sub("", subject), *(line.strip().removeprefix("* ") for line in body if line)]

        return self._index(lines)

    @cached_property
    def _by_blob(self) -> Mapping[tuple[str, str], list[LogEntry]]:
        changes = self._changes()
        return self._index(lambda entry: [(path, blob[:BLOB]) for path, blob in changes.get(entry.hash, {}).items()])

    def _index(self, keys: Callable[[LogEntry], Iterable[Key]]) -> Mapping[Key, list[LogEntry]]:
        # Within one second, a parent stays before its children.
        oldest_first = sorted(self._log, key=attrgetter("committed"), reverse=True)[::-1]
        return grouped((key, entry) for entry in oldest_first for key in keys(entry))


def _from(entries: list[LogEntry], seconds: int) -> list[LogEntry]:
    """The first few of `entries`, which are oldest first, that were committed no earlier than a moment."""
    first = bisect_left(entries, seconds, key=lambda entry: entry.committed)
    return entries[first : first + 20]


def stated(recap: Record, field: str) -> list[str]:
    value = recap.meta.get(field)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
