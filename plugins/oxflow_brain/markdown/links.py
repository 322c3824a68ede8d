"""Links in Markdown source, however they are written: as `[[wiki links]]`, inline, by reference or as HTML."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import unescape
from typing import NamedTuple

from oxflow_brain.markdown.document import Document
from oxflow_brain.markdown.parser import label_key

WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,300}+)\]\]")
NOT_PUBLISHED = "(not published)"
"""What is left of a link to a private note, or of its path."""

_LABEL = r"(?>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}+\]){0,500})"
_ADDRESS = r"<[^<>\n]{1,500}>|(?>(?:[^\s()]|\([^\s()]{0,100}+\)){1,500})"
_TITLE = r"""(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|\([^()\n]{0,300}+\))"""
_ATTRIBUTE = r"""\s(?:href|src)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s<>]++)"""
DEFINITION = re.compile(rf"^[ \t>]*+\[([^\[\]\n^][^\[\]\n]{{0,200}}+)\]:\s*+({_ADDRESS})(?:\s*+{_TITLE})?.*+\n?", re.M)
_MARKDOWN = re.compile(
    rf"(?=[!\[])(?P<image>!?)\[(?P<label>{_LABEL})\]"
    rf"(?:\(\s*+(?P<address>{_ADDRESS})(?:\s*+{_TITLE})?[^()\n]{{0,200}}+\)|\[(?P<name>[^\[\]]{{0,200}}+)\](?!\()|(?!:))"
)
_HTML = re.compile(
    r"<(?P<tag>a|img|video|source)(?P<attributes>\s[^<>]{1,2000}+)>(?:(?P<label>(?:[^<]|<(?!/?a[\s>])){0,1000}?)</a>)?",
    re.I,
)


class WikiLink(NamedTuple):
    """The parts of `[[name#heading|label]]`."""

    name: str
    heading: str
    """Or `^` and the id of a block."""
    label: str

    @classmethod
    def parse(cls, text: str) -> WikiLink:
        target, _, label = text.partition("|")
        name, _, headings = target.rstrip("\\").partition("#")
        return cls(name.strip(), headings.rpartition("#")[2].strip(), label.strip())

    @property
    def shown(self) -> str:
        return self.label or " › ".join(part for part in (self.name, self.heading) if part and part[0] != "^") or "here"


def as_labels(excerpt: str, body: Document) -> str:
    """Plain text from `body`, with each wiki link in the words that its page shows. `[[ -f x ]]` as code stays."""
    if "[[" not in excerpt:
        return excerpt
    return WIKI_LINK.sub(lambda link: link[0] if link[0] in body.code else _label(link), excerpt)


def _label(written: re.Match[str]) -> str:
    link = WikiLink.parse(written[2])
    return (link._replace(label="") if written[1] else link).shown  # An embed's label is its width.


class WrittenLink(NamedTuple):
    address: str
    label: str
    is_image: bool


Replace = Callable[[WrittenLink], str | None]
"""Gives the text that takes a link's place, or None to keep the link."""


def replace_links(text: str, replace: Replace, whole: str = "") -> str:
    """Where `text` is part of a document, `whole` gives the definitions that its references may use."""
    definitions = list(DEFINITION.finditer(both)) if "]:" in (both := f"{text}\n\n{whole}") else []
    addresses = {label_key(it[1]): it[2] for it in reversed(definitions)}
    kept: set[str | None] = set()

    def markdown(link: re.Match[str]) -> str:
        label = _MARKDOWN.sub(markdown, link["label"])  # It may hold an image.
        address = link["address"] or addresses.get(label_key(link["name"] or link["label"]))
        new = replace(WrittenLink(address.strip("<>"), label, bool(link["image"]))) if address else None
        if new is None:
            kept.add(address)
        return f"{link['image']}[{label}{link.string[link.end('label') : link.end()]}" if new is None else new

    def html(link: re.Match[str]) -> str:
        label, is_image = _HTML.sub(html, link["label"] or ""), link["tag"].lower() != "a"
        found = re.search(_ATTRIBUTE, link["attributes"], re.I)
        new = (
            replace(WrittenLink(unescape(found[1].strip("\"'")), "" if is_image else label, is_image))
            if found
            else None
        )
        opening = link[0][: link[0].index(">") + 1] if new is None else ""
        closing = "</a>" * (link["label"] is not None)
        return new if new is not None and not is_image else opening + label + closing

    def definition(line: re.Match[str]) -> str:
        return line[0] if line[2] in kept or replace(WrittenLink(line[2].strip("<>"), "", False)) is None else ""

    text = _MARKDOWN.sub(markdown, text) if definitions or "](" in text else text
    return _HTML.sub(html, DEFINITION.sub(definition, text) if "]:" in text else text)
