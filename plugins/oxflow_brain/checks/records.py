"""Findings about records: what they lack, what is out of date, and statuses that the files do not bear out.

A team that writes no recaps or reviews is not asked for them.
"""

from __future__ import annotations

import datetime as dt
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from oxflow_brain.brain import Brain, successors, time_order
from oxflow_brain.checks.references import occurrences
from oxflow_brain.findings import Code, Finding
from oxflow_brain.kinds import Trait, having
from oxflow_brain.markdown import BlockKind, Document, SpanKind
from oxflow_brain.model import WORK, Kind, Record, Relation, Status
from oxflow_brain.queries.attention import stalled
from oxflow_brain.queries.readout.notes import is_note
from oxflow_brain.queries.related_work import behind
from oxflow_brain.reading.rules import folders_of, is_markdown
from oxflow_brain.records.classify import is_index, is_proposal_prefix, with_number
from oxflow_brain.records.draft import Draft
from oxflow_brain.records.logs import LogFile
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.records.statuses import CLOSED, RETIRED
from oxflow_brain.settings.tables import Folders, folder_prefix
from oxflow_brain.support.text import counted, first_few, listed

_ESSENTIAL = ("author", "pr_number", "TL;DR")
_MANY_LACKING = 5
"""When this many files lack a field or a section, the team probably uses another template."""

_MOST_NAMED = 12
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|\[[^\[\]]{4,}\](?!\])|<[^<>]*>|\b(?:TODO|TBD)\b|^\W*(?:…|\.\.\.)\W*$", re.M)
_FRAME_WORDS = 4
"""A template leaves a few words around its placeholders: `Chosen option: "{title}", because {reason}`."""

_FEW_ORPHANS = 3
_OVER = {*CLOSED, *RETIRED, Status.REJECTED}
_STANDARD_FILE = re.compile(
    r"(?:^|/)(?:branding|changelog|changes|history|licen[cs]e[^/]{0,20}|security|code.of.conduct|notice)$", re.I
)


def missing_parts(drafts: Collection[Draft], folders: Folders) -> Iterator[Finding]:
    """Each decision log has its own habits, and so have session logs outside the folder of recaps."""
    groups: dict[tuple[Kind, bool, str], list[Draft]] = defaultdict(list)
    recaps = tuple(folder_prefix(folder).lower() for folder in folders.sessions)
    for draft in drafts:
        kind, path = draft.record.kind, draft.record.source or ""
        if kind is Kind.SESSION and not path.lower().startswith(recaps):
            continue
        if (kind.spec.fields or kind.spec.sections) and (kind is not Kind.KNOWLEDGE or _is_concept(draft.record)):
            log = LogFile.of(path).folder if kind is Kind.DECISION else ""
            groups[kind, kind in WORK or (not log and path.startswith(".knowledge/")), log].append(draft)
    for (_, has_template, _), peers in groups.items():
        lacking = Counter(name for draft in peers for name in draft.lacks)
        missed = {name for name, count in lacking.items() if _should_report(name, count, len(peers), has_template)}
        for draft in peers if missed else ():
            yield from _missing(draft, [name for name in draft.lacks if name in missed])


def decision_gaps(brain: Brain) -> Iterator[Finding]:
    """Proposals are left out, since they often take the number of an issue."""
    logs: dict[str, dict[int, Record]] = defaultdict(dict)
    for decision in brain.of_kind(Kind.DECISION):
        log, _, number = decision.id.rpartition("-")
        is_numbered = number.isdecimal() and len(number) < 7
        if is_numbered and decision.label and not is_proposal_prefix(decision.label.partition("-")[0]):
            logs[log][int(number)] = decision
    hidden = (key.removeprefix("decision/") for key in brain.resolver.hidden)
    withheld = {int(id_) for id_ in hidden if id_.isdecimal() and len(id_) < 7}
    for log, numbered in logs.items():
        taken = {*numbered, *(number for number in withheld if not log or number < max(numbered))}
        for below, above in pairwise(sorted(taken)):
            if above > below + 1 and (neighbour := numbered.get(above) or numbered.get(below)):
                ends = dict.fromkeys((below + 1, above - 1))
                missing = " to ".join(with_number(neighbour.label or "", number) for number in ends)
                fix = "Restore what is missing: a decision that was withdrawn stays in the log, as rejected."
                line = neighbour.section_line or 1
                yield Code.DECISION_GAP.at(neighbour.source or "", line, f"The log has no {missing}.", fix)


