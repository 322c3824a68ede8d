"""The read-out in a browser, for a team with 12 live epics and more of everything than fits."""

import subprocess
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from support import EXAMPLE, build, commit, program, run, tool, write
from support.browser import hosted

LONG = "Let an estimator compare supplier prices across regions before the quote goes out"
NOT_YET = "export default () => {}"
"""A page's script as it is until it has arrived."""
STEPS = ["backlog", "ready-for-dev", "in-progress", "review", "done"]


def plan_on(week):
    """Stories move on by one step a week. Epic 3 grows, story 1.1 is reopened, and five stories get stuck."""
    epics, tracker = [], ["development_status:"]
    for epic in range(1, 13):
        epics.append(f"## Epic {epic}: {LONG[: 20 + 5 * epic]}")
        for story in range(1, 9 + 2 * (epic == 3 and week > 6)):
            status = STEPS[max(0, min(4, week - story - epic // 4 + 1))] if week else "backlog"
            if week == 7 and story == 1 and epic == 1:
                status = "in-progress"
            if week == 7 and story == 8 and epic < 6:
                status = "blocked until the supplier gives us access to its test system, which may take a while"
            epics.append(f"### Story {epic}.{story}: {LONG[: 30 + 6 * story]}")
            tracker.append(f"  {epic}-{story}-task: {status}")
    return {"epics.md": "\n\n".join(epics), "sprint-status.yaml": "\n".join(tracker)}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("busy")
    for n in range(1, 9):
        fields = f"---\nauthor: ada\nbranch: chore/task-{n}\ndate: 2026-04-21\ncost_usd: 1.82\npr_number: {n}\n---\n"
        files = {
            f"status/sessions/2026-04-21-task-{n}-ada.md": f"{fields}# TL;DR\n{LONG}. {LONG}.\n",
            f"status/reviews/{n}-task.md": f"{fields}# TL;DR\nFine.\n# Concerns\n- {LONG}. {LONG}.\n",
            f"decisions/000{n}-choice.md": f"---\nstatus: accepted\ndate: 2026-04-21\n---\n# <b>{LONG}\\<i>\n",
        }
        write(root, files)
    note = f"---\ngoal: {LONG}\nhealth: At risk\n---\n{LONG}. {LONG}.\n\n{LONG}. {LONG}.\n\n- Ask the supplier\n"
    brand = (
        "| Name | Light | Dark |\n|-|-|-|\n| Background | #fffdf5 | #111 |\n| Text | #222 | #eee |\n| Accent | #003 |"
    )
    write(root, {"status/sprints/2026-04-20.md": note, "BRANDING.md": brand})
    for week in range(8):
        commit(root, plan_on(week), date=date(2026, 3, 9) + timedelta(weeks=week))
    return root


@pytest.fixture(scope="module")
def url(repo, tmp_path_factory):
    with hosted(build(repo, tmp_path_factory.mktemp("out") / "site")) as address:
        yield f"{address}sprint/"


def trimmed(page):
    """The ids of the sections that hide some of their lines."""
    is_cut = "lines => lines.scrollHeight > lines.clientHeight + 4"
    return page.locator(".ox-lines").evaluate_all(f"all => all.filter({is_cut}).map(lines => lines.parentNode.id)")


def test_presenting_fits_one_screen_and_its_type_grows_with_the_screen(page, url):
    page.goto(f"{url}2026-04-06/?present=1")
    page.get_by_role("button", name="Present").wait_for()
    for width, height, least in [(1280, 720, 14), (1920, 1080, 21), (3840, 2160, 42)]:
        page.set_viewport_size({"width": width, "height": height})
        size = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        type_size = page.locator("#epics li").first.evaluate("row => parseFloat(getComputedStyle(row).fontSize)")
        assert (size, type_size >= least) == ([width, height], True)


def test_a_small_screen_trims_finished_work_first_and_never_a_block_or_the_note(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(url)
    assert trimmed(page) == []
    page.get_by_role("button", name="Present").click()
    assert "blocked" not in trimmed(page)
    expect(page.get_by_text("Ask the supplier")).to_be_in_viewport(ratio=1)
    for height in range(2400, 720, -20):
        page.set_viewport_size({"width": 1280, "height": height})
        if first := set(trimmed(page)) - {"concerns"}:  # Those are in the other column.
            break
    assert first == {"finished"}


def test_presenting_hides_the_sidebar_and_arrow_keys_move_between_sprints(page, url):
    page.goto(url)
    page.get_by_role("button", name="Present").click()
    page.keyboard.press("ArrowLeft")
    page.get_by_text("6 Apr 2026 to 19 Apr 2026").wait_for()
    page.get_by_role("button", name="Present", pressed=True).wait_for()
    assert not page.locator(".md-sidebar--primary").is_visible()
    assert "This sprint" not in page.locator(".ox-readout").text_content()
    page.keyboard.press("ArrowRight")
    page.locator(".ox-presenting", has_text="This sprint").get_by_role("button", pressed=True).wait_for()
    page.keyboard.press("Escape")
    assert (page.url, page.locator(".md-sidebar--primary").is_visible()) == (f"{url}2026-04-20/", True)


def test_no_frame_shows_the_header_while_presenting(page, url):
    page.add_init_script(
        """const look = () => {
            if (document.querySelector(".md-header")?.offsetHeight) sessionStorage.flashed = location;
            requestAnimationFrame(look);
        };
        look();"""
    )
    page.goto(f"{url}?present=1")
    page.get_by_role("button", name="Present").wait_for()
    page.route("**/sprint.js*", lambda route: route.fulfill(content_type="text/javascript", body=NOT_YET))
    page.keyboard.press("ArrowLeft")
    page.get_by_text("6 Apr 2026 to 19 Apr 2026").wait_for()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate("sessionStorage.flashed") is None


def test_a_link_leaves_the_presenting_view_under_instant_navigation(page, tmp_path):
    config = "site_name: Shop\ntheme: {name: material, features: [navigation.instant]}\nplugins: [oxflow]"
    with hosted(tmp_path / "site") as url:
        build(write(tmp_path / "repo", plan_on(7) | {"mkdocs.yml": config}), tmp_path / "site", "--site-url", url)
        page.goto(f"{url}sprint/?present=1")
        page.get_by_role("button", name="Present").wait_for()
        page.locator("#epics a").first.click()
        expect(page.locator(".md-header")).to_be_visible()
        page.go_back()
        expect(page.locator(".md-header")).to_be_hidden()


def printed(page, paper="A4"):
    page.get_by_role("button", name="Present").wait_for()
    pdf = page.pdf(format=paper)
    return subprocess.run([program("pdftotext"), "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


def test_print_cuts_no_title_and_is_dark_on_white(page, url):
    page.emulate_media(color_scheme="dark")
    page.goto(url)
    text = printed(page)
    assert ("PR #8" in text, "PR #1" in text, "and 5 more" in text, "…" in text) == (True, False, True, False)
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("#epics a").first).to_have_css("color", "rgb(28, 33, 40)")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_twelve_epics_fit_one_printed_page_and_a_full_sprint_runs_on_uncut(page, url, paper):
    page.goto(f"{url}2026-04-06/")
    assert printed(page, paper).count("\f") == 1
    page.goto(url)
    text = printed(page, paper)
    assert text.count("\f") <= 2
    assert all(words in text for words in ("busy", "Open concerns", "in scope", "At risk", "Ask the supplier"))


def test_it_fits_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_lead_reads_it_without_javascript_and_reaches_the_evidence(browser, url):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(url)
    assert page.locator(".ox-news strong").inner_text() == "23 finished, 5 blocked"
    assert page.locator("#epics li").nth(2).inner_text().split("\n")[-3:-1] == [
        "4 of 10",
        "+2 done, 2 added",
    ]
    assert "of 98 on 2026-04-27" in page.locator("#burn-up > svg").get_attribute("aria-label")
    rows = page.locator(".ox-readout section:not(#note) li")
    assert rows.count() == rows.locator("a").count()
    assert "1.82" not in page.locator(".ox-readout").text_content()
    page.locator("#in-progress li", has_text="reopened").get_by_role("link").click()
    assert page.url.endswith("/story/1.1/")


def test_an_earlier_sprint_has_a_permanent_address_and_its_own_state(page, url):
    page.goto(url)
    page.get_by_role("link", name="Earlier").click()
    page.wait_for_url(f"{url}2026-04-06/")
    page.get_by_text("6 Apr 2026 to 19 Apr 2026").wait_for()
    assert page.locator("#blocked").inner_text().split() == ["Blocked", "None."]


@pytest.mark.parametrize("clipboard_api", [True, False])
def test_copy_as_text_gives_what_the_command_prints(page, url, repo, clipboard_api):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(url)
    if not clipboard_api:
        page.evaluate("navigator.clipboard.writeText = undefined")
    page.get_by_role("button", name="Copy as text").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") + "\n" == run("oxflow-wiki", "readout", cwd=repo).stdout


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, url, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(url)
    page.evaluate(tool("node_modules/axe-core/axe.min.js").read_text())
    found = page.evaluate("axe.run('.ox-readout')")["violations"]
    assert [rule["id"] for rule in found if rule["impact"] in ("serious", "critical")] == []


def test_what_needs_attention_is_filtered_by_person(page, url):
    page.goto(f"{url}../attention/")
    page.get_by_label("Person").select_option("ada")
    assert (page.locator("section:visible h2").all_inner_texts(), page.url[-11:]) == (
        ["Open concerns 8"],
        "?person=ada",
    )
    page.goto(f"{url}../attention/?person=bo")
    page.get_by_text("Nothing waits for bo.").wait_for()


def test_the_sample_is_presented_and_printed_whole_on_one_screen_and_one_sheet(page, tmp_path):
    with hosted(build(EXAMPLE, tmp_path / "site")) as url:
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(f"{url}sprint/?present=1")
        assert printed(page, "Letter").count("\f") == 1
        assert trimmed(page) == []
