"""Decision records, in the style of any log: a file for each, or one file with a section, a row or a line for each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document, Section, name_key, shorten
from oxflow_brain.markdown.parser import Anchors, blank_code
from oxflow_brain.markdown.sentences import unwrap
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.reading.source import Source
from oxflow_brain.records.classify import PROPOSALS, decision_name, is_proposal_prefix, numbered
from oxflow_brain.records.code_files import cited_files
from oxflow_brain.records.draft import Draft, Reader, title_from
from oxflow_brain.records.header import Field, Header
from oxflow_brain.records.statuses import RETIRED, is_a_choice, read_status, starts_with_a_status
from oxflow_brain.records.values import parse_date

_STATUS_FIELDS = (
    "status",
    "state",
    "decision status",
    "adr status",
    "current status",
    "rfc status",
    "estado",
    "statut",
    "状态",
    "ステータス",
)
_DECIDED = ("decision", "decisão", "decisión", "décision", "entscheidung", "决策", "決定")
_LABEL = r"(?:(?:[A-Z]{2,10}-)?M?ADR|DR|DEC|(?:Architect(?:ure|ural) )?Decision(?: Record)?)"
_NUMBER = re.compile(
    rf"^\[?(?:{_LABEL}(?:[- _#:]{{0,3}}[0-9]{{1,6}}\]?(?:[.:：]| [-–—|·]|[—–]| |$)|[:：])"
    r"|[0-9]{1,6}(?:[.)] |[:：]| [-–—·] )|0[0-9]{1,5} (?:[-–—·] )?)\s*",
    re.I,
)
_OUTCOME = ("Decision Outcome", "Decision", "Decisions", "Summary", "TL;DR", "Context", "Context and Problem Statement")
_ID_IN_TITLE = re.compile(
    r"\[?((?:[A-Z]{1,10}[- ]){0,3}[A-Z]{1,10}|Proposal)[- ]?#?([0-9]{1,6})\]?(?:[.:：]| [-–—|·]|[—–]| |$)\s*"
)
_HEAD_SIZE = 2000
_FIRST_SECTION = re.compile(r"\n#{2,6} ")
_NO_FIELD = re.compile(r"#|\W{1,6}\[[ xX]\]")
_AFTER_ANY_MARK = re.compile(r"(?:^|[^\w\s] ?|^\W{1,6})status(?>(?:[\W_]|(?<=<)br){1,12})(\w[\w ]{0,60})", re.I)
_CELL_TAG = re.compile(r"</?t[dhr]\b[^<>\n]{0,80}>", re.I)
_LABEL_AS_CODE = re.compile(r"`(status:?)`", re.I)
_TITLE_MARK = re.compile(r"[\[(]([^\[\]()]{1,60})[\])]")
_BOLD_OPENING = re.compile(r"^[> ]{0,4}\*\*(\w{1,12})\.?\*\*(?= *$| (?:on|in) \d)", re.M)
# With no label to go by, words such as "open" and "review" may mean anything.
_ONLY_A_STATUS = re.compile(
    r"(?:accepted|approved|proposed|draft|rejected|declined|withdrawn|superseded|deprecated|obsolete|retired)"
    r"(?: by .+)?",
    re.I,
)
_ACCEPTED_THEN = re.compile(r"[\W\d_]*+(?i:accepted|approved|adopted) ?(?:$|: ?\d|[^a-z :]|(?:on|by)\b)")
_RETIRED_THEN = re.compile(r"[\W\d_]*+(?:superseded|deprecated|replaced)", re.I)
_SECTIONS = frozenset(map(name_key, (*_OUTCOME, "Status", "Consequences")))

_LOG_NAME = re.compile(
    r"(?:\d+ )?(?:\w+ )?(?:decisions|adrs?|(?:decisions?|adr) ?(?:log|records?|register|journal))(?: log)?"
)
_ID = r"(?:(?P<word>(?:[A-Z]{1,10}[-_ ]?){1,3}|(?i:decision) #?)|#?)(?P<number>\d{1,4})"
_NUMBERED = re.compile(rf"\[?{_ID}(?:\]? ?[:：·|—–]|[.)\]]? -|[.)\]]|(?(word)|(?!))) +(?P<title>.+)")
_DATED = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?[\s:·|—–-]*|[\s·|—–-]*[\[(]?\d{4}-\d\d-\d\d[\])]?$")
_DECIDES = re.compile(
    rf"^[-*>#|_ \t]{{0,10}}+(?:{'|'.join(_DECIDED)}|decided|status|chosen|choice|rationale|why)"
    r"[*_ ]{0,3}+(?:[:：·|—–]|$)",
    re.I | re.M,
)
_NO_ENTRY = re.compile(r"template|format|how to\b|\b(?:yyyy|nnn+|xxx+)\b|^\W*(?:short |decision )?title\W*$", re.I)
_CHAPTER = re.compile(
    r"^(?:introduction|overview|purpose|scope|background|references|appendix|open questions)\b|\bdecisions$", re.I
)
_ONLY_POINTS = re.compile(r"\]\([^()\s:]{1,300}\.md|\[\[")
_STRUCK_OUT = re.compile(r"[#*+\- ]{1,8}+~~[^~]++~~\W*$")
_TITLE_COLUMNS = ("title", "decision", "topic", "summary")


def stated_status(source: Source) -> Field | None:
    return Header(source).get(*_STATUS_FIELDS) or _in_any_markup(source) or _unlabelled(source)


def _head(source: Source) -> str:
    return _FIRST_SECTION.split(source.body.text[:_HEAD_SIZE], maxsplit=1)[0]


def _in_any_markup(source: Source) -> Field | None:
    """The word "Status" above the first section with a known status after it, as in a badge or a callout."""
    lines = _CELL_TAG.sub("|", blank_code(_LABEL_AS_CODE.sub(r"\1", _head(source)))).split("\n")
    for line, (text, below) in enumerate(pairwise([*lines, ""]), source.body.line):
        for value in () if _NO_FIELD.match(text) else _AFTER_ANY_MARK.finditer(f"{text}\n{below.strip()}"):
            runs_into_no_field = "\n" in value[0] and _NO_FIELD.match(below)
            if value.start() < len(text) and not runs_into_no_field and is_a_choice(value[1]):
                return Field(value[1].strip(), line)
    return None


def _unlabelled(source: Source) -> Field | None:
    """`[REJECTED]` in the title, a line such as "**Rejected** on 2 May", or a folder such as `rejected/`."""
    opening = source.body.opening
    marks = [*_TITLE_MARK.findall(opening.title if opening else ""), *_BOLD_OPENING.findall(_head(source))]
    marks.append(source.folder.rpartition("/")[2])
    return next((Field(mark, source.body.line) for mark in marks if _ONLY_A_STATUS.fullmatch(mark)), None)


def looks_like_a_decision(source: Source) -> bool:
    says_so = (source.value("type") or "").lower() in ("decision", "adr")
    decides = source.body.section("Decision Outcome", *_DECIDED) or Header(source).in_text(*_DECIDED)
    return says_so or bool(decides) or has_known_status(source)


def has_known_status(source: Source) -> bool:
    stated = stated_status(source)
    return stated is not None and read_status(stated.text) is not None


def says_it_was_accepted(decision: Record) -> bool:
    """By its own words, which a successor does not change: "Accepted; superseded by 4", or a Status section's line."""
    wording, section = decision.status_text or "", decision.body.section("Status")
    blocks = [block for block in section.blocks if block.done is not False] if section else []
    lines = (line for block in blocks for line in block.text.split("\n"))
    earlier = takewhile(lambda line: not _RETIRED_THEN.match(line), lines)  # A later one may be about the successor.
    return read_status(wording) is Status.ACCEPTED or any(map(_ACCEPTED_THEN.match, (wording, *earlier)))


