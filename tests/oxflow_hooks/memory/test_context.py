"""What a chat is told at its start."""

import json
import re
from functools import partial

import pytest

from oxflow_brain import load
from oxflow_brain.settings import load_settings
from oxflow_brain.support.files import user_folder
from oxflow_hooks.memory import snapshots
from oxflow_hooks.memory.context import context_for
from oxflow_hooks.runtime import state
from support import EXAMPLE, commit, git, run, write
from support.team import Talk, bare_remote, desk

BRANCH = "feat/8-2-export"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def recap(branch, summary, follow_ups="none", more=""):
    return f"---\nauthor: bo\nbranch: {branch}\n{more}---\n# TL;DR\n{summary}\n\n# Follow-ups\n{follow_ups}\n"


DOCS = {
    "status/sessions/2026-04-20-start-bo.md": recap(BRANCH, "Began the export.", "- Quote commas\n- Add a header"),
    "status/sessions/2026-04-21-more-bo.md": recap(BRANCH, "Streams the rows.", "- [x] Add a header"),
    "status/sessions/2026-04-22-other-bo.md": recap(f"{BRANCH}-v2", "OTHER branch.", "- OTHER task"),
    "status/daily/2026-04-20.md": "# Daily\nOTHER day",
    "status/daily/2026-04-21.md": "# Daily\nStaging is down.",
    "planning-artifacts/epics.md": "## Epic 8: Reports\nFor clerks.\n### Story 8.2: Export CSV\n"
    "**Acceptance Criteria:**\n- Opens in Excel",
    "implementation-artifacts/sprint-status.yaml": "development_status:\n  8-2-export: in-progress\n",
    "docs/adr/0001-xml.md": "---\nstatus: accepted\n---\n# OTHER format",
    "docs/adr/0002-csv.md": "---\nstatus: accepted\n---\n# Use CSV\n\nSupersedes [ADR-001](0001-xml.md).",
    "docs/adr/0003-pdf.md": "---\nstatus: proposed\n---\n# Use PDF too",
    ".knowledge/index.md": "# Map\n- [Billing](billing.md): how invoices are made",
    "knowledge/README.md": "# What belongs here",
    "docs/memory/project.md": "# Project\nWe sell to bakeries.",
    "docs/memory/decisions.md": "## 2026-04-01 · Money is in cents\n> agent: claude\n\nFloats drift.",
    "docs/memory/learnings.md": "## 2026-04-02 · Excel needs a BOM\nElse umlauts break.",
}


@pytest.fixture
def ada(tmp_path):
    made = desk(tmp_path, DOCS)
    git(made.code, "switch", "-qc", BRANCH)
    return made


def test_the_context_has_the_branchs_work_first_and_nothing_of_other_branches(ada):
    ada.hooks("handoff", "--summary", "Rows stream", "--next", "Escape quotes")
    write(ada.code, {"export.py": ""})
    text = Talk(ada.code).start()
    expected = [
        *("Escape quotes", "Streams the rows.", "Began the export.", "- Quote commas"),
        *("Export CSV (in-progress)", "Opens in Excel", "Uncommitted files: export.py", "ADR-002: Use CSV"),
        *("Money is in cents: Floats drift.", "bakeries", "how invoices are made", "Excel needs a BOM"),
        *("Staging is down.", "ada: Update", "Never record a secret", "goes in .knowledge/"),
    ]
    assert sorted(expected, key=text.index) == expected
    assert "OTHER" not in text
    assert "Add a header" not in text
    assert "Left out" not in text
    assert ada.hooks("read").stdout == text + "\n"


@pytest.mark.parametrize("status", ["in-progress", "done"])
def test_on_a_trunk_a_chat_gets_its_own_developers_latest_work(ada, status):
    own = recap(BRANCH, "Wrote the header.").replace("author: bo", "author: Ada")
    theirs = recap("feat/x", "Unmerged work.", "- OTHER task", "branches: [main, feat/x]\n")
    tracker = {"implementation-artifacts/sprint-status.yaml": f"development_status:\n  8-2-export: {status}\n"}
    write(ada.docs, tracker | {"status/sessions/2026-04-19-a.md": own, "status/sessions/2026-04-23-b.md": theirs})
    git(ada.code, "switch", "-q", "main")
    text = ada.hooks("read").stdout
    assert re.search(r"## What teammates did lately\n- bo: .*Unmerged work. \(feat/x, \S+\)\n\n", text)
    assert f"Wrote the header. (on {BRANCH}, " in text
    assert ("OTHER" in text, "Streams the rows" in text, "Export CSV" in text) == (False, False, status != "done")


