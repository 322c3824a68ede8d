"""A recap's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from oxflow_brain.queries.commits.messages import without_addresses
from oxflow_brain.queries.commits.rewrites import final_blobs, log_line
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.settings import Settings
from oxflow_brain.writing import frontmatter
from oxflow_hooks.capture.outcomes import Outcome
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.recap.git_work import GitWork
from oxflow_hooks.capture.recap.prose import Prose
from oxflow_hooks.capture.recap.touched_files import Touched

_BOX = re.compile(r"^\[[ xX]\] ")
_NEEDS_BACKTICKS = re.compile(r"(?:^|[/ ])_|[*,;<\[\\&#]|^[-+>=~]")


def render(
    settings: Settings,
    chat: Outcome,
    facts: Facts,
    touched: Touched,
    prose: Prose,
    summarised_by: str,
    scrub: Callable[[str], str],
) -> str:
    cost = facts.meter.cost()
    fields = {
        "title": prose.title or None,
        "author": chat.author,
        "agent": facts.agent.name,
        "session_id": chat.session_id,
        "started": facts.started,
        "repo": this_repo(settings),
        "branch": "",
        "branches": list(facts.branches) if len(facts.branches) > 1 else None,
        "story": touched.story or (prose.story if prose.story in touched.stories else None),
        "pr_number": touched.pr_number,
        **_commit_fields(touched.git, scrub),
        "memory_entries": chat.entries or None,
        "duration_min": round(facts.minutes, 1),
        "cost_usd": None if cost is None else round(cost, 4),
        **facts.meter.tokens(),
        "summarised_by": summarised_by,
    }
    sections = {
        "TL;DR": prose.tldr,
        "Decisions": _bullets(prose.decisions),
        "Key steps": _bullets(prose.key_steps),
        "Files touched": ", ".join(_path(path) for path in map(scrub, touched.files) if "REDACTED:quoted" not in path),
        "Follow-ups": _bullets([*_boxes("x", prose.closed), *_boxes(" ", prose.follow_ups)]),
        "Knowledge delta": _bullets(map(_path, touched.knowledge)),
    }
    body = "\n\n".join(f"# {title}\n\n{scrub(text) or 'none'}" for title, text in sections.items())
    # `compose` leaves out what is unknown, but every recap has a branch, if only a null one.
    return frontmatter.set_field(frontmatter.compose(fields, body), "branch", facts.branch(settings.code.trunks))


def _commit_fields(git: GitWork, scrub: Callable[[str], str]) -> dict[str, list[str] | None]:
    """`commit_log` shows the commits where the code is not at hand. With `blobs`, it finds them once rewritten."""
    return {
        "commits": [entry.hash for entry in git.commits] or None,
        "commit_log": [log_line(entry, without_addresses(scrub(entry.subject))) for entry in git.commits] or None,
        "blobs": (final_blobs(git.changes) if git.commits else []) or None,
    }


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _boxes(mark: str, tasks: Iterable[str]) -> list[str]:
    return [f"[{mark}] {_BOX.sub('', task)}" for task in tasks]


def _path(path: str) -> str:
    path = " ".join(path.replace("`", "'").split())
    return f"`{path}`" if _NEEDS_BACKTICKS.search(path) else path
