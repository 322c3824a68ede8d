"""Nine public repos, read in place with no configuration. Their epics and stories are tested with the plan."""

import json
from collections import Counter

import pytest

from oxflow_brain import Kind, Relation, load
from support import shared

# Each was read against the files. Most dead links lead to parts of a repo that the sample leaves out.
WARNINGS = {
    "HarshJudge": {},
    "adk-secure-sessions": {"dead-link": 5},
    "aiforge": {"dead-link": 27},
    "govuk-aws": {"dead-link": 2, "decision-gap": 1},
    "hyades": {"dead-link": 2},
    "log4brains": {},
    "madr": {},
    "vibepdf": {"dead-link": 1, "broken-plan": 1},
    "wllr": {"dead-link": 34, "broken-frontmatter": 1, "not-in-index": 1},
}


@pytest.fixture(scope="module", params=WARNINGS)
def brain(request):
    return load(shared(f"repos/{request.param}"))


def test_decisions_are_as_expected_and_none_is_invented(brain):
    expected = json.loads((brain.root / "EXPECTED.json").read_text()).get("decisions", {})
    if brain.root.name == "wllr":  # Its list leaves out the ten files that say `type: Decision`.
        files = (path for path in brain.root.glob(".knowledge/decisions/*.md") if path.stem != "index")
        expected = {f".knowledge/decisions/{path.name}": {"id": path.stem} for path in files}
        assert len(expected) == 10
    decisions = {record.source: record for record in brain.of_kind(Kind.DECISION)}
    assert decisions.keys() == expected.keys()
    for source, record in decisions.items():
        successors = [newer.id for newer in brain.sources(record, Relation.SUPERSEDES)]
        actual = {"id": record.id, "title": record.title, "status": record.status, "superseded_by": successors}
        settled = {name: value for name, value in expected[source].items() if value is not None}
        assert {name: actual[name] for name in settled} == settled


def test_the_warnings_are_the_true_ones(brain):
    assert Counter(f.code for f in brain.findings if f.severity != "info") == WARNINGS[brain.root.name]
