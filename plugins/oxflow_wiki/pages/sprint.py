"""The read-outs: `sprint/` for the current one, and a permanent page for each under its first day."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import count
from typing import Any

from oxflow_brain.queries.readout import Period, Readout, Sprints, as_markdown
from oxflow_wiki.rendering import prose
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Output, Page

_MOST_TICKS = 4
_LONGEST_REACH = 2
"""The chart gives the forecast at most this many times the room of the history, and cuts off the rest."""


def outputs(site: Site) -> Iterator[Output]:
    """Only a replay of the plan's history tells which sprints there are, so one job makes all their pages."""
    page = partial(Page, template="sprint.html", section=routes.SPRINT, wide=True)

    def permanent() -> Iterator[Page]:
        for period in sprints_of(site).periods:
            yield page(routes.sprint(period.start), title_of(period), context=partial(_context, site, period))

    yield page(routes.SPRINT, "Sprint read-out", context=partial(_context, site), below=permanent)


@lru_cache(maxsize=1)  # The feed and the page of what needs attention ask too.
def sprints_of(site: Site) -> Sprints:
    return Sprints(site.team_brain, site.profile, site.brain)


def title_of(period: Period) -> str:
    return f"{period.name or 'Sprint'} read-out, {period.dates}"


def note_html(site: Site, readout: Readout) -> str:
    return prose.render(site, readout.note.text, readout.note.origin).html if readout.note else ""


def _context(site: Site, period: Period | None = None) -> dict[str, Any]:
    period = period or sprints_of(site).current
    readout, periods = sprints_of(site).readout(period), sprints_of(site).periods
    index = periods.index(period) if period else 0
    return {
        "readout": readout,
        "text": as_markdown(readout),
        "chart": _Axes(readout, period) if period and len(readout.burn_up) > 1 else None,
        "note_html": note_html(site, readout),
        "permanent": period and routes.sprint(period.start),
        "earlier": next((routes.sprint(other.start) for other in periods[max(index - 1, 0) : index]), None),
        "later": next((routes.sprint(other.start) for other in periods[index + 1 : index + 2]), None),
    }


class _Axes:
    """Where a day and a number of stories fall in the burn-up chart, which the template draws."""

    left, right, top, bottom = 30, 336, 10, 130

    def __init__(self, readout: Readout, period: Period) -> None:
        self.start, last, forecast = readout.burn_up[0].day, readout.burn_up[-1].day, readout.forecast
        reach = min(forecast.latest - last, _LONGEST_REACH * (last - self.start)) if forecast else dt.timedelta()
        self.end = max(period.end, last + reach)
        self._highest = max(1, *(point.scope for point in readout.burn_up))
        step = next(s for n in count() for s in (10**n, 2 * 10**n, 5 * 10**n) if s * _MOST_TICKS >= self._highest)
        self.ticks = range(0, self._highest + 1, step)

    def x(self, day: dt.date) -> float:
        share = max((day - self.start).days, 0) / max((self.end - self.start).days, 1)
        return round(self.left + (self.right - self.left) * share, 1)

    def y(self, stories: int) -> float:
        return round(self.bottom - (self.bottom - self.top) * stories / self._highest, 1)
