"""A story's or an epic's page, its search filter and its graph all show the same work and decisions."""

import re
from urllib.parse import urljoin

import pytest

from oxflow_brain import load
from oxflow_brain.model import Kind
from oxflow_brain.queries import branch_context
from oxflow_brain.queries.related_work import behind
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.search.ranking import search
from oxflow_brain.queries.why import why
from oxflow_wiki.site import routes
from support import EXAMPLE, build, write
from support.browser import hosted
from support.site import recap

KINDS = ("session", "review", "decision")
# The graph follows a link to itself without loading the page again, which saves most of this test's time.
FOLLOW_LINK = """href => {
    const canvas = document.querySelector(".ox-canvas");
    canvas.replaceChildren(Object.assign(document.createElement("a"), { href }));
    canvas.firstChild.click();
}"""
UNTIDY = {
    "planning-artifacts/epics.md": """
        ## Epic 1: Import

        All of it follows ADR-1.

        ### Story 1.1: Read files

        As ADR-2 says, in `src/read.py`.

        ### Story 1.10: Nothing yet

        ## Epic 2: Export

        ### Story 2.1: Write files
        """,
    "implementation-artifacts/7-1-alone.md": "# Story 7.1: Alone\n\nStatus: done\n\n## File List\n\n- src/alone.py\n",
    **{f"decisions/000{n}-d.md": f"---\nstatus: accepted\n---\n# Choice {n}\n" for n in (1, 2, 4, 5, 6, 7, 8)},
    "decisions/0003-d.md": "---\nstatus: rejected\nstory: 2.1\n---\n# Choice 3\n",
    "status/sessions/2026-01-01-two-ada.md": recap(
        branch="spike", tldr="Stories 1.1 and 2.1, unlike ADR-7.", delta="ADR-4"
    ),
    "status/sessions/2026-01-02-branch-ada.md": recap(branch="feat/7-1-alone", delta="ADR-8"),
    "status/sessions/2026-01-03-epic-ada.md": recap(branch="main", epic=2),
    "status/reviews/9-names-no-story.md": """
        ---
        branch: spike
        ---
        # Concerns

        - Slow.

        # Decisions validated

        - ADR-5

        # Knowledge delta

        ADR-6
        """,
    "status/reviews/10-on-the-trunk.md": "---\nbranch: main\n---\n# Decisions validated\n\n- ADR-7\n",
}
SPIKE = {"session/2026-01-01-two-ada", "review/9", "decision/4", "decision/5", "decision/6"}


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    return load(write(tmp_path_factory.mktemp("untidy"), UNTIDY))


@pytest.fixture(params=["example", "untidy"])
def wiki(request, tmp_path):
    if request.param == "example":
        yield load(EXAMPLE), request.getfixturevalue("example_url")
    else:
        brain = request.getfixturevalue("untidy")
        with hosted(build(brain.root, tmp_path / "site")) as url:
            yield brain, url


def keys(records):
    return {record.key for record in records}


def drawn(page, address):
    """The recaps, reviews and decisions that the graph draws at an address, with every column grown to its end."""
    page.evaluate(FOLLOW_LINK, address)
    page.locator(".ox-diagram").wait_for()
    nodes, more = page.locator(".ox-node"), page.locator(".ox-diagram button")
    while more.count():
        shown = nodes.count()
        more.first.click()
        nodes.nth(shown).wait_for()
    return {key for key in nodes.evaluate_all("all => all.map(node => node.dataset.key)") if key.startswith(KINDS)}


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("story/1.1", SPIKE | {"decision/2"}),
        ("story/1.10", set()),
        ("epic/1", SPIKE | {"decision/1", "decision/2"}),
        ("story/2.1", SPIKE | {"decision/3"}),
        ("epic/2", SPIKE | {"decision/3", "session/2026-01-03-epic-ada"}),
        ("story/7.1", {"session/2026-01-02-branch-ada", "decision/8"}),
    ],
)
def test_what_is_behind_a_story_or_an_epic(untidy, key, expected):
    assert keys(behind(untidy, untidy.records[key])) == expected


def test_why_and_the_branch_context_reach_what_is_behind_a_story(untidy):
    reasons = {step.record.key: step.reason for step in why(untidy, "src/alone.py").steps}
    assert reasons["decision/8"] == "Behind Story 7.1, which lists src/alone.py"
    parts = branch_context.of_branch(untidy, "feat/1-1-more", changed=()).parts
    assert keys(parts[branch_context.Part.IN_FORCE]) == {"decision/2", "decision/4", "decision/5", "decision/6"}
    assert keys(parts[branch_context.Part.CONCERNS]) == {"review/9"}


def test_the_page_the_filter_and_the_graph_agree(wiki, page):
    brain, url = wiki
    index, by_address = records_index(brain), {url + routes.of(record): record for record in brain.records.values()}
    page.goto(f"{url}graph/")
    page.locator(".ox-diagram").first.wait_for()
    for item in (*brain.of_kind(Kind.EPIC), *brain.of_kind(Kind.STORY)):
        address = url + routes.of(item)
        html = page.request.get(address).text()
        rows = re.findall(r'class="ox-row-title">.*?href="([^"]+)"', html)
        on_page = keys(by_address[urljoin(address, href)] for href in rows)
        assert on_page == keys(behind(brain, item))
        found = search(index, f"{item.kind}:{item.id} kind:recap kind:review kind:decision").hits
        assert keys(brain.records[hit.entry.record.key] for hit in found) == on_page
        graph_link = re.search(r'class="ox-source".*?href="([^"]+)">Graph<', html, re.S)[1]
        assert drawn(page, urljoin(address, graph_link)) == on_page
        if item.kind is Kind.EPIC:
            assert drawn(page, f"{url}graph/?epic={item.id}&with=session,review") == on_page
