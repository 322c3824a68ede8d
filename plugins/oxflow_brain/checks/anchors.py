"""Findings about links to a heading that their page does not have."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from itertools import islice
from urllib.parse import unquote

from oxflow_brain.brain import Brain
from oxflow_brain.checks.references import occurrences
from oxflow_brain.findings import Code, Finding
from oxflow_brain.linking.references import Form
from oxflow_brain.linking.targets import fold
from oxflow_brain.markdown import BlockKind, Document, SpanKind, shorten
from oxflow_brain.markdown.anchors import Anchors, slug
from oxflow_brain.markdown.wiki_links import WikiLink
from oxflow_brain.model import Record
from oxflow_brain.reading.source import Source

_MAY_HAVE_ONE = re.compile(r"#(?:(?<=[^#\s]#)|(?<=\]: #))")
_TO_A_HEADING = re.compile(r"\[\[[^\[\]\n#]{0,300}+#")
_MARKED_ID = re.compile(r"\{:? ?#([^\s{}]++)")
# GitHub's own anchors, a template's placeholder, and a route of an application.
_NOT_A_HEADING = re.compile(r"(?:top|readme|L\d+(?:-L\d+)?|fn(?:ref)?[-:].*|[/!:].*|.*[{}<>=].*)?", re.S)
# What a site's plugins add to a page is not in its file.
_IS_GENERATED = re.compile(r"^(?:::: \w|-{2,}8<-|\{% ?include|\{!)", re.M)
_LINKS = (Form.LINK, Form.WIKI)
_MOST_PER_FILE = 100


def dead_anchors(brain: Brain, sources: Mapping[str, Source]) -> Iterator[Finding]:
    """`sources` are the files whose whole text is on one page. A plan's files are spread over several."""
    spread = brain.plan.bodies if brain.plan else {}
    ids = cache(lambda path: _ids(sources[path].body) if path in sources and path not in spread else None)

    def fault(record: Record, form: Form, name: str) -> tuple[str, str] | None:
        path, fragment = _target(brain, record, form, name)
        known = None if _NOT_A_HEADING.fullmatch(fragment) else ids(path)
        if known is None or fold(fragment).removeprefix("user-content-") in known:
            return None
        near = get_close_matches(fold(fragment)[:100], list(islice(known, 300)), 1, 0.7)
        cause = f"{'This page' if path == record.source else path} has no `#{shorten(fragment, 120)}`."
        return cause, f"Did you mean `#{near[0]}`?" if near else "Correct the link, or restore the heading."

    for record in brain.records.values():
        body = record.body
        if not record.source or record.section_line or not _MAY_HAVE_ONE.search(body.text):
            continue
        # Finding the lines is slow, so that waits until a link is dead.
        links = (unquote(span.address) for block in body.blocks for span in block.spans if "#" in span.address)
        if not _TO_A_HEADING.search(body.text) and not any(fault(record, Form.LINK, link) for link in set(links)):
            continue
        cited = ((link, places) for link, places in occurrences(body).items() if link[0] in _LINKS and "#" in link[1])
        dead = (
            (place.line, verdict) for link, places in cited if (verdict := fault(record, *link)) for place in places
        )
        found = (Code.DEAD_ANCHOR.at(record.source, line, *verdict) for line, verdict in dead)
        yield from islice(found, _MOST_PER_FILE)


def _target(brain: Brain, record: Record, form: Form, name: str) -> tuple[str | None, str]:
    """The file and the anchor that a link leads to."""
    resolver = brain.resolver
    target = resolver.link(name, record) if form is Form.LINK else resolver.wiki(WikiLink.parse(name), record)
    if target.record:
        return target.record.source, target.fragment
    return (record.source, name[1:]) if name.startswith("#") else (None, "")


def _ids(body: Document) -> dict[str, None] | None:
    """The anchors that GitHub or MkDocs gives a text. None where they cannot all be known."""
    if _IS_GENERATED.search(body.text):
        return None
    headings = [block for block in body.blocks if block.kind in (BlockKind.HEADING, BlockKind.HTML_HEADING)]
    titles, anchors = [" ".join(block.text.split()) for block in headings], Anchors()
    ids = [*map(anchors, titles), *(block.anchor for block in headings), *_MARKED_ID.findall(body.text)]
    ids += [span.address for block in body.blocks for span in block.spans if span.kind is SpanKind.ANCHOR]
    seen: dict[str, int] = {}
    for title in titles:
        ascii_only = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
        name = re.sub(r"-+", "-", slug(ascii_only)).strip("-")
        ids.append(f"{name}_{seen[name]}" if name in seen else name)
        seen[name] = seen.get(name, 0) + 1
    return dict.fromkeys(map(fold, ids))
