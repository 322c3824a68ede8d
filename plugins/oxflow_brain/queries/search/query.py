"""Parses a query and its filters; no text is invalid. `assets/js/search/query.js` reads it by the same rules."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from oxflow_brain.queries.search.index import Index, Span
from oxflow_brain.queries.search.words import UNSPACED, Word, is_common, query_terms
from oxflow_brain.support.remotes import SHORT, hash_in

IN_CHATS = re.compile(r"(?<![^ ])in: ?chats?(?![^ ])")
MENTION = re.compile(
    r"(?<![^ (])(?:(?:(?:adr|decision|story|epic|pr)[ #/-]{0,3}|#)[0-9]{1,9}|[0-9]{1,3}(?=[.-][0-9]))"
    r"(?:[.-][0-9]{1,3}){0,2}[a-z]?(?![.-]?[0-9a-z])"
)
HASH = re.compile(rf"(?<![^ (])[0-9a-f]{{{SHORT},64}}(?![.-]?[0-9a-z])")
_NUMBER = re.compile(r"[0-9.]+")
CONTRACTION = re.compile(r"(?<![a-z0-9])[a-z]+(?:n['’]t|['’](?:ll|re|ve))(?![a-z0-9])")
ASKING_VERB = re.compile(r"^why (?:do|does|did|have|has|had|are|were|would) (?:we|i|you|they|the team) ([a-z]+) ")
"""In "why did we choose X" the record that answers may say "use", or have no such verb at all."""
FILLER = re.compile(
    r"(?<![a-z0-9])(?:(?:go|goes|going|went) (?:with|for)|end(?:ed)? up|settled? on|opt(?:ed)? for|walk me|help me"
    r"|explain|describe|tell|show|give|remind|remember|recall|know|understand|wonder(?:ing)?|trying|want|looking|find"
    r"|please|thanks|hey|anyone|anybody|someone|anything|something|things?|stuff|actually|exactly|really|again|quick"
    r"|question|info|regarding|instead|ever|still|currently|whats|reasons?|reasoning|rationale|behind"
    r"|decided?|choose|chose|chosen|pick(?:ed)?|use|used|using|works?|happen(?:s|ed)?|means?)(?![a-z0-9])"
)
"""The words of asking. Records seldom have them, so by their rarity they would outweigh what is asked about."""
ERROR = re.compile(
    r"(?:error|exception|fatal|panic|warning)(?:\[[a-z0-9]+\]| [a-z]*[0-9]+)?: |, line [0-9]|:[0-9]+:[0-9]"
)
TRACEBACK = "traceback (most recent call last):"
AT_EACH_END, MOST_TYPED = 60, 20
"""In words. An error's message is first or last, and a long trace should not make a browser fetch the whole index."""
MOST_WORDS_WITH_AN_ID = 6
"""A longer text that holds an id is about something else, and only cites that record."""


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


class Filter(NamedTuple):
    text: str
    start: int
    name: str
    span: Span
    is_negated: bool
    is_spaced: bool
    """Has a space after its colon, as prose does."""


def possible_filters(index: Index, text: str) -> Iterator[Filter]:
    """What has the form of a filter, and a value that it could have. In a pasted error, `status:500` has none."""
    for match in FILTER.finditer(text):
        _, minus, name, space, quoted, bare = match.groups()
        if name:
            value = _SPELLINGS.get(FILTERS[name].takes, str)(quoted or bare)
            if span := _span(index, name, value):
                yield Filter(match[0], match.start(), name, span, bool(minus), bool(space))


def _span(index: Index, name: str, value: str) -> Span | None:
    if FILTERS[name].takes == "date":
        span = Span(f"date:{value}~", "date:~") if name == "after" else Span("date:", f"date:{value}")
        return span if DATE.match(value) else None
    if choices := index.choices.get(name):
        return _exactly(name, choices[value]) if value in choices else None
    return None if name == "file" and value.startswith("//") else _exactly(name, value)


def _exactly(name: str, value: str) -> Span:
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


class Query(NamedTuple):
    terms: list[str]
    """All of them, in order."""
    words: list[Word]
    """Those that matter."""
    phrases: list[list[str]]
    required: list[list[Span]]
    """A result has a facet in some span of each group."""
    excluded: list[Span]
    own_page: list[Span]
    """Matches the record whose id the whole query is, such as `ADR-3`, and those of the commit that it is."""
    mentions: list[tuple[Span, list[str]]]
    """The ids among other words, each with its terms."""


def tidy(text: str) -> str:
    """A query as the functions below take it."""
    return " ".join(lower(text).replace("“", '"').replace("”", '"').split())


def asks_for_chats(text: str) -> bool:
    return IN_CHATS.search(PHRASE.sub('""', tidy(text))) is not None


def is_error(text: str) -> bool:
    """Whether a text looks like a pasted error, outside its quotes."""
    return ERROR.search(PHRASE.sub('""', text)) is not None


def parse(text: str, filters: Sequence[Filter]) -> Query:
    required: dict[str, list[Span]] = {}
    for each in reversed(filters):
        text = text[: each.start] + text[each.start + len(each.text) :]
        if not each.is_negated:
            required.setdefault(each.text if FILTERS[each.name].narrows else each.name, []).append(each.span)
    text = " ".join(text.replace(TRACEBACK, "").split()) or text.strip()
    terms = query_terms(text)
    phrases = [phrase for phrase in map(query_terms, PHRASE.findall(text)) if phrase]
    words = _words(text, terms, {term for phrase in phrases for term in phrase})
    ids = [*MENTION.findall(text), *HASH.findall(text)] if len(words) <= MOST_WORDS_WITH_AN_ID else []
    mentions = [(span, query_terms(name)) for name in ids for span in _as_id(name)]
    excluded = [each.span for each in filters if each.is_negated]
    return Query(terms, words, phrases, list(required.values()), excluded, _as_id(text), mentions)


def _as_id(text: str) -> list[Span]:
    """Digits alone may be a record's id or a commit's hash. The index has the start of each hash."""
    names = [text, hash_[:SHORT]] if (hash_ := hash_in(text)) else [text]
    return [_exactly("id", id_name(name)) for name in names]


def _words(text: str, terms: Sequence[str], quoted: set[str]) -> list[Word]:
    """A contraction is as common as its two words, though the "don" of "don't" is on no list of them."""
    uncommon = [term for term in query_terms(CONTRACTION.sub(" ", text)) if not is_common(term)]
    telling = uncommon or terms
    ends = [*dict.fromkeys(telling)][:AT_EACH_END] + [*dict.fromkeys(reversed(telling))][:AT_EACH_END][::-1]
    distinct = list(dict.fromkeys(ends))
    is_pasted = len(distinct) > MOST_TYPED or is_error(text)
    # Where every word could be filler, the last is what is asked about.
    subject = set(distinct).intersection(query_terms(FILLER.sub(" ", text))) or set(distinct[-1:])
    verb = asking[1] if len(distinct) > 1 and (asking := ASKING_VERB.match(text)) else None

    def word(term: str) -> Word:
        is_filler = not (term in subject or term in quoted or is_pasted)
        prefix = None if term in quoted or is_filler or is_pasted else _prefix(term, term == terms[-1])
        return Word(term, prefix, term in quoted, is_filler or term == verb, is_filler, is_pasted)

    return list(map(word, distinct))


def _prefix(term: str, being_typed: bool) -> str | None:
    if _NUMBER.fullmatch(term):
        return term + "."  # 8.1 leads to 8.1.3, and not to 8.10.
    return term if UNSPACED.match(term) or len(term) >= (2 if being_typed else 4) else None
