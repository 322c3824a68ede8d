"""Lists what each record cites, and turns that, its fields and its branches into the links between records."""

from __future__ import annotations

import datetime as dt
import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from oxflow_brain.kinds import DECISIONS_VALIDATED, KEY_STEPS, KNOWLEDGE_DELTA, TLDR, Trait, having
from oxflow_brain.linking.references import Form, Reference, cited_id, find_references
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind
from oxflow_brain.markdown.document import heading_name
from oxflow_brain.markdown.sentences import sentence_around
from oxflow_brain.model import WORK, Kind, Link, Record, Relation
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.source import texts_in
from oxflow_brain.records.draft import section_names
from oxflow_brain.support.groups import grouped

_SECTIONS = ((KNOWLEDGE_DELTA, Relation.PRODUCED), (DECISIONS_VALIDATED, Relation.VALIDATES))
_SUMMARIES = (TLDR, KEY_STEPS)
_CONTRAST = re.compile(
    r"\b(?:unlike|like|as in|similar to|instead of|rather than|not|see|blocked (?:by|on)|depends on|left (?:for|to)) $",
    re.I,
)
_SPAN_FORMS = {SpanKind.LINK: Form.LINK, SpanKind.IMAGE: Form.IMAGE}
_ADDRESSES = frozenset(_SPAN_FORMS.values())
_RELATED_FIELDS = ("description", "related", "see_also", "links")
# The indented body of MkDocs' `!!! note` is prose on the page, although it is code on GitHub.
_ADMONITION = re.compile(r"^(?:!!!|\?\?\?\+?) .*+(?>(?:\n++    .*+)+)", re.M)
_BARE_NUMBER = re.compile(r"\s*(0[0-9]{2,5})(?![\w./])")
_LISTED_PATH = re.compile(r"(?:^|(?<=[,;\n]))[^,;\n\0]{1,300}?\.(?:md|markdown)(?![\w/])", re.I)

_PLAN = having(Trait.PLAN)
_PRODUCTS = having(Trait.PRODUCT)
_FIELDS = {"story": Form.STORY, "stories": Form.STORY, "epic": Form.EPIC, "epics": Form.EPIC}
_ID = re.compile(
    r"(?<![\w.-])(?:(?:story|epic)[-_ /]?)?((?:[0-9]{1,6}|[a-z]{1,12}[0-9]{0,3}(?=\.[0-9]))"
    r"(?:[.-][0-9]{1,6}){0,2}(?:[a-z]\b)?)",
    re.I,
)


class Citation(NamedTuple):
    form: Form
    name: str
    written: str
    """The author's own spelling. Empty if it came from a title or a field, so that `check` does not report it."""
    context: str
    relation: Relation | None
    """The relation that its place implies: `PRODUCED` under Knowledge delta, for example. None in ordinary prose."""
    is_subject: bool = False
    """Whether it says what a recap or a review is about: it stands in the title, the TL;DR or the Key steps."""


def find_citations(record: Record) -> list[Citation]:
    """The first citation of each thing in a record's text, and then in its title and its fields."""
    found: dict[tuple[Form, str, Relation | None], Citation] = {}
    body = record.body
    if "!!! " in body.text or "???" in body.text:
        body = Document(_ADMONITION.sub(lambda block: block[0].replace("\n    ", "\n"), body.text))
    is_work = record.kind in WORK

    def note(citation: Citation) -> None:
        first = found.setdefault(key := (citation.form, citation.name, citation.relation), citation)
        if citation.is_subject:
            found[key] = first._replace(is_subject=True)

    for blocks, relation, sums_up in _stretches(body) if is_work else [(body.blocks, None, False)]:
        for block in blocks:
            references = references_in(block)
            for start, end, form, name in [*references, *_listed_records(block)] if relation else references:
                if sums_up or (form, name, relation) not in found:
                    written = unquote(name) if form in _ADDRESSES else block.text[start:end]
                    is_subject = sums_up and not is_aside(block.text, start)
                    note(Citation(form, name, written, sentence_around(block.text, start, end), relation, is_subject))
    for text in (record.title, *_related_fields(record)):
        for start, end, form, name in find_references(text):
            is_subject = is_work and text is record.title and not is_aside(text, start)
            note(Citation(form, name, "", sentence_around(text, start, end), None, is_subject))
    return list(found.values())


def is_aside(text: str, start: int) -> bool:
    """Whether the reference at `start` follows words such as "unlike", which say that the text is about another."""
    return _CONTRAST.search(text, max(0, start - 20), start) is not None


