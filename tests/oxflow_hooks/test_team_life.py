"""Chats inside the docs repo, entries saved outside a chat, and wiring that git ignores."""

import json

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.runtime import consent
from oxflow_hooks.sharing.sending import policy
from support import commit, git, run, write
from support.team import Talk, bare_remote, desk

ELSEWHERE = {"oxflow.toml": '[code]\nurl = "https://example.com/acme/app"\n'}
SAVE = "save", "decision", "First come, first served", "A lottery needs a scheduler."
CHAT = "11111111-2222-4333-8444-555555555555"


def pushed(remote):
    return git(remote, "ls-tree", "-r", "--name-only", "main")


@pytest.mark.parametrize(
    ("files", "is_pushed"),
    [
        (ELSEWHERE, True),
        ({}, False),  # A handbook, or a project that has no code yet.
        ({"app.py": "print()\n"} | ELSEWHERE, False),
    ],
)
def test_only_a_repo_that_holds_the_docs_of_code_elsewhere_is_pushed_from_inside(tmp_path, files, is_pushed):
    assert policy(load_settings(commit(tmp_path, {"README.md": "# Docs\n"} | files))) == (is_pushed, is_pushed)


def test_a_chat_inside_the_docs_repo_is_pushed_and_so_is_its_withdrawal(tmp_path):
    ada = desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path)))
    prompt = {"role": "user", "content": "Raise the limit, since a large upload takes longer than that. " * 3}
    line = {"type": "user", "uuid": "1", "timestamp": "2026-04-20T09:00:00Z", "sessionId": CHAT, "message": prompt}
    reply = {"type": "assistant", "uuid": "2", "parentUuid": "1", "message": {"role": "assistant", "content": "Done."}}
    write(tmp_path, {f"{CHAT}.jsonl": "".join(f"{json.dumps(each)}\n" for each in (line, line | reply))})
    run("oxflow-hooks", "capture", "--no-model", tmp_path / f"{CHAT}.jsonl", cwd=ada.docs)
    assert "status/sessions/2026-04-20" in pushed(remote)
    run("oxflow-hooks", "forget", CHAT, cwd=ada.docs)
    assert "status/sessions/2026-04-20" not in pushed(remote)


@pytest.mark.parametrize("place", ["code", "docs"])
def test_what_is_saved_outside_a_chat_is_pushed_but_a_begun_decision_is_not(tmp_path, place):
    ada = desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path)))
    consent.give(load_settings(ada.docs))
    run("oxflow-wiki", "new", "adr", "Half a thought", cwd=ada.code)
    run("oxflow-hooks", *SAVE, cwd=getattr(ada, place))
    run("oxflow-hooks", "handoff", "The queue is next.", cwd=getattr(ada, place))
    assert "A lottery" in git(remote, "show", "main:docs/memory/decisions.md")
    assert "docs/memory/handoffs/" in pushed(remote)
    assert "half-a-thought" not in pushed(remote)
    assert ada.hooks("status", "--retry").stderr == (
        f"Left for you to commit in {ada.docs}: decisions/0001-half-a-thought.md.\n"
    )


def test_a_save_that_waits_for_a_recent_chat_says_so(tmp_path):
    ada = desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path)))
    Talk(ada.code).start()
    assert "Not pushed yet" in ada.hooks(*SAVE).stderr
    ada.hooks("status", "--retry")
    assert "docs/memory/decisions.md" in pushed(remote)


def test_an_entry_that_was_saved_offline_goes_with_a_retry(tmp_path):
    ada = desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path)))
    away = remote.rename(tmp_path / "away")
    assert "Not shared yet" in ada.hooks(*SAVE).stderr
    away.rename(remote)
    ada.hooks("status", "--retry")
    assert "docs/memory/decisions.md" in pushed(remote)


@pytest.mark.parametrize("choice", [lambda ada: consent.look_first(True), lambda ada: consent.withdraw(ada.settings)])
def test_nothing_is_pushed_for_someone_who_looks_first_or_has_left(tmp_path, choice):
    choice(ada := desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path))))
    assert "Left for you to commit" in ada.hooks(*SAVE).stderr
    ada.hooks("status", "--retry")
    assert pushed(remote) == "README.md"


def test_someone_who_has_not_joined_is_told_how_to_share_what_they_saved(tmp_path):
    consent.withdraw((ada := desk(tmp_path / "ada", remote=(remote := bare_remote(tmp_path)))).settings)
    assert "oxflow-hooks install" in ada.hooks(*SAVE).stderr
    ada.hooks("install")
    assert "Pushed" in ada.hooks("status", "--retry").stderr
    assert "docs/memory/decisions.md" in pushed(remote)


def test_wiring_that_git_ignores_still_reaches_a_teammate(tmp_path):
    app = commit(tmp_path / "app", {".gitignore": "CLAUDE.md\n.claude/\n"})
    assert "Git ignores .claude/settings.json (.gitignore:2)" in run("oxflow-hooks", "install", app).stdout
    git(tmp_path, "clone", "-q", commit(app), "mate")
    assert "oxflow-hooks run" in (tmp_path / "mate/.claude/settings.json").read_text()
    assert "oxflow" in (tmp_path / "mate/AGENTS.md").read_text()
    assert "Git ignores" not in run("oxflow-hooks", "install", tmp_path / "mate").stdout
    assert "oxflow" in (tmp_path / "mate/CLAUDE.md").read_text()


def test_a_persons_own_ignored_files_stay_out_of_git_and_doctor_gives_the_fix(tmp_path):
    own = {"CLAUDE.md": "My own notes.\n", ".claude/settings.json": '{"env": {"MINE": "1"}}'}
    app = commit(tmp_path / "app", {".gitignore": "CLAUDE.md\n.claude/\n"} | own)
    (app / "AGENTS.md").symlink_to("CLAUDE.md")  # As 0.2 left it.
    run("oxflow-hooks", "install", app)
    assert not own.keys() & git(commit(app), "ls-files").split()
    assert "My own notes" not in (app / "AGENTS.md").read_text()
    assert "git add --force .claude/settings.json" in run("oxflow-hooks", "doctor", app, expect=None).stdout


def test_uninstall_leaves_no_trace_of_wiring_that_git_ignores(tmp_path):
    app = commit(tmp_path / "app", {".gitignore": ".claude/\n"})
    run("oxflow-hooks", "install", app)
    run("oxflow-hooks", "uninstall", app)
    assert git(app, "status", "--porcelain") == ""
