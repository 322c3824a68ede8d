"""Works out which records have to do with each source file, what lies behind them, and what each has to say."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from oxflow_brain.brain import Brain, successors, time_order
from oxflow_brain.kinds import FILES_TOUCHED
from oxflow_brain.markdown import name_key, shorten
from oxflow_brain.markdown.sentences import sentence_around
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.cards import card_of
from oxflow_brain.queries.commits import Commits, How, TiedCommit
from oxflow_brain.queries.files import MOST_COMMITS, FileIndex, Mention, Quote, Subject
from oxflow_brain.queries.related_work import behind, plan_items, smaller_decisions
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.records.passages import Sort, passages_of
from oxflow_brain.support.remotes import SHORT

GROUPS = {Kind.DECISION: "Decisions in force"} | dict.fromkeys((Kind.SESSION, Kind.STORY, Kind.REVIEW), "History")
_VERBS = {Kind.SESSION: "touched", Kind.STORY: "lists"}
_FILE_LISTS = {name_key(name) for name in (*FILES_TOUCHED, "File List")}
_LONGEST_QUOTE = 400

_REASONS = {
    Relation.PRODUCED: "Recorded by",
    Relation.VALIDATES: "Validated by",
    Relation.MENTIONS: "Cited by",
}


@lru_cache(maxsize=1)
def file_index(brain: Brain, commits: Commits) -> FileIndex:
    records = in_order(brain.records.values())
    numbers = {record: number for number, record in enumerate(records)}
    places = {commit: place for place, commit in enumerate(reversed(commits.tied))}
    named = _with_renames(_mentions(brain, numbers), commits, records)
    committed = {path: _through_commits(own, numbers) for path, own in commits.by_path.items()}
    latest = {path: [(places[c], c.repo.name) for c in own[:MOST_COMMITS]] for path, own in commits.by_path.items()}
    starts = {records[mention.number] for found in named.values() for mention in found}
    starts.update(record for commit in commits.tied for record in commit.ties)
    follow = Trails(brain).of
    trails = {numbers[r]: [(numbers[lead.record], lead.distance, lead.reason) for lead in follow(r)] for r in starts}
    listed = {number for trail in trails.values() for number, _, _ in trail}
    shown = {place: commits.show(commit) for commit, place in places.items()}
    fallen = {it.passage.text for it in smaller_decisions(brain) if it.fell_with}
    subjects = {number: subject_of(records[number], fallen) for number in listed}
    return FileIndex(this_repo(brain.settings), subjects, trails, named, committed, latest, shown)


def in_order(records: Iterable[Record]) -> list[Record]:
    """Decisions, then recaps, stories and reviews, then the rest. In each group the newest comes first."""
    newest = sorted(records, key=lambda record: (time_order(record), record.key), reverse=True)
    return sorted(newest, key=lambda record: (record.kind is not Kind.DECISION, record.kind not in GROUPS))


def subject_of(record: Record, fallen: Container[str] = ()) -> Subject:
    """`fallen` has the texts of the smaller decisions that no longer say why a file is as it is."""
    reasons, remarks = [], []
    base_names = dict.fromkeys(map(posixpath.basename, (*record.files, *record.cited)))
    for passage in (each for each in passages_of(record) if each.text not in fallen):
        anchor, text = passage.anchor, passage.text
        if passage.sort in (Sort.CHOICE, Sort.OUTCOME):
            reasons.append(Quote(anchor, shorten(text, _LONGEST_QUOTE)))
        elif name_key(passage.heading) not in _FILE_LISTS:
            for name in filter(text.__contains__, filter(None, base_names)):
                start = text.rfind("\n", 0, at := text.index(name)) + 1
                said = sentence_around(text[start:].partition("\n")[0], at - start, at - start + len(name))
                if passage.sort is Sort.MEMORY:
                    remarks.append(Quote(anchor, shorten(f"{passage.heading}: {text}", _LONGEST_QUOTE)))
                elif " " in said:  # A path alone says nothing.
                    remarks.append(Quote(anchor, "Done: " * bool(passage.done) + said))
    summary = [Quote("", record.summary)] if record.summary else []
    return Subject(card_of(record), GROUPS.get(record.kind, "Notes"), reasons or summary, list(dict.fromkeys(remarks)))


def _mentions(brain: Brain, numbers: Mapping[Record, int]) -> dict[str, list[Mention]]:
    """What the records say, by path. A cited `reporter.ts` also counts for the one longer path that ends so."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for record in brain.records.values():
        for paths, verb in ((record.files, _VERBS.get(record.kind, "cites")), (record.cited, "cites")):
            mention = Mention(numbers[record], 0, verb, record.repo)
            for path in paths:
                found[path].append(mention)
    longer = defaultdict(list)
    for path in found:
        parts = path.split("/")
        for start in range(1, len(parts)):
            longer["/".join(parts[start:])].append(path)
    for short, full in longer.items():
        # A path that a chat touched starts at the root, so it is short for no other.
        if short in found and len(full) == 1 and not any(m.verb == _VERBS[Kind.SESSION] for m in found[short]):
            direct = (mention for mention in found[short] if not mention.distance)
            found[full[0]] += [Mention(m.number, 1, f"{m.verb} {short}, short for", m.repo) for m in direct]
    return dict(found)


