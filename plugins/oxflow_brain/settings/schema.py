"""Turns TOML tables into the frozen dataclasses that declare them."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

_WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
PLUGIN_OPTION = "mkdocs.yml"
_SHIELDS = {
    "exclude": r"(?:^|[._])exclu(?:d|sion)",
    "privacy.patterns": r"\bpatterns?$|\bprivacy\.[a-z]+_patterns?$",
    "capture.enabled": r"\b(?:capture|hooks)[._](?:en|dis)abled?$",
    "capture.push": r"\bcapture[._](?:[a-z]+_)?push$",
    "capture.mirror_mb": r"\bcapture[._]mirror(?:s|_mb)?$",
    f"{PLUGIN_OPTION}.lock": r"^(?:(?:site|publish|wiki|oxflow)\.)?lock(?:ed)?$",
    f"{PLUGIN_OPTION}.profile": r"^(?:(?:site|publish|wiki|oxflow)\.)?profile$",
}
"""Keys that hide something, with the guesses that people make at them. They are noticed in any table, at any depth."""


def setting(default: T, doc: str, *, minimum: float | None = None) -> T:
    """Declare a key. `doc` is its line in the settings reference."""
    return field(default_factory=lambda: default, metadata={"doc": doc, "minimum": minimum})


class BadValueError(ValueError):
    """A value that is refused. A table's `__post_init__` may raise it with one of its own keys."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"`{key}` {problem}")
        self.key, self.problem = key, problem


@dataclass
class TableReader:
    """Checks values against their declared types, and collects the keys that nothing declares."""

    unknown: list[str] = field(default_factory=list)

    def table(self, cls: Any, values: Mapping[str, Any], prefix: str = "") -> Any:
        declared = {f.name: f for f in fields(cls) if "doc" in f.metadata}
        types = get_type_hints(cls) if values else {}
        read = {}
        for name, value in values.items():
            if name not in declared:
                self.unknown.append(next(filter(_shield, _leaves(prefix + name, value)), prefix + name))
                continue
            read[name] = self._value(types[name], value, prefix + name)
            minimum = declared[name].metadata.get("minimum")
            if minimum is not None and not read[name] >= minimum:
                raise BadValueError(prefix + name, f"must be at least {minimum}, not {value}")
        for name, declaration in declared.items():
            if name not in read and declaration.default_factory is MISSING:
                raise BadValueError(prefix + name, "is missing")
        try:
            return cls(**read)
        except BadValueError as error:
            raise BadValueError(prefix + error.key, error.problem) from None

    def _value(self, kind: Any, value: Any, key: str) -> Any:
        origin, args = get_origin(kind), get_args(kind)
        if origin in (UnionType, Union):
            return self._value(next(arg for arg in args if arg is not NoneType), value, key)
        if origin is tuple:
            return tuple(self._value(args[0], item, key) for item in (value if isinstance(value, list) else [value]))
        if origin is Literal:
            if value not in args:
                raise BadValueError(key, f"must be one of {', '.join(map(repr, args))}, not {value!r}")
            return value
        if origin is Mapping or is_dataclass(kind):
            if not isinstance(value, dict):
                raise BadValueError(key, f"must be a table, such as [{key}], not {value!r}")
            if origin is Mapping:
                self.unknown += filter(_shield, _leaves(key, value))
                return {name: self._value(args[1], item, f"{key}.{name}") for name, item in value.items()}
            return self.table(kind, value, f"{key}.")
        if kind is dt.date:
            return _date(value, key)
        if type(value) is kind or (kind is float and type(value) is int):
            return value
        raise BadValueError(key, f"must be {_WANTED[kind]}, not {value!r}")


def _leaves(key: str, value: Any) -> Iterator[str]:
    if not isinstance(value, dict):
        yield key
        return
    for name, item in value.items():
        yield from _leaves(f"{key}.{name}", item)


def _shield(key: str) -> str | None:
    return next((known for known, guess in _SHIELDS.items() if re.search(guess, key.lower().replace("-", "_"))), None)


def meant_by(key: str, cls: Any) -> str | None:
    """The declared key that an unknown one was probably meant to be: nearly its name there, or its name elsewhere."""
    from difflib import SequenceMatcher

    table, _, name = key.lower().replace("-", "_").rpartition(".")

    def likeness(known: str) -> float:
        known_table, _, known_name = known.rpartition(".")
        if abs(len(name) - len(known_name)) > 2:  # More than a slip: `mirror_theme` is not `mirror_mb`.
            return 0
        return SequenceMatcher(None, name, known_name).ratio() - (0 if known_table == table else 0.15)

    nearest = max(_keys(cls), key=likeness)
    return _shield(key) or (nearest if likeness(nearest) >= 0.75 else None)


def _keys(cls: Any, prefix: str = "") -> Iterator[str]:
    types = get_type_hints(cls)
    for name in (f.name for f in fields(cls) if "doc" in f.metadata):
        yield prefix + name
        for kind in filter(is_dataclass, (types[name], *get_args(types[name]))):
            yield from _keys(kind, f"{prefix}{name}.")


def _date(value: Any, key: str) -> dt.date:
    try:
        return dt.datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise BadValueError(key, f"must be a date such as 2026-04-20, not {value!r}") from None
