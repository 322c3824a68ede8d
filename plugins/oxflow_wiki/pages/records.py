"""A page for each record, and its Markdown beside it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code
from oxflow_brain.markdown import name_key, shorten
from oxflow_brain.model import Kind, Record, Relation
from oxflow_wiki import routes
from oxflow_wiki.outputs import File, Output, Page
from oxflow_wiki.pages import people, work
from oxflow_wiki.pages.backlinks import linked_from
from oxflow_wiki.rendering import prose
from oxflow_wiki.site import Site

_LONGEST_CONTENTS = 30
_ONE_SCREEN = 5000
_SEPARATORS = re.compile(r"[\s,;]+")


def outputs(site: Site) -> Iterator[Output]:
    for record in site.brain.records.values():
        route = site.route(record)
        if record.source not in site.ordinary:
            yield Page(
                route,
                f"{record.label}: {record.title}" if record.label and record.label != record.title else record.title,
                f"{record.kind}.html" if record.kind in _CONTEXTS else "record.html",
                partial(_context, site, record),
                section=routes.LISTS[record.kind],
                date=record.date,
                wide=True,
                description=record.summary,
            )
        yield File(routes.markdown(route), partial(_markdown, record))


def _markdown(record: Record) -> bytes:
    facts = {
        "Record": record.key,
        "Status": record.status,
        "Date": record.date,
        "Authors": ", ".join(record.authors),
        "Branch": record.branch,
        "Source": record.source,
    }
    head = "".join(f"- {name}: {value}\n" for name, value in facts.items() if value)
    return f"# {record.title}\n\n{head}\n{record.body.text.strip()}\n".encode(errors="replace")


def _context(site: Site, record: Record) -> dict[str, Any]:
    body = prose.render(site, record.body.text, record)
    says_more = record.status and name_key(record.status_text or record.status) != name_key(record.status)
    context = {
        "record": record,
        "own_status": shorten(record.status_text or "", 120) if says_more else "",
        "body": body,
        "contents": _contents(body),
        "backlinks": linked_from(site.brain, record),
    }
    return context | _CONTEXTS[record.kind](site.brain, record, body) if record.kind in _CONTEXTS else context


def _contents(body: prose.Prose) -> list[prose.Heading]:
    """Two levels of headings if they fit the margin, and none for a text that fits the screen."""
    headings = [heading for heading in body.headings if heading.level <= 3]
    if len(headings) > _LONGEST_CONTENTS:
        headings = [heading for heading in headings if heading.level == 2]
    return headings if len(headings) > 2 and len(body.html) > _ONE_SCREEN else []


def _epic(brain: Brain, epic: Record, _: prose.Prose) -> dict[str, Any]:
    stories = brain.stories(epic)
    chain = work.chain(brain, [epic, *stories])
    return {
        "progress": work.progress(brain, epic),
        "board": {status: column for status in work.BOARD if (column := [s for s in stories if s.status is status])},
        "decisions": [record for record in chain if record.kind is Kind.DECISION],
        "history": [record for record in reversed(chain) if record.kind is not Kind.DECISION],
        "people": _people([epic, *stories, *chain]),
    }


def _story(brain: Brain, story: Record, _: prose.Prose) -> dict[str, Any]:
    chain = work.chain(brain, [story])
    epic = next(iter(brain.targets(story, Relation.PART_OF)), None)
    # A story's file may leave its criteria to the epic document.
    has_criteria = story.criteria.strip() in story.body.text
    return {"epic": epic, "chain": chain, "people": _people(chain), "criteria": "" if has_criteria else story.criteria}


def _session(brain: Brain, recap: Record, body: prose.Prose) -> dict[str, Any]:
    before, after = _around_files(recap, body)
    return {
        "items": _plan_items(brain, recap),
        "reviews": brain.sources(recap, Relation.REVIEWS),
        "produced": brain.targets(recap, Relation.PRODUCED),
        "body": replace(body, html=before),
        "after_files": after,
    }


def _review(brain: Brain, review: Record, _: prose.Prose) -> dict[str, Any]:
    return {
        "items": _plan_items(brain, review),
        "recaps": work.in_time_order(brain, brain.targets(review, Relation.REVIEWS)),
        "validated": brain.targets(review, Relation.VALIDATES),
        "produced": brain.targets(review, Relation.PRODUCED),
    }


def _decision(brain: Brain, decision: Record, _: prose.Prose) -> dict[str, Any]:
    origins = brain.sources(decision, Relation.PRODUCED)
    # A review that proposed a decision found it in the work of the chats that it reviewed.
    chats = [recap for origin in origins for recap in brain.targets(origin, Relation.REVIEWS)]
    return {
        "origins": work.in_time_order(brain, {*origins, *chats}),
        "confirmations": brain.sources(decision, Relation.VALIDATES),
        "successors": brain.sources(decision, Relation.SUPERSEDES),
        "predecessors": brain.targets(decision, Relation.SUPERSEDES),
    }


def _knowledge(brain: Brain, page: Record, _: prose.Prose) -> dict[str, Any]:
    return {"stale": [f.cause for f in brain.findings if f.code is Code.STALE_KNOWLEDGE and f.source == page.source]}


def _people(records: list[Record]) -> list[str]:
    return sorted({author for record in records for author in record.authors})


def _plan_items(brain: Brain, record: Record) -> list[Record]:
    return sorted(brain.targets(record, Relation.WORKED_ON), key=lambda item: item.kind is Kind.EPIC)


def _around_files(recap: Record, body: prose.Prose) -> tuple[Markup, Markup | None]:
    """A recap's HTML before and after the place for its linked files, which replace a section that holds only paths."""
    section = recap.body.section("Files touched", "Files changed", "Files")
    heading = next((h for h in body.headings if section and h.text == section.title), None)
    if not (section and heading and recap.files):
        return body.html, None
    html = str(body.html)
    start = (
        html.index(f"</h{heading.level}>", html.index(f'<h{heading.level} id="{Markup.escape(heading.anchor)}"')) + 5
    )
    following = re.compile(rf"<h[1-{heading.level}] id=").search(html, start)
    end = following.start() if following else len(html)
    only_paths = len(_SEPARATORS.split(section.plain.strip())) <= len(" ".join(recap.files).split())
    return Markup(html[: start if only_paths else end]), Markup(html[end:])


_CONTEXTS: dict[Kind, Callable[[Brain, Record, prose.Prose], dict[str, Any]]] = {
    Kind.EPIC: _epic,
    Kind.STORY: _story,
    Kind.SESSION: _session,
    Kind.REVIEW: _review,
    Kind.DECISION: _decision,
    Kind.DEV: lambda brain, dev, _: people.activity(brain, dev),
    Kind.KNOWLEDGE: _knowledge,
}