def own_label(source: Source) -> str | None:
    """`GEP-0002` or `ACME-ADR-BL-0001`: the id of a record that is no plain ADR, from its name, title or folder."""
    name, folder = decision_name(source.path)
    if not (found := numbered(name)):
        return None
    opening, prefix = source.body.opening, found.prefix
    in_title = _ID_IN_TITLE.match(opening.title if opening else source.value("title") or "")
    if not prefix and in_title and int(in_title[2]) == found.number and is_proposal_prefix(in_title[1]):
        return f"{in_title[1]}-{in_title[2]}"
    if not prefix and (home := next(filter(PROPOSALS.fullmatch, reversed(folder.lower().split("/"))), None)):
        prefix = home.removesuffix("s") if is_proposal_prefix(home.removesuffix("s")) else "proposal"
    digits = re.findall(r"\d+", name)[0]
    return f"{'Proposal' if prefix.lower() == 'proposal' else prefix.upper()}-{digits}" if prefix else None


def number_in_heading(source: Source) -> int | None:
    """The number of an opening heading such as "ADR 14: Title"."""
    first = source.body.opening
    match = re.match(r"ADR[- ]?([0-9]{1,6})(?::| [-–—])", first.title) if first else None
    return int(match[1]) if match else None


def read_decision(reader: Reader, id_: str) -> Draft:
    source = reader.source
    name, label = decision_name(source.path)[0], own_label(source)
    title = _NUMBER.sub("", reader.title(_SECTIONS, any_level=number_in_heading(source) is not None) or "")
    if (in_title := _ID_IN_TITLE.match(title)) and label and str(int(in_title[2])) == id_:
        title = title[in_title.end() :]
    slug = name if not id_.isdecimal() else re.sub(r"^\D*\d+[-_. ]*", "", name)
    stated = stated_status(source)
    wording = _current_wording(source, shorten(Document(stated.text[:400]).plain, 200)) if stated else ""
    status = read_status(wording)
    if stated and status is None:
        cause = f"The status {shorten(stated.text, 60)!r} is not one that a decision can have."
        fix = "Start it with proposed, accepted, rejected, deprecated or superseded."
        reader.findings.append(Code.UNKNOWN_STATUS.at(source.path, stated.line, cause, fix))
    labelled = None if reader.body.section(*_OUTCOME[:3]) else reader.header.in_text(*_DECIDED)
    summary = shorten(labelled.text) if labelled and not source.value("description") else reader.summary(*_OUTCOME)
    return reader.draft(
        Kind.DECISION,
        id_,
        title or title_from(slug) or source.stem,
        has=["status"] if stated else [],
        own_label=label,
        summary="" if summary == wording else summary,
        status=status or Status.UNKNOWN,
        status_text=wording or (shorten(stated.text, 200) if stated else None),
        date=reader.date() or parse_date(wording),
        files=cited_files(reader.body.blocks, source.values("files")),
    )


