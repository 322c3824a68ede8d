"""`import`: from Claude Code's private auto memory to the team's learnings."""

import json

import pytest

from oxflow_hooks.agents.claude.storage import project_folder
from support import git, write
from support.team import desk

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
NOTES = {
    "MEMORY.md": "# Memory\n- [Queue](queue.md) — retries\n\n## Build\nRun make twice.\n\n## User preferences\nHIDDEN",
    "queue.md": "---\nname: Queue retries\ndescription: Three times\ntype: project\n---\n"
    "On feat/queue, against postgres://localhost/dev. <private>HIDDEN</private>",
    "csv.md": "# CSV quirks\n\n## Excel\nFor OX-12, see /home/ada/notes.",
    "role.md": "---\nname: Role\nmetadata:\n  type: user\n---\nHIDDEN",
    "user_habits.md": "HIDDEN",
    "deploy.md": f"HIDDEN {KEY}",
    "login.md": f'HIDDEN password = "{KEY[4:16]}"',
}


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path)


@pytest.fixture
def notes(ada, home):
    return write(project_folder(ada.code) / "memory", NOTES)


def plan(ada, *args, **options):
    return {step["note"]: step["action"] for step in json.loads(ada.hooks("import", "--json", *args, **options).stdout)}


def learnings(ada):
    return ada.docs / "docs/memory/learnings.md"


def test_it_shows_a_plan_and_writes_only_with_apply(ada, notes):
    shown = ada.hooks("import").stdout
    assert "skip    deploy.md: it holds a secret" in shown
    assert "Add --apply" in shown
    assert git(ada.docs, "status", "--porcelain") == ""

    added = [note for note, action in plan(ada, "--apply").items() if action == "add"]
    assert added == ["MEMORY.md#Build", "csv.md", "queue.md"]
    text = learnings(ada).read_text()
    assert (
        "· CSV quirks\n\n> agent: claude · author: ada · tags: auto-memory\n\n### Excel\nFor OX-12, see ~/notes."
        in text
    )
    assert "HIDDEN" not in text
    assert set(plan(ada, "--apply").values()) == {"keep", "skip"}
    assert learnings(ada).read_text() == text
    assert {path.name: path.read_text() for path in notes.iterdir()} == NOTES


@pytest.mark.parametrize(
    ("flags", "taken"),
    [
        (["--branch", "feat/queue"], ["queue.md"]),
        (["--branch", "feat/csv", "--alias", "ox-12"], ["csv.md"]),
        (["--branch", "feat/que", "--alias", "OX-1"], []),
    ],
)
def test_it_can_keep_to_one_branch(ada, notes, flags, taken):
    assert [note for note, action in plan(ada, *flags).items() if action == "add"] == taken


def test_it_updates_and_prunes_when_asked_but_spares_what_people_wrote(ada, notes):
    ada.hooks("import", "--apply")
    ada.hooks("save", "learning", "By hand")
    before = learnings(ada).read_text().replace("make twice", "make once")
    learnings(ada).write_text(before)
    write(notes, {"MEMORY.md": "## Build\nRun make thrice.", "queue.md": NOTES["queue.md"].replace("Three", "Five")})
    (notes / "csv.md").unlink()

    ada.hooks("import", "--apply")
    assert learnings(ada).read_text() == before
    steps = plan(ada, "--apply", "--update", "--prune")
    assert (steps["MEMORY.md#Build"], steps["queue.md"], steps["CSV quirks"]) == ("keep", "update", "prune")
    text = learnings(ada).read_text()
    assert [word in text for word in ("make once", "Five times", "By hand", "Three", "CSV", "\n\n\n")] == [
        1,
        1,
        1,
        0,
        0,
        0,
    ]


def test_pruning_leaves_other_branches_and_other_peoples_imports(ada, notes, tmp_path):
    ada.hooks("import", "--apply")
    before = learnings(ada).read_text()
    ada.hooks("import", "--apply", "--prune", "--branch", "feat/queue")
    ada.hooks("import", write(tmp_path / "bo", {"twin.md": "# Queue retries\nTheirs"}), "--apply", "--prune")
    assert learnings(ada).read_text() == before


def test_with_no_auto_memory_it_says_where_it_looked(ada):
    assert "There are no notes in" in ada.hooks("import", "--apply").stdout
    assert git(ada.docs, "status", "--porcelain") == ""
