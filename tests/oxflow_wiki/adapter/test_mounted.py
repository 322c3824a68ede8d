"""The wiki as a guest in a site that has its own nav, macros, tags, redirects and API pages."""

import json
import re

import pytest
from playwright.sync_api import expect

from support import commit, run, write
from support.browser import hosted
from support.site import Html, dead_links, files_of, recap

CONFIG = """
    site_name: Acme
    site_url: https://acme.example/manual/
    theme:
      name: material
      font: false
      features: [navigation.tabs, navigation.instant]
    markdown_extensions: [admonition, pymdownx.keys, pymdownx.superfences]
    extra: {release: "4.2"}
    plugins:
      - search
      - awesome-nav
      - macros
      - tags
      - redirects:
          redirect_maps: {old.md: guide/install.md}
      - mkdocstrings:
          handlers: {python: {paths: [src]}}
"""
DECISION = "# Use ltree\n\n## Status\n\nAccepted\n\n## Decision\n\nPress ++ctrl+k++ in release {{ release }}.\n"
HOST = {
    "docs/.nav.yml": "nav:\n  - index.md\n  - Handbook: guide\n  - adr\n  - api.md\n  - '*'\n",
    "docs/index.md": "# Acme\n\nSee ADR-001 and [the guide](guide/install.md).\n",
    "docs/guide/install.md": "---\ntags: [setup]\n---\n# Install\n\nRelease {{ release }}.\n",
    "docs/adr/0001-use-ltree.md": DECISION,
    "docs/stories/1.1.story.md": "# Story 1.1: Nest sections\n\nStatus: Done\n",
    "docs/tags.md": "# Tags\n\n<!-- material/tags -->\n",
    "docs/api.md": "# API\n\n::: acme\n",
    "docs/downloads/prices.csv": "oak,12\n",
    "src/acme.py": 'def weigh():\n    """Weighs a wombat."""\n',
    "NOTES.md": "# Stray notes\n\nMarmalade.\n",
    "planning-artifacts/epics.md": "## Epic 1: Sections\n\n### Story 1.2: Move sections\n\nDrag them.\n",
    "status/sessions/2026-04-20-ltree-ada.md": recap(session_id="a1", tldr="Chose ADR-001 for Story 1.1."),
}
MOUNT = "      - oxflow: {mount: wiki}\n"


def built(root, files):
    run("mkdocs", "build", "--strict", cwd=write(root, files))
    return root / "site"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return built(tmp_path_factory.mktemp("alone"), HOST | {"mkdocs.yml": CONFIG})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("mounted"), HOST | {"mkdocs.yml": CONFIG + MOUNT})


def without_ours(data):
    text = re.sub(r'<li class="md-\w+__item[^>]*>\s*<a href="[^"]*wiki/"(?:(?!<li).)*?</li>', "", data, flags=re.S)
    return " ".join(re.sub(r'<a class="ox-ref"[^>]*>(.*?)</a>', r"\1", text).split())


def test_the_hosts_files_differ_only_by_our_nav_entry_and_links(alone, site):
    before, after = files_of(alone), files_of(site)
    assert {name for name in after if not name.startswith(("wiki/", ".built-by"))} == set(before)
    for name, data in before.items():
        if name.endswith(".html"):
            assert without_ours(after[name].decode()) == without_ours(data.decode()), name
        elif not name.endswith(".gz"):
            assert after[name] == data, name
    assert Html(after["guide/install/index.html"].decode()).links["Wiki"] == "../../wiki/"
    assert b"wombat" in after["search/search_index.json"]


def test_a_record_that_is_a_host_page_stays_there_and_the_wiki_links_it(site):
    records = {row["key"]: row["url"] for row in json.loads((site / "wiki/registry.json").read_text())["records"]}
    assert records["decision/1"] == "../adr/0001-use-ltree/"
    assert (records["story/1.1"], records["story/1.2"]) == ("story/1.1/", "story/1.2/")
    assert "url=../../../adr/0001-use-ltree/" in (site / "wiki/decision/001/index.html").read_text()
    assert dead_links(site) == []
    assert not any(b"Marmalade" in data for data in files_of(site).values())
    found = json.loads(run("oxflow-wiki", "search", "ltree", "kind:decision", "--json", cwd=site.parent).stdout)
    assert [row["url"] for row in found] == [records["decision/1"]]
    assert json.loads(run("oxflow-wiki", "search", "marmalade", "--json", cwd=site.parent, expect=None).stdout) == []


