"""Makes queries for which one record is the answer, as from someone who half remembers it."""

from __future__ import annotations

import random
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from oxflow_brain import Brain, Kind, Record

_WORD = re.compile(r"[^\W_]+")
_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")
_NOUN_OR_VERB = re.compile(r"\b[A-Za-z]{4,}\b")
_QUESTIONS = (
    "why did we go with {}",
    "explain {}",
    "can you remind me what we decided about {}?",
    "walk me through {} please",
    "does anyone know the story behind {}",
    "what's the deal with {}?",
    "I'm trying to understand {}",
    "quick question, where did we land on {}",
    "give me the gist of {}",
    "is there anything written down regarding {}?",
)
_LIBRARIES = (
    "asyncio",
    "starlette",
    "uvicorn",
    "sqlalchemy",
    "celery",
    "express",
    "webpack",
    "pytest",
    "click",
    "httpx",
)
_MODULES = ("base", "core", "routing", "middleware", "runner", "session", "engine", "loader", "handlers", "utils")
_CALLS = ("run", "invoke", "dispatch", "execute", "wrapper", "handle", "process", "resolve", "send", "next", "main")


class KnownItem(NamedTuple):
    kind: str
    query: str
    key: str


def known_items(brain: Brain, each: int, seed: int) -> Iterator[KnownItem]:
    """Up to `each` of every kind. A title, phrase or line that over three records hold names none, and is not used."""
    records = sorted((r for r in brain.records.values() if r.kind is not Kind.DEV), key=lambda record: record.key)
    texts = [_spaced(f"{record.title}\n{record.body.plain}") for record in records]
    titled = defaultdict(list)
    for record in records:
        titled[_spaced(record.title)].append(record)
    for kind, make in KINDS.items():
        rng, made = random.Random(f"{seed} {kind}"), 0
        for record in rng.sample(records, len(records)):
            source, query = make(record, rng)
            wanted = _spaced(source)
            holders = len(titled[wanted]) if source == record.title else sum(wanted in text for text in texts)
            if make is _question:
                holders = sum(len(same) for title, same in titled.items() if {*wanted.split()} <= {*title.split()})
            if query and holders <= 3 and made < each:
                made += 1
                yield KnownItem(kind, query, record.key)


def _other_forms(record: Record, rng: random.Random) -> tuple[str, str]:
    query = _NOUN_OR_VERB.sub(lambda word: _inflected(word[0].lower(), rng), record.title)
    return record.title, query if query != record.title else ""


def _inflected(word: str, rng: random.Random) -> str:
    """By English spelling rules, and not by a stemmer, so some forms are no words."""
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith("ing"):
        return word[:-3] + "ed"
    if word.endswith("ed"):
        return word[:-2] + "ing"
    if word.endswith("ation"):
        return word[:-3] + rng.choice(("ing", "ions"))
    if word.endswith(("ss", "sh", "ch", "x")):
        return word + rng.choice(("es", "ing"))
    if word.endswith("s"):
        return word[:-1]
    if word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return rng.choice((word + "s", word.removesuffix("e") + "ing"))


def _typo(record: Record, rng: random.Random) -> tuple[str, str]:
    if not (words := list(_LONG_WORD.finditer(record.title))):
        return record.title, ""
    title, word = record.title, rng.choice(words)
    at, letter = rng.randrange(word.start(), word.end() - 1), rng.choice(string.ascii_lowercase)
    slips = (title[at + 1], letter + title[at + 1], letter + title[at : at + 2], title[at + 1] + title[at])
    return title, title[:at] + rng.choice(slips) + title[at + 2 :]


def _phrase(record: Record, rng: random.Random) -> tuple[str, str]:
    words = _line(record, rng).replace('"', " ").split()
    start = rng.randrange(max(len(words) - 4, 1))
    phrase = " ".join(words[start : start + 5])
    return phrase, phrase and f'"{phrase}"'


def _changed_line(record: Record, rng: random.Random) -> tuple[str, str]:
    words = (line := _line(record, rng)).split()
    if words:
        words[rng.randrange(len(words))] = rng.choice((str(rng.randrange(10_000)), f"{rng.getrandbits(28):x}", "value"))
    return line, " ".join(words)


def _question(record: Record, rng: random.Random) -> tuple[str, str]:
    """It has at most three of the title's longer words, and no id."""
    words = _NOUN_OR_VERB.findall(record.title.lower())
    start = rng.randrange(max(len(words) - 2, 1))
    subject = " ".join(words[start : start + 3])
    return subject, subject and rng.choice(_QUESTIONS).format(subject)


def _traceback(record: Record, rng: random.Random) -> tuple[str, str]:
    """A line of the record as an error's message: last in Python's form, and first in Node's."""
    line = _line(record, rng)
    frames = [
        (*map(rng.choice, (_LIBRARIES, _MODULES, _CALLS, _CALLS)), rng.randrange(1, 900))
        for _ in range(rng.randrange(4, 16))
    ]
    python = (
        f'  File "/srv/lib/{a}/{b}.py", line {n}, in {c}\n    return self.{d}(*args)\n' for a, b, c, d, n in frames
    )
    node = (f"\n    at {c}.{d} (/app/node_modules/{a}/{b}.js:{n}:7)" for a, b, c, d, n in frames)
    forms = (
        f"Traceback (most recent call last):\n{''.join(python)}RuntimeError: {line}",
        f"Error: {line}{''.join(node)}",
    )
    return line, line and rng.choice(forms)


def _line(record: Record, rng: random.Random) -> str:
    lines = [line for line in record.body.plain.splitlines() if 6 <= len(_WORD.findall(line)) <= 40]
    return rng.choice([line for line in lines if len(line.split()) >= 6] or [""])


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "


KINDS: dict[str, Callable[[Record, random.Random], tuple[str, str]]] = {
    "A title in other word forms": _other_forms,
    "A title with one typo": _typo,
    "A five-word phrase": _phrase,
    "A line with one token changed": _changed_line,
    "A question with filler words": _question,
    "A traceback that quotes a line": _traceback,
}
"""Each gives the text that it started from, and the query, which is empty where the record does not lend itself."""
