"""The parts of a story's or an epic's text that stand alone: criteria, files, and the opening."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from textwrap import dedent

from oxflow_brain.markdown import Block, BlockKind, Document, name_key, shorten
from oxflow_brain.records.code_files import listed_files
from oxflow_brain.records.plan.statuses import is_bare_status

_CRITERIA = re.compile(
    r"acceptance(?:criteria(?:acs?|bdd|givenwhenthen|gherkin)?)?|acs?|验收标准|验收条件"
    r"|crit[eéè]r(?:ios|es)de?(?:aceit|acept|accept)\w*"
)
_CRITERIA_LINE = re.compile(r"^[^\n]{0,16}?(?:(?i:acceptance|crit[eéè]r)|\bACs?\b|验收)[^\n:：]{0,40}", re.M)
_LABEL = re.compile(r"(?:\*\*|__)([^*_]{1,60})(?:[:：](?:\*\*|__)|(?:\*\*|__)(?:[:：]|$))|(\w[\w ]{1,40})[:：]")
_IN_CRITERIA = re.compile(r"\W*(?:given|when|then|and|but|scenario|ac|\d)(?![a-z])", re.I)
_STATEMENT = re.compile(r"as (?:an?|the)\b|(?:epic )?goal\W", re.I)
_GOAL = re.compile(r"^(?:epic )?goal\W+", re.I)
_FIELD = re.compile(r"[^:：\n]{1,24}[:：]|<")
_STORIES_HEADING = re.compile(r"#{2,6} (?:\w+ )?(?:stories|story \w+|story 列表) *", re.I)
_STORY_START = re.compile(
    r"^[#>*\-\d. \t\[\]x]{0,12}(?:user )?story(?:[ -]?| [a-z]{1,12}+\d{0,3}+[-.]s?)\d"
    r"|^[|#*\- \[]{2,8}(?:story[ -]?)?\d+[.-]\d+[a-z]?\b[^\d%]",
    re.I | re.M,
)


def has_criteria(body: Document) -> bool:
    """Whether the text has a criteria heading or label."""
    return any(_CRITERIA.fullmatch(name_key(match[0])) for match in _CRITERIA_LINE.finditer(body.text))


def criteria(body: Document) -> str:
    """The Markdown under an "Acceptance criteria" heading or label."""
    if not has_criteria(body):
        return ""
    for section in body.sections:
        if _CRITERIA.fullmatch(name_key(section.title)) and (text := section.text.removesuffix("\n---").rstrip()):
            return text
    for block in body.blocks:
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM):
            for offset, text in enumerate(block.text.split("\n")):
                label, _, rest = text.replace("：", ":").partition(":")
                if len(label) < 60 and _CRITERIA.fullmatch(name_key(label)):
                    return _until_label([rest.strip(), *_lines_below(body, block, block.line + offset)])
    return ""


def _lines_below(body: Document, label: Block, line: int) -> list[str]:
    """Up to the next heading; under a list item, up to the next item beside it."""
    in_item = label.kind is BlockKind.ITEM
    later = (block for block in body.blocks if block.line > line)
    ends = (b.line for b in later if b.kind is BlockKind.HEADING or (in_item and b.level <= label.level))
    end = next(ends, body.line + len(body.lines))
    return dedent("\n".join(body.lines[line + 1 - body.line : end - body.line])).split("\n")


def _until_label(lines: list[str]) -> str:
    """A rule or another label, such as "**Technical notes:**", ends the criteria."""
    for index, line in enumerate(lines):
        label = _LABEL.match(line) if index else None
        if line.strip() == "---" or (label and not _IN_CRITERIA.match(label[1] or label[2])):
            lines = lines[:index]
            break
    return "\n".join(lines).strip("\n").rstrip()


def files(body: Document) -> tuple[str, ...]:
    section = body.section("File List", "Files Changed", "Changed Files", "Files Modified", "Files Touched", "Code Map")
    return listed_files(section.body) if section else ()


def cut(body: Document, spans: Iterable[tuple[int, int]]) -> Document:
    """`body` with blank lines from each span's first line up to its end. A "Stories" heading above one goes too."""
    spans = [(first, end) for first, end in spans if first >= body.line]
    above = (
        line for first, _ in spans for line in (first - 2, first - 1) if body.line <= line < body.line + len(body.lines)
    )
    headings = [(line, line + 1) for line in above if _STORIES_HEADING.fullmatch(body.lines[line - body.line])]
    return body.blanked([*spans, *headings])


def epic_intro(body: Document) -> Document:
    """An epic's text above its first story."""
    match = _STORY_START.search(body.text)
    return body.excerpt(body.line, body.line + body.text.count("\n", 0, match.start())) if match else body


def summary(body: Document) -> str:
    """The "As a …" statement or the goal, else the first prose that is not a field or a status."""
    prose = list(islice(body.paragraphs, 12))
    if statement := next((text for text in prose if _STATEMENT.match(text)), None):
        return shorten(_GOAL.sub("", statement))
    return next((shorten(text) for text in prose if not _FIELD.match(text) and not is_bare_status(text)), "")
