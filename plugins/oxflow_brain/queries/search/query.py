"""Parses a query; no text is invalid. `assets/js/search/query.js` reads it by the same rules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from oxflow_brain.queries.search.filters import FILTERS, PHRASE, Filter, exactly, id_name, lower
from oxflow_brain.queries.search.index import Span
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
        if each.span and not each.is_negated:
            required.setdefault(each.text if FILTERS[each.name].narrows else each.name, []).append(each.span)
    text = " ".join(text.replace(TRACEBACK, "").split()) or text.strip()
    terms = query_terms(text)
    phrases = [phrase for phrase in map(query_terms, PHRASE.findall(text)) if phrase]
    words = _words(text, terms, {term for phrase in phrases for term in phrase})
    ids = [*MENTION.findall(text), *HASH.findall(text)] if len(words) <= MOST_WORDS_WITH_AN_ID else []
    mentions = [(span, query_terms(name)) for name in ids for span in _as_id(name)]
    excluded = [each.span for each in filters if each.span and each.is_negated]
    return Query(terms, words, phrases, list(required.values()), excluded, _as_id(text), mentions)


def _as_id(text: str) -> list[Span]:
    """Digits alone may be a record's id or a commit's hash. The index has the start of each hash."""
    names = [text, hash_[:SHORT]] if (hash_ := hash_in(text)) else [text]
    return [exactly("id", id_name(name)) for name in names]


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
