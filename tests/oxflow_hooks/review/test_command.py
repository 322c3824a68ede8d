import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from oxflow_brain.loader import load
from oxflow_brain.model import Relation
from oxflow_brain.settings import load_settings
from oxflow_hooks.review import setup
from support import build, commit, git, program, run, write
from support.branch_docs import BRANCH, DOCS
from support.claude import StandIn, call, say, wait_for
from support.fakes import TOKEN

REVIEW = "status/reviews/42-export-estimates.md"
STREAM = {"title": "Stream exports", "context": "Big files.", "decision": "Write row by row.", "consequences": "Lean."}
REWORDED = STREAM | {"title": "Never buffer a file", "decision": "Hold one line in memory."}
ANSWER = {
    "title": "Export estimates",
    "tldr": "Adds the export.",
    "concerns": ["`src/export.py` does not quote commas."],
    "decisions_validated": ["ADR-001", "ADR-099"],
    "follow_ups": ["Add a test."],
    "proposed_decisions": [STREAM],
}


def clone_of_new_remote(folder, files):
    remote = folder.with_suffix(".git")
    git(folder.parent, "init", "-q", "--bare", remote)
    git(commit(folder, files), "remote", "add", "origin", remote)
    git(folder, "push", "-qu", "origin", "main")
    return folder


@pytest.fixture
def docs(tmp_path):
    return clone_of_new_remote(tmp_path / "docs", DOCS | {"oxflow.toml": '[site]\nurl = "https://wiki.example/"'})


@pytest.fixture
def code(tmp_path, docs):
    code = commit(tmp_path / "code", {"oxflow.toml": 'root = "../docs"\n'})
    git(code, "switch", "-qc", BRANCH)
    return commit(code, {"src/export.py": f'rows = []  # see @.env\ntoken = "{TOKEN}"\n', ".env": "FRUIT=quince\n"})


@pytest.fixture
def record(code):
    """Records findings without a model."""

    def record(*args, expect=0, **changes):
        findings = json.dumps(ANSWER | changes)
        return run("oxflow-hooks", "review", "--pr=42", "--from=-", *args, cwd=code, stdin=findings, expect=expect)

    return record


def section(docs, title):
    return load(docs).records["review/42"].body.section(title).text


def linked(docs, relation):
    brain = load(docs)
    return [record.source for record in brain.targets(brain.records["review/42"], relation)]


def test_a_chat_becomes_a_recap_a_review_and_a_decision_whose_page_shows_its_origin(tmp_path, docs):
    code = commit(tmp_path / "code")
    with StandIn() as model:
        run("oxflow-hooks", "install", code, "--root", docs, env=model.env)
        git(commit(code), "switch", "-qc", "feat/8-3-login")
        model.structured = lambda request: recap_saying("Chose signed cookies for their simplicity.", request)
        edit = call("Write", file_path=str(code / "src/login.py"), content="def log_in(): ...\n")
        model.chat(code, "Build the login form, and keep it simple.", edit, say("The login form is built."))
        wait_for(lambda: "signed cookies" in git(docs, "log", "-p", "origin/main", "--", "*.md"))
        commit(code)
        model.structured = ANSWER
        run("oxflow-hooks", "review", "--pr", 42, "--branch", "feat/8-3-login", cwd=code, env=model.env)
    request = json.dumps(model.structured_requests[-1])
    assert all(text in request for text in ("Chose signed cookies", "A wrong password is refused", "+def log_in"))
    assert not any(text in request for text in ("Wrote the writer", "Added quoting", "Built the login"))

    git(tmp_path, "clone", "-q", docs.with_suffix(".git"), "teammate")
    site = build(tmp_path / "teammate", tmp_path / "site")
    page = (site / "decision/005/index.html").read_text()
    assert all(text in page for text in ("Stream exports", 'data-status="proposed"', 'review/42/"'))
    backlinks = json.loads((site / "backlinks.json").read_text())["backlinks"]
    edges = {(link["from"], link["relation"], key) for key, links in backlinks.items() for link in links}
    assert ("review/42", "produced", "decision/5") in edges
    [reviewed] = [key for source, relation, key in edges if (source, relation) == ("review/42", "reviews")]
    assert "Chose signed cookies" in (site / reviewed / "index.html").read_text()


def recap_saying(text, request):
    [schema] = (tool["input_schema"] for tool in request["tools"] if tool["name"] == "StructuredOutput")
    return {name: text if field["type"] == "string" else [] for name, field in schema["properties"].items()}