def test_a_reader_goes_from_the_host_to_the_wiki_and_back(site, page):
    with hosted(site) as url:
        page.goto(url)
        page.locator(".md-tabs").get_by_role("link", name="Wiki").click()
        expect(page.locator(".md-tabs__item--active")).to_have_text("Wiki")
        page.get_by_role("combobox", name="Search").fill("ADR-1")
        page.get_by_role("option").first.click()
        expect(page).to_have_url(f"{url}adr/0001-use-ltree/")
        expect(page.locator("article kbd").first).to_have_text("Ctrl")
        expect(page.locator(".ox-search")).to_have_count(0)


def test_the_privacy_rules_hold_for_the_hosts_pages_too(tmp_path):
    files = {
        "mkdocs.yml": "site_name: Acme\ntheme: material\nplugins: [oxflow: {mount: team/wiki}]\n",
        "docs/index.md": "# Acme\n\nOpen. <private>Walnut ![](walnut.png)</private>\n",
        "docs/pay.md": "---\nprivate: true\n---\n# Walnut pay\n\n[Sheet](pay.csv)\n",
        "docs/epics.md": "## Epic 1: Sell\n\n### Story 1.1: Walnut deal\n\n### Story 1.2: Quote\n",
        "docs/stories/1.1.story.md": "---\nprivate: true\n---\n# Story 1.1: Walnut deal\n",
        "docs/walnut.png": "Walnut",
        "docs/pay.csv": "Walnut",
        "docs/server.pem": "Walnut",
        "docs/leaflet.txt": "Unlinked. <private>Walnut</private>",
    }
    for _ in range(2):  # The second build reuses files of the first.
        run("oxflow-wiki", "build", cwd=write(tmp_path, files))
        site = files_of(tmp_path / "site")
        assert [name for name, data in site.items() if b"walnut" in data.lower() + name.encode()] == []
        assert b"Story 1.2: Quote" in site["epics/index.html"]
        assert {"leaflet.txt", "team/wiki/story/1.2/index.html"} <= set(site)


CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUQ29tbW9uIHNlbnNlIGNlcnQ=\n-----END CERTIFICATE-----\n"
ON_PURPOSE = {
    "mkdocs.yml": """
        site_name: Acme
        theme: material
        nav: [index.md, api/index.md]
        not_in_nav: api/old.md
        plugins: [oxflow: {mount: wiki}]
        markdown_extensions:
          - pymdownx.superfences:
              custom_fences:
                - {name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format ""}
        """,
    ".gitignore": "docs/api/\nscratch.*\n",
    "docs/index.md": "# Acme\n\n[API](api/index.md) [CA](ca.pem) [Settings](example.env) [Keys](secrets/keys.md)\n\n"
    "![Vault](secrets/vault.png)\n\n```mermaid\ngraph TD; A-->B\n```\n",
    "docs/api/index.md": "# API\n\n[Client](client.md) ![Classes](classes.png) <private>Walnut</private>",
    "docs/api/client.md": "# Client\n\n[Errors](../errors/) [Another scratch](https://example.com/scratch/)",
    "docs/api/errors.md": "# Errors",
    "docs/api/old.md": "# Old",
    "docs/api/classes.png": b"\x89PNG\0",
    "docs/secrets/vault.png": b"\x89PNG\0",
    "docs/secrets/keys.md": "# How we keep keys",
    "docs/ca.pem": CERTIFICATE,
    "docs/example.env": "PORT=8000\n",
    "docs/prod.env": "NAME=Walnut\n",
    "docs/scratch.md": "# Walnut",
    "docs/scratch.txt": "Walnut",
}


def test_what_a_host_publishes_on_purpose_stays(tmp_path):
    site = files_of(built(commit(tmp_path, ON_PURPOSE), {}))
    kept = "api/index.html api/client/index.html api/classes.png secrets/vault.png secrets/keys/index.html"
    assert {*kept.split(), "api/errors/index.html", "api/old/index.html", "ca.pem", "example.env"} <= site.keys()
    assert b'<pre class="mermaid"><code>graph' in site["index.html"]
    assert dead_links(tmp_path / "site") == []
    assert [name for name, data in site.items() if b"Walnut" in data] == []


