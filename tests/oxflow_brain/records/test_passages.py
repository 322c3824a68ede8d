import datetime as dt

from oxflow_brain import load
from oxflow_brain.records.passages import Sort, passages_of
from support import write
from support.site import Wiki


def passages(tmp_path, path, text):
    brain = load(write(tmp_path, {path: text}))
    return passages_of(next(record for record in brain.records.values() if record.source == path))


def test_each_decision_of_a_recap_stands_alone_with_what_is_nested_in_it(tmp_path):
    text = """
        ---
        author: ada
        ---
        # TL;DR
        Added the export.
        # Decisions
        We settled two things:
        - Round *half up*.
          - Banks do.
        - Keep `cents`.
        - None
        # Key steps
        - Wrote it.
    """
    found = passages(tmp_path, "status/sessions/2026-04-20-export-ada.md", text)
    assert [(each.sort, each.anchor, each.text.split()) for each in found] == [
        (Sort.SECTION, "tldr", ["Added", "the", "export."]),
        (Sort.SECTION, "decisions", ["We", "settled", "two", "things:"]),
        (Sort.CHOICE, "decisions", ["Round", "half", "up.", "Banks", "do."]),
        (Sort.CHOICE, "decisions", ["Keep", "cents."]),
        (Sort.SECTION, "decisions", ["None"]),
        (Sort.SECTION, "key-steps", ["Wrote", "it."]),
    ]
    assert {(each.date, each.authors) for each in found} == {(dt.date(2026, 4, 20), ("ada",))}


def test_a_concern_says_whether_it_is_ticked(tmp_path):
    found = passages(tmp_path, "status/reviews/pr-4.md", "# Concerns\n- [ ] Slow.\n\n- [x] Wrong.\n\n- Odd.\n")
    assert [(each.sort, each.text, each.done) for each in found] == [
        (Sort.CONCERN, "Slow.", False),
        (Sort.CONCERN, "Wrong.", True),
        (Sort.CONCERN, "Odd.", None),
    ]


def test_a_concern_may_be_that_there_are_no_decisions(tmp_path):
    found = passages(tmp_path, "status/reviews/pr-4.md", "# Concerns\n- No decisions cover the cache.\n- No issues.\n")
    assert [each.sort for each in found] == [Sort.CONCERN, Sort.SECTION]


def test_a_memory_entry_has_its_own_date_author_and_tags(tmp_path):
    text = "# Learnings\n## 2026-11-16 · Fonts\n> author: Noor · tags: pdf, ci\n\nThey fall back.\n### Fix\nShip them."
    [entry] = passages(tmp_path, "docs/memory/learnings.md", text)
    assert entry[1:-1] == (
        *(Sort.MEMORY, "2026-11-16--fonts", "Fonts", "They fall back.\nFix\nShip them."),
        *(dt.date(2026, 11, 16), ("noor",), ("pdf", "ci")),
    )


def test_a_decisions_outcome_stands_apart_from_its_consequences(tmp_path):
    text = "# Use ltree\n## Context\nTrees.\n## Decision Outcome\nUse [[ltree|it]].\n### Consequences\nFast."
    found = passages(tmp_path, "decisions/0001-ltree.md", text)
    assert [(each.sort, each.text) for each in found] == [
        (Sort.SECTION, "Trees."),
        (Sort.OUTCOME, "Use it."),
        (Sort.SECTION, "Fast."),
    ]


def test_every_passage_has_an_anchor_that_its_page_has(tmp_path):
    text = "# A\n\n## Use\n\n<h2>Use</h2>\n\n## Use\n\n## Build {#own}\n\n## :rocket: Launch\n\nSee *this*\n---\n"
    found = passages(tmp_path, "a.md", text)
    assert [each.anchor for each in found] == ["use", "use-2", "own", "rocket-launch", "see-this"]
    assert all(f'<h2 id="{each.anchor}">' in Wiki(tmp_path, {})["doc/a/"] for each in found)
