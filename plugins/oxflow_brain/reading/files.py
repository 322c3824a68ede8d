"""Turns a file's bytes into a `Source`: decode, cut what is private, redact secrets, read the frontmatter.

What is almost a privacy mark hides the file where the writer's wish is clear, and is otherwise a finding.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown import Document
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.markdown.walk import walk
from oxflow_brain.reading.frontmatter import Frontmatter, read_frontmatter
from oxflow_brain.reading.privacy import Cut, cut_private
from oxflow_brain.reading.rules import MAX_FILE_BYTES, MAX_NESTING, LimitError, is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import LFS_POINTER, Tree, pointer_finding
from oxflow_brain.secrets import ALLOW_MARKER, PLAIN_MARKER, Scrubber
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import Privacy
from oxflow_brain.support.encoding import Decoded, decoded

# Some keyboards and editors put one where a heading, a list item or a field needs a plain space.
_NO_BREAK_SPACE = re.compile(r"^(#{1,6}|[-*]|[\w-]{1,40}:)\u00a0", re.M)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}m")  # Left in text that was saved from a terminal.
# Obsidian hides an id such as `^a1b2c3` at the end of a paragraph or a list item. Anywhere else that is text.
_BLOCK_ID = re.compile(r"(?:^| )(\^[A-Za-z0-9-]{1,60}+) {0,9}+$(?=\n[ \t>]{0,80}+(?:$|[-*+#]|\d{1,9}[.)])|\Z)", re.M)
_TOO_LARGE = f"The file is larger than {MAX_FILE_BYTES >> 20} MB."
_QUOTE = "Put quotes around values that hold `:`, `@` or `{`, and end the frontmatter with `---`."

_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
_LIKE_PRIVATE = {
    **dict.fromkeys(("is_private", "isprivate", "confidential", "secret"), _YES),
    **dict.fromkeys(("public", "share", "dg_publish"), _NO),
    **dict.fromkeys(("visibility", "privacy", "access"), ("private", "confidential")),
}
_MARK = re.compile(
    rf"""^ {{0,3}}(?:private ?[:=] *+["']?(?:{"|".join(_YES)})|publish(?:ed)? ?[:=] *+["']?(?:{"|".join(_NO)}))"""
    r"""["']?[ \t]*+(?:#.*+)?$""",
    re.I | re.M,
)
_FENCE = re.compile(r"^ {0,3}(?:---++|\+\+\+|[—–]-?)[ \t]*+$", re.M)
_FIELDS = re.compile(r"(?>(?:^(?:[ \t]*+[\w-]++ ?[:=]|[ \t]++\S|- ).*+\n++)+)", re.M)
_OTHER_CLOSING = re.compile(r"</(p\w{5,7})>|\[/private\]", re.I)
_MAY_CLOSE = re.compile(r"/[Pp]\w{5,7}[>\]]")
_COMMENT = re.compile(r"%%(?=[^%]{0,2000}?\s)[^%]{1,2000}+%%")

_WHOLE_FILE = "To hide the file, put `private: true` in the frontmatter at its very top."
_SPAN = "To hide a passage, put it between `<private>` and `</private>`. To show a tag, write it as code."


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """The result of reading one file: its publishable text, and what is wrong with it."""

    source: Source | None
    """None where the file is private or was skipped."""
    findings: tuple[Finding, ...] = ()
    unfiltered: Source | None = None
    """Where anything in the file is private: its text before the filter, only to learn which ids it hides."""
    gaps: tuple[tuple[int, int], ...] = ()
    """Where private lines were cut: a line of the filtered text, and how many lines were cut before it."""

    def placed(self, finding: Finding) -> Finding:
        """Move a finding from its line in the filtered text to its line in the file on disk."""
        index = bisect_right(self.gaps, finding.line, key=lambda gap: gap[0])
        return replace(finding, line=finding.line + self.gaps[index - 1][1]) if index else finding


def read_bytes(path: str, data: bytes, settings: Settings) -> Source | None:
    """None where the content is private, is not text or is past a limit."""
    return read_data(path, data, settings).source


def read_file(path: str, settings: Settings) -> Source | None:
    """One file by its path from the root. None as for `read_bytes`, and where it may not be read."""
    real = os.path.relpath(os.path.realpath(settings.file(path)), settings.home_of(path).resolve())
    content = content_of(path, settings) if path in Tree(settings, within=(path, real)).files else None
    return read_bytes(path, content, settings) if isinstance(content, bytes) else None


def content_of(path: str, settings: Settings) -> bytes | Reading:
    """A file's bytes, or a reading that says why they cannot be had."""
    try:
        with open(f"{settings.home_of(path)}/{path}", "rb", buffering=0) as file:
            fits = os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES
            return file.readall() if fits else _over_limit(path, _TOO_LARGE)
    except OSError as error:
        return _unreadable(path, f"The file cannot be opened: {error.strerror}.", "Check its permissions.")


def read_data(path: str, data: bytes, settings: Settings) -> Reading:
    if len(data) > MAX_FILE_BYTES:
        return _over_limit(path, _TOO_LARGE)
    if data.startswith(LFS_POINTER):
        return Reading(None, (pointer_finding(path),))
    content, doubt = _as_toml(path, data) if path.lower().endswith(".toml") else _as_saved(path, data)
    if content.is_binary:
        return _unreadable(path, "The file is not text.", "Save it as UTF-8, or exclude it in oxflow.toml.")
    text = _COLOUR_CODE.sub("", content.text)
    if "\u00a0" in text:
        text = _NO_BREAK_SPACE.sub(r"\1 ", text)
    try:
        reading = _read_text(path, text, settings)
    except LimitError as error:
        return _over_limit(path, str(error), error.line)
    return replace(reading, findings=(*reading.findings, doubt)) if doubt and reading.source else reading


def _as_saved(path: str, data: bytes) -> tuple[Decoded, Finding | None]:
    content = decoded(data)
    cause = f"The file is not UTF-8. It was read as {content.encoding}, which is a guess."
    return content, Code.GUESSED_ENCODING.at(path, 1, cause, "Save it as UTF-8.") if content.is_guess else None


def _as_toml(path: str, data: bytes) -> tuple[Decoded, Finding | None]:
    """What is ASCII in a file of another encoding is still read, since it may mark a story as private."""
    try:
        return Decoded(data.decode("utf-8-sig"), "utf-8", b""), None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    text = data.replace(b"\0", b"").decode("utf-8-sig", "replace").lstrip("\ufffd")  # UTF-16 has NULs and a mark.
    cause = "TOML must be UTF-8, and this is not, so some of its letters cannot be read."
    return Decoded(text, "utf-8", b""), Code.BROKEN_PLAN.at(path, line, cause, "Save it as UTF-8.")


@lru_cache(maxsize=8)
def scrubber_for(privacy: Privacy) -> Scrubber:
    return Scrubber(privacy.patterns, privacy.allow)


def _read_text(path: str, raw: str, settings: Settings) -> Reading:
    scrubber, markdown = scrubber_for(settings.privacy), is_markdown(path)
    front = as_written = _frontmatter(path, raw)
    cut = cut_private(raw, markdown=markdown, comments=markdown and settings.is_vault)
    secrets = scrubber.find(cut.text)
    text = scrubber.redact(cut.text, PLAIN_MARKER) if secrets else cut.text
    if text is not raw and not front.private:
        front = _frontmatter(path, text)
    unfiltered = _source(path, raw, as_written) if front.private or len(cut.text) < len(raw) else None
    if front.private:
        fix = "It says `private:`, so the file is hidden until that is fixed."
        broken = (Code.BROKEN_FRONTMATTER.at(path, *front.problem, fix),) if front.problem else ()
        return Reading(None, broken, unfiltered)
    if settings.is_vault and markdown and "^" in text:
        text = text[: front.end] + _with_block_anchors(text[front.end :])
    source = _source(path, text, front)
    blocks, depth = walk(*source.body.content_key)
    source = replace(source, body=Document(*source.body.content_key, blocks))
    if depth > MAX_NESTING:
        raise LimitError(f"Lists, quotes or tags nest more than {MAX_NESTING} levels deep.")
    fix = f"Revoke it and take it out of the file and its history. If it is harmless, add `{ALLOW_MARKER}` to the line."
    findings = [
        Code.SECRET.at(path, secret.line, f"This line holds a secret ({secret.rule}).", fix) for secret in secrets
    ]
    findings += _near_misses(path, text, front, cut) if markdown else ()
    if front.problem:
        findings.append(Code.BROKEN_FRONTMATTER.at(path, *front.problem, _QUOTE))
    if cut.unclosed:
        cause = "A private span or a `%%` comment is never closed, so the rest of the file is hidden."
        findings.append(Code.UNCLOSED_PRIVATE.at(path, cut.unclosed, cause, "Close it, or write the mark as code."))
    return Reading(source, tuple(findings), unfiltered, cut.gaps)


def _with_block_anchors(body: str) -> str:
    prose = blank_code(body, any_block=True)
    return _BLOCK_ID.sub(lambda found: found[0] if prose[found.start(1)] == " " else f'<a id="{found[1]}"></a>', body)


def _frontmatter(path: str, text: str) -> Frontmatter:
    if not is_markdown(path):
        return Frontmatter({}, {}, len(text))
    front = read_frontmatter(text)
    return front._replace(private=True, problem=None) if not front.private and hides_file(text, front) else front


def _source(path: str, text: str, front: Frontmatter) -> Source:
    body = Document(text[front.end :], text.count("\n", 0, front.end) + 1)
    return Source(path, text[: front.end], front.fields, body, front.lines)


def _over_limit(path: str, cause: str, line: int = 1) -> Reading:
    fix = "The file was skipped: simplify or split it, or exclude it in oxflow.toml."
    return Reading(None, (Code.OVER_LIMIT.at(path, line, cause, fix),))


def _unreadable(path: str, cause: str, fix: str) -> Reading:
    return Reading(None, (Code.UNREADABLE.at(path, 1, cause, fix),))


def hides_file(text: str, front: Frontmatter) -> bool:
    """Whether a Markdown file says `publish: false`, or is marked in a block that is not at its top."""
    if any(_value(front, key) in _NO for key in ("publish", "published")):
        return True
    if not _MARK.search(body := text[front.end :]):
        return False
    prose = f"{blank_code(body)}\n"
    blocks = (_FIELDS.match(prose, fence.end() + 1) for fence in _FENCE.finditer(prose))
    return any(block and _MARK.search(block[0]) for block in (_FIELDS.match(prose.lstrip()), *blocks))


def _near_misses(path: str, text: str, front: Frontmatter, cut: Cut) -> Iterator[Finding]:
    """What may have been meant to hide something in `text`, which is the file as it is published."""
    for line in cut.strays:
        yield Code.NOT_PRIVATE.at(path, line, "A private tag has no partner, so it hides nothing.", _SPAN)
    for key in front.fields:
        value = _value(front, key)
        if value in _LIKE_PRIVATE.get(key, ()) or (value in _YES and _is_misspelt(key)):
            yield Code.NOT_PRIVATE.at(path, front.lines.get(key, 1), f"`{key}: {value}` hides nothing.", _WHOLE_FILE)
    body = text[front.end :]
    if not (_MARK.search(body) or "%%" in body or _MAY_CLOSE.search(body)):
        return
    prose = blank_code(body)
    vault = "Text between `%%` marks is hidden only in an Obsidian vault, and this repo has no `.obsidian` folder."
    closings = (tag for tag in _OTHER_CLOSING.finditer(prose) if not tag[1] or _is_misspelt(tag[1].lower()))
    for found, cause, fix in (
        (_MARK.search(prose), "Outside the frontmatter, this line hides nothing.", _WHOLE_FILE),
        (next(closings, None), "This is not the private tag, so it hides nothing.", _SPAN),
        (_COMMENT.search(prose), vault, _SPAN),
    ):
        if found:
            yield Code.NOT_PRIVATE.at(path, text.count("\n", 0, front.end + found.start()) + 1, cause, fix)


def _value(front: Frontmatter, key: str) -> str:
    value = front.fields.get(key)
    return value.strip().lower() if isinstance(value, str) else ""


def _is_misspelt(word: str) -> bool:
    return word != "private" and len(word) < 9 and bool(get_close_matches(word, ["private"], cutoff=0.8))
