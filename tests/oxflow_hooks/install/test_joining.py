"""A team's life with the hooks: the first install, a teammate who joins or leaves, and an upgrade."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from oxflow_brain.reading.code_repos import holds_code
from oxflow_brain.settings import load_settings
from oxflow_brain.support import origin
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.origin import Origin
from oxflow_hooks.agents.claude import SETTINGS, wiring
from oxflow_hooks.capture import status
from oxflow_hooks.install import checks, installer, team_settings
from oxflow_hooks.runtime import consent, queue
from support import NO_NAMESPACES, commit, git, program, run, write
from support.chats import PROSE, Chat, team_remote
from support.claude import StandIn, call, say, wait_for

PACKAGE = "https://git.example/tools/oxflow-wiki.git"
WORKFLOW = ".github/workflows/wiki.yml"


def install(repo, docs=None, package=None):
    return installer.install(repo, (), docs, None, package, auto_memory=True)


@pytest.fixture
def have(monkeypatch):
    """Makes this copy of oxflow-wiki pass for some version, installed from a commit of that name."""

    def have(version, revision=None):
        monkeypatch.setattr(team_settings, "our_version", lambda: version)
        for module in (origin, team_settings):
            monkeypatch.setattr(module, "installed_from", lambda: Origin(PACKAGE, revision or f"c{version}"))

    return have


@pytest.fixture
def ada(tmp_path, have):
    """The code repo of the developer who wired it, with that committed."""
    have(team_settings.our_version())
    git(tmp_path, "clone", "-q", team_remote(tmp_path), "ada/docs")
    code = commit(tmp_path / "ada/code", {"app.py": "", WORKFLOW: f'env: {{A: "oxflow-wiki @ git+{PACKAGE}@old"}}\n'})
    install(code, docs=tmp_path / "ada/docs")
    return commit(code)


@pytest.fixture
def ben(ada, tmp_path):
    git(tmp_path, "clone", "-q", ada, "ben/code")
    return tmp_path / "ben/code"


def problems(repo):
    return {check.name: check for check in checks.inspect(load_settings(repo)) if check.result != "ok"}


def test_a_teammate_is_not_captured_until_they_join_with_the_printed_command(ben, tmp_path, home):
    def chat(name, env):
        turns = call("Write", file_path=str(ben / name), content="pass\n"), say("It is written.")
        session = model.chat(ben, f"Write {name} for the export.", *turns, env=env)["session_id"]
        (transcript,) = home.glob(f".claude/projects/*/{session}.jsonl")
        attached = (json.loads(line).get("attachment", {}) for line in transcript.open())
        return [item["content"] for item in attached if item.get("type") == "hook_system_message"]

    # `uv` needs a package index, so a stand-in notes its arguments and puts this copy on PATH.
    uv = f'#!/bin/sh\necho "$*" > {tmp_path}/asked\nln -sf {Path(sys.executable).parent}/oxflow-* {tmp_path}/bin\n'
    (write(tmp_path / "bin", {"uv": uv}) / "uv").chmod(0o755)
    with StandIn(PROSE) as model:
        env = model.env | {"PATH": os.pathsep.join([str(tmp_path / "bin"), str(model.client.parent), os.defpath])}
        (printed,) = chat("without_the_package.py", env)
        git(tmp_path, "clone", "-q", tmp_path / "remote.git", "ben/docs")
        (notice,) = chat("only_browsing.py", {})
        assert "not captured" in notice
        assert status.rows() == []

        (tmp_path / "ben/docs").rename(tmp_path / "ben/away")
        run("/bin/sh", "-c", printed.partition("run: ")[2], cwd=ben, env=env)
        assert f"oxflow-wiki[mcp] @ git+{PACKAGE}@c" in (tmp_path / "asked").read_text()
        assert git(ben, "status", "--porcelain", "--untracked-files=no") == ""
        assert chat("joined.py", env) == []
        wait_for(lambda: [row.state for row in status.rows()] == ["done"], 300)
    published = git(tmp_path / "remote.git", "log", "-p")
    assert "Write joined.py" in published
    assert not re.search("Write (without_the_package|only_browsing)", published)


def test_the_prompts_and_our_mcp_tools_work_also_in_a_worktree(ada, tmp_path):
    git(ada, "worktree", "add", tmp_path / "fix")
    # Or, on a busy machine, the client would start the chat before the server is up.
    env = dict.fromkeys(("MCP_TIMEOUT", "MCP_CONNECT_TIMEOUT_MS", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"), "120000")
    env |= {"MCP_CONNECTION_NONBLOCKING": "false", "OXFLOW_CAPTURE": "off"}
    with StandIn() as model:
        for folder in (ada, tmp_path / "fix"):
            model.requests.clear()
            search = call("mcp__oxflow-wiki__search", query="docs")
            model.chat(folder, "/remember Cents", search, env=env)
            assert "File this fact" in model.sent
            assert "README.md" in json.dumps(model.tool_results)


@pytest.mark.parametrize("place", ["checkout", "worktree"])
def test_our_commands_work_in_the_clients_sandbox(ada, tmp_path, home, place):
    program("socat")
    if subprocess.run([program("bwrap"), "--ro-bind", "/", "/", "--unshare-net", "true"]).returncode:
        pytest.skip(NO_NAMESPACES)
    folder = ada if place == "checkout" else tmp_path / "fix"
    git(ada, "worktree", "add", tmp_path / "fix")
    old = Chat(ada).works()
    run("oxflow-hooks", "capture", "--no-model", old.save(tmp_path), cwd=ada)
    write(
        home, {".claude/settings.json": json.dumps({"sandbox": {"enabled": True, "allowUnsandboxedCommands": False}})}
    )
    lines = [
        f"touch {home}/outside",
        "oxflow-hooks test true",
        "oxflow-hooks handoff --summary 'Rows stream'",
        "oxflow-hooks save learning 'Money is in cents'",
        "oxflow-wiki search cents",
        "oxflow-hooks status",
        f"oxflow-hooks forget {old.id}",
    ]
    with StandIn() as model:
        model.chat(folder, "Wrap up", *(call("Bash", command=line) for line in lines), env={"OXFLOW_CAPTURE": "off"})
    refused, *ours = model.tool_results
    assert "Read-only file system" in str(refused)
    assert [result for result in ours if result.get("is_error") or "Read-only" in str(result)] == []
    (handoff,) = (tmp_path / "ada/docs").rglob("handoffs/*.md")
    assert "Passed" in handoff.read_text()
    run("oxflow-hooks", "status", "--retry", cwd=ada)
    assert old.id not in git(tmp_path / "remote.git", "ls-tree", "-r", "main")


def test_a_new_team_commits_at_most_25_files(tmp_path):
    code, docs = commit(tmp_path / "code"), commit(tmp_path / "docs")
    for repo in (code, docs):
        git(repo, "remote", "add", "origin", f"git@github.com:acme/{repo.name}.git")
    run("oxflow-wiki", "init", docs)
    install(docs)
    install(code, docs=docs)
    assert sum(len(git(commit(repo), "ls-files").split()) for repo in (code, docs)) <= 25


def test_each_code_repo_gets_its_address_into_the_wikis_settings(tmp_path):
    docs = commit(tmp_path / "docs", {"oxflow.toml": "# Ours\n"})
    git(docs, "remote", "add", "origin", "https://ada:" + "hunter2@git.example/acme/docs.git")
    install(docs)
    for name in ("api", "web", "cli"):
        git(commit(tmp_path / name), "remote", "add", "origin", f"git@git.example:acme/{name}.git")
        install(tmp_path / name, docs=docs)
        settings = load_settings(tmp_path / name)
        assert (settings.code.url, settings.warnings) == (f"https://git.example/acme/{name}", ())
        assert settings.install.docs == "https://git.example/acme/docs.git"
    code = load_settings(docs).code
    assert [code.url, *(repo.url for repo in code.repos)] == [
        f"https://git.example/acme/{name}" for name in ("api", "web", "cli")
    ]


@pytest.mark.parametrize(
    ("files", "is_code"),
    [
        (["src/app.py"], True),
        (["src/Main.hs"], True),
        (["_bmad/scripts/resolve.py"], False),
        (["Makefile", "CNAME", "uv.lock", "specs/flow.drawio", "specs/Budget.XLSX"], False),
    ],
)
def test_a_repo_links_to_itself_only_if_the_wiki_takes_it_for_code(tmp_path, files, is_code):
    git(commit(tmp_path, dict.fromkeys(files, "")), "remote", "add", "origin", "git@git.example:acme/app.git")
    assert holds_code(tmp_path) == is_code
    install(tmp_path)
    assert (load_settings(tmp_path).code.url == "https://git.example/acme/app") == is_code


def test_docs_in_a_folder_of_their_repo_are_cloned_with_it(tmp_path):
    git(tmp_path, "clone", "-q", team_remote(tmp_path, {"team/wiki/a.md": "# A"}), "ada/all")
    install(commit(tmp_path / "ada/code"), docs=tmp_path / "ada/all/team/wiki")
    git(tmp_path, "clone", "-q", commit(tmp_path / "ada/code"), "ben/code")
    install(tmp_path / "ben/code")
    assert (tmp_path / "ben/all/team/wiki/a.md").is_file()


def test_a_clone_that_fails_names_the_way_out_and_gives_no_consent(ben, tmp_path):
    (tmp_path / "remote.git").rename(tmp_path / "gone.git")
    with pytest.raises(OxflowError, match=r"Clone .*remote\.git to .*ben/docs yourself"):
        install(ben)
    assert not consent.is_given(load_settings(ben))


@pytest.mark.parametrize("who", ["ada", "ben"])
def test_leaving_changes_no_tracked_file_and_can_be_undone(ben, tmp_path, who):
    repo = tmp_path / who / "code"
    install(repo)
    queue.put(queue.RUNNING, queue.Job("open-chat", "chat.jsonl", str(repo), str(repo)))
    assert "--team" in run("oxflow-hooks", "uninstall", repo).stdout
    assert git(repo, "status", "--porcelain", "--ignored") == ""
    assert (consent.is_given(load_settings(repo)), queue.jobs(queue.RUNNING)) == (False, [])
    install(repo)
    assert git(repo, "status", "--porcelain") == ""
    assert consent.is_given(load_settings(repo))


def test_an_upgrade_moves_every_pin_and_an_older_install_then_reverts_nothing(ada, ben, tmp_path, have):
    current = team_settings.our_version()
    have("10.0.0")
    assert "Run `oxflow-hooks install`" in problems(ada)["version"].fix
    install(ada)
    assert all("@c10.0.0" in (ada / name).read_text() for name in (WORKFLOW, SETTINGS, "oxflow.toml"))
    assert "version" not in problems(ada)

    newer = (ada / SETTINGS).read_text().replace("run Stop", "run Stop --newer")
    git(ben, "pull", "-q", commit(ada, {SETTINGS: newer}))
    have(current)
    _, notes = install(ben)
    assert git(ben, "status", "--porcelain") == ""
    assert consent.is_given(load_settings(ben))
    assert "@c10.0.0" in " ".join(notes)
    assert wiring.join_command(load_settings(ben)) in problems(ben)["version"].fix


def test_another_commit_of_the_same_version_moves_the_team_only_on_request(ben, have):
    have(team_settings.our_version(), "other")
    install(ben)
    assert git(ben, "status", "--porcelain") == ""
    install(ben, package=Origin("https://mirror.example/wiki", "other"))
    assert "git+https://mirror.example/wiki@other" in (ben / WORKFLOW).read_text()


@pytest.mark.parametrize(
    ("program", "says", "named"),
    [
        ("claude", "2.1.99 (Claude Code)", "claude 2.1.99 is too old"),
        ("claude", "2.1.168 (Claude Code)", "too old"),
        ("claude", "2.1.169 (Claude Code)", None),
        ("git", "git version 2.30.2", "too old"),
        ("git", "git version 2.39.3 (Apple Git-146)", None),
    ],
)
def test_doctor_names_a_program_that_is_too_old(tmp_path, monkeypatch, program, says, named):
    (write(tmp_path, {program: f"#!/bin/sh\necho '{says}'\n"}) / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    name = "git" if program == "git" else "client"
    check = next(check for check in checks.inspect(load_settings(tmp_path)) if check.name == name)
    assert check.result == ("broken" if named else "ok")
    assert (named or "") in check.detail
