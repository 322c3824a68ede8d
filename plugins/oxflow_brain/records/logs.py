"""Decision logs: which files are numbered together, which log is the main one, and what the others are called."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from oxflow_brain.records.classify import LOG_FOLDER, PROPOSALS, decision_name, numbered
from oxflow_brain.settings.tables import Folders, folder_prefix
from oxflow_brain.support.groups import grouped

# Folders that say what a file is, and not which part of a repo it is about.
_PAPERWORK = re.compile(
    r"(?:\d+[-_])?(?:docs?|documentation|architecture|arch|design|technical|tech|dev|development|engineering|wiki"
    rf"|internal|project|content|src|source|{LOG_FOLDER.pattern}|{PROPOSALS.pattern})"
)


class LogFile(NamedTuple):
    """A decision's place among the logs."""

    path: str
    folder: str
    """In lower case. A log that is one file counts as a folder."""
    prefix: str
    number: int | None
    is_lesser: bool = False
    """Whether it is a proposal or a section of a file. A folder of decisions is the main log before those."""

    @classmethod
    def of(cls, path: str) -> LogFile:
        name, folder = decision_name(path)
        prefix, number = numbered(name) or ("", None)
        return cls(path, folder.lower(), prefix.lower(), number)


@dataclass(eq=False)
class Log:
    prefix: str
    name: str = ""
    """What stands before the numbers in its ids. Empty for the main log."""
    numbers: set[int] = field(default_factory=set)


def scope(folder: str) -> str:
    """The part of a repo that a log speaks for: `apps/demo/` for `apps/demo/docs/adr`, and all of it for `docs/adr`."""
    names = folder.lower().split("/") if folder else []
    while names and _PAPERWORK.fullmatch(names[-1]):
        names.pop()
    return "".join(f"{name}/" for name in names)


def sort_into_logs(entries: Iterable[LogFile], folders: Folders) -> dict[LogFile, Log]:
    """Each entry's log, with the main log's entries first. Folders that go on from each other's numbers are one log."""
    homes = [folder_prefix(folder).lower().rstrip("/") for folder in folders.decisions]
    groups = grouped(((entry.folder, entry.prefix), entry) for entry in entries)
    tops = {folder: _top(folder, homes) for folder, _ in groups}
    sizes = Counter(tops[folder] for (folder, _), group in groups.items() for _ in group)

    def rank(key: tuple[str, str]) -> tuple[object, ...]:
        (folder, prefix), top = key, tops[key[0]]
        home = homes.index(top) if top in homes else len(homes)
        among_tops = home, bool(scope(top)), -sizes[top], top
        within_its_top = bool(prefix), folder != top, -len(groups[key]), key
        return groups[key][0].is_lesser, among_tops, within_its_top

    logs: list[Log] = []
    at_top: dict[tuple[str, str], Log] = {}
    found: dict[LogFile, Log] = {}
    for key in sorted(groups, key=rank):
        (folder, prefix), group = key, groups[key]
        numbers = {entry.number for entry in group if entry.number is not None}
        sibling = at_top.get((tops[folder], prefix))
        log = sibling or next((main for main in logs[:1] if main.prefix == prefix and not group[0].is_lesser), None)
        if log is None or _starts_again(numbers, log, is_sibling=sibling is not None):
            log = Log(prefix, _name(folder, prefix, logs) if logs else "")
            logs.append(log)
        at_top.setdefault((tops[folder], prefix), log)
        log.numbers |= numbers
        found |= dict.fromkeys(group, log)
    return found


def _top(folder: str, homes: Sequence[str]) -> str:
    """`decisions` for `decisions/storage`."""
    names = folder.split("/")
    above = ("/".join(names[:end]) for end in range(len(names), 0, -1))
    return next((top for top in above if top in homes or LOG_FOLDER.fullmatch(top.rpartition("/")[2])), folder)


def _starts_again(numbers: set[int], log: Log, *, is_sibling: bool) -> bool:
    """One number that two sub-folders share is a slip, unless it is where a count begins."""
    shared = numbers & log.numbers
    is_a_slip = is_sibling and len(shared) == 1
    return bool(shared & {0, 1}) or (2 * len(shared) > len(numbers) and not is_a_slip)


def _name(folder: str, prefix: str, others: Sequence[Log]) -> str:
    """The shortest of these that is free: its prefix, the package that it is in, or its folder."""
    package, own = scope(folder).rstrip("/").split("/"), folder.split("/")
    choices = ["-".join(names[start:]) for names in (package, own) for start in reversed(range(len(names)))]
    choices = [prefix, *(f"{choice}-{prefix}" if prefix else choice for choice in choices)]
    taken = {"", *(log.name for log in others)}
    names = (re.sub(r"[\W_]+", "-", choice).strip("-") for choice in choices)
    return next((name for name in names if name not in taken), f"log{len(others) + 1}")
