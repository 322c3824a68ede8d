"""Works out the `Leads` from a brain and its code's commits."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.commits import Commits, TiedCommit, may_be_named
from oxflow_brain.queries.recall import Leads
from oxflow_brain.queries.related_work import smaller_decisions
from oxflow_brain.queries.search.index import Entry, Index, Ref, Table
from oxflow_brain.reading.code_repos import this_repo

_RETIRED = (Status.REJECTED, Status.DEPRECATED, Status.SUPERSEDED)
_FADE_IN_FILE, _FADE_IN_REPO = 0.7, 0.9
"""What a commit counts for, against the next that cites a decision."""
_NAMED = 0.25
"""Against a commit that cites a decision. Its text also names files in passing."""
_MOST_PER_PATH = 200

_Found = Iterator[tuple[str, Ref, float, str]]
"""A path, and a lead from it."""


def leads_of(brain: Brain, index: Index, commits: Commits) -> Leads:
    repo = this_repo(brain.settings)
    outdated = earlier_rounds(brain)
    entries = {ref: entry for ref, entry in index.entries.items() if entry.record.key not in outdated}
    quotable = {ref for ref, entry in entries.items() if _is_quotable(entry)}
    decisions = {entry.record.key: ref for ref, entry in entries.items() if entry.record.kind == Kind.DECISION}
    weights: dict[str, Counter[tuple[Ref, str]]] = defaultdict(Counter)
    in_use: dict[Ref, float] = defaultdict(float)
    from_records = (
        found
        for ref, entry in entries.items()
        if (record := brain.records.get(entry.record.key)) and record.belongs_to(repo)
        for found in _from_record(brain, record, ref, entry, decisions)
    )
    for path, ref, weight, how in (*from_records, *_from_commits(brain, commits, repo, decisions, in_use)):
        if (ref in quotable or ref in index.replaced) and path.isprintable():
            weights[path][ref, how] += weight  # type: ignore[assignment]
    paths, most = sorted(weights), max(in_use.values(), default=1)
    rows = (weights[path].most_common(_MOST_PER_PATH) for path in paths)
    table = Table(paths, ["\n".join(f"{ref} {weight:.3g} {how}" for (ref, how), weight in row) for row in rows])
    fallen = {it.passage.text: decisions[it.fell_with.key] for it in smaller_decisions(brain) if it.fell_with}
    return Leads(table, quotable, {ref: weight / most for ref, weight in in_use.items()}, fallen)


def earlier_rounds(brain: Brain) -> set[str]:
    """The keys of the reviews that a later one of the same pull request has replaced."""
    reviews = sorted(brain.of_kind(Kind.REVIEW), key=lambda review: (time_order(review)[:3], review.source or ""))
    latest = {(review.repo, review.meta.get("pr_number") or review.id): review.key for review in reviews}
    return {review.key for review in reviews}.difference(latest.values())


def _is_quotable(entry: Entry) -> bool:
    if entry.record.kind == Kind.DECISION:
        return entry.record.status not in _RETIRED
    if entry.anchor:  # The dated entries of a knowledge page are its history.
        return entry.record.id.startswith("memory/") and not entry.record.id.startswith("memory/handoff")
    is_work = entry.record.kind in (Kind.SESSION, Kind.REVIEW)
    return is_work and any(part.sort in ("choice", "concern") and not part.done for part in entry.parts)


def _from_record(brain: Brain, record: Record, ref: Ref, entry: Entry, decisions: dict[str, Ref]) -> _Found:
    is_work = record.kind in (Kind.SESSION, Kind.REVIEW)
    exact = record.files if record.kind is Kind.SESSION else ()
    if record.kind is Kind.REVIEW:
        exact = tuple({path: 0 for recap in brain.targets(record, Relation.REVIEWS) for path in recap.files})
    named = [path for path in (*record.files, *record.cited) if path not in exact]
    named = [path for path in named if path in entry.text] if entry.anchor else named
    # A name alone may be in any folder. A folder at the top, such as `src/`, says nothing of one file in it.
    for path in (path.rstrip("/") for path in named if path.find("/") < len(path) - 1):
        yield f"*/{path}", ref, _share(len(named)) * (_NAMED if record.kind is Kind.DECISION else 1), "names"
    yield from ((path, ref, _share(len(exact)), "touched") for path in exact)
    for relation in (Relation.PRODUCED, Relation.VALIDATES) if is_work else ():
        for decision in brain.targets(record, relation, Kind.DECISION):
            yield from ((path, decisions[decision.key], _share(len(exact)), "recorded") for path in exact)


def _from_commits(
    brain: Brain, commits: Commits, repo: str | None, decisions: dict[str, Ref], in_use: dict[Ref, float]
) -> _Found:
    """Adds to `in_use` on its way."""
    later: Counter[str] = Counter()
    for age, (commit, cited) in enumerate(_citing(brain, commits, repo)):
        files, each = commit.repo.changes.get(commit.entry.hash, ()), len(cited) ** -0.5
        names = {name for path in files for name in (path, *commit.repo.later_names(path, commit.entry.committed))}
        for ref in map(decisions.__getitem__, cited):
            in_use[ref] += each * _FADE_IN_REPO ** min(age, 200)
            for path in filter(may_be_named, names):
                yield path, ref, each * _share(len(files)) * _FADE_IN_FILE ** min(later[path], 20), "commit"
        later.update(names)


def _citing(brain: Brain, commits: Commits, repo: str | None) -> Iterator[tuple[TiedCommit, set[str]]]:
    """The commits that cite a decision or, where docs and code are one repo, add one. The latest come first."""
    added = defaultdict(set)
    for decision in brain.of_kind(Kind.DECISION):
        if decision.source and not decision.section_line and (versions := brain.history.changes(decision.source)):
            added[versions[-1].commit].add(decision.key)
    is_one_repo = brain.root.is_relative_to(brain.settings.repo)
    adding = [commit for hash_ in added for commit in commits.find(hash_)] if is_one_repo else []
    ours = {commit.entry.hash: commit for commit in (*commits.tied, *adding) if repo in (None, commit.repo.name)}
    for hash_, commit in sorted(ours.items(), key=lambda item: -item[1].entry.authored):
        if cited := {record.key for record in commit.ties if record.kind is Kind.DECISION} | added[hash_]:
            yield commit, cited


def _share(files: int) -> float:
    """Work on many files says less about each."""
    return float(max(files, 1) ** -0.25)
