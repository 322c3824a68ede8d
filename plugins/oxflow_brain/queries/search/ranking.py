"""Answers a query, and words the answer. `assets/js/search/ranking.js` and `result.js` do the same in the site."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import floor
from typing import NamedTuple

from oxflow_brain.queries.search.index import Entry, Index, Part, Ref
from oxflow_brain.queries.search.matching import Match, match_word, match_words
from oxflow_brain.queries.search.query import PHRASE, Filter, Query, is_error, parse, possible_filters, tidy
from oxflow_brain.queries.search.words import UNSPACED, Word, Words, is_common, pair_hashes, query_terms

MOST_CLOSEST = 50
MOST_PAIRS = 16
SHORTEST_LINE, SURELY_PASTED = 3, 5
"""In terms. Fewer are words that happen to stand together."""
FEWEST_AROUND_PASTED_QUOTES = 3
"""In terms. With so many outside the quotes, these may be an error's own, as in `File "app.py", line 3, in main`."""
PAIR_BONUS, HALF_PAIR_BONUS, TITLE_BONUS = 0.4, 0.05, 3
EVERY_WORD_BONUS = 0.25
RUN_BONUS, PASTED_RUN_BONUS, SHORTEST_RUN = 10_000, 40_000, 4
"""For each further word of a stretch that stands as in the query. The stretch is counted in pairs."""
LENDERS, MOST_LENT, LENT_SHARE, FEWEST_TO_BORROW = 3, 12, 0.3, 5
TIER = 10**9
"""More than any words can score."""

_FEW = 3
_WINDOW, _STEP = 50, 15
"""In words."""
MOST_LACKS = 6
REASONS = ("choice", "outcome", "concern", "memory")


class Hit(NamedTuple):
    entry: Entry
    missing: list[str]
    """The query's words that it lacks."""


class Results(NamedTuple):
    hits: list[Hit]
    matches: list[Match]
    filters: list[Filter]
    unquoted: bool
    """The query was searched without its quotes."""
    has_chats: bool


def search(index: Index, text: str) -> Results:
    text = tidy(text)
    filters = [each for each in possible_filters(index, text) if _is_meant(index, each, text)]
    query = parse(text, filters)
    if unquoted := _has_pasted_quotes(index, query, text):
        query = parse(text.replace('"', " "), filters)
    matches = match_words(index, query.words)
    own = index.having(query.own_page) if query.terms else set()
    cited = [(index.having([span]), terms) for span, terms in query.mentions]
    named = own.union(*(refs for refs, _ in cited))

    found = named.union(*(match.scores for match in matches if not match.word.is_filler))
    if query.phrases or (filters and not matches):
        found = set(index.entries).intersection(*(_may_hold(index, phrase) for phrase in query.phrases))
    found = found.intersection(*map(index.having, query.required)) - index.having(query.excluded)

    def is_lacking(ref: Ref, match: Match) -> bool:
        by_its_id = ref in own or any(ref in refs and match.word.term in terms for refs, terms in cited)
        return ref not in match.scores and not by_its_id and not match.word.is_optional

    missing = {ref: [match.term for match in matches if is_lacking(ref, match)] for ref in found}
    scores, in_line = _scores(index, query, matches)
    full = {ref for ref in found if not missing[ref]}
    scores.update({ref: floor(scores[ref] * EVERY_WORD_BONUS) for ref in full})
    if not full and sum(not (word.is_filler or word.is_pasted) for word in query.words) >= FEWEST_TO_BORROW:
        best = sorted(found, key=lambda ref: (-scores[ref], ref))[:LENDERS]
        for match in _borrowed(index, best, matches):
            scores.update({ref: floor(score * LENT_SHARE) for ref, score in match.scores.items()})
    for tier, refs in ((1, named & full), (2, in_line & full), (4, own)):
        scores.update(dict.fromkeys(refs, tier * TIER))
    # A decision in force goes above the one that it replaced, unless it has fewer of the words or that one is meant.
    asked_for = named | (in_line if len(query.terms) >= SURELY_PASTED else set())
    for old in sorted((index.replaced.keys() & found) - asked_for):
        for new in found.intersection(index.replaced[old]):
            if len(missing[new]) <= len(missing[old]):
                scores[new] = max(scores[new], scores[old] + 1)
    ranked = sorted(found, key=lambda ref: (-scores[ref], ref))
    if query.phrases:
        ranked = [ref for ref in ranked if _holds(index.entries[ref], query.phrases)]
    else:
        too_far = set([ref for ref in ranked if missing[ref]][MOST_CLOSEST:])
        ranked = [ref for ref in ranked if ref not in too_far]
    hits = [Hit(index.entries[ref], missing[ref]) for ref in ranked]
    return Results(hits, matches, filters, unquoted, index.has_chats)


