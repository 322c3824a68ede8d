import pytest

from support.docs_repo import RECAP, RECAP_KEY, decision, page, read, recap

TEAM = {
    "oxflow.toml": '[aliases]\nada = ["Countess", "ada+git@x.dev"]',
    "team/devs/Ada.md": page("# Ada Lovelace\n\nWrites the engine.", aliases="[alove]"),
}


@pytest.mark.parametrize(
    "name",
    [
        "ada",
        "ADA",
        "'@ada'",
        "Ada Lovelace",
        "countess",
        "alove",
        "ada+git@x.dev",
        "A. L. <ada+git@x.dev>",
        "Ada (via Claude, mostly)",
        None,
    ],
)
def test_one_person_under_several_names(tmp_path, name):
    brain = read(tmp_path, TEAM | {RECAP: recap(author=name)})
    assert (brain.records[RECAP_KEY].authors, brain.records[RECAP_KEY].title) == (("ada",), "Export")
    assert [(dev.id, dev.title, dev.summary) for dev in brain.of_kind("dev")] == [
        ("ada", "Ada Lovelace", "Writes the engine.")
    ]


@pytest.mark.parametrize(
    "fields", [{"authors": "[ada, Bob]"}, {"deciders": "Ada and Bob"}, {"decision-makers": "'@ada @bob'"}]
)
def test_an_author_with_no_profile_is_a_developer_too(tmp_path, fields):
    brain = read(tmp_path, {"decisions/0001-x.md": decision(**fields)})
    assert [(dev.id, dev.source) for dev in brain.of_kind("dev")] == [("ada", None), ("bob", None)]


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("[@ada](https://example.com/ada), Grace Hopper, 王伟", ("ada", "grace-hopper", "王伟")),
        ("Ada (lead), the platform team", ("ada",)),
        ("project maintainers", ()),
        ("[list everyone involved in the decision]", ()),
        ("agreed in the weekly call, after some debate", ()),
        ("TBD", ()),
        ("Principal Engineer, CTO, QA, Design Council", ()),
        ("Tech lead: Ada, Grace Hopper — CTO", ("ada", "grace-hopper")),
        ("Noé et Didier", ("noé", "didier")),
    ],
)
def test_prose_makes_no_people(tmp_path, line, authors):
    assert (
        read(tmp_path, {"decisions/0001-x.md": f"# X\n\n- Deciders: {line}"}).records["decision/1"].authors == authors
    )


@pytest.mark.parametrize(
    "text",
    ["## Deciders\n\n- Ada\n- Bob", "Author: Ada\nDeciders: Bob", "| Status | Author(s) |\n|-|-|\n| Done | Ada, Bob |"],
)
def test_everyone_that_the_text_names_is_an_author(tmp_path, text):
    assert read(tmp_path, {"decisions/0001-x.md": f"# X\n\n{text}"}).records["decision/1"].authors == ("ada", "bob")