def decision_cycles(brain: Brain) -> Iterator[Finding]:
    older = {d: brain.targets(d, Relation.SUPERSEDES) for d in brain.of_kind(Kind.DECISION)}
    while True:
        try:
            TopologicalSorter(older).prepare()
            return
        except CycleError as error:
            cycle: list[Record] = error.args[1]
        cause = f"Decisions supersede each other in a circle: {' → '.join(d.label or d.id for d in cycle)}."
        line = cycle[0].body.line_of("Superseded", "superseded", "Supersedes", "supersedes", missing=1)
        yield Code.DECISION_CYCLE.at(cycle[0].source or "", line, cause, "Keep only the link to the newest.")
        older |= {decision: [] for decision in cycle}


def not_in_index(brain: Brain) -> Iterator[Finding]:
    """Where a knowledge folder has an `index.md`, it or one below it lists each page."""
    pages = brain.of_kind(Kind.KNOWLEDGE)
    indexes = {posixpath.dirname(p.source or "") + "/": p for p in pages if posixpath.basename(p.id).lower() == "index"}
    for page in filter(_is_concept, pages):
        path = page.source or ""
        above = [indexes[folder] for folder in folders_of(path) if folder in indexes]
        if above and {link.source for link in brain.incoming(page)}.isdisjoint(index.key for index in above):
            yield Code.NOT_IN_INDEX.at(path, 1, f"{above[-1].source} does not list this page.", "Link to it there.")


def _is_concept(page: Record) -> bool:
    """Whether a page is about one subject, unlike a folder's index, its `log.md` or a memory file."""
    return not (is_index(page.source or "") or page.id.startswith("memory/") or page.id.lower().split("/")[-1] == "log")


def _should_report(name: str, lacking: int, total: int, has_template: bool) -> bool:
    """Recaps, reviews and `.knowledge/` pages should follow our template; other files, the majority of their kind."""
    is_expected = has_template and (lacking < _MANY_LACKING or (lacking < total and name in _ESSENTIAL))
    return is_expected or lacking <= total / 2


def _missing(draft: Draft, names: list[str]) -> Iterator[Finding]:
    kind, path = draft.record.kind, draft.record.source or ""
    what = "page" if kind is Kind.KNOWLEDGE else kind.spec.one.lower()
    if fields := [f"`{name}`" for name in names if name in kind.spec.fields]:
        cause = f"The {what} has no {listed(fields, 'or')}."
        yield Code.MISSING_FIELD.at(path, 1, cause, "Add what is missing to its frontmatter.")
    if sections := [name for name in names if name not in kind.spec.fields]:
        cause = f"The {what} has no {listed(sections, 'or')} section."
        fix = "Add each heading, with “none” below it if there is nothing to say."
        yield Code.MISSING_SECTION.at(path, draft.record.body.line, cause, fix)


def untracked_stories(brain: Brain) -> Iterator[Finding]:
    if stories := brain.untracked_stories():
        number, ids = counted(len(stories), "story", "stories"), first_few([s.id for s in stories], _MOST_NAMED)
        cause = f"The tracker leaves out {number}, which no total counts: {ids}."
        fix = "Add each to the tracker, or delete what is left of it."
        yield Code.UNTRACKED_STORY.at(*_place_of(brain, stories[0]), cause, fix)


