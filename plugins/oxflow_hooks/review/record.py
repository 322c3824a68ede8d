"""Writes a review record, or brings one up to date and keeps what people have added to it.

The reviewer's proposals become proposed decisions, once for each title however often a pull request is reviewed.
"""

from __future__ import annotations

import datetime as dt
import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.brain import Brain
from oxflow_brain.markdown.document import flatten
from oxflow_brain.model import Kind, Record, Relation
from oxflow_brain.queries.branch_context import is_on_branch
from oxflow_brain.queries.commits.messages import Authors
from oxflow_brain.reading.branches import commits_named, short_name
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.reading.frontmatter import read_frontmatter
from oxflow_brain.records.people import People
from oxflow_brain.support.git import log
from oxflow_brain.writing import frontmatter
from oxflow_brain.writing.patching import patch
from oxflow_brain.writing.records import git_setting, handle_for, new_decision, review_path, template
from oxflow_brain.writing.reviews import id_of_review
from oxflow_hooks.privacy.words import words
from oxflow_hooks.review.report import Proposal, PullRequest, Report, prose
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing.merging import revise

# A later run, perhaps on another machine, tells our lines from people's by these digests.
_DIGESTS = "generated_lines"
_TICKED = re.compile(r"^- \[[xX]\]")


@dataclass(frozen=True)
class Written:
    """Paths are from the docs root."""

    id: str
    review: str
    decisions: list[str]
    """Every decision that this pull request's reviews have proposed."""
    changed_decisions: list[str]
    unknown_decisions: list[str]
    """What the reviewer claimed to validate, though there is no such decision."""


def author_of(brain: Brain, branch: str, base: str | None) -> str:
    """Whose work a branch is: who wrote most of its recaps, else most of its commits, else whoever runs this."""
    settings, repo = brain.settings, this_repo(brain.settings)
    recaps = (r for r in brain.of_kind(Kind.SESSION) if is_on_branch(r, short_name(branch), repo, settings))
    authors = Counter(author for recap in recaps for author in recap.authors)
    trunks = commits_named(settings, base) if base else commits_named(settings, "origin/HEAD", *settings.code.trunks)
    if not authors and trunks and (tips := commits_named(settings, branch)):
        commits = log(settings.repo, "--no-merges", tips[0], "--not", *trunks)
        people = Authors(commits, People(settings.aliases, brain.of_kind(Kind.DEV)), str)
        own = git_setting(settings, "user.email")
        authors.update(
            filter(None, (state.handle(settings) if c.email == own else people.of(c).handle for c in commits))
        )
    return handle_for(settings, authors.most_common(1)[0][0]) if authors else state.handle(settings)


def write(brain: Brain, pull: PullRequest, report: Report, reviewer: str, gaps: Sequence[str] = ()) -> Written:
    """`gaps` are sentences on what the reviewer was not shown."""
    now = dt.datetime.now().astimezone()
    branch = short_name(pull.branch)
    story = brain.resolver.branch(branch)
    title = report.title or (story.title if story else branch.rpartition("/")[2].replace("-", " "))
    id_, repo = id_of_review(brain, pull.number, branch), this_repo(brain.settings)
    known = brain.records.get(f"{Kind.REVIEW}/{id_}")
    path = brain.root / known.source if known and known.source else review_path(brain.settings, id_, title)
    earlier = proposed_earlier(brain, pull)
    named = {claim: _named_decisions(brain, claim) for claim in report.decisions_validated}
    # A decision that was proposed from this pull request's code cannot count as validated by the same code.
    validated = dict.fromkeys(decision for found in named.values() for decision in found if decision not in earlier)
    changed = _propose(brain, pull, report.proposed_decisions, now.date())
    decisions = list(dict.fromkeys([*(decision.source for decision in earlier if decision.source), *changed]))
    sections = {
        "TL;DR": "\n\n".join([prose(report.tldr) or "The reviewer gave no summary.", *gaps]),
        "Concerns": _list(report.concerns),
        "Decisions validated": _list(_link(decision, brain.root, path) for decision in validated),
        "Follow-ups": _list(re.sub(r"\A(?!\[[ xX]\] )", "[ ] ", text) for text in report.follow_ups),
        "Knowledge delta": _list(dict.fromkeys([*decisions, *_existing(brain, report.knowledge_delta)])),
    }
    body = "\n\n".join(f"# {heading}\n\n{text}" for heading, text in sections.items()) + "\n"
    first = {"author": pull.author, "title": title}
    latest = {"pr_number": pull.number, "reviewer_agent": reviewer, "branch": branch}
    latest |= {"repo": repo} if repo else {}

    def update(text: str) -> str:
        # A run that finds nothing new keeps the date, and so makes no commit.
        undated = _updated(text, first, latest, body)
        return text if undated == text else _updated(text, first, latest | {"date": now}, body)

    patch(path, update)
    unknown = [claim for claim, found in named.items() if not found]
    return Written(id_, path.relative_to(brain.root).as_posix(), decisions, changed, unknown)


