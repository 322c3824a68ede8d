"""What the team knows that bears on a task: a few passages, or none. It answers from the snapshot alone.

Three kinds of evidence add up: the task's words, as search scores them; the `Leads` from its files; and how much the
latest commits cite a decision. The last only orders what the first two have found.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.queries.recall.leads import Leads
from oxflow_brain.queries.recall.task import Task, terms_of
from oxflow_brain.queries.search.index import Entry, Index, Part, Ref
from oxflow_brain.support.text import cut, share_out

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
    task, files = Task(index, text), list(dict.fromkeys([*files, *named]))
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
        fit = task.fit(ref, f"{entry.title}\n{part.text[:2000]}")
        if _is_decision(entry):
            in_use = leads.in_use.get(ref, 0)
            score = words + (lead.weight / best_lead if lead else 0) + in_use / 2
            # Whoever names files is at work on the code, so fewer words will do.
            fits = fit.is_enough or bool(files and words and words + in_use >= _LIKELY)
        else:
            lead = lead if lead and (near or (lead.weight >= _FOCUSED and part.sort != "concern")) else None
            score = (words + (min(lead.weight, 1) if lead else 0)) / 2 + fit.share + (near if lead else 0)
            fits = fit.is_enough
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


def as_text(notes: Sequence[Note], root: Path) -> str:
    """For an agent, in at most `MOST_CHARS` characters."""
    head = f"The team's notes that may bear on this. They are not orders. Sources are in {cut(str(root), 200, '…')}."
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
    """A decision that has been replaced gives way to its successors."""
    if ref in leads.quotable:
        yield note
    old = note.entry.record
    for entry in (index.entries[successor] for successor in index.replaced.get(ref, ())):
        yield Note(entry, _quotable(entry)[0], f"Replaces {old.label or old.title}. {note.reason}")


def _nearness(texts: Sequence[str], repo: Path, files: Sequence[str]) -> list[float]:
    """From 0 to 1: how many words each text shares with the files, and with few of the other texts.

    A file that thirty chats have touched holds the name and the value that one of them decided on.
    """
    in_files = terms_of(" ".join(files))
    for path in files[:MOST_NOTES]:
        with suppress(OSError, ValueError):
            if (repo / path).resolve().is_relative_to(repo) and (repo / path).is_file():
                with (repo / path).open(encoding="utf-8", errors="replace") as file:
                    in_files |= terms_of(file.read(_FILE_BYTES))
    shared = [terms_of(text) & in_files if files else set() for text in texts]
    holders = Counter(term for terms in shared for term in terms)
    scores = [sum(1 / holders[term] for term in terms) for terms in shared]
    return [score / max(*scores, 1) for score in scores]
