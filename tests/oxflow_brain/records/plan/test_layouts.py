"""Each way that BMAD writes a plan, through the real loader."""

import json
from datetime import date

import pytest

from oxflow_brain import Kind, Relation, load
from support import commit, shared, write

EPICS = """
    # Shop - Epic Breakdown

    ## Epic 1: Cart

    ### Story 1.1: Add an item

    ### Story 1.2: Remove an item
"""
TICKETS = {
    "out/initiative-shop/tickets.toml": """
        [[epic]]
        id = 2
        slug = "epic-cart"
        title = "Cart"
    """,
    "out/initiative-shop/epic-cart/tickets.toml": """
        [[entry]]
        id = 1
        type = "story"
        title = "Add an item"
        description = "One path through the cart."
        verify = "The item shows."

        [[entry]]
        id = 2
        type = "bug"
        title = "Totals round"
        after = [1]

        [[entry]]
        id = 10
        type = "spike"
        title = "Try coupons"
    """,
}
CART = "out/initiative-shop/epic-cart"


def plan(brain):
    return {r.key: f"{r.title} [{r.status}]" for r in brain.records.values() if r.kind in (Kind.EPIC, Kind.STORY)}


def tracker(*lines):
    return "development_status:\n" + "".join(f"  {line}\n" for line in lines)


def codes(brain):
    return [(f.code, f.source, f.line) for f in brain.findings if f.code not in ("orphan", "dead-reference")]


@pytest.mark.parametrize(
    "name",
    ["HarshJudge", "adk-secure-sessions", "aiforge", "govuk-aws", "hyades", "log4brains", "madr", "vibepdf", "wllr"],
)
def test_a_real_repo_gives_its_expected_epics_and_stories_and_no_others(name):
    root = shared(f"repos/{name}")
    expected, brain = json.loads((root / "EXPECTED.json").read_text()), load(root)
    assert {epic.id: epic.title for epic in brain.of_kind(Kind.EPIC)} == expected.get("epics", {})
    assert {story.id for story in brain.of_kind(Kind.STORY)} == set(expected.get("stories", {}))
    for story in brain.of_kind(Kind.STORY):
        wanted = expected["stories"][story.id]
        assert wanted["title"] in (None, story.title)
        assert wanted["status"] in (None, story.status)
        assert [epic.id for epic in brain.targets(story, Relation.PART_OF)] == [story.id.partition(".")[0]]


