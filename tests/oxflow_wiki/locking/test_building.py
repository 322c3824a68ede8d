"""The ways to ask for a locked site, and what a failure leaves behind."""

import os

import pytest

from oxflow_brain.secrets.scrubber import Scrubber
from oxflow_wiki.locking.keys import Key, new_key
from support import run, write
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
    assert key not in done.stderr + Scrubber((), ()).redact(f"Open https://a.example/#key={key} now").text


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
    run("oxflow-wiki", "build", tmp_path)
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
