"""The code repos' commits, and the records that each belongs to. Pages, `why` and search all ask here.

Nothing is read until someone asks. What leaves this package is scrubbed, and holds no e-mail address and no commit
that has to do with something private.
"""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from oxflow_brain.brain import Brain
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.cards import Commit
from oxflow_brain.queries.commits.messages import Authors, cleaner
from oxflow_brain.queries.commits.ties import How, RepoLog, Tie, Ties, began
from oxflow_brain.reading import branches, code_log
from oxflow_brain.reading.code_repos import Checkout, checkouts
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_brain.records.people import People
from oxflow_brain.support.git import LogEntry
from oxflow_brain.support.groups import grouped
from oxflow_brain.support.remotes import SHORT

__all__ = ["Commit", "Commits", "How", "Tie", "TiedCommit", "commits_of", "may_be_named"]

_MOST_PER_PATH = 20


@dataclass(frozen=True, slots=True, eq=False)
class TiedCommit:
    """A commit with the records that it belongs to. Its text is not scrubbed yet: show it with `Commits.show`."""

    entry: LogEntry
    repo: RepoLog
    ties: Ties


def commits_of(brain: Brain) -> Commits:
    """The commits as they are now. It asks git whether they have moved, so keep the result for many questions."""
    trunks = brain.settings.code.trunks
    return _commits(brain, tuple((found, branches.tips(found.path, trunks)) for found in checkouts(brain.settings)))


@lru_cache(maxsize=1)
def _commits(brain: Brain, sources: tuple[tuple[Checkout, tuple[str, ...]], ...]) -> Commits:
    return Commits(brain, dict(sources))


