"""What a lead adds to a read-out or takes from it: the note, the forecast, the feed and what needs attention."""

import re
from xml.etree import ElementTree

import pytest

from oxflow_brain import load
from support import EXAMPLE, build, write
from support.docs_repo import decision, found
from support.site import Html, Wiki, recap

ATOM = {"": "http://www.w3.org/2005/Atom"}
NOTE = "status/sprints/2026-03-09.md"
FILES = {
    "README.md": "# Shop\n\nShop sells timber to builders. Our margin is a zebra.\n",
    "status/sessions/2026-03-10-zebra-ada.md": recap(),
    "decisions/0001-a.md": decision("Use <b> & \x01 more", date="2026-03-10"),
    "decisions/0002-b.md": decision("Undecided", date="2026-03-10", status="proposed"),
    NOTE: "---\ngoal: Sell <i>\nhealth: Off track\nbudget: zebra\n---\n"
    "We follow ADR-001, as [noted](../sessions/2026-03-10-zebra-ada.md). <private>zebra</private> <!-- zebra -->\n"
    "<script>alert(1)</script>\n",
}


@pytest.fixture
def public(tmp_path):
    return Wiki(tmp_path, FILES, profile="stakeholder", url="https://example.com/shop/")


def test_stakeholders_get_the_note_and_the_projects_purpose_and_nothing_behind_them(public):
    page = Html(public["sprint/"])
    assert "Off track Goal: Sell <i> We follow ADR-001, as noted." in page.text
    assert "script" not in dict(page.tags)
    assert "Shop sells timber to builders." in public[""]
    assert "zebra" not in public["sprint/"] + public["feed.xml"] + public[""]
    assert "attention/" not in public


def test_the_feed_has_each_read_out_and_each_accepted_decision(public):
    entries = ElementTree.fromstring(public["feed.xml"]).findall("entry", ATOM)
    contents = {entry.findtext("id", "", ATOM): entry.findtext("content", "", ATOM) for entry in entries}
    assert sorted(contents) == ["https://example.com/shop/decision/001/", "https://example.com/shop/sprint/2026-03-09/"]
    assert 'href="https://example.com/shop/decision/001/"' in contents["https://example.com/shop/sprint/2026-03-09/"]


def test_the_feed_shows_a_goal_and_a_title_as_they_were_typed(tmp_path):
    files = {
        NOTE: "---\ngoal: Ship __init__ for 2*3*4 &copy; <i>\n---\n",
        "decisions/0001-a.md": decision("Use `List<T>`", date="2026-03-10"),
    }
    feed = ElementTree.fromstring(Wiki(tmp_path, files, url="https://example.com/")["feed.xml"])
    text = " ".join(Html(content.text).text for content in feed.findall("entry/content", ATOM))
    assert "Goal: Ship __init__ for 2*3*4 &copy; <i>" in text
    assert "List<T>" in text


def test_a_feed_reader_finds_the_feed_from_any_page(tmp_path):
    root = write(tmp_path / "repo", FILES)
    site = build(root, tmp_path / "site", "--site-url", "https://example.com/shop")
    head = (site / "decision/001/index.html").read_text("utf-8").partition("</head>")[0]
    assert '<link rel="alternate" type="application/atom+xml" href="https://example.com/shop/feed.xml">' in head


def test_a_site_with_no_address_has_no_feed(tmp_path):
    assert "feed.xml" not in Wiki(tmp_path, FILES)


def test_a_misnamed_note_and_an_unknown_health_are_reported(tmp_path):
    brain = load(write(tmp_path, {"status/sprints/2026-03-10.md": "Late.", NOTE: "---\nhealth: amber\n---\n"}))
    assert [path for _, path, _ in found(brain, "bad-sprint-note")] == [NOTE, "status/sprints/2026-03-10.md"]


@pytest.mark.parametrize(("setting", "is_shown"), [("", False), ("publish_forecast = true", True)])
def test_stakeholders_see_the_forecast_only_if_the_lead_says_so(tmp_path, setting, is_shown):
    story = "---\nstatus: done\ncompleted: 2026-{}\n---\n# Story 1.{}: Task\n".format
    days = ("03-02", "03-10", "03-17", "03-24", "03-31", "04-07")
    files = {f"1-{n}-task.md": story(day, n) for n, day in enumerate(days, 1)}
    files |= {"epics.md": "## Epic 1: Cart\n### Story 1.7: Last\n", "oxflow.toml": f"[sprint]\n{setting}"}
    wiki = Wiki(tmp_path, files, profile="stakeholder")
    assert ("likely to be done between" in wiki["sprint/"], 'class="range"' in wiki["sprint/"]) == (is_shown, is_shown)
    assert "likely" not in wiki["sprint/2026-03-09/"].lower()  # Too little history by then.


def test_the_sample_lists_what_waits_with_owner_age_and_source():
    wiki = Wiki(EXAMPLE, {})
    text = Html(wiki["attention/"]).text
    for row in (
        "prices nightly Harrow Timber has not yet given us access to its test system. kenji 10 days",
        "Open an estimate with no signal noor 14 days",
        "server's access log. From PR #42 Accept a quote online mira 1 day",
        "Sync offline edits as a queue of commands noor, mira 1 day",
        "Tomás to update the pricing rules. From PR #31 Unit conversion and decimal rates tomas 9 days",
    ):
        assert row in text
    assert "Paste from a spreadsheet" not in text  # A later recap did it.
    readout = Html(wiki["sprint/"])
    assert readout.links["Needs attention"] == "../attention/"
    assert re.search("4 finished.*likely to be done.*At risk", readout.text)


@pytest.mark.parametrize("profile", ["team", "stakeholder"])
def test_the_home_counts_the_stories_that_the_read_out_counts(tmp_path, profile):
    stories = "".join(f"### Story 1.{n}: Task\n" for n in range(1, 5))
    files = {
        "epics.md": f"## Epic 1: Cart\n{stories}## Epic 2: Left behind\n### Story 2.1: Idea\n",
        "sprint-status.yaml": "development_status:\n  1-1-task: done\n  1-2-task: backlog\n  1-3-task: dropped\n",
    }
    wiki = Wiki(tmp_path, files, profile=profile)
    assert "Epics 1 Stories 2 " in Html(wiki[""]).text
    assert "1 of 2 stories done" in Html(wiki["sprint/"]).text
