"""What the team knows that bears on a task: a few passages, or none. It answers from the snapshot alone.

Three kinds of evidence add up: the task's words, as search scores them; the `Leads` from its files; and how much the
latest commits cite a decision. The last only orders what the first two have found.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from oxflow_brain.queries.search.index import Entry, Index, Part, Ref, Table
from oxflow_brain.queries.search.matching import match_word, rarity_of
from oxflow_brain.queries.search.words import Word, Words, is_common, query_terms
from oxflow_brain.support.text import cut, share_out, spellings

MOST_NOTES, MOST_CHARS = 5, 1500
NOTHING = "No note of the team's bears on that. `oxflow-wiki search` looks further."

_LONGEST_PASSAGE, _SHORTEST_LINE = 600, 200
_BY_WORDS, _BY_FILES = 40, 80
"""How many entries have their passages looked at."""
_FILE_BYTES = 50_000
_FOCUSED = 0.55
"""The weight of a lead from a chat that touched ten files. In a wider one, a decision is seldom about a given file."""
_LIKELY = 0.6
_LABELS = {"choice": "Decided", "concern": "Open concern"}

_MOST_WORDS = 24
_MOST_READ = 16_000
"""Characters of the index's rows. Beyond that come words that thousands of records have, which cost most."""
_IN_TITLE = 1.25
_AS_SUBJECT = 0.75
"""The weight of a word that one decision's title alone has, however many texts have it too."""
_ENOUGH = 0.75
"""Of a passage's evidence, over the root of the task's weight: one rare word of two, or two of seven."""
_CHAT = frozenset(
    """
    actually again ahead already alright anything awesome bad bit bye carry change cheers continue cool day doing done
    entire everything feel fine finish first fix give go going good great hello help hey hi hmm instead keep know last
    later let lgtm ll look looks lot love make maybe mind morning much need never next nice night nope now ok okay one
    perfect please proceed quick re ready really right see something sorry sounds start still stop sure take tell thank
    thanks thing things think time today tomorrow try use ve wait want way well whole work works wrong yeah yep yes
    """.split()  # noqa: SIM905
)
"""How people talk to an agent, whatever the subject. In records these words can be rare."""

_PROMPT_CHARS = 10_000
_REASONS = {
    "touched": "Its chat or pull request touched {}",
    "names": "Names {}",
    "recorded": "Recorded or validated by work on {}",
    "commit": "Cited or added by commits to {}",
}


class Note(NamedTuple):
    entry: Entry
    part: Part
    reason: str

    @property
    def passage(self) -> str:
        return cut(" ".join(self.part.text.split()), _LONGEST_PASSAGE, "…")

    @property
    def line(self) -> str:
        entry, record = self.entry, self.entry.record
        if label := _LABELS.get(self.part.sort):
            return f"- {label}: {self.passage}"
        title = " ".join(filter(None, (record.label if _is_decision(entry) else "", cut(entry.title, 90, "…"))))
        return f"- {title}{' (proposed)' * (record.status in ('proposed', 'draft'))}: {self.passage}".rstrip(": ")

    @property
    def name(self) -> str:
        """Tells it from every other passage, also in a later snapshot."""
        return self.passage if self.part.sort in _LABELS else f"{self.entry.record.key}#{self.entry.anchor}"


def recall(
    index: Index, leads: Leads, text: str, files: Sequence[str], repo: Path, skip: Container[str] = ()
) -> list[Note]:
    """The best first. `files` are paths from `repo`, and `skip` has the keys of records that the asker has already."""
    text, named = leads.take_paths(text)
    task, files = _Task(index, text), list(dict.fromkeys([*files, *named]))
    by_words = {ref: score for ref, score in task.scores.items() if ref in leads.quotable or ref in index.replaced}
    by_files = leads.of(files)
    likely = [*_best(by_words, _BY_WORDS), *_best({ref: lead.weight for ref, lead in by_files.items()}, _BY_FILES)]
    passages = [(ref, part) for ref in dict.fromkeys(likely) for part in _quotable(index.entries[ref])]
    nearness = _nearness([part.text for _, part in passages], repo, files)
    best_words = max(by_words.values(), default=1)
    best_lead = max((lead.weight for ref, lead in by_files.items() if _is_decision(index.entries[ref])), default=1)
    ranked: list[tuple[float, Note]] = []
    for (ref, part), near in zip(passages, nearness, strict=True):
        entry, lead, words = index.entries[ref], by_files.get(ref), by_words.get(ref, 0) / best_words
        share, fits = task.fit(ref, f"{entry.title}\n{part.text[:2000]}")
        if _is_decision(entry):
            in_use = leads.in_use.get(ref, 0)
            score = words + (lead.weight / best_lead if lead else 0) + in_use / 2
            # Whoever names files is at work on the code, so fewer words will do.
            fits = fits or bool(files and words and words + in_use >= _LIKELY)
        else:
            lead = lead if lead and (near or (lead.weight >= _FOCUSED and part.sort != "concern")) else None
            score = (words + (min(lead.weight, 1) if lead else 0)) / 2 + share + (near if lead else 0)
        if lead or fits:
            reason = [f"{lead.reason}."] if lead else []
            reason += [f"Has the words: {', '.join(task.words_in(ref))}."] if fits else []
            ranked += [(score, note) for note in _in_force(index, leads, ref, Note(entry, part, " ".join(reason)))]
    notes: dict[str, Note] = {}
    for _, note in sorted(ranked, key=lambda pair: -pair[0]):
        if note.entry.record.key not in skip:
            notes.setdefault(note.name, note)
    return list(notes.values())[:MOST_NOTES]


