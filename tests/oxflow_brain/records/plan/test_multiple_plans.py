"""Two plans in one repo, named ids, and the choice between two files for one story."""

import pytest

from oxflow_brain import Kind
from support.docs_repo import everything_in, found, pairs, read


def epics(title, *stories):
    return f"## Epic 1: {title}\n\n" + "".join(f"### Story 1.{n}: {s}\n\nText.\n\n" for n, s in enumerate(stories, 1))


def story(id_, title, status):
    return f"# Story {id_}: {title}\n\nStatus: {status}\n"


def tracker(*lines):
    return "development_status:\n" + "".join(f"  {line}\n" for line in lines)


def plan(brain):
    return {r.id: f"{r.title} [{r.status}]" for r in brain.records.values() if r.kind in (Kind.EPIC, Kind.STORY)}


SHOP, ADMIN = epics("Shop", "Show the basket", "Pay by card"), epics("Tools", "Add a product", "Export orders")
SHOP_LINES = "1-1-show-the-basket: done", "1-2-pay-by-card: done"
ADMIN_LINES = "1-1-add-a-product: in-progress", "1-2-export-orders: backlog"
FLAT = {
    "epics.md": SHOP,
    "epics-admin.md": ADMIN,
    "sprint-status.yaml": tracker(*SHOP_LINES),
    "sprint-status-admin.yaml": tracker(*ADMIN_LINES),
    "1-1-add-a-product.md": story("1.1", "Add a product", "in-progress") + "\nBefore Story 1.2.",
}


@pytest.mark.parametrize(
    "files",
    [
        FLAT,
        {"epics.md": f"# Shop\n\n{SHOP}# Admin\n\n{ADMIN}", "sprint-status.yaml": tracker(*SHOP_LINES, *ADMIN_LINES)},
        {
            "prd.md": f"## Epic List\n\n### Epic 1: Tools\n\n### Epic 1: Shop\n\n{SHOP}## Admin epics\n\n{ADMIN}",
            "sprint-status.yaml": tracker(*SHOP_LINES),
            "1-1-add-a-product.md": FLAT["1-1-add-a-product.md"],
        },
        {"epics.md": SHOP, "epics-admin.md": ADMIN, "sprint-status.yaml": tracker(*SHOP_LINES, *ADMIN_LINES)},
        {
            "plan/epics.md": SHOP,
            "plan/sprint-status.yaml": tracker(*SHOP_LINES),
            "admin/plan/epics.md": ADMIN,
            "admin/stories/1.1.story.md": story("1.1", "New things", "in-progress").replace(
                "New things", "Add a product"
            ),
        },
    ],
)
def test_two_plans_with_the_same_numbers_are_never_blended(tmp_path, files):
    brain = read(tmp_path, files)
    assert plan(brain) == {
        "1": "Shop [done]",
        "1.1": "Show the basket [done]",
        "1.2": "Pay by card [done]",
        "admin-1": "Tools [in-progress]",
        "admin-1.1": "Add a product [in-progress]",
        "admin-1.2": "Export orders [backlog]",
    }
    assert (found(brain), brain.records["story/admin-1.2"].tracked) == ([], True)


@pytest.mark.parametrize(("heading", "name"), [("# Phase 2: Tools\n\n", "phase-2"), ("", "part-2")])
def test_the_later_epics_of_a_document_belong_to_the_plan_above_them(tmp_path, heading, name):
    more = "## Epic 2: Reports\n\n### Story 2.1: Sum up\n\nAfter Story 1.2."
    brain = read(tmp_path, {"epics.md": f"# Plan\n\nFirst Story 1.1.\n\n{SHOP}{heading}{ADMIN}{more}"})
    assert list(plan(brain)) == ["1", f"{name}-1", f"{name}-2", "1.1", "1.2", *(f"{name}-{n}" for n in (1.1, 1.2, 2.1))]
    listed = {("doc/epics", key) for key in ("story/1.1", "epic/1", f"epic/{name}-1", f"epic/{name}-2")}
    assert (pairs(brain, "mentions"), found(brain)) == (listed | {(f"story/{name}-2.1", f"story/{name}-1.2")}, [])


def test_the_epics_titles_decide_where_those_of_the_stories_cannot(tmp_path):
    brain = read(tmp_path, {"epics.md": epics("Shop", "Café menu") + epics("Tools", "Add a product")})
    assert list(plan(brain)) == ["1", "part-2-1", "1.1", "part-2-1.1"]


