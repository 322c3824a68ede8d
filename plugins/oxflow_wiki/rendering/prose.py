"""One pass over a text's HTML that makes it part of the wiki: links, images, heading ids and code."""

from __future__ import annotations

import re
from dataclasses import dataclass
from html import escape, unescape
from typing import NamedTuple

from markupsafe import Markup

from oxflow_brain.anchors import Anchors
from oxflow_brain.model import Record
from oxflow_wiki import routes
from oxflow_wiki.rendering.highlight import highlight
from oxflow_wiki.rendering.links import Links
from oxflow_wiki.rendering.markdown import to_html
from oxflow_wiki.site import Site

_ATTRIBUTES = r"""((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)"""
# Tags without attributes, such as <p> and <li>, are no tokens: they stay inside the runs of prose between tokens.
_TOKEN = re.compile(
    r'<pre(?: class="(?P<diagram>mermaid)")?><code(?: class="language-(?P<language>[^"<>]*+)")?>(?P<block>[^<]*+)</code></pre>'
    r"|<code>(?P<code>[^<]*+)</code>"
    r"|<!--.*?(?:-->|\Z)"
    r"|<(?P<end>/)?(?P<name>(?:a|code|pre|h[1-6]|table|script|style|svg|textarea)(?![\w-])|[a-z][\w-]*+(?=\s))"
    + _ATTRIBUTES
    + ">",
    re.S,
)
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_ANY_TAG = re.compile(r"<[^<>]*>")
_HEADING_LEVEL = re.compile(r"<h([1-6])[ >]")
_NO_PROSE = frozenset({"a", "code", "pre", "script", "style", "svg", "textarea"})
_MOST_HIGHLIGHTED = 300_000


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class Prose:
    html: Markup
    headings: list[Heading]


def render(site: Site, text: str, origin: Record) -> Prose:
    """A record's Markdown, with its highest headings as H2, since the page has the H1."""
    html = to_html(text)
    walk = _RecordWalk(site, origin, shift=2 - int(min(_HEADING_LEVEL.findall(html), default=2)))
    return Prose(Markup(walk.run(html)), walk.headings)


def link_references(site: Site, html: str, origin: Record) -> str:
    """Add the auto-links to a page that the host rendered."""
    return _Walk(site, origin).run(html)


class _Walk:
    """Links prose, and leaves alone what is inside a link or code."""

    def __init__(self, site: Site, origin: Record) -> None:
        self._site, self._links = site, Links(site, origin)
        self._parts: list[str] = []
        self._inside = 0

    def run(self, html: str) -> str:
        done = 0
        for token in _TOKEN.finditer(html):
            self._text(html[done : token.start()])
            self._parts.append(self._token(token))
            done = token.end()
        self._text(html[done:])
        return "".join(self._parts)

    def _text(self, html: str) -> None:
        self._parts.append(html if self._inside else self._links.in_prose(html))

    def _token(self, token: re.Match[str]) -> str:
        if token["code"] is not None:
            return token[0] if self._inside else self._links.in_code(token["code"])
        if token["block"] is not None:
            is_diagram = "mermaid" in (token["diagram"], token["language"])
            return self._diagram(token["block"]) if is_diagram else self._code_block(token)
        html = self._tag(token) if token["name"] else token[0]
        if token["name"] in _NO_PROSE:
            self._inside = max(0, self._inside + (-1 if token["end"] else 1))
        return html

    def _diagram(self, source: str) -> str:
        address = self._site.whole.settings.site.mermaid_url
        if address and "//" not in address:
            address = routes.ROOT + address.lstrip("/")
        script = f' data-ox="mermaid" data-mermaid="{escape(address)}"' if address else ""
        return f'<div class="ox-mermaid"{script}><pre><code>{source}</code></pre></div>'

    def _code_block(self, token: re.Match[str]) -> str:
        return token[0]

    def _tag(self, token: re.Match[str]) -> str:
        return token[0]


class _RecordWalk(_Walk):
    """Also does what the host does for its own pages. The HTML is sanitised, so its tags are in one plain form."""

    def __init__(self, site: Site, origin: Record, shift: int) -> None:
        super().__init__(site, origin)
        self.headings: list[Heading] = []
        self._shift, self._anchors = shift, Anchors()
        self._open_headings: list[int] = []
        self._room = _MOST_HIGHLIGHTED

    def _code_block(self, token: re.Match[str]) -> str:
        code = token["block"]
        if token["language"] and (room := self._room - len(code)) > 0:
            self._room, code = room, highlight(unescape(code), token["language"].partition(",")[0])
        return f'<div class="highlight"><pre><code tabindex="0">{code}</code></pre></div>'

    def _tag(self, token: re.Match[str]) -> str:
        name, is_end = token["name"], token["end"]
        if name[0] == "h" and name[1:].isdigit():
            return self._end_heading(int(name[1])) if is_end else self._start_heading(token)
        if name == "table":
            return "</table></div>" if is_end else '<div class="ox-table" tabindex="0"><table class="ox-grid">'
        if is_end:
            return token[0]
        attributes = {key: unescape(value) for key, value in _ATTRIBUTE.findall(token[0])}
        if name == "a" and "href" in attributes:
            return _start_tag("a", attributes | {"href": self._links.address(attributes["href"])})
        if name == "img":
            return self._image(attributes)
        if name == "input":
            state = 'checked aria-label="Done"' if "checked" in attributes else 'aria-label="Not done"'
            return f'<input type="checkbox" disabled {state}>'
        if name == "blockquote" and (alert := attributes.get("class", "").partition("markdown-alert-")[2]):
            return f'{token[0]}<p class="ox-alert-title">{escape(alert.title())}</p>'
        return token[0]

    def _image(self, attributes: dict[str, str]) -> str:
        address = self._links.address(attributes.get("src", ""), as_image=True)
        if address and address.startswith((routes.ROOT, "data:")):
            return _start_tag("img", {"alt": "", **attributes, "src": address, "loading": "lazy"})
        # A page asks no other host for anything, so an image from elsewhere is offered as a link.
        label = escape(attributes.get("alt") or "Image")
        if address and not self._inside:
            return f'<a class="ox-image" href="{escape(address)}">{label}</a>'
        return f'<span class="ox-image">{label}</span>'

    def _start_heading(self, token: re.Match[str]) -> str:
        self._open_headings.append(len(self._parts))
        return dict(_ATTRIBUTE.findall(token[0])).get("id", "")

    def _end_heading(self, level: int) -> str:
        start, level = self._open_headings.pop(), min(6, level + self._shift)
        text = unescape(_ANY_TAG.sub("", "".join(self._parts[start + 1 :]))).strip()
        anchor = unescape(self._parts[start]) or self._anchors(text)
        self.headings.append(Heading(level, text, anchor))
        self._parts[start] = f'<h{level} id="{escape(anchor)}">'
        return f'<a class="headerlink" href="#{escape(anchor)}" aria-label="Link here"></a></h{level}>'


def _start_tag(name: str, attributes: dict[str, str | None] | dict[str, str]) -> str:
    pairs = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{pairs}>"
