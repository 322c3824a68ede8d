"""Less usual ways to write a status, a log or a plan: each is read right, or gets a finding."""

import pytest

from oxflow_brain import Kind
from support.docs_repo import found, pairs, read, recap


def statuses(brain):
    return {decision.id: decision.status for decision in brain.of_kind(Kind.DECISION)}


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("# X\n\nStatus: No longer active", "deprecated"),
        ("# X\n\nStatus: no longer in force, superseded by a rewrite", "superseded"),
        ("# X\n\nStatus: Not superseded; accepted", "accepted"),
        ("# X\n\nStatus: Won’t do", "rejected"),
        ("# X\n\n`Status` Rejected", "rejected"),
        ("# X\n\n> [!info] Status\n> Proposed", "proposed"),
        ('# X\n\n!!! note "Status"\n    Proposed', "proposed"),
        ("# X\n\n![status](https://example.com/badge/status-rejected-red)", "rejected"),
        ("# X\n\n<table><tr>\n<th>Status</th>\n<td>Rejected</td></tr></table>", "rejected"),
        ("# X\n\n**Rejected** on 2026-01-02", "rejected"),
        ("# [REJECTED] X", "rejected"),
        ("# X (deprecated)", "deprecated"),
        ("# X (open source)\n\n**Rejected** options are listed below.", "unknown"),
    ],
)
def test_a_status_in_other_words_or_markup(tmp_path, head, status):
    assert statuses(read(tmp_path, {"adr/0001-x.md": f"{head}\n\n## Decision\n\nWe do."})) == {"1": status}


@pytest.mark.parametrize("wording", ["Not active", "never implemented", "not final", "almost done"])
def test_a_denied_status_is_not_in_force(tmp_path, wording):
    brain = read(tmp_path, {"adr/0001-x.md": f"# X\n\nStatus: {wording}"})
    assert not brain.decisions_in_force()
    assert [finding.code for finding in brain.findings] == ["unknown-status"]


def test_a_folder_gives_a_status_where_the_file_does_not(tmp_path):
    files = {"adr/rejected/0001-x.md": "# X", "adr/proposed/0002-y.md": "# Y\n\nStatus: accepted"}
    assert statuses(read(tmp_path, files)) == {"1": "rejected", "2": "accepted"}


def test_an_entry_that_is_struck_out_is_not_in_force(tmp_path):
    log = "# Decisions\n\n## D1: Tabs\n\nWe do.\n\n## ~~D2: Spaces~~\n\nWe did."
    assert [decision.title for decision in read(tmp_path, {"decisions.md": log}).decisions_in_force()] == ["Tabs"]


def test_the_readme_of_a_log_holds_its_decisions_only_if_no_other_file_does(tmp_path):
    readme = {"adr/README.md": "# Decisions\n\n## ADR-001: X\n\nWe do.\n\n## ADR-002: Y\n\nStatus: Rejected"}
    assert statuses(read(tmp_path, readme)) == {"1": "unknown", "2": "rejected"}
    assert statuses(read(tmp_path, {"adr/0001-x.md": "# X\n\nStatus: Accepted"})) == {"1": "accepted"}


def test_a_named_epic_is_linked_and_other_capitals_are_no_fault(tmp_path):
    files = {
        "epics.md": "## Epic PAY: Payments\n\n### Story PAY.1: Card",
        "guide.md": "See Epic PAY. It is no Epic FAIL.",
        "status/sessions/2026-04-20-x-ada.md": recap("Tidied the Epic API."),
    }
    brain = read(tmp_path, files)
    assert pairs(brain, "mentions") == {("doc/guide", "epic/pay")}
    assert found(brain, "dead-reference") == []


@pytest.mark.parametrize(
    ("options", "ids"), [("{}", ["out", "wip/ready"]), ("{draft: true}", ["new", "out", "wip/ready", "wip/x"])]
)
def test_a_draft_that_the_blog_hides_is_no_record(tmp_path, options, ids):
    posts = {"out": "", "new": "draft: true", "wip/x": "", "wip/ready": "draft: false"}
    files = {
        f"docs/blog/posts/{name}.md": f"---\ndate: 2026-01-02\n{field}\n---\n# Post" for name, field in posts.items()
    }
    files |= {"mkdocs.yml": f"site_name: A\nplugins: [blog: {options}]", "docs/blog/posts/wip/.meta.yml": "draft: true"}
    assert sorted(key.removeprefix("doc/docs/blog/posts/") for key in read(tmp_path, files).records) == ids
