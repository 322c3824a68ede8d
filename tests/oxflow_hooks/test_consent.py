"""Nothing of a person's is recorded until they have asked for it."""

import json
import shutil

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks import dispatch
from oxflow_hooks.agents.claude import events
from oxflow_hooks.runtime import consent, state
from support import PROJECT, commit, git
from support.chats import Chat, desk, team_remote
from support.fakes import KEY


@pytest.fixture
def ben(tmp_path):
    return desk(tmp_path / "ben", team_remote(tmp_path), "capture.model = ''", joined=False)


@pytest.fixture
def workers(monkeypatch):
    """The detached processes that the hooks ask for, which are all that can publish."""
    started = []
    monkeypatch.setattr(state, "spawn", lambda module, *_: started.append(module))
    return started


def play(repo, **fields):
    """Each hook's reply to a chat that pushes, and whose command prints a key."""
    payload = {"session_id": "chat", "cwd": str(repo), "transcript_path": str(repo / "chat.jsonl"), **fields}
    payload |= {"tool_input": {"command": "git push"}, "tool_response": KEY}
    names = ("SessionStart", "PostToolUse", "Stop", "PreCompact", "SessionEnd")
    return {name: dispatch._answer(events.read_event(name, payload)) for name in names}


@pytest.mark.parametrize("settings", ["", "capture.enabled = false"])
def test_before_install_a_chat_is_guarded_and_told_why_it_is_not_captured(ben, workers, settings):
    commit(ben.code, {"oxflow.toml": f"root = '../the docs'\n{settings}"})
    replies = play(ben.code)
    assert "not captured" in replies["SessionStart"].notice
    assert "\n" not in replies["SessionStart"].notice
    assert "REDACTED" in replies["PostToolUse"].tool_output
    assert (workers, list(state.folder("capture").rglob("*.json"))) == ([], [])


def test_consent_covers_a_checkout_and_its_worktrees_but_no_other_repo(ben, workers, tmp_path):
    consent.give(ben.settings)
    state.keep_handle(ben.settings, "ben")
    play(commit(ben.code.with_name("other"), {"oxflow.toml": "root = '../the docs'"}))
    assert not workers
    git(ben.code, "worktree", "add", tmp_path / "fix")
    assert play(tmp_path / "fix")["SessionStart"].notice == ""
    assert workers


def test_a_repo_that_is_its_own_docs_repo_is_the_same_in_a_worktree(tmp_path):
    code = commit(tmp_path / "code", {"oxflow.toml": "root = 'docs'", "docs/a.md": "# A"})
    git(code, "worktree", "add", tmp_path / "fix")
    consent.give(load_settings(code))
    assert consent.is_given(load_settings(tmp_path / "fix"))


def test_pointing_the_repo_at_other_docs_takes_a_new_consent(ben):
    consent.give(ben.settings)
    commit(ben.docs.with_name("public"))
    assert not consent.is_given(load_settings(commit(ben.code, {"oxflow.toml": "root = '../public'"})))


def test_an_install_by_the_first_release_counts_until_they_leave(ben, workers):
    shutil.copy(PROJECT / "tests/formats/v1/install/handle.json", state.handle_file(ben.docs))
    other = load_settings(commit(ben.code.with_name("other"), {"oxflow.toml": "root = '../the docs'"}))
    consent.withdraw(ben.settings)
    assert not any(any(reply) for reply in play(ben.code).values())
    assert not workers
    assert play(other.repo)["SessionStart"].notice == ""
    assert workers


@pytest.mark.parametrize(
    "fields",
    [{"cursor_version": "2.4.0"}, {"hook_event_name": "sessionEnd"}, {"hookEventName": "Stop"}],
    ids=json.dumps,
)
def test_the_hooks_stand_down_for_another_client(ben, workers, fields):
    consent.give(ben.settings)
    assert not any(any(reply) for reply in play(ben.code, **fields).values())
    assert not workers


def test_publishing_by_hand_counts_but_a_dry_run_does_not(ben, tmp_path):
    transcript = Chat(ben.code).works().save(tmp_path / "chats")
    ben.command("backfill", transcript.parent, "--dry-run")
    assert not consent.is_given(ben.settings)
    assert "From now on" in ben.command("capture", transcript).stderr
    assert consent.is_given(ben.settings)
