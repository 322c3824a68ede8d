"""Why a source file, a line or a commit is as it is: the records that name it, and those linked to them."""

from __future__ import annotations

import os.path
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.commits import Commit, Commits, How, Tie, TiedCommit, commits_of, may_be_named
from oxflow_brain.queries.why.paths import Mention, Question, matching, mentions, names, through_commits, with_renames
from oxflow_brain.queries.why.trails import Trails, name_of, sentence
from oxflow_brain.reading.code_log import LineVersion, is_shallow, line_history, tracked_files
from oxflow_brain.reading.code_repos import Checkout, this_repo
from oxflow_brain.support.git import GitError
from oxflow_brain.support.remotes import SHORT, hash_in

INFERRED = "Inferred"
FILES_WITH_COMMITS, COMMITS_PER_FILE = 30, 5
"""Of a folder, only so many files have their commits consulted; and of each file, so many are listed."""

_GROUPS = {Kind.DECISION: "Decisions in force"} | dict.fromkeys((Kind.SESSION, Kind.STORY, Kind.REVIEW), "History")
_FROM_A_COMMIT = (Kind.SESSION, Kind.STORY, Kind.REVIEW, Kind.DECISION, Kind.EPIC)
_MOST_CANDIDATES = 10


class Step(NamedTuple):
    record: Record
    reason: str
    """Such as "Recorded by PR #42, which cites src/a.py"."""
    group: str
    """The heading that it stands under."""


class Answer(NamedTuple):
    paths: list[str]
    """The known paths that the question matched."""
    steps: list[Step]
    commits: Sequence[Commit] = ()
    note: str = ""
    """Why the answer is about a whole file, although a line was asked for, or why a commit has none."""


def why(brain: Brain, question: Question | str) -> Answer:
    """What is known about `PATH`, `PATH:LINE` or `COMMIT`. In a code repo, a path is one of that repo."""
    commits = commits_of(brain)
    path, line, repo = Question.parse(question) if isinstance(question, str) else question
    if (hash_ := hash_in(path)) and (found := commits.find(hash_)):
        steps = (step for commit in found for step in _behind(brain, commits, commit, None, "Behind the commit"))
        return Answer([], _once(steps), [commits.show(commit) for commit in found])
    if hash_ and "://" in path:
        lack = "Fetch it first" if commits.checkouts else "The code is not at hand (see `code.path`)"
        return Answer([], [], note=f"Commit {hash_[:SHORT]} is not known here. {lack}.")
    repo = repo or this_repo(brain.settings)
    return _of_line(brain, commits, path, line, repo) if line else _of_path(brain, commits, path, repo)


def group(record: Record) -> str:
    """The heading of a record that names the file itself."""
    return _GROUPS.get(record.kind, "Notes")


def in_order(records: Iterable[Record]) -> list[Record]:
    """Decisions, then recaps, stories and reviews, then the rest. In each group the newest comes first."""
    newest = sorted(records, key=lambda record: (time_order(record), record.key), reverse=True)
    return sorted(newest, key=lambda record: (record.kind is not Kind.DECISION, record.kind not in _GROUPS))


def _of_path(brain: Brain, commits: Commits, asked: str, repo: str | None) -> Answer:
    """A record that is reached twice keeps its most direct reason."""

    def is_ours(name: str | None) -> bool:
        return repo is None or name in (None, repo)

    said = with_renames(mentions(brain), commits)
    named = {path: ours for path, all_ in said.items() if (ours := [m for m in all_ if is_ours(m.repo)])}
    changed = {path for path, all_ in commits.by_path.items() if any(is_ours(c.repo.name) for c in all_)}
    paths = matching(asked, named.keys() | changed)
    consulted = {path: commits.by_path.get(path, ()) for path in paths[:FILES_WITH_COMMITS]}
    found = [(mention, path) for path in paths for mention in named.get(path, ())]
    found += [(m, path) for path, own in consulted.items() for m in through_commits(own) if is_ours(m.repo)]
    nearest: dict[Record, tuple[Mention, str]] = {}
    for mention, path in sorted(found, key=lambda pair: pair[0].distance):
        nearest.setdefault(mention.record, (mention, path))
    trails = Trails(brain)
    leads = [(lead, *nearest[record]) for record in in_order(nearest) for lead in trails.of(record)]
    steps: dict[Record, Step] = {}
    for lead, mention, path in sorted(leads, key=lambda row: row[0].distance + row[1].distance):
        heading = INFERRED if lead.distance + mention.distance else group(lead.record)
        steps.setdefault(lead.record, Step(lead.record, sentence(lead, f"{mention.verb} {path}"), heading))
    listed = {commits.show(c): None for own in consulted.values() for c in own[:COMMITS_PER_FILE]}
    latest = sorted((c for c in listed if is_ours(c.repo)), key=lambda commit: str(commit.date), reverse=True)
    return Answer(paths, sorted(map(steps.__getitem__, in_order(steps)), key=lambda s: s.group == INFERRED), latest)


