"""The page that shows what `check` finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from oxflow_brain.findings import Code, Finding
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Output, Page


def outputs(site: Site) -> Iterator[Output]:
    if site.for_team:
        yield Page(routes.HEALTH, "Health", "health.html", partial(_health, site))


def _health(site: Site) -> dict[str, Any]:
    groups: dict[Code, list[Finding]] = {code: [] for code in Code}
    for finding in site.brain.findings:
        groups[finding.code].append(finding)
    return {
        "groups": {code: findings for code, findings in groups.items() if findings},
        "counts": Counter(finding.severity.value for finding in site.brain.findings),
    }