def _borrowed(index: Index, best: Sequence[Ref], matches: Sequence[Match]) -> list[Match]:
    """The other words of the best results' titles. The answer to a long question often has those."""
    typed = {term for match in matches for term in match.terms}
    titles = (query_terms(index.entries[ref].title.partition(" · ")[0]) for ref in best)
    terms = dict.fromkeys(term for title in titles for term in title if term not in typed and not is_common(term))
    return [match_word(index, Word(term, None, False, True), term) for term in list(terms)[:MOST_LENT]]


def _has_pasted_quotes(index: Index, query: Query, text: str) -> bool:
    """An error quotes paths and values, which differ from one run to the next. As phrases they would miss it."""
    if not query.phrases or is_error(text):
        return bool(query.phrases)
    if len(query.terms) - sum(map(len, query.phrases)) < FEWEST_AROUND_PASTED_QUOTES:
        return False
    are_names = not any(" " in quoted for quoted in PHRASE.findall(text))
    return are_names or not set.intersection(*(_may_hold(index, phrase) for phrase in query.phrases))


def _is_meant(index: Index, candidate: Filter, text: str) -> bool:
    """Tells a filter from the same characters in a pasted text, by what the records hold."""
    can_match = candidate.name in ("in", "after", "before") or bool(index.having([candidate.span]))
    if candidate.is_spaced:
        terms = query_terms(text)
        is_prose = is_error(text) and candidate.name != "in"
        return can_match and not is_prose and not (len(terms) > SHORTEST_LINE and _may_hold(index, terms))
    is_sure = can_match or candidate.is_negated or candidate.name in ("kind", "status")
    terms = query_terms(candidate.text)
    return is_sure or len(terms) < 2 or not _may_hold(index, terms)


def _may_hold(index: Index, phrase: Sequence[str]) -> set[Ref]:
    """The entries in which each word of a phrase is somewhere followed by the next."""
    if len(phrase) == 1:
        terms = index.terms.starting_with(phrase[0]) if UNSPACED.match(phrase[0]) else phrase
        return {ref for term in terms for ref in index.weights(term)}
    return set.intersection(*map(index.with_pair, pair_hashes([*map(str.encode, phrase)])[:MOST_PAIRS]))


def _holds(entry: Entry, phrases: Sequence[Sequence[str]]) -> bool:
    if not (long := [f" {' '.join(phrase)} " for phrase in phrases if len(phrase) > 1]):
        return True
    text = "\n".join(f" {' '.join(query_terms(each))} " for each in (entry.heading, entry.text))
    return all(phrase in text for phrase in long)


