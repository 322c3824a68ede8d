"""The site, the commands, MCP and the Python API open a repo alike, and so give one answer to one question."""

import json
import re

import pytest
from click.testing import CliRunner

from oxflow_brain import OxflowError, load
from oxflow_wiki.cli import main
from oxflow_wiki.mcp import Answers
from support import build, commit, run, write
from support.branch_docs import BRANCH, DOCS, decision
from support.site import Html, files_of

CONFIG = "site_name: Shop\ntheme: material\nplugins: [blog, oxflow]\ndraft_docs: '*-draft.md'\nexclude_docs: internal/"
REPO = DOCS | {
    "mkdocs.yml": CONFIG,
    "docs/adr/0005-draft.md": decision("Move to Zanzibar", "accepted", "For Story 8.2, in `src/export.py`."),
    "docs/adr/0006-round.md": decision("Round once", "accepted", "For Story 8.2, in `src/export.py`."),
    "docs/internal/prices.md": "# Zanzibar",
    **{f"docs/{name}.md": "# Page" for name in ("index", "README", "a b/é", "guide/README", "templates/letter")},
    "docs/blog/index.md": "# Blog",
    "docs/blog/posts/news.md": "---\ndate: 2026-01-02\n---\n# News",
}
KINDS = ("decision", "session", "review", "story", "epic", "doc", "dev")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return commit(tmp_path_factory.mktemp("repo"), REPO, date="2026-04-22")


