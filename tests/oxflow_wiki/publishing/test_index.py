import pytest

from support import actions, commit, git, run, write

INDEX = "status/sessions/INDEX.md"


def recap(slug):
    return {f"status/sessions/2026-12-01-{slug}-ada.md": f"---\nauthor: ada\n---\n\n# TL;DR\n\nWork on {slug}.\n"}


def refresh(runner, expect=0):
    return run("oxflow-wiki", "ci", "index", cwd=runner, env={"GITHUB_REF": "refs/heads/main"}, expect=expect)


def hook(repo, name, script):
    (write(repo, {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)


@pytest.fixture
def remote(tmp_path):
    remote = actions.Remote(tmp_path)
    remote.push(recap("first"))
    return remote


def test_the_index_is_pushed_once_and_starts_no_further_run(remote):
    refresh(remote.checkout())
    tip = git(remote.bare, "rev-parse", "main")
    assert git(remote.bare, "show", "--name-only", "--format=%an", tip).split() == ["github-actions[bot]", INDEX]
    assert "[skip ci]" in git(remote.bare, "log", "-1", "--format=%B")

    runner = remote.checkout()
    run("oxflow-wiki", "index", "--check", runner)
    assert "up to date" in refresh(runner).stdout
    assert git(remote.bare, "rev-parse", "main") == tip


def test_a_late_run_indexes_the_latest_commit_and_leaves_its_checkout_alone(remote):
    runner = write(remote.checkout(), recap("unsaved"))
    before = git(runner, "status", "--porcelain")
    remote.push(recap("second"))
    refresh(runner)
    index = git(remote.bare, "show", f"main:{INDEX}")
    assert "second" in index
    assert "unsaved" not in index
    assert git(runner, "status", "--porcelain") == before
    assert len(git(runner, "worktree", "list").splitlines()) == 1


def test_a_teammate_who_pushes_first_loses_nothing_and_is_indexed(remote):
    runner = remote.checkout()
    theirs = git(commit(remote.developer, recap("racing")), "rev-parse", "HEAD")
    hook(runner, ".git/hooks/pre-push", f"rm \"$0\"; env -u GIT_DIR git -C '{remote.developer}' push -q origin main")
    refresh(runner)
    assert git(remote.bare, "rev-parse", "main^") == theirs
    assert "racing" in git(remote.bare, "show", f"main:{INDEX}")


def test_a_protected_branch_is_tried_once_and_explained(remote):
    hook(remote.bare, "hooks/pre-receive", "echo x >> tries; echo 'protected branch' >&2; exit 1")
    error = refresh(remote.checkout(), expect=1).stderr
    assert "protected branch" in error
    assert "last step" in error
    assert (remote.bare / "tries").read_text() == "x\n"


def test_a_docs_folder_inside_a_code_repo_is_indexed_there(tmp_path):
    remote = actions.Remote(tmp_path)
    remote.push({"oxflow.toml": 'root = "team docs"'} | {f"team docs/{k}": v for k, v in recap("inner").items()})
    refresh(remote.checkout())
    assert "inner" in git(remote.bare, "show", f"main:team docs/{INDEX}")