LAYOUTS = {
    "4: shards beat a stale PRD": (
        {
            "docs/prd.md": "# PRD\n## Epic 1 Old cart\n### Story 1.1 Old title\n### Story 1.9 Given up\n",
            "docs/prd/epic-1-cart.md": "# Epic 1: Cart\n## Story 1.1: Add\n## Story 1.2: Remove\n## Story 1.3: Pay\n",
            "docs/stories/1.1.story.md": "# Story 1.1: Add an item\n\n## Status\n\nDone\n",
            "docs/stories/story-1.2-remove.md": "# Remove an item\n\n**Status:** Approved\n",
        },
        {
            "epic/1": "Cart [in-progress]",
            "story/1.1": "Add an item [done]",
            "story/1.2": "Remove an item [ready]",
            "story/1.3": "Pay [backlog]",
        },
    ),
    "4: a PRD alone, with no colons": (
        {"docs/prd.md": "# PRD\n## Epic 1 Cart\n### Story 1.1 Add\n## Epic 9 Dependency Graph\n"},
        {"epic/1": "Cart [backlog]", "story/1.1": "Add [backlog]"},
    ),
    "early 6: several documents, bold stories and nested artifacts": (
        {
            "docs/epics.md": "## Epic 1 : Cart\n\n**Story 1.1: Add**\n\nAs a shopper…\n\n**Story 1.2: Remove** soon\n",
            "docs/epics-payments.md": "## Epic 1: Other name\n## Epic 2: Pay\n- [x] Story 2.1: By card\n",
            "docs/sprint-artifacts/a/b/1-1-add.md": "# Story 1.1: Add\n\nStatus: drafted\n",
            "docs/sprint-artifacts/sprint-status.yaml": tracker("epic-1: contexted", "1-2-gone-by-now: review"),
        },
        {
            "epic/1": "Cart [in-progress]",
            "epic/2": "Pay [done]",
            "story/1.1": "Add [ready]",
            "story/1.2": "Remove [review]",
            "story/2.1": "By card [done]",
        },
    ),
    "6: the detail beats the overview, and a link is a heading": (
        {
            "p/epics/index.md": "### [Epic 3: Only listed](epic-3.md)\n### [Epic 8: Listed](epic-8.md)\n",
            "p/epics/later/epic-8.md": "# shop — Epic 8 Export\n\n```sh\n# Epic 6: no\n```\n### Story 8-1: CSV\n",
            "p/epics.md": "### Epic 1: Short (Now)\n- Story 1.1: x\n\n## Epic 1: Cart\n### Story 1.1: Add\n",
        },
        {
            "epic/1": "Cart [backlog]",
            "epic/3": "Only listed [backlog]",
            "epic/8": "Export [backlog]",
            "story/1.1": "Add [backlog]",
            "story/8.1": "CSV [backlog]",
        },
    ),
    "6: a tracker alone, which is not valid YAML": (
        {
            "sprint-status.yaml": "where: {project-root}/x\n"
            + tracker(
                "epic-1: in-progress", "1-10-ten: 'done' # at last", "1-6a-split: review", "epic-1-retrospective: done"
            )
            + "action_items:\n  2-1-no-story: open\n"
        },
        {"epic/1": "Epic 1 [in-progress]", "story/1.10": "Ten [done]", "story/1.6a": "Split [review]"},
    ),
    "6: three-part ids, an id that an epic and a story share, and slugs that start with a number": (
        {
            "epics.md": "## Epic 4: A\n### Story 4.5: B\n### Story 4.6: 3 way merge\n"
            "## Epic 4.5: C\n### Story 4.5.1: D\n",
            "sprint-status.yaml": tracker(
                "4-5-b: done", "4-6-3-way-merge: done", "epic-4-5: blocked", "4-5-1-d: review"
            ),
            "stories/4-6-3-way-merge.md": "# Story 4.6: 3 way merge\n",
        },
        {
            "epic/4": "A [done]",
            "epic/4.5": "C [blocked]",
            "story/4.5": "B [done]",
            "story/4.5.1": "D [review]",
            "story/4.6": "3 way merge [done]",
        },
    ),
    "story files alone, under any name, make no epic": (
        {
            "planning-artifacts/2.0.story.md": "# Story 2.0: Start\n## Status: ✅ COMPLETED\n## Log\nstatus: 1\n",
            "planning-artifacts/2-1-export-report.md": "# Story 2.1: Export report\n> **Status:** Ready for Review\n",
            "planning-artifacts/coupons.MD": "# Story 2.2: Coupons\nStatus: InProgress\n",
        },
        {
            "story/2.0": "Start [done]",
            "story/2.1": "Export report [review]",
            "story/2.2": "Coupons [in-progress]",
        },
    ),
    "stories named after their epic, sorted into folders, or listed apart": (
        {
            "epics.md": "## Epic 1: Cart\n",
            "epic-1-stories.md": "# Epic 1 Stories\n## Story 1.1 Audit log\n**Acceptance Criteria:**\n- Status: done\n",
            "stories/review/epic-1-story-2.md": "# Story 1.2: Pay\nStatus: Review\n",
            "user-stories.md": "## Story 2.1: Ship\nAcceptance criteria: soon\n## Story 2.2: Track\n",
            "sprint-status.yaml": tracker("# Epic 2: Delivery", "epic-2: backlog", "2-3-3d-view: backlog"),
        },
        {
            "epic/1": "Cart [in-progress]",
            "epic/2": "Delivery [backlog]",
            "story/1.1": "Audit log [backlog]",
            "story/1.2": "Pay [review]",
            "story/2.1": "Ship [backlog]",
            "story/2.2": "Track [backlog]",
            "story/2.3": "3d view [backlog]",
        },
    ),
    "an archive holds finished stories, and those of an earlier plan": (
        {
            "epics.md": EPICS,
            "stories/archive/1.1.story.md": "# Story 1.1: Add an item fast\nStatus: Done\n",
            "archive/v1/1.2.story.md": "# Story 1.2: Set up CI\nStatus: Done\n",
        },
        {
            "epic/1": "Cart [in-progress]",
            "story/1.1": "Add an item fast [done]",
            "story/1.2": "Remove an item [backlog]",
        },
    ),
    "4: a list of epics names those that have stories, and makes no others": (
        {
            "prd/epic-list.md": "# Epic List\n\n**Epic 1: Cart**\nHold items\n\n1. **Epic 2 — Pay:** Take money\n"
            "2. Epic 3: Ship - Send parcels\n3. Epic 4: Some day\n## Order\n- Epic 1: first\n"
        }
        | {f"stories/{epic}.1.story.md": f"# Story {epic}.1: A\nStatus: Done\n" for epic in (1, 2, 3)},
        {"epic/1": "Cart [done]", "epic/2": "Pay [done]", "epic/3": "Ship [done]"}
        | {f"story/{epic}.1": "A [done]" for epic in (1, 2, 3)},
    ),
    "4: stories inside a list of epics": (
        {"prd.md": "# Epics\n1.  **Epic 1: Cart**\n    #### Story 1.1: A\n2.  **Epic 2: Pay**\n    #### Story 2.1: B"},
        {"epic/1": "Cart [backlog]", "epic/2": "Pay [backlog]", "story/1.1": "A [backlog]", "story/2.1": "B [backlog]"},
    ),
    "stories that count within their epic": (
        {
            "stories/epic-1-story-1-add.md": "# Add\nStatus: Done\n",
            "stories/epic1.story1.2.md": "# Epic 1 - Story 1.2: Drop\nStatus: Done\n",
            "stories/epic-1.3.story.md": "# Epic 1, Story 3: Save\nStatus: Done\n",
            "epic-002/stories/STORY-001-card.md": "# Story 001: Card\nStatus: Done\n",
        },
        {
            "story/1.1": "Add [done]",
            "story/1.2": "Drop [done]",
            "story/1.3": "Save [done]",
            "story/2.1": "Card [done]",
        },
    ),
    "other languages": (
        {
            "prd.md": "## Épico 1: Cesto\n### História 1.1: Pôr\n## 史诗 2：支付\n### 故事 2.1：刷卡\n状态：进行中\n",
            "stories/1.1.story.md": "# História 1.1: Pôr\n## Estado\nConcluído\n",
        },
        {
            "epic/1": "Cesto [done]",
            "epic/2": "支付 [in-progress]",
            "story/1.1": "Pôr [done]",
            "story/2.1": "刷卡 [in-progress]",
        },
    ),
    "a status under another label, or as ticked boxes": (
        {
            "1.1.story.md": "# Story 1.1: A\n**Story Status:** Done\n",
            "1.2.story.md": "# Story 1.2: B\n## Status\n- [x] Draft\n- [x] Review\n- [ ] Done\n",
        },
        {"story/1.1": "A [done]", "story/1.2": "B [review]"},
    ),
    "a tracker's comments name its epics, without their sizes": (
        {
            "sprint-status.yaml": tracker(
                "# EPIC-001: Cart (P0)", "epic-1: done", "# Epic 2 - Pay (5 stories)", "epic-2:"
            )
        },
        {"epic/1": "Cart [done]", "epic/2": "Pay [backlog]"},
    ),
    "a tracker of the team's own shape": (
        {
            "sprint-status.yaml": "epics:\n  epic-1:\n    title: Cart\n    status: blocked\n    stories:\n"
            "      1-1-add: done\nstories:\n- id: '1.2'\n  title: Drop\n  status: review\nnotes:\n  3-1-x: done\n"
        },
        {"epic/1": "Cart [blocked]", "story/1.1": "Add [done]", "story/1.2": "Drop [review]"},
    ),
    "marks in headings": (
        {"epics.md": "## Epic 1: A\n### Story 1.1: B ✅\n### ~~Story 1.2: C~~\n### Story 1.3: Save (Draft)\n"},
        {
            "epic/1": "A [in-progress]",
            "story/1.1": "B [done]",
            "story/1.2": "C [dropped]",
            "story/1.3": "Save (Draft) [backlog]",
        },
    ),
    "6.11: numbered specs": (
        {
            "impl/spec-1-2-remove.md": "---\ntitle: 'Story 1.2: Remove'\nstatus: 'in-review'\n---\n## Intent\n",
            "impl/spec-title-bar.md": "---\ntitle: Title bar\nstatus: done\n---\n## Intent\n",
        },
        {"story/1.2": "Remove [review]"},
    ),
    "6.11: stories.yaml in a spec's folder": (
        {
            "specs/spec-cart/SPEC.md": "# The cart\n",
            "specs/spec-cart/stories.yaml": "- {id: '1', title: Add}\n- {id: '10', title: Pay}\n",
            "specs/spec-cart/stories/1-2-step-add.md": "---\nstatus: done\n---\n## Intent\n",
            "specs/other/stories.yaml": "- {id: 3-1, title: Ship}\n",
            "specs/other/stories/3-1-ship.md": "---\nstatus: blocked\n---\n",
        },
        {
            "epic/cart": "The cart [in-progress]",
            "story/cart.1": "Add [done]",
            "story/cart.10": "Pay [backlog]",
            "story/3.1": "Ship [blocked]",
        },
    ),
    "7: entries, plans joined by ticket, and a backlog": (
        TICKETS
        | {
            f"{CART}/epic-cart.md": "---\ntype: epic\n---\n# Shoppers keep a cart\n",
            f"{CART}/story-old-name-plan.md": "---\nticket: 1\ntype: feature\nstatus: built\n---\n# Plan\nSteps.\n",
            f"{CART}/bug-totals-round.md": "---\nid: 2\ntype: bug\nstatus: draft\n---\n# Totals round\n",
            f"{CART}/bug-totals-round-plan.md": "---\nticket: 2\nstatus: blocked\n---\n",
            f"{CART}/story-lost-plan.md": "---\nticket: 7\nstatus: done\n---\n",
            f"{CART}/epic-cart-retrospective.md": "---\nverdict: fine\n---\n# Retrospective\n",
            "out/backlog/bug-typo.md": "---\ntype: bug\ntitle: A typo\n---\n",
            "out/backlog/bug-typo-plan.md": "---\nticket: bug-typo\nstatus: done\n---\n",
        },
        {
            "epic/2": "Shoppers keep a cart [in-progress]",
            "story/2.1": "Add an item [review]",
            "story/2.2": "Totals round [blocked]",
            "story/2.10": "Try coupons [backlog]",
            "story/bug-typo": "A typo [done]",
        },
    ),
}


