"""Gathers every file's entries by epic and story, in order of precedence."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache

from oxflow_brain.findings import Finding
from oxflow_brain.model import Kind, Status
from oxflow_brain.records.plan import multiple_plans, names, tickets
from oxflow_brain.records.plan.entries import PlanEntry, PlanReading, Rank
from oxflow_brain.records.statuses import parse_status, status_of_epic
from oxflow_brain.support.groups import grouped

Key = tuple[Kind, str]


@dataclass(frozen=True, slots=True)
class PlanItem:
    """An epic or a story, merged from every file that describes it."""

    entries: Sequence[PlanEntry]
    status: Status
    epic: str | None = None
    """A story's epic, which may be only a number that no file describes."""
    tracked: bool = True
    """False where there is a tracker, and it leaves this out."""

    @property
    def status_place(self) -> tuple[str, int]:
        """The file and the line that give it its status, or else where it is first described."""
        stated = ((e.path, e.status.line) for e in self.entries if e.status and parse_status(e.status.text))
        return next(stated, (self.entries[0].path, self.entries[0].line))

    @property
    def name(self) -> str:
        """What the first source calls it, most often the tracker's slug. It outlasts a change of number."""
        return next((entry.title for entry in self.entries if entry.title), "")


def gather(readings: Iterable[PlanReading], hidden: Set[Key] = frozenset()) -> tuple[list[PlanEntry], list[Finding]]:
    """Every file's entries under their final ids."""
    entries, findings = collect(readings)
    return multiple_plans.keep_apart([entry for entry in entries if (entry.kind, entry.id) not in hidden]), findings


def collect(readings: Iterable[PlanReading]) -> tuple[list[PlanEntry], list[Finding]]:
    """Every file's entries as if there were one plan, without those of files that turn out to be notes."""
    readings = [reading for reading in readings if reading.entries or reading.in_folder]
    in_folders = [e for r in readings for e in (*r.entries, r.in_folder) if e and e.folder is not None]
    entries, findings = tickets.assign_ids(in_folders)
    numbered = {entry.path for entry in entries}
    readings = [r for r in readings if r.entries and r.entries[0].folder is None and r.entries[0].path not in numbered]
    entries += [entry for reading in readings if reading.notes_words is None for entry in reading.entries]
    entries = _settle_ids(entries)
    if doubtful := [reading for reading in readings if reading.notes_words is not None]:
        entries += _confirmed(doubtful, entries)
    return _without_stray_names(entries), findings


def merge(entries: Iterable[PlanEntry]) -> dict[Key, PlanItem]:
    in_order = sorted(entries, key=lambda e: (_precedence(e.path, e.rank, e.weight), e.line))
    groups = grouped(((entry.kind, entry.id), entry) for entry in in_order)
    epics = {id_: _without_namesakes(group) for (kind, id_), group in groups.items() if kind is Kind.EPIC}
    stories = {id_: _by_slug(_without_namesakes(group)) for (kind, id_), group in groups.items() if kind is Kind.STORY}
    parents = {id_: epic_of(id_, epics, stories) for id_ in stories}
    listed_in: dict[str | None, set[tuple[Rank, str]]] = defaultdict(set)
    for id_, group in stories.items():
        listed_in[parents[id_]].update((e.rank, e.path) for e in group if e.rank in (Rank.SHARD, Rank.EPICS_DOCUMENT))

    with_tracker = _tracker_decides(stories.values())
    items: dict[Key, PlanItem] = {}
    for id_, group in stories.items():
        epic = parents[id_]
        if all(_is_stale(entry, listed_in[epic]) for entry in group):
            continue
        abandoned = epic in epics and _stated(epics[epic]) is Status.DROPPED
        status = _stated(group) or (Status.DROPPED if abandoned else Status.BACKLOG)
        items[Kind.STORY, id_] = PlanItem(group, status, epic, group[0].plan not in with_tracker or _is_listed(group))
    members = grouped((story.epic, story) for story in items.values())
    for id_, group in epics.items():
        if members[id_] or any(entry.rank < Rank.EPIC_LIST for entry in group):
            in_scope = [story for story in members[id_] if story.tracked]
            status = _stated(group) or status_of_epic(story.status for story in in_scope or members[id_])
            is_tracked = group[0].plan not in with_tracker or bool(in_scope) or _is_listed(group)
            items[Kind.EPIC, id_] = PlanItem(group, status, None, is_tracked)
    return items


def _tracker_decides(stories: Collection[list[PlanEntry]]) -> set[str]:
    """The plans in which only what a tracker lists counts.

    A plan with no line in it may be an earlier draft. It counts whole only if it has a file for a story that is new.
    """
    tracked = [
        group for group in stories if any(e.rank is Rank.TRACKER and not names.is_archived(e.path) for e in group)
    ]
    if not tracked:
        return set()
    titles = {tuple(names.words(entry.title)) for group in tracked for entry in group}
    files = (entry for group in stories for entry in group if entry.source and not names.is_archived(entry.path))
    alive = {entry.plan for entry in files if tuple(names.words(entry.title)) not in titles}
    return {group[0].plan for group in tracked} | ({group[0].plan for group in stories} - alive)


def epic_of(story: str, epics: Mapping[str, object], stories: Mapping[str, object]) -> str | None:
    """4.5.1 is in epic 4.5, unless there is no such epic and it is a part of story 4.5."""
    parent = story.rpartition(".")[0]
    if parent in epics or not parent[:1].isdigit():
        return next((epic for epic in (parent, parent.rpartition(".")[0]) if epic in epics), None)
    grandparent = parent.rpartition(".")[0]
    return grandparent if grandparent and (parent in stories or grandparent in epics) else parent


