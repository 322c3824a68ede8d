"""Frontmatter that every YAML reader reads back as it was meant."""

from __future__ import annotations

import datetime as dt
import re
import sys
from collections.abc import Mapping

import yaml

_BLOCK = re.compile(r"---[ \t]*\r?\n(?P<fields>.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S | re.M)
# Text to PyYAML, but a number or a truth value under YAML 1.2 or to other tools: 089, 1e5, y.
_AMBIGUOUS = re.compile(r"[-+.]?\d[\d_.eEo+-]*|[yYnN]")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.Node:
        value = value.encode(errors="replace").decode()
        quoted = not value.isprintable() or _AMBIGUOUS.fullmatch(value)
        return self.represent_scalar("tag:yaml.org,2002:str", value, style='"' if quoted else None)

    def moment(self, value: dt.datetime) -> yaml.Node:
        stamp = value.isoformat(timespec="seconds").replace("+00:00", "Z")
        return self.represent_scalar("tag:yaml.org,2002:timestamp", stamp)

    def row(self, values: list[object] | tuple[object, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_multi_representer(str, lambda dumper, member: dumper.text(str(member)))
_Dumper.add_representer(dt.datetime, _Dumper.moment)
_Dumper.add_representer(list, _Dumper.row)
_Dumper.add_representer(tuple, _Dumper.row)


def compose(fields: Mapping[str, object], body: str) -> str:
    """A whole file. Fields whose value is None are left out."""
    lines = "".join(_line(name, value) for name, value in fields.items() if value is not None)
    return (f"---\n{lines}---\n\n" if lines else "") + body.strip("\n") + "\n"


def split(text: str) -> tuple[str, str]:
    """The raw frontmatter with its fences (or nothing), and the rest."""
    end = block.end() if (block := _BLOCK.match(text)) else 0
    return text[:end], text[end:]


def has_field(text: str, name: str) -> bool:
    return _field(name).search(split(text)[0]) is not None


def set_field(text: str, name: str, value: object) -> str:
    """Change or add one field. Every other character stays."""
    line = _line(name, value)
    if not (block := _BLOCK.match(text)):
        return f"---\n{line}---\n\n{text}"
    old = _field(name).search(text, *block.span("fields"))
    start, end = old.span() if old else (block.end("fields"),) * 2
    return text[:start] + line + text[end:]


def _field(name: str) -> re.Pattern[str]:
    return re.compile(rf"^{re.escape(name)}[ \t]*:.*\n(?:(?:[ \t]|- ).*\n)*", re.M | re.I)


def _line(name: str, value: object) -> str:
    return yaml.dump({name: value}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=sys.maxsize)