class Commits:
    """`tips` says where to start reading each checkout. Without any, there is only what the recaps list."""

    def __init__(self, brain: Brain, tips: Mapping[Checkout, Sequence[str]]) -> None:
        self._brain, self._tips = brain, tips
        self.checkouts = list(tips)
        self.show = cache(self._show)
        self._clean = cleaner(brain.settings)

    def have_moved(self) -> bool:
        """Whether a checkout would now be read from other commits."""
        trunks = self._brain.settings.code.trunks
        return any(branches.tips(checkout.path, trunks) != tips for checkout, tips in self._tips.items())

    def of(self, record: Record) -> Sequence[TiedCommit]:
        """A record's commits, newest first. Only a recap keeps those that have since been replaced."""
        own = self._by_record.get(record, ())
        return own if record.kind is Kind.SESSION else [c for c in own if c.entry.hash not in c.repo.replaced]

    def short_hashes(self, record: Record) -> set[str]:
        """Those that lead to a record in a search, replaced ones included. A story stands for its epic."""
        own = self._by_record.get(record, ())
        return {c.entry.hash[:SHORT] for c in own if record.kind is not Kind.EPIC or not c.ties[record].via}

    def by(self, handle: str) -> Sequence[TiedCommit]:
        """A person's commits that belong to a record, newest first. Merging another's work does not count."""
        return self._by_author.get(handle, ())

    def people(self, record: Record) -> set[str]:
        """Who made the commits that are work on a record."""
        work = (commit for commit in self.of(record) if commit.ties[record].how is not How.MENTIONED)
        return {handle for commit in work if (handle := self._worker(commit))}

    def find(self, prefix: str) -> list[TiedCommit]:
        """The commits whose hash starts so, on whatever branch, and whether or not they belong to a record."""
        found = []
        for repo in self._repos:
            listed = (*repo.unmerged.values(), *repo.replaced.values())
            # A recap may list a short hash too.
            same = (entry for entry in listed if entry.hash.startswith(prefix) or prefix.startswith(entry.hash))
            entry = repo.finder.by_hash(prefix) or next(same, None)
            if not entry and repo.checkout:
                entry = next(iter(code_log.look_up(repo.checkout.path, [prefix])), None)
            if entry and (ties := repo.ties(entry)) is not None:
                found.append(TiedCommit(entry, repo, ties))
        return found

    def merge_of(self, commit: TiedCommit) -> TiedCommit | None:
        """The commit that merged another's pull request."""
        pull = commit.repo.pulls.get(commit.entry.hash)
        ties = commit.repo.ties(pull.commit) if pull else None
        return TiedCommit(pull.commit, commit.repo, ties) if pull and ties else None

    def _show(self, commit: TiedCommit) -> Commit:
        entry, repo = commit.entry, commit.repo
        author, is_replaced = self._authors.of(entry), entry.hash in repo.replaced
        return Commit(entry.hash, repo.name, self._clean(entry.subject), entry.day, *author, is_replaced)

    @cached_property
    def tied(self) -> list[TiedCommit]:
        """Every commit that belongs to a record, newest first."""
        found = [
            TiedCommit(entry, repo, ties)
            for repo in self._repos
            for entry in (*repo.log, *reversed(repo.unmerged.values()), *reversed(repo.replaced.values()))
            if (ties := repo.ties(entry))
        ]
        return sorted(found, key=lambda commit: (commit.entry.day or dt.date.min, commit.entry.authored), reverse=True)

    @cached_property
    def by_path(self) -> Mapping[str, Sequence[TiedCommit]]:
        """The latest of those commits for each file of the code that they changed, under any of its names."""
        found: dict[str, list[TiedCommit]] = defaultdict(list)
        for commit in self.tied:
            paths: Collection[str] = commit.repo.changes.get(commit.entry.hash, ())
            if moved := [path for path in paths if path in commit.repo.renames]:
                later = (name for path in moved for name in commit.repo.later_names(path, commit.entry.committed))
                paths = dict.fromkeys((*paths, *later))
            for path in paths:
                if len(found[path]) < _MOST_PER_PATH:
                    found[path].append(commit)
        return {path: commits for path, commits in found.items() if may_be_named(path)}

    def was_renamed(self, path: str) -> bool:
        return any(path in repo.renames for repo in self._repos)

    def later_names(self, path: str, record: Record) -> list[tuple[str, str | None]]:
        """What the file that a record names by this path was called afterwards, each with its repo."""
        ours = (repo for repo in self._repos if record.belongs_to(repo.name))
        return [(new, r.name) for r in ours for new in r.later_names(path, began(record)) if may_be_named(new)]

    def with_people(self) -> Brain:
        """The brain, with a dev record for each person who is known only by commits that belong to a record."""
        new = sorted(handle for handle in self._by_author if f"{Kind.DEV}/{handle}" not in self._brain.records)
        if not new:
            return self._brain
        people = (Record(Kind.DEV, id_, self.show(self.by(id_)[0]).author, None, Document("")) for id_ in new)
        return replace(self._brain, records={**self._brain.records, **{person.key: person for person in people}})

    @cached_property
    def _repos(self) -> list[RepoLog]:
        brain = self._brain
        repos: dict[str | None, RepoLog] = {c.name: RepoLog(brain, c.name, c, tips) for c, tips in self._tips.items()}
        first = next(iter(repos), None)
        for name, recaps in grouped((recap.repo or first, recap) for recap in brain.of_kind(Kind.SESSION)).items():
            repos.setdefault(name, RepoLog(brain, name, None, ())).place(recaps)
        return list(repos.values())

    @cached_property
    def _by_record(self) -> dict[Record, list[TiedCommit]]:
        return grouped((record, commit) for commit in self.tied for record in commit.ties)

    @cached_property
    def _by_author(self) -> dict[str, list[TiedCommit]]:
        current = (commit for commit in self.tied if commit.entry.hash not in commit.repo.replaced)
        return grouped((handle, commit) for commit in current if (handle := self._worker(commit)))

    @cached_property
    def _authors(self) -> Authors:
        people = People(self._brain.settings.aliases, self._brain.of_kind(Kind.DEV))
        return Authors((entry for repo in self._repos for entry in repo.log), people, self._clean)

    def _worker(self, commit: TiedCommit) -> str | None:
        return None if len(commit.entry.parents) > 1 else self._authors.of(commit.entry).handle


def may_be_named(path: str) -> bool:
    """For a path that only git has told of. The name of a Markdown file may give a private record away."""
    return not is_markdown(path) and not is_credential(path)
