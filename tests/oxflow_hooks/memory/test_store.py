"""`save`, `handoff` and `test`."""

import datetime as dt
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from oxflow_brain import Kind, load
from oxflow_hooks.memory.store.entries import parse_entries
from support import commit, git, write
from support.team import bare_remote, desk

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path)


def titles(path):
    return [entry.title for entry in parse_entries(path.read_text())]


def test_an_entry_has_the_shape_that_other_tools_read(ada):
    done = ada.hooks("save", "decision", "Money is\nin cents", "--tags", "money,db", stdin="Floats drift.\n## Why\nx")
    expected = (
        "# Decisions\n\n## {} · Money is in cents\n\n> author: ada · tags: money, db\n\nFloats drift.\n### Why\nx\n"
    )
    assert Path(done.stdout.strip()).read_text() == expected.format(dt.date.today())
    assert "knowledge/memory/decisions" in load(ada.docs).records


@pytest.mark.parametrize(
    "words",
    [["Cents", "Why."], ["Cents", "--text", "Why."], ["--title", "Cents", "--body", "Why."], ["--title=Cents", "Why."]],
)
def test_title_and_text_may_be_given_as_options(ada, words):
    [entry] = parse_entries(Path(ada.hooks("save", "learning", *words).stdout.strip()).read_text())
    assert (entry.title, entry.text.rpartition("\n\n")[2]) == ("Cents", "Why.")


@pytest.mark.parametrize(
    "args",
    [["save", "learning"], ["save", "learning", "--text", "x"], ["save", "learning", "a", "b", "c"], ["handoff"]],
)
def test_missing_or_unquoted_words_save_nothing(ada, args):
    ada.hooks(*args, expect=2)
    assert git(ada.docs, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("title", "text", "cause"),
    [
        ("EXCEL  needs a bom.", "Again", "already has an entry"),
        ("Deploy key", f"It is {KEY}", "holds a secret"),
        (KEY, "", "holds a secret"),
        ("Customer", "It is CUST-123", "holds a secret"),
        ("Snippet", "```\nopen", "leaves a code fence"),
        ("Aside <private>", "", "private span open"),
        (" ", "No title", "no title"),
    ],
)
def test_a_refused_entry_changes_nothing(ada, title, text, cause):
    ada.configure('[privacy]\npatterns = ["CUST-[0-9]+"]')
    commit(ada.docs, {"docs/memory/learnings.md": "## 2026-04-02 · Excel needs a BOM\n"})
    done = ada.hooks("save", "learning", title, text, expect=1)
    assert cause in done.stderr
    assert KEY not in done.stderr
    assert git(ada.docs, "status", "--porcelain") == ""


def test_saving_keeps_private_parts_and_the_files_encoding(ada):
    old = "# Learnings\r\n\r\n<private>Ours</private>".encode("utf-16")
    path = write(ada.docs, {"docs/memory/learnings.md": old}) / "docs/memory/learnings.md"
    ada.hooks("save", "learning", "Größe")
    assert path.read_bytes().startswith(old)
    assert path.read_bytes().decode("utf-16").endswith("· Größe\r\n\r\n> author: ada\r\n")


def test_without_the_docs_clone_nothing_is_written(ada, tmp_path):
    done = ada.hooks("save", "learning", "Lost", env={"OXFLOW_ROOT": str(tmp_path / "absent")}, expect=2)
    assert "Clone it there" in done.stderr
    assert not (tmp_path / "absent").exists()


def test_twenty_saves_at_once_lose_nothing(ada):
    wanted = [f"Fact {number}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda title: ada.hooks("save", "learning", title), wanted))
    assert sorted(titles(ada.docs / "docs/memory/learnings.md")) == sorted(wanted)


def test_a_plain_pull_keeps_both_developers_entries_and_handoffs(tmp_path):
    remote = bare_remote(tmp_path)
    team = [desk(tmp_path / name, remote=remote) for name in ("ada", "bo")]
    for developer in team:
        developer.hooks("save", "learning", f"From {developer.code.parent.name}", "Run:\n```\nmake\n```")
        developer.hooks("handoff", "--summary", "Begun")
        commit(developer.docs)
    for developer in team:
        git(developer.docs, "pull", "-q", "--rebase")
        git(developer.docs, "push", "-q")
    assert titles(team[1].docs / "docs/memory/learnings.md") == ["From ada", "From bo"]
    assert len(list((team[1].docs / "docs/memory/handoffs").iterdir())) == 2


def test_a_handoff_carries_the_state_of_the_checkout_and_the_last_test_run(ada):
    git(write(ada.code, {"new file.py": ""}), "switch", "-qc", "8.10")
    script = f"print('{KEY}', '```'); print('1 failed'); exit(3)"
    assert "1 failed" in ada.hooks("test", sys.executable, "-c", script, expect=3).stdout
    path = ada.hooks("handoff", "--summary", "Half", "--done", "Rows", "--next", "A", "--next", "B", "--blocker", "CI")
    (handoff,) = load(ada.docs).of_kind(Kind.KNOWLEDGE)
    sections = {section.title: section.plain.split() for section in handoff.body.sections}
    assert " ".join(sections.pop("Last test run")).startswith("Failed with exit code 3")
    assert sections == {
        "Summary": ["Half"],
        "Done": ["Rows"],
        "Next": ["A", "B"],
        "Blockers": ["CI"],
        "Uncommitted files": ["new", "file.py"],
    }
    text = Path(path.stdout.strip()).read_text()
    assert 'branch: "8.10"' in text
    assert "1 failed\n````" in text
    assert KEY not in text


def test_a_handoff_replaces_only_its_own_chats(ada):
    for session, summary in (("one", "First"), ("two", "Second"), ("one", "Third")):
        ada.hooks("handoff", "--summary", summary, env={"CLAUDE_CODE_SESSION_ID": session})
    ada.hooks("handoff", "--summary", KEY, "--session", "two", expect=1)
    assert sorted(record.summary for record in load(ada.docs).of_kind(Kind.KNOWLEDGE)) == ["Second", "Third"]


def test_one_argument_is_a_shell_line_and_a_missing_program_is_explained(ada):
    assert ada.hooks("test", "--", "echo a && echo b").stdout == "a\nb\n"
    assert "could not be run" in ada.hooks("test", "no-such-program", "-q", expect=2).stderr
