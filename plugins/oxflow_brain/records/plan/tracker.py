"""Reads `sprint-status.yaml`, line by line, because one tracker in five is not valid YAML."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from oxflow_brain.findings import Code, Finding
from oxflow_brain.model import Kind, Status
from oxflow_brain.reading.rules import LimitError
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.yaml_text import BadYamlError, parse_yaml
from oxflow_brain.records.header import Field
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import PlanEntry, PlanReading, Rank
from oxflow_brain.records.statuses import is_bare_status, parse_status
from oxflow_brain.records.values import parse_date

_TABLE = re.compile(r"^[ \t]*[\"']?development[_ -]status[\"']?[ \t]*:", re.I | re.M)
_OWN_TABLES = re.compile(r"^(?:epics|stories):", re.I | re.M)
_UPDATED = re.compile(r"^last[_-]updated:(.*)", re.I | re.M)
_PROJECT = re.compile(r"""^project(?:_name)?: *["']?(\w[^"'#\n]{0,80})""", re.M)
_COMMENT = re.compile(r"(?:^|\s)#")
_EPIC_COMMENT = re.compile(rf"^[ \t]*#+ ?{names.EPIC}[ -](\d[\w.]{{0,8}})(?: ?:| [-–—]) (.{{1,200}})", re.I | re.M)
_SIZE = re.compile(r" \((?:P\d|[^()]{0,40}\d (?:stories|story|points|pts)\b).*", re.I)
_NAMED_EPIC = re.compile(
    r"(?:(?P<before>[a-z]{1,12})[-_]epic[-_]?(?P<number>\d{1,3})|epic[-_](?P<name>[a-z]\w{0,20}))(?![a-z0-9])", re.I
)
_ANY_STATUS = re.compile(r": *\W?(?:done|backlog|in-progress|review)\b")
_NO_COLON = re.compile(r"[-\s]*(\S*\d\S*)\s+(?:[=-] )?(\S.*)")
_MOST_UNREAD = 100
_FLOW = re.compile(r"[{},]")


class _Subject(NamedTuple):
    kind: Kind
    id: str
    slug: str


def read_tracker(source: Source) -> PlanReading:
    entries: list[PlanEntry] = []
    text = source.text
    comments = {names.to_id(id_): _SIZE.sub("", title).strip() for id_, title in reversed(_EPIC_COMMENT.findall(text))}
    tables = [usual] if (usual := _TABLE.search(text)) else list(islice(_OWN_TABLES.finditer(text), 2))
    rows = [row for table in tables for row in _rows(text, table)]
    unread: list[int] = []
    inside = -1
    for index, (line, indent, key, value) in enumerate(rows):
        subject = _subject(key)
        if subject and names.is_named(subject.id):
            subject = _confirmed(subject, value, _subject(rows[index + 1][2]) if index + 1 < len(rows) else None)
        if subject:
            fields = {"status": Field(value, line)} if value else _nested(rows, index)
            title = fields.get("title") or fields.get("name")
            name = title.text if title else comments.get(subject.id) if subject.kind is Kind.EPIC else None
            entries.append(_entry(source.path, line, subject, name, fields.get("status")))
            inside = -1 if value else indent
        elif not 0 <= inside <= indent - (key != "status") and _is_work(key, value):
            unread.append(line)
    return PlanReading(tuple(entries), tuple(_findings(source, unread, bool(tables))))


def _confirmed(subject: _Subject, value: str, below: _Subject | None) -> _Subject | None:
    """A named key needs a status. An epic takes the id that its stories use: `extra-epic-1` above `x1-1` is `x1`."""
    if value and not parse_status(value):
        return None
    if subject.kind is Kind.STORY or not below or below.kind is Kind.EPIC or not names.is_named(below.id):
        is_two_words = subject.kind is Kind.EPIC and subject.slug and subject.id.isalpha()  # `epic-tech-debt`
        return subject._replace(slug=subject.id + subject.slug) if is_two_words else subject
    parent = below.id.rpartition(".")[0]
    if names.to_id(subject.id + subject.slug) == parent:
        return _Subject(Kind.EPIC, parent, "")
    slug = subject.slug if parent.startswith(subject.id) else f"{subject.id} {subject.slug}"
    return _Subject(Kind.EPIC, parent, slug)


def _is_work(key: str, value: str) -> bool:
    """Whether a line that names no epic or story seems to give the status of some work. A retrospective is none."""
    if key in ("", "status") or names.says_notes(key) or names.is_only_notes(re.sub(r"^epic[-_]", "", key)):
        return False
    return parse_status(value) is not None or bool(value and names.named_story(key))


def _findings(source: Source, unread: list[int], has_table: bool) -> Iterator[Finding]:
    if names.is_archived(source.path):
        return
    fix = "Write it as `1-2-slug: done` or `epic-1: done`, under `development_status:`."
    if not has_table and _ANY_STATUS.search(source.text):
        yield Code.UNREAD_STATUS.at(source.path, 1, "The tracker has no `development_status`, so it is not read.", fix)
    for line in unread[:_MOST_UNREAD]:
        yield Code.UNREAD_STATUS.at(source.path, line, "This line names no epic or story, so it is not counted.", fix)


def project_of(source: Source) -> str | None:
    return match[1].strip() if (match := _PROJECT.search(source.text)) else None


def last_updated(source: Source) -> dt.date | None:
    return parse_date(match[1].strip()) if (match := _UPDATED.search(source.text)) else None


def check_tracker(source: Source) -> Iterator[Finding]:
    try:
        parse_yaml(source.text)
    except BadYamlError as error:
        cause = f"The tracker is not valid YAML: {error.problem}. Its statuses were read line by line."
        yield Code.BROKEN_PLAN.at(source.path, error.line, cause, "Fix that line; `{project-root}/…` needs quotes.")
    except LimitError:
        return  # Reading by line expands no alias and follows no nesting.


# A read-out replays hundreds of versions that share most of their lines, hence the caches below.
@lru_cache(maxsize=8192)
def _entry(path: str, line: int, subject: _Subject, title: str | None, status: Field | None) -> PlanEntry:
    kind, id_, slug = subject
    # Of two keys for one id, `epic-1` beats `epic-1-extras`, and a story beats the one that it replaced.
    weight = not slug if kind is Kind.EPIC else not status or parse_status(status.text) is not Status.DROPPED
    return PlanEntry(kind, id_, Rank.TRACKER, path, line, title or names.slug_title(slug), status, weight=int(weight))


def _rows(text: str, table: re.Match[str]) -> Iterator[tuple[int, int, str, str]]:
    """The line, indent, key and value of everything in a table."""
    depth = len(table[0]) - len(table[0].lstrip())
    rest, *lines = text[table.end() :].split("\n")
    for number, line in enumerate([" " * (depth + 1) + rest, *lines], text.count("\n", 0, table.start()) + 1):
        for indent, key, value in _pairs(line):
            if indent <= depth and not _subject(key):
                return
            yield number, indent, key, value


@lru_cache(maxsize=8192)
def _pairs(line: str) -> tuple[tuple[int, str, str], ...]:
    content = _COMMENT.split(line, 1)[0]
    indent = len(content) - len(content.lstrip("- \t"))
    pairs = []
    for entry in _FLOW.split(content) if "{" in content else [content]:
        key, colon, value = entry.partition(":")
        key, value = key.strip("\"'- \t"), value.strip("\"', \t")
        if key in ("id", "key") and "-" in content[:indent] and _subject(value):
            key, value = value, ""  # An item of a list reads like a key that holds a table.
        if colon:
            pairs.append((indent, key, value))
        elif (loose := _NO_COLON.fullmatch(entry)) and is_bare_status(loose[2]):
            pairs.append((indent, loose[1], loose[2].strip()))
    return tuple(pairs)


def _nested(rows: list[tuple[int, int, str, str]], index: int) -> dict[str, Field]:
    """The fields of a key that holds a table: `1-2-slug: {status: done, owner: ada}`."""
    fields: dict[str, Field] = {}
    for position in range(index + 1, len(rows)):
        line, indent, key, value = rows[position]
        if _subject(key) or indent < rows[index][1]:
            break
        if value:
            fields.setdefault(key.lower(), Field(value, line))
    return fields


@lru_cache(maxsize=8192)
def _subject(key: str) -> _Subject | None:
    if match := names.story_name(key):
        return _Subject(Kind.STORY, *names.id_and_slug(match))
    if match := names.epic_name(key):
        id_ = match["id"]
    elif match := _NAMED_EPIC.match(key):
        id_ = match["name"] or match["before"] + match["number"]
    elif (match := names.named_story(key)) and not names.says_notes(key):
        return _Subject(Kind.STORY, *names.id_and_slug(match))
    else:
        return None
    slug = key[match.end() :]
    is_notes = names.says_notes(f"{id_} {slug}") or names.is_only_notes(slug) or names.is_only_notes(id_)
    return None if is_notes else _Subject(Kind.EPIC, names.to_id(id_), slug)
