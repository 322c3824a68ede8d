import json

import pytest

from oxflow_brain.loader import load
from oxflow_brain.queries.branch_context import Part, of_branch
from support import commit, git, run, write
from support.branch_docs import BRANCH, DOCS, decision, recap, review


def keys(context):
    return {part: [record.key for record in context.in_order(part)] for part in Part}


@pytest.mark.parametrize("spelling", [BRANCH, f"origin/{BRANCH}", f"refs/heads/{BRANCH}"])
def test_a_context_holds_this_branch_and_what_governs_its_files(tmp_path, spelling):
    assert keys(of_branch(load(write(tmp_path, DOCS)), spelling)) == {
        Part.RECAPS: ["session/2026-04-20-writer-ada", "session/2026-04-21-quoting-ada"],
        Part.STORIES: ["story/8.2"],
        Part.PRODUCED: ["decision/3"],
        Part.IN_FORCE: ["decision/1"],
        Part.CONCERNS: ["review/7"],
    }


def test_the_command_prints_the_evidence_in_order_with_its_sources(tmp_path):
    text = run("oxflow-wiki", "context", "--branch", BRANCH, "--root", write(tmp_path, DOCS)).stdout
    wanted = ["Wrote the writer", "Added quoting", "A comma in a name", "CSV opens", "Integers only", "rounds twice"]
    assert sorted(wanted, key=text.index) == wanted
    assert "Source: decisions/0001-use-cents.md · accepted" in text
    assert not any(word in text for word in ("leaving", "login", "password", "Floats", "pale", "no recap"))


def test_a_branch_with_no_recap_says_so_and_git_supplies_its_files(tmp_path):
    write(tmp_path / "docs", DOCS)
    code = commit(tmp_path / "code", {"oxflow.toml": 'root = "../docs"'})
    git(code, "switch", "-qc", "feat/8-3-login")
    commit(code, {"src/login.py": "pass"})
    printed = json.loads(run("oxflow-wiki", "context", "--json", cwd=code).stdout)
    assert "This branch has no recap" in printed["text"]
    assert [row["key"] for row in printed["stories"] + printed["decisions_in_force"]] == ["story/8.3", "decision/4"]


def test_a_chat_that_also_worked_on_the_branch_counts(tmp_path):
    write(tmp_path, {"status/sessions/2026-04-20-a-ada.md": recap("big", "Both.", fields="branches: [big, small]\n")})
    assert keys(of_branch(load(tmp_path), "small"))[Part.RECAPS] == ["session/2026-04-20-a-ada"]


def test_a_superseded_decision_gives_way_and_a_folder_covers_its_files(tmp_path):
    files = {
        "decisions/0001-use-cents.md": decision("Cents", "superseded by ADR-005", "Integers in `src/export.py`."),
        "decisions/0005-decimal.md": decision("Decimal", "accepted", "Use Decimal."),
        "decisions/0006-typed.md": decision("Types", "accepted", "All of `src/api/` is typed."),
    }
    context = of_branch(load(write(tmp_path, DOCS | files)), BRANCH, ["src/api/v1/a.py"])
    assert set(keys(context)[Part.IN_FORCE]) == {"decision/5", "decision/6"}


def test_this_branchs_concerns_come_first_and_an_empty_review_is_left_out(tmp_path):
    files = {"status/reviews/9-a.md": review(BRANCH, "- No test."), "status/reviews/10-b.md": review(BRANCH, "None.")}
    assert keys(of_branch(load(write(tmp_path, DOCS | files)), BRANCH))[Part.CONCERNS] == ["review/9", "review/7"]


def test_concerns_may_be_headed_findings(tmp_path):
    files = {"status/reviews/9-a.md": review(BRANCH, "- No test.").replace("Concerns", "Findings")}
    assert "review/9" in keys(of_branch(load(write(tmp_path, DOCS | files)), BRANCH))[Part.CONCERNS]


def test_a_budget_keeps_every_part_and_the_newest_recap_and_counts_the_rest(tmp_path):
    many = {f"status/sessions/2026-05-{d:02}-x-ada.md": recap(BRANCH, f"Day {d}. " * 900) for d in range(1, 31)}
    context = of_branch(load(write(tmp_path, DOCS | many)), BRANCH)
    assert all(len(context.markdown(budget)) <= budget for budget in range(499, 9000, 97))
    text = context.markdown(4000)
    assert all(
        words in text for words in ("Day 30.", "A comma in a name", "Integers only", "rounds twice", "[Cut here")
    )
    assert f"size budget: {36 - text.count('###')} more" in text


def test_recall_adds_what_commits_cited_and_what_other_chats_learned(tmp_path):
    files = {
        "decisions/0007-utc.md": decision("UTC", "accepted", "No zones."),
        "docs/memory/learnings.md": "## 2026-04-02 · Leap days bite\nSee `src/clock.py`.\n",
    }
    commit(commit(tmp_path, DOCS | files), {"src/clock.py": "pass"}, message="Add a clock, as ADR-007 says")
    context = of_branch(load(tmp_path), "tidy", ["src/clock.py"])
    assert keys(context)[Part.IN_FORCE] == ["decision/7"]
    assert "## Other notes on these files\n- Leap days bite" in context.markdown(8000)


def test_in_one_repo_the_recaps_of_a_branch_that_is_not_checked_out_count(tmp_path):
    git(commit(tmp_path, DOCS), "switch", "-qc", "late")
    git(commit(tmp_path, {"status/sessions/2026-05-20-a.md": recap("late", "Came late.")}), "switch", "-q", "main")
    assert "Came late." in run("oxflow-wiki", "context", "--branch", "late", cwd=tmp_path).stdout
