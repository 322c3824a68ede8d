"""Seeded property tests of the readers. Those of the built site are with the wiki's tests."""

import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oxflow_brain import load
from oxflow_brain.reading.frontmatter import read_frontmatter
from oxflow_brain.reading.yaml_text import parse_yaml
from support import write
from support.docs_repo import RECAP, everything_in
from support.fakes import TOKEN

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck)
)

PATHS = (
    *(
        RECAP,
        "status/reviews/42-x.md",
        "decisions/0001-x.md",
        "team/devs/ada.md",
        "research/x.md",
        "knowledge/index.md",
    ),
    *(
        "status/daily/x.md",
        "README.md",
        "planning-artifacts/epics.md",
        "docs/stories/1.1.story.md",
        "sprint-status.yaml",
    ),
)
KEYS = (
    "author title date started status story branch branches tags aliases pr_number session_id cost_usd supersedes name"
)
VALUES = (
    *("ada", "8.10", "2026-02-30", "03/04/2026", "2026-04-20T25:00", "[]", "{}", "[[a]]", "[a,{b:c}]", "{a: b}"),
    *("~", "true", "@", ",", ".", "/", "../..", "*a", '"\\0"'),
)
MARKDOWN = (
    *(
        "\n",
        "\n\n",
        " ",
        "# ",
        "## ",
        "- ",
        "> ",
        "|",
        "\n|-|-|\n",
        "---\n",
        "===\n",
        "**",
        "[",
        "]",
        "(",
        ")",
        "![",
        "[[",
        "]]",
    ),
    *(
        "<h1>",
        "</h1>",
        "<a href='x'>",
        "</a>",
        "<code>",
        "<!--",
        "-->",
        "<br>",
        "&#0;",
        "[^1]",
        ": ",
        "é",
        "数",
        "\t",
        "x.md",
        "../",
    ),
    *(
        "TL;DR",
        "Status",
        "Status: ",
        "Superseded by ",
        "ADR-1",
        "Story 1.1",
        "Epic 1",
        "Knowledge delta",
        "Files touched",
        "Date: ",
    ),
)


def texts(*more):
    return st.lists(st.sampled_from((*MARKDOWN, *more)), max_size=30).map("".join)


fields = st.dictionaries(st.sampled_from(KEYS.split()), st.sampled_from(VALUES) | texts(), max_size=5)
heads = fields.map(lambda values: "---\n" + "".join(f"{key}: {value}\n" for key, value in values.items()) + "---\n")


def load_as_every_kind(data):
    with tempfile.TemporaryDirectory() as folder:
        return load(write(Path(folder), dict.fromkeys(PATHS, data)))


@seeded
@given(
    st.binary() | st.builds(lambda head, body: (head + body).encode(), heads, texts("`", "```\n", "<private>", "\0"))
)
def test_no_bytes_crash_a_reader(data):
    brain = load_as_every_kind(data)
    for record in brain.records.values():
        assert record.id
        assert record.title
        json.dumps([record.meta, record.body.plain, record.body.items], allow_nan=False, ensure_ascii=False).encode()
        assert all(section.line >= record.body.line and section.text is not None for section in record.body.sections)
    assert all(finding.source in PATHS and finding.line >= 1 for finding in brain.findings)


@seeded
@given(
    heads,
    texts(),
    texts("`", "```\n"),
    texts(),
    st.sampled_from(["</private>", ""]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_a_planted_word_or_secret_is_in_no_record_link_or_finding(head, before, inside, after, closing, codec):
    text = f"{head}{before} {TOKEN} <private>walrus{inside}walrus{closing}{after}"
    seen = everything_in(load_as_every_kind(text.encode(codec)))
    assert "walrus" not in seen
    assert TOKEN not in seen


@seeded
@given(st.text("ab1 $/.,+@()=;'-:#", min_size=1))
def test_the_short_way_through_frontmatter_agrees_with_yaml(value):
    front = read_frontmatter(f"---\nkey: {value}\n---\n")
    if not front.problem and "#1" not in value:
        assert front.fields == parse_yaml(f"key: {value}")
