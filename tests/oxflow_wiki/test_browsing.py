import json
import re
import shutil
from collections import Counter
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from oxflow_brain import load
from oxflow_brain.settings.tables import Site
from support import EXAMPLE, build, run, tool, write
from support.browser import hosted
from support.site import recap
from support.small_repo import DOCS

RECAP = "session/2026-11-10-sections-on-ltree-ada/"
RESEARCH = "research/2026-11-09-storing-the-section-tree/"


@pytest.fixture(scope="module")
def page_types(example_site):
    """The sample's longest record of each kind, a chat, and the pages that stand alone."""
    records = json.loads((example_site / "registry.json").read_text())["records"]
    records.sort(key=lambda record: (example_site / unquote(record["url"]) / "index.html").stat().st_size)
    longest = {record["kind"]: record for record in records}
    chat = min(example_site.rglob("chat.html")).relative_to(example_site).as_posix()
    file = Counter(path for record in load(EXAMPLE).records.values() for path in record.files).most_common(1)[0][0]
    return [
        *(record["url"] for record in longest.values()),
        *("", chat, "sessions/", "stories/", "sprint/", "graph/", "health/"),
        *(f"files/?path={file}", f"search/?q={longest['story']['title']}"),
    ]


def follow(page, name):
    page.locator("article").get_by_role("link", name=name).first.click()


def test_from_an_epic_to_the_person_behind_its_decision(page, small_url):
    page.goto(f"{small_url}epic/1/")
    for name, route in [
        ("Nest and move sections", "story/1.3/"),
        ("Move the section tree to ltree", RECAP),
        ("PR #15", "review/15/"),
        ("ADR-003", "decision/003/"),
        (re.compile("^ada$"), "dev/ada/"),
    ]:
        follow(page, name)
        expect(page).to_have_url(small_url + route)
    page.get_by_role("combobox", name="Search").fill("author:tomas kind:session page breaks")
    page.get_by_role("option").first.click()
    expect(page).to_have_url(f"{small_url}session/2026-12-02-pdf-page-breaks-tomas/")
    assert page.outside == []


def test_a_contractor_finds_the_readme_the_decisions_and_who_to_ask(page, small_url):
    page.goto(small_url)
    start = page.locator(".ox-start")
    expect(start).to_contain_text(re.compile("Send a quote.*2 of 3 done.*Use ltree.*README.*mira\\s+Story 3.3", re.S))
    follow(page, "Keep supplier prices current")
    expect(page.locator(".ox-board > div", has_text="Blocked")).to_contain_text("Story 2.5")


@pytest.mark.parametrize(
    ("old", "route"),
    [
        ("decision/003", "decision/003/"),
        ("decision/3", "decision/003/"),
        ("epic/2", "epic/2/"),
        ("story/1.3", "story/1.3/"),
        ("dev/Ada", "dev/ada/"),
        ("review/42", "review/42/"),
        ("session/2026-11-10-sections-on-ltree-ada", RECAP),
        ("session/sections-on-ltree", RECAP),
        ("specs/architecture", "doc/specs/architecture/"),
        ("pricing-rules", "doc/specs/pricing-rules/"),
        ("no-such%", "search/?q=no%20such%25"),
    ],
)
def test_links_of_the_old_viewer(page, small_url, old, route):
    page.goto(f"{small_url}#/{old}")
    expect(page).to_have_url(small_url + route)


def test_a_list_is_filtered_across_its_pages_and_the_address_keeps_the_choice(page, tmp_path):
    days = [f"2026-{month:02}-{day:02}" for month in (3, 4) for day in range(1, 31)]
    files = {f"status/sessions/{d}-work-x.md": recap(author="bo" if d.endswith("05") else "ada") for d in days}
    with hosted(build(write(tmp_path / "repo", files), tmp_path / "site")) as url:
        page.goto(f"{url}sessions/")
        page.get_by_label("Author").first.select_option("bo")
        page.locator("[name=sort]").select_option("oldest")
        expect(page).to_have_url(f"{url}sessions/?author=bo&sort=oldest")
        page.reload()
        expect(page.locator(".ox-row:visible time")).to_have_text(["5 Mar 2026", "5 Apr 2026"])
        page.locator("[name=author]").select_option("ada")
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".ox-row:visible")).to_have_count(58)


