"""A browser that has cached one build, on a host that has since got the next."""

import base64
import hashlib
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from oxflow_brain.settings.tables import Site
from oxflow_wiki.locking import Key, lock, new_key
from support import build, tool, write
from support.browser import hosted
from support.site import files_of, recap

KEY = new_key()
DAYS = [f"2026-{month:02}-{day:02}" for month in (3, 4) for day in range(1, 31)]
DECISION = "decisions/0001-store.md"


def work(day, author, topic="Routine"):
    return {
        f"status/sessions/{day}-work-{author}.md": recap(author=author, title=f"{topic} by {author}", tldr="ADR-1.")
    }


FIRST = {name: text for day in DAYS for name, text in work(day, "bo" if day.endswith("05") else "ada").items()}
FIRST |= work("2026-02-01", "cy", "Quince") | {DECISION: "# Keep files"}
FIRST |= {"notes.md": "# Notes\n\n```mermaid\ngraph TD\n  A --> B\n```"}
# These come first in the list and in the index, and so move every other row.
CHANGES = work("2026-05-01", "ada", "Apple") | work("2026-05-02", "bo", "Acorn") | {DECISION: "# Use a database"}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    return [build(write(folder / "repo", files), folder / str(n)) for n, files in enumerate((FIRST, CHANGES))]


@pytest.fixture(params=["plain", "locked"])
def visit(request, browser, builds, tmp_path):
    """A tab on the first build. It routes no requests, which would switch the browser's cache off."""

    def deploy(site):
        shutil.rmtree(tmp_path / "pages", ignore_errors=True)
        if request.param == "locked":
            lock(site, tmp_path / "pages", Key(bytes.fromhex(KEY[-64:])))
        else:
            shutil.copytree(site, tmp_path / "pages")

    deploy(builds[0])
    with hosted(tmp_path / "pages") as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(url + f"#key={KEY}" * (request.param == "locked"), wait_until="commit")
        expect(page.locator(".md-header")).to_be_visible()
        yield SimpleNamespace(page=page, url=url, push=lambda: deploy(builds[1]))


def found(page):
    return page.locator(".ox-list-found .ox-row-title")


def search(page, words):
    page.get_by_role("combobox", name="Search").fill(words)
    return page.locator("#ox-search-list [role=option]").first


def test_a_returning_browser_sees_the_new_build_whole(visit):
    page, url = visit.page, visit.url
    for route in ("decision/001/", "sessions/page-2.html", "sessions/"):
        page.goto(url + route)
    expect(search(page, "quince")).to_contain_text("Quince by cy")
    visit.push()
    page.goto(f"{url}sessions/?author=bo")
    expect(found(page)).to_have_text(["Acorn by bo", "Routine by bo", "Routine by bo"])
    expect(search(page, "quince")).to_contain_text("Quince by cy")
    page.goto(f"{url}decision/001/", wait_until="commit")
    expect(page.locator("h1")).to_contain_text("Use a database")


def test_an_open_tab_never_joins_two_builds(visit):
    page, url = visit.page, visit.url
    page.goto(f"{url}sessions/?author=nobody", wait_until="networkidle")
    expect(page.get_by_text("0 of 61")).to_be_visible()
    expect(search(page, "routine")).to_contain_text("Routine")
    page.keyboard.press("Escape")
    visit.push()
    page.locator("[name=author]").select_option("cy")  # The tab has the old rows, but not the page with this one.
    expect(found(page)).to_have_text(["Quince by cy"])
    expect(page.locator(".ox-list > [role=status]")).to_contain_text("1 of 63")
    expect(search(page, "acorn")).to_contain_text("Acorn by bo")


def test_scripts_and_styles_are_asked_for_by_version(page, builds):
    requests = []
    with hosted(builds[0], requests) as url:
        page.goto(f"{url}sessions/?author=bo")
        expect(search(page, "quince")).to_contain_text("Quince")
    ours = {address for it in requests if "assets/oxflow/" in (address := it.split()[1]) and "lunr" not in address}
    assert len(ours) > 8
    assert len({address.partition("?v=")[2] for address in ours} - {""}) == 1
    assert all("?v=" in address for address in ours)


def test_an_unchanged_page_keeps_its_bytes(builds):
    first, second = map(files_of, builds)
    assert first["doc/notes/index.html"] == second["doc/notes/index.html"]
    assert first["build.json"] != second["build.json"]


def test_the_404_page_finds_its_site_under_any_path(page, builds):
    with hosted(builds[0]) as url:
        assert page.goto(f"{url}no/such/page/").status == 404
        expect(page.locator(".md-header")).to_have_css("position", "sticky")
        search(page, "quince").click()
        expect(page).to_have_url(f"{url}session/2026-02-01-work-cy/")


@pytest.mark.parametrize("case", ["stock", "changed", "own hash", "no hash"])
def test_mermaid_from_another_host_runs_only_with_its_hash(page, builds, tmp_path, case):
    mark = b"window.mermaid = {render: async () => ({svg: '<svg/>'}), initialize() {}}"
    script = tool("node_modules/mermaid/dist/mermaid.min.js").read_bytes() if case == "stock" else mark
    address = {
        "own hash": f"https://cdn.invalid/m.js#sha384-{base64.b64encode(hashlib.sha384(mark).digest()).decode()}",
        "no hash": "https://cdn.invalid/m.js",
    }.get(case, Site().mermaid_url)
    site = shutil.copytree(builds[0], tmp_path / "site")
    notes = site / "doc/notes/index.html"
    notes.write_text(notes.read_text().replace(Site().mermaid_url, address))
    page.route("https://**/*", lambda route: route.fulfill(body=script, headers={"Access-Control-Allow-Origin": "*"}))
    with hosted(site) as url:
        page.goto(f"{url}doc/notes/", wait_until="networkidle")
        if case in ("stock", "own hash"):
            page.wait_for_function("!!window.mermaid?.render")
        else:
            assert page.evaluate("!window.mermaid?.render")
