"""The ways to ask for a locked site, and what a failure leaves behind."""

import os
import re

import pytest

from oxflow_brain.secrets import Scrubber
from oxflow_wiki.locking import Key, new_key
from support import commit, git, run, write
from support.site import files_of

KEY = new_key()
PLAIN = ["404.html", "index.html", "oxflow-worker.js", "sealed"]
HOST = {
    "mkdocs.yml": "site_name: Walrus\ntheme: material\nhooks: [late.py]\n"
    "plugins: [search, oxflow: {mount: wiki, lock: true}]",
    "late.py": """
        import os, pathlib, mkdocs.plugins

        @mkdocs.plugins.event_priority(-100)
        def on_post_build(config):
            pathlib.Path(config.site_dir, "late.txt").write_text("walrus")
            assert "FAIL" not in os.environ
        """,
    "docs/index.md": "# Walrus",
    "decisions/0001-walrus.md": "# Walrus",
}


def holds(site, path):
    return (site / "sealed" / Key(bytes.fromhex(KEY[-64:])).name(path)).is_file()


def test_a_key_stands_alone_on_stdout_and_the_scrubber_knows_it():
    done = run("oxflow-wiki", "key")
    (key,) = done.stdout.splitlines()
    assert key != KEY
    assert key not in done.stderr + Scrubber((), ()).redact(f"Open https://a.example/#key={key} now")


@pytest.mark.parametrize("value", ["", KEY[:-1]], ids=["none", "cut short"])
def test_without_a_sound_key_nothing_is_built(tmp_path, value):
    write(tmp_path, {"a.md": "# A"})
    done = run("oxflow-wiki", "build", tmp_path, "--lock", env={"OXFLOW_WIKI_KEY": value}, expect=2)
    assert "oxflow-wiki key" in done.stderr
    assert KEY[7:30] not in done.stderr
    assert not (tmp_path / "site").exists()


def test_a_locked_build_replaces_a_plain_one_and_is_replaced_in_turn(tmp_path):
    write(tmp_path, {"walrus.md": "# Walrus", "b.md": "---\nprivate: true\n---", "c.md": b"\0\1\2" * 99})
    assert "Skipped 2 files: 1 private, 1 unreadable" in run("oxflow-wiki", "build", tmp_path).stdout
    run("oxflow-wiki", "build", tmp_path, "--lock", env={"OXFLOW_WIKI_KEY": f"{KEY}\n"})
    assert sorted(os.listdir(tmp_path / "site")) == PLAIN
    assert holds(tmp_path / "site", "doc/walrus/index.html")
    for command in (["oxflow-wiki", "build"], ["mkdocs", "build"]):
        write(tmp_path, {"mkdocs.yml": "site_name: A\nplugins: [oxflow]", "docs/.gitkeep": ""})
        assert "--no-lock" in run(*command, cwd=tmp_path, expect=None).stderr
        assert sorted(os.listdir(tmp_path / "site")) == PLAIN
    run("oxflow-wiki", "build", tmp_path, "--no-lock")
    assert (tmp_path / "site/doc/walrus/index.html").is_file()
    assert not (tmp_path / "site/sealed").exists()


def test_mkdocs_locks_a_host_with_all_that_its_plugins_add_or_leaves_nothing(tmp_path):
    repo, scratch = write(tmp_path / "repo", HOST), write(tmp_path / "scratch", {})
    env = {"OXFLOW_WIKI_KEY": KEY, "TMPDIR": str(scratch)}
    run("mkdocs", "build", cwd=repo, env=env | {"FAIL": "1"}, expect=1)
    assert not any((files_of(repo / "site") | files_of(scratch)).values())

    run("mkdocs", "build", cwd=repo, env=env)
    assert sorted(os.listdir(repo / "site")) == PLAIN
    assert all(holds(repo / "site", path) for path in ("index.html", "late.txt", "wiki/decision/001/index.html"))
    assert not [name for name, data in files_of(repo / "site").items() if b"walrus" in data.lower()]
    assert not any(files_of(scratch).values())


