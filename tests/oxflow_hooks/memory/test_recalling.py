"""The notes that an agent gets on a prompt, and when it first opens a file."""

import json
import re

import pytest

from oxflow_brain import snapshot
from oxflow_hooks.memory import recalling, snapshots
from oxflow_hooks.runtime.events import Event
from oxflow_hooks.runtime.project import project_at
from support import commit, git, run, write
from support.claude import wait_for
from support.team import bare_remote, desk

RECAP, REASON = "status/sessions/2026-04-20-login-bo.md", "the bank's token lasts no longer"
TEXT = f"# TL;DR\nLogin.\n\n# Decisions\n- The session timeout is 30 minutes: {REASON}.\n\n# Files touched\napp.py\n"
PROMPT = "Raise the session timeout"


@pytest.fixture
def refreshes(monkeypatch):
    monkeypatch.setattr(snapshots, "refresh_later", (asked := []).append)
    return asked


@pytest.fixture
def ada(tmp_path, refreshes):
    made = desk(tmp_path)
    write(made.docs, {RECAP: TEXT})
    snapshots.refresh(made.settings)
    return made


def told(developer, name, files=(), chat="chat-1", **payload):
    event = Event(name, "claude", chat, developer.code, None, payload, tuple(developer.code / path for path in files))
    reply = recalling.handle(event, project_at(developer.code))
    return reply.context if reply else ""


def test_a_note_has_its_source_and_comes_once_in_a_chat(ada):
    text = told(ada, "UserPromptSubmit", prompt=PROMPT)
    assert all(words in text for words in (REASON, RECAP, "not orders"))
    assert told(ada, "UserPromptSubmit", prompt=PROMPT) == told(ada, "PostToolUse", ["app.py"]) == ""
    assert told(ada, "PostToolUse", ["app.py"], chat="chat-2") == text
    assert told(ada, "PostToolUse", ["app.py"], agent_id="a subagent") == text


@pytest.mark.parametrize(
    ("command", "opens"),
    [("sed -n '1,9p' app.py", True), ("ls && cat ./app.py|head", True), ("git add app.py", False), ("cat b.py", False)],
)
def test_a_file_may_be_opened_with_the_shell(ada, command, opens):
    assert (REASON in told(ada, "PostToolUse", tool_input={"command": command})) == opens


@pytest.mark.parametrize(
    "change",
    [
        {RECAP: f"---\nprivate: true\n---\n{TEXT}"},
        {RECAP: TEXT.replace(REASON, f"<private>{REASON}</private>")},
        {".gitignore": "*login*"},
        {"mkdocs.yml": "docs_dir: status\nexclude_docs: sessions/"},
        {"oxflow.toml": 'exclude = ["status/"]'},
        {"oxflow.toml": '[privacy]\npatterns = ["bank\'s token"]'},
        {RECAP: TEXT.replace(REASON, "so be it")},
    ],
)
def test_what_was_hidden_a_moment_ago_is_not_quoted(ada, refreshes, change):
    write(ada.docs, change)
    assert told(ada, "UserPromptSubmit", prompt=PROMPT) == told(ada, "PostToolUse", ["app.py"]) == ""
    snapshots.refresh(refreshes[0])
    assert REASON not in told(ada, "PostToolUse", ["app.py"])
    assert REASON.encode() not in snapshot.location(ada.settings).read_bytes()


def test_a_pushed_recap_is_told_before_it_is_pulled_and_no_longer_once_it_is_withdrawn(tmp_path, refreshes):
    remote = bare_remote(tmp_path)
    ada, bo = (desk(tmp_path / name, remote=remote) for name in ("ada", "bo"))
    git(commit(bo.docs, {RECAP: TEXT}), "push", "-q")
    git(ada.docs, "fetch", "-q")
    snapshots.refresh(ada.settings)
    assert REASON in told(ada, "PostToolUse", ["app.py"])
    assert REASON in run("oxflow-wiki", "recall", PROMPT, cwd=ada.code).stdout
    git(ada.docs, "pull", "-q")
    snapshots.refresh(ada.settings)
    (bo.docs / RECAP).unlink()
    git(commit(bo.docs), "push", "-q")
    git(ada.docs, "fetch", "-q")
    assert told(ada, "PostToolUse", ["app.py"], chat="chat-2") == ""


def test_with_no_snapshot_a_hook_says_nothing_and_one_is_made_in_the_background(tmp_path):
    ada = desk(tmp_path, {RECAP: TEXT})
    payload = json.dumps({"session_id": "a", "cwd": str(ada.code), "prompt": PROMPT})
    assert ada.hooks("run", "UserPromptSubmit", stdin=payload).stdout == ""
    wait_for(snapshot.location(ada.settings).exists)
    answer = json.loads(ada.hooks("run", "UserPromptSubmit", stdin=payload).stdout)["hookSpecificOutput"]
    assert (answer["hookEventName"], REASON in answer["additionalContext"]) == ("UserPromptSubmit", True)


def test_a_file_with_nothing_to_say_costs_no_import(ada):
    def imported(path):
        payload = json.dumps({"session_id": "a", "cwd": str(ada.code), "tool_input": {"file_path": path}})
        log = ada.hooks("run", "PostToolUse", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return set(re.findall(r"\| +(msgspec|tomllib|yaml)$", log, re.M))

    assert [imported(path) for path in ("app.py", "app.py", "other.py")] == [{"msgspec", "tomllib"}, set(), set()]
