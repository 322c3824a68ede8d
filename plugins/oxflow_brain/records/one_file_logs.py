"""The decisions in a log that is one file: its sections, its dated list items or the rows of its table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import BlockKind, Document, Section, name_key, shorten
from oxflow_brain.markdown.parser import Anchors
from oxflow_brain.model import Status
from oxflow_brain.reading.source import Source
from oxflow_brain.records.decisions import DECIDED, SECTIONS, read_decision
from oxflow_brain.records.draft import Draft, Reader
from oxflow_brain.records.values import parse_date

_LOG_NAME = re.compile(
    r"(?:\d+ )?(?:\w+ )?(?:decisions|adrs?|(?:decisions?|adr) ?(?:log|records?|register|journal))(?: log)?"
)
_ID = r"(?:(?P<word>(?:[A-Z]{1,10}[-_ ]?){1,3}|(?i:decision) #?)|#?)(?P<number>\d{1,4})"
_NUMBERED = re.compile(rf"\[?{_ID}(?:\]? ?[:：·|—–]|[.)\]]? -|[.)\]]|(?(word)|(?!))) +(?P<title>.+)")
_DATED = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?[\s:·|—–-]*|[\s·|—–-]*[\[(]?\d{4}-\d\d-\d\d[\])]?$")
_DECIDES = re.compile(
    rf"^[-*>#|_ \t]{{0,10}}+(?:{'|'.join(DECIDED)}|decided|status|chosen|choice|rationale|why)"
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
    if _NO_ENTRY.search(section.title) or name_key(section.title) in SECTIONS or not (text := section.plain):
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