@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_is_read_with_no_settings(tmp_path, files, expected):
    assert plan(load(write(tmp_path, files))) == expected


NOT_PLANS = {
    "epic-1-retro-2026-03-01.md": "# Epic 1: Cart\n### Story 1.7: What went well\nStatus: done\n",
    "epic-1-progress.md": "# Epic 1: Progress\n\nStatus: done\n",
    "epic-1-context.md": "# Epic 1 Context: Cart\n",
    "epic-9-dependency-graph.md": "# Epic 9 Dependency Graph\n",
    "tech-spec-epic-4.md": "# Epic 4: Ideas\n## Story 4.1: One\nAcceptance criteria\n",
    "stories/1-1-spike-findings.md": "# Story 1.1: Add an item — Findings\n\nStatus: done\n",
    "stories/1-2-code-review.md": "# Story 1.2: Code Review\n\nStatus: Approved\n",
    "code-reviews/1-2-round-1.md": "# Story 1.2: Remove an item\n\nStatus: done\n",
    "implementation-readiness-report.md": "# Report\n#### Epic 5: Gaps\n##### Story 5.1: x\nAcceptance criteria\n",
    "sprint-change-proposal.md": "# Proposal\n## Epic 6: Perhaps\n### Story 6.1: x\nAcceptance criteria\n",
    "epic-1-tech-context.md": "# Epic 1: Cart - Technical Context\n\nStatus: Approved\n",
    "sprint-artifacts/epic-1-prompts.md": "# Epic 1: Prompts\n",
    "stories/1-1-walk.md": "# Story 1-1 Walk through\n",
    "stories/1-1-story-context.md": "# Story Context: 1-1\nStatus: done\n## Acceptance Criteria\n1. Works\n",
    "README.md": "# Shop\nAll acceptance criteria pass.\n## Epic 8: Demo\n- Story 8.1: Shown\n",
    "epics/cart/api.md": "# Epic 1: API contract\n",
    "manual.md": "# Test guide - Story 1.2: Remove an item\n\nStatus: Complete\n",
    "STORY-1.2-COMPLETE.md": "# Story 1.2 Complete\n\nStatus: Done\n",
    "guide/1.2-install.md": "# Install\n\nStatus: done\n",
    "releases/1.2.0.md": "# 1.2.0\n",
    "roadmap.md": "# Roadmap\n## Epic 7: Some day\n",
    "bot/stories.yaml": "stories:\n- story: greet\n",
    "notes/spike-caching.md": "---\ntype: spike\nstatus: done\n---\n# Caching\n",
}


