"""A plan and decisions that stay in the code repo, read through `code.records`."""

import json
import shutil

import pytest

import oxflow_brain
from oxflow_brain.loader import Loader
from oxflow_brain.queries import readout
from oxflow_brain.settings import load_settings
from support import build, commit, git, run, shared, write
from support.chats import Chat, Desk, section
from support.docs_repo import decision, everything_in, found, pairs, recap
from support.site import files_of
from support.team import Talk

EPICS = "## Epic 1: Reports\n\n### Story 1.1: Export\n\nExport as CSV.\n\n### Story 1.2: Print\n\nOn paper.\n"
TRACKER = "development_status:\n  epic-1: in-progress\n  1-1-export: {}\n  1-2-print: backlog\n"
PLAN = {"_bmad-output/epics.md": EPICS, "_bmad-output/sprint-status.yaml": TRACKER.format("ready-for-dev")}
RECAP = "status/sessions/2026-04-02-export-ada.md"
SETTINGS = '[code]\nurl = "https://github.com/acme/app"\npath = "../app"\nrecords = ["_bmad-output", "docs/adr"]\n'


@pytest.fixture
def app(tmp_path):
    files = {"oxflow.toml": 'root = "../docs"', "a.py": "", "NOTES.md": "# Quokka", "docs/adr/0001-csv.md": decision()}
    return commit(tmp_path / "app", PLAN | files, date="2026-04-01")


@pytest.fixture
def docs(tmp_path, app):
    files = {"oxflow.toml": SETTINGS, RECAP: recap("Story 1.1, by ADR-001.", date="2026-04-02")}
    return commit(tmp_path / "docs", files, date="2026-04-02")


def test_the_folders_are_read_and_linked_from_either_repo_and_nothing_else_is(app, docs):
    for brain in map(oxflow_brain.load, (app, docs)):
        assert brain.records["story/1.1"].status == "ready"
        assert str(brain.records["decision/1"].date) == "2026-04-01"
        assert {"story/1.1", "decision/1"} <= {target for _, target in pairs(brain, "mentions")}
        assert "doc/NOTES" not in brain.records


def test_a_worktree_gives_the_plan_of_its_own_branch(app, docs, tmp_path):
    git(app, "worktree", "add", "-b", "feat/1-1-export", tmp_path / "tree")
    write(tmp_path / "tree", {"_bmad-output/sprint-status.yaml": TRACKER.format("review")})
    assert oxflow_brain.load(tmp_path / "tree").records["story/1.1"].status == "review"


def test_a_second_code_repo_reads_the_first_ones_plan_and_adds_its_own_folders(docs, tmp_path):
    write(docs, {"oxflow.toml": SETTINGS + 'repos = [{name = "web", path = "../web", records = ["notes"]}]'})
    files = {"oxflow.toml": 'root = "../docs"', "notes/a.md": "# A", "_bmad-output/epics.md": "## Epic 7: Other"}
    records = oxflow_brain.load(commit(tmp_path / "web", files)).records
    assert ("story/1.1" in records, "doc/notes/a" in records, "epic/7" in records) == (True, True, False)


def test_an_open_loader_follows_edits_and_commits_in_the_code_repo(app, docs):
    (loader := Loader(load_settings(docs))).load()
    write(app, {"docs/adr/0002-tsv.md": decision(supersedes=1)})
    assert loader.changed()
    assert loader.load().records["decision/1"].status == "superseded"
    commit(app, date="2026-04-05")
    assert str(loader.load().records["decision/2"].date) == "2026-04-05"


def test_the_privacy_rules_of_both_repos_apply(app, docs, tmp_path):
    hidden = {
        "_bmad-output/a.md": "---\nprivate: true\n---\n# Quokka",
        "_bmad-output/b.md": "# B\n\n<private>Quokka</private> and quokka-7, see [[ignored]].",
        "_bmad-output/ignored.md": "# Quokka",
        "_bmad-output/drafts/c.md": "# Quokka",
        ".gitignore": "ignored.md",
        "docs/adr/0002-soon.md": decision("Quokka"),
        "mkdocs.yml": "site_name: App\ndraft_docs: 0002-*.md",
        "_bmad-output/team.md": "# Quokka",
        "oxflow.toml": 'root = "../docs"\nexclude = ["drafts/"]\n[privacy]\npatterns = ["quokka-\\\\d"]',
    }
    (write(app, hidden) / "_bmad-output/link.md").symlink_to("../NOTES.md")
    write(docs, {"oxflow.toml": 'exclude = ["team.md"]\n' + SETTINGS})
    for brain in map(oxflow_brain.load, (app, docs)):
        assert "doc/_bmad-output/b" in brain.records
        assert "quokka" not in everything_in(brain).lower()


