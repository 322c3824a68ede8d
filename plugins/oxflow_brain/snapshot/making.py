"""Works out the snapshot's parts from a loaded brain."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from oxflow_brain.brain import Brain, id_order, time_order
from oxflow_brain.loader import Loader
from oxflow_brain.markdown import Document, shorten
from oxflow_brain.markdown.document import flatten, says_nothing
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.attention import is_stale, open_follow_ups
from oxflow_brain.queries.commits import commits_of
from oxflow_brain.queries.recall.weighing import earlier_rounds, leads_of
from oxflow_brain.queries.related_work import plan_items
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.why.indexing import file_index
from oxflow_brain.reading.source import Source
from oxflow_brain.records.classify import decision_name
from oxflow_brain.records.identity import log_entry
from oxflow_brain.records.passages import Sort, passages_of
from oxflow_brain.records.statuses import CLOSED
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.snapshot import Briefing, Topic, Work
from oxflow_brain.support.groups import grouped
from oxflow_brain.support.remotes import repo_name

_DECISIONS, _PROPOSED, _ENTRIES = 10, 5, 8
_PLAN_DOCUMENTS = {
    "Requirements": r"(?:^|[/_-])(?:prd|product-requirements)(?:/index|/readme)?\.md$|(?:^|/)prd[-_][^/]{1,80}$",
    "Architecture": r"(?:^|/)(?:(?:solution|system|technical)-)?architecture(?:-spine|/index|/readme)?\.md$",
}


def parts_of(brain: Brain, loader: Loader) -> dict[str, object]:
    commits = commits_of(brain)
    index = records_index(commits.with_people(), commits)
    files, leads = file_index(brain, commits), leads_of(brain, index, commits)
    return {"briefing": _briefing(brain, loader, leads.fallen), "index": index, "files": files, "leads": leads}


def _briefing(brain: Brain, loader: Loader, fallen: Container[str]) -> Briefing:
    """`fallen` has the texts of the smaller decisions that are no longer in force."""
    folders, stories = brain.settings.folders, brain.of_kind(Kind.STORY)
    recaps, reviews, dailies = (
        sorted(brain.of_kind(kind), key=time_order, reverse=True) for kind in (Kind.SESSION, Kind.REVIEW, Kind.DAILY)
    )
    latest = max((record.date for record in (*recaps, *reviews) if record.date), default=None)
    left = grouped((work, text) for text, work in open_follow_ups([*recaps, *reviews]) if not is_stale(work, latest))
    outdated = earlier_rounds(brain)
    pages = {page.source.lower(): page for page in brain.of_kind(Kind.KNOWLEDGE) if page.source}

    def named(name: str, places: Iterable[str] = folders.memory) -> list[Record]:
        return [pages[path] for place in places if (path := f"{folder_prefix(place)}{name}".lower()) in pages][:1]

    def whole(title: str, records: list[Record]) -> list[Topic]:
        return [Topic(title, [(source, _text(page.body))], source) for page in records if (source := page.source)]

    notes = {
        "decisions": [*_decisions(brain), *(_entries("Conventions", page, fallen) for page in named("decisions.md"))],
        "project": [*whole("Project", named("project.md")), _plan_documents(brain, loader)],
        "files": [_listed(path, loader) for path in brain.settings.context.files],
        "knowledge": whole("Knowledge map", named("index.md", folders.knowledge)),
        "learnings": [_entries("Learnings", page) for page in named("learnings.md")],
        "daily": whole("Latest daily", dailies[:1]),
    }
    handoffs = (loader.source(page.source or "") for page in pages.values() if page.id.startswith("memory/handoffs/"))
    return Briefing(
        [_work(brain, recap, left[recap], fallen) for recap in recaps],
        [_work(brain, review, left[review]) for review in reviews if review.key not in outdated],
        _handoffs(filter(None, handoffs)),
        next(map(_shared_handoff, named("handoff.md")), None),
        {story.key: _story(story) for story in stories},
        {story.key for story in stories if story.status in CLOSED},
        notes,
    )


def _work(brain: Brain, record: Record, follow_ups: list[str], fallen: Container[str] = ()) -> Work:
    standing = (p for p in passages_of(record) if not p.done and p.text not in fallen)
    points = [shorten(p.text, 200) for p in standing if p.sort in (Sort.CHOICE, Sort.CONCERN)]
    return Work(
        record.source or "",
        record.branches,
        record.repo,
        record.authors,
        f"{record.title}: {record.summary}",
        record.date.toordinal() if record.date else 0,
        tuple(points[:3] if record.kind is Kind.SESSION else points),
        tuple(follow_ups),
        tuple(story.key for story in plan_items(brain, record, Kind.STORY)),
    )


def _handoffs(sources: Iterable[Source]) -> list[Work]:
    """Each developer's latest on each branch."""
    in_order = sorted(sources, key=lambda source: source.value("timestamp") or "")
    latest = {tuple(map(source.value, ("branch", "repo", "author"))): source for source in in_order}
    return [_handoff(source) for source in reversed(in_order) if source in latest.values()]


