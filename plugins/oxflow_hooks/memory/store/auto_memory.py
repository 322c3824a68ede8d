"""Reads the notes that Claude Code keeps for one developer, outside the repo. Nothing here writes to them."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.findings import Code
from oxflow_brain.reading.files import read_data
from oxflow_brain.reading.source import Source
from oxflow_brain.secrets import Scrubber, shorten_homes
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_hooks.memory.store.entries import parse_entries

_PERSONAL = re.compile(r"(?:user|personal|private)(?:[-_ ](?:pref|profile|role|info|notes).*)?|user_.*", re.I)
_HARMLESS = ("long-hex", "database-url")  # A commit, or a local database. A URL's password has a rule of its own.
# A line of the index, which only points at another note.
_POINTER = re.compile(r"^[ \t]*[-*] +\[[^\]\n]*\]\([^):\n]*\.md\).*\n?", re.M)


class Note(NamedTuple):
    name: str
    """Its file, and its heading where it is a part of `MEMORY.md`."""
    title: str
    text: str
    day: str
    branch: str | None = None
    withheld: str = ""
    """Why it stays private."""

    def is_about(self, branches: Sequence[str]) -> bool:
        text = self.branch or f"{self.name.removesuffix('.md')} {self.title} {self.text}"
        return any(re.search(rf"(?<![^\W_])(?<!-){re.escape(name)}(?![^\W_]|-)", text, re.I) for name in branches)


def read_notes(settings: Settings, folder: Path) -> Iterator[Note]:
    # Notes are taken from chats and arrive in bulk, so a password in one counts too.
    broad = Scrubber(allow=settings.privacy.allow, broad=True)
    for path in sorted(path for path in folder.rglob("*.md") if path.is_file() and not path.is_symlink()):
        name, day = path.relative_to(folder).as_posix(), str(dt.date.fromtimestamp(path.stat().st_mtime))
        reading = read_data(name, decode(path.read_bytes()).encode(), settings)
        if reading.source is None:
            yield Note(name, "", "", day, withheld="it is private or unreadable")
        elif any(finding.code is Code.SECRET for finding in reading.findings) or any(
            found.rule not in _HARMLESS for found in broad.find(reading.source.text)
        ):
            yield Note(name, "", "", day, withheld="it holds a secret")
        elif name.lower() == "memory.md":
            yield from _inline_notes(reading.source, day)
        else:
            yield _topic_note(reading.source, day)


def _topic_note(source: Source, day: str) -> Note:
    metadata = source.fields.get("metadata")
    fields = {**(metadata if isinstance(metadata, dict) else {}), **source.fields}
    if _PERSONAL.fullmatch(str(fields.get("type") or source.stem)):
        return Note(source.path, "", "", day, withheld="it is personal")
    heading = next((section for section in source.body.sections[:1] if section.level == 1), None)
    title = source.value("name", "title") or (heading.title if heading else source.stem)
    body = (source.body.without(heading) if heading else source.body).text.strip()
    text = "\n\n".join(dict.fromkeys(filter(None, (source.value("description"), body))))
    branch = fields.get("branch")
    return Note(source.path, title, shorten_homes(text), day, branch if isinstance(branch, str) else None)


def _inline_notes(source: Source, day: str) -> Iterator[Note]:
    """Older clients wrote their notes straight into the index."""
    text = _POINTER.sub("", source.body.text)
    opening = re.sub(r"\A\s*# .*", "", text)
    for entry in parse_entries(f"## Notes from auto memory\n{opening}"):
        name, body = f"{source.path}#{entry.title}", entry.text.partition("\n")[2].strip()
        if body and _PERSONAL.fullmatch(entry.title):
            yield Note(name, "", "", day, withheld="it is personal")
        elif body:
            yield Note(name, entry.title, shorten_homes(body), entry.day or day)
