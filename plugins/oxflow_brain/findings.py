"""Every kind of finding. A code never changes its meaning, because users switch findings off by it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    """Drift: it fails nothing."""


class Code(StrEnum):
    severity: Severity
    meaning: str

    def __new__(cls, value: str, severity: Severity, meaning: str) -> Code:
        code = str.__new__(cls, value)
        code._value_, code.severity, code.meaning = value, severity, meaning
        return code

    SECRET = "secret", Severity.ERROR, "A file holds a secret."
    UNREADABLE = "unreadable-file", Severity.WARNING, "A file cannot be opened, or is not text."
    UNREACHED = "unreached-records", Severity.WARNING, "A folder of `code.records` is not at hand."
    GUESSED_ENCODING = "guessed-encoding", Severity.WARNING, "A file is not UTF-8, so its encoding was guessed."
    OVER_LIMIT = "over-limit", Severity.WARNING, "A file is past a limit, and was skipped."
    BROKEN_FRONTMATTER = "broken-frontmatter", Severity.WARNING, "Frontmatter is not valid YAML."
    BROKEN_PLAN = "broken-plan", Severity.WARNING, "A tracker or a ticket file is not valid YAML or TOML."
    UNCLOSED_PRIVATE = "unclosed-private", Severity.WARNING, "A private span is never closed."
    NOT_PRIVATE = "not-private", Severity.WARNING, "Something looks like a privacy mark, but hides nothing."
    MISSING_FIELD = "missing-field", Severity.WARNING, "A record lacks a field that its kind needs."
    MISSING_SECTION = "missing-section", Severity.WARNING, "A recap or a review lacks a section."
    BAD_VALUE = "bad-value", Severity.WARNING, "A date or a number cannot be read."
    AMBIGUOUS_VALUE = "ambiguous-value", Severity.WARNING, "A date or a number can be read in two ways."
    UNKNOWN_STATUS = "unknown-status", Severity.WARNING, "A status is none of the known ones."
    UNREAD_STATUS = "unread-tracker-line", Severity.WARNING, "A line in the tracker names no epic or story."
    UNREAD_LOG = "unread-decision-log", Severity.WARNING, "A file such as `decisions.md` gives no decision."
    LFS_POINTER = "lfs-pointer", Severity.WARNING, "A file that is needed is only a Git LFS pointer."
    DEAD_ANCHOR = "dead-anchor", Severity.WARNING, "A link names a heading that its page does not have."
    DEAD_LINK = "dead-link", Severity.WARNING, "A link or an image leads to no file."
    DEAD_REFERENCE = "dead-reference", Severity.WARNING, "Text names a record that does not exist."
    DUPLICATE_ID = "duplicate-id", Severity.WARNING, "Two files claim one id."
    DECISION_GAP = "decision-gap", Severity.WARNING, "A decision log skips a number."
    DECISION_CYCLE = "decision-cycle", Severity.WARNING, "Decisions supersede each other in a circle."
    FUTURE_DATE = "future-date", Severity.WARNING, "A record is dated in the future."
    UNFILLED_DECISION = "unfilled-decision", Severity.WARNING, "An accepted decision is still a blank template."
    BAD_BRANDING = "bad-branding", Severity.WARNING, "BRANDING.md has invalid CSS or a malformed table."
    BAD_SPRINT_NOTE = "bad-sprint-note", Severity.WARNING, "A sprint's note has a name or a health that cannot be used."
    NOT_IN_INDEX = "not-in-index", Severity.WARNING, "A knowledge page is missing from its index."

    STATUS_MISMATCH = "status-mismatch", Severity.INFO, "The tracker and a story's file disagree."
    UNTRACKED_STORY = "untracked-story", Severity.INFO, "The plan's documents have stories that the tracker leaves out."
    UNFINISHED_EPIC = "unfinished-epic", Severity.INFO, "An epic is marked done, and has open stories."
    STALLED_STORY = "stalled-story", Severity.INFO, "A story is in progress, with no recap for ten days."
    STALE_STATUS = "stale-status", Severity.INFO, "A story is not marked as started, and a recap worked on it."
    UNREVIEWED_STORY = "unreviewed-story", Severity.INFO, "A story is done, with no review."
    SUPERSEDED_REFERENCE = "superseded-reference", Severity.INFO, "A live page relies on a superseded decision."
    STALE_KNOWLEDGE = "stale-knowledge", Severity.INFO, "A knowledge page is older than work on the files it cites."
    UNREVIEWED_PR = "unreviewed-pr", Severity.INFO, "Text names a pull request that has no review."
    ORPHAN = "orphan", Severity.INFO, "Nothing links to a page."

    def at(self, source: str, line: int, cause: str, fix: str) -> Finding:
        """A finding of this kind. `cause` and `fix` are whole sentences."""
        return Finding(self, self.severity, source, line, cause, fix)


@dataclass(frozen=True, slots=True)
class Finding:
    """One problem, at a line of a file whose path is given from the root."""

    code: Code
    severity: Severity
    source: str
    line: int
    cause: str
    fix: str

    @property
    def message(self) -> str:
        return f"{self.cause} {self.fix}"