def test_stories_are_filtered_by_epic_and_status(page, small_url):
    page.goto(f"{small_url}stories/?epic=3&status=done")
    expect(page.locator(".ox-row:visible .ox-label")).to_have_text(["Story 3.1", "Story 3.2"])


def test_the_sidebar_folds_by_section(page, small_url):
    page.goto(small_url)
    sidebar = page.locator(".ox-sidebar")
    sidebar.get_by_text("Plan").click()
    expect(sidebar.get_by_text("Epics")).to_be_hidden()


def test_a_chat_opens_but_runs_no_script_and_calls_no_host(page, tmp_path):
    mirror = """<p>Hello &lt;private&gt;walnuts&lt;/private&gt;</p>
        <script>top.document.title = document.body.innerText = "ran"</script>
        <img src="https://example.invalid/a.png"><link rel="stylesheet" href="https://example.invalid/a.css">
        <meta http-equiv="refresh" content="0; url=https://example.invalid/">"""
    files = {"status/sessions/2026-04-20-a-ada.md": recap(session_id="abc"), "status/sessions/html/abc.html": mirror}
    with hosted(build(write(tmp_path / "repo", files), tmp_path / "site")) as url:
        page.goto(f"{url}session/2026-04-20-a-ada/chat.html", wait_until="networkidle")
        expect(page.frame_locator("iframe").locator("body")).to_have_text("Hello")
    assert page.outside == []


def test_reading_works_without_javascript(browser, small_url):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(small_url)
        page.locator(".ox-sidebar").get_by_text("Decisions").click()
        follow(page, "Use ltree")
        expect(page.locator("h1")).to_have_text("Use ltree for the section tree")


def test_only_a_page_with_a_diagram_asks_for_mermaid(page, small_url):
    with page.expect_event("requestfailed"):
        page.goto(small_url + RESEARCH)
    assert page.outside == [Site().mermaid_url]
    expect(page.locator(".ox-mermaid pre")).to_be_visible()


def test_scripts_branding_and_a_local_mermaid_work_with_instant_navigation(page, tmp_path):
    repo = write(tmp_path / "repo", DOCS | {"docs/notes.md": "# Notes"})
    shutil.copy(tool("node_modules/mermaid/dist/mermaid.min.js"), repo / "docs")
    settings = (repo / "oxflow.toml").read_text() + '\n[site]\nmermaid_url = "mermaid.min.js"'
    with hosted(repo / "site") as url:
        theme = "{name: material, features: [navigation.instant]}"
        config = f"site_name: Sample\nsite_url: {url}\ntheme: {theme}\nplugins: [oxflow]"
        write(
            repo, {"mkdocs.yml": config, "oxflow.toml": settings, "BRANDING.md": "```css\n--ox-accent: #b00000;\n```"}
        )
        run("mkdocs", "build", cwd=repo)
        page.goto(url, wait_until="networkidle")
        page.evaluate("window.sameDocument = true")
        page.locator(".ox-sidebar").get_by_role("link", name="Research").click()
        page.locator("[name=sort]").select_option("oldest")
        expect(page.get_by_text("2 of 2 match")).to_be_visible()
        follow(page, "Storing the section tree")
        expect(page.locator(".ox-mermaid > svg")).to_be_visible(timeout=60_000)
        expect(page.locator("a.ox-ref").first).to_have_css("color", "rgb(176, 0, 0)")
        page.get_by_role("combobox", name="Search").fill("ADR-3")
        page.get_by_role("option").first.click()
        expect(page.locator("h1")).to_have_text("Use ltree for the section tree")
        assert page.evaluate("window.sameDocument")
    assert page.outside == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_problem_on_any_page_type(page, example_url, page_types, scheme):
    axe, problems = tool("node_modules/axe-core/axe.min.js").read_text(), []
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    for route in page_types:
        page.goto(example_url + route, wait_until="networkidle")
        page.evaluate(axe)
        found = page.evaluate("axe.run({ iframes: false, resultTypes: ['violations'] })")["violations"]
        problems += [(route, it["id"], it["nodes"][0]) for it in found if it["impact"] in ("serious", "critical")]
    assert problems == []


def test_no_page_is_wider_than_a_phone(page, example_url, page_types):
    page.set_viewport_size({"width": 360, "height": 740})
    for route in page_types:
        page.goto(example_url + route)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, route