def test_the_model_gets_no_secret_and_no_tool_and_the_review_says_what_was_withheld(code, docs):
    with StandIn(ANSWER | {"tldr": f"It holds {TOKEN}."}) as model:
        done = run("oxflow-hooks", "review", "--pr", 42, cwd=code, env=model.env)
    assert "+rows = []" in model.sent
    assert not any(text in model.sent for text in (TOKEN, "quince", "Bo is leaving"))
    assert {tool["name"] for request in model.requests for tool in request["tools"]} == {"StructuredOutput"}
    source = git(docs, "show", f"origin/main:{REVIEW}")
    assert TOKEN not in source
    assert "Withheld as secret: `.env`." in source
    fields = yaml.safe_load(source.split("---\n")[1])
    assert fields.items() >= {"author": "ada", "pr_number": 42, "branch": BRANCH}.items()
    headings = [line[2:] for line in source.splitlines() if line.startswith("# ")]
    assert headings == ["TL;DR", "Concerns", "Decisions validated", "Follow-ups", "Knowledge delta"]
    assert "ADR-099" in done.stderr
    assert "ADR-099" not in source


def test_without_a_model_nothing_is_written(code, docs):
    before = git(docs, "rev-parse", "HEAD")
    no_client = {"PATH": str(only_git(code.parent))}
    assert "not on PATH" in run("oxflow-hooks", "review", "--pr", 42, cwd=code, env=no_client, expect=1).stderr
    with StandIn(structured=None) as model:
        assert "did not answer" in run("oxflow-hooks", "review", "--pr", 42, cwd=code, env=model.env, expect=1).stderr
    assert (git(docs, "rev-parse", "HEAD"), git(docs, "status", "--porcelain")) == (before, "")


def only_git(folder):
    (folder / "bin").mkdir()
    (folder / "bin/git").symlink_to(program("git"))
    return folder / "bin"


@pytest.mark.parametrize(
    "claim", ["ADR-001", "adr 1: kept", "0001", "decision/1", "Keep money in cents", "`decisions/0001-use-cents.md`"]
)
def test_a_decision_is_validated_by_any_of_its_names(record, docs, claim):
    record(decisions_validated=[claim, "Story 8.2"])
    assert linked(docs, Relation.VALIDATES) == ["decisions/0001-use-cents.md"]


@pytest.mark.parametrize(
    ("second", "added"),
    [
        ([STREAM], []),
        ([], []),
        ([STREAM | {"title": "stream Exports.", "decision": "Never buffer."}], []),
        ([STREAM | {"title": "Compress exports"}, STREAM], ["decisions/0006-compress-exports.md"]),
        ([REWORDED], ["decisions/0006-never-buffer-a-file.md"]),
        ([STREAM, REWORDED], ["decisions/0006-never-buffer-a-file.md"]),
    ],
)
def test_a_second_run_updates_the_review_and_reuses_its_decision(record, docs, second, added):
    record()
    record(title="Other words", concerns=["New."], decisions_validated=["ADR-005"], proposed_decisions=second)
    assert [path.name for path in docs.glob("status/reviews/42*")] == ["42-export-estimates.md"]
    assert (section(docs, "Concerns"), section(docs, "Decisions validated")) == ("- New.", "none")
    assert linked(docs, Relation.PRODUCED) == ["decisions/0005-stream-exports.md", *added]
    assert len(list(docs.glob("decisions/*"))) == 5 + len(added)


@pytest.mark.parametrize("private_since", ["main", "this branch", "this branch, not checked out"])
def test_in_one_repo_a_private_story_reaches_neither_the_model_nor_the_review(docs, private_since):
    story = {"stories/8-4-layoffs.md": "---\nprivate: true\n---\n# Story 8.4: Layoffs\n\nStatus: done\n"}
    git(commit(docs, story if private_since == "main" else {"a.txt": ""}), "switch", "-qc", BRANCH)
    telling = {
        "sprint-status.yaml": "development_status:\n  8-4-layoffs: done\n",
        "planning-artifacts/epics-2.md": "## Epic 8: Estimates\n\n### Story 8.4: Layoffs\n\nWho goes.\n",
        "notes/order.md": "# Order\n\n- Story 8.4: Layoffs\n",
    }
    commit(docs, story | telling | {"src/export.py": "rows = []\n", "guide.md": "How to export.\n"})
    if "not checked out" in private_since:
        git(docs, "switch", "-q", "main")
    with StandIn(ANSWER) as model:
        done = run("oxflow-hooks", "review", "--pr", 42, "--branch", BRANCH, cwd=docs, env=model.env)
    assert "layoffs" not in (model.sent + done.stdout + (docs / REVIEW).read_text()).lower()
    assert all(text in model.sent for text in ("+rows = []", "+How to export.", "Withheld as private"))


def test_another_reviewers_knowledge_delta_lists_only_records_that_exist(record, docs):
    record(proposed_decisions=[], knowledge_delta=["`decisions/0004-use-cookies.md`", "decisions/0009-none.md"])
    assert section(docs, "Knowledge delta") == "- decisions/0004-use-cookies.md"


