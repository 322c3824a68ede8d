"""Decision logs of every shape: several in one repo, prefixed ids, proposals, and logs that are one file."""

import datetime as dt

import pytest

from oxflow_brain import Kind
from oxflow_brain.settings import load_settings
from oxflow_brain.writing import decisions
from oxflow_brain.writing.records import new_decision
from support import write
from support.docs_repo import decision, found, page, pairs, read
from support.site import Wiki

TWO_LOGS = {
    "apps/demo/docs/adr/0001-hosting.md": "# One box",
    "apps/demo/docs/adr/0002-cache.md": "# Cache\n\nBuilds on ADR-0001.",
    "docs/adr/0001-releases.md": decision("Release monthly"),
    "CONTEXT.md": "We follow ADR-0001.",
    "apps/demo/README.md": "We follow ADR-0001.",
    "apps/other/README.md": "We follow ADR-0001.",
}


def log(brain):
    return {d.id: (d.label, d.title, d.status) for d in brain.of_kind(Kind.DECISION)}


def test_each_log_keeps_its_numbers_and_a_reference_means_the_nearest(tmp_path):
    brain = read(tmp_path, TWO_LOGS)
    assert [d.label for d in brain.of_kind(Kind.DECISION)] == ["ADR-001", "ADR-001 (demo)", "ADR-002 (demo)"]
    assert pairs(brain, "mentions") == {
        ("doc/CONTEXT", "decision/1"),
        ("doc/apps/other/README", "decision/1"),
        ("doc/apps/demo/README", "decision/demo-1"),
        ("decision/demo-2", "decision/demo-1"),
    }
    assert found(brain) == []


@pytest.mark.parametrize(
    ("paths", "ids"),
    [
        (["adr/api/0001-a", "adr/api/0002-b", "adr/ui/0001-c"], ["1", "2", "ui-1"]),
        (["adr/api/0001-a", "adr/ui/0002-b", "web/adr/0003-c"], ["1", "2", "3"]),
        (["adr/ADR-001-a", "adr/ADR-SEC-001-b", "adr/ARCH-007-c"], ["1", "adr-sec-1", "arch-7"]),
        (["adr/0001-a/README", "adr/use-python-3", "adr/ADR-2026-03-02-x"], ["1", "use-python-3", "ADR-2026-03-02-x"]),
        (["adr/0001-a", "rfcs/0001-b", "keps/sig-node/1234-c/README"], ["1", "rfc-1", "kep-1234"]),
    ],
)
def test_ids(tmp_path, paths, ids):
    brain = read(tmp_path, {f"{path}.md": decision() for path in paths})
    assert {d.source: d.id for d in brain.of_kind(Kind.DECISION)} == {
        f"{p}.md": i for p, i in zip(paths, ids, strict=True)
    }
    assert found(brain, "duplicate-id") == []


def test_new_decisions_and_clashes_go_by_one_log(tmp_path):
    settings = load_settings(write(tmp_path, TWO_LOGS))
    new = new_decision(
        settings, "Ship weekly", author=None, day=dt.date(2026, 4, 20), state="accepted", supersedes=["1"]
    )
    assert new == tmp_path / "docs/adr/0002-ship-weekly.md"
    assert "superseded" in (tmp_path / "docs/adr/0001-releases.md").read_text()
    theirs = [*(tmp_path / path for path in TWO_LOGS if "adr" in path), tmp_path / "docs/adr/0002-theirs.md"]
    assert decisions.rivals(settings, new, theirs) == theirs[-1:]
    assert decisions.next_number(settings, new, theirs) == 3


def test_a_prefixed_id_is_a_label_and_a_reference(tmp_path):
    files = {
        "adrs/billing/ACME-ADR-BL-0001-a.md": "# ACME-ADR-BL-0001: By year\n\nStatus: Approved",
        "adrs/billing/ACME-ADR-BL-0002-b.md": "# Refunds\n\nStatus: TBD\n\nSee ACME-ADR-BL-0001.",
    }
    brain = read(tmp_path, files)
    assert log(brain) == {
        "1": ("ACME-ADR-BL-0001", "By year", "accepted"),
        "2": ("ACME-ADR-BL-0002", "Refunds", "unknown"),
    }
    assert pairs(brain, "mentions") == {("decision/2", "decision/1")}
    assert [d.id for d in brain.decisions_in_force()] == ["1"]