def _updated(text: str, first: dict[str, str], latest: dict[str, object], body: str) -> str:
    """`first` are the fields that only the first run sets."""
    head, edited = frontmatter.split(text)
    ours = str(read_frontmatter(text).fields.get(_DIGESTS) or "").split(".")
    lines = (_TICKED.sub("- [ ]", line) for line in edited.split("\n"))
    blank_form = template("review").split("\n")
    previous = [line for line in lines if line in blank_form or _digest(line) in ours]
    digests = ".".join(dict.fromkeys(_digest(line) for line in body.split("\n") if line not in blank_form))
    missing = {name: value for name, value in first.items() if not frontmatter.has_field(head, name)}
    for name, value in {**missing, **latest, _DIGESTS: digests}.items():
        head = frontmatter.set_field(head, name, value)
    merged = revise("\n".join(previous), edited, body) if edited.strip() else body
    return f"{head.rstrip()}\n\n{merged.strip()}\n"


def _digest(line: str) -> str:
    return hashlib.sha256(line.rstrip().encode(errors="replace")).hexdigest()[:5]


def _named_decisions(brain: Brain, claim: str) -> list[Record]:
    """The decisions that a claim such as "ADR-003: kept", "3" or a path names."""
    bare = claim.strip("`#. ").removeprefix(f"{Kind.DECISION}/")
    decisions = brain.of_kind(Kind.DECISION)
    titled = next((d for d in decisions if d.title.casefold() == bare.casefold()), None)
    found = brain.records.get(f"{Kind.DECISION}/{bare.lstrip('0') or '0'}", titled)
    mentioned = [record for _, _, record in brain.resolver.references(claim, None)]
    cited = [d for d in decisions if d in mentioned or (d.source and Path(d.source).name in claim)]
    return [found] if found else cited


def _existing(brain: Brain, claims: Iterable[str]) -> list[str]:
    """The sources of the records that these lines name."""
    named = (record for claim in claims for _, _, record in brain.resolver.references(claim.replace("`", ""), None))
    return [record.source for record in named if record.source]


def _link(decision: Record, root: Path, review: Path) -> str:
    """A link's label is never auto-linked, so a title that names another decision does not validate that one."""
    label = re.sub(r"[\[\]\\<]", r"\\\g<0>", ": ".join(filter(None, (decision.label, decision.title))))
    return f"[{label}]({quote(Path(os.path.relpath(root / str(decision.source), review.parent)).as_posix())})"


def _list(items: Iterable[str]) -> str:
    return "\n".join("- " + re.sub(r"\n(?=.)", "\n  ", flatten(item)) for item in items) or "none"


def proposed_earlier(brain: Brain, pull: PullRequest) -> list[Record]:
    """A decision also names its pull request itself, in case a run died before it wrote the review."""
    id_, repo = id_of_review(brain, pull.number, pull.branch), this_repo(brain.settings)
    review = brain.records.get(f"{Kind.REVIEW}/{id_}")
    listed = brain.targets(review, Relation.PRODUCED) if review else []

    def names_it(decision: Record) -> bool:
        in_repo = decision.belongs_to(repo) if decision.repo else id_.isdecimal()
        return in_repo and str(decision.meta.get("pr_number")) == str(pull.number)

    return [decision for decision in brain.of_kind(Kind.DECISION) if decision in listed or names_it(decision)]


def _propose(brain: Brain, pull: PullRequest, proposals: Sequence[Proposal], day: dt.date) -> list[str]:
    """Write the proposals whose title no decision has, and return their paths. The model is shown the earlier ones."""
    known = {tuple(words(decision.title)) for decision in brain.of_kind(Kind.DECISION)}
    fresh = {title: proposal for proposal in proposals if (title := tuple(words(proposal.title))) not in known}
    fields = {"repo": this_repo(brain.settings), "pr_number": pull.number}
    paths = (
        new_decision(brain.settings, p.title, author=pull.author, day=day, body=_body(p, pull), fields=fields)
        for p in fresh.values()
    )
    return [path.relative_to(brain.root).as_posix() for path in paths]


def _body(proposal: Proposal, pull: PullRequest) -> str:
    sections = {
        "## Context and Problem Statement": proposal.context,
        "## Decision Outcome": proposal.decision,
        "### Consequences": proposal.consequences,
        "## More Information": f"The review of PR #{pull.number} found this choice in the code, with no record of it. "
        "Accept it, change it or reject it.",
    }
    return "\n\n".join(f"{heading}\n\n{prose(text)}" for heading, text in sections.items() if text)
