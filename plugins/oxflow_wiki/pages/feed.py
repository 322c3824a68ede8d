"""`feed.xml`: Atom, with the read-outs and the accepted decisions."""

from __future__ import annotations

import datetime as dt
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import escape
from xml.etree.ElementTree import Element, SubElement, tostring

from oxflow_brain.model import Status
from oxflow_brain.queries.readout import as_markdown
from oxflow_wiki.pages.sprint import note_html, sprints_of, title_of
from oxflow_wiki.rendering.markdown import to_html
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import File, Output

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
"""All that Markdown could read as markup, in a title such as `__init__` or `List<T>`."""
_Entry = tuple[dt.date, str, str, str]
"""Of the feed: its day, its title, its route and its HTML."""


def outputs(site: Site) -> Iterator[Output]:
    if site.url:  # A feed needs the site's address.
        yield File(routes.FEED, partial(_feed, site, site.url))


def _feed(site: Site, url: str) -> bytes:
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
        html = to_html(opening) + str(note_html(site, readout)) + to_html(mark + lists)
        day = sprints.timeline.last_active(period)
        yield day, f"{title_of(period)}: {readout.headline}", routes.sprint(period.start), html


def _decisions(site: Site) -> Iterator[_Entry]:
    for made in sprints_of(site).decisions():
        decision = site.brain.records[made.decision.key]
        if not made.was_rejected:
            title = f"{decision.label or 'Decision'}: {decision.title}"
            retired = decision.status in (Status.SUPERSEDED, Status.DEPRECATED)
            text = (decision.summary or "Accepted.") + f" (Since {decision.status}.)" * retired
            yield made.day, title, site.route(decision), f"<p>{escape(text)}</p>"
