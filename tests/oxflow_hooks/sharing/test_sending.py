"""Sharing, against real clones and a real bare remote."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from oxflow_brain.settings import load_settings
from oxflow_brain.settings.tables import Capture
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.memory.context import stale
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing.outbox import Offer, version
from oxflow_hooks.sharing.sending import refresh, share
from support import commit, git, write
from support.chats import desk, team_remote
from support.fakes import KEY

NOTE = "knowledge/café [notes].md"
LOG = "knowledge/log.md"


@pytest.fixture
def remote(tmp_path):
    return team_remote(tmp_path, {LOG: "# Log\n\n- first\n"})


@pytest.fixture
def ada(tmp_path, remote):
    return desk(tmp_path / "ada", remote)


@pytest.fixture
def bo(tmp_path, remote):
    return desk(tmp_path / "bo", remote)


def record(who, files, settings=None):
    """Write and share files as a chat does."""
    settings = settings or who.settings
    before = {path: version(read_raw(settings.docs_root / path)) for path in files}
    write(settings.docs_root, files)
    offers = {path: Offer([(before[path], version(read_raw(settings.docs_root / path)))]) for path in files}
    return share(settings, offers, "Record")


def head(who):
    return git(who.docs, "rev-parse", "HEAD")


@pytest.mark.quick
def test_only_our_files_are_pushed_and_other_work_stays_as_it_was(ada):
    write(ada.docs, {"staged.md": "s", "draft.md": "d", "README.md": "# Changed\n"})
    git(ada.docs, "add", "staged.md")
    report = record(ada, {NOTE: "# Note\n"})
    assert (report.waiting, report.note) == (None, "Pushed to origin/main.")
    assert ada.pushed == ["README.md", NOTE, LOG]
    assert git(ada.docs, "status", "--porcelain").split("\n") == ["M README.md", "A  staged.md", "?? draft.md"]
    assert head(ada) == git(ada.remote, "rev-parse", "main")


@pytest.mark.quick
def test_two_clones_change_one_file_without_a_conflict(ada, bo):
    record(bo, {LOG: "# Log\n\n- first\n- bo\n"})
    record(ada, {LOG: "# Log\n\n- first\n- ada\n"})
    assert ada.published(LOG) == "# Log\n\n- first\n- bo\n- ada"
    assert ada.is_clean
    refresh(bo.settings)
    assert head(bo) == head(ada)


def test_a_push_that_loses_the_race_is_built_again(ada, bo):
    commit(bo.docs, {"bo.md": "b"})
    hook = f"#!/bin/sh\nrm \"$0\"\nenv -u GIT_DIR git -C '{bo.docs}' push -q\n"
    write(ada.docs, {".git/hooks/pre-push": hook}).joinpath(".git/hooks/pre-push").chmod(0o755)
    assert record(ada, {NOTE: "# Note\n"}).waiting is None
    assert {NOTE, "bo.md"} <= set(ada.pushed)


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_unpushed_commits_stay_home_and_a_pull_still_works(ada, how):
    commit(ada.docs, {"mine.md": "m"})
    record(ada, {NOTE: "# Note\n", LOG: "# Log\n\n- first\n- ada\n"})
    record(ada, {LOG: "# Log\n\n- first\n- ada, reworded\n"})
    assert ("mine.md" in ada.pushed, ada.published(LOG)) == (False, "# Log\n\n- first\n- ada, reworded")
    assert ada.is_clean
    git(ada.docs, "pull", how)
    assert (ada.docs / LOG).read_text() == "# Log\n\n- first\n- ada, reworded\n"


@pytest.mark.parametrize("path", [NOTE, LOG])
def test_a_change_above_an_unpushed_commit_waits_until_that_is_pushed(ada, path):
    commit(ada.docs, {path: "Unpushed.\n"})
    assert "commit of yours" in record(ada, {path: "Unpushed.\nMore.\n"}).held[path]
    assert git(ada.remote, "rev-list", "--count", "main") == "1"
    git(ada.docs, "push")
    assert (refresh(ada.settings).held, ada.published(path), ada.is_clean) == ({}, "Unpushed.\nMore.", True)


def test_from_another_branch_files_reach_the_default_one_and_nothing_moves(ada, bo):
    git(ada.docs, "switch", "-c", "draft")
    before = commit(ada.docs, {"draft.md": "d"}) and head(ada)
    record(ada, {NOTE: "One.\n", LOG: "# Log\n\n- first\n- ada\n"})
    record(bo, {LOG: "# Log\n\n- bo\n- first\n"})
    record(ada, {NOTE: "Two.\n", LOG: "# Log\n\n- first\n- ada, reworded\n"})
    assert (ada.published(NOTE), ada.pushed) == ("Two.", ["README.md", NOTE, LOG])
    assert ada.published(LOG) == "# Log\n\n- bo\n- first\n- ada, reworded"
    assert (head(ada), (ada.docs / LOG).read_text()) == (before, "# Log\n\n- first\n- ada, reworded\n")

    git(ada.docs, "switch", "main")
    refresh(ada.settings)
    assert (ada.is_clean, head(ada)) == (True, git(ada.remote, "rev-parse", "main"))


def test_undoing_a_pushed_change_in_the_checkout_does_not_undo_it_for_the_team(ada):
    git(ada.docs, "switch", "-c", "draft")
    record(ada, {LOG: "# Log\n\n- first\n- one\n"})
    git(ada.docs, "restore", LOG)
    record(ada, {LOG: "# Log\n\n- first\n- two\n"})
    assert ada.published(LOG) == "# Log\n\n- first\n- one\n- two"


def test_an_edit_to_a_pushed_file_stays_home_and_stops_the_fast_forward(ada):
    git(ada.docs, "switch", "-c", "draft")
    record(ada, {NOTE: "# Note\n"})
    write(ada.docs, {NOTE: "# Note\n\nBy hand.\n"})
    git(ada.docs, "switch", "main")
    assert refresh(ada.settings).held == {}
    assert ((ada.docs / NOTE).read_text(), ada.published(NOTE)) == ("# Note\n\nBy hand.\n", "# Note")


def test_a_fast_forward_never_replaces_a_file_that_git_ignores(ada, bo):
    record(bo, {"notes.md": "Bo's.\n"})
    write(ada.docs, {"notes.md": "Mine.\n", ".git/info/exclude": "notes.md\n"})
    record(ada, {NOTE: "# Note\n"})
    assert (NOTE in ada.pushed, (ada.docs / "notes.md").read_text()) == (True, "Mine.\n")


@pytest.mark.parametrize("text", ["---\nprivate: true\n---\n# Log\n", "# Log\n\n<private>Pay.</private>\n"])
def test_a_tracked_file_that_becomes_private_waits(ada, text):
    assert "private" in record(ada, {LOG: text}).held[LOG]
    assert ada.published(LOG) == "# Log\n\n- first"


def test_a_rebase_in_progress_is_left_alone(ada, bo):
    record(bo, {"README.md": "# Bo\n"})
    commit(ada.docs, {"README.md": "# Ada\n"})
    subprocess.run(["git", "-C", ada.docs, "pull", "--rebase"], capture_output=True)
    before = git(ada.docs, "status", "--porcelain"), head(ada)
    assert before[0] == "UU README.md"
    assert list(record(ada, {NOTE: "# Note\n", "README.md": "# Settled\n"}).held) == ["README.md"]
    assert (git(ada.docs, "status", "--porcelain", "-uno"), head(ada)) == before
    assert (ada.published(NOTE), ada.published("README.md")) == ("# Note", "# Bo")


def test_a_draft_that_blocks_the_fast_forward_is_kept_and_the_clone_says_it_is_stale(ada, bo):
    record(bo, {"README.md": "# Bo\n"})
    write(ada.docs, {"README.md": "# Draft\n"})
    record(ada, {NOTE: "# Note\n"})
    assert git(ada.docs, "status", "--porcelain", "-uno") == "M README.md"
    assert "2 commits behind" in stale(ada.settings)
    git(ada.docs, "restore", "README.md")
    refresh(ada.settings)
    assert (ada.is_clean, stale(ada.settings)) == (True, None)


@pytest.mark.parametrize("trouble", ["offline", "protected"])
def test_a_refused_push_waits_and_goes_later(ada, trouble):
    hook = ada.remote / "hooks/pre-receive"
    if trouble == "offline":
        git(ada.docs, "remote", "set-url", "origin", ada.remote.with_name("gone"))
    else:
        write(hook.parent, {hook.name: "#!/bin/sh\necho protected branch >&2\nexit 1\n"})
        hook.chmod(0o755)
    report = record(ada, {NOTE: "# Note\n"})
    assert ("protected branch" if trouble == "protected" else "gone") in report.waiting
    assert bool(stale(ada.settings)) is (trouble == "offline")
    hook.unlink(missing_ok=True)
    git(ada.docs, "remote", "set-url", "origin", ada.remote)
    assert refresh(ada.settings).waiting is None
    assert NOTE in ada.pushed
    assert ada.is_clean


@pytest.mark.quick
def test_a_secret_is_held_back_until_it_is_removed(ada):
    assert record(ada, {NOTE: f"# Note\n{KEY}\n", "knowledge/b.md": "b"}).held == {
        NOTE: "line 2 holds a secret; remove it"
    }
    assert ada.pushed == ["README.md", "knowledge/b.md", LOG]
    record(ada, {NOTE: "# Note\n"})
    assert NOTE in ada.pushed


@pytest.mark.quick
def test_the_unpushed_of_two_decisions_with_one_number_is_renumbered(ada, bo):
    record(bo, {"decisions/0001-use-csv.md": "# ADR-001: Use CSV\n"})
    files = {"decisions/0001-use-cents.md": "# ADR-001: Use cents\n", NOTE: "See decisions/0001-use-cents.md\n"}
    assert record(ada, files).renamed == {"decisions/0001-use-cents.md": "decisions/0002-use-cents.md"}
    assert ada.published("decisions/0002-use-cents.md") == "# ADR-002: Use cents"
    assert ada.published(NOTE) == "See decisions/0002-use-cents.md"
    assert ada.is_clean


def test_what_git_ignores_stays_out(ada):
    commit(ada.docs, {".gitignore": "*.html\n"})
    assert record(ada, {"chat.html": "x", NOTE: "n"}).held == {}
    assert ada.pushed == ["README.md", NOTE, LOG]


@pytest.mark.quick
def test_a_checkout_with_windows_line_ends_stays_clean(ada, bo):
    git(ada.docs, "config", "core.autocrlf", "true")
    record(bo, {LOG: "# Log\n\n- first\n- bo\n"})
    record(ada, {LOG: b"# Log\r\n\r\n- first\r\n- ada\r\n"})
    assert (ada.docs / LOG).read_bytes() == b"# Log\r\n\r\n- first\r\n- bo\r\n- ada\r\n"
    assert ada.is_clean


@pytest.mark.parametrize(
    ("one_repo", "options", "commits", "pushes"),
    [
        (True, {}, False, False),
        (True, {"commit": True}, True, False),
        (True, {"push": True}, True, True),
        (False, {"push": False}, True, False),
        (False, {"commit": False}, False, False),
    ],
)
def test_committing_and_pushing_are_settings(ada, one_repo, options, commits, pushes):
    if one_repo:
        shutil.rmtree(state.folder())  # So that no code repo is known to use these docs.
    settings = replace(load_settings(ada.docs if one_repo else ada.code), capture=Capture(**options))
    record(ada, {NOTE: "# Note\n"}, settings)
    assert (ada.is_clean, NOTE in ada.pushed) == (commits, pushes)


def test_docs_may_be_a_folder_of_their_repo(ada):
    record(ada, {NOTE: "# Note\n"}, replace(ada.settings, docs_root=write(ada.docs / "wiki", {})))
    assert (f"wiki/{NOTE}" in ada.pushed, ada.is_clean) == (True, True)


def test_the_default_branch_is_the_remotes_and_an_empty_remote_gets_its_first(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "docs", "empty.git")
    ada = desk(tmp_path / "ada", tmp_path / "empty.git")
    record(ada, {NOTE: "One.\n"})
    git(ada.docs, "switch", "-c", "main")
    assert "origin/docs" in record(ada, {LOG: "Two.\n"}).note
    assert git(ada.remote, "rev-list", "--count", "docs") == "2"


def test_without_a_remote_files_are_committed(ada):
    git(ada.docs, "remote", "remove", "origin")
    assert record(ada, {NOTE: "# Note\n"}).note == "Committed on main."
    assert ada.is_clean
