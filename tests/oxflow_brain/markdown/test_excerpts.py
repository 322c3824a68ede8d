import pytest
from hypothesis import given
from hypothesis import strategies as st

from oxflow_brain.markdown.document import flatten
from oxflow_brain.support.text import cut, share_out


@pytest.mark.parametrize(
    ("sizes", "budget", "shares"),
    [
        ([10, 20], 100, [10, 20]),
        ([500, 10, 900], 110, [50, 10, 50]),
        ([500, 500, 500, 5], 50, [22, 23, 0, 5]),
        ([500], 19, [0]),
        ([], 10, []),
    ],
)
def test_short_texts_stay_whole_and_the_last_go_first(sizes, budget, shares):
    assert share_out(sizes, budget, least=20) == shares


@given(st.lists(st.integers(0, 999)), st.integers(0, 5000))
def test_shares_fit_and_none_is_too_small_to_use(sizes, budget):
    shares = share_out(sizes, budget, least=20)
    assert sum(shares) <= budget
    assert all(share == 0 or min(size, 20) <= share <= size for size, share in zip(sizes, shares, strict=True))


@pytest.mark.parametrize(
    ("text", "size", "kept"),
    [("short", 5, "short"), ("a long line", 7, "a long…"), ("first line\nsecond", 13, "first line…"), ("ab", 0, "")],
)
def test_a_cut_is_marked_and_prefers_a_line_end(text, size, kept):
    assert cut(text, size, "…") == kept


def test_headings_flatten_but_code_does_not():
    assert flatten("# One\nTwo\n---\n```\n# code\n```") == "**One**\n**Two**\n```\n# code\n```"
