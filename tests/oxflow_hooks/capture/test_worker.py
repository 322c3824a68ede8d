"""The hooks, the queue and the detached worker, as separate processes."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from platformdirs import user_data_path

from oxflow_hooks.capture import hooks, status, worker
from oxflow_hooks.runtime import queue
from oxflow_hooks.runtime.events import Event
from oxflow_hooks.runtime.project import project_at
from support import git, write
from support.agent import Agent
from support.chats import Chat, desk, team_remote
from support.claude import wait_for

pytestmark = pytest.mark.slow

QUICK = "[capture]\nmirror_mb = 0\n"

# Runs the worker, and kills it just after a function has returned.
KILLER = """
import importlib, os, pathlib, signal, sys
from oxflow_hooks.capture import worker

module, _, name = sys.argv[2].partition(":")
owner = importlib.import_module(f"oxflow_hooks.{module}")
*classes, name = name.split(".")
owner = getattr(owner, classes[0]) if classes else owner
step = getattr(owner, name)
setattr(owner, name, lambda *args: (step(*args), os.kill(os.getpid(), signal.SIGKILL)))
worker.work(pathlib.Path(sys.argv[1]))
"""
STEPS = {
    "taken": "runtime.queue:move",
    "scrubbed": "capture.scrubbing:ScrubbedChat.archive",
    "summarised": "capture.recap.prose:from_transcript",
    "written": "capture.recap.saving:RecapStore.save_recap",
    "committed": "sharing.clone:Clone.commit",
    "pushed": "sharing.clone:Clone.push",
    "on disk": "sharing.clone:Clone.switch_tree",
    "fast-forwarded": "sharing.sending:_catch_up",
    "archived": "archive:store",
}


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path / "ada", team_remote(tmp_path, {"knowledge/log.md": "# Log\n"}), QUICK)


@pytest.fixture
def fire(ada, tmp_path, monkeypatch):
    """Calls a hook in this process, and leaves it to the test to run the worker."""
    monkeypatch.setattr("oxflow_hooks.runtime.state.spawn", lambda *_: None)
    monkeypatch.setattr(worker, "_QUIET_SECONDS", 0)

    def fired(event, chat, project=ada.code, **payload):
        transcript = chat.save(tmp_path / "chats") if chat.records else tmp_path / "absent.jsonl"
        pid = int(os.environ.get("CLAUDE_PID", 0))
        hooks.handle(Event(event, "claude", chat.id, project, transcript, payload, client_pid=pid))
        return transcript

    return fired


def states():
    return [row.state for row in status.rows()]


def archived():
    return list(user_data_path("oxflow").glob("archive/*/*/*.jsonl"))


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_worker_killed_at_any_step_loses_and_repeats_nothing(ada, fire, tmp_path, step):
    bo = desk(tmp_path / "bo", ada.remote)
    fire("SessionEnd", Agent(ada).writes("knowledge/log.md", "# Log\n\n- ada\n"))
    git(write(bo.docs, {"knowledge/log.md": "# Log\n\n- bo\n"}), "commit", "-am", "Log")
    git(bo.docs, "push")

    assert subprocess.run([sys.executable, "-c", KILLER, ada.code, step]).returncode == -signal.SIGKILL
    assert states() == ["incomplete"]
    worker.work(ada.code)

    assert states() == ["done"]
    assert [path for path in ada.pushed if "sessions" in path] == [f"status/sessions/{ada.recaps[0].name}"]
    assert ada.published("knowledge/log.md").split() == ["#", "Log", "-", "bo", "-", "ada"]
    assert (len(ada.recaps), len(archived()), ada.is_clean) == (1, 1, True)
    assert git(ada.remote, "rev-list", "--count", "main") == "3"
    assert git(ada.docs, "rev-parse", "HEAD") == git(ada.remote, "rev-parse", "main")


def test_twenty_chats_that_end_at_once_in_two_clones_all_arrive(ada, tmp_path):
    desks = [ada, desk(tmp_path / "bo", ada.remote, QUICK)] * 10
    chats = [Chat(who.code).works() for who in desks]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda who, chat: who.hook("SessionEnd", chat, chat.save(tmp_path)), desks, chats))
    wait_for(lambda: states() == ["done"] * 20, seconds=600)

    recaps = [ada.published(path) for path in ada.pushed if "sessions" in path]
    assert sorted(sum(chat.id in recap for recap in recaps) for chat in chats) == [1] * 20
    assert len(recaps) == len(archived()) == 20
    for who in desks[:2]:
        who.command("status", "--retry")
        assert (who.is_clean, len(who.recaps)) == (True, 20)


def test_the_next_start_finishes_a_chat_whose_client_is_gone_and_no_other(ada, fire, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        killed, live = Chat(ada.code).works(), Chat(ada.code).works()
        for chat, pid in ((killed, client.pid), (live, os.getpid())):
            monkeypatch.setenv("CLAUDE_PID", str(pid))
            fire("Stop", chat)
        assert states() == ["running", "running"]
        client.kill()
    assert sorted(states()) == ["incomplete", "running"]
    worker.work(ada.code)
    assert (ada.recap["session_id"], sorted(states())) == (killed.id, ["done", "running"])


def test_a_client_that_tells_no_pid_is_gone_once_another_starts(ada, fire):
    fire("Stop", chat := Chat(ada.code).works())
    worker.work(ada.code, starting=chat.id)
    assert states() == ["running"]
    worker.work(ada.code, starting="another")
    assert states() == ["done"]


def test_after_a_reboot_a_reused_pid_is_not_taken_for_the_client():
    assert queue.Job("id", "", "", "", pid=os.getpid(), birth="another-boot/1").client_is_gone


def test_a_push_captures_a_chat_that_goes_on(ada, fire, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    chat = Chat(ada.code).works()
    fire("SessionStart", chat)
    fire("PostToolUse", chat)
    assert states() == ["queued"]
    worker.work(ada.code)
    assert (states(), len(ada.recaps)) == (["running"], 1)
    fire("SessionEnd", chat.edit("later.py"))
    worker.work(ada.code)
    assert states() == ["done"]
    assert "later.py" in ada.recap.content


def test_the_variable_opts_a_chat_out_for_good(ada, fire, monkeypatch):
    chat = Chat(ada.code).works()
    with monkeypatch.context() as patch:
        patch.setenv("OXFLOW_CAPTURE", "off")
        fire("SessionStart", chat)
    transcript = fire("SessionEnd", chat)
    worker.work(ada.code)
    assert "opted out" in ada.command("backfill", transcript.parent).stdout
    assert "opted out" in ada.command("capture", transcript).stdout
    assert (ada.recaps, archived()) == ([], [])


def test_an_opted_out_chat_does_not_cost_another_its_capture(ada, fire, monkeypatch):
    fire("SessionEnd", Chat(ada.code).works())
    monkeypatch.setenv("OXFLOW_CAPTURE", "off")
    subprocess.run([sys.executable, "-m", worker.__name__, ada.code], check=True)
    assert len(ada.recaps) == 1


def test_a_chat_in_which_nothing_was_typed_is_no_failure_but_a_lost_transcript_is(ada, fire):
    fire("SessionEnd", Chat(ada.code))
    fire("PostToolUse", Chat(ada.code).works()).unlink()
    worker.work(ada.code)
    (row,) = status.rows()
    assert (row.state, "is gone" in row.cause) == ("failed", True)


def test_a_failure_that_can_be_mended_is_tried_again(ada, fire):
    fire("SessionEnd", Chat(ada.code).works())
    ada.docs.rename(away := ada.docs.with_name("away"))
    worker.work(ada.code)
    (row,) = json.loads(ada.command("status", "--json").stdout)
    assert (row["state"], "no docs repo" in row["cause"]) == ("failed", True)
    away.rename(ada.docs)
    worker.work(ada.code)
    assert (states(), len(ada.recaps)) == (["done"], 1)


@pytest.mark.parametrize(("mended", "recaps"), [("enabled = false", 0), ("", 1)])
def test_a_chat_waits_while_a_setting_is_misspelt(ada, fire, mended, recaps):
    settings = (ada.code / "oxflow.toml").read_text()
    write(ada.code, {"oxflow.toml": settings.replace("[capture]", "[capture]\nenable = false")})
    assert "Did you mean `enabled`" in project_at(ada.code).problem
    fire("SessionEnd", Chat(ada.code).works())
    worker.work(ada.code)
    (row,) = status.rows()
    assert ("Did you mean `enabled`" in row.cause, len(ada.recaps)) == (True, 0)
    write(ada.code, {"oxflow.toml": settings.replace("[capture]", f"[capture]\n{mended}")})
    worker.work(ada.code)
    assert len(ada.recaps) == recaps


def test_a_push_and_an_upload_wait_show_in_status_and_go_later(ada, fire, s3):
    settings = (ada.code / "oxflow.toml").read_text()
    write(ada.code, {"oxflow.toml": settings + s3.settings.replace(s3.bucket, "no-such-bucket")})
    ada.remote.rename(away := ada.remote.with_name("away"))
    transcript = fire("SessionEnd", Chat(ada.code).works())
    worker.work(ada.code)
    shown = ada.command("status").stdout
    assert all(words in shown for words in ("incomplete", "the push of", "the upload to the archive waits"))

    transcript.unlink()
    away.rename(ada.remote)
    write(ada.code, {"oxflow.toml": settings + s3.settings})
    worker.work(ada.code)
    assert (states(), len(s3.objects()), len(ada.pushed)) == (["done"], 1, 3)


def test_a_chat_in_a_worktree_is_captured_after_the_worktree_is_gone(ada, fire, tmp_path):
    git(ada.code, "worktree", "add", "-q", tree := tmp_path / "elsewhere" / "tree")
    fire("SessionEnd", Chat(tree).works(), project=tree)
    git(ada.code, "worktree", "remove", tree)
    worker.work(ada.code)
    assert "\nsrc/export.py\n" in ada.recap.content


def test_the_setting_turns_the_hooks_capture_off(ada, fire):
    write(ada.code, {"oxflow.toml": 'root = "../the docs"\n[capture]\nenabled = false\n'})
    fire("SessionEnd", Chat(ada.code).works())
    worker.work(ada.code)
    assert (states(), ada.recaps) == ([], [])


def test_the_end_of_a_chat_imports_nothing_heavy():
    code = "import sys, oxflow_hooks.capture.hooks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"click", "dataclasses", "filelock", "subprocess", "oxflow_brain.settings"} & set(loaded)
