"""Finds which decisions replace which, from phrases such as "Superseded by ADR-7" in either of the two."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from oxflow_brain.linking.linker import Citation, Unresolved, references_in, references_in_code
from oxflow_brain.linking.references import Form, Reference
from oxflow_brain.linking.resolver import Resolver
from oxflow_brain.markdown import Block, BlockKind, Document
from oxflow_brain.markdown.sentences import sentence_around, unwrap
from oxflow_brain.model import Record, Relation
from oxflow_brain.reading.source import Source
from oxflow_brain.records.header import Header
from oxflow_brain.records.statuses import ONLY_FOR, PARTLY

_CUE = re.compile(
    r"\b(?:(?P<passive>(?:super[sc]ee?ded|replaced|obsoleted)(?: (?:on|in) [\w ,/-]{4,20}?| \([^()]{4,20}\))?[ -]by"
    r"|deprecated (?:by|in favou?r of)|superseded(?=:| ?[-–—→(]|\t)"
    r"|(?:amended|refined)[ -]by)|super[sc]ee?des|replaces|obsoletes|amends|refines)\b:?",
    re.I,
)
# What may stand before a `_CUE` such as "supersedes": nothing, a status, or the record as the subject of the sentence.
_LEAD = re.compile(
    r"[\W\d_]*+(?>(?:(?:status|state|note|update|warning|accepted|approved|proposed|deprecated|superseded|later"
    r"|then|now|and|this|it|adr|decision|record|document|proposal|is|was|has|been|fully|hereby|on)\b[\W\d_]*+)*)",
    re.I,
)
_CLAUSE_END = re.compile(
    r"[;\t\n]|(?<!\d)\.\s|\b(?:see|which|because|since|as|but|amend\w*|refine\w*|relate\w*)\b", re.I
)
_PART = r"(?:decision|point|item|rule|section|step|clause|paragraph|option|part|bullet|no\.|[A-Z])s?"
# Before the record: "Supersedes the retry policy of ADR-1", "the footnote in ADR-1" or "decision 2 of ADR-1".
_PART_BEFORE = re.compile(
    rf"\b{_PART} ?#?\d[^\0]* (?:of|in|from) |§"
    r"|^(?![^\0]*\b(?:decisions?|whole|entire\w*|all|approach|proposal|design)\b)"
    r"[^\0]*\w[^\0]* (?:of|in|from|within) (?:the )?$",
    re.I,
)
# After it: "ADR-1 §2", "ADR-1's cache rule", "ADR-1 decision 2" or "ADR-1 for images".
_PART_AFTER = re.compile(
    rf"['’]s\b|[\s,(]*(?:§|{_PART} ?#?\d|only\b|regarding|where\b|as to\b|(?:with|in) respect|insofar|to the extent"
    r"|(?:for|on) (?!\d|all\b|good\b|[^,;.]*\breasons?\b|\w+ \d))",
    re.I,
)
_SUBJECT_IS_A_PART = re.compile(rf"\b{_PART} #?[1-9]\d?\b", re.I)
_ASIDE = re.compile(r"(?<=\w) \([^()]*\)")
_NUMBER = re.compile(r"(?>(?:[\s,&\[(]|and)*)([0-9]{1,6})(?![-/.]?\d)(?=-\w|\.? [A-Z(]| and|\s*(?:[,&.:\])]|$))")
_FIELDS = {
    "Superseded by": ("superseded_by", "superceded_by", "supersededby", "replaced_by", "obsoleted_by"),
    "Supersedes": ("supersedes", "supercedes", "replaces", "obsoletes"),
    "Amends": ("amends",),
    "Amended by": ("amended_by",),
}
_LEADS_INTO_A_LIST = ("ded by", "edes")
_REACH = 500
_MOST = 20


class SupersedesLink(NamedTuple):
    """A decision says that it replaces another, or that another replaces it."""

    citation: Citation
    is_successor: bool
    """Whether the cited decision is the newer one."""
    is_partial: bool = False
    """Whether only a part of the older one is replaced, so that it stays in force."""


class Succession:
    """Resolves the supersedes links of every decision, and finds the decisions that they retire."""

    def __init__(self, decisions: Resolver, links_of: Callable[[Record], Iterable[SupersedesLink]]) -> None:
        self.links: list[tuple[Record, Relation, Record, str]] = []
        """The newer decision, what it does to the older one, that one, and the sentence that says so."""
        self.retired: set[Record] = set()
        self.unresolved: list[Unresolved] = []
        for record in decisions.records.values():
            for citation, is_successor, is_partial in (_links_in_section if record.section_line else links_of)(record):
                other = decisions.find(citation.form, citation.name, record)
                if other is None and citation.form is Form.LINK:  # Perhaps the web address of a file in the log.
                    other = decisions.find(Form.PATH, citation.name.rpartition("/")[2], record)
                if other and other is not record:
                    newer, older = (other, record) if is_successor else (record, other)
                    relation = Relation.AMENDS if is_partial else Relation.SUPERSEDES
                    self.links.append((newer, relation, older, citation.context))
                    # A proposal that would replace a decision has not yet done so.
                    if not is_partial and (is_successor or newer.was_accepted):
                        self.retired.add(older)
                elif other is None and citation.form is Form.DECISION and not is_partial:
                    self.unresolved.append(Unresolved(record, citation))
                    self.retired |= {record} if is_successor else set()
        # Where the two say both, the whole includes the part.
        whole = {(newer, older) for newer, relation, older, _ in self.links if relation is Relation.SUPERSEDES}
        self.links = [link for link in self.links if link[1] is Relation.SUPERSEDES or link[::2] not in whole]


def _links_in_section(decision: Record) -> list[SupersedesLink]:
    """For a decision in a log that is one file."""
    return find_supersedes_links(Source(decision.source or "", "", {}, decision.body.under("Title")))


def find_supersedes_links(source: Source) -> list[SupersedesLink]:
    statements = source.values("status", "links", "related")
    statements += [f"{cue} {value}" for cue, keys in _FIELDS.items() for value in source.values(*keys)]
    header = Header(source)
    for cue in ("Superseded by", "Supersedes"):
        if section := source.body.section(cue):
            statements += [f"{cue} {line.lstrip('-*+ ')}" for line in section.text.split("\n")[:_MOST]]
        elif in_table := header.in_text(cue):
            statements.append(f"{cue} {in_table.text}")
    blocks = [*Document("\n\n".join(statements)).blocks, *_with_lists_joined(source.body.blocks)]
    return [link for block in blocks if block.kind is not BlockKind.CODE for link in _links_in(block)]


def _with_lists_joined(blocks: Iterable[Block]) -> list[Block]:
    """Puts a list below "Supersedes:" on that line."""
    joined: list[Block] = []
    room = 0
    for block in blocks:
        if room and block.kind is BlockKind.ITEM and block.level > joined[-1].level:
            joined[-1], room = joined[-1].joined(", " if room < _MOST else " ", block), room - 1
        else:
            joined.append(block)
            leads = block.kind is not BlockKind.HEADING and block.text.rstrip(":").endswith(_LEADS_INTO_A_LIST)
            room = _MOST if leads else 0
    return joined


def _links_in(block: Block) -> Iterator[SupersedesLink]:
    block = replace(block, text=unwrap(block.text))
    cues = list(_CUE.finditer(block.text))[:_MOST]
    if not cues:
        return
    prose, references = block.prose, [*references_in(block), *references_in_code(block)]
    for cue, following in zip(cues, [*(cue.start() for cue in cues[1:]), len(prose)], strict=True):
        before = re.split(r"[\n\t;]|\. ", prose[max(0, cue.start() - _REACH) : cue.start()])[-1]
        is_passive, is_about_itself = cue["passive"] is not None, _LEAD.fullmatch(PARTLY.sub("", before)) is not None
        # "The footnote is superseded by ADR-4" is about a part of this record, unless it names another.
        names_another = any(cue.start() - len(before) <= ref.start < cue.start() for ref in references)
        if prose[cue.start()] == "\0" or not (is_about_itself or (is_passive and not names_another)):
            continue
        rest = prose[cue.end() : min(following, cue.end() + _REACH)]
        start = cue.end() + len(rest) - len(rest.lstrip())
        clause = _CLAUSE_END.split(rest.lstrip(), maxsplit=1)[0]
        clause = _ASIDE.sub(_blank_unless_partial, clause)
        is_partial = (
            not is_about_itself
            or cue[0].lower().startswith(("amend", "refine"))
            or _SUBJECT_IS_A_PART.search(before) is not None
            or PARTLY.search(f"{before}{cue[0]}{' ' + clause if is_passive else ''}") is not None
        )
        cited = [
            ref for ref in references if start <= ref.start < start + len(clause) and clause[ref.start - start] != " "
        ]
        found = sorted(cited) or list(_bare_numbers(clause, start))
        sentence_end = start + len(re.split(r"(?<!\d)\.\s|[\t\n]", rest.lstrip(), maxsplit=1)[0])
        starts, ends = [start, *(ref.end for ref in found)], [*(ref.start for ref in found[1:]), sentence_end]
        for ref, first, last in zip(found, starts, ends, strict=False):
            lead, tail = prose[first : ref.start], prose[ref.end : last]
            if not is_passive and first > start:  # In a list, what follows "and" belongs to the next record.
                lead = re.split(r",|\band\b", lead)[-1]
            own_tail = tail if last == sentence_end else re.split(r"\band\b", tail)[0]
            limited = ONLY_FOR.search(tail) or (not is_passive and _names_a_part(lead, own_tail))
            context = sentence_around(block.text, cue.start(), ref.end)
            citation = Citation(ref.form, ref.name, block.text[ref.start : ref.end], context, Relation.SUPERSEDES)
            yield SupersedesLink(citation, is_passive, is_partial or bool(limited))


def _names_a_part(lead: str, tail: str) -> bool:
    clause = _ASIDE.sub(_blank_unless_partial, "x" + _CLAUSE_END.split(tail, maxsplit=1)[0])
    return bool(PARTLY.search(lead + clause) or _PART_BEFORE.search(lead.strip() + " ") or _PART_AFTER.match(tail))


def _blank_unless_partial(aside: re.Match[str]) -> str:
    return aside[0] if PARTLY.search(aside[0]) or aside[0].endswith(" only)") else " " * len(aside[0])


def _bare_numbers(clause: str, offset: int) -> Iterator[Reference]:
    done = 0
    while number := _NUMBER.match(clause, done):
        done = number.end()
        yield Reference(offset + number.start(1), offset + done, Form.DECISION, str(int(number[1])))
    if not done and (stem := re.fullmatch(r"[\w.-]+", clause.strip(" ."))):
        yield Reference(offset, offset + len(clause), Form.WIKI, stem[0])
