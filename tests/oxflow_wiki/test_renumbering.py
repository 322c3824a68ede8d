"""After a renumbering, an old number still leads to the work that it meant."""

import pytest

from oxflow_brain import Relation, load
from oxflow_brain.queries.commits import commits_of
from support import commit, write
from support.site import Html, Wiki

NOTE, RECAP = "status/sprints/2026-03-09.md", "status/sessions/2026-03-10-work-ada.md"


def plan(*epics):
    sections = (f"## Epic {n}: {name}\n### Story {n}.1: {name} screen\n" for n, name in enumerate(epics, 1))
    return {"epics.md": "".join(sections)}


def recap(text, branch="chore/x"):
    return f"---\nauthor: ada\nbranch: {branch}\n---\n# TL;DR\n{text}\n"


def linked(root, path, relation=Relation.MENTIONS):
    brain = load(root)
    return [record.title for record in brain.targets(brain.resolver.by_path[path], relation)]


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path, plan("Cart", "Quotes") | {"app.py": ""}, date="2026-03-09")
    files = {NOTE: "We need Epic 2.", RECAP: recap("On Epic 2.", "feat/2-1-quotes"), "guide.md": "# Guide\nEpic 2."}
    return commit(tmp_path, files | {"app.py": "1"}, date="2026-03-10", message="feat(2.1): a screen")


@pytest.mark.parametrize("is_committed", [True, False])
def test_dated_records_keep_their_meaning_and_living_pages_use_todays(repo, is_committed):
    later = "status/sessions/2026-03-25-work-ada.md"
    write(repo, plan("Cart", "Refunds", "Quotes") | {later: recap("On Epic 2.")})
    if is_committed:
        commit(repo, date="2026-03-24")
    assert [linked(repo, path) for path in (NOTE, RECAP, later, "guide.md")] == [["Quotes"]] * 2 + [["Refunds"]] * 2
    assert set(linked(repo, RECAP, Relation.WORKED_ON)) == {"Quotes", "Quotes screen"}
    brain = load(repo)
    assert [len(commits_of(brain).of(brain.records[key])) for key in ("story/2.1", "story/3.1")] == [0, 1]


@pytest.mark.parametrize("profile", ["team", "stakeholder"])
def test_a_past_read_out_and_its_note_agree(repo, profile):
    commit(repo, plan("Cart", "Refunds", "Quotes"), date="2026-03-24")
    links = Html(Wiki(repo, {}, profile=profile)["sprint/2026-03-09/"]).links
    assert links["Epic 2"] == links["Quotes"] == "../../epic/3/"


def test_a_number_whose_work_has_gone_leads_nowhere(repo):
    commit(repo, plan("Quotes"), date="2026-03-24")
    write(repo, {"status/sessions/2026-03-11-work-ada.md": recap("On Story 1.1.")})
    assert linked(repo, "status/sessions/2026-03-11-work-ada.md") == []


def test_a_file_that_was_rewritten_with_the_renumbering_has_the_new_numbers(repo):
    files = {RECAP: recap("On Epic 3."), NOTE: "We need Epic 3."}
    commit(repo, plan("Cart", "Refunds", "Quotes") | files, date="2026-03-24")
    commit(repo, plan("Quotes", "Cart", "Refunds"), date="2026-03-26")
    assert linked(repo, RECAP) == linked(repo, NOTE) == ["Quotes"]
