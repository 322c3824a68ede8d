"""The page that says why a source file is as it is, with the tables that its script fetches from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import starmap

from oxflow_brain.model import Kind
from oxflow_brain.queries.commits import How, TiedCommit
from oxflow_brain.queries.files import Subject, names
from oxflow_brain.queries.why.indexing import file_index, in_order, name_of
from oxflow_brain.support.groups import grouped
from oxflow_wiki.pages.related import commit_row
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, Output, Page
from oxflow_wiki.site.shards import dataset, table

_EXAMPLES = 12


def outputs(site: Site) -> Iterator[Output]:
    if site.for_team:
        yield Bundle(f"{routes.FILES}data/", lambda: _files_data(site))
        yield Page(routes.FILES, "Files", "files.html", lambda: _busiest(site))


def _busiest(site: Site) -> dict[str, object]:
    counts = Counter(path for record in site.brain.records.values() for path in (*record.files, *record.cited))
    if not counts:
        counts.update({path: len(found) for path, found in file_index(site.team_brain, site.commits).committed.items()})
    return {"busiest": (+counts).most_common(_EXAMPLES)}


def _files_data(site: Site) -> Iterator[tuple[str, bytes]]:
    """Why each source file is as it is. One page serves every path."""
    index = file_index(site.team_brain, site.commits)
    numbers = {record: number for number, record in enumerate(in_order(site.team_brain.records.values()))}

    def subject_row(number: int, subject: Subject) -> tuple[int, object]:
        shown = site.card(site.brain.records[subject.card.key]) | {"group": subject.group}
        return number, (shown, subject.reasons, subject.remarks)

    def tied_row(number: int, commit: TiedCommit) -> tuple[int, object]:
        shown, url, *_ = commit_row(site, commit)
        ties = [
            (numbers[record], how.value.format(via and name_of(via)), how is How.MENTIONED)
            for record, (how, via) in commit.ties.items()
            if record.kind is not Kind.EPIC or not via
        ]
        facts = {"hash": shown.hash, "subject": shown.subject, "author": shown.handle or shown.author}
        return number, facts | {"date": shown.date, "repo": shown.repo, "url": url, "ties": ties}

    places = [(path, mention.repo) for path, found in index.named.items() for mention in found]
    places += [(path, repo) for path, commits in index.latest.items() for _, repo in commits]
    by_name = grouped((name, place) for place in dict.fromkeys(places) for name in dict.fromkeys(names(place[0])))
    paths = index.named.keys() | index.latest.keys()
    tables = {
        "names": table(by_name.items()),  # For each folder name and base name, its paths with their repos.
        "mentions": table((path, (index.named.get(path, ()), index.latest.get(path, ()))) for path in paths),
        "committed": table(index.committed.items()),
        "trails": table(index.trails.items()),
        "subjects": table(starmap(subject_row, index.subjects.items())),
        "commits": table(starmap(tied_row, enumerate(reversed(site.commits.tied)))),
        "hashes": table((f"{commit.short} {number}", number) for number, commit in index.commits.items()),
    }
    code = {name or "": repo.file("PATH") for name, repo in site.code_repos.items() if repo}
    return dataset(tables, code=code, severalRepos=site.has_several_repos)
