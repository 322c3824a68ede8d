import json
import os
import shutil
import subprocess

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.antigravity import wiring as antigravity
from oxflow_hooks.agents.claude import wiring
from oxflow_hooks.runtime import state
from support import commit, git, run, write

SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
THEIRS = {
    "model": "sonnet",
    "permissions": {"deny": ["Read(*.pem)", "Bash(rm:*)"], "allow": []},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]},
}
GROWN = {
    SETTINGS: b"\xef\xbb\xbf" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode(),
    ".claude/commands/handoff.md": "The team's own prompt.",
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
    "CLAUDE.md": "Règles\r\n".encode("cp1252"),
    "oxflow.toml": "# Ours\n[capture]\nmodel = 'sonnet'",
}


@pytest.fixture
def code(tmp_path):
    return commit(tmp_path / "my code")


@pytest.fixture
def docs(tmp_path):
    return commit(tmp_path / "my docs")


def hooks(*args, **options):
    return run("oxflow-hooks", *args, **options)


def our_hooks(repo):
    return wiring.hooks(wiring.join_command(load_settings(repo)))


def tree(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts or path.name == "exclude")
    return {path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes() for path in paths}


def load(path):
    return json.loads(path.read_bytes())


def test_one_command_wires_the_repo_and_says_what_follows(code, docs, tmp_path, home):
    said = hooks("install", "--root", "../my docs", cwd=code).stdout
    assert load_settings(code).docs_root == docs
    assert load(code / SETTINGS)["hooks"] == our_hooks(code)
    assert set(wiring.DENY) <= set(load(code / SETTINGS)["permissions"]["deny"])
    assert (docs / "team/devs/ada.md").is_file()
    for phrase in ("What will be published", "committed for you", "your own Claude plan", "Your handle is ada"):
        assert phrase in said
    committed = git(commit(code), "show", "HEAD")
    assert ".mcp.json" in committed
    assert not [path for path in (tmp_path, home, shutil.which("oxflow-hooks")) if str(path) in committed]


@pytest.mark.parametrize("files", [{}, GROWN], ids=["new", "grown"])
@pytest.mark.parametrize("separate", [True, False], ids=["two-repos", "one-repo"])
def test_a_second_run_changes_nothing_and_uninstall_restores_every_byte(code, docs, tmp_path, files, separate):
    commit(code, files)
    before = tree(tmp_path)
    args = ["install", code, "--agents", "claude,codex,antigravity", "--no-auto-memory", *(["--root", docs] * separate)]
    hooks(*args)
    installed = tree(tmp_path)
    assert load(code / SETTINGS)["autoMemoryEnabled"] is False
    assert load(code / ".agents/hooks.json") == {"oxflow": antigravity.hooks()}
    hooks(*args)
    assert tree(tmp_path) == installed
    hooks("uninstall", code)
    assert tree(tmp_path) == before


def test_the_teams_settings_stay_and_keep_their_form(code):
    hooks("install", commit(code, GROWN))
    merged = load(code / SETTINGS)
    assert merged["model"] == "sonnet"
    assert merged["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert merged["permissions"]["deny"].count("Read(*.pem)") == 1
    assert (code / SETTINGS).read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"model"')


def test_a_team_that_denies_every_env_file_gets_no_exceptions(code):
    hooks("install", write(code, {SETTINGS: '{"permissions": {"deny": ["Read(.env*)"]}}'}))
    assert load(code / SETTINGS)["permissions"]["deny"] == list(wiring.DENY)


def test_an_older_hook_is_replaced_and_not_doubled(code):
    old = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "oxflow-hooks run Stop"}]}]}}
    hooks("install", write(code, {SETTINGS: json.dumps(old)}))
    assert load(code / SETTINGS)["hooks"] == our_hooks(code)


def test_uninstall_keeps_what_was_edited_since(code, docs):
    hooks("install", commit(code, GROWN), "--root", docs)
    write(code, {SETTINGS: json.dumps(load(code / SETTINGS) | {"theme": "dark"})})
    write(code, {"oxflow.toml": (code / "oxflow.toml").read_text().replace("'sonnet'", "'opus'")})
    commit(docs)
    hooks("install", code)
    hooks("uninstall", code)
    assert load(code / SETTINGS) == THEIRS | {"theme": "dark", "permissions": {"deny": THEIRS["permissions"]["deny"]}}
    assert (code / "oxflow.toml").read_text() == GROWN["oxflow.toml"].replace("sonnet", "opus") + "\n"
    assert git(docs, "status", "--porcelain") == ""


