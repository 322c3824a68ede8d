"""`oxflow-wiki why` and the `files/` page."""

import json

import pytest
from playwright.sync_api import expect

from oxflow_brain.loader import load
from oxflow_brain.queries.why import why
from oxflow_wiki.site import routes
from support import build, run, write
from support.browser import hosted
from support.findable import EXPORT, FILES, RETRY

WRITER = "src/export/csv_writer.py"
QUESTIONS = {
    WRITER: [WRITER],
    "csv_writer.py": [WRITER],
    "export/CSV_Writer.py": [WRITER],
    " .\\src\\export\\csv_writer.py:12:3 ": [WRITER],
    f'"{WRITER}"': [WRITER],
    f"{WRITER}:12: error: no": [WRITER],
    f'File "{WRITER}", line 12, in write': [WRITER],
    f"/home/ada/app/{WRITER}": [WRITER],
    f"https://git.example/team/app/blob/main/{WRITER}#L4-L9": [WRITER],
    f"https://git.example/team/app/blob/main/{WRITER}?plain=1#L4C2-L9C5": [WRITER],
    "https://git.example/team/app/-/blob/main/docs/Read%20Me.txt?ref_type=heads&x=100%": ["docs/Read Me.txt"],
    f"{WRITER}::TestRows::test_quotes[a:1]": [WRITER],
    f"{WRITER}(12,3)": [WRITER],
    f"{WRITER}(12,3): error TS2345: no": [WRITER],
    "__init__.py": ["src/export/__init__.py", "src/upload/__init__.py"],
    "src/export/": ["src/export/__init__.py", WRITER, "src/export/csv_writer.pyi"],
    "export": ["src/export/__init__.py", WRITER, "src/export/csv_writer.pyi", "tests/src/export/helper.py"],
    "docs/Read Me.txt": ["docs/Read Me.txt"],
    "buffer.py": ["src/legacy/buffer.py"],
    "writer.py": [],
    "other/csv_writer.py": [],
    "src/exp": [],
    "/": [],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp("findable"), FILES)


@pytest.fixture(scope="module")
def brain(root):
    return load(root)


@pytest.fixture(scope="module")
def url(root, tmp_path_factory):
    with hosted(build(root, tmp_path_factory.mktemp("site"))) as address:
        yield address


@pytest.mark.parametrize(("question", "paths"), QUESTIONS.items())
def test_a_question_matches_whole_names(brain, question, paths):
    assert why(brain, question).paths == paths


def test_records_that_name_the_file_come_first_and_each_step_says_how_we_know(brain):
    recap = f"the recap “{brain.records[EXPORT].title}”, which touched {WRITER}"
    assert [(step.record.key, step.reason) for step in why(brain, WRITER).steps] == [
        (EXPORT, f"Touched {WRITER}"),
        ("research/2026-02-01-formats", f"Cites {WRITER}"),
        ("decision/30", f"Validated by PR #42, on the branch of {recap}"),
        ("decision/3", f"Recorded by {recap}"),
        ("review/42", f"Reviews the branch of {recap}"),
        ("story/8.2", f"Worked on in {recap}"),
    ]


def test_each_record_gives_the_passage_that_answers(tmp_path):
    choices = "# TL;DR\n\nTuned.\n\n# Decisions\n\n- Log less.\n- The uploader waits 30 minutes, for slow links.\n"
    files = {
        "status/sessions/2026-05-01-tune.md": f"{choices}\n# Files touched\n\nsrc/uploader.py, src/other.py",
        "decisions/0001-retry.md": "# Retry\n\n## Context\n\nIt fails.\n\n## Decision\n\nRetry twice.\n\n"
        "## Consequences\n\nSlower. So `src/uploader.py` must be idempotent. Fine.\n\n- `src/other.py`",
    }

    def passages(path):
        done = run("oxflow-wiki", "why", path, "--json", cwd=write(tmp_path, files))
        return [row["passage"] for row in json.loads(done.stdout)]

    waits = "The uploader waits 30 minutes, for slow links."
    assert passages("uploader.py") == ["So src/uploader.py must be idempotent.", waits]
    assert passages("other.py") == ["Retry twice.", f"Log less.\n{waits}"]
    assert f"  > {waits}\n" in run("oxflow-wiki", "why", "uploader.py", cwd=tmp_path).stdout


