"""The small pieces that every template uses, as `ui`. Each escapes the text that it is given."""

from __future__ import annotations

import datetime as dt
import re
from functools import cache
from html import escape

from markupsafe import Markup

from oxflow_brain.model import Record, Status
from oxflow_wiki.rendering import prose
from oxflow_wiki.rendering.links import Links, reference
from oxflow_wiki.site import Site, labels, routes

_CODE = re.compile(r"`([^`]+)`")


class Ui:
    """Make a method static where it can be: a later build then need not ask it again."""

    def __init__(self, site: Site) -> None:
        self._site = site
        # The same few people and records turn up on thousands of pages.
        self.named, self.person = cache(self._named), cache(self._person)

    @staticmethod
    def href(route: str) -> str:
        return routes.ROOT + route

    @staticmethod
    def title(text: str) -> Markup:
        """Text with its `code` set as code."""
        return Markup(_CODE.sub(r"<code>\1</code>", escape(text)) if "`" in text else escape(text))

    def link(self, record: Record, text: str | None = None) -> Markup:
        return Markup(f'<a href="{routes.ROOT}{self._site.route(record)}">{self.title(text or record.title)}</a>')

    def ref(self, record: Record, text: str | None = None) -> Markup:
        """A link by the record's number, with its status."""
        return Markup(reference(self._site, record, str(self.title(text or record.label or record.title))))

    def source(self, record: Record) -> str:
        """The record's file on the git host, or else its Markdown in the site."""
        hosted = record.source and self._site.on_host(record.source)
        return hosted or self.href(self._site.markdown(record))

    @staticmethod
    def status(of: Record | Status | None) -> Markup:
        return _status(of.status if isinstance(of, Record) else of)

    @staticmethod
    @cache
    def date(day: dt.date | None) -> Markup:
        return Markup(f'<time datetime="{day}">{day.day} {day:%b} {day.year}</time>' if day else "")

    @staticmethod
    def duration(minutes: float) -> str:
        hours, rest = divmod(round(minutes), 60)
        return f"{hours} h {rest} min".removesuffix(" 0 min") if hours >= 2 else f"{round(minutes)} min"

    def text(self, text: str, origin: Record) -> Markup:
        """Plain text with its references linked."""
        return Markup(Links(self._site, origin).in_prose(escape(text, quote=False)))

    def markdown(self, text: str, origin: Record) -> Markup:
        return prose.render(self._site, text, origin).html

    def _named(self, record: Record) -> Markup:
        """A link by the record's number and title."""
        label = record.label if record.label != record.title else None
        text = (f'<span class="ox-label">{escape(label)}</span> ' if label else "") + str(self.title(record.title))
        if qualifier := self._site.qualifiers.get(record.key):
            text += f' <span class="ox-qualifier">· {escape(qualifier)}</span>'
        return Markup(f'<a class="ox-named" href="{routes.ROOT}{self._site.route(record)}">{text}</a>')

    def _person(self, handle: str) -> Markup:
        dev = self._site.brain.records.get(f"dev/{handle}")
        return self.link(dev, handle) if dev else Markup(escape(handle))


@cache
def _status(status: Status | None) -> Markup:
    return Markup(f'<span class="ox-status" data-status="{status}">{labels.status(status)}</span>' if status else "")
