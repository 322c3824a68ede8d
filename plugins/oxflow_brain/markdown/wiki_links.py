"""`[[Wiki links]]`, which the parser leaves as text."""

from __future__ import annotations

import re
from typing import NamedTuple

from oxflow_brain.markdown.document import Document

WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,300}+)\]\]")
NOT_PUBLISHED = "(not published)"
"""What is left of a link to a private note, or of its path."""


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
