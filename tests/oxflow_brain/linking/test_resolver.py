import pytest

from oxflow_brain import load
from oxflow_brain.linking.references import find_references
from oxflow_brain.loader import Loader
from oxflow_brain.markdown.links import WikiLink
from oxflow_brain.profiles import publishable
from oxflow_brain.settings import load_settings
from support import write
from support.docs_repo import PLAN, RECAP, RECAP_KEY, decision, page, pairs, read, recap, review

UUID = "0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0"
FILES = PLAN | {
    RECAP: recap(session_id=UUID),
    "status/reviews/42-export.md": review(),
    "decisions/0003-use-ltree.md": decision(),
    "knowledge/concepts/money.md": "# Money and rounding",
    "specs/a.md": "# A",
    "specs/my notes.md": "# Notes",
    "specs/api/README.md": "# API",
    "specs/pay.md": page("# Pay", private="true"),
    "oxflow.toml": 'exclude = ["hr/"]',
    ".gitignore": "*.log",
    **dict.fromkeys(
        ("specs/a.png", "hr/a.png", "run.log", ".env", "secrets/a.png", "tls.pem", ".github/ci.yml", "CLAUDE.md"), "x"
    ),
}


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    return read(tmp_path_factory.mktemp("repo"), FILES)


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Epic 8, Story 8.2.", {"Epic 8": "epic/8", "Story 8.2": "story/8.2"}),
        ("story 8.10 is not Story 8-1", {"story 8.10": "story/8.10", "Story 8-1": "story/8.1"}),
        ("Stories 8.1, 8.2 and 8.10", {"Stories 8.1": "story/8.1", "8.2": "story/8.2", "8.10": "story/8.10"}),
        ("见Story\u00a08.2中", {"Story\u00a08.2": "story/8.2"}),
        ("(ADR-003/ADR 3/adr#0003)", dict.fromkeys(("ADR-003", "ADR 3", "adr#0003"), "decision/3")),
        ("PR #42 or a long pull request #42", {"PR #42": "review/42", "pull request #42": "review/42"}),
        ("In 2026-04-20-export-ada.", {"2026-04-20-export-ada": RECAP_KEY}),
        (f"Chat {UUID}", {UUID: RECAP_KEY}),
        ("See decisions/0003-use-ltree.md.", {"decisions/0003-use-ltree.md": "decision/3"}),
        (
            "[[money]] [[Money and Rounding|cash]]",
            dict.fromkeys(("[[money]]", "[[Money and Rounding|cash]]"), "knowledge/concepts/money"),
        ),
        ("[[ADR-3]] [[my notes#Top]]", {"[[ADR-3]]": "decision/3", "[[my notes#Top]]": "doc/specs/my notes"}),
        ("Story 8.2.1, Story 8.20, Epic 80, History 8.2, MADR 3, Story 8.x", {}),
        ("https://x.dev/a/long/way/down/ADR-003?q=Epic-8 www.x.dev/decisions/0003-use-ltree.md src/epic-8/", {}),
        ("specs/a.md is this page, and specs/pay.md is private", {}),
    ],
)
def test_references_in_prose(brain, text, links):
    found = brain.resolver.references(text, brain.records["doc/specs/a"])
    assert {text[start:end]: record.key for start, end, record in found} == links


@pytest.mark.parametrize(("text", "label"), [("[[a|b]]", "b"), ("[[a]]", "a"), ("[[a#b]]", "a › b")])
def test_a_wiki_link_shows_its_label(text, label):
    assert WikiLink.parse(text[2:-2]).shown == label


