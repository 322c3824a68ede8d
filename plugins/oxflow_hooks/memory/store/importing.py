"""Brings auto-memory notes into `learnings.md`, and keeps the entries that came that way up to date."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings
from oxflow_brain.support.files import write_lock
from oxflow_brain.writing import journal
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.memory.store import entries
from oxflow_hooks.memory.store.auto_memory import Note, read_notes
from oxflow_hooks.memory.store.entries import DatedEntry, RefusedError
from oxflow_hooks.runtime import state

# Whose folder an entry came from, which note, and a digest that shows an edit by hand.
_MARK = re.compile(r"\n+<!-- oxflow:import (?P<origin>\w+) (?P<note>\w+) (?P<digest>\w+) -->")


class Action(StrEnum):
    ADD = "add"
    UPDATE = "update"
    PRUNE = "prune"
    KEEP = "keep"
    SKIP = "skip"


class NoteAction(NamedTuple):
    action: Action
    name: str
    detail: str
    old: DatedEntry | None = None
    new: DatedEntry | None = None


@dataclass(frozen=True)
class Import:
    settings: Settings
    folder: Path
    author: str
    branches: Sequence[str] = ()
    update: bool = False
    prune: bool = False

    def plan(self) -> list[NoteAction]:
        present = entries.parse_entries(read_raw(entries.entries_path(self.settings, "learning")))
        marks = ((_MARK.search(entry.text), entry) for entry in present)
        ours = {mark["note"]: entry for mark, entry in marks if mark and mark["origin"] == self._origin}
        titles, steps = {entry.key for entry in present}, []
        for note in read_notes(self.settings, self.folder):
            if note.withheld:
                steps.append(NoteAction(Action.SKIP, note.name, note.withheld))
                continue
            steps.append(step := self._step(note, ours.pop(_short(note.name), None), titles))
            titles |= {step.new.key} if step.new else set()
        return steps + [self._orphan(entry) for entry in ours.values()]

    def apply(self) -> list[NoteAction]:
        path = entries.entries_path(self.settings, "learning")
        root = self.settings.docs_root
        with write_lock(root), journal.noted(root, path, path.with_name(entries.MERGE_RULES)):
            steps = self.plan()
            if patch(path, lambda text: _apply(steps, text)):
                entries.keep_both_sides(path.parent)
        return steps

    @property
    def _origin(self) -> str:
        return _short(f"{self.author} {self.folder.resolve()}")

    def _step(self, note: Note, old: DatedEntry | None, titles: set[str]) -> NoteAction:
        if self.branches and not note.is_about(self.branches):
            return NoteAction(Action.SKIP, note.name, "it is not about this branch")
        if old and _is_edited(old):
            return NoteAction(Action.KEEP, note.name, "its entry was edited by hand")
        try:
            new = self._entry(note, old.day if old else note.day)
        except RefusedError as error:
            return NoteAction(Action.SKIP, note.name, error.cause)
        if old and _digest(old.text) == _digest(new.text):
            return NoteAction(Action.KEEP, note.name, "it is unchanged")
        if new.key in titles and not (old and old.key == new.key):
            return NoteAction(Action.SKIP, note.name, "another entry has its title")
        if old and not self.update:
            return NoteAction(Action.KEEP, note.name, "it has changed; --update brings that in")
        return NoteAction(Action.UPDATE if old else Action.ADD, note.name, new.title, old, new)

    def _orphan(self, entry: DatedEntry) -> NoteAction:
        if _is_edited(entry):
            return NoteAction(Action.KEEP, entry.title, "its entry was edited by hand")
        if not self.prune:
            return NoteAction(Action.KEEP, entry.title, "its note is gone or withheld; --prune removes it")
        return NoteAction(Action.PRUNE, entry.title, "its note is gone or withheld", entry)

    def _entry(self, note: Note, day: str) -> DatedEntry:
        fields = {"agent": "claude", "author": self.author, "tags": "auto-memory"}
        entry = entries.make_entry(self.settings, day, note.title, note.text, fields)
        mark = f"<!-- oxflow:import {self._origin} {_short(note.name)} {_digest(entry.text)} -->"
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
    return _short(" ".join(_MARK.sub("", text).split()))


def _short(text: str) -> str:
    return state.key(text)[:8]
