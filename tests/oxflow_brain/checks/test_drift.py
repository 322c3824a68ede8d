import pytest

from oxflow_brain import load
from support import commit
from support.docs_repo import PLAN, RECAP, decision, found, page, read, recap, review


def tracked(status):
    return PLAN | {"implementation-artifacts/sprint-status.yaml": f"development_status:\n  8-2-pdf: {status}\n"}


@pytest.mark.parametrize(("latest", "stalled"), [("2026-04-29", False), ("2026-04-30", True)])
def test_a_story_stalls_after_ten_days_of_other_activity(tmp_path, latest, stalled):
    files = {
        RECAP: recap("Began Story 8.2."),
        f"status/daily/{latest}.md": "Other work.",
        "a.md": page("A", date="2027-01-01"),
    }
    assert len(found(read(tmp_path, tracked("in-progress") | files), "stalled-story")) == stalled


@pytest.mark.parametrize("status", ["in-progress", "done"])
def test_a_repo_with_no_recaps_or_reviews_hears_nothing_of_them(tmp_path, status):
    brain = read(tmp_path, tracked(status) | {"status/daily/2026-04-30.md": "Work."})
    assert found(brain, "stalled-story", "unreviewed-story") == []


@pytest.mark.parametrize(
    ("text", "branch", "missed"),
    [("Story 8.2 is fine.", "x", False), ("Fine.", "feat/export", False), ("Story 8.1.", "x", True)],
)
def test_a_done_story_is_reviewed_by_name_or_through_its_recaps(tmp_path, text, branch, missed):
    files = {RECAP: recap("Did Story 8.2."), "status/reviews/42-x.md": review(text, branch=branch)}
    assert len(found(read(tmp_path, tracked("done") | files), "unreviewed-story")) == missed


def test_a_pull_request_with_no_review_is_only_noted(tmp_path):
    brain = read(tmp_path, {RECAP: recap("Opened PR #43."), "status/reviews/42-x.md": review()})
    assert [(finding.code, finding.severity) for finding in brain.findings] == [("unreviewed-pr", "info")]


def test_only_live_pages_rely_on_a_superseded_decision(tmp_path):
    files = {
        "decisions/0001-old.md": decision(status="superseded by ADR-002"),
        "decisions/0002-new.md": decision(text="Unlike ADR-001."),
        "specs/relies.md": "# Spec\n\nAs ADR-001 says.",
        "specs/tells.md": "ADR-001 gave way to ADR-002.",
        RECAP: recap("Followed ADR-001."),
    }
    assert found(read(tmp_path, files), "superseded-reference") == [("superseded-reference", "specs/relies.md", 3)]


@pytest.mark.parametrize(
    ("day", "cites", "stale"),
    [
        ("2026-04-19", "src/pdf/a.py", True),
        ("2026-04-20", "src/pdf/a.py", False),
        ("2026-04-19", "src/b.py", False),
    ],
)
def test_knowledge_is_stale_after_a_later_recap_on_its_files(tmp_path, day, cites, stale):
    files = {RECAP: recap(files="src/pdf/a.py"), "knowledge/pdf.md": page(f"See `{cites}`.", timestamp=day)}
    assert len(found(read(tmp_path, files), "stale-knowledge")) == stale


def test_knowledge_beside_the_code_is_stale_after_a_later_commit(tmp_path):
    commit(
        tmp_path,
        {"knowledge/pdf.md": page("See `src/a.py`.", timestamp="2026-03-01"), "src/a.py": "1"},
        date="2026-04-01",
    )
    assert not found(load(tmp_path), "stale-knowledge")
    commit(tmp_path, {"src/a.py": "2"}, date="2026-04-02")
    assert found(load(tmp_path), "stale-knowledge") == [("stale-knowledge", "knowledge/pdf.md", 5)]


def test_an_orphan_is_noted_unless_the_repo_does_not_link_its_pages(tmp_path):
    files = {"README.md": "[A](a.md)", "a.md": "# A", "b.md": "# B", "CHANGELOG.md": "# Changes"}
    assert found(read(tmp_path, files), "orphan") == [("orphan", "b.md", 1)]
    assert not found(read(tmp_path, {f"notes/{n}.md": "# Note" for n in range(9)}), "orphan")


@pytest.mark.parametrize(
    ("status", "branch", "files", "is_stale"),
    [
        ("ready-for-dev", "feat/8-2-pdf", "", True),
        ("backlog", "main", "- `src/pdf.py`", True),
        ("in-progress", "feat/8-2-pdf", "", False),
        ("ready-for-dev", "main", "", False),
        ("ready-for-dev", "feat/8-2-pdf", "- `docs/8-2-pdf.md`", False),
    ],
)
def test_work_on_a_story_that_is_not_marked_as_started(tmp_path, status, branch, files, is_stale):
    text = f'---\nbranch: {branch}\nstory: "8.2"\n---\n# TL;DR\nWork.\n# Files touched\n{files}\n'
    expected = [("stale-status", "implementation-artifacts/sprint-status.yaml", 2)] * is_stale
    assert found(read(tmp_path, tracked(status) | {RECAP: text}), "stale-status") == expected
