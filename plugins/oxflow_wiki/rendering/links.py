"""Where a link in a record leads in the site, and which of its words become links."""

from __future__ import annotations

import re
from html import escape, unescape
from urllib.parse import quote, unquote

from oxflow_brain.linking.resolver import TargetKind, wiki_label
from oxflow_brain.model import Record
from oxflow_wiki import routes
from oxflow_wiki.site import Site

_BARE_URL = re.compile(r"(?<![\w/@.])(?:https?://|www\.)[\w\[][^\s<>\"`\u3000-\u303f\uff00-\uffef]*")
_PLAIN_TAG = re.compile(r"(<[^<>]*>)")


class Links:
    """The links of one record's text."""

    def __init__(self, site: Site, origin: Record) -> None:
        self._site, self._origin, self._resolver = site, origin, site.brain.resolver

    def address(self, href: str, *, as_image: bool = False) -> str | None:
        """None where the site has nothing to show, or must not."""
        target = self._resolver.link(href, self._origin)
        if target.kind is TargetKind.EXTERNAL:
            return href
        if target.record and not as_image:
            fragment = f"#{quote(unquote(target.fragment), errors='replace')}" if target.fragment else ""
            return routes.ROOT + self._site.route(target.record) + fragment
        if target.kind is TargetKind.ASSET and (
            address := self._site.attachments.address(target.path, as_image=as_image)
        ):
            return address
        if target.kind in (TargetKind.ASSET, TargetKind.REPO) and self._site.docs_repo:
            return self._site.docs_repo.file(target.path)
        return None

    def in_prose(self, html: str) -> str:
        """Link the references and bare URLs in text that holds no link, no code and no attribute."""
        if not self._may_link(html):
            return html
        parts = _PLAIN_TAG.split(html)
        parts[::2] = [self._in_text(unescape(text)) if self._may_link(text) else text for text in parts[::2]]
        return "".join(parts)

    def in_code(self, html: str) -> str:
        """Inline code is a link only where it is exactly a record's path."""
        record = self._resolver.code(unescape(html), self._origin) if "." in html else None
        return self._reference(record, f"<code>{html}</code>") if record else f"<code>{html}</code>"

    def _may_link(self, html: str) -> bool:
        text = unescape(html)
        return "://" in text or "www." in text or any(self._resolver.references(text, self._origin))

    def _in_text(self, text: str) -> str:
        parts, done = [], 0
        for start, end, record in self._resolver.references(text, self._origin):
            parts += [_link_urls(text[done:start]), self._reference(record, escape(wiki_label(text[start:end])))]
            done = end
        return "".join(parts) + _link_urls(text[done:])

    def _reference(self, record: Record, html: str) -> str:
        return reference(self._site, record, html)


def reference(site: Site, record: Record, html: str) -> str:
    """A link that shows its record's status, as a dot and as a word."""
    status = f' data-status="{record.status}"' if record.status else ""
    title = escape(f"{record.title} ({record.status})" if record.status else record.title)
    return f'<a class="ox-ref" href="{routes.ROOT}{site.route(record)}"{status} title="{title}">{html}</a>'


def _link_urls(text: str) -> str:
    parts, done = [], 0
    for match in _BARE_URL.finditer(text) if "://" in text or "www." in text else ():
        url = _without_closing_punctuation(match[0])
        href = escape(f"https://{url}" if url.startswith("www.") else url)
        parts += [escape(text[done : match.start()], quote=False), f'<a href="{href}">{escape(url)}</a>']
        done = match.start() + len(url)
    return "".join(parts) + escape(text[done:], quote=False)


def _without_closing_punctuation(url: str) -> str:
    end, unopened = len(url), url.count(")") - url.count("(")
    while url[end - 1] in ".,:;!?*_~']" or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return url[:end]
