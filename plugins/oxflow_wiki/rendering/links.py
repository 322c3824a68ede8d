"""Where a link in a record leads in the site, and which of its words become links."""

from __future__ import annotations

import re
from html import escape, unescape
from urllib.parse import quote, unquote

from oxflow_brain.linking.references import find_references
from oxflow_brain.linking.resolver import Target, TargetKind
from oxflow_brain.markdown.links import WikiLink
from oxflow_brain.model import Record
from oxflow_wiki.site import Site, routes

_BARE_URL = r"(?<![\w/@.])(?:https?://|www\.)[\w\[](?>(?:[^\s<>\"`&\u3000-\u303f\uff00-\uffef]++|&amp;)*)"
_EMAIL = r"(?<![\w.+/:@-])[A-Za-z0-9][\w.+-]{0,63}+@(?>(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)(?![\w@:/-])"
_BARE_ADDRESS = re.compile(f"{_BARE_URL}|(?P<email>{_EMAIL})")
WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]<>\n]{1,300}+)\]\]")


class Links:
    """The links of one record's text."""

    def __init__(self, site: Site, origin: Record) -> None:
        self._site, self._origin, self._resolver = site, origin, site.brain.resolver
        self._addresses: dict[tuple[str, bool], str | None] = {}

    def address(self, href: str, *, as_image: bool = False) -> str | None:
        """The link's address in the site. None if its target is missing or is not published."""
        if (href, as_image) not in self._addresses:
            self._addresses[href, as_image] = self.of(self._resolver.link(href, self._origin), as_image=as_image)
        return self._addresses[href, as_image]

    def wiki(self, html: str) -> tuple[WikiLink, Target]:
        """What stands between `[[` and `]]`, and where it leads."""
        link = WikiLink.parse(unescape(html))
        return link, self._resolver.wiki(link, self._origin)

    def of(self, target: Target, *, as_image: bool = False) -> str | None:
        site = self._site
        if target.kind is TargetKind.EXTERNAL:
            return target.path
        fragment = f"#{quote(unquote(target.fragment), errors='replace')}" if target.fragment else ""
        if target.record and not as_image:
            return routes.ROOT + site.route(target.record) + fragment
        if target.kind is TargetKind.PAGE and not as_image and site.has_page(target.path):
            return routes.ROOT + target.path + fragment
        if target.kind is TargetKind.ASSET and (address := site.attachments.address(target.path, as_image=as_image)):
            # On a site's ordinary pages, Material goes by `#gh-dark-mode-only`.
            return address + fragment if target.is_picture and address.startswith(routes.ROOT) else address
        if target.kind in (TargetKind.ASSET, TargetKind.REPO):
            return site.on_host(target.path)
        return None

    def in_prose(self, html: str) -> str:
        """Link the references and bare URLs in HTML that holds no link, no code and no attribute."""
        parts, done = [], 0
        for link in WIKI_LINK.finditer(html) if "[[" in html else ():
            parts += [self._references(html[done : link.start()]), self._wiki_link(link[2]) or link[0]]
            done = link.end()
        return "".join(parts) + self._references(html[done:])

    def _wiki_link(self, html: str) -> str | None:
        link, target = self.wiki(html)
        if target.record:
            return reference(self._site, target.record, escape(link.shown), self.of(target))
        if address := self.of(target):
            return f'<a href="{escape(address)}">{escape(link.shown)}</a>'
        return escape(link.shown) if target.kind is TargetKind.REPO else None

    def _references(self, html: str) -> str:
        html = html.replace("&nbsp;", "\xa0")  # The entity would hide `Epic&nbsp;8`.
        parts, done = [], 0
        for start, end, form, name in find_references(html):
            record, written = self._resolver.find(form, name, self._origin), html[start:end]
            if record and record.key != self._origin.key and "<" not in written:
                parts += [_link_urls(html[done:start]), reference(self._site, record, written)]
                done = end
        return "".join(parts) + _link_urls(html[done:])

    def in_code(self, html: str) -> str:
        """Inline code, as a link where it is exactly a record's path."""
        record = self._resolver.code(unescape(html), self._origin)
        return reference(self._site, record, f"<code>{html}</code>") if record else f"<code>{html}</code>"


def reference(site: Site, record: Record, html: str, address: str | None = None) -> str:
    """A link that shows its record's status as a dot, and its title and status when it is pointed at."""
    title = escape(f"{record.title} ({record.status})" if record.status else record.title)
    status = f' data-status="{record.status}"' if record.status else ""
    return f'<a class="ox-ref" href="{address or routes.ROOT + site.route(record)}"{status} title="{title}">{html}</a>'


def _link_urls(html: str) -> str:
    if "://" not in html and "www." not in html and "@" not in html:
        return html
    return _BARE_ADDRESS.sub(lambda m: f'<a href="mailto:{m[0]}">{m[0]}</a>' if m["email"] else _link_url(m), html)


def _link_url(match: re.Match[str]) -> str:
    """Punctuation at the end belongs to the sentence, and so does a bracket that the URL did not open."""
    text = match[0]
    end, unopened = len(text), text.count(")") - text.count("(")
    while text[end - 1] in ".,:;!?*_~']" or (text[end - 1] == ")" and unopened > 0):
        unopened -= text[end - 1] == ")"
        end -= 1
    return f'<a href="{"https://" * text.startswith("www.")}{text[:end]}">{text[:end]}</a>{text[end:]}'
