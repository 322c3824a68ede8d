"""Picks by name the few files that a chat's start needs. Loading a whole repo would take several times as long."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.encoding import decode
from oxflow_brain.loader import load_files
from oxflow_brain.model import Kind, Record
from oxflow_brain.plan import names
from oxflow_brain.reading import Source, read_file
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.tree import list_files
from oxflow_brain.records.places import Places, decision_number, folder_prefix
from oxflow_brain.settings import Settings
from oxflow_hooks.memory import disk, places

_RECAPS, _REVIEWS, _HANDOFFS, _DECISIONS = 12, 2, 12, 20
_OPENING_BYTES = 2048
_STORY_NUMBER = re.compile(r"(?<![\d.])(\d{1,3})[-_.]\d{1,3}(?!\d)")
_PLAN_DOCUMENT = re.compile(r"epic|stories|prd|-plan$", re.I)


class Sources:
    def __init__(self, settings: Settings, session_id: str) -> None:
        self.settings, self.session_id = settings, session_id
        self.branch = disk.branch(settings.repo)
        self.memory = places.memory_folder(settings)
        self._files = list_files(settings)

    def read(self, path: str) -> Source | None:
        """A file after the privacy filter, whatever the case of its name."""
        found = self._by_lower_name.get(posixpath.normpath(path).lower())
        return read_file(found, self.settings) if found else None

    def newest(self, folders: Iterable[str]) -> list[str]:
        """The dated or numbered files in some folders, the latest first."""
        prefixes = tuple(folder_prefix(folder).lower() for folder in folders)
        found = [path for path in self._files if path.lower().startswith(prefixes) and is_markdown(path)]
        return sorted(found, key=_recency, reverse=True)

    def holding(self, paths: Iterable[str], word: str) -> Iterator[str]:
        """The files that have `word` near their top. Only the readers decide what is shown of them."""
        pattern = re.compile(rf"{re.escape(word)}(?![\w/-])(?<![\w-].{{{len(word)}}})")
        for path in paths:
            try:
                with open(f"{self.settings.docs_root}/{path}", "rb", buffering=0) as file:
                    opening = file.read(_OPENING_BYTES)
            except OSError:
                continue
            if pattern.search(decode(opening) if b"\0" in opening else opening.decode(errors="replace")):
                yield path

    def on_branch(self, kind: Kind) -> list[Record]:
        """This branch's recaps or reviews, the latest first."""
        records = self.brain.of_kind(kind)
        ours = (r for r in records if r.branch == self.branch or self.branch in (r.meta.get("branches") or ()))
        return sorted(ours, key=time_order, reverse=True)

    @cached_property
    def handoffs(self) -> list[Source]:
        """This branch's, the latest first."""
        paths = self.newest([places.handoffs(self.settings)])
        found = map(self.read, islice(self.holding(paths, self.branch) if self.branch else paths, _HANDOFFS))
        ours = (source for source in found if source and source.value("branch") == self.branch)
        return sorted(ours, key=lambda source: source.value("timestamp") or "", reverse=True)

    @cached_property
    def decisions(self) -> list[str]:
        """Every decision's file, the latest first."""
        return sorted(self._by_kind[Kind.DECISION], key=_recency, reverse=True)

    @cached_property
    def brain(self) -> Brain:
        """The branch's work, its plan and the latest decisions, with the links between them."""
        work = []
        if self.branch:
            work += islice(self.holding(self.newest(self.settings.folders.sessions), self.branch), _RECAPS)
            work += islice(self.holding(self.newest(self.settings.folders.reviews), self.branch), _REVIEWS)
        return load_files(self.settings, [*work, *self._plan_files(work[:3]), *self.decisions[:_DECISIONS]])

    def _plan_files(self, recaps: Sequence[str]) -> list[str]:
        """The files that could describe a story that the branch or its recaps name."""
        texts = (source.text for source in map(self.read, recaps) if source)
        named = [self.branch or "", *(found for text in texts for found in re.findall(r"(?i)story\W{1,4}\S+", text))]
        epics = {int(number) for text in named for number in _STORY_NUMBER.findall(text)}
        stories = {names.to_id(match[0]) for text in named for match in _STORY_NUMBER.finditer(text)}

        def is_wanted(path: str) -> bool:
            stem = names.file_name(path).rpartition(".")[0]
            if story := names.story_name(stem):
                return names.to_id(story["two"]).rstrip("abcdefghijklmnopqrstuvwxyz") in stories
            if epic := names.epic_name(stem):
                return int(re.sub(r"\D", "", epic["one"])) in epics
            return _PLAN_DOCUMENT.search(stem) is not None

        if not stories:
            return []
        return [*filter(names.is_plan_data, self._files), *filter(is_wanted, self._by_kind[Kind.DOC])]

    @cached_property
    def _by_kind(self) -> dict[Kind, list[str]]:
        folders, homes, kinds = self.settings.folders, Places(self.settings.folders), defaultdict(list)
        many = tuple(folder_prefix(folder) for folder in (*folders.sessions, *folders.reviews, *folders.daily))
        for path in self._files:
            if not path.startswith(many) and is_markdown(path) and (place := homes.of(path)):
                kinds[place.kind].append(path)
        return kinds

    @cached_property
    def _by_lower_name(self) -> dict[str, str]:
        return {path.lower(): path for path in self._files}


def _recency(path: str) -> tuple[int, str]:
    name = path.rpartition("/")[2]
    return (0 if name[4:5] == name[7:8] == "-" and name[:2] == "20" else decision_number(name[:-3]) or 0), name
