"""Settings for the wiki: the site, its sprint calendar, and publishing it."""

import datetime as dt
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from oxflow_brain.settings.repo import require_web_address
from oxflow_brain.settings.schema import BadValueError, setting

SPRINT_NOTES = "status/sprints"
"""The folder of the lead's notes, one for each sprint."""


@dataclass(frozen=True)
class Site:
    name: str | None = setting(
        None, "The wiki's name. Default: the README's title, else the tracker's project or the folder's name."
    )
    description: str | None = setting(
        None, "What the stakeholder home says that the project is. Default: the first sentence on the team's home."
    )
    url: str | None = setting(None, "Where the wiki is published, for the sitemap and for links in text.")
    source_url: str | None = setting(None, "The docs repo's web address, for source links. Default: its `origin`.")
    mermaid_url: str = setting(
        "https://unpkg.com/mermaid@11.17.2/dist/mermaid.min.js",
        "Where a page with a diagram gets Mermaid: a path in the site, or a web address that ends in `#sha384-` and "
        "the file's hash. Empty shows diagrams as text.",
    )
    max_mb: float = setting(900, "The site's size budget. The oldest chat mirrors beyond it are left out.", minimum=0)

    def __post_init__(self) -> None:
        require_web_address("url", self.url)
        require_web_address("source_url", self.source_url)


@dataclass(frozen=True)
class Publish:
    public_profile: Literal["team", "stakeholder"] | None = setting(
        None, "The audience whose site may go on a public Pages site although the repo is private."
    )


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
    publish_forecast: bool = setting(False, "Show the forecast in the stakeholder read-out too.")

    def __post_init__(self) -> None:
        for earlier, later in pairwise(sorted(self.named, key=lambda sprint: sprint.start)):
            if (earlier.end or earlier.start) >= later.start:
                raise BadValueError("named", f"has {earlier.name!r} and {later.name!r} overlap; end the first sooner")
