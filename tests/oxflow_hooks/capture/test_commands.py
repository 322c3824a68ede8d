"""`capture`, `backfill` and `forget`, as a user runs them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from oxflow_hooks.agents.claude.storage import project_folder
from oxflow_hooks.commands import group
from support import git, run, write
from support.chats import Chat, desk
from support.fakes import KEY


@pytest.fixture
def quick(ada):
    write(ada.code, {"oxflow.toml": 'root = "../the docs"\n[capture]\nmirror_mb = 0\n'})
    return ada


def save_as_the_client(chat):
    return chat.save(project_folder(chat.cwd))


def test_capture_takes_a_session_id_and_says_what_it_did(quick):
    save_as_the_client(chat := Chat(quick.code).works())
    said = quick.command("capture", chat.id, "--no-model", "--author", "Bo").stdout
    assert quick.recap["author"] == "bo"
    assert all(part in said for part in (str(quick.recaps[0]), "Pushed to origin/main.", f"{chat.id}.jsonl"))


def test_given_the_docs_repo_capture_finds_the_code_repo_that_points_at_it(quick, tmp_path):
    transcript = Chat(quick.code, session_id="../../odd id").works().save(tmp_path, "copy.jsonl")
    row = json.loads(run("oxflow-hooks", "capture", transcript, "--root", quick.docs, "--json", cwd=tmp_path).stdout)
    assert (row["session_id"], row["state"], row["recap"] in quick.pushed) == ("------odd-id", "done", True)


def test_one_chat_captured_several_times_at_once_gets_one_recap(quick, tmp_path):
    transcript = Chat(quick.code).works().save(tmp_path)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: quick.command("capture", transcript), range(3)))
    assert (len(quick.recaps), git(quick.remote, "rev-list", "--count", "main")) == (1, "2")


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["capture", "absent.jsonl"], 2, "no transcript"),
        (["capture", "src"], 2, "backfill"),
        (["capture", "notes.txt"], 2, "no transcript"),
        (["forget", "../nobody"], 2, "no chat or recap"),
    ],
)
def test_bad_input_gets_a_message(quick, args, code, message):
    write(quick.code, {"notes.txt": "one\ntwo\n"})
    assert message in quick.command(*args, expect=code).stderr


def test_backfill_shows_its_plan_takes_only_this_repos_chats_and_upgrades_later(quick, model):
    wanted = [Chat(quick.code).works(f"Use {KEY}"), Chat(quick.code / "src").works()]
    others = [
        Chat(f"{quick.code}-admin").works(),
        Chat(quick.code).user("hi").agent("Hello."),
        Chat(quick.code).works().user("<command-name>/no-capture</command-name>"),
    ]
    for chat in (*wanted, *others):
        save_as_the_client(chat)

    plan = quick.command("backfill", stdin="y\n", expect=1).stdout
    assert all(part in plan for part in ("publishes 2 chats as ada", "pushed", "Claude plan", "opted out"))
    assert (KEY in plan, quick.recaps, model.requests) == (False, [], [])

    def actions(*args):
        rows = json.loads(quick.command("backfill", "--json", *args).stdout)
        return {row["session_id"]: row["action"] for row in rows if row["action"] != "skip"}

    assert actions("--no-model", "--yes") == {chat.id: "new" for chat in wanted}
    assert actions("--yes") == {chat.id: "upgrade" for chat in wanted}
    assert actions() == {}
    assert ["summarised_by: haiku" in path.read_text() for path in quick.recaps] == [True, True]


def test_backfill_takes_this_repos_chats_from_a_folder_of_projects_but_none_that_was_forgotten(quick, tmp_path):
    wanted, unwanted, foreign = Chat(quick.code).works(), Chat(quick.code).works(), Chat("/elsewhere").works()
    files = [chat.save(tmp_path / "backup" / chat.id[:4]) for chat in (wanted, unwanted, foreign)]
    quick.command("forget", files[1])
    args = ["backfill", str(tmp_path / "backup"), "--root", str(quick.code), "--no-model"]
    assert CliRunner().invoke(group, args, catch_exceptions=False).exit_code == 1
    assert quick.recaps == []
    CliRunner().invoke(group, [*args, "--yes"], catch_exceptions=False)
    assert quick.recap["session_id"] == wanted.id


@pytest.mark.parametrize("by", ["its author", "a teammate"])
def test_forget_removes_the_recap_and_mirror_and_names_what_remains(ada, tmp_path, monkeypatch, by):
    transcript = (chat := Chat(ada.code).works()).save(tmp_path)
    ada.command("capture", transcript)
    commit, name, who = git(ada.docs, "log", "-1", "--format=%h"), chat.id[:8], ada
    if by == "a teammate":
        name, who = ada.recaps[0].stem, desk(tmp_path / "bo", ada.remote)
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    said = who.command("forget", name).stdout
    assert all(part in said for part in (commit, str(Path("ada/2026-04", f"{chat.id}.jsonl"))))
    assert not [path for path in who.pushed if "sessions" in path]
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    assert "opted out" in ada.command("capture", chat.works().save(tmp_path)).stdout
    assert (ada.recaps, who.recaps, who.is_clean) == ([], [], True)