@pytest.mark.parametrize("path", NOT_PLANS)
def test_notes_about_a_plan_change_nothing_and_stay_docs(tmp_path, path):
    brain = load(write(tmp_path, {"epics.md": EPICS, path: NOT_PLANS[path]}))
    assert plan(brain) == {
        "epic/1": "Cart [backlog]",
        "story/1.1": "Add an item [backlog]",
        "story/1.2": "Remove an item [backlog]",
    }
    assert [doc.source for doc in brain.of_kind(Kind.DOC)] == [path] * path.endswith(".md")


def test_a_story_or_epic_may_be_about_reviews_and_notes(tmp_path):
    files = {
        "epic-3-user-notes.md": "# Epic 3: User notes\n## Story 3.1: Code review queue\n",
        "3-1-code-review-queue.md": "# Story 3.1: Code review queue\nStatus: done\n## Acceptance Criteria\n1. Works\n",
        "3-2-email-template.md": "# Story 3.2: Email template\nStatus: done\n",
    }
    assert plan(load(write(tmp_path, files))) == {
        "epic/3": "User notes [done]",
        "story/3.1": "Code review queue [done]",
        "story/3.2": "Email template [done]",
    }


def test_the_tracker_wins_and_a_disagreement_is_a_finding(tmp_path):
    files = {"sprint-status.yaml": tracker("1-1-add: done"), "1-1-add.md": "# Story 1.1: Add\n\nStatus: review\n"}
    brain = load(write(tmp_path, files | {"archive/sprint-status.yaml": tracker("1-1-add: backlog")}))
    assert (brain.records["story/1.1"].status, brain.records["story/1.1"].status_text) == ("done", "done")
    assert codes(brain) == [("status-mismatch", "1-1-add.md", 3)]


