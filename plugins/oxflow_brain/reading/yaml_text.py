"""YAML whose scalars keep their source text, because PyYAML reads `8.10` as 8.1, `010` as 8 and `no` as False."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import yaml
from frontmatter.default_handlers import BaseHandler

from oxflow_brain.reading.rules import MAX_ALIAS_GROWTH, MAX_NESTING, LimitError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"YAML nests more than {MAX_NESTING} levels deep."
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class BadYamlError(ValueError):
    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.problem, self.line = problem, line


def parse_yaml(text: str) -> Any:
    """The first document of `text` as dicts, lists, strings and None. Tags are ignored."""
    try:
        events = yaml.parse(text, Loader=_LOADER)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        return _Builder(events).value(first, 0) if first else None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "simple key" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may meet its own limit first.
            raise LimitError(_TOO_DEEP, line) from None
        raise BadYamlError(error.problem or "unreadable", line) from None
    except (yaml.YAMLError, ValueError):
        raise BadYamlError("it holds a control character", 1) from None


class Handler(BaseHandler):
    """Gives python-frontmatter our YAML loader. Its own reads `8.10` as 8.1, and has no limits."""

    FM_BOUNDARY = re.compile(r"^ ?(?:---++|(?<=[\n ])\.\.\.)[ \t]*+\r?(?:\n|\Z)", re.M)  # `...` can only close.
    START_DELIMITER = END_DELIMITER = "---"

    def load(self, fm: str) -> Any:
        return parse_yaml(fm)


YAML = Handler()
TOML = BaseHandler(re.compile(r"^\+\+\+[ \t]*+\r?(?:\n|\Z)", re.M))


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each anchor's value, size and height."""
        self._size = self._growth = self._deepest = 0

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        size, deepest, self._deepest = self._size, self._deepest, depth
        self._size += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = None if not event.style and event.value in _NULLS else event.value
        else:
            self._reach(depth + 1, event)
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self.value(child, depth + 1))
            value = _mapping(children) if isinstance(event, yaml.MappingStartEvent) else children
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        line = event.start_mark.line + 1
        if event.anchor not in self._anchors:
            raise yaml.MarkedYAMLError(problem="found an undefined alias", problem_mark=event.start_mark)
        value, size, height = self._anchors[event.anchor]
        self._size += size
        self._growth += size
        if self._growth > MAX_ALIAS_GROWTH:
            raise LimitError(f"YAML aliases expand to more than {MAX_ALIAS_GROWTH:,} characters.", line)
        self._reach(depth + height, event)
        return value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_NESTING:
            raise LimitError(_TOO_DEEP, event.start_mark.line + 1)
        self._deepest = max(self._deepest, depth)


def _mapping(children: list[Any]) -> dict[str, Any]:
    pairs = {key: value for key, value in zip(children[::2], children[1::2], strict=True) if isinstance(key, str)}
    merged = pairs.pop("<<", None)
    for base in merged if isinstance(merged, list) else [merged]:
        if isinstance(base, dict):
            pairs = base | pairs
    return pairs
