"""Whose login a summary by Claude Code uses, and what happens without one."""

import json

import pytest

from oxflow_hooks.capture import status, worker
from oxflow_hooks.capture.pipeline import capture
from oxflow_hooks.install.checks import inspect
from oxflow_hooks.runtime import queue
from support import write
from support.chats import PROSE, Chat

DECLINED = "a-key-that-its-owner-declined"


@pytest.fixture
def captured(ada, tmp_path):
    return lambda: capture(ada.settings, Chat(ada.code).works().save(tmp_path), author="ada")


def test_a_declined_key_is_never_sent(ada, model, captured, home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", DECLINED)
    login = {"accessToken": "the-plan", "expiresAt": 9e12, "scopes": ["user:inference"]}
    choices = {"customApiKeyResponses": {"rejected": [DECLINED[-20:]]}}
    write(
        home, {".claude.json": json.dumps(choices), ".claude/.credentials.json": json.dumps({"claudeAiOauth": login})}
    )
    captured()
    assert (ada.recap["title"], model.credentials) == (PROSE["title"], {"Bearer the-plan"})


def test_the_repos_key_helper_is_used(ada, model, captured, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    write(ada.code, {".claude/settings.json": '{"apiKeyHelper": "cat key.txt"}', "key.txt": "the-teams-key"})
    captured()
    assert (ada.recap["title"], "the-teams-key" in model.credentials) == (PROSE["title"], True)


def test_without_a_login_status_doctor_and_the_next_chat_say_so_and_a_later_capture_mends_it(
    ada, model, captured, monkeypatch
):
    def capture_check():
        return next(check for check in inspect(ada.settings) if check.name == "capture")

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "cannot log in" in capture_check().detail
    outcomes = [captured(), captured()]
    assert [(row.state, "could not log in" in row.cause) for row in status.rows()] == [("incomplete", True)] * 2
    assert "could not log in" in ada.hook("SessionStart", Chat(ada.code), "", source="startup").stdout
    worker.work(ada.code)
    assert len(queue.jobs(queue.UNSUMMARISED)) == 2

    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    worker.work(ada.code)
    assert [PROSE["tldr"] in ada.published(outcome.recap) for outcome in outcomes] == [True, True]
    assert ([row.state for row in status.rows()], capture_check().result) == (["done"] * 2, "ok")
