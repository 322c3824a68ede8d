"""Cuts text into terms. `assets/js/search/words.js` cuts a query by the same rules."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import add
from typing import NamedTuple
from zlib import crc32

# Scripts whose words run together: Thai and Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"


class WidePattern:
    """One with `_UNSPACED` in it. That takes a tenth of a hook's time to compile, so ASCII text does without."""

    def __init__(self, pattern: str) -> None:
        self.pattern, self._narrow = pattern, re.compile(pattern.replace(_UNSPACED, "\x80"))

    def match(self, text: str) -> re.Match[str] | None:
        return self._narrow.match(text) if text.isascii() else re.match(self.pattern, text)

    def findall(self, text: str) -> list[str]:
        return self._narrow.findall(text) if text.isascii() else re.findall(self.pattern, text)


UNSPACED = WidePattern(f"[{_UNSPACED}]")
# A dot between digits stays, so that 8.2 is one word.
WORD = WidePattern(rf"[{_UNSPACED}]+|(?:[^ .{_UNSPACED}]|(?<=[0-9])\.(?=[0-9]))+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LEADING_ZEROS = re.compile(r"^0+(?=[0-9])")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"})
_DECIMAL_POINT = re.compile(rb"\.(?<=[0-9]\.)(?=[0-9])")
# UTF-8 never has the byte FF, so it can stand for a decimal point while all other ASCII punctuation becomes a space.
_ASCII_BREAKS = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(255)) + b"."
LONGEST = 64
_UNUSUAL_CHUNK = re.compile(rb" (?! |[A-Za-z1-9][a-z0-9]{0,63}+ |[A-Z]{2,64}+ )([^ ]++)")
_MOST_REMEMBERED = 50_000
TWO_TYPOS_FROM = 8


class Word(NamedTuple):
    term: str
    prefix: str | None
    """The terms that start with this match too, for a lower score."""
    is_quoted: bool
    is_optional: bool
    """It adds to the score of a record that has it, and no record is said to lack it."""
    is_filler: bool = False
    is_pasted: bool = False
    """It is part of an error or a long text, so it is neither completed nor corrected."""


class _Letters(dict[int, str]):
    """A table for `str.translate` that drops accents and turns what is no part of a word into a space."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        # Without U+E000 to U+FFFF, which hold next to no letters once decomposed, JavaScript sorts terms as we do.
        kept = char == "." or (unicodedata.category(char)[0] in "LNM" and not 0xE000 <= code <= 0xFFFF)
        self[code] = "" if 0x300 <= code <= 0x36F else char if kept else " "
        return self[code]


_LETTERS = _Letters()


def query_terms(text: str) -> list[str]:
    """The terms that a text must hold to match a query."""
    return list(map(bytes.decode, Words(text).in_order))


class Words:
    """Cuts a long text quickly, into terms as UTF-8.

    It is split into chunks at ASCII spaces and punctuation. Most chunks are a term once they are in lower case, so the
    full rules are applied only to the others.
    """

    def __init__(self, text: str) -> None:
        self._spaced = _DECIMAL_POINT.sub(b"\xff", text.encode(errors="replace")).translate(_ASCII_BREAKS)
        pieces = _UNUSUAL_CHUNK.split(b" %b " % self._spaced)
        unusual = list(map(_terms_of, pieces[1::2]))
        pieces[1::2] = [typed for typed, _ in unusual]
        self.in_order = b" ".join(pieces).lower().split()
        """The terms as they are typed."""
        self.found_by = self.in_order + b" ".join([further for _, further in unusual]).split()
        """Every term by which the text can be found, with repeats."""

    @property
    def length(self) -> int:
        return len(self._spaced.split())


def pair_hashes(terms: Sequence[bytes]) -> list[int]:
    """The first 24 bits of the CRC-32 of each term joined to the next."""
    return [checksum >> 8 for checksum in map(crc32, terms[1:], map(crc32, terms))]


@lru_cache(maxsize=_MOST_REMEMBERED)
def _terms_of(chunk: bytes) -> tuple[bytes, bytes]:
    """The terms that it is typed as, and the further ones that find it."""
    words = _words(chunk.decode())
    typed, further = ([term for word in words for term in terms(word)] for terms in (_typed_as, _further_terms))
    return " ".join(typed).encode(), " ".join(further).encode()


def _typed_as(word: str) -> list[str]:
    return (list(map(add, word, word[1:])) or [word]) if UNSPACED.match(word) else [_fold(word)]


def _further_terms(word: str) -> list[str]:
    if UNSPACED.match(word):
        # With the last character on its own, every character starts some term, and can be found as a prefix.
        return [word[-1]] * (len(word) > 1)
    parts = _HUMP.split(word) if len(word) <= LONGEST else [word]
    # parseConfigFile is also found as parse, config, file and configfile.
    endings = ["".join(parts[start:]) for start in range(1, len(parts) - 1)]
    return [_fold(part) for part in parts + endings] if len(parts) > 1 else []


def _words(text: str) -> list[str]:
    if text.isascii() and text.isalnum():
        return [text]
    return WORD.findall(unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_LETTERS)))


def _fold(word: str) -> str:
    return _LEADING_ZEROS.sub("", word.lower().translate(_PLAIN_LETTERS))[:LONGEST]


def is_common(term: str) -> bool:
    """A lone letter is most often the start of the next word, or the end of "can't"."""
    from lunr.stop_word_filter import WORDS  # Only a query needs lunr, and a build should not wait for its import.

    return term in WORDS or (len(term) == 1 and "a" <= term <= "z")


def stem(term: str) -> str:
    """By lunr's stemmer. Its Python and JavaScript versions differ over a final y, so that is always an i."""
    from lunr.stemmer import PorterStemmer

    return re.sub("y$", "i", PorterStemmer().stem(term)) if term.isascii() and term.isalpha() else term


def nearest(text: str, names: Iterable[str]) -> list[str]:
    """The names that are a typo away: a letter added, dropped, changed or swapped. A long text may have two."""
    from lunr.token_set import TokenSet

    most, letters = 1 + (len(text) >= TWO_TYPOS_FROM), set(text)
    rough = [name for name in names if abs(len(name) - len(text)) <= most and len(letters ^ set(name)) <= 2 * most]
    for typos in range(1, most + 1) if rough else ():
        near = TokenSet.from_fuzzy_string(text, typos)
        if found := [name for name in rough if TokenSet.from_string(name).intersect(near).to_list()]:
            return found
    return []
