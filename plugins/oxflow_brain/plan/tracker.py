"""Reads `sprint-status.yaml`, line by line, because one tracker in five is not valid YAML."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from functools import lru_cache

from oxflow_brain.findings import Code, Finding
from oxflow_brain.model import Kind, Status
from oxflow_brain.plan import names
from oxflow_brain.plan.claims import Claim, Rank, Reading
from oxflow_brain.plan.statuses import parse_status
from oxflow_brain.reading import Source
from oxflow_brain.reading.limits import LimitError
from oxflow_brain.reading.yaml_text import BadYamlError, parse_yaml
from oxflow_brain.records.header import Field
from oxflow_brain.records.values import parse_date

_TABLE = re.compile(r"^[ \t]*[\"']?development[_ -]status[\"']?[ \t]*:", re.I | re.M)
_UPDATED = re.compile(r"^last[_-]updated:(.*)", re.I | re.M)
_COMMENT = re.compile(r"(?:^|\s)#")
_EPIC_COMMENT = re.compile(r"^[ \t]*# ?epic (\d[\w.]{0,8}): (.{1,200})", re.I | re.M)
_FLOW = re.compile(r"[{},]")


def read_tracker(source: Source) -> Reading:
    claims: list[Claim] = []
    comments = {names.to_id(id_): title.strip() for id_, title in _EPIC_COMMENT.findall(source.text)}
    entries = list(_entries(source.text))
    for index, (line, indent, key, value) in enumerate(entries):
        if subject := _subject(key):
            status = Field(value, line) if value else _nested_status(entries, index, indent)
            kind, id_, title = subject
            # Of two keys for one id, `epic-1` beats `epic-1-extras`, and a story beats the one that it replaced.
            weight = not title if kind is Kind.EPIC else parse_status(value) is not Status.DROPPED
            title = comments.get(id_, title) if kind is Kind.EPIC else title
            claims.append(Claim(kind, id_, Rank.TRACKER, source.path, line, title, status, weight=int(weight)))
    return Reading(tuple(claims))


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


def _entries(text: str) -> Iterator[tuple[int, int, str, str]]:
    """The line, indent, key and value of everything under `development_status`."""
    table = _TABLE.search(text)
    if not table:
        return
    depth = len(table[0]) - len(table[0].lstrip())
    rest, *lines = text[table.end() :].split("\n")
    for number, line in enumerate([" " * (depth + 1) + rest, *lines], text.count("\n", 0, table.start()) + 1):
        content = _COMMENT.split(line, 1)[0] if "#" in line else line
        indent = len(content) - len(content.lstrip())
        for entry in _FLOW.split(content) if "{" in content else [content]:
            key, colon, value = entry.partition(":")
            key = key.strip("\"'- \t")
            if colon and indent <= depth and not _subject(key):
                return
            if colon:
                yield number, indent, key, value.strip("\"', \t")


def _nested_status(entries: list[tuple[int, int, str, str]], index: int, indent: int) -> Field | None:
    """The status of a key that holds a table: `1-2-slug: {status: done, owner: ada}`."""
    for position in range(index + 1, len(entries)):
        line, depth, key, value = entries[position]
        if _subject(key) or depth < indent:
            break
        if key.lower() == "status" and value:
            return Field(value, line)
    return None


@lru_cache(maxsize=8192)
def _subject(key: str) -> tuple[Kind, str, str] | None:
    if match := names.story_name(key):
        return Kind.STORY, names.to_id(match["two"] + (match["third"] or "")), names.slug_title(key[match.end() :])
    if match := names.epic_name(key):
        slug = key[match.end() :]
        if not names.says_notes(slug) and not names.is_only_notes(slug):
            return Kind.EPIC, names.to_id(match["one"] + (match["second"] or "")), names.slug_title(slug)
    return None