def _of_line(brain: Brain, commits: Commits, asked: str, line: int, repo: str | None) -> Answer:
    """The records of the commit that wrote a line, then those of its earlier versions, then the file's decisions."""
    of_file = _of_path(brain, commits, asked, repo)
    places = _in_checkouts([c for c in commits.checkouts if repo in (None, c.name)], asked, of_file.paths)
    if len(places) > 1:
        return of_file._replace(note=_which_one(places, line))
    if not places:
        lack = "no checkout has that file" if commits.checkouts else "the code is not at hand (see `code.path`)"
        return of_file._replace(note=f"This is about the whole file, since {lack}.")
    checkout, path = places[0]
    try:
        versions = line_history(checkout.path, path, line)
    except GitError as error:
        cause = str(error).rpartition("fatal: ")[2]
        return of_file._replace(note=f"This is about the whole file, since git cannot trace the line: {cause}.")
    found = [(commit, v) for v in versions for commit in commits.find(v.commit) if commit.repo.checkout == checkout]
    steps = [
        step
        for commit, version in found
        for step in _behind(brain, commits, commit, version, _title(version, versions))
    ]
    shown = [commits.show(commit) for commit, _ in found]
    former = (_of_path(brain, commits, f"./{old}", repo) for old in {v.path for v in versions} if old != path)
    about = [step for answer in (of_file, *former) for step in answer.steps]
    if steps:
        ruling = (s._replace(group="About the whole file") for s in about if s.group == _GROUPS[Kind.DECISION])
        return Answer([path], _once([*steps, *ruling]), shown)
    unknown = "is not committed yet" + ", or is older than this shallow clone" * is_shallow(checkout.path)
    note = f"This is about the whole file, since line {line} {'leads to no record' if versions else unknown}."
    return Answer([path], sorted(_once(about), key=lambda step: step.group == INFERRED), shown, note)


def _title(version: LineVersion, versions: Sequence[LineVersion]) -> str:
    return "Behind the line" if version == versions[0] else "Behind its earlier versions"


def _in_checkouts(checkouts: Sequence[Checkout], asked: str, known: Sequence[str]) -> list[tuple[Checkout, str]]:
    """The files that may be meant: at the path as it was given or at an end of it, or else all that end as it does."""
    parts = [part for part in asked.replace("\\", "/").split("/") if names(part)]
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    is_absolute = asked.startswith(("/", "http")) or asked[1:2] == ":"
    for path in tails if is_absolute else tails[:1]:
        if found := [(checkout, path) for checkout in checkouts if os.path.isfile(checkout.path / path)]:
            above = names(asked)[: -len(names(path))]  # An absolute path or a link says which repo it is in.
            return [place for place in found if place[0].name in above] or found
    return [
        (checkout, path)
        for checkout in checkouts
        for path in matching(asked, {*known, *tracked_files(checkout.path)})
        if names(path)[-1] == names(asked)[-1] and (path in known or may_be_named(path))
        if os.path.isfile(checkout.path / path)
    ]


def _which_one(places: Sequence[tuple[Checkout, str]], line: int) -> str:
    several_repos = len({checkout for checkout, _ in places}) > 1
    questions = [f"repo:{checkout.name} " * several_repos + f"{path}:{line}" for checkout, path in places]
    rest = [f"and {more} more"] if (more := len(questions) - _MOST_CANDIDATES) > 0 else []
    opening = f"{len(places)} files match, so this is about them as a whole. For the line, ask for one of:"
    return "\n  ".join([opening, *questions[:_MOST_CANDIDATES], *rest])


def _behind(brain: Brain, commits: Commits, commit: TiedCommit, version: LineVersion | None, title: str) -> list[Step]:
    """A commit's recaps, stories, reviews and decisions in that order, and of each kind the most direct first."""
    ties, trails, named = dict(commit.ties), Trails(brain), f"commit {commit.entry.hash[:SHORT]}"
    if not any(record.kind is Kind.SESSION for record in ties) and (merge := commits.merge_of(commit)):
        ties |= {recap: Tie(How.MERGED) for recap, tie in merge.ties.items() if tie.how is How.MERGED}
    # Of the chats in one squashed commit, those that never touched the file did not write its line.
    recaps = [record for record in ties if record.kind is Kind.SESSION]
    writers = [recap for recap in recaps if version and version.path in recap.files] or recaps
    bystanders = set(recaps) - set(writers)
    ranks = {how: rank for rank, how in enumerate(How)}
    leads = []
    for record, (how, via) in ties.items():
        if (via or record) in bystanders or (record.kind is Kind.EPIC and via and _has_a_story(ties)):
            continue
        reason = f"{how.value.format(via and name_of(via))} {named}"
        leads.append((0, ranks[how], record, reason))
        further = [lead for lead in trails.of(record) if lead.distance and how is not How.MENTIONED]
        # A review's other stories are those of other commits.
        further = [lead for lead in further if lead.record.kind is not Kind.STORY or not _has_a_story(ties)]
        leads += [(lead.distance, ranks[how], lead.record, sentence(lead, f"has {named}")) for lead in further]
    leads.sort(key=lambda lead: (_FROM_A_COMMIT.index(lead[2].kind), *lead[:2]))
    return [Step(record, reason, title) for _, _, record, reason in leads]


def _has_a_story(records: Iterable[Record]) -> bool:
    return any(record.kind is Kind.STORY for record in records)


def _once(steps: Iterable[Step]) -> list[Step]:
    first: dict[Record, Step] = {}
    for step in steps:
        first.setdefault(step.record, step)
    return list(first.values())
