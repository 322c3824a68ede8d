"""The files that programs read: the registry, the backlinks, `llms.txt` and the sitemap."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape

from msgspec import json

from oxflow_brain.brain import Brain
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Kind, Link, Record
from oxflow_brain.queries.cards import registry_row
from oxflow_wiki.pages import assets
from oxflow_wiki.pages.lists import newest_first
from oxflow_wiki.site import Site
from oxflow_wiki.site.outputs import File, Output, Page

_SCHEMA = 1
_LISTED_PER_KIND = 200
_LASTING_FIRST = (Kind.DECISION, Kind.KNOWLEDGE, Kind.EPIC, Kind.STORY, Kind.DOC, Kind.RESEARCH, Kind.DEV)
_MARKDOWN_MARK = re.compile(r"[\\\[\]<>]")


def outputs(site: Site) -> Iterator[Output]:
    yield File("registry.json", partial(_registry, site))
    yield File("backlinks.json", partial(_backlinks, site.brain))
    yield File("build.json", partial(_build, site))
    yield File("llms.txt", lambda: "\n".join(_llms_lines(site)).encode(errors="replace"))


def sitemap(site: Site, pages: Sequence[Page]) -> File:
    def content() -> bytes:
        dates = {site.route(record): record.date for record in site.brain.records.values()}
        listed = {each.route for page in pages for each in (page, *page.below())}
        listed.update(() if site.mount else site.ordinary.values())  # A host has its own sitemap.
        entries = "".join(
            f"<url><loc>{escape((site.url or '') + route or './')}</loc>"
            + (f"<lastmod>{day}</lastmod></url>\n" if (day := dates.get(route) or site.brain.today) else "</url>\n")
            for route in sorted(listed)
        )
        opening = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        return f"{opening}\n{entries}</urlset>\n".encode()

    return File("sitemap.xml", content)


def _build(site: Site) -> bytes:
    """Tells one deployed build from another. No page holds the id, so unchanged pages keep their bytes."""
    digest = hashlib.sha256(f"{assets.version()} {site.brain.history.head}".encode())
    for record in site.brain.records.values():
        digest.update(f"{record.key} {record.title} {record.status} {record.body.text}".encode(errors="replace"))
    return json.encode({"id": digest.hexdigest()[:16]})


def _registry(site: Site) -> bytes:
    records = [registry_row(record, site.route(record)) for kind in Kind for record in site.brain.of_kind(kind)]
    return json.encode({"schema": _SCHEMA, "records": records})


def _backlinks(brain: Brain) -> bytes:
    def row(link: Link) -> dict[str, str]:
        context = as_labels(link.context, brain.records[link.source].body)
        return {"from": link.source, "relation": link.relation.value, "context": context}

    incoming = {key: sorted(brain.incoming(record)) for key, record in sorted(brain.records.items())}
    return json.encode(
        {"schema": _SCHEMA, "backlinks": {key: [*map(row, own)] for key, own in incoming.items() if own}}
    )


def _llms_lines(site: Site) -> Iterator[str]:
    root = site.url or ""
    yield f"# {_one_line(site.name)}\n"
    yield f"> {_one_line(site.overview.purpose) or 'A project wiki.'}\n"
    yield f"Each link is a record's Markdown. [registry.json]({root}registry.json) lists every record.\n"
    for kind in dict.fromkeys((*_LASTING_FIRST, *Kind)):
        if records := newest_first(site.brain, kind)[:_LISTED_PER_KIND]:
            yield f"## {kind.spec.many}\n"
            yield from (_llms_line(record, root + site.markdown(record)) for record in records)
            yield ""


def _llms_line(record: Record, address: str) -> str:
    name = f"{record.label}: {record.title}" if record.label else record.title
    note = f"({record.status}) {record.summary}" if record.status else record.summary
    return f"- [{_one_line(name)}]({address})" + (f": {_one_line(note)}" if note else "")


def _one_line(text: str) -> str:
    return _MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(text.split()))
