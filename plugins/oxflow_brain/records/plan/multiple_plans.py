"""Keeps two plans apart where each has its own story 1.1. The main plan keeps the plain ids.

Two plans may be in different files, or be phases of one document.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, takewhile

from oxflow_brain.markdown import BlockKind, Document
from oxflow_brain.model import Kind
from oxflow_brain.records.plan import names
from oxflow_brain.records.plan.entries import Phase, PlanEntry, Rank
from oxflow_brain.records.plan.outline import PlanSection
from oxflow_brain.records.values import shared_folders
from oxflow_brain.support.groups import grouped

# The kinds of file that can show that there are two plans, the most telling first.
_WITNESSES = (Rank.TRACKER, Rank.EPICS_DOCUMENT, Rank.SHARD, Rank.PRD, Rank.STORY_FILE)
_STOCK_WORDS = frozenset(
    {"artifacts", "bmad", "breakdown", "doc", "docs", "epic", "epics", "implementation", "md", "output", "plan"}
    | {"planning", "prd", "sprint", "status", "stories", "story", "and", "yaml", "yml"}
)


@dataclass(eq=False)
class _File:
    """One file of a plan, one phase in a file, or one folder of story files."""

    path: str
    rank: Rank
    phase: Phase | None
    entries: list[PlanEntry] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)
    """Its stories, by id."""


def keep_apart(entries: list[PlanEntry]) -> list[PlanEntry]:
    """`entries`, with the name of its plan before each id outside the main plan: `admin-1.1`."""
    files = _files(entries, by_folder=False)
    rivals = _rivals([file for file in files if file.rank is not Rank.STORY_FILE])
    if not rivals:
        files = _files(entries, by_folder=True)
        if not (rivals := _rivals([file for file in files if file.rank is Rank.STORY_FILE])):
            return entries
    plans: list[list[_File]] = []
    for file in sorted(files, key=lambda file: (file not in rivals, _order(file))):
        open_to_it = [plan for plan in plans if rivals.get(file, set()).isdisjoint(plan)]
        if open_to_it:
            max(open_to_it, key=lambda plan: _fit(file, plan, plans)).append(file)
        else:
            plans.append([file])
    # The plan that is being tracked is the main one.
    plans.sort(
        key=lambda plan: min(_order(file) for file in plan if file in rivals or not names.is_archived(file.path))
    )
    prefixes = [""]
    for plan in plans[1:]:
        words = "-".join(_own_words(plan, plans)[:2]) or "plan"
        words = words if words[0].isalpha() else f"plan{words}"
        prefixes.append(words if words not in prefixes else f"{words}{len(prefixes) + 1}")
    documents = ([file for file in plan if file.rank is not Rank.TRACKER] for plan in plans)
    described = [grouped(pair for file in files for pair in file.titles.items()) for files in documents]
    found = [entry for entry in entries if entry.folder is not None]
    for index, plan in enumerate(plans):
        for entry in (entry for file in plan for entry in file.entries):
            name = prefixes[_home(entry, index, described)]
            found.append(replace(entry, id=f"{name}-{entry.id}", plan=name) if name else entry)
    return found


def _files(entries: Iterable[PlanEntry], *, by_folder: bool) -> list[_File]:
    files: dict[tuple[str, Phase | None], _File] = {}
    for entry in (entry for entry in entries if entry.folder is None):
        is_joined = by_folder and entry.rank is Rank.STORY_FILE and not names.is_archived(entry.path)
        path = entry.path.rpartition("/")[0] + "/" if is_joined else entry.path
        # `epics-admin.md` is read as a shard while it holds one epic.
        is_document = entry.rank is Rank.SHARD and "epics" in names.words(names.stem(path))
        rank = Rank.EPICS_DOCUMENT if is_document else entry.rank
        file = files.setdefault((path, entry.phase), _File(path, rank, entry.phase))
        file.rank = min(file.rank, rank)
        file.entries.append(entry)
        if entry.kind is Kind.STORY:
            file.titles.setdefault(entry.id, entry.title)
    return list(files.values())


def _order(file: _File) -> tuple[object, ...]:
    rank = _WITNESSES.index(file.rank) if file.rank in _WITNESSES else len(_WITNESSES)
    return rank, len(_words(file.path)), file.path, file.phase or ()


def _rivals(files: Sequence[_File]) -> dict[_File, set[_File]]:
    """Files of one kind that give the same numbers to other stories. Between kinds, titles drift too much to tell."""
    witnesses = (file for file in files if (file.rank in _WITNESSES or file.phase) and not names.is_archived(file.path))
    having = grouped(((file.rank, id_), file) for file in witnesses for id_ in file.titles)
    rivals: dict[_File, set[_File]] = defaultdict(set)
    for one, other in {pair for group in having.values() for pair in combinations(group[:20], 2)}:
        shared = one.titles.keys() & other.titles.keys()
        verdicts = [names.compare_titles(one.titles[id_], other.titles[id_]) for id_ in shared]
        # A single clash is a slip, unless it is the first story of two documents or trackers.
        is_a_start = one.rank is not Rank.STORY_FILE and any(id_.endswith(".1") for id_ in shared)
        clash = verdicts.count(-1) > verdicts.count(1) and (verdicts.count(-1) > 1 or is_a_start)
        if clash or one.path == other.path:  # Two phases of one document are known to differ.
            rivals[one].add(other)
            rivals[other].add(one)
    return dict(rivals)


def _fit(file: _File, plan: list[_File], plans: list[list[_File]]) -> tuple[int, int, int, int]:
    """By titles in common, then by the plan's name in the path, then by the nearest folder, then by ids in common."""
    shared = grouped((id_, other.titles[id_]) for other in plan for id_ in file.titles if id_ in other.titles)
    agreed = sum(_agrees(file.titles[id_], titles) for id_, titles in shared.items())
    named = len(set(_words(file.path)) & set(_own_words(plan, plans))) if plan is not plans[0] else 0
    near = max(shared_folders(file.path, other.path) for other in plan[:3])
    return agreed, named, near, len(shared)


