"""Plants the word "walrus" in what must not be published, and searches every file that either profile makes."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oxflow_brain import load
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.site import Site, routes
from support import run, write
from support.docs_repo import everything_in
from support.site import files_of, recap

RECAP = "status/sessions/2026-03-10-otter-ada.md"
FILES = {
    ".obsidian/app.json": "{}",
    "decisions/0002-walrus.md": "---\nprivate: true\n---\n# Walrus",
    "decisions/walrus-too.md": "# Walrus\n\n---\nprivate: true\n---",
    "decisions/walrus(3).md": "---\npublish: false\n---\n# Walrus",
    "decisions/walrus.pem": "walrus",
    # "Otter" is for the team, and not for stakeholders.
    RECAP: recap(title="Otter talks"),
    "decisions/costs.csv": "otter",
    "decisions/export.html": "<p>otter</p>",
    "decisions/otter.png": b"\0otter",
    "decisions/shown.png": b"\0shown",
}
LINKS = (
    "[{label}]({to})",
    '[{label}](<{to}> "A title")',
    "[**{label}** [sic]]({to}#part)",
    "[{label}][r{n}]\n\n[R{n}]: {to}",
    "[{label}]\n\n[{label}]:\n  {to} 'A title'",
    '<a class="x" href="{to}">{label}</a>',
    "<div><A HREF='{to}'><b>{label}</b></A></div>",
    "[![x](shown.png)]({to})",
)
EMBEDS = ("![x]({to})", '<img src="{to}">', '<video src="{to}"></video>', "![x][e{n}]\n\n[e{n}]: {to}")
SPANS = (
    "<private>walrus</private>",
    r"\<private\>walrus\</private\>",
    "&lt;private&gt;walrus&lt;/private&gt;",
    "<private walrus</private>",
    "It`s <private>walrus</private> in `make`",
    "```mermaid\nA[<private>walrus</private>]\n```",
    "Yes<private>[^{n}]</private>\n\n[^{n}]: walrus",
    "<private>![x](otter.png) [y][p{n}]</private>\n\n[p{n}]: https://example.com/walrus",
    "%%walrus%%",
    "[[0002-walrus|a note]] [[Walrus-Too#Walrus]] ![[decisions/walrus(3).md]] ![[../decisions/walrus-too#^a]]",
    "[[costs.csv]] ![[export.html]] [[otter.png]] [[Otter talks]]",
)
PRIVATE = ("0002-walrus.md", "walrus-too.md", "walrus(3).md", "walrus.pem")
INTERNAL = ("costs.csv", "export.html")

pieces = st.one_of(
    st.tuples(st.sampled_from(SPANS), st.just(""), st.just("")),
    st.tuples(st.sampled_from(LINKS), st.sampled_from((*PRIVATE, *INTERNAL, "otter.png")), st.just("this {n}")),
    st.tuples(st.sampled_from(LINKS), st.just(f"../{RECAP}"), st.just("Otter talks")),
    st.tuples(st.sampled_from(EMBEDS), st.sampled_from((*PRIVATE, *INTERNAL)), st.just("")),
)


def published(chosen):
    """Each profile's files, without our own scripts and styles."""
    text = "\n\n".join(form.format(to=to, label=label.format(n=n), n=n) for n, (form, to, label) in enumerate(chosen))
    decision = {"decisions/0001-a.md": f"# A\n\n![A picture](shown.png)\n\n{text}\n\nThe end."}
    with tempfile.TemporaryDirectory() as folder:
        brain = load(write(Path(folder), FILES | decision))
        for profile in ("team", "stakeholder"):
            renderer = Renderer(Site(brain, profile), lambda page, content: f"{page.description}{content}")
            outputs = [output for output in renderer.outputs if not output.route.startswith(routes.ASSETS)]
            files = dict(file for output in outputs for file in renderer.make(output))
            yield files | dict(file for it in renderer.site.attachments.files() for file in renderer.make(it))


def assert_nothing_leaks(chosen):
    for files, words in zip(published(chosen), (["walrus"], ["walrus", "otter"]), strict=True):
        assert not [(name, word) for name, data in files.items() for word in words if word in f"{name}{data}".lower()]
        assert b"The end." in files["decision/001/index.html"]
    assert [name for name in files if name.startswith(routes.ATTACHMENTS)] == ["assets/files/decisions/shown.png"]


def test_no_form_of_link_or_mark_leaks():
    links = [(form, to, "this {n}") for form in LINKS for to in (*PRIVATE, *INTERNAL, "otter.png")]
    links += [(form, f"../{RECAP}", "Otter talks") for form in LINKS]
    embeds = [(form, to, "") for form in EMBEDS for to in (*PRIVATE, *INTERNAL)]
    assert_nothing_leaks([*links, *embeds, *((form, "", "") for form in SPANS)])


@pytest.mark.slow
@settings(max_examples=25, database=None)
@given(st.lists(pieces, min_size=1, max_size=8))
def test_no_mix_of_them_leaks(chosen):
    assert_nothing_leaks(chosen)


def test_a_wiki_link_to_a_private_note_leaves_its_label_and_no_name_in_the_site_or_the_cache(tmp_path):
    notes = {
        "hr/walrus.md": "---\nprivate: true\n---",
        "hr/plan.md": "---\nprivate: true\n---",
        "plan.md": "# Plan",
        "a.md": '---\nsee: "[[walrus]]"\n---\n# A\n\nRead [[walrus|a note]], [[hr/plan]] and [[plan]].',
    }
    site, cache = tmp_path / "site", tmp_path / "cache"
    run("oxflow-wiki", "build", write(tmp_path / "repo", notes), "--out", site, env={"OXFLOW_CACHE_DIR": str(cache)})
    assert "Read a note, (not published) and [[plan]]." in (site / "doc/a/index.md").read_text()
    assert files_of(cache)
    assert not [name for name, data in (files_of(site) | files_of(cache)).items() if b"walrus" in data]


