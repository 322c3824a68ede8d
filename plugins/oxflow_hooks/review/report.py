"""The pull request under review, and what our model or another reviewer found in it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oxflow_brain.markdown import BlockKind, Document, Section, name_key
from oxflow_brain.markdown.document import flatten, says_nothing
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.secrets import Scrubber
from oxflow_brain.support.console import printable
from oxflow_brain.support.errors import UsageError
from oxflow_brain.writing import frontmatter

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


SCHEMA = _object(
    title=_TEXT,
    tldr=_TEXT,
    concerns=_TEXTS,
    decisions_validated=_TEXTS,
    follow_ups=_TEXTS,
    proposed_decisions={
        "type": "array",
        "items": _object(title=_TEXT, context=_TEXT, decision=_TEXT, consequences=_TEXT),
    },
)

# The headings and JSON keys that other reviewers use for our fields, compared by their letters only.
_FIELDS = {name_key(name): name for name in (*SCHEMA["properties"], "knowledge_delta")} | {
    "summary": "tldr",
    "findings": "concerns",
    "reviewfindings": "concerns",
    "issues": "concerns",
}
_BULLET = re.compile(r" ?(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[ \] )?")
_OPENS_BLOCK = re.compile(r"\A(?:[#<]|```|~~~)")


@dataclass(frozen=True)
class PullRequest:
    number: int
    branch: str
    author: str
    """A handle."""
    base: str | None = None
    """What the branch is compared with. None means the trunk."""


@dataclass(frozen=True)
class Proposal:
    """An architectural choice that has no record."""

    title: str
    context: str
    decision: str
    consequences: str


@dataclass(frozen=True)
class Report:
    title: str
    tldr: str
    concerns: tuple[str, ...]
    decisions_validated: tuple[str, ...]
    follow_ups: tuple[str, ...]
    proposed_decisions: tuple[Proposal, ...]
    knowledge_delta: tuple[str, ...] = ()
    """Records that another reviewer wrote itself. Our model has no tool to write one with."""

    @classmethod
    def of(cls, values: Mapping[str, Any], scrubber: Scrubber) -> Report:
        """From JSON in about the shape of `SCHEMA`."""
        fields = {_FIELDS.get(name_key(name)): value for name, value in scrubber.redact_json(values).items()}
        return cls(
            " ".join(_text(fields.get("title")).split()),
            _text(fields.get("tldr")),
            _texts(fields.get("concerns")),
            _texts(fields.get("decisions_validated")),
            _texts(fields.get("follow_ups")),
            tuple(p for p in map(_proposal, _list(fields.get("proposed_decisions"))) if not says_nothing(p.title)),
            _texts(fields.get("knowledge_delta")),
        )

    @property
    def is_empty(self) -> bool:
        return not (
            self.tldr or self.concerns or self.decisions_validated or self.follow_ups or self.proposed_decisions
        )


def parse(text: str, name: str) -> dict[str, Any]:
    """Another reviewer's findings, in JSON or Markdown, as values for `Report.of`."""
    try:
        values = json.loads(text.strip().removeprefix("```json").removesuffix("```"))  # As a model would save it.
    except (ValueError, RecursionError) as error:
        if name.lower().endswith(".json") or text.lstrip().startswith("{"):
            raise UsageError(f"{name} is not valid JSON: {error}. Fix it, or give the findings as Markdown.") from None
        return _from_markdown(Document(strip_private(frontmatter.split(text)[1])))
    return values if isinstance(values, dict) else {"concerns": values}


def prose(text: str) -> str:
    """A reviewer's text as plain paragraphs. A heading or an open fence in it would change the record's sections."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in flatten(text).split("\n\n"))
    return "\n\n".join(_OPENS_BLOCK.sub(r"\\\g<0>", paragraph) for paragraph in paragraphs if paragraph)


def _from_markdown(document: Document) -> dict[str, Any]:
    """Known sections go to their fields. Whatever stands outside them is kept too, as concerns."""
    found: dict[str, list[Section]] = {}
    rest = list(document.lines)
    for section in document.sections:
        key = name_key(section.title)
        if rest[section.line - 1] and key in _FIELDS:
            found.setdefault(_FIELDS[key], []).append(section)
            end = section.body.line + len(section.body.lines) - 1 if section.text else section.line
            rest[section.line - 1 : end] = [""] * (end - section.line + 1)
    first = next(iter(document.sections), None)
    title = first.title if first and first.level == 1 and rest[first.line - 1] else ""
    others = Document("\n".join(rest))
    texts = {field: "\n\n".join(section.text for section in sections) for field, sections in found.items()}
    concerns, proposals = Document(texts.get("concerns", "")), Document(texts.get("proposed_decisions", ""))
    top = min((section.level for section in proposals.sections), default=0)
    return {field: _items(Document(text)) for field, text in texts.items()} | {
        "title": title,
        "tldr": texts.get("tldr"),
        "concerns": _items(concerns) + _items(others.without(others.sections[0]) if title else others),
        "proposed_decisions": [{"title": s.title, "decision": s.text} for s in proposals.sections if s.level == top]
        or _items(proposals),
    }


def _items(document: Document) -> list[str]:
    """The Markdown of each top-level list item, and of each stretch of other text, with the heading above it."""
    headings = {section.line: section.title.rstrip(":") for section in document.sections}
    bullets = {block.line for block in document.blocks if block.kind is BlockKind.ITEM}
    groups: list[tuple[str, list[str]]] = [("", [])]
    for number, line in enumerate(document.lines, 1):
        if number in headings:
            groups.append((f"**{headings[number]}:** ", []))
        elif number in bullets and (bullet := _BULLET.match(line)):
            groups.append((groups[-1][0], [line[bullet.end() :]]))
        else:
            groups[-1][1].append(line.removeprefix("  "))
    return [heading + text for heading, lines in groups if not says_nothing(text := "\n".join(lines).strip())]


def _proposal(value: Any) -> Proposal:
    if not isinstance(value, dict):
        title, _, rest = _text(value).partition("\n")
        value = {"title": title, "decision": rest or title}
    title, *parts = (_text(value.get(name)) for name in ("title", "context", "decision", "consequences"))
    return Proposal(" ".join(title.split()), *parts)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for text in map(_text, _list(value)) if not says_nothing(text)))


def _text(value: Any) -> str:
    """A finding that came as an object, such as `{"severity": ..., "file": ..., "message": ...}`, keeps each value."""
    if isinstance(value, dict | list):
        return " · ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else strip_private(printable(str(value).replace("\r\n", "\n"))).strip()
