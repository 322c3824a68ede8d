import json

import pytest

from support import actions, git, run

NO_COMMIT = "0" * 40
LEAK = {"notes.md": f"{actions.LEAK}\n"}


@pytest.fixture
def remote(tmp_path):
    return actions.Remote(tmp_path)


@pytest.fixture
def scan(tmp_path):
    def scan(runner, event, env=None, *flags):
        path = tmp_path / "event.json"
        path.write_text(json.dumps({"repository": {"default_branch": "main"}} | event))
        env = actions.with_gitleaks(tmp_path / "bin") if env is None else env
        return run(
            "oxflow-wiki", "ci", "scan", *flags, cwd=runner, env=env | {"GITHUB_EVENT_PATH": str(path)}, expect=None
        )

    return scan


def pushed(before, branch="main"):
    return {"before": before, "ref": f"refs/heads/{branch}"}


def test_a_secret_is_found_although_a_later_commit_of_the_push_removes_it(remote, scan):
    before = remote.push({"a.md": "a"})
    remote.push(LEAK)
    remote.push({"notes.md": "clean"})
    done = scan(remote.checkout(), pushed(before))
    assert done.returncode == 1
    assert "Revoke it" in done.stderr


@pytest.mark.parametrize("kind", ["push", "pull request", "new branch", "rewritten branch", "by hand"])
def test_only_new_commits_are_scanned(remote, scan, kind):
    base = remote.push({"old.md": f"{actions.LEAK}\n"})
    event = {
        "push": pushed(base, "topic"),
        "pull request": {"pull_request": {"base": {"sha": base}}, "before": NO_COMMIT},
        "new branch": pushed(NO_COMMIT, "topic"),
        "rewritten branch": pushed("1" * 40, "topic"),
        "by hand": {},
    }[kind]
    git(remote.developer, "switch", "-q", "-c", "topic")
    remote.push({"a.md": "a"})
    assert scan(remote.checkout("topic"), event).returncode == 0
    remote.push(LEAK)
    assert "holds a secret" in scan(remote.checkout("topic"), event).stderr


@pytest.mark.parametrize(("conclusion", "code"), [("cancelled", 1), ("failure", 0)])
@pytest.mark.parametrize("by_hand", [False, True])
def test_the_commits_of_a_skipped_run_are_scanned_by_the_next(remote, scan, tmp_path, conclusion, code, by_hand):
    first, leak, last = remote.push({"a.md": "a"}), remote.push(LEAK), remote.push({"notes.md": "clean"})
    with actions.api({}, {}, [(last, None), (leak, conclusion), (first, "success")]) as env:
        env |= actions.with_gitleaks(tmp_path / "bin") | {"GITHUB_TOKEN": actions.TOKEN}
        assert scan(remote.checkout(), {} if by_hand else pushed(leak), env, "--catch-up").returncode == code
        assert scan(remote.checkout(), pushed(leak), env | {"GITHUB_TOKEN": ""}, "--catch-up").returncode == 1


def test_the_first_push_is_scanned_whole(remote, scan):
    remote.push(LEAK)
    remote.push({"a.md": "a"})
    assert "holds a secret" in scan(remote.checkout(), pushed(NO_COMMIT)).stderr


def test_a_scan_that_could_not_be_complete_fails(remote, scan, tmp_path):
    event = pushed(remote.push({"a.md": "a"}))
    remote.push({"a.md": "b"})
    broken = actions.with_gitleaks(tmp_path / "broken", "#!/bin/sh\nexit 1\n")
    lies = [
        actions.with_gitleaks(
            tmp_path / f"lie-{number}", f"#!/bin/sh\nprintf '{log}\\n5:58PM INF no leaks found' >&2\n"
        )
        for number, log in enumerate([r"5:58PM \033[31mERR\033[0m [git] bad object", "5:58PM INF 0 commits scanned."])
    ]
    remote.push({"a.md": "c"})
    offline = remote.checkout()
    git(offline, "remote", "set-url", "origin", tmp_path / "gone")
    for done, cause in [
        *((scan(remote.checkout(), event, lie), "were not scanned") for lie in lies),
        (scan(offline, event), "were not scanned"),
        (scan(remote.checkout(option="--depth=1"), event), "fetch-depth: 0"),
        (scan(remote.checkout(), event, broken), "were not scanned"),
    ]:
        assert done.returncode == 1
        assert cause in done.stderr