def references_in(block: Block) -> list[Reference]:
    """The references in a block's prose, and its links and images."""
    if block.kind is BlockKind.CODE:
        return []
    links = [Reference(s.start, s.end, _SPAN_FORMS[s.kind], s.address) for s in block.spans if s.kind in _SPAN_FORMS]
    return sorted([*find_references(block.prose), *(link for link in links if link.name)])


def _related_fields(record: Record) -> Iterator[str]:
    """The fields that are meant for references, and any other that holds a wiki link, as Obsidian's properties do."""
    for key, value in record.meta.items():
        if value and (key in _RELATED_FIELDS or "[[" in str(value)):
            yield from (f"{key}: {text}" for text in texts_in(value))


def _stretches(body: Document) -> Iterator[tuple[list[Block], Relation | None, bool]]:
    """The blocks of a recap or a review in runs, each with the relation that it implies and whether it sums up."""
    runs: list[tuple[int, int, Relation | None]] = [
        (section.line + 1, section.end, relation) for names, relation in _SECTIONS if (section := body.section(*names))
    ]
    for section in filter(None, (body.section(*names) for names in _SUMMARIES)):
        # Under `# Summary`, a `## Follow-ups` is a section of its own.
        headings = (block for block in section.blocks if block.kind is BlockKind.HEADING)
        inner = (block.line + 1 for block in headings if heading_name(block.text) in section_names(*WORK))
        runs.append((section.line + 1, next(inner, section.end), None))
    if not body.section(*TLDR):  # The first paragraph stands in for it.
        end = next((block.line + 1 for block in body.blocks if block.kind is BlockKind.PARAGRAPH), 0)
        runs.append((0, min([end, *(start for start, _, _ in runs)]), None))
    done = 0
    for start, end, relation in sorted(runs, key=lambda run: run[0]):
        if start >= done:
            yield body.between(done, start), None, False
            yield body.between(start, end), relation, relation is None
            done = end
    yield body.between(done, body.end), None, False


def references_in_code(block: Block) -> Iterator[Reference]:
    """References in inline code. They count only where records are being listed, as under Knowledge delta."""
    links = [span for span in block.spans if span.kind is SpanKind.LINK]
    for start, end in ((span.start, span.end) for span in block.code):
        if not any(link.start <= start < link.end for link in links[:100]):
            code = block.text[start:end].strip()
            if is_markdown(path := code.partition("#")[0]):
                yield Reference(start, end, Form.PATH, path)
            else:
                yield from (ref._replace(start=start, end=end) for ref in find_references(code))


def _listed_records(block: Block) -> Iterator[Reference]:
    """In a list of records, a path may also hold spaces, and `0003` is a decision."""
    if block.kind is BlockKind.CODE:
        return
    yield from references_in_code(block)
    for match in _LISTED_PATH.finditer(block.prose):
        path = match[0].strip()
        if " " in path and "/" in path.partition(" ")[0]:
            yield Reference(match.start(), match.end(), Form.PATH, path)
    if number := _BARE_NUMBER.match(block.prose):
        yield Reference(*number.span(1), Form.DECISION, str(int(number[1])))


class Unresolved(NamedTuple):
    record: Record
    citation: Citation