def _current_wording(source: Source, first: str) -> str:
    """A Status section may be boxes to tick, gain a line at each change, or have links above the status."""
    section = None if source.value("status") else source.body.section("Status")
    if not section:
        return first
    tasks = [item for item in section.items if item.done is not None]
    prose = "\n".join(block.text for block in section.blocks if block.done is None and block.kind is not BlockKind.CODE)
    lines = [line.strip() for line in unwrap(prose).split("\n") if line.strip()]
    if tasks and not (lines and starts_with_a_status(re.sub(r"^[\W\d_]+", "", lines[0]))):
        choices = [item.text for item in tasks if item.done and is_a_choice(item.text)]
        return shorten(choices[-1], 200) if choices else ""
    first = shorten(lines[0], 200) if tasks else first
    is_open = read_status(first) in (None, Status.PROPOSED)
    for line in reversed(lines[1:20]):
        words = re.sub(r"^[\W\d_]+", "", line[:400])
        status = read_status(words) if starts_with_a_status(words) else None
        is_entry = len(words.split()) == 1 or parse_date(line) is not None
        retires = status in RETIRED and is_a_choice(words)
        if retires or (status and is_open and is_entry):
            return shorten(line, 200)
    return first


def read_sections(source: Source, title: str) -> Iterator[Draft]:
    """The decisions in a file such as `decisions.md`. Each has the whole file's path, and its own lines."""
    if not (_names_a_log(source.stem) or _names_a_log(title)):
        return
    sections, slugs = [*_sections(source.body)], Anchors()
    for heading, body, line in sections or [*_rows(source.body)] or _dated_items(source.body):
        day, words = parse_date(heading) if _DATED.search(heading) else None, _DATED.sub("", heading) or heading
        match = _NUMBERED.fullmatch(words)
        name = _DATED.sub("", match["title"]) if match else words
        id_ = str(int(match["number"])) if match else slugs(name).strip("-")[:80]
        # The header reader takes the first heading for the title, and looks for fields below it.
        titled = body.under(name)
        draft = read_decision(Reader(Source(source.path, "", {}, titled)), id_)
        word = (match["word"] or "").strip("-_ #") if match else ""
        label = f"{word}-{match['number']}" if match and word.lower() not in ("", "adr", "decision") else None
        record = replace(draft.record, title=name, date=day or draft.record.date, own_label=label, section_line=line)
        if not record.status_text and _STRUCK_OUT.match(source.body.written_on(line)):
            record = replace(record, status=Status.DEPRECATED, status_text="Struck out")
        findings = draft.findings if sections else [replace(f, line=line) for f in draft.findings]  # A row is one line.
        yield replace(draft, record=record, findings=findings)


