import pytest

from oxflow_brain.reading.frontmatter import read_frontmatter


@pytest.mark.parametrize(
    ("block", "fields"),
    [
        (
            "story: 8.10\nbranch: 010\nauthor: no\nsession_id: 0123456",
            {"story": "8.10", "branch": "010", "author": "no", "session_id": "0123456"},
        ),
        ("stories: [8.10, 1e3]\nCost-USD: null", {"stories": ["8.10", "1e3"], "cost_usd": None}),
        (
            "Session ID: x\nstarted: 2026-04-20T09:30:00+02:00",
            {"session_id": "x", "started": "2026-04-20T09:30:00+02:00"},
        ),
        ("# a comment\ntitle: Fix #42 # for good\nstatus: done # optional", {"title": "Fix #42", "status": "done"}),
        ("pr_number: #42", {"pr_number": "#42"}),
        ("a: &x {k: v}\nb:\n  <<: *x", {"a": {"k": "v"}, "b": {"k": "v"}}),
        ("run: !!python/object/apply:os.getcwd []", {"run": []}),
        ("# only a comment", {}),
    ],
)
def test_values_keep_their_source_text(block, fields):
    front = read_frontmatter(f"---\n{block}\n---\nBody")
    assert (front.fields, front.problem) == (fields, None)


@pytest.mark.parametrize(
    "text",
    [
        "\n\n---\nauthor: ada\n---\nBody",
        "--- \nauthor: ada  \n---\t\nBody",
        "---\nauthor: ada\n...\nBody",
        "<!-- generated -->\n---\nauthor: ada\n---\nBody",
        '+++\nauthor = "ada"\n+++\nBody',
    ],
)
def test_frontmatter_is_found_as_people_write_it(text):
    front = read_frontmatter(text)
    assert (front.fields, text[front.end :], front.problem) == ({"author": "ada"}, "Body", None)


@pytest.mark.parametrize(
    ("line", "field"),
    [
        ("title: Fix: retry", {"title": "Fix: retry"}),
        ("author: @ada", {"author": "@ada"}),
        ("title: 'It's here'", {"title": "It's here"}),
        ("path: {project-root}/docs", {"path": "{project-root}/docs"}),
        ("author: *ada", {"author": "*ada"}),
    ],
)
def test_broken_frontmatter_keeps_every_field_and_names_its_line(line, field):
    front = read_frontmatter(f"---\nbranch: main\n{line}\ntags:\n  - a\n  - b\n---\nBody")
    assert front.fields == {"branch": "main", "tags": ["a", "b"], **field}
    assert front.problem[0] == 3


def test_frontmatter_that_is_never_closed_ends_at_the_text():
    text = "---\nauthor: ada\n\n# TL;DR\n"
    front = read_frontmatter(text)
    assert (front.fields, text[front.end :].strip(), front.problem[0]) == ({"author": "ada"}, "# TL;DR", 1)


@pytest.mark.parametrize(
    "text", ["---\n\nJust prose.\n\n---\n\nMore.", "---\n\n# Title\n\nText.", "Text\n---\na: b\n---\n"]
)
def test_horizontal_rules_are_no_frontmatter(text):
    assert read_frontmatter(text) == ({}, {}, 0, False, None)
