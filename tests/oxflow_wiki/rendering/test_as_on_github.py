"""Images, Git LFS, submodules and deep folders. All of the files are invented."""

import datetime as dt

import pytest

from oxflow_brain import load
from oxflow_brain.reading.rules import MAX_NESTING
from support import build, commit, git, write
from support.browser import hosted
from support.docs_repo import RECAP, RECAP_KEY, found, read, recap
from support.site import Html, Wiki

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>'
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 48213\n"
IMAGES = dict.fromkeys(("notes/day.svg", "notes/night.svg", ".github/logo.svg", ".drafts/plan.svg"), SVG)
PICTURE = (
    '<picture>\n<source media="(prefers-color-scheme: dark)" srcset="{}">\n<img src="day.svg" alt="Plan">\n</picture>'
)


def images(html):
    sources = (attributes["src"] for tag, attributes in Html(html).tags if tag == "img")
    return [source.partition("assets/files/")[2] for source in sources]


@pytest.mark.parametrize(
    "text",
    [PICTURE.format("night.svg 2x"), "![Night](night.svg#gh-dark-mode-only) ![Day](day.svg#gh-light-mode-only)"],
)
def test_one_image_of_a_pair_shows_and_follows_the_switch(tmp_path, text, page):
    site = build(write(tmp_path / "repo", IMAGES | {"notes/beds.md": f"# Beds\n\n{text}\n"}), tmp_path / "site")
    shown = page.locator(".ox-text img:visible")
    with hosted(site) as url:
        page.goto(f"{url}doc/notes/beds/")
        assert "day.svg" in shown.get_attribute("src")
        for _ in range(3):  # The switch may also have a setting that follows the system.
            if page.locator("body").get_attribute("data-md-color-scheme") != "slate":
                page.locator("form[data-md-component=palette] label:visible").click()
        assert "night.svg" in shown.get_attribute("src")


@pytest.mark.parametrize(
    "source", ["javascript:a()", "https://example.com/a.png", "missing.svg", "../.drafts/plan.svg"]
)
def test_a_source_that_is_no_image_of_ours_is_left_out(tmp_path, source):
    html = Wiki(tmp_path, IMAGES | {"notes/beds.md": PICTURE.format(source)})["doc/notes/beds/"]
    assert images(html) == ["notes/day.svg"]
    assert source not in html


def test_of_the_hidden_folders_only_the_images_that_a_host_keeps_there_show(tmp_path):
    text = "![](.github/logo.svg) ![](.drafts/plan.svg) ![](.github/mine.svg) [CI](.github/ci.yml)"
    files = {"a.md": text, ".github/mine.svg": SVG, ".github/ci.yml": "on: push", ".github/b.md": "Text."}
    wiki = Wiki(tmp_path, IMAGES | files | {".gitignore": "mine.svg"})
    assert [path.rpartition("/")[2] for path in images(wiki["doc/a/"])] == ["logo.svg"]
    assert "ci.yml" not in wiki["doc/a/"]
    assert list(load(tmp_path).records) == ["doc/a"]


def test_a_pointer_is_no_image_chat_or_page(tmp_path):
    chat = "status/sessions/html/s1.html"
    files = dict.fromkeys(("a.png", "b.png", "unused.png", "big.md", chat), POINTER)
    root = write(tmp_path / "repo", files | {"README.md": "![A](a.png) ![[b.png]]", RECAP: recap()})
    brain = load(root)
    assert found(brain) == [("lfs-pointer", path, 1) for path in ("a.png", "b.png", "big.md", chat)]
    assert brain.records[RECAP_KEY].chat is None
    published = (path for path in build(root, tmp_path / "site").rglob("*") if path.is_file())
    assert not [path for path in published if b"oid sha256" in path.read_bytes() or path.suffix == ".gz"]


def test_a_file_in_a_submodule_has_its_date_and_its_own_repos_address(tmp_path):
    inner = commit(tmp_path / "specs", {"api.md": "# API"}, date="2026-03-02")
    root = commit(tmp_path / "docs", {"a.md": "# A"}, date="2026-04-01")
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", inner, "shared/specs")
    commit(root, date="2026-04-20")
    git(root, "remote", "add", "origin", "git@github.com:acme/docs.git")
    assert "specs/api.md" not in str(Html(Wiki(root, {})["doc/shared/specs/api/"]).links.values())
    git(root / "shared/specs", "remote", "set-url", "origin", "git@github.com:acme/specs.git")
    wiki = Wiki(root, {})
    assert load(root).records["doc/shared/specs/api"].date == dt.date(2026, 3, 2)
    assert f"github.com/acme/specs/blob/{git(inner, 'rev-parse', 'HEAD')}/api.md" in wiki["doc/shared/specs/api/"]
    assert "github.com/acme/docs/blob/HEAD/a.md" in wiki["doc/a/"]


def test_folders_past_the_limit_get_a_finding_and_the_rest_is_built(tmp_path):
    root = write(tmp_path / "repo", {f"{'d/' * depth}n.md": f"# N{depth}" for depth in range(1, 2 * MAX_NESTING)})
    assert found(read(root, {})) == [("over-limit", "d/" * (MAX_NESTING + 1), 1)]
    assert (build(root, tmp_path / "site") / f"doc/{'d/' * MAX_NESTING}n/index.html").exists()
