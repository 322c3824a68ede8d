"""What a reviewer should know about a branch before reading its diff, within a size budget."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.kinds import CONCERNS
from oxflow_brain.markdown import shorten
from oxflow_brain.markdown.document import flatten, says_nothing
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.commits import commits_of
from oxflow_brain.queries.files import names
from oxflow_brain.queries.recall import Note, recall
from oxflow_brain.queries.recall.weighing import leads_of
from oxflow_brain.queries.related_work import behind, plan_items
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.why.indexing import Trails
from oxflow_brain.reading import branches
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.text import cut, share_out

_SMALLEST_SHARE = 400
"""In characters: enough for a record's heading and the start of its text."""
_CUT = "\n[Cut here. The rest is in the source file.]"
_LEFT_OUT = "[Left out to fit the size budget: {} more of this branch's records.]"


class Part(StrEnum):
    RECAPS = "recaps"
    STORIES = "stories"
    PRODUCED = "decisions_produced"
    IN_FORCE = "decisions_in_force"
    CONCERNS = "earlier_concerns"


_HEADINGS = {
    Part.RECAPS: "Recaps, oldest first",
    Part.STORIES: "Stories and acceptance criteria",
    Part.PRODUCED: "Decisions made on this branch",
    Part.IN_FORCE: "Decisions in force for the files touched",
    Part.CONCERNS: "Earlier concerns",
}


