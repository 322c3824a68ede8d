"""The header's search box and the `search/` page, as a person uses them."""

import pytest
from playwright.sync_api import expect

from support import build, tool, write
from support.browser import hosted
from support.findable import EXPORT, FILES
from support.firefox import firefox

MANUAL = {
    "mkdocs.yml": """
        site_name: Wiki
        theme: {name: material, font: false, features: [navigation.instant]}
        plugins: [oxflow]
        """,
    "docs/guide.md": "# Guide\n\nFeed the axolotl.\n",
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    with hosted(site) as address:
        build(write(tmp_path_factory.mktemp("findable"), FILES | MANUAL), site, "--site-url", address)
        yield address


@pytest.fixture
def box(url, page):
    page.goto(f"{url}epic/8/")
    return page.get_by_role("combobox", name="Search")


@pytest.mark.parametrize("shortcut", ["/", "Control+k", "Meta+k"])
def test_a_shortcut_opens_the_box_and_escape_closes_it(page, box, shortcut):
    page.keyboard.press(shortcut)
    page.keyboard.type("feat/8")
    expect(box).to_have_value("feat/8")
    expect(box).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_arrows_and_enter_drive_it_on_one_page_after_another(url, page, box):
    page.evaluate("window.sameDocument = true")
    box.fill("ltree")
    expect(page.get_by_role("option").first).to_contain_text("ADR-003: Use ltreeDecisionAccepted20 Apr 2026")
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"]:
        box.press(key)
    expect(page.get_by_role("option", selected=True)).to_contain_text("One queue")
    box.press("Enter")
    expect(page.locator("h1")).to_contain_text("One queue")
    expect(page.get_by_role("listbox")).to_be_hidden()

    page.keyboard.press("/")
    page.keyboard.type("author:ada\n")
    expect(page).to_have_url(f"{url}{EXPORT}/")
    assert page.evaluate("window.sameDocument")


def test_the_box_leads_to_a_page_whose_address_follows_the_query(url, page, box):
    box.fill("ltree")
    page.get_by_role("option", name="Open 3 results").click()
    expect(page.locator(".ox-results li")).to_have_count(3)
    field = page.locator("[data-ox=search] input")
    field.fill("#42")
    expect(page).to_have_url(f"{url}search/?q=%2342")
    expect(page.locator(".ox-results li").first).to_contain_text("PR #42")

    box.fill("backoff")
    page.get_by_role("option", name="Open 1 result").click()
    expect(field).to_have_value("backoff")
    expect(page.locator(".ox-results li")).to_have_count(1)
    page.locator(".ox-results a").press("Enter")
    expect(page.locator("h1")).to_contain_text("Retry uploads")


def test_an_ordinary_page_is_found_at_its_own_address(url, page, box):
    box.fill("axolotl")
    box.press("Enter")
    expect(page).to_have_url(f"{url}guide/")


def test_it_fits_a_phone(page, box):
    page.set_viewport_size({"width": 360, "height": 640})
    box.click()
    page.keyboard.type("ltree")
    expect(page.get_by_role("option").first).to_be_in_viewport(ratio=1)
    assert box.bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("widget", ["search-box", "search"])
def test_after_a_failed_download_the_old_results_go_and_enter_tries_again(url, page, widget):
    page.goto(f"{url}search/")
    field, results = page.locator(f"[data-ox={widget}] input"), page.locator(f"[data-ox={widget}] .ox-result")
    field.fill("ltree")
    expect(results).to_have_count(3)
    page.route("**/search/records/*", lambda route: route.abort())
    field.fill("backoff")
    expect(page.get_by_text("could not be loaded")).to_be_visible()
    expect(results).to_have_count(0)
    page.unroute("**/search/records/*")
    field.press("Enter")
    expect(results).to_contain_text(["Retry uploads"])


def test_the_page_says_how_it_read_the_query(url, page):
    page.goto(f"{url}search/?q=bakcoff+job+status:failed+author:bob")
    remarks = page.locator("[data-ox=search] .ox-remarks")
    expect(remarks).to_contain_text("Searched for backoff, since “bakcoff” occurs nowhere.")
    expect(remarks.locator(".ox-filter")).to_have_text(["author:bob"])


def test_the_page_says_that_it_dropped_the_quotes_of_a_pasted_error(url, page):
    page.goto(f'{url}search/?q=Cannot read properties of undefined at "/srv/main.js"')
    expect(page.locator("[data-ox=search] .ox-remarks")).to_contain_text("Searched without the quotes")
    expect(page.locator(".ox-result-missing").first).to_have_text("Lacks: srv")


def test_the_closest_say_what_they_lack(url, page):
    page.goto(f"{url}search/?q=ltree+queue")
    expect(page.locator("[data-ox=search] [role=status]")).to_have_text("1 result and 2 close matches")
    expect(page.locator(".ox-result-missing")).to_have_text(["Lacks: queue"] * 2)


def test_a_result_opens_at_the_heading_that_matched(url, page):
    page.goto(f"{url}search/?q=longer+held")
    page.get_by_role("link", name="Use ltree › Consequences").click()
    expect(page).to_have_url(f"{url}decision/003/#consequences")
    expect(page.locator("h2#consequences")).to_be_in_viewport()


def test_the_chats_are_offered_and_fetched_only_when_asked_for(url, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{url}search/?q=narwhal")
    offer = page.get_by_role("link", name="Search the full chats")
    expect(offer).to_be_visible()
    assert not [address for address in fetched if "search/chats" in address]
    offer.click()
    page.get_by_role("link", name="Why is the narwhal export slow?").click()
    expect(page).to_have_url(f"{url}{EXPORT}/chat.html#m1?mark=narwhal")
    expect(page.frame_locator("iframe").get_by_text("It buffers every row.")).to_be_visible()


def test_a_chat_opens_at_the_message_that_matched(url, page):
    page.goto(f"{url}search/?q=okapi+in:chats")
    page.get_by_role("link", name="Ask the okapi.").click()
    expect(page.frame_locator("iframe").get_by_text("Ask the okapi.")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".ox-results li")).to_have_count(1)


def test_a_match_in_a_long_reply_opens_at_the_passage_marked(tmp_path, page):
    filler = "<p>Nothing of note.</p>" * 300
    reply = f"<p>A gnu.</p>{filler}<p>The <b>Gnu</b> ate the &lt;i&gt;quince.</p>{filler}"
    files = {"status/sessions/2026-05-01-talk.md": "---\nsession_id: abc\n---\n# TL;DR\n\nTalked."}
    files["status/sessions/html/abc.html"] = f"<div class='message assistant' id='m1'>{reply}</div>"
    with hosted(build(write(tmp_path / "docs", files), tmp_path / "site")) as address:
        page.goto(f"{address}search/?q=gnu+quinces+in:chats")
        page.locator(".ox-results a").click()
        chat = page.frame_locator("iframe")
        expect(chat.locator("mark")).to_have_text(["gnu", "Gnu", "quince"])
        expect(chat.get_by_text("ate the <i>quince.")).to_be_in_viewport()


def test_a_chat_opens_at_the_message_in_firefox_too(url, tmp_path):
    from marionette_driver import Wait, errors

    in_view = "const { top } = document.getElementById('m3').getBoundingClientRect(); return top < innerHeight"
    with firefox(tmp_path / "profile") as tab:
        tab.navigate(f"{url}{EXPORT}/chat.html#m3")
        wait = Wait(tab, 30, ignored_exceptions=errors.MarionetteException)
        tab.switch_to_frame(wait.until(lambda _: tab.find_element("css selector", "iframe")))
        assert wait.until(lambda _: tab.execute_script(in_view))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_what_the_scripts_draw(url, page, scheme):
    page.emulate_media(color_scheme=scheme)
    drawn = {
        "files/?path=src": ".ox-chain",
        "graph/?with=session,review": ".ox-node",
        "graph/?focus=decision/3": ".ox-node",
        "search/?q=ltree": ".ox-results a",
    }
    for route, selector in drawn.items():
        page.goto(url + route)
        page.wait_for_selector(selector)
        if route.startswith("search/"):
            page.get_by_role("combobox").fill("sheet")
            page.get_by_role("option").first.wait_for()
        page.evaluate(tool("node_modules/axe-core/axe.min.js").read_text())
        found = page.evaluate("axe.run('[data-ox]')")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
