"""What is almost a privacy mark. Where the writer's wish is clear it hides the file, and otherwise it is a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches

from oxflow_brain.findings import Code, Finding
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.reading.frontmatter import Frontmatter
from oxflow_brain.reading.privacy import Cut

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
_MAY_MARK = re.compile(r"p(?:rivate|ublish(?:ed)?) ?[:=]")
_FENCE = re.compile(r"^ {0,3}(?:---++|\+\+\+|[—–]-?)[ \t]*+$", re.M)
_FIELDS = re.compile(r"(?>(?:^(?:[ \t]*+[\w-]++ ?[:=]|[ \t]++\S|- ).*+\n++)+)", re.M)
_OTHER_CLOSING = re.compile(r"</(p\w{5,7})>|\[/private\]", re.I)
_MAY_CLOSE = re.compile(r"/[Pp]\w{5,7}[>\]]")
_COMMENT = re.compile(r"%%(?=[^%]{0,2000}?\s)[^%]{1,2000}+%%")

_WHOLE_FILE = "To hide the file, put `private: true` in the frontmatter at its very top."
_SPAN = "To hide a passage, put it between `<private>` and `</private>`. To show a tag, write it as code."


def hides_file(text: str, front: Frontmatter) -> bool:
    """Whether a Markdown file says `publish: false`, or is marked in a block that is not at its top."""
    if any(_value(front, key) in _NO for key in ("publish", "published")):
        return True
    if not _has_mark(body := text[front.end :]):
        return False
    prose = f"{blank_code(body)}\n"
    blocks = (_FIELDS.match(prose, fence.end() + 1) for fence in _FENCE.finditer(prose))
    return any(block and _MARK.search(block[0]) for block in (_FIELDS.match(prose.lstrip()), *blocks))


def near_misses(path: str, text: str, front: Frontmatter, cut: Cut) -> Iterator[Finding]:
    """What may have been meant to hide something in `text`, which is the file as it is published."""
    for line in cut.strays:
        yield Code.NOT_PRIVATE.at(path, line, "A private tag has no partner, so it hides nothing.", _SPAN)
    for key in front.fields:
        value = _value(front, key)
        if value in _LIKE_PRIVATE.get(key, ()) or (value in _YES and _is_misspelt(key)):
            yield Code.NOT_PRIVATE.at(path, front.lines.get(key, 1), f"`{key}: {value}` hides nothing.", _WHOLE_FILE)
    body = text[front.end :]
    if not (_has_mark(body) or "%%" in body or _MAY_CLOSE.search(body)):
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


def _has_mark(text: str) -> bool:
    return _MAY_MARK.search(text.lower()) is not None and _MARK.search(text) is not None


def _value(front: Frontmatter, key: str) -> str:
    value = front.fields.get(key)
    return value.strip().lower() if isinstance(value, str) else ""


def _is_misspelt(word: str) -> bool:
    return word != "private" and len(word) < 9 and bool(get_close_matches(word, ["private"], cutoff=0.8))