def unread_log(source: Source) -> Iterator[Finding]:
    """For a file that gave no decision. One that is still empty, or only points to other files, is in order."""
    body = source.body
    if "decision" in source.stem.lower() and _names_a_log(source.stem) and not _ONLY_POINTS.search(body.text):
        fix = "Give each a heading with a number, a date or a `Decision:` line. If it is no log, add `kind: doc`."
        for block in [block for block in body.blocks if block.kind is not BlockKind.HEADING and block.text.strip()][:1]:
            yield Code.UNREAD_LOG.at(source.path, block.line, "No decision could be read from this log.", fix)


def _names_a_log(name: str) -> bool:
    return _LOG_NAME.fullmatch(re.sub(r"[\W_]+", " ", name).strip().lower()) is not None


def _sections(body: Document) -> Iterator[tuple[str, Document, int]]:
    """Of the headings that read like entries, those at the level that has most. Higher ones group them."""
    likely = [section for section in body.sections if _is_entry(section)]
    levels = Counter(section.level for section in likely)
    level = max(levels, key=lambda level: (levels[level], level), default=0)
    if level > 1 or levels[level] > 1:
        yield from ((section.title, section.body, section.line) for section in likely if section.level == level)


def _is_entry(section: Section) -> bool:
    if _NO_ENTRY.search(section.title) or name_key(section.title) in _SECTIONS or not (text := section.plain):
        return False
    if len(text) < 200 and _ONLY_POINTS.search(section.text) and not _DECIDES.search(text):
        return False  # An index of decisions that have files of their own.
    match = _NUMBERED.fullmatch(section.title)
    is_numbered = match and (match["word"] or not _CHAPTER.search(match["title"]))
    return bool(is_numbered or _DATED.search(section.title) or _DECIDES.search(section.text))


def _dated_items(body: Document) -> Iterator[tuple[str, Document, int]]:
    """`- 2026-01-02: Use tabs, because…`. Its first sentence is its title."""
    for block in body.blocks:
        if block.kind is BlockKind.ITEM and block.level == 1 and (date := _DATED.match(block.text)):
            first, text = block.line - body.line, " ".join(block.text[date.end() :].split())
            lines = "\n".join(body.lines[first : first + block.text.count("\n") + 1])
            if text and not _ONLY_POINTS.search(lines):
                title = shorten(text.partition(". ")[0].rstrip("."), 120)
                yield date[0] + title, Document(lines, block.line), block.line


def _rows(body: Document) -> Iterator[tuple[str, Document, int]]:
    """The rows of tables that have a Decision column, each as a list of its cells."""
    for head, *rows in body.tables:
        columns = head.cells
        for block in rows if "decision" in map(name_key, columns) else ():
            cells, text = block.cells, body.written_on(block.line)
            row = {name_key(name): cell for name, cell in zip(columns, cells, strict=False) if cell}
            title = next((row[name] for name in _TITLE_COLUMNS if name in row), None)
            if title and not _ONLY_POINTS.search(text):
                number = cells[0] if re.fullmatch(_ID, cells[0]) else None
                written = re.split(r"(?<!\\)\|", text.strip().strip("|"))
                pairs = zip(columns, map(str.strip, written), strict=False)
                items = "\n".join(f"- **{name}:** {cell}" for name, cell in pairs if cell and name_key(name))
                yield f"{number}: {title}" if number else title, Document(items, block.line), block.line
