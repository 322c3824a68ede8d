"""The decisions in recaps and in memory are listed with their reasons."""

import pytest
from playwright.sync_api import expect

from support import build, write
from support.browser import hosted
from support.docs_repo import decision
from support.site import Html, Wiki, recap


def deciding(*bullets, **fields):
    return recap(**fields).replace("# Decisions\n\nnone", "# Decisions\n\n" + "\n".join(f"- {it}" for it in bullets))


TIMEOUT = "The timeout is 30 minutes, since <b>big</b> uploads take 25."
FILES = {
    "epics.md": "## Epic 1: Cart\n### Story 1.1: Add\n### Story 1.2: Pay\n",
    "decisions/0001-pence.md": decision("Pence", status="superseded by ADR-002"),
    "decisions/0002-decimals.md": decision("Decimals"),
    "status/sessions/2026-03-10-a-ada.md": deciding(
        TIMEOUT.replace("<b>big</b>", "`<b>big</b>`"), "Keep pence (ADR-001).", story="1.1"
    ),
    "status/sessions/2026-03-11-b-bob.md": recap(author="bob", story="1.2", delta="- docs/memory/decisions.md"),
    "docs/memory/decisions.md": "# Conventions\n\n## 2026-03-11 · Dates are UTC\n\n> author: bob\n\nClocks differ.\n",
    "docs/memory/learnings.md": "# Pitfalls\n\n## 2026-03-11 · Excel needs a BOM\n\nIt guesses.\n",
}


@pytest.mark.parametrize(
    ("route", "has_timeout", "has_dates"),
    [
        ("decisions/", True, True),
        ("smaller-decisions/", True, True),
        ("epic/1/", True, True),
        ("story/1.1/", True, False),
        ("story/1.2/", False, True),
        ("dev/ada/", True, False),
        ("dev/bob/", False, True),
    ],
)
def test_each_page_lists_its_own(tmp_path, route, has_timeout, has_dates):
    page = Html(Wiki(tmp_path, FILES)[route]).text
    assert (TIMEOUT in page, "Dates are UTC Clocks differ." in page) == (has_timeout, has_dates)
    assert "Excel" not in page


def test_a_team_with_no_decision_files_has_the_list_too_and_stakeholders_do_not(tmp_path):
    files = {path: text for path, text in FILES.items() if not path.startswith("decisions/")}
    assert TIMEOUT in Html(Wiki(tmp_path, files)["decisions/"]).text
    assert "decisions/" not in Wiki(tmp_path, files, profile="stakeholder")


def test_the_lists_can_show_just_those_in_force(tmp_path, page):
    with hosted(build(write(tmp_path / "repo", FILES), tmp_path / "site")) as url:
        rows = page.locator(".ox-list-found .ox-row")
        page.goto(f"{url}decisions/")
        page.get_by_label("Status").first.select_option("In force")
        expect(rows).to_contain_text(["Decimals"])
        expect(rows).to_have_count(1)
        page.get_by_role("link", name="3 smaller decisions").click()
        expect(page.locator(".ox-row", has_text="Keep pence")).to_contain_text("No longer in force")
        page.goto(f"{url}smaller-decisions/?story=1.1&status=in-force")
        expect(rows).to_contain_text([TIMEOUT])
        expect(rows).to_have_count(1)


@pytest.mark.parametrize(
    ("status", "replaced_on", "has_fallen"),
    [
        ("superseded by ADR-002", "2026-03-20", True),
        ("superseded by ADR-002", "2026-03-10", False),
        ("deprecated", "2026-03-01", True),
        ("rejected", "2026-03-20", False),
    ],
)
def test_only_what_relied_on_a_decision_falls_with_it(tmp_path, status, replaced_on, has_fallen):
    files = FILES | {
        "decisions/0001-pence.md": decision("Pence", status=status),
        "decisions/0002-decimals.md": decision("Decimals", date=replaced_on),
    }
    assert ("No longer in force" in Html(Wiki(tmp_path, files)["smaller-decisions/"]).text) == has_fallen


def test_an_entry_needs_no_mark_between_its_date_and_its_title(tmp_path):
    wiki = Wiki(tmp_path, {"docs/memory/decisions.md": "# Ours\n\n## 2026-03-11 Dates are UTC\n\nClocks differ.\n"})
    assert "Dates are UTC Clocks differ." in Html(wiki["smaller-decisions/"]).text
