"""A locked site in real browsers, on a host that answers as GitHub Pages does."""

import json
import os
import re
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from oxflow_wiki.locking import Key, lock, new_key
from support import build, program, run, tool, write
from support.browser import hosted
from support.firefox import firefox
from support.site import files_of
from support.small_repo import DOCS, RESEARCH, SESSION

KEY, OTHER_KEY = new_key(), new_key()
DECISION, TITLE = "decision/003/", "Use ltree for the section tree"
ARCHIVE = b"PK\0\1" + bytes(range(256))
MORE = {
    "specs/größe & form.md": "# Größe\n\nThe [drawings](drawings.zip), a [plan](plan.pdf), a [log](log.txt).",
    "specs/plan.pdf": b"%PDF-1.4\n",
    "specs/log.txt": "Walrus <b>log</b>",
    "specs/drawings.zip": ARCHIVE,
    "research/tree.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="12" height="12"/>',
}


def parsed(key):
    return Key(bytes.fromhex(key.removeprefix("oxflow_")))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return build(write(folder / "repo", DOCS | MORE), folder / "site")


@pytest.fixture
def host(plain, tmp_path):
    """Serves the wiki, locked with `KEY`, until `deploy` replaces it."""
    folder, requests = tmp_path / "pages", []

    def deploy(site=plain, key=KEY):
        shutil.rmtree(folder, ignore_errors=True)
        lock(site, folder, parsed(key))

    deploy()
    host = SimpleNamespace(folder=folder, deploy=deploy, requests=requests, trouble=lambda: None)
    with hosted(folder, requests, lambda: host.trouble()) as host.url:
        yield host
    assert not [request for request in requests if KEY[-20:] in request or OTHER_KEY[-20:] in request]


