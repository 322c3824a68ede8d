import datetime as dt

import pytest

from oxflow_brain.records.statuses import read_status
from support.docs_repo import decision, found, pairs, read


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("decisions/0003-x.md", "decision/3"),
        ("docs/decisions/003-x.md", "decision/3"),
        ("docs/adr/ADR-000-x.md", "decision/0"),
        ("adr/adr-0003-x.md", "decision/3"),
        ("doc/ADR/3_x.MD", "decision/3"),
        ("docs/architecture/decisions/0003-email-template.md", "decision/3"),
        ("docs/architecture/ADR-003-x.md", "decision/3"),
        ("packages/web/docs/adr/20200925-x.md", "decision/20200925-x"),
        ("decisions/2020-09-25-x.md", "decision/2020-09-25-x"),
        ("docs/adr/ACME-ADR-0003-x.md", "decision/3"),
        ("decisions/DR_0003_x.md", "decision/3"),
        ("security/007-x.md", "doc/security/007-x"),
        ("decisions/use-ltree.md", "decision/use-ltree"),
        ("decisions/backend/0003-x.md", "decision/3"),
        ("decisions/0003-x/001-benchmark.md", "doc/decisions/0003-x/001-benchmark"),
        ("decisions/notes/0003-x.md", "doc/decisions/notes/0003-x"),
        (".knowledge/decisions/0003-x.md", "decision/3"),
        ("docs/memory/decisions.md", "knowledge/memory/decisions"),
        *((f"docs/adr/{name}.md", None) for name in ("0000-template", "adr-template", "000-index", "README", "index")),
        *((f"adr/{name}.md", None) for name in ("adr000-template", "ACME-ADR-0000-template", "DR_Template", "NNNN-x")),
    ],
)
def test_names_and_folders(tmp_path, path, key):
    assert list(read(tmp_path, {path: decision("7. Use ltree")}).records) == ([key] if key else [])


@pytest.mark.parametrize("path", ["docs/adr/process", "decisions/overview", "decisions/decision-log"])
def test_a_page_in_a_log_that_decides_nothing_is_a_doc(tmp_path, path):
    assert list(read(tmp_path, {f"{path}.md": "# How we write these"}).records) == [f"doc/{path}"]


def test_a_decision_filed_by_subject_is_known_by_its_heading(tmp_path):
    files = dict.fromkeys(("security/014-x.md", "adr/notes/014-x.md"), decision("ADR 014: Isolate"))
    assert list(read(tmp_path, files).records) == ["doc/adr/notes/014-x", "decision/14"]


def test_the_folder_can_be_set(tmp_path):
    brain = read(tmp_path, {"oxflow.toml": '[folders]\ndecisions = "./rfcs/"', "rfcs/0001-x.md": "# X"})
    assert list(brain.records) == ["decision/1"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        *(
            (f"# {h1}", "Use X")
            for h1 in ("Use `X`", "1. Use X", "ADR-0001: Use X", "ADR-0001 — Use X", "[ADR 1] Use X")
        ),
        *((f"# {number} Use X", "Use X") for number in ("0001 ·", "DR-1:", "1)", "Architecture Decision Record 1:")),
        ("## ADR-0001: Use X", "Use X"),
        ("# 3 ways to cache", "3 ways to cache"),
        ("## Context", "Drop kafka"),
        ("# Status\n\nAccepted", "Drop kafka"),
        ("---\n# a comment\nstatus: accepted\n---\nText", "Drop kafka"),
    ],
)
def test_titles(tmp_path, text, title):
    assert read(tmp_path, {"decisions/0001-drop-kafka.md": text}).records["decision/1"].title == title


