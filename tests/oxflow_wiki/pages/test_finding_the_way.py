"""The home page, the folders, the tags, and what leads from one page to the next."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from oxflow_wiki.adapter.navigation import sections
from support import build, tool, write
from support.browser import hosted
from support.site import Html, Wiki, recap

REPORTS = {f"docs/qa/story-{n}/validation.md": "# Validation Report\n" for n in (2, 10)}
PRD = "# Quotes PRD\n\nAuthor: Ada\n\n## Executive Summary\n\nPricing is slow.\n\nQuotes prices building work.\n"
EPICS = "## Epic 1: Price\n\n### Story 1.1: Add lines\n\n### Story 1.2: Total\n\n### Story 1.10: Round\n"


def test_without_a_readme_the_prd_says_what_the_product_is(tmp_path):
    files = {"plan/prd.md": PRD, "plan/prd-validation-report.md": "# Report\n", "docs/architecture/index.md": "# A\n"}
    home = Html(Wiki(tmp_path, files)[""])
    assert "Quotes prices building work." in home.text
    assert home.links["The requirements (PRD)"] == "./doc/plan/prd/"
    assert home.links["The architecture"] == "./doc/docs/architecture/index/"


@pytest.mark.parametrize(
    ("files", "lede"),
    [
        ({"prd.md": "# Quotes\n\n## Goals\n\n- Price work\n\n## Background\n\nQuotes fills this gap."}, "Price work"),
        ({"knowledge/index.md": "# Map\n\nQuotes prices work."}, "Quotes prices work."),
        ({"knowledge/index.md": "# Map\n\nOne page for each part."}, None),
    ],
)
def test_the_home_page_opens_only_with_words_that_stand_alone(tmp_path, files, lede):
    found = re.search(r'"ox-lede">(.*?)<', Wiki(tmp_path / "quotes", files)[""])
    assert (found and found[1]) == lede
    assert "prices work" not in Wiki(tmp_path / "quotes", files, profile="stakeholder")[""]


def test_a_repo_that_is_a_decision_log_shows_each_decision_once(tmp_path):
    files = {"adr/0001-a.md": "# Use tabs", "adr/0002-b.md": "# Use spaces\n\nStatus: proposed"}
    text = Html(Wiki(tmp_path, files)[""]).text
    assert text.count("Use tabs") == 1
    assert "1 of 2 in force, counting those that state no status." in text


def test_the_words_beside_a_bar_account_for_all_that_it_shows(tmp_path):
    tracker = "development_status:\n  1-1-add: review\n  1-2-total: blocked\n  1-10-round: backlog\n"
    home = Html(Wiki(tmp_path, {"epics.md": EPICS, "sprint-status.yaml": tracker})[""])
    assert "0 of 3 done, 1 in review, 1 blocked" in home.text


def test_the_findings_of_one_file_are_listed_together(tmp_path):
    text = Html(Wiki(tmp_path, {"README.md": "[a](a.md)\n\n![b](b.png)"})["health/"]).text
    assert "2 warnings README.md Line 1: The link to a.md leads to no file. Correct the path, or remove it." in text
    assert text.endswith("remove it. Line 3: The image b.png is missing.")


@pytest.mark.parametrize(("size", "folded"), [(20, False), (70, True)])
def test_the_explorer_folds_a_folder_only_in_a_large_tree(tmp_path, size, folded):
    files = {f"a/{n}.md": "Text." for n in range(size)} | {"b/one.md": "Text."}
    assert ("<details>" in Wiki(tmp_path, files)["explorer/"]) == folded


def test_the_sidebar_speaks_of_a_plan_only_where_there_is_one():
    assert [next(iter(sections({"sprint/", route}))) for route in ("stories/", "decisions/")] == ["Plan", "Activity"]


@pytest.mark.parametrize(("status", "heading"), [("ready-for-dev", "not yet started"), ("review", "in flight")])
def test_an_epic_is_in_flight_once_work_has_begun(tmp_path, status, heading):
    tracker = f"development_status:\n  epic-1: in-progress\n  1-1-add: {status}\n"
    assert f"Epics {heading}" in Wiki(tmp_path, {"epics.md": EPICS, "sprint-status.yaml": tracker})[""]


def test_an_epic_whose_stories_are_all_done_is_not_in_flight(tmp_path):
    tracker = "development_status:\n  epic-1: in-progress\n  1-1-add: done\n"
    home = Html(Wiki(tmp_path, {"epics.md": EPICS, "sprint-status.yaml": tracker})[""])
    assert "Finished epics Epic 1 Price 1 of 1 done" in home.text
    assert "in flight" not in home.text


def test_the_home_page_shows_who_was_active_last_and_counts_the_others(tmp_path):
    files = {f"status/sessions/2026-04-1{n}-x.md": recap(author=f"dev{n}", story="1.2") for n in range(9)}
    text = Html(Wiki(tmp_path, files | {"epics.md": EPICS})[""]).text
    assert "Who works on what dev8 Story 1.2 Total Backlog dev7" in text
    assert "dev3 Story 1.2 Total Backlog and 3 more" in text


def test_equal_titles_are_told_apart_by_name_or_folder(tmp_path):
    files = REPORTS | {"docs/a.md": "# Notes\n", "docs/b.md": "# Notes\n", "docs/c.md": "# Alone\n"}
    wiki = Wiki(tmp_path, files)
    expected = ["Notes · a", "Notes · b", "Alone", "Validation Report · story-2", "Validation Report · story-10"]
    assert list(Html(wiki["explorer/"]).links)[1:] == expected
    assert set(expected) < set(Html(wiki["docs/"]).links)


def test_previous_and_next_stay_within_a_folder_or_an_epic(tmp_path):
    docs = {f"guide/{name}.md": f"# {name}\n" for name in ("README", "2-b", "10-c", "deep/d")}
    wiki = Wiki(tmp_path, docs | {"epics.md": EPICS})
    assert "← PreviousREADME Next →10-c" in Html(wiki["doc/guide/2-b/"]).text
    assert "Next" not in wiki["doc/guide/10-c/"]
    assert "← PreviousStory 1.1 Add lines Next →Story 1.10 Round" in Html(wiki["story/1.2/"]).text


def test_a_tag_has_a_page_whatever_its_letter_case(tmp_path):
    wiki = Wiki(tmp_path, {"a.md": "---\ntags: [Billing, a/b]\n---\n# A\n", "b.md": "---\ntags: billing\n---\n# B\n"})
    assert Html(wiki["doc/a/"]).links["Billing"] == "../../tag/billing/"
    assert {"A", "B"} <= set(Html(wiki["tag/billing/"]).links)
    assert "a/b 1 billing 2" in Html(wiki["tags/"]).text


@pytest.mark.parametrize(
    ("files", "times"),
    [("src/a.py, src/b.py", 1), ("- `src/a.py`\n- src/b.py", 1), ("- `src/a.py` (new)\n- src/b.py: renamed", 2)],
)
def test_the_files_that_a_recap_touched_are_linked_in_place_and_repeated_only_with_remarks(tmp_path, files, times):
    page = Html(Wiki(tmp_path, {"status/sessions/x.md": recap(files=files)})["session/x/"])
    assert page.text.count("src/a.py") == times
    assert re.search("Files touched src/a.py src/b.py.*Follow-ups", page.text)
    assert page.links["src/b.py"] == "../../files/?path=src/b.py"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    root = tmp_path_factory.mktemp("repo")
    wide = "flowchart LR\n" + " --> ".join(f"step{n}" for n in range(12))
    long = "".join(f"## Part {n}\n\n{'Words and more words. ' * 80}\n\n" for n in range(4))
    files = REPORTS | {
        "oxflow.toml": '[site]\nmermaid_url = "vendor/mermaid.min.js"\n',
        "epics.md": EPICS,
        "decisions/0003-use-ltree.md": "# Use ltree\n\nStatus: accepted\n",
        "docs/long.md": f"# Long\n\nStory 1.1's lines.\n\n```mermaid\n{wide}\n```\n\n{long}",
        "status/sessions/html/s.html": '<a href="https://example.invalid/a">the docs</a>',
        "status/sessions/chat.md": recap(session_id="s"),
        "vendor/mermaid.min.js": "",
    }
    write(root, files | {f"status/sessions/2026-04-20-{n}.md": recap() for n in range(160)})
    shutil.copy(tool("node_modules/mermaid/dist/mermaid.min.js"), root / "vendor")
    with hosted(build(root, root / "site")) as address:
        yield address


def test_on_a_phone_a_long_page_has_its_contents_and_a_legible_diagram(url, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{url}doc/docs/long/")
    drawing = page.locator(".ox-mermaid > svg")
    expect(drawing).to_be_visible(timeout=60_000)
    assert drawing.bounding_box()["width"] > 700
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("summary", has_text="On this page").click()
    page.get_by_role("link", name="Part 3").click()
    expect(page.get_by_role("heading", name="Part 3")).to_be_in_viewport()
    assert page.locator(".ox-ref").evaluate("link => getComputedStyle(link, '::after').content") == "none"
    assert page.outside == []


def test_a_double_click_on_show_more_repeats_and_loses_no_row(url, page):
    page.goto(f"{url}sessions/?author=ada")
    more, rows = page.get_by_role("button", name="Show more"), page.locator(".ox-list-found .ox-named")
    more.evaluate("button => { button.click(); button.click() }")
    for count in (100, 150):
        expect(rows).to_have_count(count)
        more.click()
    expect(rows).to_have_count(161)
    assert len(set(rows.evaluate_all("links => links.map(link => link.href)"))) == 161


def test_a_filter_that_no_control_can_show_is_named_and_can_be_cleared(url, page):
    page.goto(f"{url}sessions/?status=done")
    expect(page.locator(".ox-list [role=status]")).to_have_text("0 of 161 match status: done. Clear")
    page.get_by_role("link", name="Clear").click()
    expect(page.locator(".ox-row:visible")).to_have_count(50)


def test_a_web_link_in_a_chat_opens_beside_it(url, page):
    page.goto(f"{url}session/chat/chat.html")
    link = page.frame_locator("iframe").get_by_text("the docs")
    with page.context.expect_page():
        link.click()
    expect(link).to_be_visible()


def test_old_links_to_lists_and_to_file_names(url, page):
    routes = {"epics": "epics/", "decisions": "decisions/", "story/1-10": "story/1.10/"}
    for old, route in (routes | {"decision/0003-use-ltree": "decision/003/", "story/1-1-add": "story/1.1/"}).items():
        page.goto(f"{url}#/{old}")
        expect(page).to_have_url(url + route)