def _is_listed(entries: Iterable[PlanEntry]) -> bool:
    """Whether a tracker lists it. BMAD 7 tracks its tickets in their own folders."""
    return any(entry.rank in (Rank.TRACKER, Rank.LISTING) or entry.folder is not None for entry in entries)


def _stated(entries: Iterable[PlanEntry]) -> Status | None:
    return next((status for entry in entries if entry.status and (status := parse_status(entry.status.text))), None)


@lru_cache(maxsize=8192)
def _precedence(path: str, rank: Rank, weight: int) -> tuple[object, ...]:
    archived = names.is_archived(path)
    # Teams move finished stories to an archive, where each is still the story's own file.
    outdated = archived and rank is not Rank.STORY_FILE
    # Between documents the name decides, unless one of them only lists the epic.
    between_files = {Rank.TRACKER: 0, Rank.EPICS_DOCUMENT: min(weight, 1)}.get(rank, weight)
    is_usual_name = names.file_name(path).lower() in ("epics.md", "sprint-status.yaml")
    return outdated, rank, archived, -between_files, not is_usual_name, path, -weight


def _without_stray_names(entries: list[PlanEntry]) -> list[PlanEntry]:
    """ "Story US-12" or "Epic MVP" is part of the plan only if a tracker lists it, or if epic and story both exist."""
    named = [(e.id.partition(".")[0], e) for e in entries if names.is_named(e.id) and e.folder is None]
    stated = {name for name, e in named if e.rank is Rank.TRACKER or (e.source and e.source.kind)}
    epics, parents = ({name for name, e in named if e.kind is kind} for kind in (Kind.EPIC, Kind.STORY))
    known = stated | (epics & parents)
    return [e for e in entries if e.folder is not None or not names.is_named(e.id) or e.id.partition(".")[0] in known]


def _by_slug(entries: list[PlanEntry]) -> list[PlanEntry]:
    """Of two files for one story, the one that the tracker's slug names comes first."""
    places = [
        i for i, entry in enumerate(entries) if entry.rank is Rank.STORY_FILE and not names.is_archived(entry.path)
    ]
    if len(places) < 2 or entries[0].rank is not Rank.TRACKER or not (slug := entries[0].title):
        return entries

    def fit(entry: PlanEntry) -> tuple[bool, bool]:
        stem, wanted = names.words(names.stem(entry.path)), names.words(slug)
        is_exact = stem[-len(wanted) :] == wanted and len(stem) <= len(wanted) + 4
        return is_exact, max(names.compare_titles(slug, text) for text in (entry.title, " ".join(stem))) > 0

    best = max(places, key=lambda index: fit(entries[index]))
    return [*entries[: places[0]], entries[best], *entries[places[0] : best], *entries[best + 1 :]]


def _without_namesakes(entries: list[PlanEntry]) -> list[PlanEntry]:
    """Leaves out what an archived plan said of another story with the same number."""
    live = [entry for entry in entries if not names.is_archived(entry.path)]
    if len(live) == len(entries) or not (title := {word for entry in live for word in names.words(entry.title)}):
        return entries
    words = [set(names.words(entry.title)) for entry in entries]
    return [entry for entry, own in zip(entries, words, strict=True) if 2 * len(own & title) >= len(own)]


def _is_stale(entry: PlanEntry, better: set[tuple[Rank, str]]) -> bool:
    """Whether a story is left over in a document from which its epic has since moved."""
    if entry.rank is Rank.EPICS_DOCUMENT:
        shards = entry.path.rpartition(".")[0] + "/"
        return any(rank is Rank.SHARD and path.startswith(shards) for rank, path in better)
    return entry.rank >= Rank.PRD and bool(better)


def _settle_ids(entries: list[PlanEntry]) -> list[PlanEntry]:
    """Shortens ids whose last number turns out to start a slug, as in `1-2-3-way-merge`."""
    if not any(entry.id.count(".") == 1 + (entry.kind is Kind.STORY) for entry in entries):
        return entries
    known = {(entry.kind, entry.id) for entry in entries}
    written = {(entry.kind, entry.id) for entry in entries if entry.rank is not Rank.TRACKER}
    tracked = {(entry.kind, entry.id) for entry in entries if entry.rank is Rank.TRACKER}
    parents = Counter(id_.rpartition(".")[0] for _, id_ in known)

    def settled(entry: PlanEntry) -> PlanEntry:
        short, _, number = entry.id.rpartition(".")
        if (entry.kind, entry.id) in written or (entry.kind, short) in tracked or not entry.title:
            return entry
        if entry.kind is Kind.EPIC:
            is_slug = (Kind.EPIC, short) in written and not parents[entry.id]
        else:
            alone = parents[short] == 1 and (Kind.EPIC, short.rpartition(".")[0]) in known
            is_slug = (Kind.EPIC, short) not in known and ((Kind.STORY, short) in written or alone)
        return replace(entry, id=short, title=f"{number} {entry.title.lower()}") if is_slug else entry

    return [settled(entry) for entry in entries]


def _confirmed(doubtful: list[PlanReading], sure: list[PlanEntry]) -> list[PlanEntry]:
    titles = grouped(((entry.kind, entry.id), set(names.words(entry.title))) for entry in sure)
    entries: list[PlanEntry] = []
    for reading in doubtful:
        subject = reading.entries[0]
        if any((reading.notes_words or set()) <= title for title in titles[subject.kind, subject.id]):
            entries += reading.entries
        elif reading.last_resort:
            entries += [replace(entry, rank=Rank.OTHER) for entry in reading.entries]
    return entries
