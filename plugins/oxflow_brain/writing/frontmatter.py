"""Frontmatter that every YAML reader reads back as it was meant."""

from __future__ import annotations

import datetime as dt
import json
import re
import sys
from collections.abc import Mapping

import frontmatter
import yaml

from oxflow_brain.reading.frontmatter import split_frontmatter
from oxflow_brain.reading.yaml_text import Handler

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


class _Writer(Handler):
    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        return yaml.dump(metadata, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=sys.maxsize).rstrip("\n")


def compose(fields: Mapping[str, object], body: str) -> str:
    """A whole file. Fields whose value is None are left out."""
    post = frontmatter.Post(body.strip("\n"), _Writer())
    post.metadata = {name: value for name, value in fields.items() if value is not None}
    return (frontmatter.dumps(post) if post.metadata else post.content) + "\n"


def split(text: str) -> tuple[str, str]:
    """The raw frontmatter with its fences (or nothing), and the rest."""
    opening, block, closing, body = split_frontmatter(text)
    return (opening + block + closing, body) if closing else ("", text)


def has_field(text: str, name: str) -> bool:
    return _field(name).search(split_frontmatter(text).block) is not None


def set_field(text: str, name: str, value: object) -> str:
    """Change or add one field. Every other character stays."""
    opening, block, closing, body = parts = split_frontmatter(text)
    line = _Writer().export({name: value}) + "\n"
    if not closing:
        return f"---\n{line}---\n\n{text}"
    start = end = len(block)
    if parts.is_toml:  # At the end, a new key would join the last table.
        line, start, end = f"{name} = {json.dumps(value, default=str, ensure_ascii=False)}\n", 0, 0
    if old := _field(name).search(block):
        start, end = old.span()
    return opening + block[:start] + line + block[end:] + closing + body


def _field(name: str) -> re.Pattern[str]:
    return re.compile(rf"^{re.escape(name)}[ \t]*[:=].*\n(?:(?:[ \t]|- ).*\n)*", re.M | re.I)
