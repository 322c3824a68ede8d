import pytest

from oxflow_brain.writing.records import template
from support.docs_repo import PLAN, decision, found, read


def tracker(*lines):
    return {"sprint-status.yaml": "development_status:\n" + "".join(f"  {line}\n" for line in lines)}


def test_stories_that_the_tracker_leaves_out_are_counted_in_one_finding(tmp_path):
    brain = read(tmp_path, PLAN | tracker("8-1-csv: done"))
    assert {r.id: r.tracked for r in brain.records.values()} == {"8": True, "8.1": True, "8.2": False, "8.10": False}
    assert brain.records["epic/8"].status == "done"
    assert [f.cause for f in brain.findings] == ["The tracker leaves out 2 stories, which no total counts: 8.2, 8.10."]


def test_without_a_live_tracker_every_story_counts(tmp_path):
    old = {f"archive/{name}": text for name, text in tracker("7-1-old: done").items()}
    assert read(tmp_path, PLAN | old).untracked_stories() == []


@pytest.mark.parametrize(("status", "findings"), [("review", 1), ("done", 0), ("dropped", 0)])
def test_an_epic_marked_done_with_open_stories(tmp_path, status, findings):
    brain = read(tmp_path, PLAN | tracker("epic-8: done", "8-1-csv: done", f"8-2-pdf: {status}"))
    assert len(found(brain, "unfinished-epic")) == findings


@pytest.mark.parametrize(
    ("text", "is_unfilled"),
    [
        ("<!-- Say what. -->\n\n### Consequences", True),
        ('Chosen option: "{title of option 1}", because {justification}.\n\n### Consequences\n\nGood, as it is.', True),
        ('Chosen option: "[option 1]", because [justification].', True),
        ("What is the change that we're proposing and/or doing?", True),
        ("TBD", True),
        ("Postgres.", False),
        ("Return `{id}`.", False),
        ("![The flow](https://example.com/flow.png)", False),
        ("### Storage\n\nWe keep files in S3.", False),
        ("Routes have the form /users/{id} from now on, in every service.", False),
    ],
)
def test_a_template_that_counts_as_an_accepted_decision(tmp_path, text, is_unfilled):
    brain = read(tmp_path, {"decisions/0001-a.md": decision(text=text)})
    assert bool(found(brain, "unfilled-decision")) == is_unfilled


@pytest.mark.parametrize(("status", "findings"), [("proposed", 0), ("accepted", 1)])
def test_our_own_template_may_stay_blank_while_it_is_proposed(tmp_path, status, findings):
    brain = read(tmp_path, {"decisions/0001-a.md": template("decision").replace("proposed", status)})
    assert len(found(brain, "unfilled-decision")) == findings
