import pytest

from support.docs_repo import PLAN, RECAP, decision, found, page, read, recap, review

OTHER = "status/sessions/2026-04-21-other-bob.md"


def test_a_sound_repo_has_no_findings(tmp_path):
    files = {RECAP: recap("Story 8.1 and PR #42.", delta="decisions/0001-x.md"), "status/reviews/42-x.md": review()}
    assert read(tmp_path, PLAN | files | {"decisions/0001-x.md": decision(), "README.md": "# Docs"}).findings == ()


def test_a_recap_always_needs_an_author_and_a_summary(tmp_path):
    messages = [finding.cause for finding in read(tmp_path, {RECAP: "Notes."}).findings]
    assert messages == ["The recap has no `author`.", "The recap has no TL;DR section."]


def test_other_parts_are_missed_only_where_the_team_writes_them(tmp_path):
    short = page("# TL;DR\n\nDone.", author="bob")
    assert not found(read(tmp_path, {OTHER: short}))
    assert [code for code, *_ in found(read(tmp_path, {RECAP: recap()}))] == ["missing-field"] * 2 + [
        "missing-section"
    ] * 5


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *(
            (text, "dead-link")
            for text in ("[a](gone.md)", "![a](img/gone%20too.png)", "[a](../../src/gone.py)", '<img src="gone.png">')
        ),
        *(
            (text, "dead-reference")
            for text in (
                "Story 9.9",
                "Epic 9",
                "ADR-099",
                "[[nothing]]",
                "status/reviews/9-gone.md",
                "2026-01-05-gone-ada",
            )
        ),
    ],
)
def test_what_leads_nowhere_is_found_on_its_line(tmp_path, text, code):
    brain = read(tmp_path, PLAN | {"src/a.py": "", RECAP: recap(f"`{text}`\n\nSee {text} here.")})
    assert found(brain) == [(code, RECAP, 11)]


def test_fields_and_knowledge_delta_can_lead_nowhere(tmp_path):
    brain = read(tmp_path, {RECAP: recap(story="9.9", delta="`decisions/0009-gone.md`, CLAUDE.md")})
    assert found(brain) == [("dead-reference", RECAP, 5), ("dead-reference", RECAP, 30)]


@pytest.mark.parametrize(
    "text",
    [
        "[code](../src/export.py) and [its repo](../../app/README.md)",
        "[a]({link}) and if [[ -f $x ]]",
        "an epic 20 hours on notes.md, for Epic 8.2",
        "ADR-007, in a repo that keeps no decisions",
        "PR #7",
        "Story 2026-04-20 in the press",
    ],
)
def test_what_is_no_fault_is_not_reported(tmp_path, text):
    assert not found(read(tmp_path, PLAN | {"specs/a.md": text}))


def test_many_links_into_one_missing_folder_are_one_finding(tmp_path):
    brain = read(tmp_path, {"README.md": "".join(f"- [a](reviews/{n}/a.md)\n" for n in range(9))})
    assert [finding.cause for finding in brain.findings] == [
        "This link and 8 more lead into `reviews/`, which is not in the repo."
    ]


def test_gaps_among_decisions(tmp_path):
    brain = read(tmp_path, {f"decisions/{number:04}-x.md": decision() for number in (2, 4, 8)})
    assert [finding.cause for finding in brain.findings] == [
        "The log has no ADR-003.",
        "The log has no ADR-005 to ADR-007.",
    ]


def test_each_circle_of_decisions_is_reported_once(tmp_path):
    successors = {1: 2, 2: 1, 3: 4, 4: 5, 5: 3}
    brain = read(
        tmp_path,
        {f"decisions/000{old}-x.md": decision(status=f"superseded by {new}") for old, new in successors.items()},
    )
    assert found(brain) == [("decision-cycle", "decisions/0001-x.md", 1), ("decision-cycle", "decisions/0003-x.md", 1)]


def test_a_knowledge_page_is_listed_in_an_index_above_it(tmp_path):
    pages = dict.fromkeys(
        ("knowledge/a.md", "knowledge/x/b.md", "knowledge/x/c.md", "knowledge/log.md", "docs/memory/m.md"), "# Page"
    )
    assert not found(read(tmp_path, pages))
    brain = read(tmp_path, {"knowledge/index.md": "[A](a.md), [X](x/)", "knowledge/x/index.md": "[[b]]"})
    assert [(finding.code, finding.source) for finding in brain.findings] == [("not-in-index", "knowledge/x/c.md")]


def test_a_code_can_be_switched_off(tmp_path):
    assert not read(tmp_path, {"README.md": "[a](gone.md)", "oxflow.toml": '[check]\nignore = ["dead-link"]'}).findings
