"""One pass over a text's HTML that makes it part of the wiki: links, images, heading ids and code."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape, unescape
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from oxflow_brain.kinds import DECISIONS_VALIDATED, KNOWLEDGE_DELTA
from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.markdown import name_key
from oxflow_brain.markdown.parser import Anchors
from oxflow_brain.model import Record
from oxflow_wiki.rendering.links import WIKI_LINK, Links
from oxflow_wiki.rendering.markdown import to_html
from oxflow_wiki.site import Site, routes

# Tags without attributes, such as <p> and <li>, are no tokens: they stay inside the runs of prose between tokens.
_TOKEN = re.compile(
    r"""<(?:
        code>(?P<code>[^<]*+)</code>
        | pre(?:\ class="(?P<diagram>mermaid)")?><code(?:\ class="language-(?P<language>[^"<>]*+)")?>
            (?P<block>[^<]*+)</code></pre>
        | video(?P<video>[\s>].{0,2000}?)</video>
        | !--.*?(?:-->|\Z)
        | (?P<end>/)?(?P<name>(?:a|code|pre|table|input|math|script|style|svg|textarea)(?![\w-])|[a-z][\w-]*+(?=\s))
            (?>(?:[^<>"']++|"[^"]*+"|'[^']*+')*)>
    )""",
    re.S | re.X,
)
_HEADING = re.compile(r"<h([1-6])((?: [^<>]*+)?)>((?>(?:[^<]++|<(?!/?h[1-6]))*))</h\1>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_ANY_TAG = re.compile(r"<[^<>]*>")
_NO_PROSE = frozenset({"a", "code", "math", "pre", "script", "style", "svg", "textarea"})
_LISTS_OF_PATHS = frozenset(map(name_key, KNOWLEDGE_DELTA + DECISIONS_VALIDATED))
_MOST_HIGHLIGHTED = 300_000
# Some lexers take quadratic time, so a dump or a minified line stays plain.
_LONGEST_BLOCK, _LONGEST_LINE = 20_000, 1_000
_MOST_INLINED = 20_000_000
_CALLOUT_TITLES = ('\n<div class="markdown-alert-title"', "\n<details")
_OWN_ID = re.compile(r'<a id="([^"]+)"></a>')
_SIZE = re.compile(r"(?:^|\|)(\d{1,4})(?:x\d{1,4})?$")
_SCHEME = re.compile(r"prefers-color-scheme: ?(dark|light)")
_ONLY_IN = re.compile(r"#(?:gh-(dark|light)-mode-only|only-(dark|light))$")
_VIDEO = re.compile(r"\.(?:m4v|mov|mp4|ogv|webm)$", re.I)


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
    return _with_anchors(_RecordWalk(site, origin).run(to_html(text)))


def link_references(site: Site, html: str, origin: Record) -> str:
    """Add the auto-links to a page that the host rendered."""
    return _Walk(site, origin, draws_diagrams=not site.mount).run(html)  # A host's pages do not load our script.


def _with_anchors(html: str) -> Prose:
    shift = 2 - int(min((match[1] for match in _HEADING.finditer(html)), default=2))
    anchors, headings = Anchors(), []

    def anchored(match: re.Match[str]) -> str:
        level, text = min(6, int(match[1]) + shift), unescape(_ANY_TAG.sub("", match[3])).strip()
        inside, anchor = match[3], (match[2] and dict(_ATTRIBUTE.findall(match[2])).get("id")) or anchors(text)
        if own := _OWN_ID.match(inside):  # The id that the author gave. A wiki link still goes by the words.
            inside, anchor = f'<a id="{anchor}"></a>' * (anchor != own[1]) + inside[own.end() :], own[1]
        anchor += "-" * (anchor == "__config")  # Material reads its settings from the first element with this id.
        headings.append(Heading(level, text, unescape(anchor)))
        link = f'<a class="headerlink" href="#{anchor}" aria-label="Link"></a>'
        return f'<h{level} id="{anchor}">{inside}{link}</h{level}>'

    return Prose(Markup(_HEADING.sub(anchored, html)), headings)


class _Walk:
    """Links prose, and leaves alone what is inside a link or code."""

    def __init__(self, site: Site, origin: Record, *, draws_diagrams: bool = True) -> None:
        self._site, self._links = site, Links(site, origin)
        self._origin, self._draws_diagrams = origin, draws_diagrams
        self._inside = 0
        self._lists_paths = False

    def run(self, html: str) -> str:
        parts, done = [], 0
        for token in _TOKEN.finditer(html):
            parts += [self._text(html[done : token.start()]), self._token(token)]
            done = token.end()
        return "".join(parts) + self._text(html[done:])

    def _text(self, html: str) -> str:
        if (start := html.rfind("</h")) >= 0 and html[start + 3].isdigit():
            self._lists_paths = name_key(html[html.rfind(">", 0, start) + 1 : start]) in _LISTS_OF_PATHS
        return html if self._inside else self._links.in_prose(html)

    def _token(self, token: re.Match[str]) -> str:
        if token["code"] is not None:
            return self._links.in_code(token["code"]) if self._lists_paths and not self._inside else token[0]
        if token["block"] is not None and "mermaid" in (token["diagram"], token["language"]):
            return self._diagram(token["block"]) if self._draws_diagrams else token[0]
        html = self._rewritten(token)
        if token["name"] in _NO_PROSE:
            self._inside = max(0, self._inside + (-1 if token["end"] else 1))
        return html

    def _diagram(self, source: str) -> str:
        address = self._site.team_brain.settings.site.mermaid_url
        if address and "//" not in address:
            address = routes.ROOT + address.lstrip("/")
        script = f' data-ox="mermaid" data-mermaid="{escape(address)}"' if address else ""
        return f'<div class="ox-mermaid"{script}><pre><code>{source}</code></pre></div>'

    def _rewritten(self, token: re.Match[str]) -> str:
        return token[0]


class _RecordWalk(_Walk):
    """Also rewrites links, images, headings and code. The HTML is sanitised, so patterns can match its tags."""

    def __init__(self, site: Site, origin: Record) -> None:
        super().__init__(site, origin)
        self._room, self._inlined = _MOST_HIGHLIGHTED, 0
        self._sources: dict[str, str] = {}
        """The address that the open `<picture>` has for each colour scheme."""

    def _text(self, html: str) -> str:
        if "![[" not in html or self._inside:
            return super()._text(html)
        parts, done = [], 0
        for link in WIKI_LINK.finditer(html):
            if link[1] and (embedded := self._embed(link[2])):
                parts += [super()._text(html[done : link.start()]), embedded]
                done = link.end()
        return "".join(parts) + super()._text(html[done:])

    def _rewritten(self, token: re.Match[str]) -> str:
        if token["block"] is not None:
            return self._code_block(token["block"], token["language"])
        return self._video(token) if token["video"] else self._tag(token) if token["name"] else token[0]

    def _embed(self, html: str) -> str | None:
        """Obsidian's `![[…]]`, for a picture or a video. None leaves it to become a plain link."""
        link, target = self._links.wiki(html)
        if target.is_picture or (target.kind is TargetKind.ASSET and _VIDEO.search(target.path)):
            label, attributes = _sized(link.label)
            address = self._links.of(target, as_image=self._inlined < _MOST_INLINED)
            return self._media(attributes | {"alt": label or link.name}, address)
        return None

    def _video(self, token: re.Match[str]) -> str:
        attributes = {key: unescape(value) for key, value in reversed(_ATTRIBUTE.findall(token[0]))}
        address = self._links.address(attributes.get("src", ""))
        return self._media({"alt": "Video", "width": attributes.get("width", "")}, address, is_video=True)

    def _code_block(self, code: str, language: str | None) -> str:
        if language and len(code) < self._room:
            self._room, text = self._room - len(code), unescape(code)
            is_small = len(text) <= _LONGEST_BLOCK and max(map(len, text.split("\n"))) <= _LONGEST_LINE
            code = _highlighter(language.partition(",")[0].lower())(text) if is_small else escape(text)
        return f'<div class="highlight"><pre><code tabindex="0">{code}</code></pre></div>'

    def _tag(self, token: re.Match[str]) -> str:
        name, is_end = token["name"], token["end"]
        if name == "table":
            return "</table></div>" if is_end else '<div class="ox-table" tabindex="0"><table class="ox-grid">'
        if is_end:
            return token[0]
        attributes = {key: unescape(value) for key, value in _ATTRIBUTE.findall(token[0])}
        if name == "a" and "href" in attributes:
            return _start_tag("a", **attributes | {"href": self._links.address(attributes["href"]) or ""})
        if name == "img":
            return self._image(attributes)
        if name in ("source", "video"):  # Outside a whole `<video>`, where its address would not be checked.
            if (scheme := _SCHEME.search(attributes.get("media", ""))) and attributes.get("srcset", "").strip():
                self._sources = {scheme[1]: attributes["srcset"].split()[0].rstrip(","), **self._sources}
            return ""
        if name == "input":
            state = 'checked aria-label="Done"' if "checked" in attributes else 'aria-label="Not done"'
            return f'<input type="checkbox" disabled {state}>'
        if name == "blockquote" and (alert := attributes.get("class", "").partition("markdown-alert-")[2]):
            is_titled = token.string.startswith(_CALLOUT_TITLES, token.end())
            return token[0] if is_titled else f'{token[0]}<p class="ox-alert-title">{escape(alert.title())}</p>'
        return token[0]

    def _image(self, attributes: dict[str, str]) -> str:
        """One for each colour scheme of a `<picture>`. A browser would go by the system, and not by our switch."""
        label, size = _sized(alt) if "|" in (alt := attributes.get("alt", "")) else (alt, {})
        own, sources, self._sources = attributes.get("src", ""), self._sources, {}
        only = _ONLY_IN.search(own)
        shown = {(only[1] or only[2]) if only else "": own}
        if sources and all(self._site.brain.resolver.link(it, self._origin).is_picture for it in sources.values()):
            shown = {"light": own, "dark": own} | sources
        images = []
        for scheme, source in shown.items():
            address = self._links.address(source, as_image=self._inlined < _MOST_INLINED)
            image = self._media(size | attributes | {"alt": label}, address)
            images.append(f'<span class="ox-only-{scheme}">{image}</span>' if scheme else image)
        return "".join(images)

    def _media(self, attributes: dict[str, str], address: str | None, *, is_video: bool = False) -> str:
        # A drawing that could run script is written into the page, again at each use, so that has a bound.
        self._inlined += len(address) if address and address.startswith("data:") else 0
        label = attributes.get("alt") or "Image"
        if address and address.startswith((routes.ROOT, "data:")):
            if is_video or _VIDEO.search(address[-6:]):
                width = attributes.get("width", "")
                return (
                    _start_tag("video", src=address, width=width, controls="controls", preload="metadata") + "</video>"
                )
            image = _start_tag("img", **attributes | {"src": address, "alt": label, "loading": "lazy"})
            # As on GitHub, an image leads to itself at its full size. A browser opens no `data:` address.
            return image if self._inside or address.startswith("data:") else f'<a href="{escape(address)}">{image}</a>'
        # A page asks no other host for anything, so an image from elsewhere is offered as a link.
        if address and not self._inside:
            return f'<a class="ox-image" href="{escape(address)}">{escape(label)}</a>'
        return f'<span class="ox-image">{escape(label)}</span>'


@lru_cache(maxsize=256)
def _highlighter(language: str) -> Callable[[str], str]:
    """Gives the HTML for the inside of a `<code>` element, in the classes that Material styles."""
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # For a name that it does not know, Pygments would search every installed package.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return escape
    lexer = get_lexer_by_name(language, stripnl=False)

    def highlight(code: str) -> str:
        runs = groupby(lexer.get_tokens(code), lambda token: _css_class(token[0]))
        texts = ((name, escape("".join([text for _, text in run]), quote=False)) for name, run in runs)
        return "".join([f'<span class="{name}">{text}</span>' if name else text for name, text in texts])

    return highlight


@cache
def _css_class(kind: Any) -> str:
    """Empty for plain text and white space."""
    from pygments.token import STANDARD_TYPES

    name: str = STANDARD_TYPES[kind] if kind in STANDARD_TYPES else _css_class(kind.parent)
    return "" if name == "w" else name


def _sized(label: str) -> tuple[str, dict[str, str]]:
    """Obsidian ends an image's label with its width, as in `Plan|300`."""
    size = _SIZE.search(label)
    return (label[: size.start()], {"width": size[1]}) if size else (label, {})


def _start_tag(tag: str, /, **attributes: str) -> str:
    pairs = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    return f"<{tag}{pairs}>"