def test_the_same_branch_of_another_repo_is_left_out(ada):
    ada.hooks("handoff", "--summary", "OTHER repo's handoff")
    git(ada.code, "remote", "add", "origin", "https://git.example/acme/web.git")
    files = {"a": recap(BRANCH, "OTHER repo.", more="repo: api\n"), "b": recap(BRANCH, "Ours.", more="repo: web\n")}
    write(ada.docs, {f"status/sessions/2026-04-25-{name}.md": text for name, text in files.items()})
    text = ada.hooks("read").stdout
    assert ("OTHER" in text, "Ours." in text, "Streams the rows." in text) == (False, True, True)


@pytest.mark.parametrize("budget", [500, 1500, 3000, 8000])
def test_it_keeps_to_its_budget_and_names_what_it_left_out(ada, budget):
    long = "\n".join(f"- 🥐 line {number} of a long page" for number in range(2000))
    write(ada.docs, {".knowledge/index.md": long, "docs/memory/project.md": long, "docs/memory/handoff.md": long})
    ada.configure(f"[context]\nbudget = {budget}")
    text = Talk(ada.code).start()
    assert len(text.encode("utf-16-le")) / 2 <= budget
    assert re.search(r"Left out: .*Knowledge map.* finds it\.$", text)
    if budget == 8000:
        assert len(text) > 7000
        assert "unfinished work in `oxflow-hooks handoff" in text
        assert "Excel needs a BOM" in text


def test_it_names_the_proposals_and_where_the_requirements_and_the_architecture_are(ada):
    others = ("notes/architecture-ideas.md", "docs/adr/0009-architecture.md", "planning-artifacts/prd/goals.md")
    write(ada.docs, dict.fromkeys(("planning-artifacts/prd/index.md", "specs/Architecture.md", *others), "# Words\n"))
    write(ada.docs, {"prd.md": "---\nprivate: true\n---\n# Words\n"})
    text = Talk(ada.code).start()
    assert "## Proposed, and not yet decided\n- ADR-003: Use PDF too (docs/adr/0003-pdf.md)\n\n" in text
    assert "- Requirements: planning-artifacts/prd/index.md\n- Architecture: specs/Architecture.md\n\n" in text
    assert len(text.partition("## Where each fact goes\n")[2].splitlines()) == 2


def test_older_decisions_are_counted(ada):
    write(ada.docs, {f"docs/adr/{number:04}-x.md": f"# Choice {number}" for number in range(4, 40)})
    text = Talk(ada.code).start()
    assert "ADR-039: Choice 39" in text
    assert "27 older in Decisions in force" in text


def test_one_file_logs_and_proposals_are_decisions_too(ada):
    log = "# Decisions\n\n## D-1: Use tabs\n\nStatus: accepted\n\n## D-2: Use UTC\n\nStatus: accepted\n"
    write(ada.docs, {"DECISIONS.md": log, "rfcs/0007-queues.md": "---\nstatus: accepted\n---\n# Add queues\n"})
    told = re.findall(r"^- (\S+-\d+: [^.]+)", Talk(ada.code).start().partition("## Proposed")[0], re.M)
    assert told == ["ADR-002: Use CSV", "D-2: Use UTC", "D-1: Use tabs", "RFC-0007: Add queues"]


def test_a_second_log_keeps_its_label_when_it_has_all_the_latest_numbers(ada):
    write(ada.docs, {f"apps/till/adr/{number:04}-x.md": f"# Choice {number}" for number in range(1, 30)})
    assert "ADR-029 (till): Choice 29" in Talk(ada.code).start()


def test_sections_and_extra_files_are_settings(ada):
    write(ada.docs, {"specs/terms.md": "A batch is a tray."})
    ada.configure('[context]\nsections = ["files", "daily"]\nfiles = ["specs/terms.md", "../code/app.py"]')
    text = Talk(ada.code).start()
    assert re.findall(r"^## (\S+)", text, re.M) == ["specs/terms.md", "../code/app.py", "Latest"]
    assert "A batch is a tray." in text
    assert "print()" not in text


def test_nothing_private_is_told(ada):
    private = {
        "status/sessions/2026-04-23-a-bo.md": recap(BRANCH, "HIDDEN", more="private: true\n"),
        "status/sessions/2026-04-24-b-bo.md": recap(BRANCH, f"Shown <private>HIDDEN</private> {KEY}"),
        "status/sessions/2026-04-25-ignored-bo.md": recap(BRANCH, "HIDDEN"),
        "docs/memory/learnings.md": "## 2026-04-02 · Shown\n<private>\n## 2026-04-03 · HIDDEN",
        ".gitignore": "*ignored*",
    }
    write(ada.docs, private)
    commit(ada.code, message=f"Use {KEY}")
    text = Talk(ada.code).start()
    assert text.count("Shown") == 2
    assert "HIDDEN" not in text
    assert KEY not in text