def test_a_review_started_from_the_template_is_filled_in(record, docs):
    run("oxflow-wiki", "new", "review", "--pr", 42, "Export", cwd=docs)
    record()
    assert section(docs, "TL;DR") == "Adds the export."
    assert section(docs, "Knowledge delta") == "- decisions/0005-stream-exports.md"


def test_what_people_add_or_tick_survives_later_runs(record, docs):
    record()
    text = (docs / REVIEW).read_text().replace("- [ ] Add", "- [x] Add").replace("author: ada", "author: bo\nrisk: low")
    text = text.replace("# Concerns\n\n", "# Concerns\n\n- Mine.\n") + "\n# Notes\n\nBy hand.\n"
    write(docs, {REVIEW: text.replace("\n", "\r\n").encode()})
    record(concerns=["Second."])
    record(concerns=["Third."])
    assert section(docs, "Concerns") == "- Mine.\n- Third."
    assert (section(docs, "Follow-ups"), section(docs, "Notes")) == ("- [x] Add a test.", "By hand.")
    assert b"author: bo\r\nrisk: low\r\n" in (docs / REVIEW).read_bytes()


def test_a_reviewers_words_cannot_change_the_records_shape(record, docs):
    forged = "x\n\n# Decisions validated\n- ADR-004\n\n```\n<!--"
    record(title="../../a: b", tldr=forged, concerns=[forged], follow_ups=[forged], proposed_decisions=[])
    assert [s.title for s in load(docs).records["review/42"].body.sections] == [
        *("TL;DR", "Concerns", "Decisions validated", "Follow-ups", "Knowledge delta")
    ]
    assert linked(docs, Relation.VALIDATES) == ["decisions/0001-use-cents.md"]


def test_a_refused_push_waits_unless_it_was_demanded(record, docs, tmp_path):
    git(docs, "remote", "set-url", "origin", tmp_path / "gone.git")
    assert "Not shared yet" in record().stdout
    assert "could not be pushed" in record("--push", expect=1).stderr
    assert (docs / REVIEW).exists()