@dataclass(frozen=True)
class BranchContext:
    branch: str
    parts: Mapping[Part, Sequence[Record]]
    """Each part's records, with those that matter most first."""
    notes: Sequence[Note]
    """What `recall` adds from other records."""
    is_fresh: bool
    """Whether the docs repo's remote has been asked for new recaps, and answered."""

    def markdown(self, budget: int) -> str:
        """At most `budget` characters. Long records are cut, then the least important are left out and counted."""
        head = f"# Context of branch {shorten(self.branch, 120)}"
        if not self.is_fresh:
            head += "\n\nThe docs repo could not be fetched, so this clone may be behind, and lack recaps."
        elif not self.parts[Part.RECAPS]:
            head += "\n\nThis branch has no recap, so its author's intent is not on record."
        lines = "\n".join(f"{note.line} ({note.entry.record.source})" for note in self.notes)
        foot = cut(f"\n\n## Other notes on these files\n{lines}", budget // 5, "…") if lines and budget >= 2000 else ""
        budget -= len(foot)
        # The parts take turns, so that forty recaps cannot push out the story.
        turns = zip_longest(*(self.parts[part] for part in Part))
        texts = {record: _describe(record) for turn in turns for record in turn if record}
        frame = len(head) + sum(len(_HEADINGS[part]) + 5 for part in Part if self.parts[part])
        sizes = [len(text) + 2 for text in texts.values()]
        reserve = len(_LEFT_OUT.format(len(texts))) + 2 if frame + sum(sizes) > budget else 0
        shares = dict(zip(texts, share_out(sizes, budget - frame - reserve, _SMALLEST_SHARE), strict=True))
        blocks = [head]
        for part in Part:
            if kept := [record for record in self.in_order(part) if shares[record]]:
                blocks += [f"## {_HEADINGS[part]}", *(cut(texts[r], shares[r] - 2, _CUT) for r in kept)]
        if dropped := sum(not share for share in shares.values()):
            blocks.append(_LEFT_OUT.format(dropped))
        return "\n\n".join(blocks) + foot

    def in_order(self, part: Part) -> Sequence[Record]:
        """A part's records in reading order, which for recaps is the oldest first."""
        return self.parts[part][::-1] if part is Part.RECAPS else self.parts[part]


def of_branch(
    brain: Brain, branch: str, changed: Iterable[str] | None = None, *, is_fresh: bool = True
) -> BranchContext:
    """`changed` adds to the files that the recaps touched. By default git is asked, where it knows the branch."""
    if changed is None:
        changed = []
        with suppress(OxflowError):
            changed = [path for c in branches.changes(brain.settings, branch) for path in (c.old_path, c.path)]
    branch, repo = branches.short_name(branch), this_repo(brain.settings)
    recaps, reviews = (
        _newest(record for record in brain.of_kind(kind) if is_on_branch(record, branch, repo, brain.settings))
        for kind in (Kind.SESSION, Kind.REVIEW)
    )
    named = brain.resolver.branch(branch)
    stories = _unique(
        [named] if named and named.kind is Kind.STORY else [],
        *(plan_items(brain, recap, Kind.STORY) for recap in recaps),
    )
    produced = _unique(*(brain.targets(record, Relation.PRODUCED, Kind.DECISION) for record in (*recaps, *reviews)))
    files = [*changed, *(path for recap in recaps for path in recap.files)]
    nearby = _reached_from(brain, _unique(recaps, stories, (r for r in _naming(brain, files) if r.belongs_to(repo))))
    commits = commits_of(brain)
    index, task = records_index(brain, commits), " ".join(record.title for record in (*stories, *recaps[:3]))
    skip = {record.key for record in brain.records.values() if record in recaps or not record.belongs_to(repo)}
    notes = recall(index, leads_of(brain, index, commits), task, files, brain.settings.repo, skip)
    recalled = [brain.records[note.entry.record.key] for note in notes]
    nearby = _unique(
        nearby, (record for record in recalled if record.kind is Kind.DECISION and record.counts_as_accepted)
    )
    reviews = _unique(
        reviews,
        _newest(review for story in stories for review in behind(brain, story, Kind.REVIEW)),
        (record for record in nearby if record.kind is Kind.REVIEW),
    )
    parts = {
        Part.RECAPS: recaps,
        Part.STORIES: stories,
        Part.PRODUCED: produced,
        Part.IN_FORCE: [record for record in nearby if record.kind is Kind.DECISION and record not in produced],
        Part.CONCERNS: [review for review in reviews if _concerns(review)],
    }
    shown = {record.key for records in parts.values() for record in records}
    return BranchContext(branch, parts, [note for note in notes if note.entry.record.key not in shown], is_fresh)


def is_on_branch(record: Record, branch: str, repo: str | None, settings: Settings) -> bool:
    """A chat that only started or ended on a trunk did its work elsewhere, and that may not be merged yet."""
    is_there = record.branch == branch if branch in settings.code.trunks else branch in record.branches
    return is_there and record.belongs_to(repo)


def _naming(brain: Brain, files: Iterable[str]) -> list[Record]:
    """The records that name one of the files, or a folder that holds one."""
    places = {tuple(parts[:depth]) for parts in map(names, set(files)) for depth in range(1, len(parts) + 1)}
    return [record for record in brain.records.values() if any(tuple(names(path)) in places for path in record.files)]


def _reached_from(brain: Brain, records: Iterable[Record]) -> list[Record]:
    """The records that `why` would list for these: the most direct first, and among equals the newest."""
    trails = Trails(brain)
    leads = sorted((lead for r in records for lead in trails.of(r)), key=lambda x: time_order(x.record), reverse=True)
    return _unique(lead.record for lead in sorted(leads, key=lambda lead: lead.distance))


def _newest(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=time_order, reverse=True)


def _unique(*groups: Iterable[Record]) -> list[Record]:
    return list(dict.fromkeys(record for group in groups for record in group))


def _describe(record: Record) -> str:
    title = shorten(record.title, 120)
    facts = (record.source, record.status, record.date, *record.authors[:3])
    heading = f"### {record.label}: {title}" if record.label else f"### {title}"
    source = " · ".join(str(fact) for fact in facts if fact)
    return f"{heading}\nSource: {source}\n\n{flatten(_text_for_reviewer(record))}".rstrip()


def _text_for_reviewer(record: Record) -> str:
    """The most important part comes first, since the end may be cut off."""
    body = record.body
    if record.kind is Kind.REVIEW:
        return _concerns(record)
    if record.kind is Kind.STORY:
        return f"{record.summary}\n\n**Acceptance criteria**\n{record.criteria or 'None are written down.'}"
    if record.kind is Kind.DECISION and (outcome := body.section("Decision Outcome", "Decision")):
        start = outcome.line - body.line
        return "\n\n".join("\n".join(lines).strip() for lines in (body.lines[start:], body.lines[:start]))
    return body.text


def _concerns(review: Record) -> str:
    section = review.body.section(*CONCERNS)
    return section.text if section and not says_nothing(section.plain) else ""