def test_an_unknown_status_is_a_finding_and_keeps_its_wording(tmp_path):
    brain = load(write(tmp_path, {"sprint-status.yaml": tracker("1-1-add: nearly")}))
    assert (brain.records["story/1.1"].status, brain.records["story/1.1"].status_text) == ("backlog", "nearly")
    assert codes(brain) == [("unknown-status", "sprint-status.yaml", 2)]


def test_of_two_files_for_one_story_the_loser_is_a_doc(tmp_path):
    brain = load(write(tmp_path, {f"1-1-{name}.md": f"# Story 1.1: {name}\nStatus: done\n" for name in ("a", "b")}))
    assert (brain.records["story/1.1"].source, brain.records["doc/1-1-b"].source) == ("1-1-a.md", "1-1-b.md")
    assert codes(brain) == [("duplicate-id", "1-1-b.md", 1)]


def test_one_broken_entry_leaves_the_others(tmp_path):
    path = f"{CART}/tickets.toml"
    brain = load(write(tmp_path, TICKETS | {path: TICKETS[path].replace('"Totals round"', "Totals round")}))
    assert set(plan(brain)) == {"epic/2", "story/2.1", "story/2.10"}
    assert codes(brain) == [("broken-plan", path, 11)]


@pytest.mark.parametrize(
    ("codec", "title", "line"), [("utf-8-sig", "Café", 0), ("cp1252", "Caf\ufffd", 3), ("utf-16", "Caf\ufffd", 1)]
)
def test_a_ticket_file_is_read_as_utf_8_and_no_encoding_is_guessed(tmp_path, codec, title, line):
    tickets = '[[entry]]\nid = 1\ntitle = "Café"\n# <private>\n[[entry]]\nid = 2\ntitle = "Zebra"\n# </private>\n'
    story = "---\ntype: story\nid: 2\n---\n# Zebra\n"
    brain = load(write(tmp_path, {"epic-1/tickets.toml": tickets.encode(codec), "epic-1/zebra.md": story}))
    assert [record.title for record in brain.records.values() if record.kind is not Kind.EPIC] == [title]
    assert codes(brain) == [("broken-plan", "epic-1/tickets.toml", line)] * bool(line)
    assert all("TOML must be UTF-8" in finding.cause for finding in brain.findings)


