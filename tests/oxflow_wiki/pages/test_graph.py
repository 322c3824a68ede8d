"""The `graph/` page."""

import pytest
from playwright.sync_api import expect

from support import build, write
from support.browser import hosted
from support.findable import EXPORT, FILES

BUSY = {
    f"status/sessions/2026-07-{day:02}-more-dara.md": "---\nauthor: dara\n---\n# TL;DR\n\nWork on Story 9.1."
    for day in range(1, 21)
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("findable"), FILES | BUSY)
    with hosted(build(root, tmp_path_factory.mktemp("site"))) as address:
        yield address


def columns(section):
    expect(section).to_be_visible()
    return section.locator(".ox-column").evaluate_all(
        "columns => columns.map(column => [...column.querySelectorAll('.ox-node')].map(node => node.dataset.key))"
    )


def node(scope, key):
    return scope.locator(f".ox-node[data-key='{key}']")


def test_each_epic_is_a_band_and_the_rest_comes_last(url, page):
    page.goto(f"{url}graph/")
    bands = page.locator(".ox-band")
    expect(bands.locator("h2")).to_have_text(["Epic 8: Exports", "Epic 9: Uploads", "In no epic"])
    assert columns(bands.first) == [["epic/8"], ["story/8.1", "story/8.2", "story/8.10"], ["decision/30", "decision/3"]]
    assert columns(bands.last) == [["decision/42", "decision/2"]]
    assert page.outside == []


def test_recaps_and_reviews_come_on_demand_and_the_address_keeps_the_choice(url, page):
    page.goto(f"{url}graph/")
    page.get_by_label("Epic", exact=True).select_option("8")
    page.get_by_label("Recaps").check()
    page.get_by_label("Reviews").check()
    expect(node(page, "review/42")).to_be_visible()
    page.reload()
    expect(page.locator(".ox-band")).to_have_count(1)
    node(page, "review/42").hover()
    lit = page.locator(".ox-node.ox-lit").evaluate_all("nodes => nodes.map(node => node.dataset.key)")
    assert lit == [EXPORT, "review/42", "decision/30"]


def test_a_long_column_grows_when_asked(url, page):
    page.goto(f"{url}graph/?epic=9&with=session")
    recaps = page.locator(".ox-node[data-key^=session]")
    expect(recaps).to_have_count(12)
    page.get_by_role("button", name="8 more").click()
    expect(recaps).to_have_count(20)
    expect(node(page, "session/2026-07-08-more-dara").locator("a").first).to_be_focused()


def test_the_keyboard_traces_a_records_lines_and_opens_it(url, page):
    page.goto(f"{url}graph/?epic=8")
    node(page, "epic/8").locator("a").first.focus()
    expect(node(page, "story/8.2")).to_contain_class("ox-lit")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{url}epic/8/")


def test_a_reader_walks_from_a_record_through_its_neighbours(url, page):
    page.goto(f"{url}decision/003/")
    page.locator("a[href*='graph/?focus=']").first.click()
    centre = page.locator(".ox-node[aria-current]")
    expect(centre).to_contain_text("Use ltree")
    expect(node(page, EXPORT)).to_contain_text("produced it")
    expect(node(page, "decision/2").last).to_contain_text("superseded")

    node(page, EXPORT).get_by_role("link", name="Neighbours of").click()
    expect(centre).to_have_attribute("data-key", EXPORT)
    page.go_back()
    expect(centre).to_contain_text("Use ltree")
    node(page, "decision/30").get_by_role("link").first.click()
    expect(page.locator("h1")).to_contain_text("One queue")


def test_an_unknown_key_shows_the_whole_graph(url, page):
    page.goto(f"{url}graph/?focus=<b>nope")
    expect(page.get_by_text("No record has the key <b>nope")).to_be_visible()
    expect(page.locator(".ox-band")).to_have_count(3)


def test_without_javascript_the_page_says_what_it_needs(url, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{url}graph/")
        expect(page.locator(".ox-canvas p")).to_be_visible()
        assert "needs JavaScript" in page.locator(".ox-canvas p").inner_text()
