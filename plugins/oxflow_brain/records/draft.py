"""What every reader does: find a title, a date and authors, and note what cannot be read."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from oxflow_brain.findings import Code, Finding
from oxflow_brain.kinds import Trait
from oxflow_brain.markdown import BlockKind, name_key, shorten
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.markdown.sentences import summarise
from oxflow_brain.model import Kind, Record
from oxflow_brain.reading.source import Source
from oxflow_brain.records.header import Field, Header
from oxflow_brain.records.values import AmbiguousError, parse_date, read_date

T = TypeVar("T")

AUTHOR_FIELDS = ("author", "authors", "deciders", "decision_makers")
DATE_FIELDS = ("date", "started", "created", "created_at", "created_date", "creation_date", "date_created", "timestamp")
_DATE_LABELS = (
    *("date", "created", "decided", "decision date", "session date", "last updated", "updated"),
    *("fecha", "datum", "日期", "日付"),
)
_DATED_FOLDERS = re.compile(r"/(20\d\d[-/]\d\d[-/]\d\d)[-_./]")
_IN_RECORD = frozenset({"title", "private", *AUTHOR_FIELDS})
_LEADING_DATE = re.compile(r"^(?:19|20)\d\d([-_.]?)\d\d\1\d\d(?:[-_ .]|$)")
_LABELLED = re.compile(r"\W{0,3}[\w ()/-]{1,24}(?:[:：]| [·•=] )")
_NO_VALUE = frozenset({"", "na", "none", "unknown", "tbd", "todo", "yyyymmdd"})


@dataclass(slots=True)
class Draft:
    """A record as its file alone gives it. The loader settles its id, its authors and a missing date."""

    record: Record
    findings: list[Finding]
    loose_names: tuple[str, ...] = ()
    """Authors as the text names them, which may be prose. The record has those that the frontmatter names."""
    lacks: tuple[str, ...] = ()
    """The fields and sections of its kind that it does not have."""
    sections: tuple[Draft, ...] = ()
    """The decisions in a log that is one file."""


class Reader:
    """Reads the parts of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.findings: list[Finding] = []
        self.header = Header(source)
        self.body = source.body

    def title(self, not_titles: Collection[str] = (), *, any_level: bool = False) -> str | None:
        """The `title` field or the opening H1, which then leaves the body."""
        stated = self.source.value("title")
        first = self.body.opening
        if first and (first.level == 1 or any_level) and first.title and first.name not in not_titles:
            if stated is None or stated.lower() in first.title.lower():
                self.body = self.body.without(first)
                stated = stated or first.title
        elif not stated:
            as_html = (b.text for b in self.body.blocks[:20] if b.kind is BlockKind.HTML_HEADING and b.level == 1)
            stated = next(as_html, "").strip()
        return shorten(stated, 200) if stated else None

    def summary(self, *sections: str) -> str:
        """The `description` field, else the first prose of one of `sections`, else of the file."""
        if stated := self.source.value("description", "summary"):
            return shorten(stated)
        section = self.body.section(*sections)
        if section and (summary := shorten(section.title.partition(":")[2]) or section.summary):
            return summary
        return summarise(filter(_is_prose, self.body.paragraphs))

    def date(self, *names: str) -> dt.date | None:
        """From the frontmatter, the file name or the text, in that order."""
        names = names or DATE_FIELDS
        for name in names:
            if name in self.source.fields and (day := self.read(name, read_date, "2026-04-20")):
                return day
        try:
            return read_date(self.source.stem)
        except ValueError as error:
            unclear = isinstance(error, AmbiguousError)
        found = self.header.in_text(*_DATE_LABELS)
        if found and any(char.isdigit() for char in found.text):
            return self._parse("date", found, read_date, "2026-04-20")
        if unclear:
            return self._parse("date", Field(self.source.stem, 1), read_date, "2026-04-20")
        filed = _DATED_FOLDERS.search(self.source.path)
        # Open Knowledge Format has a page's date in `generated.at`.
        stamps = [filed[1]] if filed else self.source.inner_values("generated", "at")
        return next(map(parse_date, stamps), None)

    def read(self, name: str, parse: Callable[[str], T], example: str) -> T | None:
        """A frontmatter field's value, or a finding."""
        text = self.source.value(name)
        return self._parse(name, Field(text, self.source.line_of(name)), parse, example) if text else None

    def draft(self, kind: Kind, id_: str, title: str, has: Collection[str] = (), **parts: Any) -> Draft:
        """`parts` are the record's other fields. Its `meta` is laid over the frontmatter that they leave."""
        source, meta = self.source, parts.pop("meta", {})
        names = tuple(source.values(*AUTHOR_FIELDS))
        loose = tuple(self._names_in_text()) if not names and Trait.SIGNED in kind.spec.traits else ()
        taken = _IN_RECORD.union(parts)
        other = {key: _json(value) for key, value in source.fields.items() if key not in taken}
        written = ",".join(source.values("tags")).split(",")
        tags = tuple(tag for part in written if (tag := part.strip().lstrip("# ")))
        meta = other | ({"tags": list(tags)} if tags else {}) | meta
        parts["summary"] = as_labels(parts.get("summary", ""), self.body)
        # Most authors are written as their handles, and then the loader has nothing to change.
        record = Record(kind, id_, title, source.path, self.body, authors=names, tags=tags, meta=meta, **parts)
        known = section_names(kind)
        sections = [known[key] for key in self.body.names if key in known] if known else []
        present = {*has, *sections, *source.fields} - {"author"} | ({"author"} if names or loose else set())
        expected = (*kind.spec.fields, *(spellings[0] for spellings in kind.spec.sections))
        return Draft(record, self.findings, loose, tuple(name for name in expected if name not in present))

    def _names_in_text(self) -> Iterator[str]:
        """The names under every author label, since a record may name both its author and its deciders."""
        for label in AUTHOR_FIELDS:
            if (section := self.body.section(label)) and (items := section.items):
                yield from (item.text for item in items if item.depth == 1)
            elif found := self.header.in_text(label):
                yield found.text

    def _parse(self, name: str, value: Field, parse: Callable[[str], T], example: str) -> T | None:
        try:
            return parse(value.text)
        except ValueError as error:
            if name_key(value.text) not in _NO_VALUE or any(char.isdigit() for char in value.text):
                unclear = isinstance(error, AmbiguousError)
                code = Code.AMBIGUOUS_VALUE if unclear else Code.BAD_VALUE
                problem = "has two readings" if unclear else "cannot be read"
                cause = f"`{name}` is {shorten(value.text, 60)!r}, which {problem}."
                self.findings.append(code.at(self.source.path, value.line, cause, f"Write it like {example}."))
            return None


@cache
def section_names(*kinds: Kind) -> dict[str, str]:
    """The name of each section of these kinds, by the `name_key` of each of its spellings."""
    return {name_key(spelling): names[0] for kind in kinds for names in kind.spec.sections for spelling in names}


def names_of(record: Record) -> Iterator[str]:
    """What a wiki link may call it, apart from its file's name: its title and its aliases."""
    yield record.title
    for value in (record.meta.get("aliases"), record.meta.get("alias")):
        names = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
        yield from (name.strip() for name in names if isinstance(name, str))


def title_from(slug: str) -> str:
    """`2026-04-20-use-ltree` as "Use ltree"."""
    name = _LEADING_DATE.sub("", slug, count=1)
    words = " ".join(name.replace("-", " ").replace("_", " ").split())
    return words[:1].upper() + words[1:] if words else slug


def _is_prose(text: str) -> bool:
    """False for lines such as "Status: accepted", and for a lone word."""
    lines = text.split("\n")
    labels = all(_LABELLED.match(line) for line in lines[:2]) and len(lines[0]) < 100
    return not labels and (" " in text or not text.isascii()) and not text.startswith(("!!!", "[TOC]"))


def _json(value: Any) -> Any:
    return value == "true" if value in ("true", "false") else value
