"""Lists the references and links in one record. The resolver later decides which records they mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from oxflow_brain.kinds import DECISIONS_VALIDATED, KEY_STEPS, KNOWLEDGE_DELTA, TLDR
from oxflow_brain.linking.references import Form, Reference, find_references
from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind
from oxflow_brain.markdown.document import heading_name
from oxflow_brain.markdown.sentences import sentence_around
from oxflow_brain.model import WORK, Record, Relation
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.draft import section_names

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
    if not block.spans:
        return list(find_references(block.text))
    links = (s for s in block.spans if s.address and s.kind in _SPAN_FORMS)
    return sorted(
        (*find_references(block.prose), *(Reference(s.start, s.end, _SPAN_FORMS[s.kind], s.address) for s in links))
    )


def _related_fields(record: Record) -> Iterator[str]:
    """The fields that are meant for references, and any other that holds a wiki link, as Obsidian's properties do."""
    for key, value in record.meta.items():
        if value and (key in _RELATED_FIELDS or "[[" in str(value)):
            # YAML reads an unquoted `[[wiki link]]` as a list in a list.
            items = [
                f"[[{v[0][0] if v[0] and isinstance(v[0], list) else v[0]}]]" if v and isinstance(v, list) else v
                for v in (value if isinstance(value, list) else [value])
            ]
            yield from (f"{key}: {item}" for item in items if isinstance(item, str))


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
