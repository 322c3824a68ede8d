"""What an agent records reaches the team: checked, merged, and under a number of its own."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from oxflow_brain import Kind, Status, load
from oxflow_brain.writing.records import new_decision
from oxflow_hooks.memory.store.entries import parse_entries, save
from oxflow_hooks.memory.sync import sync, to_share, work_of
from support import commit, git, run, write
from support.team import Talk, bare_remote, desk


def chat_writes(who, chat, files):
    """As the client's Write tool does, and records."""
    for path, text in files.items():
        file = who.docs / path
        details = {"originalFile": file.read_text()} if file.exists() else {"type": "create"}
        write(who.docs, {path: text})
        chat.add(
            [{"type": "tool_use", "id": path, "name": "Write", "input": {"file_path": str(file), "content": text}}],
            "assistant",
        )
        chat.add([{"type": "tool_result", "tool_use_id": path}], toolUseResult=details)


def test_only_the_chats_own_records_are_shared_and_its_other_files_are_named(tmp_path):
    ada = desk(tmp_path)
    write(ada.docs, {"decisions/0009-my-draft.md": "# Not yet"})
    (chat := Talk(ada.code)).start()
    chat_writes(ada, chat, dict.fromkeys(("knowledge/a.md", "specs/b.md", "research/c.csv"), "# Text"))
    write(ada.docs, {"research/2026-04-20-typed-meanwhile.md": "# Mine"})
    chat.stop()
    changed = to_share(ada.settings, chat.session_id, work_of(ada.settings, chat.session_id))
    assert list(changed.offers) == changed.recorded == ["knowledge/a.md"]
    assert changed.left == ["research/2026-04-20-typed-meanwhile.md", "research/c.csv", "specs/b.md"]


def test_four_clones_that_write_at_once_lose_nothing_and_share_no_number(tmp_path, monkeypatch):
    names = ["ada", "bo", "cy", "di"]
    old = {
        f"decisions/000{number}-old-{name}.md": "# Old\n\nStatus: accepted\n" for number, name in enumerate(names, 1)
    }
    remote = bare_remote(tmp_path, {"knowledge/index.md": "# Map\n", **old})
    team = [desk(tmp_path / name, remote=remote) for name in names]
    for number, (name, developer) in enumerate(zip(names, team, strict=True), 1):
        (chat := Talk(developer.code, name)).start()
        settings = developer.settings
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", name)
        save(settings, "learning", f"Seen by {name}", "Because.", {"agent": "claude"})
        path = new_decision(
            settings, f"Choice of {name}", author=name, day=dt.date.today(), state="accepted", supersedes=[str(number)]
        )
        chat_writes(developer, chat, {"knowledge/index.md": f"# Map\n- [ADR-005](../decisions/{path.name})\n"})
        chat.stop()
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda dev: run("python", "-m", "oxflow_hooks.memory.sync", dev.code, dev.code.parent.name), team)
        )

    sync(team[0].code, "ada")
    docs, brain = team[0].docs, load(team[0].docs)
    assert [git(developer.docs, "status", "--porcelain") for developer in team] == [""] * 4
    assert sorted(e.title for e in parse_entries((docs / "docs/memory/learnings.md").read_text())) == [
        f"Seen by {name}" for name in names
    ]
    decisions = brain.of_kind(Kind.DECISION)
    assert [decision.id for decision in decisions] == list("12345678")
    for new in decisions[4:]:
        retired = decisions[names.index(new.authors[0])]
        assert (retired.status, retired.status_text) == (Status.SUPERSEDED, f"Superseded by {new.label}")
        assert f"- [{new.label}](../{new.source})" in (docs / "knowledge/index.md").read_text()


@pytest.mark.parametrize("pulled", [False, True])
def test_a_bare_mention_follows_a_renumbered_decision_only_in_our_unpushed_lines(tmp_path, pulled):
    older = "# Log\n\n- ADR-001 is reserved.\n"
    remote = bare_remote(tmp_path, {"knowledge/log.md": older})
    ada, bo = desk(tmp_path / "ada", remote=remote), desk(tmp_path / "bo", remote=remote)
    git(commit(bo.docs, {"decisions/0001-csv.md": "# CSV"}), "push", "-q")
    if pulled:
        git(ada.docs, "pull", "-q")
    (chat := Talk(ada.code)).start()
    ours = "- We chose {}, unlike ADR-0010.\n- See [ADR-001](../decisions/0001-csv.md).\n"
    chat_writes(ada, chat, {"decisions/0001-cents.md": "# Cents", "knowledge/log.md": older + ours.format("ADR-001")})
    chat.stop()
    sync(ada.code, chat.session_id)
    assert git(remote, "show", "main:knowledge/log.md") + "\n" == older + ours.format("ADR-002")