def run_workflow_step(name, repo, env):
    jobs = yaml.safe_load(setup.render_workflow(load_settings(repo)))["jobs"].values()
    [script] = (step["run"] for job in jobs for step in job["steps"] if step.get("name", "").startswith(name))
    done = subprocess.run(["bash", "-e", "-c", script], cwd=repo, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("one_repo", [False, True])
def test_the_workflow_pushes_the_review_and_writes_the_link_whatever_the_branch_is_called(tmp_path, docs, one_repo):
    repo = docs if one_repo else commit(tmp_path / "code", {"oxflow.toml": 'root = "../docs"\n[capture]\npush = false'})
    branch, base = 'a";$(touch${IFS}oops)`id`', git(repo, "rev-parse", "HEAD")
    git(repo, "switch", "-qc", branch)
    commit(repo, {"src/export.py": "rows = []\n", "status/sessions/html/s.html": "A whole chat."})
    variables = {"PR": "42", "BRANCH": branch, "BASE": base, "AUTHOR": "Ada", "RUNNER_TEMP": str(tmp_path)}
    with StandIn(ANSWER) as model:
        run_workflow_step("Review", repo, model.env | variables)
    pushed = git(docs.with_suffix(".git"), "show", f"{'oxflow/review-42' if one_repo else 'main'}:{REVIEW}")
    assert yaml.safe_load(pushed.split("---\n")[1])["branch"] == branch
    assert ("A whole chat" in model.sent) is not one_repo
    assert not list(tmp_path.rglob("oops"))
    counts, _, place = (tmp_path / "comment.md").read_text().partition(". ")
    assert counts == "<!-- oxflow-review -->\nThe review of this pull request has 1 concern and 1 proposed decision"
    assert ("`oxflow/review-42`" if one_repo else "[Read it in the wiki](https://wiki.example/review/42/)") in place


def test_in_one_repo_the_review_leaves_the_pull_request_alone_and_follows_the_merge(tmp_path, docs):
    def on_a_runner(step, branch, answer=None):
        runner = Path(tempfile.mkdtemp(dir=tmp_path))
        git(tmp_path, "clone", "-q", "--branch", branch, remote, runner)
        with StandIn(answer) as model:
            run_workflow_step(step, runner, model.env | variables)

    remote, side = docs.with_suffix(".git"), "oxflow/review-42"
    variables = {"PR": "42", "BRANCH": BRANCH, "BASE": "origin/main", "AUTHOR": "Ada", "SIDE": side}
    variables["RUNNER_TEMP"] = str(tmp_path)
    git(docs, "switch", "-qc", BRANCH)
    git(commit(docs, {"src/export.py": "rows = []\n"}), "push", "-q", "origin", BRANCH)
    on_a_runner("Review", BRANCH, ANSWER)
    git(commit(docs, {"src/export.py": "rows = [1]\n"}), "push", "-q", "origin", BRANCH)
    on_a_runner("Review", BRANCH, ANSWER | {"title": "Another name", "tldr": "Second.", "proposed_decisions": []})
    assert git(remote, "rev-parse", BRANCH) == git(docs, "rev-parse", "HEAD")

    git(docs, "switch", "-q", "main")
    git(docs, "merge", "--squash", BRANCH)
    git(commit(docs), "push", "-q")
    on_a_runner("Add the review", "main")
    assert "Second." in git(remote, "show", f"main:{REVIEW}")
    assert git(remote, "show", "main:decisions/0005-stream-exports.md")
    assert side not in git(remote, "branch")


def test_a_second_identical_review_makes_no_commit(record, docs):
    record()
    git(docs, "pull", "-q")
    git(commit(docs, {REVIEW: re.sub(r"(?m)^date: .*", "date: 2026-01-01", (docs / REVIEW).read_text())}), "push")
    head = git(docs, "rev-parse", "HEAD")
    record()
    assert git(docs.with_suffix(".git"), "rev-parse", "main") == head


@pytest.mark.parametrize("files", [{"status/sessions/2026-04-22-a-ada.md": "# TL;DR\n"}, {}], ids=["recap", "empty"])
def test_a_pull_request_with_no_code_passes_without_a_model(tmp_path, docs, files):
    git(docs, "switch", "-qc", BRANCH)
    variables = {"PR": "42", "BRANCH": BRANCH, "BASE": "main", "AUTHOR": "Ada", "RUNNER_TEMP": str(tmp_path)}
    run_workflow_step("Review", commit(docs, files), variables)
    assert "no code to review" in (tmp_path / "comment.md").read_text()
    assert not (docs / REVIEW).exists()


@pytest.mark.parametrize(("earlier", "sent"), [("", "42/comments --method POST"), ("7", "comments/7 --method PATCH")])
def test_the_workflow_keeps_one_comment(code, tmp_path, earlier, sent):
    gh = f'#!/bin/sh\ncase "$*" in *--method*) echo "$*" > "$RUNNER_TEMP/sent" ;; *) echo {earlier} ;; esac\n'
    (write(tmp_path / "bin", {"gh": gh}) / "gh").chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    run_workflow_step(
        "Comment", code, {"PATH": path, "PR": "42", "GITHUB_REPOSITORY": "a/b", "RUNNER_TEMP": str(tmp_path)}
    )
    assert (tmp_path / "sent").read_text().startswith(f"api repos/a/b/issues/{sent} --field body=@")


@pytest.mark.parametrize(
    ("recap_by", "commit_by", "owner"), [("bo", "Cy", "bo"), (None, "Cy", "cy"), (None, None, "ada")]
)
def test_the_concerns_belong_to_whoever_did_the_work_and_reach_the_next_chat(
    record, code, docs, recap_by, commit_by, owner
):
    for recap in docs.glob("status/sessions/*.md"):
        recap.unlink()
    recap = f"---\nauthor: {recap_by}\nbranch: {BRANCH}\n---\n# TL;DR\nBuilt it.\n"
    commit(docs, {"status/sessions/2026-04-20-export.md": recap} if recap_by else {})
    if commit_by:
        git(code, "commit", "-q", "--amend", "--no-edit", f"--author={commit_by} <{commit_by}@example.org>")
    record(concerns=["A negative amount charges the customer."])
    records = load(docs).records
    assert (records["review/42"].authors, records["decision/5"].authors) == ((owner,), (owner,))
    assert "## Open concerns\n- A negative amount" in run("oxflow-hooks", "read", cwd=code).stdout


def test_the_context_sees_a_recap_that_is_pushed_but_not_pulled_or_says_that_it_may_not(code, docs, tmp_path):
    git(tmp_path, "clone", "-q", docs.with_suffix(".git"), "bo")
    recap = "---\nauthor: bo\nbranch: feat/late\n---\n# TL;DR\nBuilt it late.\n"
    git(commit(tmp_path / "bo", {"status/sessions/2026-05-20-late-bo.md": recap}), "push", "-q")
    assert "Built it late." in run("oxflow-wiki", "context", "--branch", "feat/late", cwd=code).stdout
    assert not list(docs.glob("status/sessions/*late*"))
    git(docs, "remote", "set-url", "origin", tmp_path / "gone.git")
    text = run("oxflow-wiki", "context", "--branch", "feat/other", cwd=code).stdout
    assert ("may be behind" in text, "not on record" in text) == (True, False)
