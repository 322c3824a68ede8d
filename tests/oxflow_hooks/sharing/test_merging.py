import pytest

from oxflow_hooks.sharing.merging import merge, revise

HEAD = "# Learnings\n"
ADA = "\n## Cache\n\n> agent: claude\n\n### Why\n\n```\nada\n```\n"
BO = "\n## Locks\n\n> agent: claude\n\n### Why\n\n```\nbo\n```\n"
CY = "\n## Retries\n\nThree.\n"

MERGES = {
    "two entries stay whole": (HEAD, HEAD + ADA, HEAD + BO, HEAD + ADA + BO),
    "both made the file": ("", HEAD + ADA, HEAD + BO, HEAD + ADA + BO),
    "a change that arrived already": (HEAD, HEAD + ADA + BO, HEAD + BO, HEAD + ADA + BO),
    "a change that half arrived": (HEAD, HEAD + ADA + BO, HEAD + BO + CY, HEAD + ADA + BO + CY),
    "a removal": (HEAD + ADA, HEAD, HEAD + ADA + BO, HEAD + BO),
    "a removed section that the other changed": (HEAD + CY, HEAD, HEAD + CY + "Four.\n", HEAD + CY + "Four.\n"),
    "one day in a log": ("", "## Monday\n\n- a\n", "## Monday\n\n- b\n", "## Monday\n\n- a\n\n- b\n"),
    "lines of one list": ("- a\n- b\n", "- a\n- b\n- c\n", "- b\n- d\n", "- b\n- c\n- d\n"),
    "one line rewritten twice": ("# T\n\nold\n", "# T\n\none\n", "# T\n\ntwo\n", "# T\n\none\ntwo\n"),
    "a heading inside code": ("a\n", "a\n\n```\n# x\n```\n", "b\n", "b\n\n```\n# x\n```\n"),
    "fields": (
        "---\na: 0\nb: 0\nc: 0\n---\n\nx\n",
        "---\na: 1\nb: 1\nc: 0\n---\n\nx\n",
        "---\na: 0\nb: 2\ntags:\n- t\n---\n\nx\n",
        "---\na: 1\nb: 1\ntags:\n- t\n---\n\nx\n",
    ),
}


@pytest.mark.parametrize(("base", "first", "second", "merged"), MERGES.values(), ids=MERGES)
def test_merge_keeps_both_sides_and_repeats_nothing(base, first, second, merged):
    assert merge(base, first, second) == merged
    assert merge(base, merged, second) == merged


def test_the_later_writer_can_win_a_field():
    base, first, second = (f"---\ntimestamp: {n}\n---\n\nx\n" for n in range(3))
    assert merge(base, first, second, later_wins=True) == second


def test_revising_keeps_notes_and_deletions_and_takes_the_new_text():
    previous = "# TL;DR\n\nOld.\n\n# Key steps\n\n- one\n\n# Follow-ups\n\n- secret plan\n- docs\n"
    edited = "# TL;DR\n\nOld.\n\nMy note.\n\n# Follow-ups\n\n- docs\n\n# Mine\n\nText.\n"
    generated = "# TL;DR\n\nNew.\n\n# Key steps\n\n- two\n\n# Follow-ups\n\n- secret plan\n- docs\n- tests\n"
    expected = "# TL;DR\n\nNew.\n\nMy note.\n\n# Follow-ups\n\n- docs\n- tests\n\n# Mine\n\nText.\n"
    assert revise(previous, edited, generated) == expected


@pytest.mark.parametrize(
    ("heading", "previous", "edited", "generated", "expected"),
    [
        ("TL;DR", "Old.", "Rewritten.", "New.", "Rewritten."),
        ("TL;DR", "Old.", "Old. And more.", "New.", "New. And more."),
        ("Files touched", "a.py, b.py", "b.py, mine.py", "a.py, b.py, c.py", "b.py, mine.py, c.py"),
        ("Decisions", "none", "- Mine.", "- New.", "- Mine.\n- New."),
    ],
)
def test_a_line_that_was_changed_by_hand_does_not_come_back(heading, previous, edited, generated, expected):
    previous, edited, generated, expected = (f"# {heading}\n\n{x}\n" for x in (previous, edited, generated, expected))
    assert revise(previous, edited, generated) == expected