def test_a_folder_that_is_a_link_is_not_followed(app, docs, tmp_path):
    shutil.rmtree(app / "docs/adr")
    (app / "docs/adr").symlink_to(write(tmp_path / "elsewhere", {"0001-a.md": decision()}))
    brain = oxflow_brain.load(docs)
    assert ("decision/1" in brain.records, found(brain)[0][0]) == (False, "unreached-records")


@pytest.mark.parametrize("folder", [".", "../app", "/etc", "a/../..", "~"])
def test_a_folder_must_be_inside_the_code_repo(tmp_path, folder):
    with pytest.raises(oxflow_brain.OxflowError, match=r"oxflow.toml:2: `code.records` must name folders inside"):
        load_settings(write(tmp_path, {"oxflow.toml": f'[code]\nrecords = ["{folder}"]'}))


def test_the_code_repos_file_wins_over_a_copy(docs):
    brain = oxflow_brain.load(write(docs, {"docs/adr/0001-csv.md": decision("Old")}))
    assert brain.records["decision/1"].title == "Use ltree"
    assert found(brain, "duplicate-id") == [("duplicate-id", "docs/adr/0001-csv.md", 1)]


def test_pages_link_to_the_code_repo_and_show_its_images(app, docs, tmp_path):
    text = "See [the code](../../a.py) and ![a plot](plot.svg)."
    write(app, {"docs/adr/0001-csv.md": decision(text=text), "docs/adr/plot.svg": "<svg/>"})
    git(docs, "remote", "add", "origin", "https://github.com/acme/docs.git")
    site = files_of(build(docs, tmp_path / "site"))
    page = site["decision/001/index.html"].decode()
    assert "github.com/acme/app/blob/HEAD/docs/adr/0001-csv.md" in page
    assert "github.com/acme/app/blob/HEAD/a.py" in page
    assert b"<svg/>" in site.values()
    assert f"github.com/acme/docs/blob/HEAD/{RECAP}" in site["session/2026-04-02-export-ada/index.html"].decode()


def test_a_build_that_cannot_reach_the_code_says_so(app, docs, tmp_path):
    shutil.move(app, tmp_path / "moved")
    assert [code for code, *_ in found(oxflow_brain.load(docs))] == ["unreached-records"]
    assert "could not be read" in run("oxflow-wiki", "build", docs, "--out", tmp_path / "site").stderr
    for page in ("index.html", "sprint/index.html"):
        assert "This wiki is incomplete" in (text := (tmp_path / "site" / page).read_text())
        assert "Nothing to report" not in text
    for command in (["readout"], ["new", "adr", "Any"], ["build", "--profile", "stakeholder"]):
        assert "could not be read" in run("oxflow-wiki", *command, cwd=docs, expect=1).stderr
    assert "Export" in run("oxflow-wiki", "search", "kind:story", cwd=docs, env={"OXFLOW_CODE": "../moved"}).stdout


def test_a_new_decision_continues_the_log_and_changes_nothing_in_the_code_repo(app, docs):
    git(app, "switch", "-c", "other")
    git(commit(app, {"docs/adr/0002-xml.md": decision()}), "switch", "-")
    run("oxflow-wiki", "new", "adr", "Use TSV", "--status", "accepted", "--supersedes", "1", cwd=app)
    assert [path.name for path in (docs / "docs/adr").iterdir()] == ["0003-use-tsv.md"]
    assert oxflow_brain.load(app).records["decision/1"].status == "superseded"
    assert not git(app, "status", "--porcelain")


def test_install_finds_the_plan_and_a_chat_is_told_its_story(app, tmp_path):
    docs = commit(tmp_path / "docs", {"README.md": "# Docs"})
    git(app, "switch", "-c", "feat/1-1-export")
    assert "_bmad-output and docs/adr. They will be published" in run("oxflow-hooks", "install", cwd=app).stdout
    assert "Export" in run("oxflow-wiki", "search", "kind:story", cwd=docs).stdout
    assert "Story 1.1" in run("oxflow-hooks", "read", cwd=app).stdout
    write(app, {"_bmad-output/epics.md": EPICS.replace("as CSV", "as TSV")})
    assert "TSV" in run("oxflow-wiki", "search", "kind:story", "export", cwd=app).stdout
    write(docs, {"oxflow.toml": "[code]\nrecords = []"})
    assert "keeps a plan" not in run("oxflow-hooks", "install", cwd=app).stdout


