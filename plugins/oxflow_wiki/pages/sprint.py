"""`sprint/`, the current read-out, and a permanent page for each sprint under its first day."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from oxflow_brain.readout import Period, Sprints, as_markdown
from oxflow_wiki import routes
from oxflow_wiki.outputs import Output, Page
from oxflow_wiki.pages.sprint_chart import burn_up
from oxflow_wiki.site import Site


def outputs(site: Site) -> Iterator[Output]:
    sprints = Sprints(site.whole, site.brain, site.memo)

    def page(route: str, title: str, period: Period | None) -> Page:
        date = min(period.end, sprints.latest) if period and sprints.latest else None
        context = partial(_context, sprints, period)
        return Page(route, title, "sprint.html", context, section=routes.SPRINT, date=date, wide=True)

    yield page(routes.SPRINT, "Sprint read-out", sprints.current)
    for period in sprints.periods:
        yield page(_route(period), f"{period.name or 'Sprint'} read-out, {period.dates}", period)


def _route(period: Period) -> str:
    return f"{routes.SPRINT}{period.start}/"


def _context(sprints: Sprints, period: Period | None) -> dict[str, Any]:
    readout = sprints.readout(period)
    index = sprints.periods.index(period) if period else 0
    return {
        "readout": readout,
        "text": as_markdown(readout),
        "chart": burn_up(readout.burn_up, period) if period and len(readout.burn_up) > 1 else None,
        "permanent": period and _route(period),
        "earlier": next(map(_route, sprints.periods[max(index - 1, 0) : index]), None),
        "later": next(map(_route, sprints.periods[index + 1 : index + 2]), None),
    }
