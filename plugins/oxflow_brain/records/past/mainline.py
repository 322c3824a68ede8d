"""What the branch held at the end of each day, out of git, in a handful of processes however long the history is.

Git does not record when a commit was pushed, so the day on which a change reached the branch is worked out by two
rules. Both look only at a commit and its ancestors, which is why a later commit cannot change an earlier day.

1. The branch was at the commits of its *mainline*: from the tip, take the parent that the shared branch was at.
2. A commit arrived on its committer's date, which a rebase renews, and never before its parent.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.history import History
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import GitError, LogEntry, ask_git, diffs, git, log, read_blobs

_FETCH = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
# Git's wording, and Bitbucket's "Merged main into x".
_MERGE = re.compile(
    r"Merged? (?P<tracking>remote-tracking )?(?:branch )?'?(?:refs/(?:heads|remotes)/)?(?P<source>[^' ]+)'?"
    r"(?P<address> of \S+)?(?: into '?(?P<target>[^' ]+)'?)?(?: \(#\d+\))?"
)
_WRONG_CLOCK = dt.timedelta(days=30)
_MOST_WITH_WRONG_CLOCK = 20


class Version(NamedTuple):
    day: dt.date
    blobs: dict[str, str | None]
    """The documents and plan files that changed, by path. None for one that was deleted."""
    commits: tuple[str, ...] = ()
    """The commit before, or "" at the start of history, and then those that made the change."""
    root: Path = Path()
    """The repo of those commits."""


def read_mainline(settings: Settings, history: History) -> list[Version]:
    """Of each repo that holds records: its first commit, then the end of each day on which a file changed."""
    versions = (_of_repo(root, head, settings, history) for root, head in history.heads.items())
    return sorted(chain.from_iterable(versions), key=attrgetter("day"))


def _of_repo(root: Path, head: str, settings: Settings, history: History) -> list[Version]:
    line = list(_walk(root, head, (*settings.code.trunks, checked_out(root) or "")))[::-1]
    days = _arrival_days([commit.committed_day or dt.date.max for commit in line])
    steps = [Version(days[0], {}, ("", line[0].hash), root)] if line else []
    for day, group in groupby(range(1, len(line)), days.__getitem__):
        steps.append(Version(day, {}, (steps[-1].commits[-1], *(line[index].hash for index in group)), root))
    return _with_changes(root, steps, history)


def commit_by_commit(version: Version, history: History) -> list[Version]:
    """One day's change, taken apart."""
    commits = version.commits
    steps = [Version(version.day, {}, commits[index : index + 2], version.root) for index in range(len(commits) - 1)]
    return _with_changes(version.root, steps, history) if len(steps) > 1 else [version]


def _walk(root: Path, head: str, trunks: Collection[str]) -> Iterator[LogEntry]:
    """The mainline, newest first."""
    commits = {entry.hash: entry for entry in log(root, head, "--")}
    while entry := commits.get(head):
        yield entry
        is_pull = len(entry.parents) == 2 and _brings_in_the_shared_branch(entry.subject, trunks)
        head = entry.parents[is_pull] if entry.parents else ""


def _brings_in_the_shared_branch(subject: str, trunks: Collection[str]) -> bool:
    """Whether a merge was made on the side, by `git pull` or by merging the trunk into a branch, and then pushed.

    Its first parent is then the developer's own work, and the shared branch was at the second. Only the message tells.
    """
    if not (merge := _MERGE.fullmatch(subject)):
        return False
    is_tracking = merge["tracking"] or merge["source"].startswith(("origin/", "upstream/"))
    source, target = merge["source"].partition("/")[2] if is_tracking else merge["source"], merge["target"]
    if (is_tracking or merge["address"]) and (source == target if target else source in trunks):
        return True
    return source in trunks and target is not None and target not in trunks


def _arrival_days(committed: Sequence[dt.date]) -> list[dt.date]:
    """Days that never go back. A few commits far ahead of those on both sides had a wrong clock, and move back."""
    days: list[dt.date] = []
    for day in committed:
        if days and days[-1] - day > _WRONG_CLOCK:
            nearby = range(len(days) - 1, max(len(days) - 2 - _MOST_WITH_WRONG_CLOCK, -1), -1)
            if (sound := next((index for index in nearby if days[index] <= day), None)) is not None:
                days[sound + 1 :] = [day] * (len(days) - sound - 1)
        days.append(max(day, days[-1]) if days else day)
    return days


def _with_changes(root: Path, steps: list[Version], history: History) -> list[Version]:
    changes = diffs(root, (f"{step.commits[-1]} {step.commits[0]}".strip() for step in steps), "--root")
    for step in steps:
        files = (file for file in changes.get(step.commits[-1], ()) if history.home_of(file.path) == root)
        step.blobs.update((file.path, file.blob) for file in files if is_markdown(file.path) or is_plan_data(file.path))
    return [step for step in steps if step.blobs]


def contents(history: History, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
    """The bytes of each path's blob, in order. Raises GitError where one is missing."""
    homes = [(history.home_of(path), blob) for path, blob in files]
    readers = {root: _blobs(root, [blob for home, blob in homes if home == root]) for root in history.heads}
    return (next(readers[home]) for home, _ in homes)


def _blobs(root: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    # In a blobless clone, git would otherwise make one round trip for each blob.
    if blobs and (promisors := ask_git(root, "config", "--get-regexp", r"^remote\..*\.promisor$", "true")):
        remote, wanted = promisors.split()[0].removeprefix("remote.").removesuffix(".promisor"), "\n".join(blobs)
        with suppress(GitError):
            git(root, "-c", "fetch.negotiationAlgorithm=noop", "fetch", *_FETCH, "--", remote, stdin=wanted.encode())
    for blob, data in zip(blobs, read_blobs(root, blobs), strict=True):
        if data is None:
            raise GitError(f"{blob} is missing from {root}")
        yield data