def test_an_agent_is_told_that_a_source_may_be_in_the_code_repo(app, docs):
    for text in (Talk(app).start(), run("oxflow-wiki", "recall", "use ltree", cwd=app).stdout):
        assert f"{docs}, or else {app}." in text


@pytest.mark.parametrize(("path", "is_held"), [("docs/adr/0002-tsv.md", False), ("other/adr/0002-tsv.md", True)])
def test_a_decision_written_in_the_code_repo_satisfies_the_keeper(app, docs, path, is_held):
    (talk := Talk(app)).start()
    assert bool(talk.turn("We decided on TSV.", {path: decision()})) == is_held


def test_a_recap_has_the_story_and_the_decision_that_its_chat_edited_and_names_no_hidden_file(app, docs, tmp_path):
    files = {
        "_bmad-output/stories/1-2-print.md": "# Story 1.2: Print\n\nStatus: review\n",
        "docs/adr/0002-tsv.md": decision(),
        "_bmad-output/layoffs.md": "---\nprivate: true\n---\n# Quokka",
        "_bmad-output/drafts/merger.md": "# Numbat",
    }
    commit(app, files | {"oxflow.toml": 'root = "../docs"\nexclude = ["drafts/"]'})
    (docs / RECAP).unlink()
    chat, head = Chat(app, branch="work").works(), git(app, "rev-parse", "HEAD")
    for path in files:
        chat.edit(path)
    (ada := Desk(app, docs, docs)).command("capture", "--no-model", chat.save(tmp_path))
    assert (str(ada.recap["story"]), "0002-tsv" in section(ada.recap, "Knowledge delta")) == ("1.2", True)
    published = "".join(file.read_text() for file in (docs / "status").rglob("*.*"))
    assert ("layoffs" in published, "merger" in published) == (False, False)
    assert (git(app, "rev-parse", "HEAD"), git(app, "status", "--porcelain")) == (head, "")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "# App", "docs/guide.md": "# Guide", "docs/2024-notes.md": "# Notes"}, None),
        ({"vendor/lib/docs/adr/0001-a.md": decision(), "tests/fixtures/epics.md": EPICS}, None),
        ({"docs/epics.md": EPICS, "docs/a.md": "# A", "docs/b.md": "# B"}, ["docs/epics.md"]),
        (
            {"docs/epics.md": EPICS, "docs/a.md": "# A"} | {f"docs/adr/000{n}-a.md": decision() for n in "123"},
            ["docs/adr", "docs/epics.md"],
        ),
        (
            {"epics.md": EPICS, "doc/adr/0001-a/README.md": decision(), "doc/adr/0002-b.md": decision()},
            ["doc/adr", "epics.md"],
        ),
    ],
    ids=["ordinary documents", "other people's", "among documents", "above a log", "at the top"],
)
def test_install_publishes_no_more_than_the_records(tmp_path, files, expected):
    docs, app = commit(tmp_path / "docs", {"README.md": "# Docs"}), commit(tmp_path / "app", files)
    run("oxflow-hooks", "install", "--root", docs, cwd=app)
    assert list(load_settings(docs).code.records) == (expected or [])
    assert bool(oxflow_brain.load(docs).of_kind("story")) == bool(expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["aiforge", "vibepdf"])
def test_a_real_plan_gives_the_same_records_and_read_out_from_either_repo(tmp_path, name):
    def read(root):
        brain = oxflow_brain.load(root)
        sprints = readout.Sprints(brain)
        facts = {key: (r.title, r.source, r.status, r.date, r.body.text) for key, r in brain.records.items()}
        return facts, brain.links, json.dumps(readout.as_json(sprints.readout(sprints.between(None, None))))

    whole = tmp_path / "whole"
    shutil.copytree(shared(f"repos/{name}"), whole / "plan", ignore=shutil.ignore_patterns("SOURCE.txt"))
    tracker = next(whole.rglob("sprint-status.yaml"))
    final = tracker.read_text()
    for day, undone in [("2027-03-01", 6), ("2027-03-16", 3), ("2027-03-18", 0)]:
        tracker.write_text(": in-progress".join(final.rsplit(": done", undone)))
        commit(whole, date=day)
    git(tmp_path, "clone", whole, "app")
    docs = commit(tmp_path / "docs", {"oxflow.toml": '[code]\npath = "../app"\nrecords = ["plan"]'}, date="2027-03-01")
    facts, links, report = read(docs)
    assert sum(key.startswith("story/") for key in facts) > 5
    assert (facts, links, report) == read(whole)
