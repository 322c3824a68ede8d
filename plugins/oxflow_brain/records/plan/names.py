"""Ids, and what the name of a file tells about its part in a plan."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import normalize

from oxflow_brain.records.classify import is_copy, is_fixture

NUMBER = r"\d{1,3}[a-z]?"
NAME = r"[a-z]{1,12}+\d{0,3}+"
"""An epic's id where that is no number, as in `PAY.1` or `x1-1`."""
# BMAD writes in the team's language, and sometimes translates these two words as well.
EPIC = r"(?:[eé]pi(?:c[oa]?|k|que)|эпик|史诗|エピック|에픽)"
STORY = r"(?:(?:user )?story|hist[oó]ria|histoire|история|(?:用户)?故事|ストーリー|스토리)"

_END = r"(?![a-z0-9])"
_EPIC_THEN_STORY = re.compile(rf"^epic[-_. ]?({NUMBER})[-_.,:–— ]{{1,3}}story[-_. ]?(?:\1[-_.])?(?=\d)", re.I)
_EPIC_FOLDER = re.compile(rf"(?:^|/)(epic[-_. ]?{NUMBER})(?:[-_ ][^\d/][^/]*)?/(?:stories/)?(?=story[-_. ]?\d)", re.I)
# The last number of `id` may belong to the slug, as in `1-2-3-way-merge`. `short` is without it.
_STORY_END = rf"{_END}(?:[-_.]\d\d?[a-z]?{_END})?"
_STORY = re.compile(rf"(?P<prefix>(?:story|spec)[-_. ]?)?(?P<id>(?P<short>{NUMBER}[-_.]{NUMBER}){_STORY_END})", re.I)
_EPIC = re.compile(rf"epic[-_. ]?(?P<id>(?P<short>{NUMBER}){_END}(?:[-_.]\d\d?{_END})?)", re.I)
_NAMED_STORY = re.compile(
    rf"(?P<prefix>story[-_. ])?(?!(?:epic|phase|sprint|retro|milestone|release|wave|week|step|v(?=\d))\d*[-_.])"
    rf"(?P<id>(?P<short>{NAME}[-_.]s?{NUMBER}){_STORY_END})",
    re.I,
)
_LAST_TICKETS = re.compile(r"((?:^|/)epic[^/]*)/tickets$")
_STORY_MARK = re.compile(r"(?<=\.)s(?=\d)")
_FILLER = frozenset({"a", "an", "and", "as", "for", "in", "of", "on", "the", "to", "with"})
_DATA = re.compile(r"(?:.*[-_.])?sprint[-_]status.*\.ya?ml|stories\.ya?ml|tickets\.toml", re.I)
_WORD = re.compile(r"[^\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")

_NOTES = re.compile(
    r"\b(?:retro(?:spective)?s?|code reviews?|findings|dependency graph|validation report|readiness|change proposal"
    r"|tech(?:nical)? (?:spec\w*|context)|story context|test (?:design|plan|review)|traceability|atdd|post ?mortem)\b"
)
_MAYBE_NOTES = frozenset(
    {"analysis", "architecture", "assessment", "audit", "checklist", "completion", "context", "dependencies", "design"}
    | {"evaluation", "handoff", "kickoff", "learnings", "log", "nfr", "notes", "overview", "plan", "progress", "qa"}
    | {"report", "review", "risk", "status", "summary", "trace", "ux", "validation", "verification"}
    | {"complete", "evidence", "guide", "implementation", "results", "test"}
)
_NOTES_FOLDER = re.compile(
    r"(?:^|/)(?:retros?|retrospectives?|reviews|code[-_]reviews?|qa|test[-_]artifacts|templates?|fixtures|examples)/",
    re.I,
)
_ARCHIVE = frozenset(
    {"archive", "archived", "archives", "backup", "bak", "old", "backups", "deprecated", "obsolete", "superseded"}
)
_PLAN_WORDS = frozenset({"stories", "epics", "plan", "sprint"})


def is_plan_data(path: str) -> bool:
    """Whether a file that is not Markdown is part of a plan."""
    return path[-4:].lower() in ("yaml", ".yml", "toml") and bool(_DATA.fullmatch(file_name(path)))


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return file_name(path).rpartition(".")[0]