@pytest.mark.parametrize(
    "text",
    [
        "---\nStatus: Rejected\ndate: 2026-04-20\n---\n# X",
        "# X\n\n- Status: Rejected <!-- optional -->\n- Date: 2026-04-20",
        "# X\n\n**Status:** Rejected | **Date:** April 20, 2026",
        "# X\n\n> **Status**: Rejected\n> **Date**: 2026-04-20",
        "# X\n\nDate: 2026-04-20\n\n## Status\n\nRejected\n\n## Context\n\nStatus: accepted is what the API says.",
        "# X\n\nDate: 2026-04-20\n\n**Status**\n\nRejected",
        "# X\n\nDate: 2026-04-20\n\n## Status\n\n~~Accepted~~ Rejected",
        "# X\n\nDate: 2026-04-20\n\n## Status\n\nAmends ADR-1\n\nRejected",
        "# X\n\n| Status | Date |\n|---|---|\n| Proposed | 2026-01-05 |\n| Rejected | 2026-04-20 |",
        "# X\n\n## Status: Rejected\n\n## Date\n\n2026-04-20",
        "| Status | Date | Author(s) |\n|---|---|---|\n| Rejected | 2026-04-20 | @ada |",
        "# X\n\n| | |\n|---|---|\n| **Status** | Rejected |\n| Date | 2026-04-20 |",
    ],
)
def test_every_place_for_a_status(tmp_path, text):
    record = read(tmp_path, {"decisions/0001-x.md": text}).records["decision/1"]
    assert (record.status, record.status_text, record.date) == ("rejected", "Rejected", dt.date(2026, 4, 20))


@pytest.mark.parametrize(
    "text",
    ["# X\n\n```\nStatus: accepted\n```", "# X\n\n`Status: accepted`", "# X\n\n## Options\n\n* Status: accepted"],
)
def test_a_status_in_an_example_is_none(tmp_path, text):
    brain = read(tmp_path, {"decisions/0001-x.md": text})
    assert (brain.records["decision/1"].status, brain.findings) == ("unknown", ())


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Pending", "proposed"),
        ("✅ Approved (2026-04-20) after review", "accepted"),
        ("Superceded by 4", "superseded"),
        ("Accepted; superseded by ADR-4 in May", "superseded"),
        ("Proposed → Accepted", "accepted"),
        ("Partly superseded", "accepted"),
        ("Superseded in part by ADR-4", "accepted"),
        ("Accepted (supersedes ADR-1, which was rejected)", "accepted"),
        ("Accepted. The old API is deprecated.", "accepted"),
        ("Accepted (deprecated flags are gone)", "accepted"),
        ("Accepted; points 2 and 4 superseded by ADR-4", "accepted"),
        ("Not implemented", "proposed"),
        ("Aceptada", "accepted"),
        ("Not accepted", "rejected"),
        ("Obsolete", "deprecated"),
        ("{proposed | accepted | deprecated}", None),
    ],
)
def test_status_wording(text, status):
    assert read_status(text) == status


def test_a_status_section_that_grew_ends_with_the_current_one(tmp_path):
    text = "# X\n\n## Status\n\n- 2026-01-05 Proposed\n- 2026-02-01 Accepted"
    assert read(tmp_path, {"decisions/0001-x.md": text}).records["decision/1"].status == "accepted"


@pytest.mark.parametrize(
    "text",
    [
        "## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded\n\n## Date\n\n2026-04-20",
        "**Decision Status:** Accepted\n**Decision Date:** 2026-04-20",
        "- **Estado:** Aceptada\n- **Fecha:** 2026-04-20",
    ],
)
def test_boxes_and_other_labels(tmp_path, text):
    record = read(tmp_path, {"decisions/0001-x.md": f"# X\n\n{text}"}).records["decision/1"]
    assert (record.status, record.date) == ("accepted", dt.date(2026, 4, 20))


def test_an_unknown_status_is_a_finding(tmp_path):
    brain = read(tmp_path, {"decisions/0001-x.md": decision(status="marinating")})
    assert found(brain) == [("unknown-status", "decisions/0001-x.md", 2)]


def log(tmp_path, old="Accepted", new="Accepted"):
    def text(status):
        return status if status.startswith("---") else f"# X\n\n## Status\n\n{status}\n"

    files = {"0001-old": text(old), "0002-new": text(new), "0003-other": text("Accepted")}
    return read(tmp_path, {f"docs/adr/{name}.md": content for name, content in files.items()})


