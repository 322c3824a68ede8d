"""The read-out in a browser, for a team with 12 live epics and more of everything than fits."""

import subprocess
from datetime import date, timedelta

import pytest

from support import build, commit, program, run, tool, write
from support.browser import hosted

LONG = "Let an estimator compare supplier prices across regions before the quote goes out"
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
    for week in range(8):
        commit(root, plan_on(week), date=date(2026, 3, 9) + timedelta(weeks=week))
    return root


@pytest.fixture(scope="module")
def url(repo, tmp_path_factory):
    with hosted(build(repo, tmp_path_factory.mktemp("out") / "site")) as address:
        yield f"{address}sprint/"


def test_it_fits_one_screen(page, url):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(url)
    assert page.locator("#epics li:visible").count() == 12
    assert page.locator(".ox-readout summary").count() == 7
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        1920,
        1080,
    ]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_it_fits_one_printed_page(page, url, paper):
    page.goto(url)
    pdf = page.pdf(format=paper, margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"))
    text = subprocess.run([program("pdftotext"), "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    assert text.count("\f") == 1
    assert all(words in text for words in ("busy", "Open concerns", "in scope", "and 5 more"))


def test_it_fits_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_lead_reads_it_without_javascript_and_reaches_the_evidence(browser, url):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(url)
    assert page.locator(".ox-readout-news strong").inner_text() == "23 finished, 5 blocked"
    assert page.locator("#epics li").nth(2).inner_text().split("\n")[-2:] == ["4 of 10", "+2 done, 2 added"]
    assert "of 98 on 2026-04-27" in page.locator("#burn-up svg").get_attribute("aria-label")
    assert page.locator(".ox-readout li").count() == page.locator(".ox-readout li a").count()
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
