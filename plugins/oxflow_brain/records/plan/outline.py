"""The parts of a plan's text: the stretch under a heading such as `Story 6-1: X`, its criteria, files and opening."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from string import ascii_lowercase
from textwrap import dedent
from typing import NamedTuple

from oxflow_brain.markdown import Block, BlockKind, Document, name_key, shorten
from oxflow_brain.model import Kind, Status
from oxflow_brain.records.code_files import listed_files
from oxflow_brain.records.header import Field
from oxflow_brain.records.plan.names import EPIC, NAME, NUMBER, STORY, to_id, with_full_id
from oxflow_brain.records.statuses import is_bare_status, parse_status

_LONGEST = 400
_HEADING = re.compile(
    r"(?:(?P<project>[^:：]{1,60}?\s[-–—|])\s|\d[\d.]{0,8}\s)?[^\w`]{0,6}"
    rf"(?:{EPIC}[ -]?(?P<epic>{NUMBER}(?:\.{NUMBER})?)|{STORY}[ -]?(?P<story>{NUMBER}(?:[-.]{NUMBER}){{1,2}})"
    rf"|{EPIC}[ -](?P<named_epic>{NAME}(?:[-.]\d{{1,3}})?)"
    rf"|[a-z]{{1,12}} {EPIC} (?P<extra_epic>{NUMBER})"
    rf"|{STORY} (?P<named_story>{NAME}[-.]s?{NUMBER}(?:[-.]{NUMBER})?))"
    r"(?![a-z0-9]|[-–.]\d|\s[-–~&]\s\d+\b)"
    r"(?P<separator>(?:\s?\([^()]{1,30}\))?\s?[:：–—]|\s-\s|\.\s)?(?P<title>.*)",
    re.I,
)
_BRACKETED = re.compile(r"\s?[(\[]([^()\[\]]{1,80})[)\]]$")
_MARKED = re.compile(r"\s?([✅✔✓🚧⛔]\ufe0f?[A-Za-z ]{0,20})$|\s[-–—]\s([A-Z ]{4,20})$")
_BOLD_TITLE = re.compile(rf"\*\*(?:{STORY}|{EPIC})[^*:–—]{{1,20}}[:–—] ?([^*]{{2,200}})\*\*", re.I)
_STORY_LINE = re.compile(rf"^\W{{0,6}}{STORY}(?:[ -]?| {NAME}[-.])\d", re.I | re.M)
_EPIC_OR_STORY_LINE = re.compile(rf"^\W{{0,6}}(?:{EPIC}|{STORY})[ -]?\d", re.I | re.M)
_EPIC_LIST = re.compile(rf"[\W\d]{{0,9}}(?:{EPIC}s? list|list(?:[ae]| of)(?: des?)? {EPIC}s|{EPIC}s)\W{{0,3}}", re.I)
_NAMED_STORY = re.compile(rf"^\W{{0,9}}{STORY} ({NAME})[-.]s?\d", re.I | re.M)
_DESCRIPTION = re.compile(r": | [-–—] ")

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


class Heading(NamedTuple):
    kind: Kind
    id: str
    title: str
    defines: bool
    """Whether a colon or a dash follows the id. `Epic 9 Dependency Graph` has none."""
    status: Field | None


def read_heading(block: Block, document: Document) -> Heading | None:
    """What the first line of a block names, if that is an epic or a story."""
    match = _HEADING.match(with_full_id(title_text(block)))
    if not match or not (id_ := _id(match, block, document)):
        return None
    if match["project"] and (inner := _HEADING.match(match["project"])) and (inner["epic"] or inner["story"]):
        return None
    title, marker = split_marker(match["title"].strip())
    line = document.written_on(block.line).strip("#*-_ \t")
    if not marker and line.endswith("~~") and (line.startswith("~~") or ": ~~" in line):
        marker = "Removed"
    kind = Kind.STORY if match["story"] or match["named_story"] else Kind.EPIC
    status = Field(marker, block.line) if marker else None
    # "Shop — Epic 8: X" is an epic, but "Test guide — Story 8.2: X" is no story.
    defines = bool(match["separator"]) and not (match["project"] and kind is Kind.STORY)
    return Heading(kind, id_, title, defines, status)


def _id(match: re.Match[str], block: Block, document: Document) -> str | None:
    """ "Epic PAY" is an epic and "Epic Goal" is not, and "Extra Epic 1" may be `x1`: the stories below them tell."""
    if written := match["epic"] or match["story"] or match["named_story"]:
        return to_id(written)
    start = block.line - document.line + 1
    below = _NAMED_STORY.search("\n".join(document.lines[start : start + 200]))
    prefix, name = to_id(below[1]) if below else "", match["named_epic"]
    if not name:
        return prefix if prefix.lstrip(ascii_lowercase) == to_id(match["extra_epic"]) else None
    is_an_id = name != "ID" and (name.isupper() or not name.isalpha()) and not match.string.isupper()
    return to_id(name) if prefix == to_id(name) or (is_an_id and match["separator"]) else None


def title_text(block: Block) -> str:
    """The first line of a block, with its backticks: a title often turns on the name of a function."""
    return " ".join(block.with_backticks()[:_LONGEST].partition("\n")[0].split())


def split_marker(title: str) -> tuple[str, str]:
    """A title, and the status that trails it. "(Draft)" and "(Merged view)" may be words of the title, and stay."""
    if (match := _MARKED.search(title)) and parse_status(marker := match[1] or match[2]):
        if match[1] or is_bare_status(marker):
            return title[: match.start()], marker.strip()
    elif match := _BRACKETED.search(title):
        marker, status = match[1], parse_status(match[1])
        is_bare = status in (Status.DONE, Status.BLOCKED, Status.IN_PROGRESS, Status.DROPPED) and is_bare_status(marker)
        if is_bare or (status is Status.DROPPED and re.search(r" (?:by|into) ", marker)):
            return title[: match.start()], marker
    return title, ""


@dataclass(slots=True)
class PlanSection:
    heading: Heading
    block: Block
    document: Document
    epic: PlanSection | None
    """For a story that stands under its epic's heading: that epic's part."""
    end: int = 0
    """The line after its last."""

    @property
    def is_heading(self) -> bool:
        """False for a part that starts with a bold line or a list item."""
        return self.block.kind is BlockKind.HEADING

    @property
    def body(self) -> Document:
        """Without the rule that may part it from the next."""
        document, first, end = self.document, self.block.end or self.block.line + 1, self.end
        while end > first and not document.written_on(end - 1).strip():
            end -= 1
        if document.written_on(end - 1).strip() == "---" and not document.written_on(end - 2).strip():
            end = max(first, end - 2)
        return document.excerpt(first, end)


def outline(document: Document) -> list[PlanSection]:
    """Every part, in order. An epic's part includes those of its stories."""
    parts: list[PlanSection] = []
    stack: list[PlanSection] = []
    for block, heading in _marks(document):
        if heading and not heading.defines and any(part.heading[:2] == heading[:2] for part in stack):
            heading = None  # "Epic 1 Stories", inside epic 1.
        is_listed_story = heading and heading.kind is Kind.STORY and block.kind is not BlockKind.HEADING
        is_inside_a_story = stack and stack[-1].is_heading and stack[-1].heading.kind is Kind.STORY
        if is_listed_story and is_inside_a_story:
            heading = None  # A story's text speaks of another.
        while stack and _ends(stack[-1], block, heading):
            stack.pop().end = block.line
        if heading:
            epic = next((part for part in reversed(stack) if _belongs(heading, part.heading)), None)
            stack.append(PlanSection(heading, block, document, epic))
            parts.append(stack[-1])
    for part in stack:
        part.end = document.end
    return parts


