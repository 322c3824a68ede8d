"""Which of a review's proposals stakeholders get."""

import pytest

from oxflow_brain import load
from oxflow_brain.profiles import publishable
from support import commit, git, write

PATH = "decisions/0001-stream.md"
SUCCESSOR = {"decisions/0002-batch.md": "---\nstatus: accepted\nsupersedes: 1\n---\n# Batch\n"}


def proposal(field="", text="", title="Stream"):
    return f"---\n{field}\npr_number: 3\n---\n# {title}\n\n{text}\n"


def is_published(root):
    return "decision/1" in publishable(load(root), "stakeholder").records


@pytest.mark.parametrize(
    ("field", "text", "was_accepted"),
    [
        ("status: superseded by ADR-002", "", False),
        ("status: deprecated", "", False),
        ("status: proposed", "", False),
        ("status: rejected", "", False),
        ("superseded_by: 2", "", False),
        ("status: Superseded by ADR-002, accepted on 2 May", "", False),
        ("", "## Status\n\n- [ ] Accepted\n- [x] Superseded", False),
        ("", "## Status\n\nSuperseded.\nAccepted in its place was ADR-002.", False),
        ("", "## Status\n\nSuperseded by ADR-002\n(accepted on 2026-12-01)", False),
        ("", "## Status\n\nSuperseded\n\n- Proposed: 2026-11-01\n- Accepted: never", False),
        ("", "## Status\n\n- Proposed: 2026-11-01\n- Accepted: never\n- Superseded: 2026-12-01", False),
        ("status: accepted", "", True),
        ("status: implemented", "", True),
        ("status: Accepted; superseded by ADR-002", "", True),
        ("", "## Status\n\n- 2026-04-01: Accepted\n- 2026-05-01: Superseded by ADR-002", True),
        ("", "## Status\n\n~~Accepted~~ Superseded by ADR-002", True),
    ],
)
def test_a_retired_proposal_is_published_only_if_it_says_that_it_was_accepted(tmp_path, field, text, was_accepted):
    assert is_published(write(tmp_path, {PATH: proposal(field, text)} | SUCCESSOR)) == was_accepted


@pytest.mark.parametrize("last", ["superseded", "deprecated"])
@pytest.mark.parametrize(("between", "was_accepted"), [("accepted", True), ("rejected", False)])
def test_git_shows_whether_a_retired_proposal_was_accepted(tmp_path, between, last, was_accepted):
    for status in ("proposed", between, last):
        commit(tmp_path, {PATH: proposal(f"status: {status}")})
    assert is_published(tmp_path) == was_accepted


@pytest.mark.parametrize(("title", "is_the_same"), [("Stream", True), ("Another choice", False)])
def test_an_acceptance_follows_a_move_but_not_a_reused_name(tmp_path, title, is_the_same):
    commit(tmp_path, {PATH: proposal("status: accepted")})
    (tmp_path / PATH).unlink()
    commit(tmp_path, {"decisions/retired/0001-stream.md": proposal("status: superseded", title=title)})
    assert is_published(tmp_path) == is_the_same


def test_a_shallow_clone_cannot_show_an_acceptance(tmp_path):
    for status in ("accepted", "superseded"):
        commit(tmp_path / "whole", {PATH: proposal(f"status: {status}")})
    git(tmp_path, "clone", "-q", "--depth=1", (tmp_path / "whole").as_uri(), "shallow")
    assert not is_published(tmp_path / "shallow")


def test_only_a_reviews_decision_must_show_that_it_was_accepted(tmp_path):
    assert is_published(write(tmp_path, {PATH: "---\nstatus: superseded\n---\n# Stream\n"}))
    assert not is_published(write(tmp_path, {"status/reviews/3-x.md": f"# Knowledge delta\n\n- {PATH}\n"}))
