import pytest

from oxflow_brain.markdown import Document, Item, shorten
from oxflow_brain.markdown.sentences import sentence_around

TEXT = """\
Títle
=====

Intro with <project>, `code` &amp; <b>bold</b>.<!-- a hint -->

## 2. Follow-ups:

- [x] Done `here`
  - nested

- [ ] Open

```
# no heading
```

### Detail

| a | b |
|---|---|
| 1 | 2 |

<h2>Raw</h2>

## Last
End.
"""


def test_sections_know_their_lines_in_the_file():
    outline = [(s.level, s.title, s.line) for s in Document(TEXT, line=5).sections]
    assert outline == [(1, "Títle", 5), (2, "2. Follow-ups:", 10), (3, "Detail", 21), (2, "Last", 29)]


def test_a_section_is_found_by_its_letters_and_holds_its_subsections():
    section = Document(TEXT).section("absent", "FOLLOW UPS")
    assert section.text.startswith("- [x] Done")
    assert section.text.endswith("<h2>Raw</h2>")
    assert section.items == [Item("Done here", True, 1), Item("nested", None, 2), Item("Open", False, 1)]
    assert [(b.kind, b.line) for b in section.body.blocks if b.kind in ("code", "head", "row")] == [
        ("code", 13),
        ("head", 19),
        ("row", 21),
    ]


def test_plain_text_keeps_placeholders_and_drops_markup():
    assert Document(TEXT).summary == "Intro with <project>, code & bold."
    assert "# no heading" in Document(TEXT).plain


@pytest.mark.parametrize("title", ["# Title\n", "\n# Title #\n", "Title\n===\n", "> note\n\n# Title\n"])
def test_dropping_a_title_moves_no_line(title):
    document = Document(f"{title}\n## Next\n\nText.\n")
    rest = document.without(document.opening)
    assert [(s.title, s.line) for s in rest.sections] == [("Next", document.section("Next").line)]
    assert rest.blocks == Document(rest.text).blocks


def test_a_summary_skips_badges_and_finishes_a_lead_in():
    text = "[![CI](ci.svg)](https://ci.example)\n\nWe chose it, because\n\n- it is fast.\n- we know it\n"
    assert Document(text).summary == "We chose it, because it is fast; we know it"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("理由如下：\n\n- 速度快。\n- 成本低；\n- 易维护。", "理由如下： 速度快; 成本低; 易维护"),
        ("The ranges:\n\n| a |\n|---|\n| 1 |\n\n- Test does not change.\n", "The ranges: …"),
        ("Run this:\n\n```\nmake\n```\n\nNever as root.\n", "Run this: …"),
        ("We ask:\n\n- Is it fast?\n- It works ✅\n- ...\n", "We ask: Is it fast? It works ✅"),
        (f"Two:\n\n- {'word ' * 53}end.\n- unbreakable words", f"Two: {'word ' * 53}end…"),
    ],
)
def test_a_summary_has_one_mark_between_items_and_none_before_its_cut(text, summary):
    assert Document(text).summary == summary


def test_a_line_is_sought_outside_code_and_as_a_whole_id():
    assert Document("`Story 8.1`\n\nStory 8.10\n\n**Story** 8.1.\n", line=3).line_of("Story 8.1") == 7


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("One\n two.", "One two."),
        ("A first sentence. And then much more", "A first sentence."),
        ("word " * 9, "word word word word…"),
    ],
)
def test_shortening_ends_at_a_sentence_or_a_word(text, short):
    assert shorten(text, 24) == short


def test_the_citing_sentence_is_not_cut_at_the_dot_of_an_id():
    text = "First one. We closed Story 8.2 in v1.4 today! Last one."
    assert sentence_around(text, 21, 30) == "We closed Story 8.2 in v1.4 today!"
