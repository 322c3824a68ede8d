"""A build deletes only what a build of ours wrote."""

import pytest

from oxflow_brain.support.errors import UsageError
from oxflow_wiki.building.output_folder import replacing
from support import run, write
from support.site import files_of

LIST = ".built-by-oxflow"
PAGE = '<meta name="generator" content="mkdocs-1.6.1, mkdocs-material-9.7.0">'
RELEASED = dict.fromkeys(("index.html", "404.html", "session/a/index.html", "gone/index.html"), PAGE)
RELEASED |= dict.fromkeys(("registry.json", "backlinks.json", "session/a/index.md", "assets/files/pay.png"), "{}")
MINE = {"CNAME": "wiki.example.com", "downloads/manual.pdf": "pdf", "pricing.html": "Mine", ".nojekyll": ""}
CONFIG = "site_name: Shop\ntheme: material\nplugins: [oxflow]\n"


def rebuild(out, files, **options):
    with replacing(out, [], **options) as draft:
        write(draft.folder, files)
    return draft


@pytest.mark.parametrize(
    "files", [dict.fromkeys(("index.html", "404.html", "sitemap.xml"), "Mine"), {"404.html": PAGE}]
)
def test_a_hand_made_site_or_another_of_mkdocs_is_refused(tmp_path, files):
    before = files_of(write(tmp_path, files))
    with pytest.raises(UsageError, match="not a built site of ours"):
        rebuild(tmp_path, {"index.html": "Ours"})
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("is_listed", [True, False], ids=["today's site", "the last release's"])
def test_what_was_added_to_a_site_stays_and_is_named(tmp_path, is_listed):
    rebuild(tmp_path, RELEASED) if is_listed else write(tmp_path, RELEASED)
    write(tmp_path, MINE)
    for _ in range(2):
        assert rebuild(tmp_path, {"index.html": "New"}).others == ["CNAME", "downloads/manual.pdf", "pricing.html"]
        assert files_of(tmp_path).keys() == {*MINE, "index.html", LIST}
    with pytest.raises(UsageError, match=r"No build wrote .*pricing\.html"):
        rebuild(tmp_path, {"pricing.html": "Ours"})
    assert (tmp_path / "pricing.html").read_text() == "Mine"


def test_the_list_cannot_name_a_file_outside_the_folder(tmp_path):
    rebuild(write(tmp_path, {"mine.txt": "", f"site/{LIST}": "../mine.txt\n"}) / "site", {"index.html": ""})
    assert (tmp_path / "mine.txt").exists()


def test_mkdocs_takes_over_its_own_site_and_dirty_keeps_no_page_that_turned_private(tmp_path):
    files = {"mkdocs.yml": "site_name: Shop", "docs/index.md": "# Shop", "docs/pay.md": "# Walnut"}
    run("mkdocs", "build", cwd=write(tmp_path, files))
    run("mkdocs", "build", cwd=write(tmp_path, {"mkdocs.yml": CONFIG, "notes.md": "# Walnut"}))
    write(tmp_path, dict.fromkeys(("docs/pay.md", "notes.md"), "---\nprivate: true\n---\n# Walnut"))
    run("mkdocs", "build", "--dirty", cwd=tmp_path)
    assert [name for name, data in files_of(tmp_path / "site").items() if b"Walnut" in data] == []


def test_mkdocs_refuses_a_site_dir_that_holds_sources(tmp_path):
    write(tmp_path, {"mkdocs.yml": f"{CONFIG}site_dir: adr", "docs/index.md": "# Shop", "adr/0001-a.md": "# A"})
    assert "not a built site" in run("mkdocs", "build", cwd=tmp_path, expect=1).stderr
    assert files_of(tmp_path / "adr") == {"0001-a.md": b"# A"}
