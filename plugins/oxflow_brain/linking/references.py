"""Finds references such as `Story 8.2`, `ADR-003`, a path or a `[[wiki link]]` in text, and ids in branch names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Form(StrEnum):
    """How something is cited. The first four are also the kinds of record that they name."""

    EPIC = "epic"
    STORY = "story"
    DECISION = "decision"
    REVIEW = "review"
    WIKI = "wiki"
    PATH = "path"
    NAME = "name"
    """A file's stem, a session's id, or a decision's own id such as `KEP-12`."""
    LINK = "link"
    IMAGE = "image"


class Reference(NamedTuple):
    start: int
    end: int
    form: Form
    name: str


_HINT = re.compile(
    r"""[0-9.\[E](?:
        (?<=[0-9])(?<![0-9].)(?:
            (?<=[A-Za-z_\#‑–-].)(?<![</]h.) | (?<=[A-Z]\..)  # ADR-3, or PAY.1; not the tag <h2>
            | (?<=(?i:ry|es|ic|cs|dr|rs|pr|st|ts|f[cd]|[ei]p)\s.) | (?<=\s\s.)  # after a keyword such as Story
            | [\w-]{7}  # the start of a long name
        )
        | (?<=\.)[Mm](?:[Dd]|ark) | (?<=\[)\[ | (?<=E)pic\ [A-Z]{2}
    )""",
    re.X,
)
"""Every reference holds such a number, `.md`, `[[` or `Epic`, which are far cheaper to search for."""
_LONGEST_LEAD = len("stories  #ABCDEFGHIJ-")
"""The furthest before its hint that a reference with a space in it can start."""

_N = r"[0-9]{1,6}+"
_LETTER = r"(?>(?:[a-z](?![a-z0-9]))?)"
_EPIC_PART = r"(?:[0-9]{1,3}+|(?-i:[A-Z]{1,10}+[0-9]{0,3}+|[a-z][0-9]{1,3}+))"
_STORY_ID = rf"{_EPIC_PART}(?>(?:\.{_N}){{1,2}}|(?:-{_N}){{1,2}}){_LETTER}(?![a-z0-9]|\.[0-9])"
_NAMED_EPIC = r"(?-i:(?<=Epic[ ])[A-Z]{2,10}+)(?![\w-]|\.\w)"
_EPIC_ID = rf"(?:{_NAMED_EPIC}|(?:{_N}|(?<= )[a-z][0-9]{{1,3}}+)(?>(?:\.{_N})?){_LETTER}(?![a-z0-9%]|\.[0-9x]))"
# A tab ends a table's cell, and two cells make no reference.
_GAP = r"(?:[^\S\t]{0,2}+\#?|[-_])"
# Word boundaries are ASCII, because Chinese and Japanese put no space before "Story".
_REFERENCE = re.compile(
    rf"""
    \[\[(?P<wiki>[^\[\]\n\0]{{1,300}}+)\]\]
    |(?<![a-z0-9_.-])(?:
        (?:[a-z][a-z0-9+]{{0,15}}+://|www\.|mailto:)[^\s<>\0]*+
        |(?<!/)(?<!\w)(?P<path>[\w/-]*+\.[\w./-]{{0,200}}?(?<=\.)(?:md|markdown))(?![a-z0-9_/-]|\.\w)
        |(?=[seap])(?:(?<!/)|(?<=[0-9]/))(?:
            stor(?:y|ies){_GAP}(?P<story>{_STORY_ID})
            |epics?+{_GAP}(?P<epic>{_EPIC_ID})
            |adrs?+(?:{_GAP}|[‑–])(?P<decision>{_N})(?![a-z0-9]|\.[0-9])
            |(?:pr|pull\ request)s?+(?:[^\S\t]?\#|[ -])(?P<review>[0-9]{{1,9}}+)(?![a-z0-9%]|\.[0-9])
        )
        |(?<!/)(?P<name>
            [0-9]{{4}}-?[0-9]{{2}}-?[0-9]{{2}}-[\w-]++(?>(?:\.[\w-]++)*)
            |(?=[a-z_-]{{0,40}}+[0-9])[a-z0-9_-]{{8,}}+
            |(?-i:[A-Z]{{1,6}}+-|(?:RF[CD]|[A-Z]{{1,3}}[EI]P)\ ?\#?){_N}(?![\w-]|\.[0-9])
        )
    )""",
    re.I | re.X,
)
_AND = r"(?:,?\s(?:and|or|&)\s|,\s?|/|\s?[-–]\s?|\s(?:to|through)\s)".replace(r"\s", r"[^\S\t]")
_NEXT_IN_LIST = {
    Form.STORY: rf"{_AND}({_STORY_ID})",
    Form.EPIC: rf"{_AND}({_EPIC_ID})",
    Form.DECISION: rf"{_AND}({_N})(?![\w.]\w)",
}
_PLURAL = re.compile(r"stories|epics|adrs", re.I)
_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")
_BRANCH = re.compile(
    r"(?:^|/|(?<![a-z])(?:story|feat|feature|fix|bugfix|chore|bmad)[-_]?)"
    r"([0-9]{1,3})[-._]([0-9]{1,3}[a-z]?)(?:([-._])([0-9]{1,3}[a-z]?))?(?=$|[-_/])"
)
_NAMED_BRANCH = re.compile(r"(?:^|/)(?:story[-_])?([a-z]{1,10}+[0-9]{0,3}+)[-.]([0-9]{1,3}[a-z]?)(?=$|[-_/])")
_EPIC_BRANCH = re.compile(r"(?<![a-z])epic[-_/]?([0-9]{1,3})(?=$|[-_/])")
_RELEASE = re.compile(
    r"(?:releases?|rel|versions?|stable|support|maint\w*|dependabot|renovate|hotfix)/(?![^/]*[a-z]{2})"
)


