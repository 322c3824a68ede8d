"""Ties one code repo's commits to records, by their messages, their pull requests and the recaps that list them."""

from __future__ import annotations

import datetime as dt
import os.path
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property, partial
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.linking.references import Form, cited_id, keys_in_branch
from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.commits import messages, rewrites
from oxflow_brain.queries.commits.messages import Name, Pull
from oxflow_brain.reading import code_log
from oxflow_brain.reading.code_repos import Checkout
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.plan.names import compare_titles
from oxflow_brain.support.git import LogEntry
from oxflow_brain.support.groups import grouped

_WITH_FILES = 3_000
"""Asking git for a commit's files costs several times as much as its message, so only the latest are asked."""
_NAMEABLE = (Kind.STORY, Kind.EPIC, Kind.DECISION, Kind.REVIEW)
_CONFIDENTIAL = (Form.STORY, Form.EPIC, Form.DECISION)
# Where code and docs are one repo, the hooks' own commits are in the log too.
_BOOKKEEPING = re.compile(r"Recap: |Review PR #[0-9]+$|Record what a chat learned$")


class How(Enum):
    """Why a commit belongs to a record, the most direct reason first. The value lacks the commit, which ends it."""

    MADE = "Made"
    REWRITTEN = "Made the work that became"
    MERGED = "Worked on the branch merged in"
    NAMED = "Named by"
    PULL = "Named by the pull request of"
    REVIEWS = "Reviews the pull request of"
    THROUGH = "Linked to {}, which has"
    MENTIONED = "Mentioned by"


class Tie(NamedTuple):
    how: How
    via: Record | None = None
    """For `THROUGH`: the recap, the review or the story in between."""


Ties = dict[Record, Tie]
_NONE: Ties = {}


