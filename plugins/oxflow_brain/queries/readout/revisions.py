"""When each record reached the branch, and what it said from then on."""

from __future__ import annotations

import datetime as dt
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oxflow_brain.brain import Brain
from oxflow_brain.model import Record
from oxflow_brain.reading.source import Source
from oxflow_brain.records.classify import Classification
from oxflow_brain.records.past.periods import period_of
from oxflow_brain.records.readers import read_draft
from oxflow_brain.support.groups import grouped

UNCOMMITTED = dt.date.max
"""The day of an edit that is not committed yet. It belongs to the current sprint."""
_MOST_IN_A_DAY = 7
"""A project may well open with a handful of decisions."""


class Revisions:
    def __init__(self, brain: Brain) -> None:
        self._brain, mainline = brain, brain.past.mainline
        self._first_days = {version.root: version.day for version in reversed(mainline)}
        self.last_day = mainline[-1].day if mainline else None
        self._by_path = grouped((path, (v.day, blob)) for v in mainline for path, blob in v.blobs.items() if blob)
        self._origins = {path: move.origin for (_, path), move in brain.history.moves.items()}

    def is_committed(self, record: Record) -> bool:
        return record.source in self._by_path

    def day_of(self, record: Record, stated: dt.date | None = None) -> dt.date | None:
        """The day on which a record counts: its own date, unless that sprint had ended by the time it arrived.

        One whose sprint is older than the history was imported, and no read-out of that sprint was ever shown.
        """
        day, versions = stated or record.date, self._versions(record)
        first_day = self._first_days.get(self._brain.history.home_of(record.source or ""))
        if not day or not versions or not first_day or not self.last_day:
            return day
        arrived = versions[0][0]
        if day > self.last_day and day != record.date:
            return arrived  # A mistyped date.
        if arrived <= day or arrived == first_day:
            return day
        return arrived if first_day <= period_of(day, self._brain.settings.sprint).end < arrived else day

    def read(self, records: Sequence[Record]) -> dict[Record, list[tuple[dt.date, Record]]]:
        """Each record's versions, oldest first, with the days from which they count. The last is the record itself.

        An old version's text may be private by now, so none of it may be shown.
        """
        sharing = Counter(record.source for record in records)
        old = {record: self._versions(record) if sharing[record.source] == 1 else [] for record in records}
        newest = {r: v.pop()[0] if self._holds(r, v[-1][1]) else UNCOMMITTED for r, v in old.items() if v}
        wanted = [(record, day, blob) for record, versions in old.items() for day, blob in versions]
        texts = zip(wanted, self._brain.past.read([(r.source or "", blob) for r, _, blob in wanted]), strict=True)
        past = grouped((record, (day, _as_record(source, record))) for (record, day, _), source in texts if source)
        found = {}
        for record in records:
            versions = [*past.get(record, ()), (newest.get(record, UNCOMMITTED), record)]
            first = self.day_of(record, versions[0][1].date) or UNCOMMITTED
            later = [(max(day, first), version) for day, version in versions[1:]]
            found[record] = [(first, versions[0][1]), *later]
        return found

    def imported(self, records: Iterable[Record]) -> set[Record]:
        """Those that state no date and came with a repo's first commit. So many were not all written on that day."""
        files = {record.source: record for record in records if record.source and not record.section_line}
        home_of = self._brain.history.home_of
        first = [path for path, r in files.items() if r.date and r.date == self._first_days.get(home_of(path))]
        sources = self.first_versions(first) if len(first) > _MOST_IN_A_DAY else {}
        return {files[path] for path, source in sources.items() if not _as_record(source, files[path]).date}

    def first_versions(self, paths: Iterable[str]) -> dict[str, Source]:
        """Some files as they were first committed. Their text may be private by now, so none of it may be shown."""
        origins = {path: [*self._names(path)][-1] for path in paths}
        first = {path: (name, self._by_path[name][0][1]) for path, name in origins.items() if name in self._by_path}
        sources = zip(first, self._brain.past.read([*first.values()]), strict=True)
        return {path: replace(source, path=path) for path, source in sources if source}

    def _versions(self, record: Record) -> list[tuple[dt.date, str]]:
        """Its blob at the end of each day that changed it, under any of its names."""
        paths = list(self._names(record.source or ""))[::-1]
        return sorted({day: blob for path in paths for day, blob in self._by_path.get(path, ())}.items())

    def _names(self, path: str) -> Iterator[str]:
        seen = {""}
        while path not in seen:
            yield path
            seen.add(path)
            path = self._origins.get(path, "")

    def _holds(self, record: Record, blob: str) -> bool:
        """Whether the record's file is that blob. It saves asking git for most records, which have one version."""
        try:
            data = self._brain.settings.file(record.source or "").read_bytes()
        except OSError:
            return False
        digest = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
        return digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == blob


def _as_record(old: Source, record: Record) -> Record:
    return read_draft(Classification(record.kind, record.id), old).record