def _scores(index: Index, query: Query, matches: Sequence[Match]) -> tuple[Counter[Ref], set[Ref]]:
    """Each entry's score, and the entries that have the query's words in the query's order."""
    scores: Counter[Ref] = Counter()
    in_heading: dict[Ref, float] = {}
    for match in matches:
        scores.update(match.scores)
        for ref, closeness in match.in_heading.items():
            in_heading[ref] = in_heading.get(ref, 0) + closeness * match.rarity
    # A title that says all of the query outweighs any text. One that shares a word with a long question does not.
    whole = sum(match.rarity for match in matches if match.scores)
    for ref, held in in_heading.items():
        scores[ref] += floor(TITLE_BONUS * held * (held / whole) * (held / whole))

    by_typed = {match.word.term: match for match in matches}
    terms = [by_typed[term].term if term in by_typed else term for term in query.terms]
    pairs = list(zip(pair_hashes([*map(str.encode, terms)]), pairwise(query.terms), strict=True))
    pairs[MOST_PAIRS:-MOST_PAIRS] = []
    holders = [index.with_pair(pair) for pair, _ in pairs]
    runs: dict[Ref, int] = {}
    counted, for_run = set(), PASTED_RUN_BONUS if any(word.is_pasted for word in query.words) else RUN_BONUS
    for (pair, both), refs in zip(pairs, holders, strict=True):
        runs = {ref: runs.get(ref, 0) + 1 for ref in refs}
        if pair not in counted:
            counted.add(pair)
            rarities = [by_typed[term].rarity for term in both if term in by_typed]
            bonus = floor((PAIR_BONUS if len(rarities) == 2 else HALF_PAIR_BONUS) * min(rarities, default=0))
            scores.update({ref: bonus + for_run * (run >= SHORTEST_RUN) for ref, run in runs.items()})
    return scores, set.intersection(*holders) if len(terms) >= SHORTEST_LINE else set()


class Excerpt(NamedTuple):
    number: int
    """Of a chat's message, from 1."""
    anchor: str
    text: str


def remarks(results: Results) -> Iterator[str]:
    """How the query was understood, and what to try next."""
    if not results.hits:
        yield "Nothing matches."
    if results.unquoted:
        yield "Searched without the quotes, which look like part of a pasted error."
    for word, term, *_ in results.matches:
        if term != word.term:
            yield f'Searched for "{term}", since "{word.term}" occurs nowhere.'
    if results.filters and not results.hits:
        yield f"Read as filters: {', '.join(each.text for each in results.filters)}."
    if results.hits and all(hit.missing for hit in results.hits):
        yield "None has every word, so these are the closest."
    is_little = sum(not hit.missing for hit in results.hits) < _FEW
    if results.has_chats and is_little and results.matches and all(each.name != "in" for each in results.filters):
        yield "Add in:chats to search the full chats."


def lacks(missing: Sequence[str]) -> str:
    return f"Lacks: {', '.join(missing[:MOST_LACKS])}{', …' * (len(missing) > MOST_LACKS)}" if missing else ""


def excerpt(entry: Entry, matches: Sequence[Match]) -> Excerpt:
    """The passage that answers, chosen as in `assets/js/search/result.js`.

    It adds the most to what the title says. Of equals, one that gives a reason wins, then one with more words.
    """
    word_of = {term.encode(): n for n, match in enumerate(matches) if not match.word.is_filler for term in match.terms}

    starts = {term[:3].decode(errors="ignore") for term in word_of}

    def words(text: str) -> set[int]:
        if text.isascii() and not any(map(text.lower().__contains__, starts)):
            return set()  # Most passages have none, and `--json` asks for those of every result.
        return {word_of[term] for term in word_of.keys() & Words(text).found_by}

    def worth(part: Part) -> tuple[int, bool, int]:
        own = words(part.text)
        held = in_title | own | (set() if entry.is_chat else words(part.heading))
        gives_reason = part.sort in REASONS and (bool(own) or part.sort == "outcome")
        return sum(matches[n].rarity for n in held), gives_reason, len(own) if part.sort != "fields" else -1

    in_title = words(entry.heading)
    parts = [(number, part) for number, part in enumerate([Part("", "", entry.summary), *entry.parts]) if part.text]
    number, best = max(parts, key=lambda pair: worth(pair[1]), default=(0, Part("", "", "")))
    said = best.text.split()
    windows = range(0, max(len(said) - _WINDOW, 0) + _STEP, _STEP)
    start = max(windows, key=lambda start: len(words(" ".join(said[start : start + _WINDOW])))) if windows[1:] else 0
    text = "… " * (start > 0) + " ".join(said[start : start + _WINDOW]) + " …" * (start + _WINDOW < len(said))
    return Excerpt(number, best.anchor, "Done: " * bool(best.done) + text)