def test_a_commit_is_told_by_its_first_line_as_in_the_wiki(ada):
    commit(ada.code, date="2026-04-20", message="Stream rows <private>for Acme</private>\nand a second line")
    text = Talk(ada.code).start()
    assert f"## Recent commits\n- {git(ada.code, 'rev-parse', 'HEAD')[:7]} 2026-04-20 ada: Stream rows" in text
    assert not re.search("Acme|second line", text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_are_read_as_people_save_them(ada, encoding):
    saved = recap(BRANCH, "Le café est prêt.").replace("\n", "\r\n").encode(encoding)
    write(ada.docs, {"status/sessions/2026/2026-05-01-café-bo.MD": saved})
    assert "Le café est prêt." in Talk(ada.code).start()


def test_an_existing_handoff_file_gives_its_latest_entry(ada):
    write(ada.docs, {"docs/memory/handoff.md": "## 2026-04-22 · New\nFinish the header\n## 2026-04-01 · OTHER"})
    text = Talk(ada.code).start()
    assert "Finish the header" in text
    assert "OTHER" not in text


def test_it_returns_after_a_clear_or_a_compaction_and_on_resume_only_after_a_change(ada):
    chat = Talk(ada.code)
    first = chat.start()
    assert [chat.start(source) for source in ("resume", "compact", "clear")] == ["", first, first]
    ada.hooks("save", "learning", "Tabs break the import")
    assert "Tabs break the import" in chat.start("resume")


def test_it_says_when_the_clone_is_behind(tmp_path):
    remote = bare_remote(tmp_path)
    ada, bo = desk(tmp_path / "ada", remote=remote), desk(tmp_path / "bo", remote=remote)
    assert "stale" not in ada.hooks("read").stdout
    git(commit(bo.docs), "push", "-q")
    git(ada.docs, "fetch", "-q")
    assert "1 commit behind" in ada.hooks("read").stdout


def test_a_folder_without_git_or_records_gets_the_rule(tmp_path):
    text = json.loads(run("oxflow-hooks", "read", "--json", "--root", write(tmp_path, {"a.txt": ""})).stdout)["context"]
    assert re.findall(r"^## (.*)", text, re.M) == ["Where each fact goes"]


def test_the_sample_repo_fills_the_context():
    text = run("oxflow-hooks", "read", "--root", EXAMPLE).stdout
    assert "## Decisions in force" in text
    assert len(text) <= 8000


def test_the_story_and_the_decisions_follow_their_files_and_the_privacy_settings(ada):
    chat = Talk(ada.code)
    assert "Opens in Excel" in chat.start()
    tracker, decision = "implementation-artifacts/sprint-status.yaml", "docs/adr/0003-pdf.md"
    write(ada.docs, {tracker: DOCS[tracker].replace("in-progress", "done"), decision: "# Use PDF"})
    assert {"Export CSV (done)", "- ADR-003: Use PDF."} <= set(chat.start().splitlines())
    ada.configure('[privacy]\npatterns = ["Excel", "PDF"]')
    assert not re.search("Excel|PDF", chat.start())


def test_a_branch_without_a_number_gets_the_story_of_its_recaps(ada):
    git(ada.code, "switch", "-qc", "tidy")
    write(ada.docs, {"status/sessions/2026-04-25-tidy-bo.md": recap("tidy", "Tidied.", more="story: 8.2\n")})
    assert "## Story 8.2" in Talk(ada.code).start()


def test_the_story_follows_an_edit_to_a_recap_that_names_the_same_stories(ada):
    git(ada.code, "switch", "-qc", "tidy")
    write(ada.docs, {"stories/8-7-print.md": "# Story 8.7: Print"})
    for number in ("8.2", "8.7"):
        text = recap("tidy", "Compared Story 8.2 with Story 8.7.", more=f"stories: ['{number}']\n")
        write(ada.docs, {"status/sessions/2026-04-25-tidy-bo.md": text})
        assert f"## Story {number}" in Talk(ada.code).start()


def cached():
    return (user_folder() / "repos").iterdir()


def test_a_damaged_snapshot_is_ignored(ada):
    text = Talk(ada.code).start()
    (file,) = (file for file in cached() if file.suffix == ".snapshot")
    assert b"Opens in Excel" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"Opens in Excel", b"FORGED, FORGED"))
    assert Talk(ada.code).start() == text


def test_a_start_at_which_nothing_changed_imports_no_reader(ada):
    state.keep_handle(ada.settings, "ada")  # As `install` does.
    options = {
        "stdin": json.dumps({"cwd": str(ada.code), "source": "compact"}),
        "env": {"PYTHONPROFILEIMPORTTIME": "1"},
    }
    first, again = (ada.hooks("run", "SessionStart", **options) for _ in range(2))
    assert "Opens in Excel" in again.stdout == first.stdout
    assert not re.search(r"\| +(bs4|frontmatter|yaml)$", again.stderr, re.M)


