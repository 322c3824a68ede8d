"""The one table of filters, and how a query's filters are read. `assets/js/search/filters.js` reads them alike."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from oxflow_brain.queries.search.index import Index, Span
from oxflow_brain.queries.search.words import nearest, query_terms


class Spec(Struct, frozen=True):
    takes: Literal["choice", "id", "person", "name", "path", "date"]
    example: str
    hint: str
    narrows: bool = False
    """When it is repeated, every value must match. For the other filters, any one value will do."""
    team_only: bool = False


FILTERS = {
    "kind": Spec("choice", "decision", "Or recap, review, story, epic, knowledge, research, doc."),
    "status": Spec("choice", "done", "Or accepted, in-progress, and so on."),
    "epic": Spec("id", "2", "An epic with its stories, and the work and decisions behind them."),
    "story": Spec("id", "2.2", "A story, and the work and decisions behind it."),
    "author": Spec("person", "ada", "A handle or a name.", team_only=True),
    "branch": Spec("name", "feat/3-2-quote-pdf", "The recaps and reviews of a branch.", team_only=True),
    "repo": Spec("name", "web", "Records of one code repo.", team_only=True),
    "tag": Spec("name", "prices", "Records with this tag.", narrows=True, team_only=True),
    "file": Spec("path", "quotes/pdf.py", "Records that name this source file.", narrows=True, team_only=True),
    "after": Spec("date", "2026-11-20", "Later than that day, month or year.", narrows=True),
    "before": Spec("date", "2026-12", "Earlier than that day, month or year.", narrows=True),
    "in": Spec("choice", "chats", "What was said in the full chats, in place of the records.", team_only=True),
}

_NAMES = "|".join(FILTERS)
_STATUS_WITH_SPACES = r"(?<=status:)(?:in progress|in review)(?![^ ])"
# A quote counts only around whole words, which those of `"key":"value"` in a pasted error are not.
PHRASE = re.compile(r'(?<![^ ])"([^"]+)"(?![.,?!]?[^ .,?!])')
FILTER = re.compile(
    rf'{PHRASE.pattern}|(?<![^ ])(-?)({_NAMES}):( ?)(?:"([^"]+)"|(?!-?(?:{_NAMES}):)({_STATUS_WITH_SPACES}|[^ ]+))'
)
DATE = re.compile(r"^[0-9]{4}(-[0-9]{2}){0,2}$")
NUMBERED = re.compile(r"^([a-z]*)[ #/-]*([0-9][0-9a-z.-]{0,20})$")
SHORTEST_GUESSED, LONGEST_GUESSED = 3, 40


class Filter(NamedTuple):
    text: str
    start: int
    name: str
    value: str
    """In the spelling of the index."""
    span: Span | None
    """None for a value that it could not have, as with `status:500` in a pasted error."""
    is_negated: bool
    is_spaced: bool
    """Has a space after its colon, as prose does."""


def possible_filters(index: Index, text: str) -> Iterator[Filter]:
    """What has the form of a filter."""
    for match in FILTER.finditer(text):
        _, minus, name, space, quoted, bare = match.groups()
        if name:
            value = _SPELLINGS.get(FILTERS[name].takes, str)(quoted or bare)
            yield Filter(match[0], match.start(), name, value, _span(index, name, value), bool(minus), bool(space))


def suggest(index: Index, filters: Iterable[Filter]) -> dict[str, str]:
    """For each filter whose value is unknown, the nearest one that some record has. A filter is never loosened."""
    found = {}
    for each in filters:
        name, value, choices = each.name, each.value, index.choices.get(each.name)
        is_known = each.span and (choices or index.having([each.span]))
        is_a_name = FILTERS[name].takes in ("choice", "person", "name") and name != "in"
        if is_known or not is_a_name or not SHORTEST_GUESSED <= len(value) <= LONGEST_GUESSED:
            continue
        # A browser must fetch the values that it compares, so of an open set only those with this first letter count.
        held = [key.partition(":")[2] for key in index.facets.starting_with(f"{name}:{'' if choices else value[0]}")]
        names = [alias for alias, meant in choices.items() if meant in held] if choices else held
        if best := min(nearest(value, names) or [other for other in names if other.startswith(value)], default=None):
            found[each.text] = f"{'-' * each.is_negated}{name}:" + (f'"{best}"' if " " in best else best)
    return found


def _span(index: Index, name: str, value: str) -> Span | None:
    if FILTERS[name].takes == "date":
        span = Span(f"date:{value}~", "date:~") if name == "after" else Span("date:", f"date:{value}")
        return span if DATE.match(value) else None
    if choices := index.choices.get(name):
        return exactly(name, choices[value]) if value in choices else None
    return None if name == "file" and value.startswith("//") else exactly(name, value)


def exactly(name: str, value: str) -> Span:
    return Span(f"{name}:{value}", f"{name}:{value}\0")


def lower(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def id_name(text: str) -> str:
    """One spelling for an id in lower case: `adr-003` and `adr 3` are `adr3`, `#42` is `pr42`, and `2-2` is `2.2`."""
    match = NUMBERED.match(text)
    return ("pr" if text[0] == "#" else match[1]) + match[2].lstrip("0").replace("-", ".") if match else text


def plain_name(text: str) -> str:
    """`In progress` as `in-progress`, and `Tomás` as `tomas`."""
    return "-".join(query_terms(text))


def person_name(text: str) -> str:
    """Of an e-mail address only the first part counts, so that a site holds none."""
    return plain_name(text.removeprefix("@").partition("@")[0]) or text


def _path_name(text: str) -> str:
    return text.replace("\\", "/").removeprefix("./")


_SPELLINGS = {"choice": plain_name, "id": id_name, "person": person_name, "path": _path_name}
