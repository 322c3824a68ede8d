"""Finds the dates that lie after all that has happened in a repo, which are typing slips."""

from __future__ import annotations

import datetime as dt
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from oxflow_brain.findings import Code, Finding
from oxflow_brain.kinds import Trait, having
from oxflow_brain.model import EVENTS, Kind, Record
from oxflow_brain.reading.history import History
from oxflow_brain.reading.source import Source
from oxflow_brain.records.draft import DATE_FIELDS
from oxflow_brain.records.plan.files import is_tracker
from oxflow_brain.records.plan.reader import COMPLETED, STARTED, Plan
from oxflow_brain.records.values import parse_date
from oxflow_brain.support.git import ask_git, log

_TIME_ZONES = dt.timedelta(days=1)
# Most of a year, as when the year is wrong. A log of decisions alone may well rest for several.
_GAP_IN_A_DIARY, _GAP_IN_A_LOG = dt.timedelta(days=300), dt.timedelta(days=3650)
_MOST_SLIPS = 3
_Dated = tuple[str, dt.date]
"""A file, and a date that it states."""


def correct_future_dates(
    records: list[Record], plan: Plan, history: History, sources: Mapping[str, Source]
) -> tuple[list[Record], Plan, list[Finding]]:
    """The records and the plan without such dates, and a finding for each. Git's date stands in, where there is one.

    There is no clock to go by, and one typing slip would otherwise become "today".
    """
    dated = {record: days for record in records if (days := set(_stated(record)))}
    tracker = min(filter(is_tracker, plan.paths), default="")
    updated = {(tracker, plan.updated)} if plan.updated else set()
    diary = having(Trait.DIARY)
    gap = _GAP_IN_A_DIARY if any(record.kind in diary for record in dated) else _GAP_IN_A_LOG
    future = _in_the_future(updated.union(*dated.values()), history, gap)
    corrected = [_without(r, future, history) if future & dated.get(r, set()) else r for r in records]
    findings = [_finding(path, day, sources[path]) for path, day in future]
    return corrected, replace(plan, updated=None) if future & updated else plan, findings


def _stated(record: Record) -> Iterator[_Dated]:
    """The dates that say when something happened. A document may well be about a day to come."""
    if record.source and (record.kind in EVENTS or record.kind is Kind.STORY):
        keys = (*STARTED, *COMPLETED) if record.kind is Kind.STORY else ()
        days = [record.date, *(parse_date(str(record.meta[key])) for key in keys if key in record.meta)]
        yield from ((record.source, day) for day in days if day)


def _in_the_future(dated: set[_Dated], history: History, gap: dt.timedelta) -> set[_Dated]:
    """A committed file cannot tell of a day after the last commit. Any other can only stand out from the rest."""
    authored = max((changes[0].date for changes in history.by_path.values()), default=dt.date.min)
    later = {pair for pair in dated if pair[1] - authored > _TIME_ZONES}
    if not later:
        return set()
    future, known = set[_Dated](), set[dt.date]()
    tips = (entry for root, head in history.heads.items() for entry in log(root, "-1", head, "--"))
    if last := max((tip.committed_day for tip in tips if tip.committed_day), default=None):
        known, later = {last}, {pair for pair in later if pair[1] - last > _TIME_ZONES}
        diffs = (ask_git(root, "diff", "--name-only", "--relative", "-z", "HEAD") for root in history.heads if later)
        edited = [path for listed in diffs for path in (listed or "").split("\0")]
        committed = {*history.by_path, *history.inherited}.difference(edited)
        # Where half the dates are later, it is the commit's own date that is wrong.
        future = {pair for pair in later if pair[0] in committed} if 2 * len(later) < len(dated) else set()
    outliers = _outliers(sorted(known | {day for _, day in dated - future}), gap)
    return future | {pair for pair in later if pair[1] in outliers}


def _outliers(days: Sequence[dt.date], gap: dt.timedelta) -> Collection[dt.date]:
    """The last few days, if they follow a silence that is long, and much longer than any before it."""
    gaps = [later - earlier for earlier, later in pairwise(days)]
    for first in range(max(len(days) - _MOST_SLIPS, (len(days) + 1) // 2), len(days)):
        if gaps[first - 1] > max([gap, *(3 * other for other in gaps[: first - 1])]):
            return days[first:]
    return ()


def _without(record: Record, future: set[_Dated], history: History) -> Record:
    path = record.source or ""
    wrong = [key for key in (*STARTED, *COMPLETED) if (path, parse_date(str(record.meta.get(key)))) in future]
    record = replace(record, meta={key: value for key, value in record.meta.items() if key not in wrong})
    return replace(record, date=history.added(path), started=None) if (path, record.date) in future else record


def _finding(path: str, day: dt.date, source: Source) -> Finding:
    keys = [key for key in (*DATE_FIELDS, *STARTED, *COMPLETED) if parse_date(source.value(key) or "") == day]
    line = source.line_of(*keys) if keys else source.body.line_of(day.isoformat(), missing=1)
    cause = f"The date {day} is later than anything that has happened in this repo, so it is not used."
    return Code.FUTURE_DATE.at(path, line, cause, "Correct it, or commit the file on or after that day.")
