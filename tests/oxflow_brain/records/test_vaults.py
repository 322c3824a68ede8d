"""Repos that grew in Obsidian or beside other tools, and the findings that they should and should not get."""

import datetime as dt
import unicodedata

import pytest

from oxflow_brain import Kind, load
from support import commit
from support.docs_repo import PLAN, decision, found, page, pairs, read


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        ("Mia Stone <ms@example.test>", "Mia Stone", ["mia-stone"]),
        ("Mia Stone (@mstone)", "mstone@example.test", ["mstone"]),
        ('"[[People/Kenji|Ken]]"', "[[Ada]]", ["ada", "kenji"]),
    ],
)
def test_one_person_written_in_two_ways(tmp_path, first, second, people):
    brain = read(tmp_path, {"adr/0001-a.md": decision(author=first), "adr/0002-b.md": decision(author=second)})
    assert [dev.id for dev in brain.of_kind(Kind.DEV)] == people


def test_any_property_may_hold_a_wiki_link(tmp_path):
    brain = read(tmp_path, {"a.md": page("Text", up='"[[The B]]"'), "b.md": page("Text", aliases="[The B]")})
    assert pairs(brain, "mentions") == {("doc/a", "doc/b")}


def test_alias_counts_beside_aliases(tmp_path):
    files = {"a.md": "[[One]]", "b.md": "[[Two]]", "c.md": page("Text", aliases="[One]", alias="Two")}
    assert pairs(read(tmp_path, files), "mentions") == {("doc/a", "doc/c"), ("doc/b", "doc/c")}


def test_dated_logs_in_a_sessions_folder_are_recaps_that_owe_our_template_nothing(tmp_path):
    brain = read(tmp_path, {"docs/sessions/2026-03-02-beds.md": "# Dug", "docs/sessions/expiry.md": "# Expiry"})
    assert (sorted(brain.records), brain.findings) == (["doc/docs/sessions/expiry", "session/2026-03-02-beds"], ())


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (page("Text", status="Done"), "done"),
        (page("Text", status="To Do"), "backlog"),
        ("# A\n\n**Status:** Draft v2", "draft"),
        ("# A\n\nStatus: Approved", "accepted"),
        ("# A\n\nStatus: 404", None),
        (page("Text", status="stable"), None),
        ("# A\n\nStatus: ✅ Active", None),
    ],
)
def test_a_documents_own_status(tmp_path, text, status):
    assert read(tmp_path, {"a.md": text}).records["doc/a"].status == status


def test_an_untitled_file_goes_by_its_name(tmp_path):
    brain = read(tmp_path, dict.fromkeys(("changes/add-cart/tasks.md", "changes/add-cart/specs/shop/spec.md"), "Text"))
    assert [record.title for record in brain.of_kind(Kind.DOC)] == ["Spec", "Tasks"]


def test_fixtures_are_no_records_and_get_no_findings(tmp_path):
    fixtures = ("tests/fixtures/a", "pkg/testdata/a", "src/test/resources/a", "integration-tests/ro/docs/adr/0001-a")
    docs = ("docs/fixtures/a", "tests/README")
    files = {f"{path}.md": "---\na: b: c\n---\n[x](gone.md)" for path in fixtures} | {f"{p}.md": "Text" for p in docs}
    brain = read(tmp_path, files)
    assert (sorted(brain.records), found(brain)) == ([f"doc/{path}" for path in docs], [])


def test_git_dates_a_file_whatever_the_form_of_its_name(tmp_path):
    commit(tmp_path, {"café.md": "* one"}, date="2025-01-05")
    (tmp_path / "café.md").rename(tmp_path / unicodedata.normalize("NFD", "café.md"))
    assert load(tmp_path).records["doc/café"].date == dt.date(2025, 1, 5)


def test_a_finding_stands_at_each_line_that_has_the_fault(tmp_path):
    text = "The file gone.md, `Story 9.9`.\n\n[a](gone.md) story 9.9\n\n"
    text += "<!-- Story 9.9 -->\nStory 9.9 [b](gone.md)\n\n![[gone.png]]"
    assert found(read(tmp_path, PLAN | {"a.md": text})) == [
        ("dead-link", "a.md", 3),
        ("dead-link", "a.md", 6),
        ("dead-reference", "a.md", 6),
        ("dead-link", "a.md", 8),
    ]


@pytest.mark.parametrize(
    "text", ["| Story | 9.9 |\n|-|-|\n| Epic | 7 |", "[[../AGENTS.md]]", "### Story 8.7: Only in this old list"]
)
def test_what_is_no_dead_reference(tmp_path, text):
    assert found(read(tmp_path, PLAN | {"docs/a.md": text, "AGENTS.md": "Be brief."})) == []


def test_anchors_are_checked(tmp_path):
    target = '# Queue\n\n## In & out\n\n## Limits {#max}\n\nTen. ^a1b2c3\n\n<a name="old"></a>'
    good = "[a](b.md#queue) [b](b.md#in--out) [c](b.md#in-out) [d](b.md#max) [e](b.md#old) "
    good += "[[b#Limits]] [[b#^a1b2c3]] [f](#a)"
    (tmp_path / ".obsidian").mkdir()
    brain = read(tmp_path, {"a.md": f"# A\n\n{good}\n[g](b.md#limit)\n[[b#Gone]]\n[h](#nowhere)", "b.md": target})
    assert found(brain) == [("dead-anchor", "a.md", line) for line in (4, 5, 6)]
    assert "b.md has no `#limit`." in brain.findings[1].message
