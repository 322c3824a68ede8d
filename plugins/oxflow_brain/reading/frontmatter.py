"""Finds and reads frontmatter, and recovers the fields of frontmatter that is broken."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from oxflow_brain.reading.rules import MAX_FRONTMATTER_BYTES, LimitError

# Blank lines and one-line comments may stand above the opening fence.
_PREAMBLE = re.compile(r"(?>(?:[ \t\ufeff]*+(?:<!--[^<>]*+>)?\r?\n)*)[ \t]{0,3}")
_FIELD = re.compile(r"""["']?(\w[\w .-]{0,60}+)["']?[ \t]*+(?::(?!//)|=)(.*)""")
_PRIVATE = re.compile(r"""(?:^[ \t]*+|[{,] ?)["']?private["']?[ \t]*+[:=][ \t"']*+(\w*)""", re.I | re.M)
_MEANT_AS_YAML = re.compile(r"[-:{\[\t](?!.*\n\n)", re.S)
_PUBLIC = frozenset({"false", "no", "n", "off", "0", "null", ""})


class Split(NamedTuple):
    """A file in four parts, which add up to its text. Where it has no frontmatter, all of it is `body`."""

    opening: str
    block: str
    closing: str
    """Empty where the block is never closed."""
    body: str

    @property
    def is_toml(self) -> bool:
        return self.opening.rstrip().endswith("+++")


def split_frontmatter(text: str) -> Split:
    from oxflow_brain.reading.yaml_text import TOML, YAML  # Slow to import, and a warm run needs none of it.

    rest = _PREAMBLE.split(text, maxsplit=1)[1]
    handler = YAML if YAML.detect(rest) else TOML
    if not handler.detect(rest) or "\n" not in rest:
        return Split("", "", "", text)
    start = len(text) - len(rest) + rest.index("\n") + 1
    try:
        block, body = handler.split(rest)
    except ValueError:
        return Split(text[:start], "", "", text[start:])
    return Split(text[:start], block, text[start + len(block) : len(text) - len(body)], body)


class Frontmatter(NamedTuple):
    fields: dict[str, Any]
    lines: dict[str, int]
    end: int
    """Where the body starts."""
    private: bool = False
    problem: tuple[int, str] | None = None
    """The line and the cause, where it is broken."""


def read_frontmatter(text: str) -> Frontmatter:
    parts = split_frontmatter(text)
    if not parts.opening:
        return Frontmatter({}, {}, 0)
    first = parts.opening.count("\n") + 1
    if not parts.closing:
        return _unclosed(text, len(parts.opening), first)
    block, end = parts.block.removesuffix("\n"), len(text) - len(parts.body)
    if len(block.encode()) > MAX_FRONTMATTER_BYTES:
        if not any(map(_FIELD.match, block.split("\n")[:20])) and not _PRIVATE.search(block):
            return Frontmatter({}, {}, 0)  # Prose between two horizontal rules.
        raise LimitError(f"The frontmatter is larger than {MAX_FRONTMATTER_BYTES // 1024} KB.", first)
    return _parse(block, first, end, toml=parts.is_toml)


def field_key(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _parse(block: str, first: int, end: int, *, toml: bool) -> Frontmatter:
    from oxflow_brain.reading.yaml_text import YAML, BadYamlError

    recovered, lines = _recover(block.split("\n"), first)
    if toml:
        return Frontmatter(recovered, lines, end, _says_private(block))
    try:
        parsed = YAML.load(block)
        if not isinstance(parsed, dict) and (parsed is not None or recovered):
            raise BadYamlError("it is no list of `name: value` lines", 1)
    except BadYamlError as error:
        private = _PRIVATE.search(block) is not None
        problem = first + min(error.line - 1, block.count("\n")), f"The frontmatter is not valid YAML: {error.problem}."
        if not recovered and not private:
            # It stays in the body, since it may be prose between two horizontal rules.
            return Frontmatter({}, {}, 0, problem=problem if _MEANT_AS_YAML.match(block) else None)
        return Frontmatter(recovered, lines, end, private, None if _says_private(block) else problem)
    except LimitError as error:
        raise LimitError(str(error), first + error.line - 1) from None
    fields = {field_key(key): value for key, value in (parsed or {}).items()}
    for key, value in recovered.items():
        # YAML takes the `#42` of `pr_number: #42` or `title: Fix #42` for a comment.
        if isinstance(value, str) and re.match(r" ?#\d", value.removeprefix(str(fields.get(key) or ""))):
            fields[key] = value
    marked = str(fields.get("private") or "").strip().lower() not in _PUBLIC
    # YAML keeps the last of two equal keys, but either may ask for privacy.
    top_level = "\n".join(row for row in block.split("\n") if row[:7].lower() == "private")
    return Frontmatter(fields, lines, end, marked or _says_private(top_level))


def _unclosed(text: str, start: int, first: int) -> Frontmatter:
    """python-frontmatter takes an unclosed block for text, which would publish a file marked `private: true`."""
    head = text[start : start + MAX_FRONTMATTER_BYTES]
    gap = len(head) - len(head.lstrip("\n"))
    block = re.split(r"\n(?:\n|# )", head[gap:], maxsplit=1)[0]
    private = _PRIVATE.search(head) is not None
    if not _FIELD.match(block) and not private:
        return Frontmatter({}, {}, 0)
    fields, lines = _recover(block.split("\n"), first + gap)
    problem = None if _says_private(head) else (first - 1, "The frontmatter has no closing `---` line.")
    return Frontmatter(fields, lines, start + gap + len(block), private, problem)


def _says_private(block: str) -> bool:
    return any(value.lower() not in _PUBLIC for value in _PRIVATE.findall(block))


def _recover(rows: list[str], first: int) -> tuple[dict[str, Any], dict[str, int]]:
    """Read fields without a YAML parser, as text, `[a, b]` or `- item` lines. Also gives each field's line."""
    fields: dict[str, Any] = {}
    lines: dict[str, int] = {}
    key = None
    for line, row in enumerate(rows, first):
        if match := _FIELD.fullmatch(row):
            key, value = field_key(match[1]), match[2].strip()
            listed = value.startswith("[") and value.endswith("]")
            fields[key] = [_unquote(item) for item in value[1:-1].split(",")] if listed else _unquote(value) or None
            lines[key] = line
        elif key and row.lstrip().startswith("- ") and not isinstance(fields[key], str):
            fields[key] = fields[key] or []
            fields[key].append(_unquote(row.lstrip()[2:]))
        elif key and row[:1].isspace() and isinstance(fields[key], str):
            fields[key] = f"{fields[key].lstrip('>|-')} {row.strip()}".strip()
    return fields, lines


def _unquote(value: str) -> str:
    value = value.strip()
    if value[:1] in ("'", '"'):
        return value[1:-1] if value[-1] == value[0] else value[1:] if value.count(value[0]) == 1 else value
    return value.partition(" # ")[0].rstrip()
