import pytest

from oxflow_brain.markdown import Document
from oxflow_brain.queries.attention import open_follow_ups
from oxflow_brain.reading.source import Source
from oxflow_brain.records.draft import Reader
from oxflow_brain.records.readers import read_recap


def recap(follow_ups, name="s"):
    return read_recap(Reader(Source(f"{name}.md", "", {}, Document(f"# Follow-ups\n{follow_ups}\n"))), name).record


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        (["- A\n  - a detail\n- [ ] B\n- [x] C"], ["A", "B"]),
        (["- A\n- B", "- [x] a\n- B"], ["B"]),
        (["None.", "- n/a", "_none_", ""], []),
        (["Ask the baker."], ["Ask the baker."]),
    ],
)
def test_a_follow_up_is_open_until_any_record_ticks_it(sections, expected):
    records = [recap(text) for text in sections]
    assert [text for text, _ in open_follow_ups(records)] == expected


def test_a_tick_closes_what_was_listed_before_it_and_not_what_is_listed_anew():
    sections = ["- Add `tests`.\n- Ask Bo", "- [x] add tests\n- [x] Ask Bo", "- [ ] Add tests"]
    records = [recap(text, f"2026-04-0{day}-s") for day, text in enumerate(sections, 1)]
    assert open_follow_ups(records[:2]) == []
    assert open_follow_ups(records[::-1]) == [("Add tests", records[2])]