NOTES = {
    "hr/walrus-pay.md": "---\nprivate: true\naliases: [Walrus A]\nalias: Walrus B\n---\n# Walrus cuts",
    "hr/the walrus's.md": "---\nprivate: true\n---\n# Roadmap",
    "hr/draft.md": "---\nprivate: true\n---",
    "decisions/0002-b.md": "---\nprivate: true\n---\n# 2. Buy Walrus",
    "stories/1-2-c.md": "---\nprivate: true\n---\n# Story 1.2: Sell Walrus\n\nStatus: done",
    "plan.md": "# Roadmap",
}


def with_private_notes(tmp_path, text):
    """The record of a note that lies beside `NOTES`, once it is clear that nothing in the brain names them."""
    brain = load(write(tmp_path, NOTES | {"notes/a.md": text}))
    assert "walrus" not in everything_in(brain).lower()
    assert "broken-frontmatter" not in [finding.code for finding in brain.findings]
    return brain.records["doc/notes/a"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_wiki_link_names_no_private_note_by_its_title_or_alias(tmp_path, encoding):
    names = (
        "Walrus cuts#Why",
        "walrus\u00a0a",
        "Walrus B",
        "Walrus pay",
        "Buy Walrus",
        "Sell Walrus",
        "walrus-pay|Walrus A",
    )
    text = " ".join(f"[[{name}]]" for name in (*names, "Walrus cuts|this", "Roadmap"))
    assert with_private_notes(tmp_path, text.encode(encoding)).body.text == "(not published) " * 7 + "this [[Roadmap]]"


@pytest.mark.parametrize(
    ("field", "left"),
    [
        ("related: hr/walrus-pay.md", "(not published)"),
        ("related: walrus-pay, plan", "(not published), plan"),
        ("related: [../hr/walrus-pay.md#why, plan.md]", ["(not published)", "plan.md"]),
        ("related:\n  - 'hr/the walrus''s.md'", ["(not published)"]),
        ('inputs: "..\\\\hr\\\\Walrus-Pay.md"', "(not published)"),
        ("origin: {file: '{project-root}/hr/walrus-pay.md'}", {"file": "(not published)"}),
        ("origin: https://example.test/blob/main/hr/walrus-pay.md", "(not published)"),
        ('note: "See [this](../hr/walrus-pay.md) and walrus-pay.md."', "See this and (not published)."),
        ("stage: draft", "draft"),
        ("origin: src/draft.md", "src/draft.md"),
    ],
)
def test_a_field_holds_no_path_of_a_private_file(tmp_path, field, left):
    assert with_private_notes(tmp_path, f"---\n{field}\n---\n# A").meta == {field.partition(":")[0]: left}


def test_prose_holds_no_path_of_a_private_file(tmp_path):
    text = "See hr/walrus-pay.md, `walrus-pay.md`, plan.md and src/a.py. Not docs/other.md."
    left = "See (not published), `(not published)`, plan.md and src/a.py. Not docs/other.md."
    assert with_private_notes(tmp_path, text).body.text == left


def test_a_word_that_names_a_private_note_in_one_field_stays_in_the_others(tmp_path):
    head = "title: A draft\nrelated:\n- draft\n- walrus-pay\ntags: [draft]\nSee also: draft\nstatus: draft"
    record = with_private_notes(tmp_path, f"---\n{head}\n---\nText.")
    assert (record.title, record.tags, record.status) == ("A draft", ("draft",), "draft")
    assert (record.meta["related"], record.meta["see_also"]) == (["(not published)"] * 2, "(not published)")


def test_a_private_source_leaves_no_file_to_cite(tmp_path):
    assert with_private_notes(tmp_path, "---\nsources: [hr/walrus-pay.md, src/a.py]\n---\n# A").files == ("src/a.py",)


def test_code_keeps_an_identifier_in_double_brackets(tmp_path):
    code = "é `df[[draft]]`\n\n```toml\n[[draft]]\n```\n\n"
    record = with_private_notes(tmp_path, f"{code}[[draft]] `[[Walrus cuts]]` `[[hr/walrus-pay]]`")
    assert record.body.text == f"{code}(not published) `(not published)` `(not published)`"


def test_no_link_or_field_names_an_excluded_note(tmp_path):
    files = dict.fromkeys(("hr/2026/Walrus pay.md", "hr/plan.md", "walrus.draft.md", "plan.md", "src/a.py"), "Text.")
    files["oxflow.toml"] = 'exclude = ["hr/", "*.draft.md", "src/"]'
    files["a.md"] = """
        ---
        related: [hr/2026/Walrus pay.md, walrus.draft]
        files: src/a.py
        ---
        [[walrus pay]] [[2026/Walrus pay#Why|this]] ![[walrus.draft]] [[hr/plan]] [[plan]] [[gone]]"""
    brain = load(write(tmp_path, files))
    assert "walrus" not in everything_in(brain).lower()
    assert brain.records["doc/a"].body.text == "(not published) this (not published) (not published) [[plan]] [[gone]]"
    assert brain.records["doc/a"].files == ("src/a.py",)


def test_the_team_keeps_its_attachments_and_links():
    team, _ = published([(LINKS[3], "costs.csv", "costs"), (LINKS[0], f"../{RECAP}", "talks")])
    assert team["assets/files/decisions/costs.csv"] == b"otter"
    assert f"[costs][r0]\n\n[R0]: costs.csv\n\n[talks](../{RECAP})".encode() in team["decision/001/index.md"]