def test_a_plan_that_is_told_twice_with_its_first_epic_reworded_stays_one(tmp_path):
    billing = "## Epic 2: Billing\n\n### Story 2.1: Send invoices\n\n"
    text = epics("Foundation", "Scaffold", "Login") + billing + epics("Set-up", "Create the repo", "Sign in") + billing
    assert list(plan(read(tmp_path, {"epics.md": text}))) == ["1", "2", "1.1", "1.2", "2.1"]


def test_a_later_number_that_occurs_twice_is_a_slip(tmp_path):
    twice = (SHOP + ADMIN).replace(" 1", " 2")
    brain = read(tmp_path, {"epics.md": epics("Start", "Set up") + twice})
    assert list(plan(brain)) == ["1", "2", "1.1", "2.1", "2.2"]
    assert found(brain) == [("duplicate-id", "epics.md", line) for line in (19, 23)]


def test_a_reference_means_its_own_plan(tmp_path):
    assert pairs(read(tmp_path, FLAT), "mentions") == {("story/admin-1.1", "story/admin-1.2")}


def test_a_private_story_of_the_second_plan_stays_out(tmp_path):
    hidden = "---\nprivate: true\n---\n" + story("1.2", "Export orders", "backlog")
    assert "export orders" not in everything_in(read(tmp_path, FLAT | {"1-2-export-orders.md": hidden})).lower()


@pytest.mark.parametrize("name", ["epics (1).md", "archive-2025/epics.md", "epics copy.md"])
def test_an_old_copy_is_no_second_plan(tmp_path, name):
    assert list(plan(read(tmp_path, {"epics.md": SHOP, name: ADMIN}))) == ["1", "1.1", "1.2"]


@pytest.mark.parametrize("loser", ["1-1-add-a-product.md", "1-1-show-the-basket (1).md", "_old/1-1-show-the-basket.md"])
def test_the_trackers_slug_chooses_between_two_files(tmp_path, loser):
    files = dict.fromkeys((loser, "1-1-show-the-basket.md"), story("1.1", "Either", "done"))
    brain = read(tmp_path, files | {"sprint-status.yaml": tracker(*SHOP_LINES)})
    assert brain.records["story/1.1"].source == "1-1-show-the-basket.md"


def test_named_ids(tmp_path):
    files = {
        "epics.md": "## Epic PAY: Payments\n\n### Epic Goal: Money\n\n### Story PAY.1: Take a card\n\nText.",
        "extra-epic-1-search.md": "# Extra Epic 1: Search\n\n### Story x1-1: Index titles\n\nAfter Story PAY.1.",
        "sprint-status.yaml": tracker(
            "epic-pay: in-progress", "pay-1-take-a-card: done", "epic-pay-retrospective: optional",
            "extra-epic-1: in-progress", "x1-1-index-titles: review",
        ),
        "notes/us-12.md": story("US-12", "From another tool", "done") + "\nLike Story JIRA-9.",
    }  # fmt: skip
    brain = read(tmp_path, files)
    assert plan(brain) == {
        "pay": "Payments [in-progress]",
        "pay.1": "Take a card [done]",
        "x1": "Search [in-progress]",
        "x1.1": "Index titles [review]",
    }
    assert (pairs(brain, "mentions"), found(brain)) == ({("story/x1.1", "story/pay.1")}, [])


def test_a_tracker_line_that_cannot_be_read_is_a_finding(tmp_path):
    lines = "1-1-a: done", "tidy-the-docs: in-progress", "1-2-b:", "  status: done", "epic-1-retrospective: done"
    brain = read(tmp_path, {"sprint-status.yaml": tracker(*lines), "b/sprint-status.yaml": "tasks:\n  a: done"})
    assert found(brain) == [
        ("unread-tracker-line", "b/sprint-status.yaml", 1),
        ("unread-tracker-line", "sprint-status.yaml", 3),
    ]


def test_tickets_may_lie_one_level_down(tmp_path):
    cart = "out/initiative-shop/tickets/epic-cart/tickets"
    files = {
        "out/initiative-shop/tickets/tickets.toml": '[[epic]]\nid = 1\nslug = "epic-cart"\ntitle = "Cart"',
        f"{cart}/tickets.toml": '[[entry]]\nid = 1\ntitle = "Add"\n[[entry]]\nid = 2\ntitle = "Remove"',
        f"{cart}/story-add-plan.md": "---\nticket: 1\nstatus: done\n---\nText.",
    }
    assert plan(read(tmp_path, files)) == {"1": "Cart [in-progress]", "1.1": "Add [done]", "1.2": "Remove [backlog]"}
