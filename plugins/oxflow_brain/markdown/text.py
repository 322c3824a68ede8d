"""Plain text out of the parser's HTML. Searching that HTML is several times faster than walking the parser's events."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from html import unescape
from itertools import islice, pairwise
from typing import NamedTuple
from unicodedata import category, east_asian_width

_INLINE = "a|abbr|b|br|code|del|em|font|i|img|input|ins|kbd|mark|picture|s|small|span|strong|sub|sup|u"
_INLINE += "|dfn|rp|rt|ruby|source|video|wbr"
_BLOCKS = "p|li|h[1-6]|ul|ol|t[rdh]|table|thead|tbody|blockquote|div|details|summary|center|d[ltd]|pre|hr"
# Any other tag is a placeholder such as `<project>`, which stays visible.
_TAG = re.compile(rf"<(/?)({_BLOCKS}|{_INLINE})(?=[\s/>])([^<>]*)>", re.I)
COMMON_TAG = "(?-i:li|p|td|strong|code|ul|tr)>"
"""Nine tags in ten. A pattern that tries these first is spared a slow walk through its whole list."""
_ANY_TAG = re.compile(rf"</?+(?:{COMMON_TAG}|(?:{_BLOCKS}|{_INLINE})(?=[\s/>])[^<>]*>)", re.I)
_BLOCK_START = re.compile(rf"\n<(?:{_BLOCKS})[\s>]")
_HIDDEN = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style)[\s>].*?(?:</\1>|\Z))", re.S)
_NO_PROSE = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style|pre)[\s>].*?(?:</\1>|\Z))", re.S)
_SIMPLE_BLOCK = re.compile(r"\n?<(?:p|li)>([^<&]*+)(?>(?:</(?:p|li|ul)>\n?)+)")
_LETTER = re.compile(r"[^\W\d_]")
_PARAGRAPH = re.compile(r"<(?:p|li)[\s>]")
_LIST_TAG = re.compile(r"<(/?[ou]l|li)(?: [^<>]*)?>")
_ADDRESS = re.compile(r"""\s(?:href|src)=(?:"([^"]*)"|'([^']*)')""", re.I)
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?=\s)|(?<![.!?]))")
_UP_TO_LAST_END = re.compile(f".*{_SENTENCE_END.pattern}", re.S)
_UNFINISHED = re.compile(
    r"(?:,|\b(?:is|are|was|were|be|been|not|the|an|and|or|but|by|of|in|to|that|which|its|now|partly|partially|only))$"
)
_FIELD = re.compile(r"[\w -]{1,24}[:：]")
_LEADS_ON = (":", "：", " because")
_PAUSES = " ,;:，；：、"
_NESTING = frozenset({"blockquote", "ul", "ol", "table", "div", "details", "dl", "center", "span", "em", "strong"})
_NESTING |= {"b", "i", "del", "font", "sub", "sup", "small", "u", "s", "mark", "ins", "kbd", "abbr"}
_OPENS_A_NEST = re.compile(
    rf"<(?!/|(?:li|p|td|code|tr)>)({'|'.join(sorted(_NESTING))})(?=[\s/>])(?!>[^<]*+</\1>)", re.I
)


class Item(NamedTuple):
    """A list item's own plain text, on one line."""

    text: str
    done: bool | None
    """None where the item is no task."""
    depth: int = 1


class SpanKind(StrEnum):
    CODE = "code"
    LINK = "link"
    IMAGE = "image"


class Span(NamedTuple):
    """A stretch of text that is not prose: inline code, a link's label, or the place of an image."""

    start: int
    end: int
    kind: SpanKind
    address: str = ""


class Passage(NamedTuple):
    """The text of a heading, a paragraph, a list item or a table row."""

    text: str
    spans: list[Span]

    @property
    def prose(self) -> str:
        """The text with NUL in place of every span."""
        parts, done = [], 0
        for start, end, _, _ in sorted(self.spans):
            if end > done:
                parts += [self.text[done:start], "\0" * (end - max(start, done))]
                done = end
        return "".join(parts) + self.text[done:]


def plain(html: str) -> str:
    return unescape(_ANY_TAG.sub("", _spaced(_HIDDEN.sub("", html)))).strip()


def one_line(html: str) -> str:
    return " ".join((plain(html) if "<" in html or "&" in html else html).split())


def without_code_blocks(html: str) -> str:
    return _NO_PROSE.sub("", html)


def passages(html: str, wanted: re.Pattern[str]) -> Iterator[Passage]:
    """The passages whose HTML matches `wanted`. Code blocks must have been removed."""
    done = 0
    while hit := wanted.search(html, done):
        start = html.rfind("\n<", done, hit.start() + 1)
        while start > done and not _BLOCK_START.match(html, start):
            start = html.rfind("\n<", done, start)
        start, done = max(start, done), _block_end(html, hit.end())
        yield _passage(html[start:done])


def paragraphs(html: str) -> Iterator[str]:
    """The text of each paragraph and list item, without those that hold only links and images."""
    for passage in passages(without_code_blocks(html), _PARAGRAPH):
        if not passage.text or passage.text.isspace():
            continue
        if not passage.spans or _LETTER.search(passage.prose) or any(s.kind is SpanKind.CODE for s in passage.spans):
            yield passage.text.strip()


