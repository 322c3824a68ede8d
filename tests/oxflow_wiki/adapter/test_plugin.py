import json

import pytest

from support import PROJECT, build, run, write
from support.site import Html, dead_links, files_of

CONFIG = """
site_name: Shop
theme: material
repo_url: https://github.com/acme/shop
extra_css: [own.css]
exclude_docs: drafts/
plugins: [search, oxflow]
nav:
  - Start: index.md
  - Guide: guide.md
  - Why: adr/0001-inside.md
  - Zanzibar plans: hidden.md
  - Epics: epics/
"""
REPO = {
    "mkdocs.yml": CONFIG,
    "epics.md": "## Epic 8: Export\n",
    "decisions/0003-use-ltree.md": "---\nstatus: accepted\n---\n# Use ltree\n\nSee [the guide](../docs/guide.md).\n",
    "decisions/0002-other.md": "# Other\n\nStatus: accepted\n",
    "docs/adr/0001-inside.md": "# Inside docs\n\nStatus: accepted\n",
    "docs/index.md": "# Welcome\n\nOur own front page.\n",
    "docs/guide.md": """
        # Guide

        Follow ADR-003, not `Epic 8`. <private>Zanzibar.</private>

        [by file](../decisions/0003-use-ltree.md), [by route](../epic/8/), [a list](decisions/),
        [inside](adr/0001-inside.md), [closed](hidden.md), [home](index.md), ![Used](used.png)
        """,
    "docs/hidden.md": "---\nprivate: true\n---\n# Zanzibar\n\n![](only-private.png)\n",
    "docs/drafts/idea.md": "# Zanzibar\n",
    "docs/used.png": b"\0png",
    "docs/only-private.png": b"\0Zanzibar",
    "docs/own.css": "body { background: url(paper.png) }",
    "docs/paper.png": b"\0png",
    "docs/CNAME": "wiki.example.com",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    repo = write(tmp_path_factory.mktemp("repo"), REPO)
    run("mkdocs", "build", "--strict", cwd=repo)
    return repo / "site"


def test_an_ordinary_page_keeps_its_address_and_links_to_generated_pages(site):
    links = Html((site / "guide/index.html").read_text()).links
    assert [links[label] for label in ("ADR-003", "by file", "by route", "a list", "inside")] == [
        f"../{route}" for route in ("decision/003/", "decision/003/", "epic/8/", "decisions/", "decision/001/")
    ]
    assert not {"Epic 8", "closed"} & links.keys()
    assert dead_links(site) == []


def test_an_ordinary_page_is_a_doc_with_backlinks(site):
    records = json.loads((site / "registry.json").read_text())["records"]
    assert [record["url"] for record in records if record["source"] == "docs/guide.md"] == ["guide/"]
    assert "Linked from ADR-003 Use ltree" in Html((site / "guide/index.html").read_text()).text
    assert "<loc>guide/</loc>" in (site / "sitemap.xml").read_text()


def test_the_search_command_knows_the_sites_pages(site):
    found = json.loads(run("oxflow-wiki", "search", "guide kind:doc", "--json", cwd=site.parent).stdout)
    assert found[0]["url"] == "guide/"
    assert run("oxflow-wiki", "search", "zanzibar", "--json", cwd=site.parent).stdout == "[]\n"


def test_a_record_in_docs_dir_is_published_once_and_the_nav_leads_to_it(site):
    assert "url=../../decision/001/" in (site / "adr/0001-inside/index.html").read_text()
    assert Html((site / "epic/8/index.html").read_text()).links["Why"] == "../../decision/001/"


def test_the_overview_follows_a_sites_own_front_page(site):
    text = Html((site / "index.html").read_text()).text
    assert text.index("Our own front page.") < text.index("Decisions in force")


def test_nothing_private_in_docs_dir_is_published(site):
    files = files_of(site)
    assert [name for name, data in files.items() if b"zanzibar" in data.lower()] == []
    assert {"used.png", "own.css", "paper.png", "CNAME"} <= files.keys()


def test_the_profile_applies_to_docs_dir(tmp_path):
    files = files_of(build(write(tmp_path / "repo", REPO), tmp_path / "site", "--profile", "stakeholder", "--strict"))
    assert "decision/001/index.html" in files
    assert "used.png" not in files
    assert [name for name, data in files.items() if b"guide/" in data or b"own front" in data or b"acme/" in data] == []


def test_strict_still_stops_at_a_dead_link(tmp_path):
    write(tmp_path, REPO | {"docs/guide.md": "# Guide\n\n[Gone](gone.md)\n"})
    assert "docs/guide.md:3" in run("mkdocs", "build", "--strict", cwd=tmp_path, expect=1).stderr


@pytest.mark.parametrize(
    ("config", "page"),
    [
        ("site_name: Shop", "guide/index.html"),
        ("site_name: Shop\nuse_directory_urls: false\nplugins: {oxflow: {}}", "guide.html"),
        ("site_name: Shop\nplugins: [not-installed]", "doc/docs/guide/index.html"),
    ],
)
def test_the_command_builds_with_any_mkdocs_yml(tmp_path, config, page):
    site = build(write(tmp_path / "repo", REPO | {"mkdocs.yml": config}), tmp_path / "site")
    assert "Follow" in (site / page).read_text()
    assert dead_links(site) == []


def test_this_repos_own_site_builds_strictly(tmp_path):
    run("mkdocs", "build", "--strict", "--site-dir", tmp_path, cwd=PROJECT)
    assert (tmp_path / "getting-started/index.html").exists()
    assert dead_links(tmp_path) == []


@pytest.mark.parametrize("name", ["wiki.yml", "-"])
def test_a_configuration_chosen_with_f_has_its_own_exclusions(tmp_path, name):
    config = "site_name: Shop\ntheme: material\nplugins: [oxflow]\nexclude_docs: b.md"
    write(tmp_path, {"wiki.yml": config, "docs/a.md": "# A", "docs/b.md": "# B"})
    run("mkdocs", "build", "-f", name, cwd=tmp_path, stdin=config)
    assert [row["title"] for row in json.loads((tmp_path / "site/registry.json").read_text())["records"]] == ["A"]


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("locked: true", "`lock`?"),
        ("Profil: stakeholder", "`profile`?"),
        ("exclude: [hr/]", "`exclude`, in oxflow.toml?"),
    ],
)
def test_a_misspelt_or_misplaced_option_stops_the_build(tmp_path, option, advice):
    files = {"mkdocs.yml": f"site_name: Shop\ntheme: material\nplugins: [oxflow: {{{option}}}]", "hr/pay.md": "# Pay"}
    assert f"Did you mean {advice}" in run("oxflow-wiki", "build", write(tmp_path, files), expect=2).stderr
    assert not (tmp_path / "site").exists()


def test_an_option_like_none_of_ours_is_only_a_warning(tmp_path):
    config = "site_name: Shop\ntheme: material\nplugins: [oxflow: {banner: true, enabled: true}]"
    assert "banner" in run("oxflow-wiki", "build", write(tmp_path, {"mkdocs.yml": config, "a.md": "# A"})).stderr
