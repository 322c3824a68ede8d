import json
import re

import markdown
import pytest
import yaml

from oxflow_brain.settings.mkdocs import by_name
from support import PROJECT, commit, git, run, write

pytestmark = pytest.mark.slow

ADDRESS = "https://git.example.com/tools/oxflow-wiki.git"
WORKFLOW = ".github/workflows/wiki.yml"


def init(root, *args, expect=0):
    return run("oxflow-wiki", "init", root, *(args or ("--from", f"{ADDRESS}@v1")), expect=expect)


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def repo(tmp_path):
    return commit(tmp_path / 'Team\'s "docs": été')


def test_a_new_repo_passes_its_own_checks_and_builds_both_ways(repo, tmp_path):
    done = init(repo)
    assert done.stderr == ""
    assert re.search(r"oxflow-wiki serve.*oxflow-hooks install --root .*oxflow-hooks install\n", done.stdout, re.S)
    assert (repo / "AGENTS.md").resolve() == repo / "CLAUDE.md"
    assert "status/sessions/INDEX.md" in (repo / "CLAUDE.md").read_text()

    commit(repo)
    assert json.loads(run("oxflow-wiki", "check", "--strict", "--json", repo).stdout) == []
    run("oxflow-wiki", "index", "--check", repo)
    run("oxflow-hooks", "scrub", "--check", *contents(repo), cwd=repo)
    run("oxflow-wiki", "build", "--strict", repo)
    run("mkdocs", "build", "--strict", cwd=repo)
    assert json.loads((repo / "site/registry.json").read_text())["records"] == []
    assert git(repo, "status", "--porcelain") == ""


def test_every_suggested_setting_is_a_real_one(repo):
    init(repo)
    settings = repo / "oxflow.toml"
    settings.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", settings.read_text()))
    assert "oxflow.toml" not in run("oxflow-wiki", "check", "--strict", repo).stderr


def test_a_second_run_restores_what_is_missing_and_keeps_every_edit(repo):
    init(repo)
    for name in ("CLAUDE.md", "decisions/0000-template.md", WORKFLOW):
        (repo / name).write_text((repo / name).read_text().replace("we ", "WE ").replace("you ", "YOU "))
    before = contents(repo)
    (repo / "team/devs/TEMPLATE.md").unlink()
    assert re.findall(r"(?:created|appended) +(.*)", init(repo).stdout) == ["team/devs/TEMPLATE.md"]
    assert contents(repo) == before


def test_a_grown_repo_keeps_its_files_and_its_habits(repo):
    kept = {
        "mkdocs.yaml": b"site_name: Ours\n",
        ".pre-commit-config.yaml": b"repos: []\n",
        "research/readme.md": b"# Ours\n",
        "docs/adr/0001-first.md": b"# First\n",
        "docs/adr/adr-template.md": b"# Title\n",
        ".knowledge/index.md": b"# Map\n",
        "oxflow.toml": b'folders.sessions = "log"\n',
    }
    appended = {"CLAUDE.md": "# Règles\r\n".encode("utf-16"), "AGENTS.md": b"Ours.\n", ".gitignore": b"*.pem\r\nx"}
    done = init(write(repo, kept | appended))
    after = contents(repo)

    assert {name: after[name] for name in kept} == kept
    assert all(after[name].startswith(start) and after[name] != start for name, start in appended.items())
    assert "log/INDEX.md" in after["CLAUDE.md"].decode("utf-16")
    assert after[".gitignore"].count(b"*.pem") == 1
    assert git(repo, "check-attr", "merge", ".knowledge/log.md").endswith("union")
    rivals = ("mkdocs.yml", "wiki-pages/", "research/README.md", "decisions/", "docs/adr/0000", "knowledge/")
    assert not [name for name in after if name.startswith(rivals)]
    assert "mkdocs.yaml does not use oxflow-wiki" in done.stderr
    assert "oxflow-scrub" in done.stderr


def test_a_folder_of_sources_named_site_is_neither_ignored_nor_built_into(repo):
    init(write(repo, {"site/survey.md": "# Survey\n"}))
    assert yaml.safe_load((repo / "mkdocs.yml").read_text())["site_dir"] == "_site"
    assert "site/" in git(repo, "status", "--porcelain")


def test_ci_and_pre_commit_install_from_the_address_without_its_credentials(repo):
    done = init(repo, "--from", ADDRESS.replace("//", "//ada:" + "hunter2@") + "@v1")
    requirement = f"oxflow-wiki @ git+{ADDRESS}@v1"
    assert yaml.safe_load((repo / WORKFLOW).read_text())["env"] == {"OXFLOW_WIKI": requirement}
    gitleaks, ours = (r["hooks"][0] for r in yaml.safe_load((repo / ".pre-commit-config.yaml").read_text())["repos"])
    assert (gitleaks["id"], ours["additional_dependencies"]) == ("gitleaks", [requirement])
    assert b"hunter2" not in b"".join(contents(repo).values()) + (done.stdout + done.stderr).encode()


def test_the_hooks_offered_to_pre_commit_stop_a_secret(repo):
    write(repo, {"notes.md": "The key is gh" + "p_" + "aB3dE5gH7jK9" * 3})
    for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text()):
        files = ["notes.md"] if hook.get("pass_filenames", True) else []
        done = run(*hook["entry"].split(), *files, cwd=repo, expect=1)
        assert "notes.md" in done.stdout + done.stderr


def test_an_address_that_ci_cannot_reach_gets_a_warning(repo, tmp_path):
    assert "cannot reach" in init(repo, "--from", tmp_path).stderr


def test_a_folder_that_does_not_exist_is_made(tmp_path):
    assert "git init" in init(tmp_path / "new/docs").stdout
    assert (tmp_path / "new/docs/oxflow.toml").is_file()


def test_a_home_folder_kept_in_git_is_not_taken_for_the_repo(home):
    run("oxflow-wiki", "init", cwd=write(commit(home) / "docs", {}))
    assert [path.parent.name for path in home.rglob("oxflow.toml")] == ["docs"]


@pytest.mark.parametrize(
    ("files", "message"),
    [({"status": "a file"}, "needs a folder"), ({"oxflow.toml": 'root = "../docs"'}, "is a code repo")],
)
def test_a_repo_that_cannot_be_set_up_is_left_untouched(repo, files, message):
    before = contents(write(repo, files))
    assert message in init(repo, expect=2).stderr
    assert contents(repo) == before


def test_git_is_not_told_to_ignore_a_folder_with_tracked_files(tmp_path):
    site = dict.fromkeys(("site/404.html", "site/sitemap.xml", "docs/secrets/vault.png"), "Mine")
    run("oxflow-wiki", "init", commit(tmp_path, site))
    assert git(tmp_path, "ls-files", "--cached", "--ignored", "--exclude-standard") == ""
    assert "site_dir: _site" in (tmp_path / "mkdocs.yml").read_text()


@pytest.mark.parametrize("host", [{}, {"mkdocs.yml": "site_name: A\ntheme: material", "docs/index.md": "# A"}])
def test_a_builder_that_skips_the_plugin_stops_at_the_first_page(tmp_path, host):
    run("oxflow-wiki", "init", write(tmp_path, host))
    extensions = by_name(yaml.safe_load((tmp_path / "mkdocs.yml").read_text())["markdown_extensions"])
    with pytest.raises(RuntimeError, match="not with Zensical"):
        markdown.markdown("# Pay", extensions=list(extensions))