def test_what_is_private_or_holds_a_secret_is_named_and_fails_a_strict_build(tmp_path):
    key = CERTIFICATE.replace("CERTIFICATE", "RSA PRIVATE KEY")
    changes = {"docs/ca.pem": key, "docs/api/index.md": "---\nprivate: true\n---\n# Walnut"}
    commit(tmp_path, ON_PURPOSE | changes | {"oxflow.toml": 'exclude = ["example.env"]'})
    run("mkdocs", "build", "--strict", cwd=tmp_path, expect=1)
    said = run("mkdocs", "build", cwd=tmp_path).stderr
    for part in ("docs/ca.pem holds a secret", "docs/api/index.md is private", "docs/example.env is excluded"):
        assert part in said
    assert not {"ca.pem", "api/index.html", "example.env"} & files_of(tmp_path / "site").keys()


def test_a_tracker_that_a_hosts_page_names_is_left_out_as_part_of_the_plan(tmp_path):
    tracker = {"docs/sprint-status.yaml": "development_status:\n  1-1-import: done\n"}
    commit(tmp_path, ON_PURPOSE | tracker | {"docs/index.md": "# Home\n\nSee [the tracker](sprint-status.yaml)."})
    said = run("mkdocs", "build", cwd=tmp_path).stderr
    assert "docs/sprint-status.yaml is excluded, private or part of the plan" in said
    assert "sprint-status.yaml" not in files_of(tmp_path / "site")


@pytest.mark.parametrize("options", ["", ", mount: wiki"])
def test_stakeholders_get_a_hosts_looks_and_none_of_its_text(tmp_path, options):
    config = "site_name: Acme\ntheme: {name: material, custom_dir: own}\ncopyright: Walnut\nextra_css: [brand.css]\n"
    config += f"nav: [index.md, Walnut: 'https://walnut.example']\nplugins: [oxflow: {{profile: stakeholder{options}}}]"
    files = {"mkdocs.yml": config, "docs/index.md": "# Acme", "own/brand.css": "a {}", "own/notes.txt": "Walnut"}
    files["own/main.html"] = '{% extends "base.html" %}{% block announce %}Walnut{% endblock %}'
    files["own/partials/footer.html"] = "Walnut"
    run("mkdocs", "build", cwd=write(tmp_path, files))
    site = files_of(tmp_path / "site")
    assert "brand.css" in site
    assert [name for name, data in site.items() if b"walnut" in data.lower()] == []


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("theme: material\nplugins: [oxflow: {mount: guide}]", "already has guide/index.md"),
        ("theme: material\nplugins: [oxflow: {mount: ../up}]", "not a plain folder name"),
        ("theme: readthedocs\nplugins: [oxflow: {mount: wiki}]", "needs a site with the Material theme"),
    ],
)
def test_a_mount_that_cannot_work_is_explained(tmp_path, config, message):
    write(tmp_path, {"mkdocs.yml": f"site_name: Acme\n{config}", "docs/guide/index.md": "# Guide\n"})
    assert message in run("mkdocs", "build", cwd=tmp_path, expect=1).stderr


def test_without_a_mount_the_build_says_what_it_took_and_moved_pages_redirect(tmp_path):
    said = run("mkdocs", "build", cwd=write(tmp_path, HOST | {"mkdocs.yml": CONFIG + "      - oxflow\n"})).stderr
    assert "1 document from outside docs_dir: NOTES.md" in said
    assert "url=../../decision/001/" in (tmp_path / "site/adr/0001-use-ltree/index.html").read_text()
    assert "Handbook" in Html((tmp_path / "site/api/index.html").read_text()).text


def test_a_blog_keeps_its_posts_and_its_drafts_and_init_adds_no_page(tmp_path):
    files = {
        "mkdocs.yml": "site_name: Acme\ntheme: material\nuse_directory_urls: false\nplugins: [blog]\n",
        "docs/index.md": "# Acme",
        "docs/adr/0001-ltree.md": "# Use ltree\n\nStatus: Accepted",
        "docs/blog/index.md": "# Blog",
        "docs/blog/posts/news.md": "---\ndate: 2026-01-02\n---\n# News\n\nWe chose ADR-001.",
        "docs/blog/posts/next.md": "---\ndate: 2026-01-03\ndraft: true\n---\n# Walnut",
    }
    run("oxflow-wiki", "init", cwd=write(tmp_path, files))
    site = files_of(built(tmp_path, {}))
    urls = {row["key"]: row["url"] for row in json.loads(site["wiki/registry.json"])["records"]}
    assert urls["doc/docs/blog/posts/news"] == "../blog/2026/01/02/news.html"
    assert [name for name, data in site.items() if b"Walnut" in data or "template" in name] == []
    assert dead_links(tmp_path / "site") == []
