"""Works out which records have to do with each source file, and what each of them has to say."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.kinds import FILES_TOUCHED
from oxflow_brain.markdown import name_key, shorten
from oxflow_brain.markdown.sentences import sentence_around
from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.cards import card_of
from oxflow_brain.queries.commits import Commits, How, TiedCommit
from oxflow_brain.queries.files import MOST_COMMITS, FileIndex, Mention, Quote, Subject
from oxflow_brain.queries.why.trails import Trails
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.records.passages import Sort, passages_of
from oxflow_brain.support.remotes import SHORT

GROUPS = {Kind.DECISION: "Decisions in force"} | dict.fromkeys((Kind.SESSION, Kind.STORY, Kind.REVIEW), "History")
_VERBS = {Kind.SESSION: "touched", Kind.STORY: "lists"}
_FILE_LISTS = {name_key(name) for name in (*FILES_TOUCHED, "File List")}
_LONGEST_QUOTE = 400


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
    subjects = {number: subject_of(records[number]) for number in listed}
    return FileIndex(this_repo(brain.settings), subjects, trails, named, committed, latest, shown)


def in_order(records: Iterable[Record]) -> list[Record]:
    """Decisions, then recaps, stories and reviews, then the rest. In each group the newest comes first."""
    newest = sorted(records, key=lambda record: (time_order(record), record.key), reverse=True)
    return sorted(newest, key=lambda record: (record.kind is not Kind.DECISION, record.kind not in GROUPS))


def subject_of(record: Record) -> Subject:
    reasons, remarks = [], []
    base_names = dict.fromkeys(map(posixpath.basename, (*record.files, *record.cited)))
    for passage in passages_of(record):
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