def ticket_folder(folder: str) -> str:
    """BMAD 7 may keep what is in an initiative or an epic one level down, in `tickets/`. That level does not count."""
    return _LAST_TICKETS.sub(r"\1", folder.replace("/tickets/", "/"))


def words(text: str) -> list[str]:
    return _WORD.findall(normalize("NFKC", text).casefold())


def to_id(text: str) -> str:
    """`1.6a` for `01-6A`, and `e1.2` for `E1-S2`."""
    return _STORY_MARK.sub("", _LEADING_ZEROS.sub("", ".".join(words(text))))


def story_name(name: str) -> re.Match[str] | None:
    """Matches the start of `1-2-slug`, `story-1.2` or `4-5-1-slug`."""
    return _STORY.match(with_full_id(name))


def named_story(name: str) -> re.Match[str] | None:
    """As `story_name`, for `pay-1-slug`. Many other names look like that, so the plan must bear it out."""
    return _NAMED_STORY.match(name)


def is_named(id_: str) -> bool:
    return not id_[:1].isdigit()


@lru_cache(maxsize=16384)
def compare_titles(one: str, other: str) -> int:
    """1 where two titles or slugs are of one story, -1 where they are not, and 0 where they cannot be compared."""
    first, second = ({word[:5] for word in words(title) if word not in _FILLER} for title in (one, other))
    if not first or not second or "".join(first).isascii() != "".join(second).isascii():
        return 0
    shared, least = len(first & second), min(len(first), len(second))
    return 1 if 2 * shared > least else 0 if 2 * shared == least and least > 2 else -1


def story_file_name(path: str) -> re.Match[str] | None:
    """As `story_name`, for a file. `epic-1/story-2.md` takes its epic's number from its folder."""
    folder = _EPIC_FOLDER.search(path)
    return story_name(stem(path)) or (folder and story_name(f"{folder[1]}-{stem(path)}"))


def with_full_id(text: str) -> str:
    """`story-1.2` for `epic-1-story-2`, and for "Epic 1, Story 1.2"."""
    return _EPIC_THEN_STORY.sub(r"story-\1.", text)


def epic_name(name: str) -> re.Match[str] | None:
    """Matches the start of `epic-1-slug` or `epic-4.5`."""
    return _EPIC.match(name)


def id_and_slug(name: re.Match[str], in_heading: str | None = None) -> tuple[str, str]:
    """Of a story's or an epic's name. Only the id `in_heading` can tell `4-5-1-slug` from `1-2-3-way-merge`."""
    part = "short" if to_id(name["short"]) == in_heading else "id"
    return to_id(name[part]), name.string[name.end(part) :]


def slug_title(slug: str) -> str:
    title = " ".join(_WORD.findall(slug))
    return title[:1].upper() + title[1:]


def says_notes(text: str) -> bool:
    """Whether a name or a title is that of a retrospective, a code review or the like."""
    return bool(_NOTES.search(" ".join(words(text))))


def hints_at_notes(text: str) -> set[str]:
    """The words of a title that suggest notes, but that a story may have too, as "report" in "Export a report"."""
    return set(words(text)) & _MAYBE_NOTES


def is_only_notes(title: str) -> bool:
    """True of "Progress notes", and not of "Share notes"."""
    found = {word for word in words(_NOTES.sub("notes", " ".join(words(title)))) if not word.isdecimal()}
    return bool(found) and found <= _MAYBE_NOTES


def in_notes_folder(path: str) -> bool:
    return bool(_NOTES_FOLDER.search(path)) or is_fixture(path)


@lru_cache(maxsize=4096)
def is_archived(path: str) -> bool:
    """Whether a file is an old copy, by its folder or by the end of its name."""
    *folders, name = path.casefold().split("/")
    if is_copy(path) or any(_is_an_archive(folder) for folder in folders):
        return True
    return not story_name(name) and not epic_name(name) and not _ARCHIVE.isdisjoint(words(name)[-2:])


def _is_an_archive(folder: str) -> bool:
    """True of `_archive`, `archive-2025` and `old-stories`, and not of `backup-service`."""
    found = {word for word in words(folder) if not word.lstrip("vq").isdecimal()} - _PLAN_WORDS
    return bool(found) and found <= _ARCHIVE
