"""Adds our entries to someone's settings, and takes them out again: in JSON, in TOML, and in git's `info/exclude`.

The last keeps one developer's files out of git, without touching the team's `.gitignore`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.patching import patch, read_raw

Json = dict[str, Any]


def load_json(path: Path) -> Json:
    """The object in a file. A missing or blank file is an empty one; anything else is refused."""
    return parse_json(path.read_text("utf-8-sig", "replace") if path.is_file() else "", path)


def parse_json(text: str, path: Path) -> Json:
    try:
        data = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON ({error.msg}). Repair it and try again.") from None
    if not isinstance(data, dict):
        raise UsageError(f"{path}:1: must hold a JSON object, such as {{}}. Repair it and try again.")
    return data


def value_at(data: Any, kind: type, *keys: str) -> Any:
    """The value under nested keys. It is empty where a key is missing or holds another kind of value."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, kind) else kind()


def edit_json(path: Path, change: Callable[[Json], Json]) -> None:
    """Rewrite a file in its own indent and encoding, if `change` changes its data. A file left empty is removed."""
    before = load_json(path)
    try:
        after = change(before)
    except ValueError as error:  # From `union`.
        raise UsageError(f"{path}: {error}. Repair it and try again.") from None
    if after == before:
        return
    if not after and not path.is_symlink():
        path.unlink()
        return
    indent = re.search(r'^[ \t]+(?=")', read_raw(path), re.M)
    patch(path, lambda _: json.dumps(after, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n")


def add_json(path: Path, additions: Json) -> None:
    edit_json(path, lambda data: union(data, additions))


def remove_json(path: Path, additions: Json) -> None:
    edit_json(path, lambda data: difference(data, additions))


def union(data: Json, additions: Json) -> Json:
    """Objects merge by key, a list gains the items that it lacks, and a plain value is replaced."""
    merged = dict(data)
    for key, value in additions.items():
        present = data.get(key)
        if present is None or not isinstance(value, dict | list):
            merged[key] = value
        elif isinstance(present, dict) and isinstance(value, dict):
            merged[key] = union(present, value)
        elif isinstance(present, list) and isinstance(value, list):
            merged[key] = present + [item for item in value if item not in present]
        else:
            raise ValueError(f"`{key}` must be {'an object' if isinstance(value, dict) else 'a list'}")
    return merged


def difference(data: Json, other: Json) -> Json:
    """What `data` holds and `other` does not. A list or object that this empties goes too."""
    rest = {}
    for key, value in data.items():
        if key not in other:
            rest[key] = value
        elif isinstance(value, dict) and isinstance(other[key], dict):
            if inner := difference(value, other[key]):
                rest[key] = inner
        elif isinstance(value, list) and isinstance(other[key], list):
            if items := [item for item in value if item not in other[key]]:
                rest[key] = items
        elif value != other[key]:
            rest[key] = value
    return rest


def edit_toml(path: Path, change: Callable[[Any], object]) -> bool:
    """Keeps comments and layout, and says whether the file changed. One that is left empty is removed."""

    def changed_text(text: str) -> str:
        try:
            change(document := tomlkit.parse(text))
        except (TOMLKitError, AttributeError, TypeError) as error:  # The last two: a key holds another kind of value.
            raise UsageError(f"{path} cannot be edited ({error}). Repair it and try again.") from None
        new = tomlkit.dumps(document)
        return new if new == text else new.rstrip("\n") + "\n"

    changed = patch(path, changed_text)
    if changed and not read_raw(path).strip():
        path.unlink()
    return changed


def exclude_files(repo: Path) -> list[Path]:
    """Git's own list of ignore rules, which a checkout's worktrees share. There is none outside git."""
    path = ask_git(repo, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
    return [Path(path)] if path else []


def exclude(repo: Path, paths: Iterable[Path]) -> None:
    rules = _rules(repo, paths)

    def change(text: str) -> str:
        missing = [rule for rule in rules if rule not in text.splitlines()]
        return "\n".join([text.rstrip(), *missing, ""]).lstrip() if missing else text

    for file in exclude_files(repo):
        patch(file, change)


def unexclude(repo: Path, paths: Iterable[Path]) -> None:
    rules = _rules(repo, paths)
    for file in exclude_files(repo):
        patch(file, lambda text: "".join(line for line in text.splitlines(True) if line.strip() not in rules))


def tracked(repo: Path, paths: Iterable[Path]) -> set[Path]:
    listed = ask_git(repo, "ls-files", "-z", "--", *(str(path.relative_to(repo)) for path in paths))
    return {repo / name for name in (listed or "").split("\0") if name}


def _rules(repo: Path, paths: Iterable[Path]) -> list[str]:
    prefix = re.sub(r"[\\*?\[]", r"\\\g<0>", ask_git(repo, "rev-parse", "--show-prefix") or "")
    return [f"/{prefix}{path.relative_to(repo).as_posix()}" for path in paths]