def _marks(document: Document) -> Iterator[tuple[Block, Heading | None]]:
    """Each block, with the epic or story that it starts. A paragraph may list one a line."""
    listed = _STORY_LINE
    for block in document.blocks:
        if block.kind is BlockKind.HEADING:
            # Outside an "Epic List", a line that starts with an epic is about dependencies or order.
            if not _STORY_LINE.match(block.text):
                listed = _EPIC_OR_STORY_LINE if _EPIC_LIST.fullmatch(block.text) else _STORY_LINE
            yield block, read_heading(block, document)
        elif block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and listed.search(block.text):
            for offset, text in enumerate(block.text.split("\n")):
                line = Block(BlockKind.PARAGRAPH, block.line + offset, block.level, text) if offset else block
                yield line, _listed(line, document) if listed.match(text) else None
        else:
            yield block, None


def _listed(block: Block, document: Document) -> Heading | None:
    heading = read_heading(block, document)
    if not heading or not heading.defines:
        return None
    line = document.written_on(block.line)
    if bold := _BOLD_TITLE.search(line):
        heading = heading if heading.status else heading._replace(title=bold[1].strip(": "))
    elif heading.kind is Kind.EPIC:
        heading = heading._replace(title=_DESCRIPTION.split(heading.title)[0])
    return heading._replace(status=Field("Done", block.line)) if "[x]" in line[:12].lower() else heading


def _belongs(story: Heading, epic: Heading) -> bool:
    return story.kind is Kind.STORY and epic.kind is Kind.EPIC and story.id.startswith(f"{epic.id}.")


def _ends(part: PlanSection, block: Block, heading: Heading | None) -> bool:
    if heading and _belongs(heading, part.heading):
        return False  # Stories may stand at the level of their epic.
    if heading and (part.heading.kind is Kind.STORY or not part.is_heading):
        return True
    if block.kind is BlockKind.HEADING:
        return not part.is_heading or block.level <= part.block.level
    return part.block.kind is BlockKind.ITEM and block.level < part.block.level + (block.kind is BlockKind.ITEM)


def has_criteria(body: Document) -> bool:
    """Whether the text has a criteria heading or label."""
    return any(_CRITERIA.fullmatch(name_key(match[0])) for match in _CRITERIA_LINE.finditer(body.text))


def criteria(body: Document) -> str:
    """The Markdown under an "Acceptance criteria" heading or label."""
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
    end = next(ends, body.end)
    return dedent("\n".join(body.lines[line + 1 - body.line : end - body.line])).split("\n")


def _until_label(lines: list[str]) -> str:
    """A rule or another label, such as "**Technical notes:**", ends the criteria."""
    for index, line in enumerate(lines):
        label = _LABEL.match(line) if index else None
        if line.strip() == "---" or (label and not _IN_CRITERIA.match(label[1] or label[2])):
            lines = lines[:index]
            break
    return "\n".join(lines).strip("\n").rstrip()


def file_list(body: Document) -> tuple[str, ...]:
    section = body.section("File List", "Files Changed", "Changed Files", "Files Modified", "Files Touched", "Code Map")
    return listed_files(section.body) if section else ()


def cut(body: Document, spans: Iterable[tuple[int, int]]) -> Document:
    """`body` with blank lines from each span's first line up to its end. A "Stories" heading above one goes too."""
    spans = [(first, end) for first, end in spans if first >= body.line]
    above = (line for first, _ in spans for line in (first - 2, first - 1) if body.line <= line < body.end)
    headings = [(line, line + 1) for line in above if _STORIES_HEADING.fullmatch(body.written_on(line))]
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