def _with_renames(named: dict[str, list[Mention]], commits: Commits, records: list[Record]) -> dict[str, list[Mention]]:
    """Adds what the records say of a file to each name that it was given later."""
    found = dict(named)
    for old in filter(commits.was_renamed, named):
        for mention in named[old]:
            verb = f"{mention.verb} {old}, later renamed to"
            for new, repo in commits.later_names(old, records[mention.number]):
                found[new] = [*found.get(new, ()), Mention(mention.number, mention.distance, verb, repo)]
    return found


def _through_commits(commits: Iterable[TiedCommit], numbers: Mapping[Record, int]) -> list[Mention]:
    """The records that a path's commits belong to, each by its first commit here. Their epics say too little."""
    found: dict[Record, Mention] = {}
    for commit in commits:
        for record, tie in commit.ties.items():
            if record not in found and record.kind is not Kind.EPIC and tie.how is not How.MENTIONED:
                verb = f"has commit {commit.entry.hash[:SHORT]}, which changed"
                found[record] = Mention(numbers[record], 1, verb, commit.repo.name)
    return list(found.values())


class Lead(NamedTuple):
    """A record that helps to explain a path. The lower its `distance`, the more direct the evidence."""

    record: Record
    distance: int
    reason: str
    """The start of a sentence, such as "Recorded by PR #42, which". Empty for the record that the trail starts at."""


class Trails:
    """Follows the links from a record to the stories, reviews and decisions in force behind it."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._in_force = set(brain.decisions_in_force())

    def of(self, record: Record) -> list[Lead]:
        """The record itself, and the stories, reviews and decisions in force behind it."""
        origin = f"{name_of(record)}, which"
        leads = [Lead(record, 0, "")]
        if record.kind in (Kind.SESSION, Kind.STORY, Kind.REVIEW):
            leads += self._decisions(record, 1, origin)
            leads += [Lead(story, 1, f"Worked on in {origin}") for story in plan_items(self._brain, record, Kind.STORY)]
        if record.kind is Kind.STORY:
            decisions = sorted(behind(self._brain, record, Kind.DECISION), key=time_order)
            cited = {lead.record for lead in leads}
            leads += [Lead(decision, 3, f"Behind {origin}") for decision in decisions if decision not in cited]
        for link in self._brain.incoming(record):
            if link.relation is Relation.REVIEWS:
                review = self._brain.records[link.source]
                leads.append(Lead(review, 1, f"Reviews the branch of {origin}"))
                leads += self._decisions(review, 2, f"{name_of(review)}, on the branch of {origin}")
        return [current for lead in leads for current in self._current(lead)]

    def _decisions(self, record: Record, distance: int, origin: str) -> list[Lead]:
        targets = [(link.relation, self._brain.records[link.target]) for link in self._brain.outgoing(record)]
        # A mere mention is the weakest evidence, so it counts as a step further away.
        return [
            Lead(target, distance + (relation is Relation.MENTIONS), f"{reason} {origin}")
            for relation, target in targets
            if target.kind is Kind.DECISION and (reason := _REASONS.get(relation))
        ]

    def _current(self, lead: Lead) -> list[Lead]:
        """A lead to a decision that is no longer in force goes on to those that replaced it."""
        if lead.record.kind is not Kind.DECISION or lead.record in self._in_force:
            return [lead]
        line = successors(self._brain, lead.record)
        rest = f" was {lead.reason[0].lower()}{lead.reason[1:]}" if lead.reason else ""
        reason = f"Replaces {name_of(lead.record)}, which{rest}"
        return [Lead(decision, lead.distance + 1, reason) for decision in line if decision in self._in_force]


def name_of(record: Record) -> str:
    return record.label or (f"the recap “{record.title}”" if record.kind is Kind.SESSION else f"“{record.title}”")
