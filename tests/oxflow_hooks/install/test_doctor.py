import json
import os
import sys

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.install.checks import Result, inspect
from oxflow_hooks.runtime import state
from support import commit, git, run, write
from support.claude import StandIn


@pytest.fixture
def code(tmp_path):
    git(tmp_path, "init", "--bare", "docs.git")
    git(tmp_path, "clone", "docs.git", "my docs")
    run("oxflow-hooks", "install", commit(tmp_path / "my code"), "--root", tmp_path / "my docs")
    git(commit(tmp_path / "my docs"), "push")
    return commit(tmp_path / "my code")


def test_a_sound_setup_passes_and_is_left_as_it_was(code, tmp_path):
    head = git(tmp_path / "docs.git", "rev-parse", "HEAD")
    with StandIn() as model:
        checks = json.loads(run("oxflow-hooks", "doctor", code, "--json", env=model.env).stdout)
    assert {check["result"] for check in checks} == {"ok"}
    assert "recap pushed" in checks[-1]["detail"]
    assert model.requests == []
    assert git(tmp_path / "docs.git", "rev-parse", "HEAD") == head
    assert git(code, "status", "--porcelain") == git(tmp_path / "my docs", "status", "--porcelain") == ""
    assert not list(state.folder("capture").rglob("*.json"))


def test_a_model_that_gives_no_summary_is_found_on_request(code):
    with StandIn(structured=None) as model:
        said = run("oxflow-hooks", "doctor", code, "--model", env=model.env, expect=1).stdout
    assert "broken  test chat: Failed in Claude Code: summarised." in said
    assert "did not answer in the form" in said


def test_a_repo_that_was_never_wired_fails_with_the_fix(tmp_path):
    assert "Fix: Run `oxflow-hooks install`." in run("oxflow-hooks", "doctor", commit(tmp_path), expect=1).stdout


def test_each_broken_link_is_named_with_its_fix(code, tmp_path, home, monkeypatch):
    def fix(name):
        return next(
            c.fix or c.detail for c in inspect(load_settings(code)) if (c.name, c.result) == (name, Result.BROKEN)
        )

    (tmp_path / "docs.git").rename(tmp_path / "gone.git")
    assert "git fetch" in fix("remote")
    write(tmp_path / "my docs", {".gitignore": "status/"})
    assert ".gitignore" in fix("docs repo")
    (tmp_path / "my docs").rename(tmp_path / "moved")
    assert "OXFLOW_ROOT" in fix("docs repo")
    write(home, {".claude/settings.json": '{"disableAllHooks": true}'})
    assert "disableAllHooks" in fix("hooks")
    write(code, {".claude/settings.json": "{"})
    assert "not valid JSON" in fix("hooks")
    write(code, {".claude/settings.json": "{}"})
    assert "install" in fix("deny rules")
    monkeypatch.setenv("PATH", os.defpath)
    assert "PATH" in fix("command")
    monkeypatch.setattr(sys, "executable", "false")
    assert "Reinstall" in fix("shell filter")
