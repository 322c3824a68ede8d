"""What every page is made from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.markdown import name_key
from oxflow_brain.model import Record
from oxflow_brain.profiles import publishable
from oxflow_brain.queries.commits import Commits, commits_of
from oxflow_brain.support.groups import grouped
from oxflow_wiki.site import routes
from oxflow_wiki.site.attachments import Attachments
from oxflow_wiki.site.overview import Overview, overview, project_name
from oxflow_wiki.site.repos import WebRepo, code_repos, docs_repo, record_repos


@dataclass(eq=False)
class Site:
    team_brain: Brain
    """Everything that was read. Only a read-out's figures may come from it; pages use `brain`."""
    profile: str = "team"
    title: str | None = None
    url: str | None = None
    """Where the site is published, with a final slash."""
    overrides: Path | None = None
    """A folder whose `oxflow/*.html` replace our templates."""
    ordinary: Mapping[str, str] = field(default_factory=dict)
    """Routes of the pages that the host renders itself, by source path. From a mounted wiki they start with `../`."""
    output_routes: Container[str] = ()
    """The route of everything that the site makes. The renderer sets it."""

    @cached_property
    def brain(self) -> Brain:
        """What the profile publishes. The team also gets a page for each person who is known only by commits."""
        return self.commits.with_people() if self.for_team else publishable(self.team_brain, self.profile)

    @cached_property
    def commits(self) -> Commits:
        """Stakeholders get none: no checkout is read for them, and their brain has no recap."""
        return commits_of(self.team_brain) if self.for_team else Commits(self.brain, {})

    @property
    def for_team(self) -> bool:
        return self.profile == "team"

    @property
    def mount(self) -> str:
        """The wiki's folder in the host's site, with a final slash; empty where the wiki is the whole site."""
        return self.team_brain.settings.mount if self.for_team else ""

    @cached_property
    def name(self) -> str:
        return self.team_brain.settings.site.name or self.title or self.project

    @cached_property
    def project(self) -> str:
        return project_name(self.team_brain)

    @cached_property
    def overview(self) -> Overview:
        return overview(self.brain)

    @cached_property
    def qualifiers(self) -> dict[str, str]:
        """What tells a document from others of the same title, by its key."""
        return _qualifiers(record for kind in having(Trait.NESTED) for record in self.brain.of_kind(kind))

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.team_brain.settings)

    @cached_property
    def docs_repo(self) -> WebRepo | None:
        return docs_repo(self.team_brain.settings) if self.for_team else None

    def on_host(self, path: str) -> str | None:
        """A file's address on the git host, in whichever repo has it."""
        settings = self.team_brain.settings
        repo = self.docs_repo
        if self._record_repos and (settings.home_of(path) != settings.docs_root or not settings.file(path).exists()):
            repo = next((repo for home, repo in self._record_repos.items() if (home / path).exists()), repo)
        return repo.file(path) if repo else None

    @cached_property
    def _record_repos(self) -> dict[Path, WebRepo | None]:
        return record_repos(self.team_brain.settings) if self.for_team else {}

    @cached_property
    def code_repos(self) -> dict[str | None, WebRepo | None]:
        return code_repos(self.team_brain, self.commits.checkouts) if self.for_team else {}

    @property
    def has_several_repos(self) -> bool:
        return len(self.code_repos.keys() - {None}) > 1

    def route(self, record: Record) -> str:
        """A story, an epic or a decision in a one-file log is no whole file, so its page is always ours."""
        ordinary = self.ordinary.get(record.source or "")
        is_ours = ordinary is None or record.section_line or Trait.PLAN in record.kind.spec.traits
        return routes.of(record) if is_ours else ordinary or ""

    def markdown(self, record: Record) -> str:
        """The route of a record's Markdown. A mounted wiki writes nothing beside its host's pages."""
        return routes.markdown(routes.of(record) if self.mount else self.route(record))

    def full_title(self, record: Record) -> str:
        qualifier = self.qualifiers.get(record.key)
        return f"{record.title} · {qualifier}" if qualifier else record.title

    def card(self, record: Record) -> dict[str, object]:
        """What `assets/js/cards.js` needs to draw a record."""
        names = {
            "kind": record.kind,
            "label": record.label,
            "title": self.full_title(record),
            "url": self.route(record),
        }
        return names | {"status": record.status, "date": record.date, "authors": record.authors}

    def has_page(self, route: str) -> bool:
        # Past sprints are taken on trust: listing them would mean replaying the plan's history.
        return route in self.output_routes or route.startswith(routes.SPRINT)


def _qualifiers(records: Iterable[Record]) -> dict[str, str]:
    """What to show after each title that several of these records have, such as "Validation Report", by key."""
    namesakes = grouped((record.title.casefold(), record) for record in records)
    found: dict[str, str] = {}
    for title, group in namesakes.items():
        if len(group) > 1:
            paths = [(record.source or record.id).rpartition(".")[0].split("/") for record in group]
            found |= zip((record.key for record in group), _differences(paths, title), strict=True)
    return found


def _differences(paths: list[list[str]], title: str) -> list[str]:
    """For each path, the last name that no other has in it, and that is not the title; else all that differs."""
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False)))
    uses = Counter(name for path in paths for name in set(path) if name_key(name) != name_key(title))
    return [
        next((name for name in reversed(path) if uses[name] == 1), "/".join(path[shared:] or path[-1:]))
        for path in paths
    ]