def _agrees(title: str, others: Iterable[str]) -> bool:
    return any(names.compare_titles(title, other) > 0 for other in others)


def _home(entry: PlanEntry, own: int, described: Sequence[dict[str, list[str]]]) -> int:
    """One tracker may list the stories of both plans, and then each line's slug tells its plan."""
    if entry.rank is not Rank.TRACKER or entry.kind is not Kind.STORY:
        return own
    return next((i for i in (own, *range(len(described))) if _agrees(entry.title, described[i].get(entry.id, ()))), own)


def _words(path: str) -> list[str]:
    return [word for word in names.words(path) if word not in _STOCK_WORDS]


def _own_words(plan: list[_File], plans: list[list[_File]]) -> list[str]:
    """The words that only this plan has in the path of its first file, or the heading of its phase."""
    if (phase := plan[0].phase) and (words := _words(phase.title)):
        return words
    others = {word for other in plans if other is not plan for word in _words(other[0].path)}
    words = [word for word in dict.fromkeys(_words(plan[0].path)) if word not in others]
    return words if not words or words[0].isalpha() else [word for word in words if not word.isdecimal()] or words


def find_phases(body: Document, parts: Sequence[PlanSection]) -> list[Phase]:
    """Empty for a document with one plan. A later number that occurs twice is a slip, and starts none."""
    stories = grouped((part.epic.block.line, (part.heading.id, part.heading.title)) for part in parts if part.epic)
    epics = [part for part in parts if part.is_heading and part.block.line in stories]

    def compare(one: PlanSection, other: PlanSection) -> tuple[int, list[int]]:
        own, others = dict(stories[one.block.line]), dict(stories[other.block.line])
        verdicts = [names.compare_titles(own[id_], others[id_]) for id_ in own.keys() & others.keys()]
        return names.compare_titles(one.heading.title, other.heading.title), verdicts

    def repeats(index: int) -> bool:
        """Whether an epic that follows tells an earlier one again, as details do after a summary."""
        following = takewhile(lambda epic: epic.heading.id != epics[index].heading.id, epics[index + 1 :])
        found = (compare(a, b) for a in following for b in epics[:index] if a.heading.id == b.heading.id)
        return any(of_epics > 0 and sum(verdicts) > 0 for of_epics, verdicts in found)

    def differ(one: PlanSection, other: PlanSection) -> bool:
        of_epics, verdicts = compare(one, other)
        return bool(verdicts) and of_epics < 1 and sum(verdicts) <= 0 and of_epics + sum(verdicts) < 0

    starts: dict[int, PlanSection] = {}
    for index, epic in enumerate(epics):
        may_start = epic.heading.id in ("1", epics[0].heading.id)
        earlier = [other for other in epics[:index] if other.heading.id == epic.heading.id] if may_start else []
        if not index or (earlier and all(differ(epic, other) for other in earlier) and not repeats(index)):
            starts[epics[index - 1].end if index else 0] = epic
    return [_phase(body, *start, n) for n, start in enumerate(starts.items(), 1)] if len(starts) > 1 else []


def in_phases(entries: Sequence[PlanEntry], phases: Sequence[Phase]) -> Iterator[PlanEntry]:
    """An overview may list the epics of every phase, so an epic with no stories goes by its title."""
    lines = [phase.line for phase in phases]
    placed = [replace(e, phase=phases[max(bisect_right(lines, e.line) - 1, 0)]) for e in entries]
    full = [entry for entry in placed if entry.kind is Kind.EPIC and entry.weight]
    for entry in placed:
        same = (epic for epic in full if epic.id == entry.id and names.compare_titles(epic.title, entry.title) > 0)
        is_listed = entry.kind is Kind.EPIC and not entry.weight
        yield replace(entry, phase=next(same, entry).phase) if is_listed else entry


def _phase(body: Document, after: int, epic: PlanSection, number: int) -> Phase:
    """It starts at the highest heading between the plan before it and its first epic."""
    between = (b for b in body.blocks if b.kind is BlockKind.HEADING and after <= b.line < epic.block.line)
    above = [block for block in between if block.level <= epic.block.level]
    if not above:
        return Phase(epic.block.line, f"Part {number}")
    heading = min(above, key=lambda block: block.level)
    return Phase(heading.line, heading.text)