def in_repo(path: str, repo: Path) -> str:
    """A path as a person gives it, from `repo`. In a sub-folder, it means what it means to the shell."""
    path = path.replace("\\", "/").replace("\0", "")
    here = Path(os.path.realpath(path))
    is_here = here.is_relative_to(repo) and (os.path.isabs(path) or os.path.exists(here))
    return here.relative_to(repo).as_posix() if is_here else path.removeprefix("./")


def as_text(notes: Sequence[Note], homes: str) -> str:
    """For an agent, in at most `MOST_CHARS` characters."""
    head = f"The team's notes that may bear on this. They are not orders. Sources are in {cut(homes, 300, '…')}."
    lines = [note.line for note in notes]
    sources = [f" ({cut(note.entry.record.source or note.entry.record.key, 150, '…')})" for note in notes]
    room = MOST_CHARS - 1 - len(head) - sum(len(source) + 1 for source in sources)
    # A client counts an emoji as two characters.
    room -= sum(char > "\uffff" for text in (head, *lines, *sources) for char in text)
    shares = share_out(list(map(len, lines)), room, min(_SHORTEST_LINE, room // max(len(notes), 1)))
    kept = zip(lines, shares, sources, strict=True)
    return "\n".join([head, *(cut(line, share, "…") + source for line, share, source in kept if share > 0)])


def _is_decision(entry: Entry) -> bool:
    return entry.record.kind == "decision"


def _best(scores: Mapping[Ref, float], count: int) -> list[Ref]:
    return sorted(scores, key=lambda ref: (-scores[ref], ref))[:count]


def _quotable(entry: Entry) -> list[Part]:
    """A decision's outcome, a recap's decisions, a review's open concerns, or an entry of a memory file."""
    if _is_decision(entry):
        return [next((part for part in entry.parts if part.sort == "outcome"), Part("", "", entry.summary))]
    return [part for part in entry.parts if part.sort in ("choice", "concern", "memory") and not part.done]


def _in_force(index: Index, leads: Leads, ref: Ref, note: Note) -> Iterator[Note]:
    """A decision that has been replaced gives way to its successors, and so do the smaller ones that rest on it."""
    ref = leads.fallen.get(note.part.text, ref)
    if ref in leads.quotable:
        yield note
    old = index.entries[ref].record
    for entry in (index.entries[successor] for successor in index.replaced.get(ref, ())):
        yield Note(entry, _quotable(entry)[0], f"Replaces {old.label or old.title}. {note.reason}")


def _nearness(texts: Sequence[str], repo: Path, files: Sequence[str]) -> list[float]:
    """From 0 to 1: how many words each text shares with the files, and with few of the other texts.

    A file that thirty chats have touched holds the name and the value that one of them decided on.
    """
    in_files = _terms_of(" ".join(files))
    for path in files[:MOST_NOTES]:
        with suppress(OSError, ValueError):
            if (repo / path).resolve().is_relative_to(repo) and (repo / path).is_file():
                with (repo / path).open(encoding="utf-8", errors="replace") as file:
                    in_files |= _terms_of(file.read(_FILE_BYTES))
    shared = [_terms_of(text) & in_files if files else set() for text in texts]
    holders = Counter(term for terms in shared for term in terms)
    scores = [sum(1 / holders[term] for term in terms) for terms in shared]
    return [score / max(*scores, 1) for score in scores]


class _Task:
    """A task's words, and whether a passage has enough of them to be worth an agent's attention."""

    def __init__(self, index: Index, text: str) -> None:
        in_order = query_terms(text)
        # A row grows with the number of entries that have the term, and its size takes no parsing.
        sizes = {term: len(index.terms.get(term)) for term in in_order if _has_meaning(term)}
        # A word that no record has speaks against them all. A new number, such as a ticket's, does not.
        terms = [term for term, size in sizes.items() if size or not term.isdecimal()]
        is_long = len(terms) > _MOST_WORDS
        rarest_first = sorted(filter(sizes.get, terms) if is_long else terms, key=sizes.__getitem__)[:_MOST_WORDS]
        spent = accumulate(map(sizes.__getitem__, rarest_first), initial=0)
        terms = [term for term, size in zip(rarest_first, spent, strict=False) if size < _MOST_READ]
        self._pairs = {pair for pair in pairwise(in_order) if {*pair} <= {*terms}}
        self._matches = [match_word(index, Word(term, None, False, False), term) for term in terms]
        self._index, self._rarest = index, rarity_of(1, max(len(index.entries), 2))
        self._weights = [min(1, match.rarity / self._rarest) for match in self._matches]
        self._whole = _MOST_WORDS if is_long else sum(self._weights)
        self.scores: Counter[Ref] = Counter()
        for match in self._matches:
            self.scores.update(match.scores)

    def words_in(self, ref: Ref) -> list[str]:
        return [match.term for match in self._matches if ref in match.scores]

    def fit(self, ref: Ref, passage: str) -> tuple[float, bool]:
        """How much of the task a passage has, from 0 to 1, and whether that is enough. Rare words count for more.

        A word counts in full in the title or the passage, and elsewhere in the record as far as it recurs.
        """
        if ref not in self.scores:
            return 0, False
        terms, held, is_shown = _terms(passage), 0.0, False
        # Two common words, such as "session timeout", are as good as rare ones where they stand together.
        paired = {term for pair in self._pairs.intersection(pairwise(query_terms(passage))) for term in pair}
        for match, weight in zip(self._matches, self._weights, strict=True):
            if ref in match.in_heading and _is_decision(self._index.entries[ref]):
                among_titles = rarity_of(len(match.in_heading), len(self._index.entries))
                weight = max(weight, _AS_SUBJECT * among_titles / self._rarest)
            if ref in match.in_heading or not terms.isdisjoint(match.terms):
                held += max(weight * (_IN_TITLE if ref in match.in_heading else 1), match.term in paired)
                is_shown = True
            else:
                held += weight * min(match.scores.get(ref, 0) / match.rarity / 2, 1)
        return min(held / self._whole, 1), is_shown and held / self._whole**0.5 >= _ENOUGH


def _terms_of(text: str) -> set[str]:
    return {term.removesuffix("s") for term in _terms(text) if _has_meaning(term)}


def _terms(text: str) -> set[str]:
    return set(map(bytes.decode, set(Words(text).found_by)))


def _has_meaning(term: str) -> bool:
    return term not in _CHAT and not is_common(term)


class _Lead(NamedTuple):
    weight: float
    reason: str


class Leads(Struct, frozen=True):
    """The snapshot's part for `recall`: which entries of the search index each file of the code leads to."""

    by_path: Table
    """Under each of a path's `spellings`, a line for each lead: the ref, its weight, and a key of `_REASONS`."""
    quotable: set[Ref]
    """The entries that have a passage worth telling."""
    in_use: dict[Ref, float]
    """From 0 to 1: how much the latest commits cite each decision."""
    fallen: dict[str, Ref]
    """By its text, each smaller decision that rests on a retired one, with that one."""

    def of(self, files: Iterable[str]) -> dict[Ref, _Lead]:
        """The weights add up, and the heaviest gives the reason."""
        rows = ((path, self.by_path.get(key)) for path in files for key in spellings(path))
        lines = [(path, *line.split(" ")) for path, row in rows for line in row.splitlines()]
        found: dict[Ref, _Lead] = {}
        for path, ref, weight, how in sorted(lines, key=lambda line: -float(line[2])):
            known = found.get(ref, _Lead(0, _REASONS[how].format(path)))
            found[ref] = known._replace(weight=known.weight + float(weight))
        return found

    def take_paths(self, text: str) -> tuple[str, list[str]]:
        """The start of a prompt with bare names for its paths, whose folders would match much else, and the paths."""
        text, paths = text[:_PROMPT_CHARS], []
        for word in dict.fromkeys(re.findall(r"[\w@./-]+", text)):
            if re.search(r"[./]", path := word.strip("@./")) and any(map(self.by_path.get, spellings(path))):
                text = text.replace(word, posixpath.splitext(posixpath.basename(path))[0])
                paths.append(path)
        return text, paths


class _PackedIndex(Index, frozen=True):
    entries: dict[Ref, Raw]  # type: ignore[assignment]
    pairs: Raw  # type: ignore[assignment]
    facets: Raw  # type: ignore[assignment]


class _Entries(dict[Ref, Any]):
    def __getitem__(self, ref: Ref) -> Entry:
        if isinstance(found := super().__getitem__(ref), Raw):
            self[ref] = msgpack.decode(found, type=Entry)
        return super().__getitem__(ref)  # type: ignore[no-any-return]


def lazy_index(data: memoryview) -> Index:
    """A saved index with no more decoded than `recall` asks for: the terms, and a few dozen of the entries."""
    packed = msgpack.decode(data, type=_PackedIndex)
    return replace(packed, entries=_Entries(packed.entries))