def test_numbered_proposals_with_a_status_are_decisions(tmp_path):
    files = {
        "geps/0001-pots.md": page("# GEP-0001: Pots", status="implemented"),
        "geps/0012-beds.md": page("# GEP-0012: Beds", status="implementable", replaces="[GEP-0001]"),
        "geps/0013-idea.md": "# An idea",
        "steps/01-install.md": page("As in GEP 12.", status="draft"),
    }
    brain = read(tmp_path, files)
    assert log(brain) == {"1": ("GEP-0001", "Pots", "superseded"), "12": ("GEP-0012", "Beds", "accepted")}
    assert ("doc/steps/01-install", "decision/12") in pairs(brain, "mentions")
    assert found(brain) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Log\n\n## How to add one\n\n- **Decision**: say it.\n\n## One shop\n\n- **Decision**: serve one.\n",
            {"one-shop": (None, "One shop", "unknown")},
        ),
        (
            "## ADR-001: A\n\n### Status\n\nAccepted\n\n## ADR-002 — B\n\n**Status:** Accepted\n\nSupersedes ADR-001.",
            {"1": ("ADR-001", "A", "superseded"), "2": ("ADR-002", "B", "accepted")},
        ),
        ("## 2026\n\n### 2026-03-02 · Cards only\n\nNo till.", {"cards-only": (None, "Cards only", "unknown")}),
        ("| ID | Decision | Status |\n|-|-|-|\n| D-1 | No cash | Rejected |", {"1": ("D-1", "No cash", "rejected")}),
        ("| ID | Decision |\n|-|-|\n| 1 | [No cash](adr/0001-x.md) |", {}),
        ("## 1. Overview\n\nText.\n\n## 2. Tabs\n\nShorter.", {"2": ("ADR-002", "Tabs", "unknown")}),
        ("- 2026-01-02: Use tabs. They are shorter.", {"use-tabs": (None, "Use tabs", "unknown")}),
        ("# Decisions\n\n## Who decides\n\nThe team.", {}),
    ],
)
def test_a_log_that_is_one_file(tmp_path, text, expected):
    assert log(read(tmp_path, {"docs/DECISIONS.md": text})) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(f"> Status {mark} Rejected\n> Date {mark} 2026-04-20" for mark in ("·", "—", "-", "=", "|", "→", "::")),
        "Date · 2026-04-20 · Status · Rejected",
        "Date: 2026-04-20, Status ... Rejected",
        "Date: 2026-04-20\n\n![](https://img.shields.io/badge/status-rejected-red)",
        "**Status** Rejected\n**Date** 2026-04-20",
        "Date: 2026-04-20\n\nStatus\n: Rejected",
        "Date: 2026-04-20\n\n## Status — Rejected",
    ],
)
def test_a_status_after_any_separator(tmp_path, text):
    record = read(tmp_path, {"adr/0001-x.md": f"# X\n\n{text}"}).records["decision/1"]
    assert (record.status, record.date) == ("rejected", dt.date(2026, 4, 20))


@pytest.mark.parametrize(
    "text",
    [
        "## Status\n\nAccepted\n\nAmended by ADR-2, so the old wording is\nsuperseded for images only.",
        "## Status\n\nAccepted\n\nThe flags that we had before were\ndeprecated in May.",
        "## Status\n\nAccepted\n\n- [ ] Deprecated API removed\n- [x] Rejected inputs are logged",
        "- [ ] Status: rejected\n\nStatus: accepted",
        "Status: Superseded by ADR-2 for images only",
    ],
)
def test_wrapped_prose_and_task_boxes_are_no_status(tmp_path, text):
    brain = read(tmp_path, {"adr/0001-x.md": f"# X\n\n{text}", "adr/0002-y.md": decision()})
    assert brain.records["decision/1"].status == "accepted"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "- Supersedes ADR-0001 decision 2; its other decisions stand."),
        ("", "This supersedes the footnote in ADR-0001."),
        ("", "Supersedes point 2 of [the old one](0001-x.md)."),
        ("", "Supersedes ADR-0001\nfor mobile clients."),
        ("", "Amends ADR-0001."),
        ("Decision 2 is superseded by ADR-0002.", ""),
    ],
)
def test_replacing_one_point_leaves_the_record_in_force_and_its_page_says_so(tmp_path, old, new):
    wiki = Wiki(
        tmp_path, {"adr/0001-x.md": decision(text=f"Yes.\n\n{old}"), "adr/0002-y.md": decision(text=f"No.\n\n{new}")}
    )
    assert len(wiki.renderer.site.brain.decisions_in_force()) == 2
    assert "decision/002/" in wiki["decision/001/"].partition("Changed in part")[2].partition("</p>")[0]


def test_a_downloads_copy_loses_and_is_no_decision(tmp_path):
    brain = read(tmp_path, {"adr/0002-x (1).md": decision("Stale"), "adr/0002-x.md": decision("New")})
    assert log(brain) == {"2": ("ADR-002", "New", "accepted")}


def test_the_decisions_in_a_hosts_own_page_get_pages_of_ours(tmp_path):
    files = {"docs/decisions.md": "## ADR-001: Tabs\n\nShorter."}
    assert "Shorter." in Wiki(tmp_path, files, ordinary={"docs/decisions.md": "log/"})["decision/001/"]


def test_a_proposal_with_no_status_is_a_document_unless_it_says_otherwise(tmp_path):
    files = {"rfcs/0001-a.md": "# A\n\n- Start Date: 2014-03-11", "rfcs/0002-b.md": "---\nkind: decision\n---\n# B"}
    assert [record.title for record in read(tmp_path, files).of_kind(Kind.DECISION)] == ["B"]
