"""Text as words, which stay the same whatever line numbers, quotes, case or wrapping a tool gave them."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from oxflow_brain.secrets import MARKER, Unescaped

RUN = 6
"""So many words in a row seldom meet by chance."""
Phrase = tuple[str, ...]
Stems = frozenset[str]

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"  # In Thai, Japanese and Chinese, each character stands for a word.
_SCALES = {"k": 3, " thousand": 3, "m": 6, " million": 6, "bn": 9, " billion": 9}
_ROUNDED = rf"\d{{1,3}}(?:\.\d{{1,3}})?(?ai:{'|'.join(_SCALES)})\b"
# Our own marker, a spelled-out line end and the `-p` of `mysql -pWORD` are no words, nor part of the next one.
_WORD = re.compile(
    r"\[REDACTED:[a-z-]{1,40}\]|\\[nrt]|(?<= )-p(?=\w{4})"
    rf"|(\d{{4}}-\d\d-\d\d|\d{{1,3}}(?:[,_]\d{{3}}){{1,6}}(?!\d)|{_ROUNDED}|\d++(?>(?:\.\d++)+)"
    rf"|[{_UNSPACED}]|[^\W_{_UNSPACED}]++)"
)
_PAIR = re.compile("(?=([\u4e00-\u9fff]{2}))")  # One Chinese character says little, but two can be a name.
_HUMP = re.compile(r"[A-Z]?[a-z]{3,}+|\d{3,}+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|ly|(?<!s)s|[ey])$")
_DROPPED = MARKER.format("quoted")


def words(text: str) -> list[str]:
    found = filter(None, _WORD.findall(Unescaped(text).text))
    return [_figure(word.casefold()) if word[0].isdigit() else word.casefold() for word in found]


def spaced_out(text: str) -> str:
    """The same lines, with nothing but ASCII's spaces and punctuation between their words."""
    text = Unescaped(text).text
    if text.isascii() and "\\" not in text:
        return text
    return "\n".join(" ".join(_WORD.findall(line)) for line in text.split("\n"))


def _figure(word: str) -> str:
    """`85k`, `85,000` and `85000.00` are one figure."""
    if re.fullmatch(_ROUNDED, word):
        scale = next(filter(word.endswith, _SCALES))
        return str(round(float(word.removesuffix(scale)) * 10 ** _SCALES[scale]))
    return word.replace(",", "").replace("_", "").removesuffix(".00")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Without its ending or its accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)) if word < "\u0250" else word
    return _ENDING.sub("", plain)


_COMMON = frozenset(map(stem, Path(__file__).with_name("common_words.txt").read_text("utf-8").split()))


def uncommon(text: str | Iterable[str]) -> Stems:
    """The stems that could give something away: those of numbers from 10 up, and of all but everyday words."""
    run = words(text) if isinstance(text, str) else [*text]
    found = map(stem, {*run, *_PAIR.findall("".join(run))})
    return frozenset(word for word in found if len(word) > 1) - _COMMON


def is_small_number(word: str) -> bool:
    """Every listing has these, so seeing one there says nothing."""
    return len(word) < 4 and word.isdigit()


def repeated(text: str, stems: Stems) -> list[str]:
    """The words of a text that have one of these stems, also inside a name such as `payOriel`."""
    found = dict.fromkeys(_WORD.findall(Unescaped(text).text)) if stems else {}
    spelt = [word for word in found if not stems.isdisjoint(map(stem, words(" ".join([word, *_HUMP.findall(word)]))))]
    return spelt + sorted(stems.intersection(_PAIR.findall(text)))


def masked(text: str, stems: Stems) -> str:
    if not (found := set(repeated(text, stems))):
        return text
    found |= {character for pair in filter(_PAIR.match, found) for character in pair}
    return _WORD.sub(lambda word: _DROPPED if word[1] in found else word[0], Unescaped(text).text)


class Phrases:
    def __init__(self) -> None:
        self.all: set[Phrase] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def add(self, phrases: Iterable[Iterable[str]]) -> None:
        for phrase in filter(None, map(tuple, phrases)):
            self.all.add(phrase)
            self._lengths[phrase[0]].add(len(phrase))

    def add_runs(self, text: str) -> None:
        run = [*map(sys.intern, words(text))]
        self.add(run[start : start + RUN] for start in range(len(run) - RUN + 1))

    def within(self, run: list[str]) -> Iterator[tuple[int, Phrase]]:
        for start, word in enumerate(run):
            for length in self._lengths.get(word, ()):
                if (phrase := tuple(run[start : start + length])) in self.all:
                    yield start, phrase

    def dropped_from(self, text: str) -> str:
        found = list(self.within(words(text))) if self.all else []
        if not found:
            return text
        plain = Unescaped(text)
        places = [word.span() for word in _WORD.finditer(plain.text) if word[1]]
        pieces, done, next_word = [], 0, -1
        for first, phrase in found:
            start, end = plain.original_span(places[first][0], places[first + len(phrase) - 1][1])
            pieces += [text[done:start], _DROPPED] if first > next_word else []
            done, next_word = max(done, end), max(next_word, first + len(phrase))
        return "".join(pieces) + text[done:]
