"""What needs mending. `attention/` has the work that waits for someone, and `health/` what `check` finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_brain.queries.attention import STALE_AFTER, STALLED_AFTER, waiting
from oxflow_wiki.pages.sprint import sprints_of
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Output, Page

_MOST_ROWS = 200
_GROUPS = {
    "unowned": ("Needs an owner", "These belonged to someone who has left the team."),
    "blocked": ("Blocked stories", ""),
    "stalled": ("Stalled stories", f"In progress, with no recap for {STALLED_AFTER.days} days."),
    "concerns": ("Open concerns", "Tick one in its review to close it."),
    "decisions": ("Proposed decisions", ""),
    "follow-ups": ("Follow-ups", "A later recap closes one that it did, or you can tick it in its file."),
    "stale": ("Stale follow-ups", f"These are over {STALE_AFTER.days} days old, so chats are no longer told of them."),
}


def outputs(site: Site) -> Iterator[Output]:
    if site.for_team:
        yield Page(routes.ATTENTION, "Needs attention", "attention.html", partial(_attention, site), wide=True)
        yield Page(routes.HEALTH, "Health", "health.html", partial(_health, site))


def _attention(site: Site) -> dict[str, Any]:
    sprints = sprints_of(site)
    found = {key: rows for key, rows in waiting(site.brain, sprints).items() if rows}
    return {
        "today": sprints.timeline.latest if sprints.current else None,
        "groups": [(key, *_GROUPS[key], rows[:_MOST_ROWS], len(rows[_MOST_ROWS:])) for key, rows in found.items()],
        "people": sorted({owner for rows in found.values() for row in rows[:_MOST_ROWS] for owner in row.owners}),
    }


def _health(site: Site) -> dict[str, Any]:
    groups: dict[Code, list[Finding]] = {code: [] for code in Code}
    for finding in site.brain.findings:
        groups[finding.code].append(finding)
    return {
        "groups": {code: findings for code, findings in groups.items() if findings},
        "counts": Counter(finding.severity.value for finding in site.brain.findings),
    }