@pytest.fixture
def page(browser):
    """The shared tab routes requests, which switches the browser's cache off."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        yield context.new_page()


def opens(page, address, title=TITLE):
    page.goto(address, wait_until="commit")
    expect(page.locator("h1")).to_contain_text(title)


def enter(page, key):
    page.get_by_label("Key").fill(key)
    page.get_by_role("button", name="Unlock").click()


def test_no_name_or_byte_says_anything_of_the_sources_and_locking_is_repeatable(plain, host):
    locked = files_of(host.folder)
    sealed = {name: data for name, data in locked.items() if re.fullmatch("sealed/[0-9a-f]{32}", name)}
    assert locked.keys() - sealed.keys() == {"index.html", "404.html", "oxflow-worker.js"}
    assert len(sealed) > len(files_of(plain))
    words = re.compile("|".join(set(re.findall("[A-Za-z]{7,}", str(DOCS)))).encode())
    assert not [name for name, data in sealed.items() if words.search(data)]

    host.deploy()
    assert files_of(host.folder) == locked
    host.deploy(write(host.folder.with_name("empty"), {}), OTHER_KEY)
    assert locked.items() - files_of(host.folder).items() == sealed.items()  # The plain files are those of any site.


def test_a_deep_link_unlocks_and_every_kind_of_page_works(page, plain, host):
    errors, url = [], host.url
    page.on("pageerror", lambda error: errors.append(error))
    opens(page, f"{url}{DECISION}#key={KEY}")
    assert page.url == url + DECISION
    host.requests.clear()

    records = {record["kind"]: record for record in json.loads((plain / "registry.json").read_text())["records"]}
    for record in records.values():
        opens(page, url + record["url"], record["title"])
    for index in plain.glob("*/index.html"):
        assert page.goto(f"{url}{index.parent.name}/").ok
    opens(page, f"{url}#/decision/3")
    opens(page, f"{url}decision/003")
    page.get_by_role("combobox", name="Search").fill("page breaks")
    page.get_by_role("option").first.click()
    expect(page.locator("h1")).to_contain_text("Mend the page breaks")
    page.goto(f"{url}sessions/?author=mira")
    expect(page.locator(".ox-row:visible")).to_have_count(2)
    page.goto(f"{url}graph/?focus=decision/3")
    expect(page.locator("article svg").first).to_be_visible()
    page.goto(f"{url}session/{SESSION}/chat.html")
    expect(page.frame_locator("iframe").locator("body")).to_have_text("How deep do sections nest?")
    page.route("https://**", lambda route: route.abort())
    page.goto(f"{url}research/{RESEARCH}/")
    expect(page.get_by_alt_text("A tree")).to_have_js_property("naturalWidth", 12)
    opens(page, f"{url}doc/specs/größe & form/", "Größe")
    with page.expect_download() as download:
        page.get_by_role("link", name="drawings").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("drawings.zip", ARCHIVE)
    assert not errors
    assert not [request for request in host.requests if re.search("ltree|breaks|mira|drawings", request)]

    assert page.goto(f"{url}no/such/page/").status == 404
    page.locator(".ox-sidebar").get_by_role("link", name="Decisions").click()
    expect(page).to_have_url(f"{url}decisions/")


def test_a_wrong_key_is_explained_and_the_right_one_can_be_pasted(page, host):
    page.goto(f"{host.url}#key={OTHER_KEY}")
    expect(page.get_by_text("does not open this site")).to_be_visible()
    assert page.url == host.url
    page.evaluate(tool("node_modules/axe-core/axe.min.js").read_text())
    assert page.evaluate("axe.run().then((result) => result.violations.map((it) => it.id))") == []
    page.goto(f"{host.url}#/decision/003")
    enter(page, KEY[:-1])
    expect(page.get_by_text("not a whole key")).to_be_visible()
    enter(page, f" {KEY}\n")
    expect(page.locator("h1")).to_contain_text(TITLE)


def test_a_hard_reload_recovers_and_the_device_can_be_locked_again(page, host):
    opens(page, f"{host.url}{DECISION}#key={KEY}")
    with page.expect_response(lambda response: response.status == 404 and response.url == host.url + DECISION):
        page.context.new_cdp_session(page).send("Page.reload", {"ignoreCache": True})
    page.wait_for_function("navigator.serviceWorker.controller && document.querySelector('.md-header')")

    other = page.context.new_page()
    opens(other, f"{host.url}epic/1/#key={KEY}", "Build an estimate")
    assert other.url == f"{host.url}epic/1/"
    other.on("dialog", lambda dialog: dialog.accept())
    other.get_by_role("button", name="Lock the wiki").click()
    for tab in (other, page):
        expect(tab.get_by_text("paste the key here")).to_be_visible()


def test_locking_again_leaves_no_search_in_any_tab(page, host):
    stored = "JSON.stringify([{ ...sessionStorage }, { ...localStorage }])"
    opens(page, f"{host.url}{DECISION}#key={KEY}")
    tabs = page, page.context.new_page()
    for tab in tabs:
        for query in ("ltree", "page+breaks"):
            tab.goto(f"{host.url}search/?q={query}")
            expect(tab.locator("article mark").first).to_be_visible()
        assert "q=ltree" in tab.evaluate(stored)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Lock the wiki").click()
    for tab in tabs:
        expect(tab.get_by_text("paste the key here")).to_be_visible()
        assert "search" not in tab.evaluate(stored)


def press_padlock(tab):
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Lock the wiki").click(no_wait_after=True)


def test_the_padlock_closes_both_audiences_and_bare_files_at_once_though_the_host_stalls(page, plain, host):
    lock(plain, host.folder / "theirs", parsed(OTHER_KEY))
    opens(page, f"{host.url}theirs/{DECISION}#key={OTHER_KEY}")
    opens(team := page.context.new_page(), f"{host.url}search/?q=walrus#key={KEY}", "Search")
    files = {f"{DECISION}index.md": "pre", "assets/files/specs/log.txt": "pre"}
    files |= {"assets/files/research/tree.svg": "img", "assets/files/specs/plan.pdf": "iframe"}
    for path, element in files.items():
        (tab := page.context.new_page()).goto(host.url + path)
        expect(tab.locator(element)).to_be_visible()
        expect(tab.get_by_role("button", name="Lock the wiki")).to_be_visible()
    expect(page.context.pages[3].locator("pre")).to_have_text("Walrus <b>log</b>")

    host.requests.clear()
    host.trouble = lambda: 204  # As with a stall, no new page comes. A tab that really waits could not be asked.
    press_padlock(team)
    for tab in page.context.pages:
        tab.wait_for_function("document.title === 'Locked' && !document.body", polling=100)
    host.trouble = lambda: None
    for tab in page.context.pages:
        tab.reload()
        expect(tab.get_by_text("paste the key here")).to_be_visible()
        expect(tab.get_by_text("forgotten the key")).to_be_hidden()
    assert not [request for request in host.requests if re.search("walrus|decision|specs", request)]


def test_back_shows_nothing_after_the_padlock_with_the_back_forward_cache_on(browser, host):
    options = {"executable_path": program("chromium"), "ignore_default_args": ["--disable-back-forward-cache"]}
    paths = [DECISION, f"{DECISION}index.md", "assets/files/research/tree.svg"]
    report = "path => addEventListener('pageshow', (e) => (localStorage[path] = `${e.persisted} ${document.body}`))"
    with browser.browser_type.launch(**options) as caching, caching.new_context() as context:
        opens(watcher := context.new_page(), f"{host.url}{DECISION}#key={KEY}")
        tabs = [context.new_page() for _ in paths]
        for tab, path in zip(tabs, paths, strict=True):
            tab.goto(host.url + path)
            expect(tab.get_by_role("button", name="Lock the wiki")).to_be_visible()
            tab.evaluate(report, path)
            tab.goto(f"{host.url}oxflow-worker.js")  # A page that the padlock leaves as it is.
        press_padlock(watcher)
        expect(watcher.get_by_text("paste the key here")).to_be_visible()
        for tab, path in zip(tabs, paths, strict=True):
            # Playwright cannot follow a page that comes out of that cache, so the page reports to another tab.
            tab.evaluate("void setTimeout(() => history.back(), 100)")
            assert (
                watcher.wait_for_function("path => localStorage[path]", arg=path, polling=100).json_value()
                == "true null"
            )


def test_a_password_manager_can_fill_the_key_and_a_forgotten_one_is_explained(page, host):
    page.goto(host.url + DECISION)
    expect(page.get_by_text("may just have forgotten the key")).to_be_visible()
    expect(page.locator("form [autocomplete=username]")).to_have_value(host.url.removeprefix("http://"))
    expect(page.get_by_label("Key")).to_have_attribute("autocomplete", "current-password")
    assert "#key" not in run("oxflow-wiki", "key").stderr


@pytest.mark.parametrize("how", ["alt", "attribute"])
def test_a_download_works_and_shows_the_host_no_path(page, host, how):
    opens(page, f"{host.url}#key={KEY}", "")
    expect(page.get_by_role("button", name="Lock the wiki")).to_be_visible()
    page.goto(f"{host.url}doc/specs/größe & form/")
    expect(page.get_by_role("button", name="Lock the wiki")).to_be_visible()
    link = page.get_by_role("link", name="drawings")
    link.evaluate("(link, how) => link.toggleAttribute('download', how === 'attribute')", how)
    with page.expect_download() as download:
        link.click(modifiers=["Alt"] * (how == "alt"))
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("drawings.zip", ARCHIVE)
    assert not [request for request in host.requests if re.search("drawings|specs", request)]


def test_a_failing_host_and_a_replaced_key_are_explained_in_search_too(page, host):
    opens(page, f"{host.url}search/#key={KEY}", "Search")
    page.wait_for_load_state("networkidle")
    box = page.locator("article input").first
    host.trouble = lambda: 503
    box.fill("ltree")
    expect(page.locator("article")).to_contain_text("The host is failing")
    other = page.context.new_page()
    assert other.goto(host.url + DECISION).status == 503
    expect(other.locator("body")).to_contain_text("host is failing")
    host.trouble = lambda: None
    host.deploy(key=OTHER_KEY)
    box.fill("breaks")
    expect(page.locator("article")).to_contain_text("key has been replaced")


def test_a_redeployment_shows_at_once_and_a_replaced_key_is_explained(page, plain, host, tmp_path):
    opens(page, f"{host.url}{DECISION}#key={KEY}")
    style = "fetch('../../assets/oxflow/oxflow.css').then((response) => response.text())"
    assert "--ox-accent" in page.evaluate(style)
    second = shutil.copytree(plain, tmp_path / "second")
    html = (plain / DECISION / "index.html").read_bytes().replace(b"Use ltree", b"Drop ltree")
    host.deploy(write(second, {f"{DECISION}index.html": html, "assets/oxflow/oxflow.css": "/* new */"}))
    opens(page, f"{host.url}{DECISION}?again", "Drop ltree")
    assert page.evaluate(style) == "/* new */"

    host.deploy(key=OTHER_KEY)
    page.reload()
    expect(page.get_by_text("has been replaced since")).to_be_visible()
    opens(page, f"{page.url}#key={OTHER_KEY}")

    shutil.rmtree(host.folder)
    shutil.copytree(second, host.folder)
    opens(page, host.url + DECISION, "Drop ltree")  # The site is no longer locked.


def test_a_changed_or_swapped_file_is_refused(page, host):
    opens(page, f"{host.url}{DECISION}#key={KEY}")
    changed, swapped, other = (host.folder / "sealed" / parsed(KEY).name(f"epic/{n}/index.html") for n in (1, 2, 3))
    data = changed.read_bytes()
    changed.write_bytes(data[:40] + bytes([data[40] ^ 1]) + data[41:])
    os.replace(other, swapped)
    for number in (1, 2):
        assert page.goto(f"{host.url}epic/{number}/").status == 502
        expect(page.locator("body")).to_contain_text("was changed after the site was locked")


def test_a_site_in_a_folder_is_public_or_has_a_key_that_does_not_open_the_teams(page, plain, host):
    shutil.copytree(plain, host.folder / "public")
    lock(plain, host.folder / "theirs", parsed(OTHER_KEY))
    opens(page, f"{host.url}public/{DECISION}")
    opens(page, f"{host.url}public/no/such/page/", "Page not found")
    opens(page, f"{host.url}theirs/{DECISION}#key={OTHER_KEY}")
    page.goto(f"{host.url}{DECISION}#key={OTHER_KEY}")
    expect(page.get_by_text("does not open this site")).to_be_visible()

    with page.context.browser.new_context() as context:
        member = context.new_page()
        opens(member, f"{host.url}{DECISION}#key={KEY}")
        opens(member, f"{host.url}public/{DECISION}")
        opens(member, f"{host.url}public/no/such/page/", "Page not found")
        member.goto(f"{host.url}theirs/{DECISION}")
        enter(member, OTHER_KEY)
        expect(member.locator("h1")).to_contain_text(TITLE)


def test_a_browser_without_workers_is_told_so(page, host):
    page.add_init_script("delete Navigator.prototype.serviceWorker")
    page.goto(f"{host.url}#key={KEY}")
    expect(page.get_by_text("cannot run the service worker")).to_be_visible()
    assert page.url == host.url


def test_the_main_path_in_firefox(host, tmp_path):
    from marionette_driver import Wait, errors

    with firefox(tmp_path / "profile") as tab:

        def shows(selector, text):
            script = f"return document.querySelector('{selector}')?.outerHTML.includes(arguments[0])"
            Wait(tab, 90, ignored_exceptions=errors.MarionetteException).until(
                lambda _: tab.execute_script(script, [text])
            )

        tab.navigate(f"{host.url}{DECISION}#key={KEY}")
        shows("h1", TITLE)
        assert tab.get_url() == host.url + DECISION
        tab.execute_script("document.body.remove(); location.reload(true)")  # In Firefox, that bypasses the worker.
        shows("h1", TITLE)
        tab.navigate(f"{host.url}search/?q=page+breaks#key={KEY}")
        shows("article", "Mend the")
        assert KEY not in tab.get_url()
        tab.navigate(f"{host.url}session/{SESSION}/chat.html")
        shows("iframe", "How deep do sections nest?")
        host.deploy(key=OTHER_KEY)
        tab.navigate(host.url + DECISION)
        shows("[role=status] > :not([hidden])", "has been replaced")
