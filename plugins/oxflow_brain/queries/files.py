"""Says why a source file is as it is, from plain data that `why/indexing.py` makes.

The `files/` page stores the same data, and `assets/js/why.js` answers from it by the same rules.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from oxflow_brain.queries.cards import Card, Commit
from oxflow_brain.support.remotes import hash_in

INFERRED = "Inferred"
FILES_WITH_COMMITS, MOST_COMMITS, MOST_QUOTED = 30, 10, 3
"""Of a folder, only the files that changed last lead to records through their commits."""

REPO = re.compile(r"^[Rr]epo:(\S+)\s+")
# After `:12:` a compiler or `grep -n` goes on with the message or the line's text.
LINE = re.compile(
    r':([0-9]{1,9})(?:[-,][0-9]+|:.*)?$|#(?:[Ll]|lines-)([0-9]{1,9})[-:0-9LlCc]*$|", line ([0-9]{1,9}).*'
    r"|\(([0-9]{1,9})(?:, ?[0-9]+)*\)(?::.*)?$|::.*|:$"
)
ADDRESS = re.compile(r"^(https?://[^?#]*)[^#]*(.*)")
CLUE = re.compile(r"[a-z]{4,}")
ABSOLUTE = re.compile(r"^(?:/|[a-z]:/|https?://)")
_QUOTES = "\"'`“”‘’ \t"


class Question(NamedTuple):
    path: str
    line: int | None
    repo: str | None

    @classmethod
    def parse(cls, text: str) -> Question:
        """Takes a path as it is pasted: in quotes, with a line or a test, as an address, or after `repo:NAME`."""
        repo = REPO.match(text := text.strip()[:1000])
        text = text[repo.end() if repo else 0 :].removeprefix('File "').strip(_QUOTES)
        if (address := ADDRESS.match(text)) and not hash_in(text):
            text = unquote(address[1]) + address[2]
        place = LINE.search(text)
        line = int(place[place.lastindex]) if place and place.lastindex else None
        return cls(text[: place.start() if place else None].strip(_QUOTES), line, repo[1].lower() if repo else None)


class Quote(Struct, frozen=True, array_like=True, gc=False):
    anchor: str
    text: str


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """That a record has to do with a path."""

    number: int
    distance: int
    """0 where the record itself names the path."""
    verb: str
    """What stands between the record and the path in a sentence, such as "touched"."""
    repo: str | None


class Subject(Struct, frozen=True, array_like=True, gc=False):
    """A record that an answer may list."""

    card: Card
    group: str
    """Its heading where it names the file itself."""
    reasons: list[Quote]
    """What it decided, or else its summary."""
    remarks: list[Quote]
    """Its other passages that name a file."""

    def quotes(self, clues: Sequence[Sequence[str]]) -> list[Quote]:
        """The passages with the most of the first set of clues that any has. Without one, its reasons."""
        for words in clues:
            held = [(sum(word in q.text.lower() for word in words), q) for q in (*self.reasons, *self.remarks)]
            if most := max((count for count, _ in held), default=0):
                return [quote for count, quote in held if count == most][:MOST_QUOTED]
        return self.reasons[:MOST_QUOTED]


class Step(NamedTuple):
    record: Card
    reason: str
    """Such as "Recorded by PR #42, which cites src/a.py"."""
    group: str
    """The heading that it stands under."""
    quotes: list[Quote]


class Answer(NamedTuple):
    paths: list[str]
    """The known paths that the question matched."""
    steps: list[Step]
    commits: Sequence[Commit] = ()
    note: str = ""
    """Why the answer is about a whole file, although a line was asked for, or why a commit has none."""


class FileIndex(Struct, frozen=True):
    repo: str | None
    """The code repo that it was made in. A path is one of that repo, unless the question names another."""
    subjects: dict[int, Subject]
    """Numbered in the order of an answer."""
    trails: dict[int, list[tuple[int, int, str]]]
    """For a record that has to do with code, the number, the distance and the reason of each of its leads."""
    named: dict[str, list[Mention]]
    committed: dict[str, list[Mention]]
    """The records that a path's commits belong to."""
    latest: dict[str, list[tuple[int, str | None]]]
    """A path's last commits, each as its place in `commits` and its repo."""
    commits: dict[int, Commit]
    """Numbered from the oldest."""

    def about(self, asked: str, repo: str | None = None) -> Answer:
        """A record that is reached twice keeps its most direct reason."""
        ours = (None, repo := repo or self.repo)

        def latest(path: str) -> list[int]:
            return [number for number, name in self.latest.get(path, ()) if not repo or name in ours]

        known = {path for path, said in self.named.items() if not repo or any(m.repo in ours for m in said)}
        paths = matching(asked, known.union(filter(latest, self.latest)))
        recent = sorted(paths, key=lambda path: -max(latest(path), default=-1))[:FILES_WITH_COMMITS]
        found = [(mention, path) for path in paths for mention in self.named.get(path, ())]
        found += [(mention, path) for path in recent for mention in self.committed.get(path, ())]
        nearest: dict[int, tuple[Mention, str]] = {}
        for mention, path in sorted(found, key=lambda pair: pair[0].distance):
            if not repo or mention.repo in ours:
                nearest.setdefault(mention.number, (mention, path))
        leads = [
            (mention.distance + distance, number, sentence(reason, f"{mention.verb} {path}"), path)
            for start, (mention, path) in sorted(nearest.items())
            for number, distance, reason in self.trails[start]
        ]
        steps: dict[int, Step] = {}
        for distance, number, reason, path in sorted(leads, key=lambda lead: lead[0]):
            if number not in steps:
                it = self.subjects[number]
                steps[number] = Step(it.card, reason, INFERRED if distance else it.group, it.quotes(clues_of(path)))
        in_order = sorted(steps, key=lambda number: (steps[number].group == INFERRED, number))
        last = sorted({number for path in paths for number in latest(path)}, reverse=True)[:MOST_COMMITS]
        return Answer(paths, [steps[number] for number in in_order], [self.commits[number] for number in last])


def clues_of(path: str) -> list[list[str]]:
    """A passage about a file has its base name, or else the words of that name."""
    name = _plain(path).rpartition("/")[2]
    return [[name], CLUE.findall(name.partition(".")[0])]


def sentence(reason: str, ending: str) -> str:
    """`ending` says what the first record of a trail has to do with the question, as "cites src/a.py" does."""
    return f"{reason} {ending}" if reason else ending[0].upper() + ending[1:]


def names(path: str) -> list[str]:
    """The folders and the base name of a path, as they are compared."""
    return [name for name in _plain(path).split("/") if name not in ("", ".", "..")]


def matching(path: str, known: Iterable[str]) -> list[str]:
    """The known paths at or under the one asked for, or else further down. A name alone matches at every depth."""
    text = _plain(path)
    asked = names(text)
    haystacks = {path: f"/{'/'.join(names(path))}/" for path in known if asked and asked[-1] in _plain(path)}
    # Where the repo starts in an absolute path is not known, so each of its tails is tried.
    tails = [f"/{'/'.join(asked[start:])}/" for start in range(len(asked))][: None if ABSOLUTE.match(text) else 1]
    for tail in tails if "/" in text else ():
        if found := [path for path, haystack in haystacks.items() if haystack.startswith(tail)]:
            return sorted(found)
    return sorted(path for path, haystack in haystacks.items() if tails[0] in haystack)


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower().replace("\\", "/")
