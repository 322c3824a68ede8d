"""Why a source file, a line or a commit is as it is: the records that name it, and those linked to them."""

from __future__ import annotations

import os.path
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Relation
from oxflow_brain.queries.commits import Commits, How, Tie, TiedCommit, commits_of, may_be_named
from oxflow_brain.queries.files import CLUE, INFERRED, Answer, Question, Step, clues_of, matching, names, sentence
from oxflow_brain.queries.search.words import Words
from oxflow_brain.queries.why.indexing import GROUPS, Trails, file_index, name_of, subject_of
from oxflow_brain.reading.code_log import LineVersion, is_shallow, line_history, tracked_files
from oxflow_brain.reading.code_repos import Checkout
from oxflow_brain.support.git import GitError
from oxflow_brain.support.remotes import SHORT, hash_in

_FROM_A_COMMIT = (Kind.SESSION, Kind.STORY, Kind.REVIEW, Kind.DECISION, Kind.EPIC)
_MOST_CANDIDATES = 10


def why(brain: Brain, question: Question | str) -> Answer:
    """What is known about `PATH`, `PATH:LINE` or `COMMIT`. In a code repo, a path is one of that repo."""
    commits = commits_of(brain)
    path, line, repo = Question.parse(question) if isinstance(question, str) else question
    if (hash_ := hash_in(path)) and (found := commits.find(hash_)):
        steps = (step for commit in found for step in _behind(brain, commits, commit, None, "Behind the commit", []))
        return Answer([], _once(steps), [commits.show(commit) for commit in found])
    if hash_ and "://" in path:
        lack = "Fetch it first" if commits.checkouts else "The code is not at hand (see `code.path`)"
        return Answer([], [], note=f"Commit {hash_[:SHORT]} is not known here. {lack}.")
    index = file_index(brain, commits)
    return _of_line(brain, commits, path, line, repo or index.repo) if line else index.about(path, repo)


def _of_line(brain: Brain, commits: Commits, asked: str, line: int, repo: str | None) -> Answer:
    """The records of the commit that wrote a line, then those of its earlier versions, then the file's decisions."""
    index = file_index(brain, commits)
    of_file = index.about(asked, repo)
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
    clues = [_words_of_line(checkout.path / path, line), *clues_of(path)]
    steps = []
    for commit, version in found:
        title = "Behind the line" if version == versions[0] else "Behind its earlier versions"
        steps += _behind(brain, commits, commit, version, title, clues)
    shown = [commits.show(commit) for commit, _ in found]
    former = (index.about(f"./{old}", repo) for old in {v.path for v in versions} if old != path)
    about = [step for answer in (of_file, *former) for step in answer.steps]
    if steps:
        ruling = (s._replace(group="About the whole file") for s in about if s.group == GROUPS[Kind.DECISION])
        return Answer([path], _once([*steps, *ruling]), shown)
    unknown = "is not committed yet" + ", or is older than this shallow clone" * is_shallow(checkout.path)
    note = f"This is about the whole file, since line {line} {'leads to no record' if versions else unknown}."
    return Answer([path], sorted(_once(about), key=lambda step: step.group == INFERRED), shown, note)


def _words_of_line(file: Path, line: int) -> list[str]:
    """They pick the passage to show: `RETRY_TIMEOUT = 30` picks the choice that speaks of the timeout."""
    with file.open(encoding="utf-8", errors="replace") as lines:
        text = next(islice(lines, line - 1, None), "")[:1000]
    return [term for term in set(map(bytes.decode, Words(text).found_by)) if CLUE.fullmatch(term)]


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


def _behind(
    brain: Brain,
    commits: Commits,
    commit: TiedCommit,
    version: LineVersion | None,
    title: str,
    clues: Sequence[Sequence[str]],
) -> list[Step]:
    """A commit's recaps, stories, reviews and decisions in that order, and of each kind the most direct first."""
    ties, trails, named = dict(commit.ties), Trails(brain), f"commit {commit.entry.hash[:SHORT]}"
    if not any(record.kind is Kind.SESSION for record in ties) and (merge := commits.merge_of(commit)):
        ties |= {recap: Tie(How.MERGED) for recap, tie in merge.ties.items() if tie.how is How.MERGED}
    # Of the chats in one squashed commit, those that never touched the file did not write its line.
    recaps = [record for record in ties if record.kind is Kind.SESSION]
    writers = [recap for recap in recaps if version and version.path in recap.files] or recaps
    bystanders = set(recaps) - set(writers)
    # A tie names only the first recap that leads to a story. Where the writers name none, it is the pull request's.
    has_own_story = any(brain.targets(recap, Relation.WORKED_ON, Kind.STORY) for recap in writers)
    ties = {
        record: tie
        for record, tie in ties.items()
        if (tie.via or record) not in bystanders or (record.kind is Kind.STORY and not has_own_story)
    }
    has_story = any(record.kind is Kind.STORY for record in ties)
    ranks = {how: rank for rank, how in enumerate(How)}
    leads = []
    for record, (how, via) in ties.items():
        if record.kind is Kind.EPIC and via and (has_story or has_own_story):
            continue
        reason = f"{how.value.format(via and name_of(via))} {named}"
        leads.append((0, ranks[how], record, reason))
        further = [lead for lead in trails.of(record) if lead.distance and how is not How.MENTIONED]
        # A review's other stories are those of other commits, and so are a recap's where the commit names its own.
        takes_stories = not has_story and (record in writers or not has_own_story)
        further = [lead for lead in further if lead.record.kind is not Kind.STORY or takes_stories]
        leads += [(lead.distance, ranks[how], lead.record, sentence(lead.reason, f"has {named}")) for lead in further]
    leads.sort(key=lambda lead: (_FROM_A_COMMIT.index(lead[2].kind), *lead[:2]))
    subjects = ((subject_of(record), reason) for _, _, record, reason in leads)
    return [Step(it.card, reason, title, it.quotes(clues)) for it, reason in subjects]


def _once(steps: Iterable[Step]) -> list[Step]:
    first: dict[str, Step] = {}
    for step in steps:
        first.setdefault(step.record.key, step)
    return list(first.values())