def unfinished_epics(brain: Brain) -> Iterator[Finding]:
    for epic in brain.of_kind(Kind.EPIC):
        still_open = [story.id for story in brain.stories(epic) if story.tracked and story.status not in CLOSED]
        if epic.status is Status.DONE and still_open:
            number = counted(len(still_open), "open story", "open stories")
            ids = first_few(still_open, _MOST_NAMED)
            cause = f"{epic.label or epic.title} is marked done, but has {number}: {ids}."
            fix = "Finish, drop or move them, or reopen the epic."
            yield Code.UNFINISHED_EPIC.at(*_place_of(brain, epic), cause, fix)


def unfilled_decisions(brain: Brain) -> Iterator[Finding]:
    for decision in brain.decisions_in_force():
        outcome = decision.body.section("Decision Outcome", "Decision")
        if outcome and not outcome.title.partition(":")[2] and _is_unfilled(outcome.body):
            cause = f"{decision.label or decision.title} counts as accepted, but its decision is not filled in."
            fix = "Write what was decided, or set its status to proposed."
            yield Code.UNFILLED_DECISION.at(decision.source or "", outcome.line, cause, fix)


def _is_unfilled(outcome: Document) -> bool:
    """Whether the first part that has any text holds only placeholders, or the question that a template asks."""
    blocks = next((part.blocks for part in outcome.parts if any(b.text.strip() or b.spans for b in part.blocks)), [])
    if any(block.kind is BlockKind.CODE or any(s.kind is SpanKind.IMAGE for s in block.spans) for block in blocks):
        return False
    text = "\n".join("code".join(block.with_backticks().split("`")[::2]) for block in blocks).strip()
    rest, placeholders = _PLACEHOLDER.subn("", text)
    if placeholders:
        return len(re.findall(r"\w+", rest)) <= _FRAME_WORDS
    return not text or (text.endswith("?") and "." not in text)


def _place_of(brain: Brain, item: Record) -> tuple[str, int]:
    """Where the status of an epic or a story is written."""
    return brain.plan.places[item.key] if brain.plan else (item.source or "", 1)


def stalled_stories(brain: Brain) -> Iterator[Finding]:
    for story, last in stalled(brain, brain.today):
        since = f"its last recap is of {last}" if last else "it has no recap"
        cause = f"{story.label or story.title} is in progress, but {since}."
        yield Code.STALLED_STORY.at(*_place_of(brain, story), cause, "Pick it up, or change its status.")


def stale_statuses(brain: Brain) -> Iterator[Finding]:
    """A chat that only wrote the story is no work on it."""
    for story in brain.of_kind(Kind.STORY):
        if story.status not in (Status.BACKLOG, Status.READY) or not story.tracked:
            continue
        recaps = brain.sources(story, Relation.WORKED_ON, Kind.SESSION)
        days = [recap.date for recap in recaps if recap.date and _is_building(brain, recap, story)]
        if days:
            cause = f"{story.label or story.title} is marked {story.status}, but a recap of {max(days)} worked on it."
            yield Code.STALE_STATUS.at(*_place_of(brain, story), cause, "Change its status, unless it was put back.")


def _is_building(brain: Brain, recap: Record, story: Record) -> bool:
    if recap.files:
        return not all(is_markdown(path) or is_plan_data(path) for path in recap.files)
    return brain.resolver.branch(recap.branch or "", brain.past.day_of(recap)) is story


def unreviewed_stories(brain: Brain) -> Iterator[Finding]:
    """Only work that is known to be from the time since the team's first review."""
    reviews = brain.of_kind(Kind.REVIEW)
    began = min((review.date for review in reviews if review.date), default=dt.date.min)
    for story in brain.of_kind(Kind.STORY) if reviews else ():
        last_work = max((r.date for r in behind(brain, story, Kind.SESSION) if r.date), default=story.date)
        is_due = story.status is Status.DONE and (last_work or dt.date.min) >= began
        if is_due and story.source and not behind(brain, story, Kind.REVIEW):
            cause = f"{story.label or story.title} is done, but no review covers it."
            yield Code.UNREVIEWED_STORY.at(*_place_of(brain, story), cause, "Review it, or name it in its review.")


