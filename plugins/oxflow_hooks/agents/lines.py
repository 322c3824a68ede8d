"""The raw lines of a JSONL transcript, streamed however large or damaged it is."""

from __future__ import annotations

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

Line = dict[str, Any]

_PLACE_KEY = re.compile(r"path|file|dir|folder|ur[il]", re.I)


@dataclass
class Lines:
    """One file, from a byte offset on. Lines that cannot be read are counted and skipped."""

    path: Path
    offset: int = 0  # Moves past each whole line, so that a later reader can go on from there.
    broken: int = 0  # Lines that are half-written, or are no JSON object.
    repaired: int = 0  # Lines that are not strict JSON.

    def lines(self) -> Iterator[Line]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for data in file:
                self.offset += len(data) if data.endswith(b"\n") else 0
                if not (text := data.decode("utf-8-sig", "replace").strip()):
                    continue
                if isinstance(line := self._parse(text), dict):
                    yield line
                else:
                    self.broken += 1

    def _parse(self, text: str) -> object:
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text)
        try:
            # The client cuts long text in mid-character. `json` takes the lone surrogate that is left; UTF-8 does not.
            text = json.dumps(json.loads(text, parse_constant=lambda _: None, strict=False), ensure_ascii=False)
            value = msgspec.json.decode(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        except (ValueError, RecursionError):
            return None
        self.repaired += 1
        return value


def write_lines(path: Path, lines: Iterable[Line]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(line) + b"\n" for line in lines)
    return path


def text_at(table: Line, *keys: str) -> str:
    """The first of these fields that holds text, else ""."""
    return next((value for key in keys if isinstance(value := table.get(key), str) and value), "")


def table_at(table: Line, key: str) -> Line:
    return value if isinstance(value := table.get(key), dict) else {}


def tables_at(table: Line, key: str) -> list[Line]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value := table.get(key), list) else []


def time_at(table: Line, key: str) -> dt.datetime | None:
    try:
        moment = dt.datetime.fromisoformat(text_at(table, key))
        return moment.astimezone(dt.UTC) if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    except (ValueError, OverflowError):
        return None


def places_in(arguments: Line) -> tuple[str, ...]:
    """The arguments of a tool call that may name a file or a folder."""
    values = (value for key, value in arguments.items() if _PLACE_KEY.search(key))
    named = (value if isinstance(value, list) else [value] for value in values)
    return tuple(place for places in named for place in places if isinstance(place, str) and place)


def blocks(content: Any, kind: str) -> Iterator[Line]:
    """The blocks of one type in a message's content, which is a list of them or a plain string."""
    found = content if isinstance(content, list) else [{"type": "text", "text": content}] * isinstance(content, str)
    return (block for block in found if isinstance(block, dict) and block.get("type") == kind)
