"""`INDEX.md`: the recaps as a table for each month, for people who browse the repo itself."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.brain import time_order
from oxflow_brain.loader import Loader
from oxflow_brain.markdown import shorten
from oxflow_brain.model import Kind, Record
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.groups import grouped
from oxflow_brain.writing.patching import read_raw

_HEAD = "# Sessions\n\n<!-- Written by `oxflow-wiki index`. Edits here are lost. -->\n"
_COLUMNS = "| Date | Session | Author | Branch | TL;DR |\n|---|---|---|---|---|\n"
_EMPTY = "\nNo recaps yet.\n"
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")


class SessionIndex:
    """The index and its path. It uses no git history, so a shallow clone gives the same bytes."""

    def __init__(self, settings: Settings) -> None:
        folders = settings.folders
        if not folders.sessions or not settings.docs_root.is_dir():
            raise UsageError(f"{settings.docs_root} has no folder for recaps. Check `root` and `folders.sessions`.")
        self.name = index_path(settings)
        self.path = settings.docs_root / self.name
        if not self.path.resolve().is_relative_to(settings.docs_root.resolve()):
            raise UsageError(f"{self.path} leads out of the repo. Make it an ordinary file.")
        recaps = sorted(Loader(settings).load_without_history().of_kind(Kind.SESSION), key=time_order, reverse=True)
        months = grouped((f"{recap.date:%Y-%m}" if recap.date else "Undated", self._row(recap)) for recap in recaps)
        tables = [f"\n## {month}\n\n{_COLUMNS}{''.join(rows)}" for month, rows in months.items()]
        self.text = _HEAD + ("".join(tables) or _EMPTY)

    def is_current(self) -> bool:
        """Line ends do not count, since git may change them."""
        return read_raw(self.path) == self.text

    def write(self) -> Path:
        write_atomically(self.path, self.text)
        return self.path

    def _row(self, recap: Record) -> str:
        address = _address(self.name, str(recap.source))
        cells = (", ".join(recap.authors), recap.branch or "", shorten(recap.summary, 160))
        return f"| {recap.date or ''} | [{_text(recap.title)}]({address}) | {' | '.join(map(_text, cells))} |\n"


def index_path(settings: Settings) -> str:
    return f"{folder_prefix((*settings.folders.sessions, 'status/sessions')[0])}INDEX.md"


def without(text: str, index: str, recaps: Iterable[str]) -> str:
    """The text of the file `index` without the rows of some recaps, as if it had been written after their removal."""
    links = [f"]({_address(index, recap)}) |" for recap in recaps]
    rest = "".join(line for line in text.splitlines(keepends=True) if not any(link in line for link in links))
    rest = re.sub(rf"\n## [^\n]*\n\n{re.escape(_COLUMNS)}(?!\|)", "", rest)
    return rest + _EMPTY if rest == _HEAD else rest


def _address(index: str, recap: str) -> str:
    return quote(posixpath.relpath(f"/{recap}", f"/{posixpath.dirname(index)}"))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
