"""A file once it has been decoded and has passed the privacy filter."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from oxflow_brain.kinds import Kind
from oxflow_brain.markdown import Document

_KINDS = {name: kind for kind in Kind for name in (kind.value, *kind.spec.aliases)}


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    path: str
    """POSIX path from the root."""
    head: str
    """All that comes before the body: the frontmatter, or the whole of a file that is not Markdown."""
    fields: Mapping[str, Any]
    """Frontmatter under lower-case keys, with `_` for `-` and spaces. Every scalar keeps its source text."""
    body: Document
    """The Markdown below the frontmatter; empty for other kinds of file."""
    field_lines: Mapping[str, int] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The whole file. The loader moves findings to their lines on disk where private lines were cut."""
        return self.head + self.body.text

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def kind(self) -> Kind | None:
        """The kind that its frontmatter states, if that is one of ours."""
        return _KINDS.get((self.value("kind") or "").lower())

    def value(self, *keys: str) -> str | None:
        """The text of the first of `keys` that is set; of a list, its first item."""
        return next(iter(self.values(*keys)), None)

    def values(self, *keys: str) -> list[str]:
        return [text for key in keys if key in self.fields for text in texts_in(self.fields[key])]

    def inner_values(self, key: str, inner: str) -> list[str]:
        """The texts under `inner` in the mapping, or the list of mappings, that `key` holds."""
        value = self.fields.get(key)
        mappings = (item for item in (value if type(value) is list else [value]) if type(item) is dict)
        return [text for mapping in mappings for text in texts_in(mapping.get(inner))]

    def line_of(self, *keys: str) -> int:
        return next((self.field_lines[key] for key in keys if key in self.field_lines), 1)


def texts_in(value: object) -> list[str]:
    """Those of a field, whether it holds one value or a list."""
    items = map(_as_written, value) if type(value) is list else [value]
    return [text for item in items if type(item) is str and (text := item.strip())]


def _as_written(item: object) -> object:
    """YAML reads an unquoted `[[wiki link]]` as a list in a list."""
    if type(item) is not list or len(item) != 1:
        return item
    inner = item[0][0] if type(item[0]) is list and len(item[0]) == 1 else item[0]
    return f"[[{inner}]]" if type(inner) is str else item
