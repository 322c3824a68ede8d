"""Dates, numbers and paths as people write them."""

from __future__ import annotations

import datetime as dt
import posixpath
import re
from itertools import takewhile

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_SPELLINGS = (
    rf"{_YEAR}[-/._年] ?(?P<month>\d\d?)[-/._月] ?(?P<day>\d\d?)",
    rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"{_DAY}(?: of)?[- /]?{_MONTH},?[- /]?{_YEAR}",
    rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
    rf"{_YEAR}[- ]{_MONTH}[- ]{_DAY}",
    rf"(?P<either>\d\d?)[-/.] ?(?P<other>\d\d?)[-/.] ?{_YEAR}",
)
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
_TIME = re.compile(r"[T ,](\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([AP]M)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?", re.I)
_NUMBER = re.compile(r"(?:[~≈$]|US\$|USD|about)? ?\$?([\d.,][\d.,_' \u00a0\u202f]{0,30}?) ?(?:\$|USD|dollars?)?", re.I)
_PLAIN_NUMBER = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?(?:e-[0-9]{1,2})?")
_DURATION = re.compile(
    r"[~≈]? ?(?:([\d.,]{1,9}) ?h(?:ours?|rs?)?)? ?(?:([\d.,]{1,9}) ?(?:m|mins?|minutes?)?\.?)?", re.I
)
_LOCATION = re.compile(r"(?::\d{1,6}(?:[-:,]\d{1,6}){0,4}|#[\w-]{1,80}|::\w{1,80})$")
_FILE = re.compile(r"[\w@.\[(][\w@./\[\]()+$,&'=~ -]{0,300}")
_LONGEST = 200


class AmbiguousError(ValueError):
    """A value has two readings, and neither is guessed."""


def parse_date(text: str) -> dt.date | None:
    """The first date in a short text; None where there is none, or it is ambiguous."""
    try:
        return read_date(text)
    except ValueError:
        return None


def read_date(text: str) -> dt.date:
    text = text[:_LONGEST]
    spellings = _SPELLINGS if re.search(_YEAR, text) else ()
    found = (re.search(rf"(?<!\d){spelling}(?!\d)", text, re.I) for spelling in spellings)
    usual = re.match(rf"{_SPELLINGS[0]}(?!\d)", text)  # Most texts start with 2026-04-20, which spares the search.
    if not (match := usual or min(filter(None, found), key=re.Match.start, default=None)):
        raise (AmbiguousError if _SHORT_YEAR.fullmatch(text) else ValueError)(text)
    if "either" in match.re.groupindex:
        month, day = sorted((int(match["either"]), int(match["other"])))
        if month != day <= 12:
            raise AmbiguousError(text)
    else:
        name = match["month"].lower()
        month, day = _MONTHS.index(name) + 1 if name in _MONTHS else int(name), int(match["day"])
    return dt.date(int(match["year"]), month, day)


def parse_time(text: str) -> dt.datetime | None:
    """The moment in UTC, where a date comes with a time of day. A time with no zone is taken as UTC."""
    time = _TIME.search(text[:_LONGEST])
    if not time or not (day := parse_date(text)):
        return None
    hour, minute, second, half, zone, zone_minutes = time.groups("")
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    offset = dt.timedelta(hours=int(zone or 0), minutes=int(zone[:1] + (zone_minutes or "0")))
    try:
        return dt.datetime.combine(day, dt.time(hours, int(minute), int(second or 0)), dt.UTC) - offset
    except ValueError:
        return None


def read_number(text: str, *, whole: bool = False) -> float:
    """`1.82`, `$1.82`, `1,82` or `1,234.50`. Where a number is `whole`, `1,234` is not ambiguous."""
    if not whole and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    match = _NUMBER.fullmatch(text.strip()[:_LONGEST])
    if not match:
        raise ValueError(text)
    digits = re.sub(r"[^\d.,]", "", match[1])
    if re.fullmatch(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*", digits):
        if whole or len(digits) > len("999,999"):
            return float(re.sub(r"\D", "", digits))
        if "," in digits:
            raise AmbiguousError(text)
    if digits.rfind(",") > digits.rfind("."):
        return float(digits.replace(".", "").replace(",", "."))
    return float(digits.replace(",", ""))


def read_minutes(text: str) -> float:
    """`45`, `45 min` or `1h 30m`."""
    match = _DURATION.fullmatch(text.strip()[:_LONGEST])
    if not match or not any(match.groups()):
        raise (AmbiguousError if re.fullmatch(r"\d\d?:\d\d", text) else ValueError)(text)
    minutes = 60 * read_number(match[1] or "0") + read_number(match[2] or "0")
    return int(minutes) if minutes.is_integer() else minutes


def clean_path(text: str) -> str | None:
    """A path from a repo's root, without `./` or a line number; None where `text` can be no such path."""
    path = text.strip()[: _LONGEST * 2].replace("\\", "/")
    if ":" in path or "#" in path:
        path = _LOCATION.sub("", path)
    if not _FILE.fullmatch(path):
        return None
    if "./" in path or "//" in path or path.endswith(("/", ".")):
        path = posixpath.normpath(path)
    return None if path.partition("/")[0] in (".", "..") else path


def shared_folders(path: str | None, other: str | None) -> int:
    """How many folders two files have in common, from the root down."""
    pairs = zip((path or "").split("/")[:-1], (other or "").split("/")[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