def superseded_references(brain: Brain) -> Iterator[Finding]:
    """Pages that cite a superseded decision. One that also cites its successor knows of the change, and is fine."""
    for old in brain.of_kind(Kind.DECISION):
        if old.status is not Status.SUPERSEDED:
            continue
        later = {decision.key for decision in successors(brain, old)}
        for page in brain.sources(old, Relation.MENTIONS):
            if _should_be_current(page) and later.isdisjoint({page.key, *(out.target for out in brain.outgoing(page))}):
                newer = listed([d.label or d.title for d in brain.sources(old, Relation.SUPERSEDES)])
                cause = f"This page relies on {old.label or old.title}, which is superseded{newer and ' by '}{newer}."
                fix = "Check the text against the decision now in force, and cite that."
                cited = (at for key, at in occurrences(page.body).items() if brain.resolver.find(*key, page) is old)
                for line in [place.line for places in cited for place in places] or [1]:
                    yield Code.SUPERSEDED_REFERENCE.at(page.source or "", line, cause, fix)


def stale_knowledge(brain: Brain) -> Iterator[Finding]:
    pages = [page for page in brain.of_kind(Kind.KNOWLEDGE) if page.files and page.date and _is_concept(page)]
    recaps = sorted(brain.of_kind(Kind.SESSION), key=time_order) if pages else ()
    touched = {path: recap.date for recap in recaps for path in recap.files}
    for page in pages:
        written = page.date or dt.date.max
        committed = max(written, brain.history.updated(page.source or "") or written)
        later = [(day, path) for path in page.files if (day := touched.get(path)) and day > written]
        later += [(day, path) for path in page.files if (day := brain.history.updated(path)) and day > committed]
        if later:
            day, path = max(later)
            cause = f"This page is of {written}, but `{path}`, which it cites, was worked on {day}."
            fix = "Check the page, and renew its `timestamp`."
            yield Code.STALE_KNOWLEDGE.at(page.source or "", page.body.line_of(path, missing=1), cause, fix)


def orphans(brain: Brain, in_navigation: str | None) -> Iterator[Finding]:
    """Pages that nothing links to, unless most are so. Docs under the path `in_navigation` are in the site's menu."""
    pages = [
        page
        for kind in (Kind.DOC, Kind.KNOWLEDGE, Kind.RESEARCH)
        for page in brain.of_kind(kind)
        if _is_concept(page) and not _STANDARD_FILE.search(page.id) and not is_note(page)
        if kind is not Kind.DOC or in_navigation is None or not (page.source or "").startswith(in_navigation)
    ]
    holders = {record.source for kind in (Kind.EPIC, Kind.DECISION) for record in brain.of_kind(kind)}
    alone = [page for page in pages if not brain.incoming(page) and page.source not in holders]
    if len(alone) <= max(_FEW_ORPHANS, len(pages) / 2) and len(alone) < len(pages):
        # A PRD or a build plan is reached through its stories, and a sharded file through its folder.
        plan, files = brain.plan.paths if brain.plan else (), brain.resolver.files
        alone = [page for page in alone if page.source not in plan and not files.has_folder(page.id)]
        fix = "Link to it from a page on its subject, or remove it."
        yield from (Code.ORPHAN.at(page.source or "", 1, "Nothing links to this page.", fix) for page in alone)


def _should_be_current(page: Record) -> bool:
    is_history = page.kind is Kind.KNOWLEDGE and not _is_concept(page) and not is_index(page.source or "")
    return page.kind in having(Trait.LIVE) and page.status not in _OVER and not is_history and not is_note(page)
