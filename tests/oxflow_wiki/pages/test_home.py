"""The home page says what the files say."""

import pytest

from support import shared
from support.site import Html, Wiki

EPIC = "## Epic 1: Cart\n### Story 1.1: Add\n### Story 1.2: Pay\n"


def home(root, tracker, epics=EPIC):
    lines = "".join(f"  {line}\n" for line in tracker)
    return Html(Wiki(root, {"epics.md": epics, "sprint-status.yaml": f"development_status:\n{lines}"})[""]).text


def test_a_finished_plan_says_so(tmp_path):
    assert "No epic has work left" in home(tmp_path, ["1-1-add: done", "1-2-pay: done"])


def test_an_epic_that_is_marked_done_above_a_blocked_story_is_in_flight(tmp_path):
    page = home(tmp_path, ["epic-1: done", "1-1-add: done", "1-2-pay: blocked"])
    assert "Epics in flight Epic 1 Cart 1 of 2 done, 1 blocked" in page


@pytest.mark.parametrize(
    ("tracker", "remark"),
    [
        (["1-1-add: done"], "1 other story is planned, but not in the tracker."),
        (["1-1-add: done", "1-2-pay: done", "2-1-ship: blocked"], "1 other story is unfinished, and in no epic."),
    ],
)
def test_work_outside_the_epics_is_not_passed_over(tmp_path, tracker, remark):
    page = home(tmp_path, tracker)
    assert remark in page
    assert "No epic has work left" not in page


def test_a_real_plan_with_stories_that_are_not_tracked():
    page = Html(Wiki(shared("repos/aiforge"), {})[""]).text
    assert "12 other stories are planned, but not in the tracker." in page


@pytest.mark.parametrize(
    ("readme", "project", "name"),
    [
        ("# Shop\n", "project: Store", "Shop"),
        ("We sell timber.\n", 'project: "Store"  # as BMAD wrote it', "Store"),
        ("# README\n", "project: '{project_name}'", "timber-docs"),
        ("We sell timber.\n", "project_key: NOKEY", "timber-docs"),
    ],
)
def test_the_site_is_never_called_readme(tmp_path, readme, project, name):
    files = {"README.md": readme, "sprint-status.yaml": f"{project}\ndevelopment_status:\n  1-1-add: done\n"}
    assert Wiki(tmp_path / "timber-docs", files).renderer.site.name == name


@pytest.mark.parametrize(("ordinary", "is_shown"), [({}, True), ({"README.md": ""}, False)])
def test_below_a_sites_own_front_page_the_description_is_shown_unless_that_page_gives_it(tmp_path, ordinary, is_shown):
    renderer = Wiki(tmp_path, {"README.md": "# Shop\n\nWe sell timber.\n"}, ordinary=ordinary).renderer
    assert (
        '"ox-lede">We sell timber.' in renderer.templates.content(renderer.pages[""], follows_text=True)
    ) == is_shown


def test_epics_that_have_not_started_are_counted_below_those_in_flight(tmp_path):
    tracker = ["1-1-add: done", "1-2-pay: backlog", "2-1-pack: backlog"]
    page = home(tmp_path, tracker, f"{EPIC}## Epic 2: Ship\n### Story 2.1: Pack\n")
    assert "1 of 2 done 1 more epic not yet started." in page


def test_a_document_that_was_split_is_listed_once(tmp_path):
    files = {
        "prd.md": "# Shop PRD\n",
        "prd/index.md": "# Shop PRD\n",
        "prd/goals.md": "# Goals\n",
        "a/b.md": "# Hosting\n",
    }
    page = Html(Wiki(tmp_path, files)[""]).text
    assert (page.count("Shop PRD"), "Goals" in page, "Hosting" in page) == (1, False, True)