def items(html: str) -> list[Item]:
    found, depth = [], 0
    for tag in _LIST_TAG.finditer(html := without_code_blocks(html)):
        if tag[1] != "li":
            depth += -1 if tag[1][0] == "/" else 1
            continue
        start = tag.end() + html.startswith("\n<p>", tag.end())
        following = _LIST_TAG.search(html, start)
        own = html[start : following.start() if following else len(html)]
        own = own[: _block_end(own, 0)]
        box = own.partition("/>")[0] if own.removeprefix("<p>").startswith("<input") else None
        found.append(Item(one_line(own), None if box is None else "checked" in box, depth))
    return found


def points(html: str) -> list[Item]:
    found, depth, start = [], 0, 0
    for tag in _LIST_TAG.finditer(f"{html}<ul>"):
        if depth == 0:
            found += [Item(plain(block), None, 0) for block in html[start : tag.start()].split("</p>\n")]
        elif depth == 1 and tag[1] in ("li", "/ul", "/ol"):
            own = html[start : tag.start()]
            box = own.partition("/>")[0] if own.lstrip().removeprefix("<p>").startswith("<input") else None
            found.append(Item(plain(own), None if box is None else "checked" in box))
        elif tag[1] == "li":
            continue
        if depth == 0 or (depth == 1 and tag[1] in ("li", "/ul", "/ol")):
            start = tag.end()
        depth += 0 if tag[1] == "li" else -1 if tag[1][0] == "/" else 1
    return [item for item in found if item.text]


def nests_deeper(html: str, limit: int) -> bool:
    """Whether lists, quotes or other elements lie inside each other more than `limit` deep."""
    if html.count("<") <= limit or len(_OPENS_A_NEST.findall(html)) < limit:
        return False
    open_tags: list[str] = []
    for closing, name, _ in _TAG.findall(html):
        if (name := name.lower()) not in _NESTING:
            continue
        if not closing:
            open_tags.append(name)
            if len(open_tags) > limit:
                return True
        elif name in open_tags:
            while open_tags.pop() != name:
                pass
    return False


def unwrap(text: str) -> str:
    """`text` with a space for each line break that falls inside a sentence. Those between fields or entries stay."""
    if "\n" not in text:
        return text
    lines = text.split("\n")
    return lines[0] + "".join((" " if _runs_on(*pair) else "\n") + pair[1] for pair in pairwise(lines))


def _runs_on(line: str, below: str) -> bool:
    if _UNFINISHED.search(line[-20:]):
        return bool(below)
    is_sentence = " " in line and not line.endswith((".", "!", "?", ":", ";"))
    return is_sentence and below[:1].islower() and not _FIELD.match(below)


def shorten(text: str, limit: int = 280) -> str:
    """`text` on one line, cut after a sentence or else a word."""
    text = _squeezed(text[: limit * 4])
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text, limit // 4, limit)]
    return text[: ends[-1]] if ends else text[: limit - 1].rsplit(" ", 1)[0].rstrip(_PAUSES) + "…"


def summarise(texts: Iterator[str]) -> str:
    """The first of some paragraphs, and where that only leads into a list, the list's first items."""
    first, *rest = [*islice(texts, 1)] or [""]
    if first.endswith(_LEADS_ON):
        rest = [text.rstrip(f".。{_PAUSES}") for text in islice(texts, 3) if not text.endswith(_LEADS_ON)]
    for text in filter(None, rest):
        first += _joint(first) + text
    return shorten(first)


def _joint(before: str) -> str:
    """What goes before the next item of a list. Chinese and Japanese have marks of their own, and no spaces."""
    is_wide = east_asian_width(before[-1]) in ("W", "F") and category(before[-1]) != "So"
    if before.endswith((*_LEADS_ON, "?", "!", "？", "！", "…")):
        return "" if is_wide else " "
    return "；" if is_wide else "; "


def sentence_around(text: str, start: int, end: int, reach: int = 200) -> str:
    """The sentence that holds `text[start:end]`, cut `reach` characters to either side."""
    first, last = max(0, start - reach), min(len(text), end + reach)
    before = _UP_TO_LAST_END.match(text, first, start)
    after = _SENTENCE_END.search(text, end, last)
    sentence = text[before.end() if before else first : after.end() if after else last]
    cut_before, cut_after = first > 0 and not before, last < len(text) and not after
    return "…" * cut_before + _squeezed(sentence.strip().replace("\t", " · ")) + "…" * cut_after


def _squeezed(text: str) -> str:
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _block_end(html: str, position: int) -> int:
    return following.start() if (following := _BLOCK_START.search(html, position)) else len(html)


def _spaced(html: str) -> str:
    if "</t" not in html and "<br" not in html:
        return html
    return html.replace("</td>", "\t").replace("</th>", "\t").replace("<br>", " ").replace("<br/>", " ")


def _passage(html: str) -> Passage:
    if simple := _SIMPLE_BLOCK.fullmatch(html):
        return Passage(simple[1], [])
    if "<a" not in html and "<code" not in html and "<img" not in html:
        return Passage(unescape(_ANY_TAG.sub("", _spaced(html))), [])
    first, *rest = _TAG.split(_spaced(html))
    parts, spans = [unescape(first)], []
    size = len(parts[0])
    opened: dict[str, Span] = {}
    for closing, name, attributes, text in zip(*[iter(rest)] * 4, strict=True):
        address = unescape(found[1] or found[2] or "") if (found := _ADDRESS.search(attributes)) else ""
        if name == "img":
            spans.append(Span(size, size, SpanKind.IMAGE, address))
        elif name in ("a", "code") and not closing:
            opened[name] = Span(size, size, SpanKind.LINK if name == "a" else SpanKind.CODE, address)
        elif name in opened:
            spans.append(opened.pop(name)._replace(end=size))
        parts.append(unescape(text))
        size += len(parts[-1])
    return Passage("".join(parts), spans)