@pytest.mark.parametrize("lists_the_plan", [False, True])
def test_what_becomes_private_leaves_the_context_and_its_cache(ada, lists_the_plan):
    if lists_the_plan:
        ada.configure(
            '[context]\nfiles = ["planning-artifacts/epics.md", "implementation-artifacts/sprint-status.yaml"]'
        )

    def told_and_kept():
        return Talk(ada.code).start() + "".join(file.read_text("latin-1") for file in cached())

    assert "Opens in Excel" in told_and_kept()
    hidden = {
        "implementation-artifacts/8-2-export.md": "---\nprivate: true\n---\n# Story 8.2: Export CSV",
        "docs/adr/0004-pay.md": "# Pay monthly\n\nWe pay <private>Acme</private> monthly.",
    }
    write(ada.docs, hidden)
    assert not re.search("Opens in Excel|Export CSV|Acme|8-2-export:", told := told_and_kept())
    assert ("Epic 8: Reports**" in told) == lists_the_plan


@pytest.mark.parametrize("name", ["implementation-artifacts/export.md", "docs/stories/export.md", "notes/later.md"])
def test_the_story_is_private_wherever_the_wiki_finds_it_so(ada, name):
    write(ada.docs, {name: "<private>\n## Epic 8: Reports\n### Story 8.2: Export CSV\nAs a clerk.\n</private>"})
    assert ("Opens in Excel" in Talk(ada.code).start()) == ("story/8.2" in load(ada.docs).records)


def test_the_name_of_a_private_note_is_not_told(ada):
    notes = {"notes/Layoffs.md": "---\nprivate: true\n---\n", "docs/memory/project.md": "Bakeries. See [[Layoffs]]."}
    write(ada.docs, notes)
    text = Talk(ada.code).start()
    assert ("Bakeries." in text, "Layoffs" in text) == (True, False)


@pytest.fixture
def large(ada, monkeypatch):
    """A start in a repo that is too large to wait for, and the refreshes that it has asked for."""
    settings, asked = load_settings(ada.code), []
    monkeypatch.setattr(snapshots, "_FEW_FILES", 0)
    monkeypatch.setattr(snapshots, "refresh_later", asked.append)
    start = partial(context_for, settings, is_hook=True)
    assert "Streams the rows." in start()  # With no snapshot yet.
    assert not asked
    return start, asked


def test_a_hook_leaves_out_changed_files_and_has_the_snapshot_made_again(ada, large):
    start, asked = large
    write(ada.docs, {"status/sessions/2026-04-21-more-bo.md": recap(BRANCH, "Buffers the rows.")})
    text = start()
    assert ("the rows" in text, "Began the export." in text, "just changed" in text) == (False, True, True)
    snapshots.refresh(*asked)
    assert "Buffers the rows." in start()
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("8-2-export.md", "---\nprivate: true\n---\n# Story 8.2: Export CSV"),
        ("8-2-export.md", '---\n"publish"     : false\n---\n# Story 8.2: Export CSV'),
        ("8-2-export.md", "&lt;private&gt;\n# Story 8.2: Export CSV\n&lt;/private&gt;"),
        ("sprint-status.yaml", "development_status:\n  # <private>\n  8-2-export: review\n  # </private>\n"),
    ],
)
def test_a_hook_does_not_use_a_snapshot_once_another_file_may_have_hidden_something(ada, large, name, text):
    write(ada.docs, {f"implementation-artifacts/{name}": text})
    assert "Opens in Excel" not in large[0]()


def test_naming_the_docs_repo_from_the_code_repo_keeps_the_branch(ada):
    ada.hooks("handoff", "Rows stream", "--root", ada.docs)
    text = ada.hooks("read", "--root", ada.docs).stdout
    assert text == ada.hooks("read").stdout
    assert "Rows stream" in text


def test_a_chat_is_not_told_of_follow_ups_that_are_stale_or_were_done_on_another_branch(ada):
    branch = git(ada.code, "branch", "--show-current")
    recaps = {
        "2026-03-01-a-bo.md": recap(branch, "Began.", "- Long ago"),
        "2026-04-27-b-bo.md": recap(branch, "Went on.", "- [ ] Mind the gap\n- [ ] Oil the hinge"),
        "2026-04-28-c-bo.md": recap("chore/hinge", "Did a chore.", "- [x] Oil the hinge"),
    }
    write(ada.docs / "status/sessions", recaps)
    text = Talk(ada.code).start()
    assert [words in text for words in ("Mind the gap", "Oil the hinge", "Long ago")] == [True, False, False]
