"""Recaps and reviews."""

from __future__ import annotations

import re
from typing import Any

from oxflow_brain.kinds import FILES_TOUCHED, FOLLOW_UPS, TLDR
from oxflow_brain.markdown import Document, Item
from oxflow_brain.markdown.excerpts import says_nothing
from oxflow_brain.model import WORK, Kind
from oxflow_brain.reading.branches import short_name
from oxflow_brain.records.code_files import cited_files, listed_files, other_cited_files
from oxflow_brain.records.draft import Draft, Reader, section_names, title_from
from oxflow_brain.records.values import parse_date, read_minutes, read_number
from oxflow_brain.support.remotes import repo_name

_PR = re.compile(r"(?:pr|review)?[-_ #]{0,2}([0-9]{1,9})(?:[-_ .]|$)", re.I)
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b", re.I)
_PR_VALUE = re.compile(r"(?:PR ?)?[#!]?([0-9]{1,9})(?:\.0)?|https?://\S+/([0-9]{1,9})/?", re.I)


def read_recap(reader: Reader, stem: str) -> Draft:
    source = reader.source
    meta: dict[str, Any] = {name: _tokens(reader, name) for name in source.fields if name.endswith("tokens")}
    for name, parse, example in (("duration_min", read_minutes, "45"), ("cost_usd", read_number, "1.82")):
        if name in source.fields:
            meta[name] = reader.read(name, parse, example)
    if "session_id" in source.fields:
        meta["session_id"] = source.value("session_id")
    if pull := _PR_VALUE.fullmatch(source.value("pr_number") or ""):
        meta["pr_number"] = int(pull[1] or pull[2])
    title = reader.title(section_names(*WORK)) or title_from(without_author(stem, source.value("author", "authors")))
    section = reader.body.section(*FILES_TOUCHED)
    files = listed_files(section.body) if section else ()
    start, end = (section.line, section.end) if section else (0, 0)
    cited = other_cited_files([block for block in reader.body.blocks if not start < block.line < end], files)
    return _draft(reader, Kind.SESSION, stem, title, meta, files, cited)


def read_review(reader: Reader, stem: str) -> Draft:
    named = None if parse_date(stem[:10]) else _PR.match(stem)
    stated = reader.read("pr_number", _read_pr, "42") or reader.read("pr", _read_pr, "42")
    number = stated or (int(named[1]) if named else None)
    slug = stem[named.end() :] if named else stem
    title = reader.title(section_names(*WORK)) or title_from(slug) or f"PR #{number}"
    files = cited_files(reader.body.blocks, reader.source.values("files"))
    id_ = stem if number is None else str(number)
    if number and (repo := reader.source.value("repo")) and f"{stem}-".startswith(f"{review_id(repo, number)}-"):
        id_ = review_id(repo, number)
    return _draft(reader, Kind.REVIEW, id_, title, {"pr_number": number}, files)


def review_id(repo: str, number: object) -> str:
    """The id of a further code repo's review. Its file's name starts with this too, so that the id never changes."""
    return f"{repo_name(repo)}-pr-{number}"


def _draft(
    reader: Reader,
    kind: Kind,
    id_: str,
    title: str,
    meta: dict[str, Any],
    files: tuple[str, ...],
    cited: tuple[str, ...] = (),
) -> Draft:
    source = reader.source
    names = source.values("branch", "branches")
    if not names and (in_text := reader.header.in_text("branch")):
        names = in_text.text.split()[:1]
    branches = list(dict.fromkeys(short_name(part) for name in names for part in name.split(", ")))
    if len(branches) > 1 or "branches" in source.fields:
        meta["branches"] = branches
    if hashes := [word.lower() for text in source.values("commits") for word in _HASH.findall(text)]:
        meta["commits"] = list(dict.fromkeys(hashes))
    return reader.draft(
        kind,
        id_,
        title,
        meta,
        has=["branch"] * bool(branches) + ["pr_number"] * bool(meta.get("pr_number")),
        summary=reader.summary(*TLDR),
        date=reader.date(),
        started=reader.started(),
        branch=branches[0] if branches else None,
        files=files,
        cited=cited,
        commit_log=tuple(source.values("commit_log")),
        follow_ups=_follow_ups(reader.body),
    )


def _follow_ups(body: Document) -> tuple[Item, ...]:
    if not (section := body.section(*FOLLOW_UPS)):
        return ()
    items = [item for item in section.items if item.depth == 1] or [Item(section.summary, None)]
    return tuple(item for item in items if item.done or not says_nothing(item.text.casefold()))


def without_author(stem: str, author: str | None) -> str:
    """The slug of `<date>-<slug>-<handle>`."""
    handle = "-" + "-".join((author or "").lstrip("@").lower().split())
    for ending in (handle, "-" + handle[1:].partition("-")[0]):
        slug, found, counter = stem.lower().rpartition(ending)
        if author and found and (not counter or re.fullmatch(r"-\d{1,3}|-[0-9a-f]{6,8}", counter)):
            return stem[: len(slug)]
    return stem


def _read_pr(text: str) -> int:
    if not (match := _PR_VALUE.fullmatch(text)):
        raise ValueError(text)
    return int(match[1] or match[2])


def _tokens(reader: Reader, name: str) -> Any:
    if not isinstance(value := reader.source.fields[name], str):
        return value
    return reader.read(name, lambda text: int(read_number(text, whole=True)), "1200")