@pytest.mark.parametrize(
    ("href", "kind", "what"),
    [
        ("../decisions/0003-use-ltree.md#why", "record", "decision/3"),
        ("/decisions/0003-use-ltree.md", "record", "decision/3"),
        ("..\\Decisions\\0003-use-ltree", "record", "decision/3"),
        ("my%20notes.md", "record", "doc/specs/my notes"),
        ("api/", "record", "doc/specs/api/README"),
        ("../planning-artifacts/epics.md#story-82-pdf", "record", "story/8.2"),
        ("../decision/003/", "record", "decision/3"),
        ("epic/8/index.md", "record", "epic/8"),
        ("../sprint/", "page", "sprint/"),
        ("a.png?raw=true", "asset", "specs/a.png"),
        *((href, "external", None) for href in ("https://x.dev/a.md", "//x.dev", "mailto:a@x.dev", "#top")),
        *((href, "private", None) for href in ("pay.md", "../hr/a.png", "../.env", "../secrets/a.png", "../tls.pem")),
        *((href, "repo", None) for href in ("../.github/ci.yml", "../CLAUDE.md", "../../outside.png", "../status")),
        *((href, "missing", None) for href in ("gone.md", "../run.log", "b%00", "x" * 5000)),
    ],
)
def test_what_a_link_leads_to(brain, href, kind, what):
    target = brain.resolver.link(href, brain.records["doc/specs/a"])
    assert target.kind == kind
    assert (target.record.key if target.record else what and target.path) == what


@pytest.mark.parametrize(
    ("branch", "key"),
    [
        *(
            (name, "story/8.2")
            for name in ("feat/8-2-export", "8-2", "ada/story-8.2", "feat-08-02_pdf", "feat/8-2-3d-view")
        ),
        ("feat/8-10-xml", "story/8.10"),
        ("epic-8", "epic/8"),
        *(
            (name, None)
            for name in ("feat/8-3-none", "release/8.2", "bump-pillow-8.2", "v8.2", "fix/8.2.1", "2026-8-2-notes")
        ),
    ],
)
def test_a_branch_names_a_story_only_if_it_exists(brain, branch, key):
    assert brain.resolver.branch(branch) is brain.records.get(key)


def test_the_stakeholders_resolver_leads_to_no_other_record(brain):
    resolver = publishable(brain, "stakeholder").resolver
    assert [record.key for *_, record in resolver.references("Epic 8, PR #42, [[money]]", None)] == ["epic/8"]
    assert resolver.link(RECAP, None) == ("private", "", None, "")


def test_a_number_means_the_decision_in_the_nearest_log(tmp_path):
    files = {f"{name}/adr/0001-{name}.md": decision() for name in ("api", "web")} | {"web/notes.md": "See ADR-001."}
    assert pairs(read(tmp_path, files), "mentions") == {("doc/web/notes", "decision/web-1")}


def test_a_link_to_a_file_through_a_linked_folder(tmp_path):
    write(tmp_path, {"docs/adr/0001-x.md": decision(), "a.md": "[why](log/0001-x.md)"})
    (tmp_path / "log").symlink_to("docs/adr")
    assert pairs(load(tmp_path), "mentions") == {("doc/a", "decision/1")}


def test_pages_outside_the_root_link_in_and_are_linked_to(tmp_path):
    files = {
        "wiki/decisions/0001-x.md": decision(text="[How](../../docs/a.md)"),
        "docs/a.md": "[Why](../wiki/decisions/0001-x.md)",
    }
    brain = Loader(load_settings(write(tmp_path, files) / "wiki"), tmp_path / "docs").load()
    assert pairs(brain, "mentions") == {("doc/docs/a", "decision/1"), ("decision/1", "doc/docs/a")}
    assert brain.records["doc/docs/a"].source == "../docs/a.md"


@pytest.mark.parametrize("written", ["Stories  #ABCDEFGHIJ-1", "pull requests #7", f"{'deep/' * 20}a.md", "Story\n8.2"])
def test_a_reference_is_found_whole_far_into_a_text_and_never_inside_an_address(written):
    filler = "Some words that hint at nothing. " * 3
    text = f"{filler}https://example.com/{'x' * 40},ADR-1 {filler}{written} {filler}"
    assert [text[found.start : found.end] for found in find_references(text)] == [written]


@pytest.mark.parametrize("before", ["v2 ", "utf-8,", "PAY.1/x(", "sha256 and " * 9, "v2日本"])
@pytest.mark.parametrize("written", ["Story 8.2", "Epic PAY", "pull request #12", "[[a note v2 b]]"])
def test_what_only_looks_like_a_reference_does_not_hide_the_next(before, written):
    text = f"{before}{written} and x1 more"
    assert [text[found.start : found.end] for found in find_references(text)] == [written]
