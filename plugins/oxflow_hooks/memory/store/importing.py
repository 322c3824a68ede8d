"""Brings the notes that Claude Code keeps for one developer into `learnings.md`, and keeps those entries up to date.

Nothing here writes to the notes.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from oxflow_brain.findings import Code
from oxflow_brain.reading.files import read_data
from oxflow_brain.reading.source import Source
from oxflow_brain.secrets import Scrubber, shorten_homes
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.files import write_lock
from oxflow_brain.writing.names import docs_path
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.memory.store import entries
from oxflow_hooks.memory.store.entries import DatedEntry, RefusedError, parse_entries
from oxflow_hooks.runtime import state

_PERSONAL = re.compile(r"(?:user|personal|private)(?:[-_ ](?:pref|profile|role|info|notes).*)?|user_.*", re.I)
_HARMLESS = ("long-hex", "database-url")  # A commit, or a local database. A URL's password has a rule of its own.
# A line of the index, which only points at another note.
_POINTER = re.compile(r"^[ \t]*[-*] +\[[^\]\n]*\]\([^):\n]*\.md\).*\n?", re.M)

# Whose folder an entry came from, which note, and a digest that shows an edit by hand.
_MARK = re.compile(r"\n+<!-- oxflow:import (?P<origin>\w+) (?P<note>\w+) (?P<digest>\w+) -->")


class Note(NamedTuple):
    name: str
    """Its file, and its heading where it is a part of `MEMORY.md`."""
    title: str
    text: str
    day: str
    branch: str | None = None

    def is_about(self, branches: Sequence[str]) -> bool:
        text = self.branch or f"{self.name.removesuffix('.md')} {self.title} {self.text}"
        return any(re.search(rf"(?<![^\W_])(?<!-){re.escape(name)}(?![^\W_]|-)", text, re.I) for name in branches)


class NoteAction(NamedTuple):
    action: Literal["add", "update", "prune", "keep", "skip"]
    name: str
    detail: str
    old: DatedEntry | None = None
    new: DatedEntry | None = None


def _read_notes(settings: Settings, folder: Path) -> Iterator[Note | NoteAction]:
    """A note that stays private comes as the step that skips it."""
    # Notes are taken from chats and arrive in bulk, so a password in one counts too.
    broad = Scrubber(allow=settings.privacy.allow, broad=True)
    for path in sorted(path for path in folder.rglob("*.md") if path.is_file() and not path.is_symlink()):
        name, day = path.relative_to(folder).as_posix(), str(dt.date.fromtimestamp(path.stat().st_mtime))
        reading = read_data(name, decode(path.read_bytes()).encode(), settings)
        if reading.source is None:
            yield NoteAction("skip", name, "it is private or unreadable")
        elif any(finding.code is Code.SECRET for finding in reading.findings) or any(
            found.rule not in _HARMLESS for found in broad.find(reading.source.text)
        ):
            yield NoteAction("skip", name, "it holds a secret")
        elif name.lower() == "memory.md":
            yield from _inline_notes(reading.source, day)
        else:
            yield _topic_note(reading.source, day)


def _topic_note(source: Source, day: str) -> Note | NoteAction:
    metadata = source.fields.get("metadata")
    fields = {**(metadata if isinstance(metadata, dict) else {}), **source.fields}
    if _PERSONAL.fullmatch(str(fields.get("type") or source.stem)):
        return NoteAction("skip", source.path, "it is personal")
    heading = next((section for section in source.body.sections[:1] if section.level == 1), None)
    title = source.value("name", "title") or (heading.title if heading else source.stem)
    body = (source.body.without(heading) if heading else source.body).text.strip()
    text = "\n\n".join(dict.fromkeys(filter(None, (source.value("description"), body))))
    branch = fields.get("branch")
    return Note(source.path, title, shorten_homes(text), day, branch if isinstance(branch, str) else None)


def _inline_notes(source: Source, day: str) -> Iterator[Note | NoteAction]:
    """Older clients wrote their notes straight into the index."""
    text = _POINTER.sub("", source.body.text)
    opening = re.sub(r"\A\s*# .*", "", text)
    for entry in parse_entries(f"## Notes from auto memory\n{opening}"):
        name, body = f"{source.path}#{entry.title}", entry.text.partition("\n")[2].strip()
        if body and _PERSONAL.fullmatch(entry.title):
            yield NoteAction("skip", name, "it is personal")
        elif body:
            yield Note(name, entry.title, shorten_homes(body), entry.day or day)


@dataclass(frozen=True)
class Import:
    settings: Settings
    folder: Path
    author: str
    branches: Sequence[str] = ()
    update: bool = False
    prune: bool = False

    def plan(self) -> list[NoteAction]:
        present = parse_entries(read_raw(entries.entries_path(self.settings, "learning")))
        marks = ((_MARK.search(entry.text), entry) for entry in present)
        ours = {mark["note"]: entry for mark, entry in marks if mark and mark["origin"] == self._origin}
        titles, steps = {entry.key for entry in present}, []
        for note in _read_notes(self.settings, self.folder):
            step = self._step(note, ours.pop(state.mark(note.name), None), titles) if isinstance(note, Note) else note
            steps.append(step)
            titles |= {step.new.key} if step.new else set()
        return steps + [self._orphan(entry) for entry in ours.values()]

    def apply(self) -> list[NoteAction]:
        with write_lock(docs_path(self.settings)):
            steps = self.plan()
            entries.edit(self.settings, "learning", lambda text: _apply(steps, text))
        return steps

    @property
    def _origin(self) -> str:
        return state.mark(f"{self.author} {self.folder.resolve()}")

    def _step(self, note: Note, old: DatedEntry | None, titles: set[str]) -> NoteAction:
        if self.branches and not note.is_about(self.branches):
            return NoteAction("skip", note.name, "it is not about this branch")
        if old and _is_edited(old):
            return NoteAction("keep", note.name, "its entry was edited by hand")
        try:
            new = self._entry(note, old.day if old else note.day)
        except RefusedError as error:
            return NoteAction("skip", note.name, error.cause)
        if old and _digest(old.text) == _digest(new.text):
            return NoteAction("keep", note.name, "it is unchanged")
        if new.key in titles and not (old and old.key == new.key):
            return NoteAction("skip", note.name, "another entry has its title")
        if old and not self.update:
            return NoteAction("keep", note.name, "it has changed; --update brings that in")
        return NoteAction("update" if old else "add", note.name, new.title, old, new)

    def _orphan(self, entry: DatedEntry) -> NoteAction:
        if _is_edited(entry):
            return NoteAction("keep", entry.title, "its entry was edited by hand")
        if not self.prune:
            return NoteAction("keep", entry.title, "its note is gone or withheld; --prune removes it")
        return NoteAction("prune", entry.title, "its note is gone or withheld", entry)

    def _entry(self, note: Note, day: str) -> DatedEntry:
        fields = {"agent": "claude", "author": self.author, "tags": "auto-memory"}
        entry = entries.make_entry(self.settings, day, note.title, note.text, fields)
        mark = f"<!-- oxflow:import {self._origin} {state.mark(note.name)} {_digest(entry.text)} -->"
        return entry._replace(text=f"{entry.text}\n\n{mark}")


def _apply(steps: list[NoteAction], text: str) -> str:
    for step in steps:
        text = entries.replaced(text, step.old, step.new) if step.old else text
    return entries.appended(text, "learning", [step.new for step in steps if step.new and not step.old])


def _is_edited(entry: DatedEntry) -> bool:
    mark = _MARK.search(entry.text)
    return not mark or mark["digest"] != _digest(entry.text)


def _digest(text: str) -> str:
    """Ignores white space, which formatters change."""
    return state.mark(" ".join(_MARK.sub("", text).split()))