def test_uninstall_leaves_a_repo_alone_that_was_never_wired(code):
    before = tree(write(code, GROWN))
    assert "Nothing" in hooks("uninstall", code).stdout
    assert tree(code) == before


def test_a_teammate_joins_without_changing_shared_files_and_can_unwire_the_team(code, docs, tmp_path):
    hooks("install", code, "--root", docs)
    git(tmp_path, "clone", commit(code), "ben/code")
    git(tmp_path, "clone", docs, "ben/elsewhere")
    clone, env = tmp_path / "ben/code", {"OXFLOW_ROOT": str(tmp_path / "ben/elsewhere")}
    assert "Clone it there" in hooks("install", clone, expect=2).stderr
    hooks("install", clone, "--author", "ben", env=env)
    assert git(clone, "status", "--porcelain") == ""
    assert load(clone / LOCAL)["env"]["OXFLOW_ROOT"] == env["OXFLOW_ROOT"]
    hooks("uninstall", clone, "--team", env=env)
    assert sorted(path.name for path in tree(clone) if path.is_file()) == ["exclude", "oxflow.toml"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (SETTINGS, '{\n"a": 1,}'),
        (SETTINGS, "[]"),
        (SETTINGS, '{"hooks": []}'),
        (SETTINGS, '{"permissions": {"deny": "all"}}'),
        (LOCAL, "{"),
        (".mcp.json", "// no comments in JSON"),
        ("oxflow.toml", "root ="),
        (".codex/config.toml", "mcp_servers ="),
        (".codex/config.toml", "mcp_servers = 3"),
    ],
)
def test_a_malformed_file_is_refused_and_nothing_is_changed(code, docs, tmp_path, name, text):
    before = tree(write(code, {name: text}).parent)
    error = hooks("install", code, "--root", docs, "--agents", "claude,codex", expect=2).stderr
    assert name in error
    assert "Traceback" not in error
    assert tree(tmp_path) == before


@pytest.mark.parametrize("args", [["--root", "nowhere"], ["--agents", "cursor"], ["--author", "../"]])
def test_wrong_arguments_change_nothing(code, args):
    hooks("install", *args, cwd=code, expect=2)
    assert git(code, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "email", "files", "args", "handle"),
    [
        ("Ada Lovelace", "ada.l@x.dev", {}, [], "ada.l"),
        ("Ada Lovelace", "12+countess@users.noreply.github.com", {}, [], "countess"),
        ("Ada Lovelace", "a@x.dev", {"oxflow.toml": "aliases.ada = ['ada lovelace']"}, [], "ada"),
        ("root", "A@x.dev", {"oxflow.toml": "aliases.ada = ['a@x.dev']"}, [], "ada"),
        ("root", "ada@x.dev", {"team/devs/Ada.md": "# Ada"}, [], "ada"),
        ("Ada", "a@x.dev", {}, ["--author", "../Ben K"], "ben-k"),
    ],
)
def test_the_handle_is_settled_once(code, docs, name, email, files, args, handle):
    git(code, "config", "user.name", name)
    git(code, "config", "user.email", email)
    hooks("install", code, "--root", write(docs, files), *args)
    git(code, "config", "user.name", "someone")
    assert state.handle(load_settings(code)) == handle
    assert [path.name.lower() for path in (docs / "team/devs").iterdir()] == [f"{handle}.md"]


def test_gits_variables_name_the_author_where_its_config_does_not(code, home):
    (home / ".gitconfig").unlink()
    assert "handle is bo " in hooks("install", code, env={"GIT_AUTHOR_EMAIL": "bo@x.dev"}).stdout


def test_with_no_identity_it_asks_for_the_option(code, home):
    (home / ".gitconfig").unlink()
    assert "--author" in hooks("install", code, expect=2).stderr


def test_in_a_worktree_the_path_counts_from_the_main_checkout(code, docs):
    git(code, "worktree", "add", "trees/fix")
    hooks("install", "--root", docs, cwd=code / "trees/fix")
    settings = load_settings(code / "trees/fix")
    assert (settings.root, settings.docs_root) == ("../my docs", docs)
    assert "settings.local" not in git(code / "trees/fix", "status", "--porcelain", "-uall")


def test_without_the_package_hooks_are_silent_but_for_one_line_at_the_start():
    def output(group):
        command = ["sh", "-c", group[0]["hooks"][0]["command"]]
        done = subprocess.run(command, env={"PATH": os.defpath}, input="{}", capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    said = {event: output(groups) for event, groups in wiring.hooks().items()}
    assert "oxflow-hooks install" in json.loads(said.pop("SessionStart"))["systemMessage"]
    assert set(said.values()) == {""}
