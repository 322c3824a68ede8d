"""What recaps and reviews have left to do.

A follow-up ends when its box is ticked, or when a later record lists it with a ticked box. So a recap can close one
without editing a teammate's file.
"""

import datetime as dt
import re
from collections.abc import Iterable

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import WORK, Record
from oxflow_brain.reading.code_repos import this_repo

STALE_AFTER = dt.timedelta(days=30)

_LATEST = 12
_WORD = re.compile(r"[^\W_]+")


def open_follow_ups(records: Iterable[Record]) -> list[tuple[str, Record]]:
    """Each open follow-up once, with the latest record that lists it, newest first."""
    listed: dict[tuple[str, ...], tuple[str, Record]] = {}
    ticked_on: dict[tuple[str, ...], dt.date] = {}
    for record in sorted(records, key=time_order):
        for text, is_done, _ in record.follow_ups:
            listed.pop(key := tuple(_WORD.findall(text.casefold())), None)
            # The order of one day's records is often unknown, so a tick holds for all of its day.
            if is_done:
                ticked_on[key] = record.date or dt.date.min
            elif ticked_on.get(key) != (record.date or dt.date.min):
                listed[key] = text, record
    return sorted(listed.values(), key=lambda found: time_order(found[1]), reverse=True)


def open_before(brain: Brain, session_id: str, day: dt.date, branch: str | None) -> list[str]:
    """What a chat, begun on `day`, could have closed: those of its branch, then those of the team's latest recaps."""
    repo = this_repo(brain.settings)
    work = (record for kind in WORK for record in brain.of_kind(kind) if record.belongs_to(repo))
    earlier = sorted(
        (r for r in work if (r.date or day) <= day and r.meta.get("session_id") != session_id), key=time_order
    )
    near = {*earlier[-_LATEST:], *(record for record in earlier if branch in record.branches)}
    found = sorted(open_follow_ups(earlier), key=lambda pair: branch not in pair[1].branches)
    return [text for text, record in found if record in near and not is_stale(record, earlier[-1].date)]


def is_stale(record: Record, today: dt.date | None) -> bool:
    """Whether a record's follow-ups are too old to be likely to hold. `today` is the day of the latest activity."""
    return bool(record.date and today and today - record.date > STALE_AFTER)
