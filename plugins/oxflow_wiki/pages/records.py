"""Each record's own addresses: its page, its Markdown, a recap's full chat, and those that redirect to the page."""

from __future__ import annotations

import gzip
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from html import escape
from itertools import groupby
from typing import Any

from markupsafe import Markup

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import FILES_TOUCHED, Trait, having
from oxflow_brain.markdown import name_key, shorten
from oxflow_brain.model import Kind, Record
from oxflow_brain.profiles import without_private_links
from oxflow_brain.reading.mirrors import unescape_private
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_wiki.pages.lists import folder_of, newest_first, reading_order
from oxflow_wiki.pages.related import related
from oxflow_wiki.rendering import prose
from oxflow_wiki.rendering.templates import record_template
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.attachments import filtered_text
from oxflow_wiki.site.opening import expected_routes
from oxflow_wiki.site.outputs import File, Output, Page, Standalone

_LONGEST_CONTENTS = 30
_ONE_SCREEN = 5000
_SEPARATORS = re.compile(r"[\s,;]+")
_FILES_GO_HERE = "\ufdd1"  # No text holds this noncharacter.


def outputs(site: Site) -> Iterator[Output]:
    if site.for_team:
        yield from _chats(site)
    for record in site.brain.records.values():
        route, label, title = routes.of(record), record.label, site.full_title(record)
        if route == site.route(record) and route != site.ordinary.get(record.source or ""):
            yield Page(
                route,
                f"{label}: {title}" if label and label != title else title,
                record_template(record.kind),
                partial(_context, site, record),
                section=routes.LISTS[record.kind],
                wide=True,
                description=record.summary,
            )
        elif site.mount:
            yield _redirect(site, route, record)
        yield File(site.markdown(record), partial(_markdown, site, record))


def _markdown(site: Site, record: Record) -> bytes:
    facts = {
        "Record": record.key,
        "Status": record.status,
        "Date": record.date,
        "Authors": ", ".join(record.authors),
        "Branch": record.branch,
        "Source": record.source,
    }
    text = without_private_links(site.brain, record).strip()
    head = "".join(f"- {name}: {value}\n" for name, value in facts.items() if value)
    return f"# {record.title}\n\n{head}\n{text}\n".encode(errors="replace")


def _context(site: Site, record: Record) -> dict[str, Any]:
    body = prose.render(site, _with_place_for_files(record), record)
    before_files, _, after_files = body.html.partition(Markup(f"<p>{_FILES_GO_HERE}</p>"))
    says_more = record.status_text and name_key(record.status_text) != name_key(record.status or "")
    return related(site, record) | {
        "record": record,
        "neighbours": _neighbours(site.brain).get(record.key),
        "folder": folder_of(record) if Trait.NESTED in record.kind.spec.traits else "",
        "own_status": shorten(record.status_text or "", 120) if says_more else "",
        "body": replace(body, html=before_files),
        "after_files": after_files,
        "contents": _contents(body),
    }


@lru_cache(maxsize=1)
def _neighbours(brain: Brain) -> dict[str, tuple[Record | None, Record | None]]:
    """The record before and after each one, within its folder or its epic. A record that is alone has no entry."""
    return {
        record.key: (before, after)
        for run in _runs(brain)
        if len(run) > 1
        for before, record, after in zip((None, *run), run, (*run[1:], None), strict=False)
    }


def _runs(brain: Brain) -> Iterator[Sequence[Record]]:
    yield from map(brain.stories, brain.of_kind(Kind.EPIC))
    for kind in having(Trait.NESTED):
        yield from (list(run) for _, run in groupby(sorted(brain.of_kind(kind), key=reading_order), folder_of))


def _contents(body: prose.Prose) -> list[prose.Heading]:
    """The headings for the table of contents: H2 and H3, only H2 if there are many, and none for a short text."""
    headings = [heading for heading in body.headings if heading.level <= 3]
    if len(headings) > _LONGEST_CONTENTS:
        headings = [heading for heading in headings if heading.level == 2]
    return headings if len(headings) > 2 and len(body.html) > _ONE_SCREEN else []


def _with_place_for_files(record: Record) -> str:
    """A record's Markdown. A recap's list of linked files replaces a section of bare paths, and precedes remarks."""
    body = record.body
    if not (record.kind is Kind.SESSION and record.files and (section := body.section(*FILES_TOUCHED))):
        return body.text
    words = [word for word in _SEPARATORS.split(section.text) if word.strip("-*+`")]
    has_remarks = len(words) > len(" ".join(record.files).split())
    start, end = section.body.line - body.line, section.end - body.line
    return "\n".join([*body.lines[:start], "", _FILES_GO_HERE, "", *body.lines[start if has_remarks else end :]])


def _chats(site: Site) -> Iterator[Output]:
    """Each recap's mirror, compressed, and a viewer that opens it in a sandbox."""
    for recap in newest_first(site.brain, Kind.SESSION):
        if recap.chat:
            context = {"record": recap, "path": recap.chat}.copy
            yield Standalone(routes.chat(recap), "chat.html", context)
            yield File(f"{routes.chat(recap)}.gz", partial(_mirror, site, recap.chat), optional=True)


def _mirror(site: Site, path: str) -> bytes:
    settings = site.brain.settings
    try:
        data = (settings.docs_root / path).read_bytes()
    except OSError as error:
        data = f"<p>{escape(path)} could not be read: {error.strerror}.</p>".encode(errors="replace")
    return site.brain.cache.map(_published, {path: data}, settings.without_paths)[path]


def _published(mirror: bytes, settings: Settings) -> bytes:
    html = filtered_text(unescape_private(decode(mirror)), settings)
    return gzip.compress(html.encode(errors="replace"), compresslevel=4, mtime=0)


def _redirect(site: Site, route: str, record: Record) -> Standalone:
    context = partial(dict[str, str], address=routes.ROOT + site.route(record), title=record.title)
    return Standalone(route, "redirect.html", context)


def moved_pages(site: Site) -> Iterator[Standalone]:
    """For each file in `docs_dir` that is not where MkDocs would put it: the wiki renders it, or a plugin moved it."""
    taken = set(site.ordinary.values())
    for source, route in expected_routes(site.brain, every_kind=True).items() if not site.mount else ():
        if route not in taken and (record := site.brain.resolver.by_path.get(source)):
            yield _redirect(site, route, record)