@pytest.fixture(scope="module")
def site(repo, tmp_path_factory):
    return build(repo, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def published(site):
    return {row["key"]: row for row in json.loads((site / "registry.json").read_text())["records"]}


def command(repo, *args):
    result = CliRunner().invoke(main, [*args, "--root", str(repo)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(repo, *args):
    return json.loads(command(repo, *args, "--json"))


def keys(answer):
    return [match[1] for block in answer.blocks if (match := re.match(r"- (.*?): ", block))]


def text(answer):
    return "\n".join([answer.heading, *answer.blocks])


@pytest.mark.parametrize("kind", KINDS)
def test_all_have_the_same_records(repo, published, kind):
    expected = {key for key, row in published.items() if row["kind"] == kind}
    assert expected
    assert {row["key"] for row in rows(repo, "search", f"kind:{kind}")} == expected
    assert set(keys(Answers(repo).search(f"kind:{kind}"))) == expected
    assert {key for key, record in load(repo).records.items() if record.kind == kind} == expected


def test_all_give_the_same_reasons_for_a_file(repo, site):
    found = [row["key"] for row in rows(repo, "why", "src/export.py")]
    assert keys(Answers(repo).why("src/export.py")) == found
    assert {key for key in found if key.startswith("decision/")} >= {"decision/1", "decision/6"}
    assert "Round once" in "".join(path.read_text() for path in (site / "files").rglob("*.json"))


def test_the_command_and_mcp_recall_the_same(repo):
    said = command(repo, "recall", "round the amounts", "--file", "src/export.py").strip()
    assert "Round once" in said
    assert text(Answers(repo).recall("round the amounts", ["src/export.py"])).strip() == said


def test_all_give_the_same_context_and_readout(repo, site):
    assert text(Answers(repo).branch_context(BRANCH)).strip() == command(repo, "context", "--branch", BRANCH).strip()
    readout = command(repo, "readout").strip()
    assert text(Answers(repo).readout(None, None)).startswith(readout)
    assert "Round once" in readout
    assert "Round once" in Html((site / "sprint/index.html").read_text()).text


def test_none_shows_a_draft_or_an_excluded_page(repo, site):
    mcp = Answers(repo)
    said = [text(mcp.search("zanzibar")), text(mcp.why("export.py")), text(mcp.branch_context(BRANCH))]
    said += [command(repo, *args) for args in (["search", "zanzibar"], ["why", "export.py"], ["readout"])]
    said += [command(repo, "context", "--branch", BRANCH), *map(str, files_of(site).values())]
    assert not any("zanzibar" in each.lower() for each in said)
    with pytest.raises(OxflowError, match="No record"):
        mcp.get_record("ADR-5")


def test_a_printed_address_is_the_sites(repo, published):
    printed = {row["key"]: row["url"] for row in rows(repo, "search", "kind:doc")}
    assert {"", "a%20b/%C3%A9/", "guide/", "doc/docs/README/", "doc/docs/templates/letter/"} < {*printed.values()}
    assert printed == {key: published[key]["url"] for key in printed}


def test_a_printed_address_redirects_to_a_page_that_a_plugin_moved(tmp_path):
    mover = "def on_files(files, config):\n    files.get_file_from_path('guide.md').dest_uri = 'en/guide/index.html'"
    write(tmp_path, {"mkdocs.yml": "site_name: Shop\nhooks: [move.py]", "move.py": mover, "docs/guide.md": "# Guide"})
    (row,) = rows(tmp_path, "search", "guide")
    page = build(tmp_path, tmp_path / "site") / row["url"] / "index.html"
    assert Html(page.read_text()).links == {"Guide": "../en/guide/"}


def test_no_command_that_only_reads_imports_mkdocs(repo):
    script = f"""
import sys
from oxflow_wiki.cli import main
from oxflow_wiki.mcp import Answers
for line in ("search cents", "why export.py", "readout", "context --branch {BRANCH}", "check"):
    main(line.split(), standalone_mode=False)
Answers(None).search("cents")
print([name for name in sys.modules if name.partition(".")[0] in ("mkdocs", "material")])
"""
    assert run("python", "-c", script, cwd=repo).stdout.endswith("\n[]\n")


PAGES = {"docs/guide.md": "# Guide", "docs/internal/prices.md": "# Zanzibar"}
EXCLUDES = "site_name: Shop\nexclude_docs: internal/\n"


@pytest.mark.parametrize(
    "files",
    [
        {"properdocs.yml": EXCLUDES},
        {"mkdocs.yaml": EXCLUDES.encode("utf-16")},
        {"mkdocs.yml": "INHERIT: base/all.yml", "base/all.yml": EXCLUDES},
        {"mkdocs.yml": "draft_docs: !ENV [UNSET_VARIABLE, /internal/]"},
        {"mkdocs.yml": EXCLUDES + "a: !!python/name:no.such.thing\nb: !!python/object/apply:f {}\nc: !relative"},
        {"mkdocs.yml": EXCLUDES + "draft_docs: '!internal/'"},
        {"mkdocs.yml": "site_name: Shop", "properdocs.yml": EXCLUDES},
    ],
)
def test_exclusions_are_read_however_they_are_written(tmp_path, files):
    assert [record.title for record in load(write(tmp_path, PAGES | files)).records.values()] == ["Guide"]


@pytest.mark.parametrize(
    ("files", "address"),
    [
        ({"mkdocs.yml": EXCLUDES + "plugins: [not-installed]"}, "doc/docs/guide/"),
        ({"properdocs.yml": EXCLUDES + "use_directory_urls: false"}, "guide.html"),
    ],
)
def test_exclusions_hold_whether_or_not_the_file_is_used(tmp_path, files, address):
    repo = write(tmp_path / "repo", PAGES | files)
    built = files_of(build(repo, tmp_path / "site"))
    assert [name for name, data in built.items() if b"zanzibar" in data.lower()] == []
    assert [row["url"] for row in json.loads(built["registry.json"])["records"]] == [address]
    assert [row["url"] for row in rows(repo, "search", "kind:doc")] == [address]


@pytest.mark.parametrize("config", [EXCLUDES + "nav: [", "INHERIT: no.yml", "INHERIT: mkdocs.yml", "draft_docs: !x y"])
def test_exclusions_that_cannot_be_read_stop_the_build(tmp_path, config):
    result = CliRunner().invoke(main, ["build", str(write(tmp_path, PAGES | {"mkdocs.yml": config}))])
    assert result.exit_code == 2
    assert "Cannot tell which pages" in result.stderr
    assert not (tmp_path / "site").exists()


def test_a_running_mcp_server_sees_a_new_exclusion(tmp_path):
    mcp = Answers(write(tmp_path, PAGES | {"mkdocs.yml": "site_name: Shop"}))
    assert keys(mcp.search("zanzibar")) == ["doc/docs/internal/prices"]
    write(tmp_path, {"mkdocs.yml": EXCLUDES})
    assert keys(mcp.search("zanzibar")) == []