@pytest.mark.parametrize(
    "sides",
    [
        {"old": "Superseded by ADR-0002 (see ADR-0003 for why)"},
        {"old": "Superceded by [2. New](0002-new.md)"},
        {"old": "Superseded by [New ways](./0002-new.md), after [#3](https://example.com/discussions/3)"},
        {"old": "Superseded on 2026-04-20 by 0002"},
        {"old": "Superseded by 0002-new"},
        {"old": "Superseded by `0002-new.md`"},
        {"old": "Superseded by [ADR 2](https://example.com/o/r/blob/main/docs/adr/0002-new.md)"},
        {"old": "Accepted\n\nSuperseded by ADR-2"},
        {"old": "---\nstatus: superseded by [ADR-0002](0002-new.md)\n---\n# X"},
        {"old": "---\nstatus: accepted\nsuperseded-by: 002\n---\n# X"},
        {"new": "Accepted\n\nSupersedes [1. Old](0001-old.md)"},
        {"new": "Accepted (supersedes ADR-001)"},
        {"new": "Accepted\n\n## Context\n\nThis ADR supersedes ADR-001, but not ADR-003."},
        {"new": "---\nstatus: accepted\nsupersedes: [ADR-001]\n---\n# X"},
    ],
)
def test_either_record_can_say_that_one_supersedes_the_other(tmp_path, sides):
    brain = log(tmp_path, **sides)
    assert pairs(brain, "supersedes") == {("decision/2", "decision/1")}
    assert [record.status for record in brain.of_kind("decision")] == ["superseded", "accepted", "accepted"]


@pytest.mark.parametrize(
    "status", ["Superseded by ADR-2 and ADR-3", "Superseded by 2, 3", "Superseded by:\n\n- ADR-2\n- ADR-3"]
)
def test_two_successors(tmp_path, status):
    assert pairs(log(tmp_path, old=status), "supersedes") == {
        ("decision/2", "decision/1"),
        ("decision/3", "decision/1"),
    }


@pytest.mark.parametrize(
    "sides",
    [
        {"old": "Accepted\n\nAmended by [2. New](0002-new.md)"},
        {"old": "Partly superseded by ADR-002"},
        {"old": "Accepted\n\n## Context\n\nThese ranges have been superseded by ADR-002."},
        {"old": "Accepted\n\n```\nSuperseded by ADR-002\n```"},
        {"old": "Accepted\n\nSuperseded in part by ADR-002"},
        {"old": "Accepted (§3 superseded by ADR-002)"},
        {"new": "Accepted\n\nSupersedes the retry policy of ADR-001."},
        {"new": "Accepted\n\nSupersedes ADR-001 (the cache only)"},
        {"new": "Accepted\n\nSupersedes ADR-001's cache rule"},
        {"new": "Accepted\n\nRefines ADR-001"},
        {"new": "Accepted\n\nThis ADR in part supersedes [0001](0001-old.md)."},
        {"new": "Accepted\n\nThis ADR supersedes the storage portion of ADR-001."},
        {"new": "Accepted\n\nSupersedes: none. Related: ADR-001"},
    ],
)
def test_amending_retires_nothing(tmp_path, sides):
    brain = log(tmp_path, **sides)
    assert (pairs(brain, "supersedes"), brain.records["decision/1"].status) == (set(), "accepted")


@pytest.mark.parametrize("successor", ["the adoption of ADR-002", "ADR-002's design", "ADR-002 §3"])
def test_one_part_of_a_successor_can_replace_a_whole_record(tmp_path, successor):
    assert pairs(log(tmp_path, old=f"Superseded by {successor}"), "supersedes") == {("decision/2", "decision/1")}


def test_a_discussion_number_is_no_successor(tmp_path):
    assert not pairs(log(tmp_path, old="Superseded by [#2](https://example.com/discussions/2)"), "supersedes")


def test_a_proposal_does_not_retire_what_it_would_replace(tmp_path):
    assert log(tmp_path, new="Proposed\n\nSupersedes ADR-001").records["decision/1"].status == "accepted"