def test_two_initiatives_that_share_an_epic_number_keep_their_stories_apart(tmp_path):
    second = {path.replace("shop", "store"): text for path, text in TICKETS.items()}
    brain = load(write(tmp_path, TICKETS | second))
    assert [len(brain.stories(brain.records[key])) for key in ("epic/2", "epic/store-2")] == [3, 3]
    assert codes(brain) == []


def test_what_epics_md_says_besides_its_epics_stays_as_a_doc(tmp_path):
    brain = load(write(tmp_path, {"epics.md": "# Plan\n\nFR1: Shoppers pay.\n\n## Epic 1: Cart\n\nThe goal.\n"}))
    assert brain.records["doc/epics"].body.plain.split() == ["FR1:", "Shoppers", "pay.", "Epic", "1:", "Cart"]
    assert brain.records["epic/1"].summary == "The goal."


@pytest.mark.parametrize(
    "text",
    [
        "#### Acceptance Criteria\n\n1. It adds\n\n#### Dev Notes\n\nInternal\n",
        "**Acceptance Criteria:**\n\n1. It adds\n\n**Technical Notes:** Internal\n",
        "As a shopper…\nAcceptance criteria:\n1. It adds\n\n---\n\nInternal\n",
        "- **Acceptance Criteria**:\n  1. It adds\n- Notes: Internal\n",
    ],
)
def test_criteria_end_where_the_next_topic_starts(tmp_path, text):
    brain = load(write(tmp_path, {"epics.md": f"## Epic 1: Cart\n### Story 1.1: Add\n\n{text}"}))
    assert brain.records["story/1.1"].criteria == "1. It adds"


def test_a_story_has_its_statement_files_and_the_criteria_of_any_source(tmp_path):
    story = "# Story 2.1: Add\nStatus: done\n## Story\nAs a shopper, I add.\n### File List\n- `a/b.py` (new)\n- c.ts\n"
    epic = "## Epic 2: Cart\n### Story 2.1: Add\n**Acceptance Criteria:**\n\n**Given** a cart\n**Then** it adds\n"
    record = load(write(tmp_path, {"2-1-add.md": story, "epics.md": epic})).records["story/2.1"]
    assert (record.summary, record.files) == ("As a shopper, I add.", ("a/b.py", "c.ts"))
    assert record.criteria == "**Given** a cart\n**Then** it adds"


def test_an_epics_text_is_its_own_without_its_stories(tmp_path):
    shard = "# Epic 1: Cart\n\nThe goal.\n\n## Stories\n\n### Story 1.1: Add\n\nText.\n\n---\n\n## Risks\n\nFew.\n"
    assert load(write(tmp_path, {"epic-1.md": shard})).records["epic/1"].body.plain.split("\n") == [
        "The goal.",
        "Risks",
        "Few.",
    ]


def test_a_record_has_the_date_that_it_states_or_that_of_its_own_file(tmp_path):
    story = "---\nstarted: 2026-03-02\ncompleted: 2026-03-05\n---\n# Story 1.3: Pay\n"
    commit(tmp_path, {"1-2-remove.md": "# Story 1.2: Remove\n", "1-3-pay.md": story}, date="2026-03-09")
    commit(tmp_path, {"epics.md": EPICS}, date="2026-03-20")
    brain = load(tmp_path)
    dates = [brain.records[key].date for key in ("epic/1", "story/1.1", "story/1.2", "story/1.3")]
    assert (dates, brain.today) == ([None, None, date(2026, 3, 9), date(2026, 3, 5)], date(2026, 3, 20))


def test_a_tracker_saved_on_windows_reads_like_a_clean_one(tmp_path):
    text = tracker("1-1-café: Done").replace("development_status", "Development_Status").replace("\n", "\r\n")
    assert plan(load(write(tmp_path, {"Sprint-Status.YML": text.encode("utf-16")})))["story/1.1"] == "Café [done]"