def find_references(text: str) -> Iterator[Reference]:
    """The references in a text, from left to right. Nothing inside a URL counts."""
    done = searched = 0
    has_wiki_links = "[[" in text
    while hint := _HINT.search(text, max(done, searched)):
        word_before = text.rfind(" ", done, max(done, hint.start() - _LONGEST_LEAD))
        # Most hints lead to nothing, and only a wiki link goes on past the space that follows its hint.
        space = -1 if has_wiki_links else text.find(" ", hint.end())
        end = len(text) if space < 0 else space
        if not (match := _REFERENCE.search(text, max(done, word_before), end)):
            searched = max(hint.end(), end - len("Epic"))  # That hint has a space in it.
            continue
        done = match.end()
        if group := match.lastgroup:
            form = Form(group)
            is_number = form not in (Form.WIKI, Form.PATH, Form.NAME)
            yield Reference(match.start(), done, form, cited_id(match[group]) if is_number else match[group])
            # "Stories 8.1, 8.2 and 8.3"
            is_plural = is_number and _PLURAL.match(text, match.start())
            while is_plural and (following := re.compile(_NEXT_IN_LIST[form]).match(text, done)):
                done = following.end()
                yield Reference(following.start(1), done, form, cited_id(following[1]))


def keys_in_branch(branch: str) -> Iterator[str]:
    """Candidate record keys, best first: `feat/4-5-1-x` gives stories 4.5.1 and 4.5, and `release/4.5` none."""
    name = branch[:1000].lower()
    if _RELEASE.match(name):
        return
    for epic, story, separator, part in _BRANCH.findall(name):
        if part:
            yield f"story/{cited_id(f'{epic}.{story}.{part}')}"
        if separator != ".":
            yield f"story/{cited_id(f'{epic}.{story}')}"
    yield from (f"story/{cited_id(f'{epic}.{story}')}" for epic, story in _NAMED_BRANCH.findall(name))
    yield from (f"epic/{cited_id(epic)}" for epic in _EPIC_BRANCH.findall(name))


def cited_id(number: str) -> str:
    """`003` as `3`, and `6-1A` as `6.1a`."""
    return (_ZEROS.sub("", number) if "0" in number else number).replace("-", ".").lower()