class RepoLog:
    """One code repo's commits. Without a checkout, they are those that its recaps list."""

    def __init__(self, brain: Brain, name: str | None, checkout: Checkout | None, tips: Sequence[str]) -> None:
        self.name, self.checkout, self._brain = name, checkout, brain
        self.log = code_log.read_log(checkout.path, tips) if checkout else []
        self.pulls = messages.pulls(self.log, tips, brain.settings.code.trunks)
        self._by_number: dict[object, LogEntry] = {p.number: p.commit for p in self.pulls.values() if p.number}
        self.finder = rewrites.Finder(self.log, lambda: self.changes)
        self.unmerged: dict[str, LogEntry] = {}
        """Commits that a recap lists, and of which the log has no trace."""
        self.replaced: dict[str, LogEntry] = {}
        """Commits that a recap lists, and that were rebased or squashed into others."""
        self._recaps: dict[str, Ties] = defaultdict(dict)

    @cached_property
    def changes(self) -> rewrites.Changes:
        return self._read_changes(self.log[:_WITH_FILES])

    @cached_property
    def renames(self) -> dict[str, list[tuple[int, str]]]:
        """When each old path was renamed and to what, oldest first. A private commit's names may give its work away."""
        # Comparing contents is slow, and only a commit that deleted a path can have renamed one.
        deleting = [hash_ for hash_, files in self.changes.items() if not all(files.values())]
        moves = code_log.read_renames(self.checkout.path, deleting) if self.checkout else []
        found = ((self.finder.by_hash(hash_), old, new) for hash_, old, new in reversed(moves))
        return grouped((old, (e.committed, new)) for e, old, new in found if e and self.ties(e) is not None)

    def later_names(self, path: str, seconds: float) -> Iterator[str]:
        """Of the file that had this path at a moment. A name that no file has taken since still means the old one."""
        seen = {path}
        while self.checkout and (moves := self.renames.get(path)):
            later = [move for move in moves if move[0] >= seconds]
            if not later and os.path.lexists(self.checkout.path / path):
                return
            seconds, path = (later or moves[-1:])[0]
            if path in seen:
                return
            seen.add(path)
            yield path

    def place(self, recaps: Sequence[Record]) -> None:
        """Find the commits of these recaps. Call it once, before `ties`."""
        listed = {recap: rewrites.listed_by(recap) for recap in recaps if self.log or "commits" in recap.meta}
        missing = [e.hash for entries in listed.values() for e in entries if not self.finder.by_hash(e.hash)]
        at_hand = code_log.look_up(self.checkout.path, missing) if self.checkout else []
        elsewhere = rewrites.Finder(at_hand, dict)
        changes = self._read_changes(at_hand)
        merges = grouped((p.branch, p.commit) for hash_, p in self.pulls.items() if p.branch and p.commit.hash == hash_)
        lost: dict[Record, list[LogEntry]] = {}
        for recap, entries in listed.items():
            entries = [elsewhere.by_hash(entry.hash) or entry for entry in entries]
            blobs = rewrites.stated(recap, "blobs") or rewrites.final_blobs(changes.get(e.hash, {}) for e in entries)
            lost[recap], squashes = self._place_commits(recap, entries, blobs)
            merges[recap.branch or ""] += squashes
        for recap, entries in lost.items():
            merge = self._merge_of(recap, merges) if entries or (recap.files and not listed[recap]) else None
            if merge:
                self._recaps[merge.hash].setdefault(recap, Tie(How.MERGED))
            (self.replaced if merge else self.unmerged).update((entry.hash, entry) for entry in entries)

    def ties(self, entry: LogEntry) -> Ties | None:
        """The records that a commit belongs to. None if it has to do with something private."""
        if entry.hash in self._private or _BOOKKEEPING.match(entry.message):
            return None
        pull, recaps = self.pulls.get(entry.hash), self._recaps.get(entry.hash, _NONE)
        if (names := self._names(entry)) is None:
            return None
        return self._tie(entry, names, pull, recaps) if any(names) or pull or recaps else _NONE

    def _names(self, entry: LogEntry) -> messages.Names | None:
        """What a commit names in its own words. None if the rest of its message names something private."""
        names = messages.named_in(entry.message)
        if not any(names) or (own := messages.own_words(entry)) == entry.message:
            return names
        return None if names_something_private(self._brain, entry.message) else messages.named_in(own)

    def _read_changes(self, entries: Sequence[LogEntry]) -> rewrites.Changes:
        hashes = [entry.hash for entry in entries]
        return code_log.read_changes(self.checkout.path, hashes) if self.checkout and hashes else {}

    def _place_commits(
        self, recap: Record, entries: Sequence[LogEntry], blobs: Sequence[str]
    ) -> tuple[list[LogEntry], list[LogEntry]]:
        """Returns the commits that were not found, and those that the others were squashed into."""
        finder, lost, squashes = self.finder, [], []
        for entry in entries:
            found = finder.by_hash(entry.hash)
            self._recaps[(found or entry).hash][recap] = Tie(How.MADE)
            if found:
                continue
            if self.log and (twin := finder.rebased(entry, recap)):
                self._recaps[twin.hash].setdefault(recap, Tie(How.REWRITTEN))
            elif self.log and (squash := finder.squashed(entry, recap)):
                squashes.append(squash)
            else:
                lost.append(entry)
                continue
            self.replaced[entry.hash] = entry
        by_content = finder.with_content(blobs, min(entry.authored for entry in lost), recap) if lost else []
        if fresh := [entry for entry in by_content if recap not in self._recaps[entry.hash]]:
            self.replaced.update((entry.hash, entry) for entry in lost)
            lost = []
        for squash in (*squashes, *fresh):
            self._recaps[squash.hash].setdefault(recap, Tie(How.REWRITTEN))
        return lost, [*squashes, *fresh]

    def _merge_of(self, recap: Record, merges: dict[str, list[LogEntry]]) -> LogEntry | None:
        """The commit that merged the recap's pull request, or else the first that merged its branch after the chat."""
        reviews = self._brain.sources(recap, Relation.REVIEWS)
        for record in (recap, *(review for review in reviews if review.belongs_to(self.name))):
            if merge := self._by_number.get(record.meta.get("pr_number")):
                return merge
        if not recap.branch or recap.branch in self._brain.settings.code.trunks or not recap.date:
            return None
        later = (merge for merge in merges.get(recap.branch, ()) if merge.committed >= int(began(recap)))
        return min(later, key=lambda merge: merge.committed, default=None)

    def _tie(self, entry: LogEntry, names: messages.Names, pull: Pull | None, recaps: Ties) -> Ties | None:
        (lead, body, asides), named = names, partial(self._records, day=entry.day or dt.date.max)
        is_merged = pull and (pull.branch or len(pull.commit.parents) > 1)
        if (of_pull := self._names(pull.commit) if pull and is_merged else ((), (), ())) is None:
            return None
        title, description, _ = of_pull
        branch = (pull.branch if pull else None) or ""
        review = self._brain.resolver.review(pull.number, self.name) if pull and pull.number else None
        work = [*recaps, *filter(None, [review])]
        if _is_private(self._brain, [*lead, *body, *asides, *title, *description], branch, work):
            return None
        ties = dict(recaps)

        def tie(records: Iterable[Record | None], how: How, via: Record | None = None) -> None:
            """The best evidence of a story wins, and the weaker kinds then name no other."""
            if fresh := [record for record in records if record and record not in ties]:
                is_settled = how is not How.MENTIONED and any(record.kind is Kind.STORY for record in ties)
                ties.update((r, Tie(how, via)) for r in fresh if not (is_settled and r.kind in (Kind.STORY, Kind.EPIC)))

        tie(named(lead), How.NAMED)
        tie([review], How.REVIEWS)
        tie(named(body), How.NAMED)
        if is_merged:
            tie([self._brain.resolver.branch(branch, entry.day), *named(title)], How.PULL)
            tie(named(description), How.PULL)
        for record in work:
            tie(self._brain.targets(record, Relation.WORKED_ON), How.THROUGH, record)
            tie(self._brain.targets(record, Relation.PRODUCED, Kind.DECISION), How.THROUGH, record)
            tie(self._brain.sources(record, Relation.REVIEWS), How.THROUGH, record)
        for story in [record for record in ties if record.kind is Kind.STORY]:
            for epic in self._brain.targets(story, Relation.PART_OF):
                ties.setdefault(epic, Tie(How.THROUGH, story))
        tie(named([*body, *asides]), How.MENTIONED)
        return ties

    def _records(self, names: Iterable[Name], day: dt.date) -> Iterator[Record]:
        """A number means what it meant on the commit's day."""
        brain, resolver = self._brain, self._brain.resolver
        for form, name, slug in names:
            if form in (Form.STORY, Form.EPIC):
                record = brain.records.get(brain.past.key_today(f"{form}/{name}", day))
            else:
                record = resolver.review(name, self.name) if form is Form.REVIEW else resolver.find(form, name, None)
            if record and record.kind in _NAMEABLE and (not slug or self._is_slug_of(record, slug)):
                yield record

    def _is_slug_of(self, story: Record, slug: str) -> bool:
        in_tracker = self._brain.plan.names.get(story.id, "") if self._brain.plan else ""
        return any(compare_titles(slug, title) > 0 for title in (story.title, in_tracker))

    @cached_property
    def _private(self) -> set[str]:
        """Where code and docs are one repo: the commits that changed a private file, since they may quote it."""
        history, files, plan = self._brain.history, self._brain.resolver.files, self._brain.plan
        # A plan's shared files are withheld once one story in them is private, and every story's commits change them.
        shared = plan.used if plan else ()
        pages = (path for path in history.by_path if self.log and is_markdown(path) and path not in shared)
        private = (path for path in pages if files.find(path) == path and files.kind(path) is TargetKind.PRIVATE)
        return {change.commit for path in private for change in history.changes(path)}


def began(record: Record) -> float:
    return (record.started or dt.datetime.combine(record.date or dt.date.min, dt.time(), dt.UTC)).timestamp()


def names_something_private(brain: Brain, message: str) -> bool:
    return _is_private(brain, [name for names in messages.named_in(message) for name in names], "", ())


def _is_private(brain: Brain, names: Sequence[Name], branch: str, work: Sequence[Record]) -> bool:
    """Whether a name, the branch, or the story of a recap or a review in `work` is a private record's."""
    resolver = brain.resolver
    keys = [f"{form}/{name}" for form, name, _ in names if form in _CONFIDENTIAL]
    keys += (key for name in (branch, *(b for r in work for b in r.branches)) for key in keys_in_branch(name))
    keys += (f"{Kind.STORY}/{cited_id(story)}" for r in work if isinstance(story := r.meta.get("story"), str))
    paths = (name for form, name, _ in names if form is Form.PATH and name not in resolver.by_path)
    unknown = [key for key in keys if key not in resolver.records]
    if unknown and brain.settings.unreached:  # The folders that are missing may mark it private.
        return True
    return not resolver.hidden.isdisjoint(unknown) or TargetKind.PRIVATE in map(resolver.files.kind, paths)
