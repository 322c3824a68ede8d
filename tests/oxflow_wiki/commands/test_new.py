"""`oxflow-wiki new`."""

import datetime as dt
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from oxflow_brain import Kind, Relation, Status, load
from support import commit, git, run, shared, write

TODAY = dt.date.today()


def new(root, *args):
    return Path(run("oxflow-wiki", "new", *args, "--root", root).stdout.strip()).relative_to(root).as_posix()


def test_each_kind_becomes_a_well_formed_record(tmp_path):
    commit(tmp_path)
    made = [["adr", "Fix: retry #1"], ["research", "Новый кэш"], ["daily"], ["dev"], ["review", "#42 Export"]]
    assert [new(tmp_path, *args) for args in made] == [
        "decisions/0001-fix-retry-1.md",
        f"research/{TODAY}-новый-кэш.md",
        f"status/daily/{TODAY}.md",
        "team/devs/ada.md",
        "status/reviews/42-export.md",
    ]
    brain = load(tmp_path)
    decision = brain.records["decision/1"]
    assert (decision.title, decision.status, decision.authors) == ("Fix: retry #1", Status.PROPOSED, ("ada",))
    assert {record.summary for record in brain.records.values()} == {""}
    assert [finding.message for finding in brain.findings if finding.severity != "info"] == []


def test_a_title_may_be_a_dailys_date_and_a_review_may_come_before_its_pull_request(tmp_path):
    assert new(tmp_path, "daily", "2026-04-20") == "status/daily/2026-04-20.md"
    assert new(tmp_path, "review", "Export") == "status/reviews/export.md"
    assert load(tmp_path).records["review/export"].title == "Export"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["docs/adr/ADR-000-a.md", "docs/adr/ADR-009-b.md"], "docs/adr/ADR-010-next.md"),
        (["decisions/README.md", "doc/adr/007-a.md", "doc/adr/999-template.md"], "doc/adr/008-next.md"),
        (["docs/adr/20200925-a.md", "packages/x/adr/20200926-b.md"], f"docs/adr/{TODAY:%Y%m%d}-next.md"),
        (["decisions/0000-template.md"], "decisions/0001-next.md"),
        (["decisions/0001-a.md", "decisions/0005-ignored.md"], "decisions/0006-next.md"),
    ],
)
def test_a_decision_follows_the_logs_folder_and_names(tmp_path, files, expected):
    write(tmp_path, {".gitignore": "*ignored*", **dict.fromkeys(files, "---\nprivate: true\n---\n# Old\n")})
    assert new(tmp_path, "adr", "Next") == expected
    assert "private" not in (tmp_path / expected).read_text()


def test_a_number_on_an_unmerged_branch_or_in_another_process_is_taken(tmp_path):
    git(commit(tmp_path), "switch", "-qc", "theirs")
    git(commit(tmp_path, {"decisions/0001-theirs.md": "# Theirs"}), "switch", "-q", "main")
    with ThreadPoolExecutor(4) as pool:
        paths = sorted(pool.map(lambda _: new(tmp_path, "adr", "Ours"), range(4)))
    assert paths == [f"decisions/000{number}-ours.md" for number in (2, 3, 4, 5)]


def test_the_teams_own_templates_are_used(tmp_path):
    templates = {
        "decisions/template.md": "# Title\n\n## Status\n\n{x}\n\n## Risks\n",
        "team/devs/TEMPLATE.md": "# N\n## Tea",
    }
    write(tmp_path, templates)
    assert (tmp_path / new(tmp_path, "adr", "A")).read_text().endswith("# A\n\n## Status\n\nproposed\n\n## Risks\n")
    assert (tmp_path / new(tmp_path, "dev", "Bo")).read_text().endswith("# Bo\n\n## Tea\n")


@pytest.mark.parametrize(
    ("repo", "old"),
    [
        ("adk-secure-sessions", "1"),
        ("govuk-aws", "ADR-002"),
        ("hyades", "001"),
        ("madr", "1"),
        ("log4brains", "20200927-avoid-default-exports"),
    ],
)
def test_superseding_updates_both_records_in_real_logs(tmp_path, repo, old):
    root = shutil.copytree(shared(f"repos/{repo}"), tmp_path / repo, copy_function=shutil.copyfile)
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    path = new(commit(root), "adr", "Think again", "--supersedes", old, "--status", "accepted")
    brain = load(root)
    (retired,) = brain.targets(brain.resolver.by_path[path], Relation.SUPERSEDES, Kind.DECISION)
    assert retired.status is Status.SUPERSEDED
    assert Path(retired.source).name in (root / path).read_text()
    added, removed, changed = git(root, "diff", "--numstat").split()
    assert (changed, int(added) <= 7, int(removed) <= 1) == (retired.source, True, True)


def test_a_decision_stays_in_force_until_its_successor_is_accepted(tmp_path):
    write(tmp_path, {"decisions/0001-old.md": "# Old\n\nStatus: Accepted\n"})
    path = tmp_path / new(tmp_path, "adr", "New", "--supersedes", "1")
    assert [decision.status for decision in load(tmp_path).of_kind(Kind.DECISION)] == ["accepted", "proposed"]
    path.write_text(path.read_text().replace("proposed", "accepted"))
    assert [decision.status for decision in load(tmp_path).of_kind(Kind.DECISION)] == ["superseded", "accepted"]


def test_a_sprints_note_is_named_after_its_first_day(tmp_path):
    assert new(write(tmp_path, {"oxflow.toml": ""}), "sprint", "2026-03-25") == "status/sprints/2026-03-23.md"
    assert load(tmp_path).findings == ()


def test_superseding_patches_the_raw_text(tmp_path):
    old = "# Old\r\n\r\n```\r\nStatus: x\r\n```\r\n**Status:** Accepted\r\n<private>Ours</private>\r\n"
    write(tmp_path, {"decisions/0001-old.md": old.encode("utf-8-sig")})
    new(tmp_path, "adr", "New", "--supersedes", "1", "--status", "accepted")
    expected = old.replace("Accepted", "Superseded by [ADR-002](0002-new.md)")
    assert (tmp_path / "decisions/0001-old.md").read_bytes() == expected.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["adr"], "Give it a title"),
        (["adr", "A", "--supersedes", "7"], "No decision is called '7'"),
        (["dev", "ADA"], "already exists"),
        (["daily", "--supersedes", "1"], "for `new adr`"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(tmp_path, args, message):
    commit(tmp_path, {"team/devs/Ada.md": "# Ada"})
    assert message in run("oxflow-wiki", "new", *args, cwd=tmp_path, expect=2).stderr
    assert git(tmp_path, "status", "--porcelain") == ""