def test_the_page_tries_again_on_enter(url, page):
    page.route("**/files/data/*", lambda route: route.abort())
    page.goto(f"{url}files/?path={WRITER}")
    expect(page.get_by_text("could not be loaded")).to_be_visible()
    page.unroute("**/files/data/*")
    page.locator("[data-ox=files] input").press("Enter")
    expect(page.locator(".ox-chain li")).to_have_count(6)


def test_a_superseded_decision_gives_way_to_its_successor(brain):
    [(record, reason, *_)] = why(brain, "buffer.py").steps
    assert (record.key, reason) == ("decision/3", "Replaces ADR-002, which cites src/legacy/buffer.py")


def test_a_base_name_finds_the_file_at_every_depth_and_counts_for_its_full_path(tmp_path):
    files = {"a.md": "See `reporter.ts`.", "b.md": "See `src/core/reporter.ts`."}
    brain = load(write(tmp_path, files))
    assert {step.record.id for step in why(brain, "reporter.ts").steps} == {"a", "b"}
    assert [(step.record.id, step.group) for step in why(brain, "src/core/reporter.ts").steps] == [
        ("b", "Notes"),
        ("a", "Inferred"),
    ]


def test_decisions_that_supersede_each_other_end_the_trail(tmp_path):
    files = {f"decisions/000{a}-x.md": f"# X\n\nStatus: superseded by ADR-{b}\n\n`src/a.py`" for a, b in ("12", "21")}
    assert why(load(write(tmp_path, files)), "a.py")[:2] == (["src/a.py"], [])


def test_the_command_reads_a_path_as_the_shell_does(root, tmp_path):
    write(tmp_path, {"oxflow.toml": f"root = '{root}'", "src/upload/__init__.py": ""})
    done = run("oxflow-wiki", "why", "__init__.py", "--json", cwd=tmp_path / "src/upload")
    assert [record["key"] for record in json.loads(done.stdout) if record["kind"] == "session"] == [RETRY]


def test_the_command_prints_groups_with_reasons(root):
    text = run("oxflow-wiki", "why", WRITER, cwd=root).stdout
    assert text.index("History") < text.index("Inferred") < text.index("ADR-003: Use ltree")
    assert f"  Touched {WRITER}\n" in text
    assert "No record names nope.py" in run("oxflow-wiki", "why", "nope.py", cwd=root).stderr
    assert "Name a file" in run("oxflow-wiki", "why", "", cwd=root, expect=2).stderr


def test_the_page_agrees_with_the_command(brain, url, page):
    page.goto(f"{url}files/?path=src")
    finder = page.locator("[data-ox=files]")
    expect(finder.get_by_role("status")).not_to_be_empty()
    for question in QUESTIONS:
        finder.get_by_role("status").evaluate("status => status.replaceChildren()")
        finder.get_by_role("searchbox").fill(question)
        expect(finder.get_by_role("status")).not_to_be_empty()
        shown = finder.locator(".ox-chain li").evaluate_all(
            """steps => steps.map(step => [
                step.querySelector("a").href.split("#")[0], ...[...step.querySelectorAll("p")].map(p => p.textContent),
            ])"""
        )
        steps = why(brain, question).steps
        assert shown == [[url + routes.of(s.record), *(q.text for q in s.quotes), s.reason] for s in steps], question


def test_an_engineer_goes_from_a_recap_to_the_decision_behind_a_file(url, page):
    page.goto(f"{url}{EXPORT}/")
    page.locator(f"a[href*='files/?path={WRITER}']").first.click()
    expect(page.get_by_role("heading", name="Inferred")).to_be_visible()
    expect(page.get_by_role("link", name="in the code repo")).to_have_attribute(
        "href", f"https://git.example/team/app/blob/main/{WRITER}"
    )

    field = page.locator("[data-ox=files]").get_by_role("searchbox")
    field.fill("src/legacy")
    page.get_by_role("link", name="src/legacy/buffer.py", exact=True).click()
    expect(field).to_have_value("src/legacy/buffer.py")
    expect(page.locator(".ox-reason")).to_contain_text("Replaces ADR-002")
    page.go_back()
    expect(field).to_have_value("src/legacy")
    page.go_forward()
    page.get_by_role("link", name="ADR-003: Use ltree").click()
    expect(page.locator("h1")).to_contain_text("Use ltree")
    assert page.outside == []
