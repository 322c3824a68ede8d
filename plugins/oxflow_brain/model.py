"""Records and the links between them."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from oxflow_brain.kinds import Kind as Kind
from oxflow_brain.kinds import Trait, having
from oxflow_brain.markdown import Document, Item
from oxflow_brain.support.remotes import repo_name

WORK, EVENTS = having(Trait.WORK), having(Trait.EVENT)


class Status(StrEnum):
    # Epics and stories
    BACKLOG = "backlog"
    READY = "ready"
    IN_PROGRESS = "in-progress"
    REVIEW = "review"
    DONE = "done"
    BLOCKED = "blocked"
    DROPPED = "dropped"
    # Decisions
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"
    UNKNOWN = "unknown"
    # Documents, which may also have any of the above
    DRAFT = "draft"


class Relation(StrEnum):
    MENTIONS = "mentions"
    PART_OF = "part_of"
    WORKED_ON = "worked_on"
    PRODUCED = "produced"
    VALIDATES = "validates"
    REVIEWS = "reviews"
    SUPERSEDES = "supersedes"
    AMENDS = "amends"
    AUTHORED_BY = "authored_by"


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Record:
    """One thing that has a page. Everything in it has passed the privacy filter."""

    kind: Kind
    id: str
    title: str
    source: str | None
    """POSIX path from the root; None for a developer with no profile."""
    body: Document
    """The text without frontmatter, and without the heading that gave the title."""
    summary: str = ""
    """A sentence or two of plain text."""
    status: Status | None = None
    status_text: str | None = None
    """The status in the author's own words."""
    date: dt.date | None = None
    started: dt.datetime | None = None
    """In UTC, where the record gives a time of day."""
    authors: tuple[str, ...] = ()
    """Ids of dev records, after aliases."""
    branch: str | None = None
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Paths in the code repo: those a recap touched, a story lists, or any other record cites."""
    criteria: str = ""
    """A story's acceptance criteria, as Markdown."""
    chat: str | None = None
    """Path from the root to a recap's chat mirror, where that file exists."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The other fields, as JSON values under lower-case keys."""
    cited: tuple[str, ...] = ()
    """Further paths in the code repo, which the prose of a recap, a story or an epic names."""
    commit_log: tuple[str, ...] = ()
    """A recap's line for each commit. It is kept out of `meta`, which is published whole: a story may turn private."""
    follow_ups: tuple[Item, ...] = ()
    """What a recap or a review leaves to do, or ticks off."""
    tracked: bool = True
    """False for an epic or a story that the plan's tracker leaves out. It keeps its page, and counts in no total."""
    own_label: str | None = None
    """What people call it, where the id does not say: "KEP-12", "Story PAY.1" or "ADR-003 (demo)"."""
    section_line: int = 0
    """For a decision in a log that is one file: the line on which it starts."""
    key: str = field(init=False)
    """`<kind>/<id>`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", f"{self.kind}/{self.id}")

    @property
    def counts_as_accepted(self) -> bool:
        """No status does too, since many logs record only what was accepted. One that cannot be read does not."""
        return self.status is Status.ACCEPTED or (self.status is Status.UNKNOWN and not self.status_text)

    @property
    def was_accepted(self) -> bool:
        """Whether a decision is in force, or once was."""
        return self.counts_as_accepted or self.status in (Status.SUPERSEDED, Status.DEPRECATED)

    @property
    def branches(self) -> tuple[str, ...]:
        """Every branch that a recap or a review was on, `branch` first."""
        if self.kind not in WORK or not self.branch:
            return ()
        return tuple(self.meta.get("branches") or (self.branch,))

    @property
    def repo(self) -> str | None:
        """The name of the code repo that its branch, paths and pull request are in, if it says."""
        stated = self.meta.get("repo")
        return (repo_name(stated) or None) if isinstance(stated, str) else None

    def belongs_to(self, repo: str | None) -> bool:
        """A record that names no repo belongs to every one, and an unknown repo may be any."""
        return repo is None or self.repo in (None, repo)

    @property
    def label(self) -> str | None:
        """What people call a numbered record: "Epic 8", "Story 8.2", "ADR-003" or "PR #42"."""
        if self.own_label:
            return self.own_label
        if self.kind in (Kind.EPIC, Kind.STORY):
            return f"{self.kind.title()} {self.id}" if self.id[:1].isdigit() else None
        if self.kind is Kind.DECISION and self.id.isdecimal():
            return f"ADR-{self.id:0>3}"
        if self.kind is Kind.REVIEW and self.id.isdecimal():
            return f"PR #{self.id}"
        if self.kind is Kind.REVIEW and self.repo and self.meta.get("pr_number"):
            return f"{self.repo} PR #{self.meta['pr_number']}"
        return None


class Link(NamedTuple):
    """One relation between two record keys, with the sentence that shows it."""

    source: str
    relation: Relation
    target: str
    context: str
