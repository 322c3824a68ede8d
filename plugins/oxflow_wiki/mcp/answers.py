"""What each tool answers, as Markdown, from the files as they are now."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from oxflow_brain.brain import Brain
from oxflow_brain.markdown import shorten
from oxflow_brain.model import Record, Relation
from oxflow_brain.profiles import TEAM
from oxflow_brain.queries.branch_context import of_branch
from oxflow_brain.queries.cards import Card
from oxflow_brain.queries.commits import Commits, commits_of
from oxflow_brain.queries.files import Step
from oxflow_brain.queries.readout import Sprints, as_markdown
from oxflow_brain.queries.recall import NOTHING, as_text, in_repo
from oxflow_brain.queries.search.index import Index
from oxflow_brain.queries.search.indexing import chats_index, records_index
from oxflow_brain.queries.search.query import asks_for_chats
from oxflow_brain.queries.search.ranking import Hit, Results, excerpt, lacks, remarks, search
from oxflow_brain.queries.why import why
from oxflow_brain.reading import incoming
from oxflow_brain.reading.branches import current_branch, with_code_repo
from oxflow_brain.reading.mirrors import read_messages
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.support.errors import UsageError
from oxflow_wiki.site.opening import Repo
from oxflow_wiki.snapshots import open_snapshot


class Answer(NamedTuple):
    heading: str
    """Repeated at the top of each page of a long answer."""
    blocks: Iterable[str]


class Answers:
    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._repo = Repo()

    def search(self, query: str) -> Answer:
        results = search(_index(commits_of(self._brain()), of_chats=asks_for_chats(query)), query)
        total = [f"Matches: {len(results.hits)}"] if results.hits else []
        heading = "\n".join([*total, *remarks(results)])
        return Answer(heading, (_hit(hit, results) for hit in results.hits))

    def chat(self, name: str, start: int = 1) -> Answer:
        brain = self._brain()
        recap = _find(brain, name.strip())
        if not recap.chat:
            raise UsageError(f"{recap.key} has no full chat. `search` with in:chats lists the recaps that have one.")
        messages = read_messages(recap.chat, brain.settings)
        blocks = [f"## {number}. {each.speaker}\n{each.text}\n" for number, each in enumerate(messages, 1)]
        return Answer(f"{_line(recap)}\nMessages: {len(messages)}", blocks[start - 1 :])

    def record(self, name: str) -> Answer:
        brain = commits_of(self._brain()).with_people()
        name, anchor = _without_anchor(brain, name.strip())
        record = _find(brain, name)
        if anchor:
            return Answer(_line(record), [_section(record, anchor)])
        targets = [(link.relation, brain.records[link.target]) for link in brain.outgoing(record)]
        sources = [(link.relation, brain.records[link.source]) for link in brain.incoming(record)]
        links = [*_links("Links from this record", targets), *_links("Links to this record", sources)]
        # A story's criteria may come from its epic's file, not from its own.
        criteria = [f"\n## Acceptance criteria\n{record.criteria}"] if record.criteria not in record.body.text else []
        return Answer(_line(record), [record.body.text.strip(), *criteria, *links])

    def branch_context(self, branch: str) -> Answer:
        settings = self._settings()
        branch, is_fresh = branch.strip() or current_branch(settings), incoming.fetch(settings)
        brain = self._repo.open(settings, arriving=incoming.recaps_for_review(settings, branch)).load()
        text = of_branch(brain, branch, is_fresh=is_fresh).markdown(settings.review.context_chars)
        return Answer(text.partition("\n")[0], [text.partition("\n")[2]])

    def recall(self, task: str, files: Iterable[str]) -> Answer:
        settings = self._settings()
        notes = open_snapshot(settings, with_urls=False).recall(task, [in_repo(path, settings.repo) for path in files])
        return Answer(as_text(notes, settings.docs_root) if notes else NOTHING, ())

    def why(self, path: str) -> Answer:
        _, steps, commits, note = why(self._brain(), path)
        if not steps and not commits:
            hint = note or "Try a base name, or the folder that holds it."
            return Answer(f"No record names that path or commit. {hint}", ())
        blocks = []
        for title, members in groupby(steps, key=lambda step: step.group):
            blocks += [f"\n## {title}", *map(_step, members)]
        blocks += ["\n## Commits", *(f"- {commit}" for commit in commits)] if commits else []
        return Answer(f"Records: {len(steps)}\n{note}".strip(), blocks)

    def readout(self, start: dt.date | None, end: dt.date | None, profile: str = TEAM) -> Answer:
        sprints = Sprints(self._brain(), profile)
        readout = sprints.readout(sprints.between(start, end))
        heading, _, text = as_markdown(readout).partition("\n")
        cited = dict.fromkeys(line.record for listing in readout.listings for line in listing.shown if line.record)
        return Answer(heading, [text, "\n## Sources", *(f"- {_line(r)}" for r in cited)] if cited else [text])

    def _brain(self) -> Brain:
        settings = self._settings()
        return self._repo.open(settings, arriving=incoming.pushed_recaps(settings)).load()

    def _settings(self) -> Settings:
        """They are read again for each answer, so that a new privacy pattern or exclusion holds at once."""
        return with_code_repo(load_settings(self._root))


@lru_cache(maxsize=2)
def _index(commits: Commits, *, of_chats: bool) -> Index:
    return chats_index(commits.with_people()) if of_chats else records_index(commits.with_people(), commits)


def _find(brain: Brain, name: str) -> Record:
    """Only what was loaded can be named, so no path reaches the disk, and a private record is simply not there."""
    if record := brain.records.get(name) or brain.resolver.by_path.get(name):
        return record
    for _, _, record in brain.resolver.references(name.replace("decision/", "ADR-"), None):
        return record
    raise UsageError(f"No record is called {shorten(name, 80)!r}. `search` gives the keys.")


def _without_anchor(brain: Brain, name: str) -> tuple[str, str]:
    """`PR #42` has no anchor, and neither has a file with a `#` in its name."""
    before, _, anchor = name.rpartition("#")
    is_whole = name in brain.records or name in brain.resolver.by_path or before.lower() in ("", "pr")
    return (name, "") if is_whole or before.endswith(" ") else (before, unquote(anchor))


def _section(record: Record, anchor: str) -> str:
    sections = {part.anchor: section for part, section in zip(record.body.parts[1:], record.body.sections, strict=True)}
    if section := sections.get(anchor) or sections.get(anchor.lower()):
        return f"{'#' * section.level} {section.title}\n\n{section.text}"
    raise UsageError(f"{record.key} has no heading #{anchor}. Its anchors are: {', '.join(sections) or 'none'}.")


def _hit(hit: Hit, results: Results) -> str:
    entry, missing = hit
    number, anchor, text = excerpt(entry, results.matches)
    said = f"Message {number}: {text}" if entry.is_chat else _quote(anchor or entry.anchor, text)
    return "\n  ".join(filter(None, (f"- {_line(entry.record, entry.title)}", said, lacks(missing))))


def _step(step: Step) -> str:
    return "\n  ".join((f"- {_line(step.record)}", step.reason, *(_quote(q.anchor, q.text) for q in step.quotes)))


def _quote(anchor: str, text: str) -> str:
    return f"> {text}" + f" (#{anchor})" * bool(anchor) if text else ""


def _line(record: Record | Card, title: str | None = None) -> str:
    facts = (record.status, record.date, *record.authors[:3], record.branch, record.source)
    return f"{record.key}: {shorten(title or record.title, 160)} ({' · '.join(str(f) for f in facts if f)})"


def _links(heading: str, links: list[tuple[Relation, Record]]) -> list[str]:
    lines = [f"- {relation}: {_line(record)}" for relation, record in links]
    return [f"\n## {heading}", *lines] if lines else []
