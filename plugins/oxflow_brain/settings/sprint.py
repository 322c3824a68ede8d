"""Settings for the sprint calendar and its read-outs."""

import datetime as dt
from dataclasses import dataclass, field
from itertools import pairwise

from oxflow_brain.settings.schema import BadValueError, setting


@dataclass(frozen=True)
class NamedSprint:
    name: str = field(metadata={"doc": "What the team calls it."})
    start: dt.date = field(metadata={"doc": "Its first day."})
    end: dt.date | None = setting(None, "Its last day. Default: the day before the next one, or after `days`.")

    def __post_init__(self) -> None:
        if self.end and self.end < self.start:
            raise BadValueError("end", f"of {self.name!r} must not be before its start, {self.start}")


@dataclass(frozen=True)
class Sprint:
    start: dt.date = setting(dt.date(2024, 1, 1), "The first day of any one sprint. The default is a Monday.")
    days: int = setting(14, "The length of a sprint.", minimum=1)
    named: tuple[NamedSprint, ...] = setting(
        (), "Sprints with a `name`, a `start` and an optional `end`. Other days follow `start` and `days`."
    )
    quote_recaps: bool = setting(False, "Let the stakeholder read-out quote the summaries of recaps as other work.")

    def __post_init__(self) -> None:
        for earlier, later in pairwise(sorted(self.named, key=lambda sprint: sprint.start)):
            if (earlier.end or earlier.start) >= later.start:
                raise BadValueError("named", f"has {earlier.name!r} and {later.name!r} overlap; end the first sooner")
