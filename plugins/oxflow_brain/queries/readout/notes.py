"""The lead's note on a sprint: `status/sprints/<first day>.md`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import name_key
from oxflow_brain.model import Kind, Record
from oxflow_brain.profiles import COMMENT
from oxflow_brain.records.classify import is_index
from oxflow_brain.records.past.periods import Period, sprint_of_note
from oxflow_brain.records.plan.names import stem
from oxflow_brain.settings.tables import SPRINT_NOTES
from oxflow_brain.support.text import listed

HEALTHS = ("on-track", "at-risk", "off-track")


class Note(NamedTuple):
    goal: str
    health: str | None
    text: str
    """Markdown."""
    origin: Record
    """The file's record, against which links in the text are resolved. Stakeholders do not get its page."""

    @property
    def health_label(self) -> str:
        return (self.health or "").replace("-", " ").capitalize()


def is_note(record: Record) -> bool:
    folder = (record.source or "").rpartition("/")[0]
    return record.kind is Kind.DOC and folder.lower() == SPRINT_NOTES and not is_index(record.source or "")


def read_notes(brain: Brain) -> dict[Period, Note]:
    """Only a file named after a sprint's first day is a note. Any other there was not written for stakeholders."""
    return {
        period: Note(_field(record, "goal"), _health(record), COMMENT.sub("", record.body.text), record)
        for record in filter(is_note, brain.of_kind(Kind.DOC))
        if (period := sprint_of_note(record, brain.settings.sprint)) and stem(record.source or "") == str(period.start)
    }


def check_notes(brain: Brain) -> Iterator[Finding]:
    for record in filter(is_note, brain.of_kind(Kind.DOC)):
        path, period = record.source or "", sprint_of_note(record, brain.settings.sprint)
        if period and stem(path) != str(period.start):
            cause = "This note is in no read-out, since its name is not the first day of a sprint."
            yield Code.BAD_SPRINT_NOTE.at(path, 1, cause, f"Rename it to {period.start}.md.")
        if (health := _field(record, "health")) and not _health(record):
            cause = f"The health {health[:60]!r} is not known, so the read-out shows none."
            yield Code.BAD_SPRINT_NOTE.at(path, 1, cause, f"Write {listed(HEALTHS, 'or')}.")


def _field(record: Record, name: str) -> str:
    value = record.meta.get(name) or ""
    return " ".join(("; ".join(map(str, value)) if isinstance(value, list) else str(value)).split())


def _health(record: Record) -> str | None:
    return next((health for health in HEALTHS if name_key(health) == name_key(_field(record, "health"))), None)