def _handoff(source: Source) -> Work:
    sections = (section for section in source.body.sections if section.level == 2 and not says_nothing(section.plain))
    text = "\n".join(f"**{section.title}**\n{flatten(section.text)}" for section in sections) or _text(source.body)
    about = ", ".join(source.values("author", "timestamp"))
    branches, authors = tuple(source.values("branch")), tuple(source.values("author"))
    return Work(source.path, branches, repo_name(source.value("repo") or ""), authors, f"{about}\n{text}".strip())


def _shared_handoff(page: Record) -> Work:
    """Where a team keeps all its handoffs in one file, the latest entry."""
    dated = [section for section in page.body.sections if section.level == 2 and re.match(r"\d{4}-", section.title)]
    latest = max(reversed(dated), key=lambda section: section.title[:10], default=None)
    text = f"**{latest.title}**\n{flatten(latest.text)}" if latest else _text(page.body)
    return Work(page.source or "", (page.branch,) if page.branch else (), None, page.authors, text)


def _story(story: Record) -> Topic:
    criteria = story.criteria and f"Acceptance criteria:\n{flatten(story.criteria)}"
    text = _tight(f"{story.title} ({story.status})\n{story.summary}\n{criteria}")
    return Topic(story.label or "Story", [(story.source or "", text)], story.source or "")


def _decisions(brain: Brain) -> Iterator[Topic]:
    if in_force := sorted(brain.decisions_in_force(), key=_rank, reverse=True):
        shown, first = in_force[:_DECISIONS], in_force[0].source or ""
        lines = [(d.source or "", f"- {d.label or d.id}: {d.title}. {shorten(d.summary, 110)}".strip()) for d in shown]
        place = first if in_force[0].section_line else f"{decision_name(first)[1]}/"
        yield Topic("Decisions in force", lines, place, len(in_force) - len(shown))
    proposed = sorted((d for d in brain.of_kind(Kind.DECISION) if d.status is Status.PROPOSED), key=_rank, reverse=True)
    lines = [(d.source or "", f"- {d.label or d.id}: {d.title} ({d.source})") for d in proposed[:_PROPOSED]]
    yield Topic("Proposed, and not yet decided", lines, "", len(proposed) - len(lines))


def _plan_documents(brain: Brain, loader: Loader) -> Topic:
    """Where the PRD and the architecture are. Of several, the one with the shortest path is the main one."""
    paths = sorted({*brain.resolver.by_path, *(brain.plan.used if brain.plan else ())}, key=lambda p: (len(p), p))
    lines = []
    for name, pattern in _PLAN_DOCUMENTS.items():
        found = (path for path in paths if re.search(pattern, path, re.I) and loader.source(path))
        lines += [(path, f"- {name}: {path}") for path in islice(found, 1)]
    return Topic("Read when needed", lines)


def _rank(decision: Record) -> tuple[object, ...]:
    """A decision with a file of its own outranks a section or a proposal. Then the later one does."""
    entry = log_entry(decision)
    return not entry.is_lesser, entry.number is None, entry.number or 0, id_order(decision)


def _entries(title: str, page: Record, fallen: Container[str] = ()) -> Topic:
    source, found = page.source or "", [each for each in passages_of(page) if each.heading and each.text not in fallen]
    found = sorted(found, key=lambda each: str(each.date) if each.sort is Sort.MEMORY else "")[::-1]
    lines = [f"- {': '.join(filter(None, (each.heading, shorten(each.text, 160))))}" for each in found[:_ENTRIES]]
    return Topic(title, [(source, "\n".join(lines) or _text(page.body))], source, len(found) - len(lines))


def _listed(path: str, loader: Loader) -> Topic:
    source = loader.source(posixpath.normpath(path))
    return Topic(path, [(source.path, _text(source.body)) if source else (path, "It is missing, private or excluded.")])


def _text(body: Document) -> str:
    """A file without its title, its comments and the headings that nobody filled in."""
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", body.text[:40_000], flags=re.S)
    document = Document(text)
    for section in document.sections:
        if (section.index == 0 and section.level == 1) or not section.plain.strip():
            text = text.replace(f"{document.lines[section.line - 1]}\n", "\n", 1)
    return _tight(flatten(text))


def _tight(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if line.strip())
