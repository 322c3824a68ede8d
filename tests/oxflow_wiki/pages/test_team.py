"""Who works on what, what waits for whom, and what happens when someone leaves. The people are invented."""

import pytest

from oxflow_brain import load
from oxflow_brain.queries.owners import Owners
from support import EXAMPLE, commit, write
from support.docs_repo import found
from support.site import Html, Wiki, recap

PEOPLE = {
    "team/devs/ada.md": "---\naliases: [countess]\n---\n# Ada Lovelace\n",
    "team/devs/tomas.md": "# Tomás Vidal\n",
    "team/devs/mark.md": "# Mark\n",
}


def story(number, status, **fields):
    head = "".join(f"{name}: {value}\n" for name, value in {"status": status, **fields}.items())
    return {f"{number.replace('.', '-')}-task.md": f"---\n{head}---\n# Story {number}: Task {number}\n"}


def text(wiki, route):
    return Html(wiki[route]).text


@pytest.mark.parametrize(
    ("follow_up", "owners"),
    [
        *(
            (words, ("ada",))
            for words in (
                "@ada tidy up",
                "Tidy up (Ada)",
                "Tidy up (Ada Lovelace), then rest",
                "[ada] Tidy up",
                "Ada: tidy up",
                "For Ada: tidy up",
                "Tidy up (Ada, by Friday)",
                "Ada can tidy up",
                "Ada Lovelace to tidy up",
                "Ada will tidy up",
                "Countess should tidy up",
                "Tidy up — Ada",
                "Tidy up (owner: ada)",
                "Tidy up. Assigned to Ada.",
            )
        ),
        ("Tomas to tidy up", ("tomas",)),
        ("Ada and Tomás to tidy up", ("ada", "tomas")),
        *(
            (words, ("kim",))
            for words in ("Ask Ada about it", "Mark the rows", "Mail x@ada.example", "Adam to go", "Fix (Ada's bug)")
        ),
        ("For Ada's sake, tidy up (Mark the rows by hand)", ("kim",)),
    ],
)
def test_a_follow_up_belongs_to_whoever_it_is_given_to(tmp_path, follow_up, owners):
    brain = load(write(tmp_path, PEOPLE | {"status/sessions/2026-03-10-a-kim.md": recap(author="kim")}))
    assert Owners(brain).of_follow_up(follow_up, brain.records["session/2026-03-10-a-kim"]) == owners


def test_a_story_waits_for_its_assignee_and_not_for_whoever_last_worked_on_it(tmp_path):
    files = PEOPLE | story("1.1", "blocked", assignee="Tomás")
    wiki = Wiki(tmp_path, files | {"status/sessions/2026-03-10-a-ada.md": recap(story="1.1")})
    assert "Task 1.1 tomas" in text(wiki, "attention/")


def test_a_story_is_stalled_by_the_day_that_the_page_counts_to(tmp_path):
    tracker = "development_status:\n  1-1-task: in-progress\n  1-2-task: {}\n".format
    files = {"status/sessions/2026-03-02-a-ada.md": recap(story="1.1"), "sprint-status.yaml": tracker("backlog")}
    commit(tmp_path, files, date="2026-03-02")
    commit(tmp_path, {"sprint-status.yaml": tracker("done")}, date="2026-03-20")
    page = text(Wiki(tmp_path, {}), "attention/")
    assert "counted to 20 Mar 2026" in page
    assert "Story 1.1 Task ada 18 days" in page.partition("Stalled stories")[2]


def test_the_samples_home_gives_unfinished_work_with_its_status():
    people = text(Wiki(EXAMPLE, {}), "").partition("Who works on what")[2].partition("Latest recaps")[0]
    assert "kenji Story 2.5 Fetch Harrow Timber prices nightly Blocked Story 2.4" in people
    assert "Story 3.1" not in people  # Ada has finished it, and is on another.


def test_someone_who_has_left_is_off_the_home_page_and_their_work_needs_an_owner(tmp_path):
    files = PEOPLE | {"team/devs/ada.md": "---\nleft: 2026-03-31\n---\n# Ada\n"}
    files |= story("1.1", "in-progress", assignee="ada") | story("1.2", "done", assignee="ada")
    files |= story("1.3", "blocked", assignee="[ada, tomas]")
    wiki = Wiki(tmp_path, files | {"status/sessions/2026-03-10-a-ada.md": recap(story="1.1")})
    assert "ada" not in text(wiki, "").partition("Who works on what")[2].partition("Latest")[0]
    assert "Left the team on 31 Mar 2026" in text(wiki, "dev/ada/")
    unowned, _, blocked = text(wiki, "attention/").partition("Blocked stories")
    assert "Needs an owner 2" in unowned
    assert "Story 1.1 Task 1.1 No ownerWas ada" in unowned
    assert "Tidy up." in unowned
    assert "Task 1.3 tomas" in blocked


def test_work_from_before_the_first_review_is_not_called_unreviewed(tmp_path):
    files = story("1.1", "done", completed="2026-01-05") | story("1.2", "done", completed="2026-03-12")
    files |= {
        "epics.md": "## Epic 1: Cart\n### Story 1.3: Undated\nStatus: done\n",
        "notes.md": "# Notes\n\nSee PR #3.\n\nSee PR #9.\n",
        "status/reviews/7-a.md": "---\npr_number: 7\ndate: 2026-03-10\n---\n# TL;DR\n\nFine.\n",
    }
    brain = load(write(tmp_path, files))
    assert [path for _, path, _ in found(brain, "unreviewed-story")] == ["1-2-task.md"]
    assert found(brain, "unreviewed-pr") == [("unreviewed-pr", "notes.md", 5)]
