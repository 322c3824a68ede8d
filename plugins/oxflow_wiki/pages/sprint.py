"""The read-outs: `sprint/` for the current one, a permanent page for each under its first day, and `feed.xml`."""

from __future__ import annotations

import datetime as dt
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from html import escape
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from oxflow_brain.queries.readout import Period, Readout, Sprints, as_markdown
from oxflow_brain.records.statuses import RETIRED
from oxflow_wiki.rendering import prose
from oxflow_wiki.rendering.markdown import to_html
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import File, Output, Page

_MOST_TICKS = 4
_LONGEST_REACH = 2
"""The chart gives the forecast at most this many times the room of the history, and cuts off the rest."""

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
"""All that Markdown could read as markup, in a title such as `__init__` or `List<T>`."""

_Entry = tuple[dt.date, str, str, str]
"""Of the feed: its day, its title, its route and its HTML."""


def outputs(site: Site) -> Iterator[Output]:
    """Only a replay of the plan's history tells which sprints there are, so one job makes all their pages."""
    page = partial(Page, template="sprint.html", section=routes.SPRINT, wide=True)

    def permanent() -> Iterator[Page]:
        for period in sprints_of(site).periods:
            yield page(routes.sprint(period.start), _title(period), context=partial(_context, site, period))

    yield page(routes.SPRINT, "Sprint read-out", context=partial(_context, site), below=permanent)
    if site.url:  # A feed needs the site's address.
        yield File(routes.FEED, partial(_feed, site, site.url))


@lru_cache(maxsize=1)  # The feed and the page of what needs attention ask too.
def sprints_of(site: Site) -> Sprints:
    return Sprints(site.team_brain, site.profile, site.brain)


def _title(period: Period) -> str:
    return f"{period.name or 'Sprint'} read-out, {period.dates}"


def _note_html(site: Site, readout: Readout) -> str:
    return prose.render(site, readout.note.text, readout.note.origin).html if readout.note else ""


def _context(site: Site, period: Period | None = None) -> dict[str, Any]:
    period = period or sprints_of(site).current
    readout, periods = sprints_of(site).readout(period), sprints_of(site).periods
    index = periods.index(period) if period else 0
    return {
        "readout": readout,
        "text": as_markdown(readout),
        "chart": _Axes(readout, period) if period and len(readout.burn_up) > 1 else None,
        "note_html": _note_html(site, readout),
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


def _feed(site: Site, url: str) -> bytes:
    """Atom, with the read-outs and the accepted decisions."""
    entries = sorted([*_read_outs(site), *_decisions(site)], reverse=True)
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, url, f"{site.name}: read-outs and decisions", entries[0][0] if entries else dt.date(1970, 1, 1))
    SubElement(feed, "link", rel="self", href=url + routes.FEED)
    SubElement(SubElement(feed, "author"), "name").text = site.name
    for day, title, route, html in entries:
        entry = SubElement(feed, "entry")
        _describe(entry, url + route, title, day)
        SubElement(entry, "content", type="html").text = html.replace(routes.ROOT, url)
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_IN_XML.sub("", tostring(feed, "unicode")).encode()


def _describe(element: Element, address: str, title: str, day: dt.date) -> None:
    SubElement(element, "id").text = address
    SubElement(element, "title").text = title.replace("`", "")
    SubElement(element, "updated").text = f"{day}T00:00:00Z"
    SubElement(element, "link", href=address)


def _read_outs(site: Site) -> Iterator[_Entry]:
    sprints = sprints_of(site)
    for period in sprints.periods:
        readout = sprints.readout(period)
        # The note's links must be resolved as on the page, so it is rendered apart from the figures.
        text = as_markdown(replace(readout, note=readout.note and readout.note._replace(text="")), _PUNCTUATION)
        opening, mark, lists = text.partition("\n")[2].partition("\n## ")
        html = to_html(opening) + str(_note_html(site, readout)) + to_html(mark + lists)
        day = sprints.timeline.last_active(period)
        yield day, f"{_title(period)}: {readout.headline}", routes.sprint(period.start), html


def _decisions(site: Site) -> Iterator[_Entry]:
    for made in sprints_of(site).decisions():
        decision = site.brain.records[made.decision.key]
        if not made.was_rejected:
            title = f"{decision.label or 'Decision'}: {decision.title}"
            retired = decision.status in RETIRED
            text = (decision.summary or "Accepted.") + f" (Since {decision.status}.)" * retired
            yield made.day, title, site.route(decision), f"<p>{escape(text)}</p>"