class Linker:
    """Gathers the links of a repo: the first for each source, relation and target. `epics` is as in `Plan`."""

    def __init__(self, resolver: Resolver, epics: Mapping[str, str]) -> None:
        self.links: dict[tuple[str, Relation, str], Link] = {}
        self.unresolved: list[Unresolved] = []
        self._resolver, records = resolver, resolver.records
        parts = ((f"story/{story}", f"epic/{epic}") for story, epic in epics.items())
        self._epics = {story: records[epic] for story, epic in parts if story in records and epic in records}
        for key, epic in self._epics.items():
            self.add(records[key], Relation.PART_OF, epic, f"{_name(records[key])} is part of {_name(epic)}.")

    def add(self, source: Record, relation: Relation, target: Record, context: str) -> None:
        if source is not target and (key := (source.key, relation, target.key)) not in self.links:
            self.links[key] = Link(*key, context)

    def add_record(self, record: Record, citations: Iterable[Citation]) -> None:
        """The links that one record's citations, fields, branches and authors give."""
        subjects = []
        for citation in citations:
            target = self._resolver.find(citation.form, citation.name, record)
            if target is None:
                self.unresolved += [Unresolved(record, citation)] if citation.written else []
                continue
            self.add(record, Relation.MENTIONS, target, citation.context)
            if citation.relation and _may_be_listed(record, citation.relation, target):
                self.add(record, citation.relation, target, citation.context)
            if citation.is_subject and target.kind in _PLAN:
                subjects.append((target, citation.context))
        if record.kind in WORK:
            self._add_work(record, subjects)
        elif record.kind not in _PLAN:
            self._add_subject(record)
        for handle in record.authors:
            self.add(record, Relation.AUTHORED_BY, self._resolver.records[f"dev/{handle}"], f"By {handle}.")

    def add_reviews(self, trunks: Collection[str]) -> None:
        """Link each recap to the review of its pull request, and to the next review of each of its branches.

        So a review covers the work since its branch's previous review. Trunks do not count.
        """
        shared = {"head", "none", "unknown", "n/a", *map(str.lower, trunks)}
        records = self._resolver.records.values()
        reviews = sorted((record for record in records if record.kind is Kind.REVIEW), key=_review_order)
        on_branch = grouped(
            (name, review) for review in reviews for name in review.branches if name.lower() not in shared
        )
        for recap in (record for record in records if record.kind is Kind.SESSION):
            number = recap.meta.get("pr_number")
            if own := number and self._resolver.review(number, recap.repo):
                self.add(own, Relation.REVIEWS, recap, f"The chat opened PR #{number}.")
            for branch in recap.branches:
                if not (own and branch in own.branches) and (following := _next_review(recap, on_branch[branch])):
                    self.add(following, Relation.REVIEWS, recap, f"Both are on the branch {branch}.")

    def _add_work(self, record: Record, subjects: Iterable[tuple[Record, str]]) -> None:
        """What a field or a branch states wins. The text's `subjects` count only where those say less."""
        stated, day = [], self._resolver.past.day_of(record) if self._resolver.past else None
        fields = list(_field_citations(record))
        for citation in fields:
            if target := self._resolver.find(citation.form, citation.name, record):
                stated.append((target, citation.context))
            else:
                self.unresolved.append(Unresolved(record, citation))
        stated += [
            (item, f"On the branch {name}.") for name in record.branches if (item := self._resolver.branch(name, day))
        ]
        items = {target for target, _ in stated}
        if not any(item.kind is Kind.STORY for item in items) and not any(c.form is Form.STORY for c in fields):
            stated += [pair for pair in subjects if not items or self._epics.get(pair[0].key) in items]
        for target, context in stated:
            self.add(record, Relation.WORKED_ON, target, context)
            if epic := self._epics.get(target.key):
                self.add(record, Relation.WORKED_ON, epic, context)

    def _add_subject(self, record: Record) -> None:
        """A retrospective or a spike is often tied to its epic or story only by a field or by its file's name."""
        for citation in _field_citations(record):
            if target := self._resolver.find(citation.form, citation.name, record):
                self.add(record, Relation.MENTIONS, target, citation.context)
        if record.kind is Kind.DOC and (target := self._resolver.branch(record.id)):
            self.add(record, Relation.MENTIONS, target, f"Filed under {_name(target)}.")


def _may_be_listed(record: Record, section: Relation, target: Record) -> bool:
    if section is Relation.PRODUCED:
        return target.kind in _PRODUCTS
    return section is Relation.VALIDATES and record.kind is Kind.REVIEW and target.kind is Kind.DECISION


def _field_citations(record: Record) -> Iterator[Citation]:
    for key in sorted(_FIELDS.keys() & record.meta.keys()):
        for text in texts_in(record.meta[key]):
            for part in re.split(r"[,;&]| and ", text):
                if number := _ID.match(part.strip()):
                    written = f"{key}: {part.strip()}"
                    yield Citation(_FIELDS[key], cited_id(number[1]), written, f"{key}: {text}", Relation.WORKED_ON)


def _review_order(review: Record) -> tuple[dt.date, float, int]:
    """Oldest first. A review with no date may be of any work, so it comes last."""
    started = review.started.timestamp() if review.started else math.inf
    return review.date or dt.date.max, started, review.meta.get("pr_number") or 0


def _next_review(recap: Record, reviews: Sequence[Record]) -> Record | None:
    """The first of a branch's reviews, given in order, that is in the recap's repo and came after its start."""
    # A time of day can put a chat before a review that another time zone dates a day earlier.
    eve = dt.date.fromordinal(max(1, recap.date.toordinal() - 1)) if recap.date else dt.date.min
    first = bisect_left(reviews, eve, key=lambda review: review.date or dt.date.max)
    later = (reviews[index] for index in range(first, len(reviews)))
    return next((r for r in later if r.belongs_to(recap.repo) and not _started_after(recap, r)), None)


def _started_after(session: Record, review: Record) -> bool:
    if session.started and review.started:
        return session.started > review.started
    return bool(session.date and review.date and session.date > review.date)


def _name(record: Record) -> str:
    return record.label or record.title
