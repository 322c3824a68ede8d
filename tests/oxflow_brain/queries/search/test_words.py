import pytest
from hypothesis import given
from hypothesis import strategies as st

from oxflow_brain.queries.search.query import parse, tidy
from oxflow_brain.queries.search.words import _typed_as, _words, query_terms
from support.findable import text_terms


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The end. Next", "the end next"),
        ("src/a_b.py", "src a b py"),
        ("Story 8.10. ADR-003, 000", "story 8.10 adr 3 0"),
        ("parseHTTPReply", "parsehttpreply parse http reply httpreply"),
        ("ADRs", "adrs"),
        ("Ångström—ﬁne", "angstrom fine"),
        ("用Redis缓存池", "用 redis 缓存 存池 池"),
        ("a" * 100, "a" * 64),
    ],
)
def test_text_is_cut_into_terms(text, terms):
    assert text_terms(text) == terms.split()


@given(st.text())
def test_a_text_holds_every_term_of_itself_as_a_query(text):
    assert {word.term for word in parse(tidy(text), []).words} <= set(text_terms(text))
    assert query_terms(text) == [term for word in _words(text) for term in _typed_as(word)]  # The rules, in full.
    assert set(query_terms(text)) <= set(text_terms(text))
