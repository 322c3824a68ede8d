"""A repo's decision log: where it is, how it names its files, and which number comes next."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.errors import UsageError
from oxflow_brain.settings import Settings
from oxflow_brain.writing.names import free_path, slugify
from oxflow_brain.writing.patching import patch

_USUAL_FOLDERS = ("decisions", "docs/decisions", "docs/adr", "adr", "doc/adr", "docs/architecture/decisions")
_DATED = re.compile(r"(?:19|20)\d\d(-?)\d\d\1\d\d(?=[-_ ])")
_NUMBERED = re.compile(r"(?P<prefix>(?:adr[-_ ]?)?)(?P<digits>\d{1,6})(?P<rest>(?:[-_. ].*)?\.(?:md|markdown))", re.I)
_NO_RECORD = re.compile(r"[-_. ]*(?:adr[-_])?(?:template|index)\.\w+", re.I)


class Name(NamedTuple):
    """A numbered file name, such as `ADR-003-use-ltree.md`, in its parts."""

    prefix: str
    digits: str
    rest: str

    @property
    def number(self) -> int:
        return int(self.digits)

    def numbered(self, number: int) -> str:
        return f"{self.prefix}{number:0{len(self.digits)}}{self.rest}"


def parse_name(file_name: str) -> Name | None:
    match = None if _DATED.match(file_name) else _NUMBERED.fullmatch(file_name)
    return Name(*match.groups()) if match and not _NO_RECORD.fullmatch(match["rest"]) else None


def decision_folders(settings: Settings) -> list[str]:
    """Every folder that may hold the log, from the root, with the configured ones first."""
    return list(dict.fromkeys((*settings.folders.decisions, *_USUAL_FOLDERS)))


def decision_files(settings: Settings) -> list[Path]:
    """The records, by name alone, so that private and broken ones keep their numbers."""
    files = (path for folder in decision_folders(settings) for path in sorted((settings.docs_root / folder).glob("*")))
    return [path for path in files if parse_name(path.name) or _DATED.match(path.name)]


def decision_folder(settings: Settings) -> Path:
    """Where new decisions go: the folder in the settings, else the one that the repo already uses."""
    configured, files = settings.folders.decisions, decision_files(settings)
    if configured and configured != Settings().folders.decisions:
        return settings.docs_root / configured[0]
    return files[0].parent if files else settings.docs_root / decision_folders(settings)[0]


def next_number(file_names: Iterable[str]) -> int:
    return max((name.number for name in map(parse_name, file_names) if name), default=0) + 1


def next_path(settings: Settings, title: str, day: dt.date, taken: Iterable[str] = ()) -> Path:
    """The file for a new decision, named like the latest one. `taken` adds file names known only elsewhere."""
    folder, files, slug = decision_folder(settings), decision_files(settings), slugify(title, "decision")
    neighbours = [path.name for path in files if path.parent == folder]
    names = [name for name in map(parse_name, neighbours) if name]
    if not names and neighbours and (dated := _DATED.match(neighbours[-1])):
        return free_path(folder / f"{day.isoformat().replace('-', dated[1])}-{slug}.md")
    style = max(names, key=lambda name: name.number, default=Name("", "0000", ""))
    rest = f"-{slug}-decision.md" if _NO_RECORD.fullmatch(f"{slug}.md") else f"-{slug}.md"
    return folder / style._replace(rest=rest).numbered(next_number([*(path.name for path in files), *taken]))


def find_decision(settings: Settings, reference: str) -> Path:
    """The file that `3`, `ADR-003`, a stem or a path names."""
    files = decision_files(settings)
    found = [path for path in files if Path(reference).name in (path.name, path.stem)]
    if not found and (wanted := parse_name(f"{reference}.md")) and wanted.rest == ".md":
        found = [path for path in files if (name := parse_name(path.name)) and name.number == wanted.number]
    if not found:
        raise UsageError(f"No decision is called {reference!r}. Give its number or its file's name.")
    if len(found) > 1:
        raise UsageError(f"{' and '.join(path.name for path in found)} share that number. Give the file's name.")
    return found[0]


def label(path: Path) -> str:
    """`ADR-003`, or the stem in a log that is named by date."""
    return f"ADR-{name.number:03}" if (name := parse_name(path.name)) else path.stem


def renumber(path: Path, number: int, citing: Iterable[Path] = ()) -> Path:
    """Give a decision another number: in its name, its title, and the files that link to it."""
    name = parse_name(path.name)
    if name is None:
        raise UsageError(f"{path} has no number to change.")
    target = path.with_name(name.numbered(number))
    for other in citing:
        patch(other, lambda text: retarget(text, path, target))
    heading = re.compile(rf"^(# +(?:ADR[- ]?)?)(0*{name.number})(?=[:. \r\n])", re.M | re.I)
    patch(path, lambda text: heading.sub(lambda match: f"{match[1]}{number:0{len(match[2])}}", text, count=1))
    return path.rename(target)


def retarget(text: str, old: Path, new: Path) -> str:
    """Point the lines that name a renumbered file at its new name. A bare number may mean its rival, and stays."""
    old_label = re.compile(rf"\bADR[- ]?0*{label(old)[4:].lstrip('0')}\b", re.I)
    lines = text.splitlines(keepends=True)
    return "".join(
        old_label.sub(label(new), line.replace(old.stem, new.stem)) if old.stem in line else line for line in lines
    )
