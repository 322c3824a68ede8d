"""Scans every file of a stakeholder build. Whatever must stay inside holds the word "zebra"."""

import gzip
import json
import re

import pytest

from support import EXAMPLE, build, commit

RECAP = "status/sessions/2026-03-10-zebra-slug-zebraauthor.md"
DECISION = f"""
    ---
    status: accepted
    date: 2026-03-10
    deciders: [zebraauthor]
    cost: zebra
    ---
    # Use ltree

    Measured in [Zebra recap title](../{RECAP}) and [a benchmark][bench], by [our lead](../team/devs/zebraauthor.md).
    See also {RECAP}, `{RECAP}`, 2026-03-10-zebra-slug-zebraauthor, [[Zebra recap title]],
    <a href="../{RECAP}">this</a>, [the chat](../status/sessions/html/zebra-id.html),
    <https://github.com/team/docs/blob/main/{RECAP}>, ![a shot](../status/sessions/zebra.svg), PR #7 and
    [the review](../status/reviews/7-zebra.md). <!-- zebra -->

    It serves Story 1.1 and follows [the first decision](0001-first.md). ![Tree](tree.svg)

    [bench]: ../{RECAP}
"""
STORY = f"""
    ---
    status: blocked
    blocked_reason: zebra
    assignee: zebraauthor
    branch: feat/zebra
    ---
    # Story 1.1: Nest sections

    As a zebra, I want ADR-001 followed.

    ## Acceptance Criteria

    1. Sections nest, as [shown]({RECAP}).

    ## Dev Agent Record

    ### File List

    - zebra/tree.py
"""
FIELDS = "author: zebraauthor\nbranch: chore/zebra\n"
FILES = {
    RECAP: f"---\n{FIELDS}title: Zebra recap title\nsession_id: zebra-id\ncost_usd: 77.31\n---\n"
    "# TL;DR\nZebra work on Epic 1 and ADR-002.\n"
    "# Files touched\nzebra/a.py\n# Knowledge delta\ndecisions/0002-ltree.md\n",
    "status/sessions/html/zebra-id.html": "<p>Zebra chat</p>",
    "status/sessions/zebra.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
    "status/reviews/7-zebra.md": f"---\n{FIELDS}pr_number: 7\n---\n"
    "# Concerns\n- Zebra\n# Decisions validated\nADR-002 zebra\n",
    "status/daily/2026-03-10.md": "# Zebra day\n",
    "team/devs/zebraauthor.md": "# Zebra Person\n",
    "knowledge/zebra.md": "# Zebra knowledge of ADR-002\n",
    "docs/zebra.md": "# Zebra doc\n",
    "README.md": "# Shop\n\nZebra notes.\n",
    "decisions/0001-first.md": "# First\n",
    "decisions/0002-ltree.md": DECISION,
    "decisions/tree.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
    "epics.md": "## Epic 1: Estimates\n\nBuilders price a job.\n\n### Story 1.1: Nest\n\nZebra story text.\n",
    "1-1-nest.md": STORY,
}
OWN_SITE = {
    "mkdocs.yml": "site_name: Shop\ntheme: material\nplugins: [oxflow]\nnav: [Zebra page: zebra.md]\n",
    "docs/zebra.txt": "Zebra attachment",
}


def texts(site):
    for path in sorted(site.rglob("*")):
        if path.is_file():
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            yield str(path.relative_to(site)), data.decode(errors="replace")


@pytest.fixture(scope="module", params=[{}, OWN_SITE], ids=["no mkdocs.yml", "own pages and nav"])
def site(request, tmp_path_factory):
    root = commit(tmp_path_factory.mktemp("docs"), FILES | request.param, date="2026-03-10")
    return build(root, tmp_path_factory.mktemp("out") / "site", "--profile", "stakeholder")


def test_no_file_holds_anything_from_a_recap_review_chat_or_profile(site):
    found = ((name, re.search(r".{0,60}(?:zebra|77\.31).{0,30}", f"{name} {text}", re.I)) for name, text in texts(site))
    assert {name: match[0] for name, match in found if match} == {}


def test_only_the_plan_and_decisions_are_registered_and_none_has_a_source(site):
    records = json.loads((site / "registry.json").read_text())["records"]
    assert {r["key"] for r in records} == {"epic/1", "story/1.1", "decision/1", "decision/2"}
    assert {(r["source"], r["branch"], len(r["authors"]), len(r["meta"])) for r in records} == {(None, None, 0, 0)}


def test_what_is_allowed_is_there(site):
    pages = dict(texts(site))
    assert pages["story/1.1/index.html"].count("Sections nest, as shown") == 1
    assert "Builders price a job" in pages["epic/1/index.html"]
    assert all(part in pages["decision/002/index.html"] for part in ("story/1.1/", "decision/001/", "tree.svg"))
    assert "1 blocked" in pages["sprint/index.html"]
    assert "Open concerns" not in pages["sprint/index.html"]


def test_the_examples_site_links_to_no_internal_page_and_names_no_recap(tmp_path):
    site = build(EXAMPLE, tmp_path / "site", "--profile", "stakeholder")
    internal = [path.stem for path in (EXAMPLE / "status/sessions").rglob("*.*") if path.stem != "INDEX"]
    pattern = re.compile("|".join([r'href="[./]*(?:sessions?|reviews?|devs?|chat|health|files)/', *internal]))
    assert {name: match[0] for name, text in texts(site) if (match := pattern.search(text))} == {}
