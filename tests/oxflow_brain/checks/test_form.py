import pytest

from support.docs_repo import PLAN, RECAP, decision, found, page, read, recap, review


def test_a_sound_repo_has_no_findings(tmp_path):
    files = {RECAP: recap("Story 8.1 and PR #42.", delta="decisions/0001-x.md"), "status/reviews/42-x.md": review()}
    plan = {path: text.replace("Rows.", "Status: review") for path, text in PLAN.items()}
    assert read(tmp_path, plan | files | {"decisions/0001-x.md": decision(), "README.md": "# Docs"}).findings == ()


def test_a_lone_recap_is_held_to_its_form(tmp_path):
    text = recap(author="", branch=None).replace("# Key steps", "").replace("# Follow-ups", "")
    assert [finding.cause for finding in read(tmp_path, {RECAP: text}).findings] == [
        "The recap has no `author` or `branch`.",
        "The recap has no Key steps or Follow-ups section.",
    ]


def test_a_folder_of_notes_in_another_form_is_left_alone(tmp_path):
    notes = {f"status/sessions/2026-04-0{day}.md": "# Notes\n\n## Done\n\nThings." for day in range(1, 6)}
    assert not found(read(tmp_path, notes))


def test_a_type_is_needed_only_in_an_okf_bundle(tmp_path):
    brain = read(tmp_path, {".knowledge/a.md": page("A", type="Note"), ".knowledge/b.md": "B", "knowledge/c.md": "C"})
    assert found(brain) == [("missing-field", ".knowledge/b.md", 1)]


def test_a_status_is_needed_only_in_a_log_that_has_them(tmp_path):
    assert not found(read(tmp_path, {"decisions/0001-a.md": decision(status=None)}))
    brain = read(tmp_path, {"decisions/0002-b.md": decision()})
    assert found(brain) == [("missing-field", "decisions/0001-a.md", 1)]


@pytest.mark.parametrize(("block", "is_broken"), [("{{ a", True), ("- a\n- b", True), ("Prose.\n\nMore.", False)])
def test_frontmatter_with_no_field_is_broken_unless_it_is_prose(tmp_path, block, is_broken):
    assert bool(found(read(tmp_path, {"a.md": f"---\n{block}\n---\nText"}), "broken-frontmatter")) == is_broken


def test_a_stray_reference_is_found_in_a_repo_with_none_of_its_kind(tmp_path):
    assert found(read(tmp_path, {"README.md": "See ADR-007."})) == [("dead-reference", "README.md", 1)]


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
        "ADRs 1, 2 and 3, ADR-4, ADR-5 and ADR-6, which another repo keeps",
        "PR #7",
        "Story 2026-04-20 in the press",
    ],
)
def test_what_is_no_fault_is_not_reported(tmp_path, text):
    assert not found(read(tmp_path, PLAN | {"specs/a.md": text}))


def test_each_dead_link_is_a_finding_up_to_a_hundred_in_a_file(tmp_path):
    brain = read(tmp_path, {"README.md": "".join(f"- [a](reviews/{n}/a.md)\n" for n in range(120))})
    assert found(brain) == [("dead-link", "README.md", line) for line in range(1, 101)]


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
    assert found(brain) == [("not-in-index", "knowledge/x/c.md", 1)]


def test_a_code_can_be_switched_off(tmp_path):
    assert not read(tmp_path, {"README.md": "[a](gone.md)", "oxflow.toml": '[check]\nignore = ["dead-link"]'}).findings