def test_a_locked_host_asks_no_other_host_for_fonts_or_repo_facts(tmp_path):
    spy = "import shutil\ndef on_post_build(config): shutil.copytree(config.site_dir, 'plain')"
    config = f"repo_url: https://github.com/acme/docs\n{HOST['mkdocs.yml']}"
    run(
        "mkdocs",
        "build",
        cwd=write(tmp_path, HOST | {"mkdocs.yml": config, "late.py": spy}),
        env={"OXFLOW_WIKI_KEY": KEY},
    )
    for page in ("index.html", "wiki/index.html"):
        assert not re.search('fonts.g|data-md-component="source"', (tmp_path / "plain" / page).read_text())


@pytest.mark.parametrize(
    ("allowed", "audience", "key", "published"),
    [
        ("", "team", "", None),
        ("stakeholder", "team", "", None),
        ("stakeholder", "team", KEY, "locked"),
        ("stakeholder", "stakeholder", KEY, "stakeholder"),
        ("team", "team", "", "team"),
    ],
    ids=["nothing allowed", "the other audience", "a key", "stakeholders", "everything"],
)
def test_gh_deploy_obeys_the_rules_of_the_workflow(tmp_path, allowed, audience, key, published):
    files = {"mkdocs.yml": f"site_name: A\nplugins: [oxflow: {{profile: {audience}}}]", "docs/.gitkeep": ""}
    files |= {"notes.md": "# Walrus", "oxflow.toml": f'publish.public_profile = "{allowed}"' if allowed else ""}
    git(tmp_path, "init", "-q", "--bare", remote := tmp_path / "remote.git")
    git(repo := commit(tmp_path / "repo", files), "remote", "add", "origin", remote)
    write(repo, {"site/.oxflow-left/index.html": "Walrus"})  # The draft of a killed build of the last release.
    done = run("mkdocs", "gh-deploy", cwd=repo, env={"OXFLOW_WIKI_KEY": key}, expect=int(not published))
    if not published:
        assert "nothing was published" in done.stderr
        assert git(remote, "branch") == ""
        return
    git(tmp_path, "clone", "-q", "--branch", "gh-pages", remote, "pages")
    assert holds(tmp_path / "pages", "index.html") == (published == "locked")
    assert any(b"Walrus" in data for data in files_of(tmp_path / "pages").values()) == (published == "team")


def test_gh_deploy_carries_no_plain_file_that_lies_beside_the_site(tmp_path):
    files = {"mkdocs.yml": "site_name: A\nplugins: [oxflow]", "docs/.gitkeep": "", "notes.md": "# Walrus"}
    git(tmp_path, "init", "-q", "--bare", remote := tmp_path / "remote.git")
    git(repo := commit(tmp_path / "repo", files), "remote", "add", "origin", remote)
    run("mkdocs", "build", cwd=repo)
    write(repo, {"site/preview/index.html": "Walrus", "site/CNAME": "wiki.example.com"})
    done = run("mkdocs", "gh-deploy", cwd=repo, env={"OXFLOW_WIKI_KEY": KEY}, expect=1)
    assert "also holds preview/index.html, which" in done.stderr
    assert git(remote, "branch") == ""
    (repo / "site/preview/index.html").unlink()
    run("mkdocs", "gh-deploy", cwd=repo, env={"OXFLOW_WIKI_KEY": KEY})
    assert git(remote, "show", "gh-pages:CNAME") == "wiki.example.com"


def test_a_killed_build_leaves_nothing_in_the_folder(tmp_path):
    kill = "import os\ndef on_post_build(config): os.kill(os.getpid(), 9)"
    repo = write(tmp_path / "repo", HOST | {"late.py": kill})
    run("oxflow-wiki", "build", repo, "--no-lock", env={"TMPDIR": str(tmp_path)}, expect=-9)
    assert not (repo / "site").exists()
