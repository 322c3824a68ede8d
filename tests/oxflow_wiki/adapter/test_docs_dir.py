"""`docs_dir` beside Material's plugins and extensions, which read files in their own ways."""

import pytest

from support import build, commit, run, write
from support.site import Html, dead_links, files_of

CONFIG = """
site_name: Shop
theme: material
plugins: [blog, tags, oxflow]
markdown_extensions: [pymdownx.snippets]
extra_css: [linked/own.css]
nav: [index.md, blog/index.md, {Zanzibar: local.md}, {Prices: prices.csv}]
"""
REPO = {
    "mkdocs.yml": CONFIG,
    ".gitignore": "local.*",
    "README.md": "Read me. <private>Zanzibar.</private>",
    "hidden.md": "---\nprivate: true\n---\nZanzibar",
    "styles/own.css": "body { margin: 0 }",
    "decisions/0003-use-ltree.md": "# Use ltree\n\nStatus: accepted\n\nSee [the post](../docs/blog/posts/news.md).",
    "docs/index.md": """
        # Welcome

        ![](chart.png) [ignored](local.txt) [outside](outside.txt) (and `figures.json` or figures.json)
        <img srcset="small.png 1x, big%20one.png 2x">

        --8<-- "README.md"
        --8<-- "hidden.md"
        """,
    "docs/blog/index.md": "# Blog",
    "docs/blog/posts/news.md": """
        ---
        date: 2026-01-02
        ---
        # News

        We [decided](../../../decisions/0003-use-ltree.md). <private>Zanzibar.</private>
        """,
    **dict.fromkeys(("docs/chart.png", "docs/small.png", "docs/big one.png", "docs/prices.csv"), "1"),
    **dict.fromkeys(("docs/local.md", "docs/local.txt", "docs/art.png", "docs/old/chart.png"), "Zanzibar"),
    "docs/figures.json": '"Zanzibar"',
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("docs-dir"), {"outside.txt": "Zanzibar"})
    root = write(folder / "repo", REPO)
    (root / "docs/outside.txt").symlink_to(folder / "outside.txt")
    (root / "docs/linked").symlink_to("../styles")
    return commit(root)


@pytest.fixture(scope="module")
def site(repo):
    run("mkdocs", "build", cwd=repo)
    return repo / "site"


def test_nothing_private_ignored_outside_or_unused_is_published(site):
    assert [name for name, data in files_of(site).items() if b"zanzibar" in data.lower()] == []
    assert "<p>Read me." in (site / "index.html").read_text()


def test_the_files_that_are_used_are_copied(site):
    assert {"chart.png", "small.png", "big one.png", "prices.csv", "linked/own.css"} <= files_of(site).keys()


def test_a_blog_post_and_its_excerpt_link_to_the_wiki(site):
    assert Html((site / "blog/2026/01/02/news/index.html").read_text()).links["decided"] == "../" * 5 + "decision/003/"
    assert Html((site / "blog/index.html").read_text()).links["decided"] == "../decision/003/"
    assert dead_links(site) == []


def test_a_stakeholder_site_has_no_blog_and_no_file_from_the_nav(repo, tmp_path):
    files = files_of(build(repo, tmp_path / "site", "--profile", "stakeholder"))
    assert "decision/003/index.html" in files
    assert [name for name in files if name.startswith(("blog", "prices"))] == []


def test_the_front_page_keeps_its_text_without_directory_urls(tmp_path):
    files = {"mkdocs.yml": "site_name: Shop\nuse_directory_urls: false", "docs/index.md": "# Welcome\n\n## Own words"}
    page = (build(write(tmp_path / "repo", files), tmp_path / "site") / "index.html").read_text()
    assert page.index('id="own-words"') < page.index("How to start")


def test_a_page_that_would_stall_mkdocs_is_rendered_as_a_record(tmp_path):
    table = "| Name |\n|-|\n" + "| `a_b` |\n" * 2000
    files = {"mkdocs.yml": "site_name: Shop\nnav: [dump.md]", "docs/dump.md": "[" * 100_000, "docs/table.md": table}
    site = build(write(tmp_path / "repo", files), tmp_path / "site")
    assert {"doc/docs/dump/index.html", "table/index.html"} <= files_of(site).keys()
    assert dead_links(site) == []
