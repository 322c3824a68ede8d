"""The dated entries of `decisions.md` and `learnings.md`, and what text must pass to join a shared file."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.markdown import Document
from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.files import write_lock
from oxflow_brain.writing import journal
from oxflow_brain.writing.names import docs_path
from oxflow_brain.writing.patching import patch
from oxflow_hooks.memory import folders
from oxflow_hooks.runtime import state

FILES = {"decision": "decisions.md", "learning": "learnings.md"}
MERGE_RULES = ".gitattributes"

_HEADING = re.compile(r"#*\s*(?:(\d{4}-\d\d-\d\d)[\s·:—–|-]*)?(.*)")


class RefusedError(OxflowError):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"Nothing was saved: {cause}. {fix}")
        self.cause = cause


class DatedEntry(NamedTuple):
    day: str
    title: str
    text: str
    """All of it as it stands in the file, from its heading to its last line."""

    @property
    def key(self) -> str:
        return self.title.casefold().rstrip(".")

    @property
    def mark(self) -> str:
        """How a recap names an entry that its chat saved, without quoting it."""
        return state.mark(f"{self.day} {self.key}")


def parse_entries(text: str) -> list[DatedEntry]:
    document = Document(text)
    starts = [section.line - 1 for section in document.sections if section.level == 2]
    entries = []
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        day, title = _HEADING.findall(one_line(document.lines[start]))[0]
        entries.append(DatedEntry(day, title, "\n".join(document.lines[start:end]).rstrip()))
    return entries


def make_entry(settings: Settings, day: str, title: str, text: str, fields: Mapping[str, str | None]) -> DatedEntry:
    title = one_line(title)
    if not any(map(str.isalnum, title)):
        raise RefusedError("it has no title", "Give the fact in one line.")
    about = " · ".join(f"{name}: {one_line(value)}" for name, value in fields.items() if value)
    check_secrets(settings, f"{title}\n{about}\n{text}")
    nested(f"Title: {title} {about}")  # Only as a check: a title can open a private span too.
    if text.rstrip().endswith(("```", "~~~")):
        # If two merged entries end in the same line, git writes it once, and one code fence would stay open.
        text = f"{text.rstrip()}\n\n<!-- {state.mark(title)} -->"
    return DatedEntry(
        day, title, "\n\n".join(filter(None, (f"## {day} · {title}", about and f"> {about}", nested(text))))
    )


def entries_path(settings: Settings, kind: str) -> Path:
    return docs_path(settings, f"{folders.memory_folder(settings)}/{FILES[kind]}")


def save(settings: Settings, kind: str, title: str, text: str, fields: Mapping[str, str | None]) -> Path:
    path, entry = entries_path(settings, kind), make_entry(settings, str(dt.date.today()), title, text, fields)

    def add(old: str) -> str:
        if any(entry.key == other.key for other in parse_entries(old)):
            raise RefusedError(f"{path} already has an entry with that title", "Edit that entry, or choose another.")
        return appended(old, kind, [entry])

    edit(settings, kind, add)
    return path


def edit(settings: Settings, kind: str, change: Callable[[str], str]) -> None:
    """Two people append at the same line. The merge rules make a plain `git pull` keep both, as our own push does."""
    path, rules = entries_path(settings, kind), [f"{name} merge=union" for name in FILES.values()]
    attributes = path.with_name(MERGE_RULES)
    with write_lock(settings.docs_root), journal.noted(settings.docs_root, path, attributes):
        if patch(path, change):
            patch(attributes, lambda text: "\n".join(dict.fromkeys([*text.splitlines(), *rules])) + "\n")


def appended(text: str, kind: str, entries: Iterable[DatedEntry]) -> str:
    for entry in entries:
        text = text if text.strip() else f"# {kind.title()}s\n"
        text += "\n" * (2 - min(2, len(text) - len(text.rstrip("\n")))) + entry.text + "\n"
    return text


def replaced(text: str, old: DatedEntry, new: DatedEntry | None) -> str:
    lines = r"\r?\n".join(map(re.escape, old.text.split("\n")))
    if not (found := re.search(rf"^{lines}", text, re.M)):
        return text
    before, after = text[: found.start()], text[found.end() :]
    return before + new.text + after if new else before.rstrip() + after


def without(text: str, marks: Collection[str]) -> str:
    for entry in parse_entries(text):
        text = replaced(text, entry, None) if entry.mark in marks else text
    return text


def check_secrets(settings: Settings, text: str) -> None:
    if secrets := scrubber_for(settings.privacy).find(text):
        raise RefusedError(f"it holds a secret ({secrets[0].rule})", "Say where the value is kept instead.")


def one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def nested(text: str) -> str:
    """Markdown that stays inside the H2 section that it is put in."""
    document = Document(text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").strip())
    lines = list(document.lines)
    for section in (section for section in document.sections if section.level <= 2):
        index = section.line - 1
        if not lines[index].lstrip(" >").startswith("#") and index + 1 < len(lines):
            lines[index + 1] = ""  # The underline.
        lines[index] = f"### {lines[index].lstrip('# ')}"
    text = "\n".join(lines)
    # An unclosed fence, comment or private span would swallow the entries that follow.
    after = Document(strip_private(f"{text}\n\n## End")).sections
    if not after or after[-1].title != "End":
        raise RefusedError("it leaves a code fence, a comment or a private span open", "Close it.")
    return text
