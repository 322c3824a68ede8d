"""Commits on pages, and the way from a line or a commit to its records."""

import json
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from oxflow_brain import Kind, load
from oxflow_brain.queries.commits import commits_of
from oxflow_brain.queries.commits.rewrites import final_blobs, log_line
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.search.ranking import search
from oxflow_brain.queries.why import why
from oxflow_brain.reading import code_log
from oxflow_brain.settings import load_settings
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.cli import main
from oxflow_wiki.mcp import Answers
from oxflow_wiki.site import Site
from support import build, commit, git, write
from support.browser import hosted
from support.docs_repo import PLAN, RECAP, RECAP_KEY, decision, recap, review
from support.fakes import KEY
from support.site import Html, Wiki

URL = "https://git.example/acme/app"
SETTINGS = {"oxflow.toml": f'[code]\nurl = "{URL}"\npath = "../app"\n'}
REASONS = {"status/reviews/42-export.md": review(validated="ADR-003"), "decisions/0003-use-ltree.md": decision()}
LINES = "def export(rows):\n    header = build_the_header_row(rows)\n    return header + rows\n"


@pytest.fixture
def app(tmp_path):
    return commit(tmp_path / "app", {"src/old.py": "pass\n"}, date="2026-04-01", message="Start")


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", PLAN | SETTINGS)


def add(app, message, files=None, by="ada <ada@example.com>", date="2026-04-20"):
    git(write(app, files or {}), "add", "-A")
    git(app, "commit", "-q", "--allow-empty", "-m", message, f"--author={by}", date=date)
    return git(app, "rev-parse", "HEAD")


def captured(app, *hashes, **fields):
    """A recap with the fields that a capture gives it."""
    entries, changes = code_log.look_up(app, hashes), code_log.read_changes(app, hashes)
    log = [log_line(entry, entry.subject) for entry in entries]
    return recap(repo="app", commits=list(hashes), commit_log=log, blobs=final_blobs(changes.values()), **fields)


def keys(brain, question):
    return [step.record.key for step in why(brain, question).steps]


def test_a_message_names_its_story_in_many_ways(app, docs):
    named = {
        "Story 8.2: fonts": {"story/8.2", "epic/8"},
        "feat(8.2): fonts": {"story/8.2", "epic/8"},
        "feat(story-8-10): tags": {"story/8.10", "epic/8"},
        "[8.1] Rows": {"story/8.1", "epic/8"},
        "Finish 8-2-pdf": {"story/8.2", "epic/8"},
        "Fonts\n\nStory: 8.2": {"story/8.2", "epic/8"},
        "Keep to ADR-003 (#42)": {"decision/3", "review/42"},
        "feat(8.2): follow ADR-003": {"story/8.2", "epic/8", "decision/3"},
        "fixup! fix(8.1,8.2): rows": {"story/8.1", "story/8.2", "epic/8"},
        "Export\n\n* feat(8.2): fonts": {"story/8.2", "epic/8"},
        "Fonts\n\nSTORY: 8.2": {"story/8.2", "epic/8"},
        "Release 8.2-beta": set(),
        "Go TLS 8.2-only": set(),
        "Write 8.2-pdf files": set(),
        "Keep a 8-2-day cache": set(),
        "Finish 8-2-pdf and fonts": {"story/8.2", "epic/8"},
        "Bump pdfkit to 8.2": set(),
        "Story 9.9 does not exist": set(),
    }
    hashes = {message: add(app, message) for message in named}
    commits = commits_of(load(write(docs, REASONS)))
    assert {message: {r.key for r in commits.find(hash_)[0].ties} for message, hash_ in hashes.items()} == named


def test_a_merged_pull_request_gives_its_story_to_its_own_commits_only(app, docs):
    git(app, "switch", "-qc", "work")
    inside = add(app, "Fonts")
    git(app, "switch", "-q", "main")
    outside = add(app, "Unrelated")
    git(app, "switch", "-q", "work")
    git(app, "merge", "-q", "--no-edit", "main")
    git(app, "switch", "-q", "main")
    git(app, "merge", "--no-ff", "work", "-m", "Merge pull request #42 from acme/feat/8-2-pdf\n\nPDF")
    brain = load(write(docs, REASONS))
    assert keys(brain, inside[:8]) == ["story/8.2", "review/42", "decision/3"]
    assert keys(brain, outside) == []


def test_a_repo_without_recaps_shows_who_did_what(app, docs):
    write(app, {".mailmap": "Grace Hopper <grace@example.com> <gh@old.example>\n"})
    first = add(app, "Story 8.2: <b>fonts</b> for bo@example.com", by="G H <gh@old.example>")
    add(app, f"Story 8.2: use {KEY} <private>for the merger</private>", by="Grace Hopper <grace@example.com>")
    add(app, "Story 8.2: margins\n\nUnlike Story 8.1, it has pages.", by="A. L. <7+lovelace@users.noreply.github.com>")
    add(app, "Story 8.2: bump pdfkit", by="dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>")
    add(app, "Tidy", by="Idle <idle@example.com>")
    wiki = Wiki(docs, {"oxflow.toml": SETTINGS["oxflow.toml"] + '[aliases]\nada = ["lovelace"]\n'})
    assert [dev.id for dev in wiki.renderer.site.brain.of_kind(Kind.DEV)] == ["ada", "grace-hopper"]
    for route in ("story/8.2/", "epic/8/", "dev/grace-hopper/"):
        page = Html(wiki[route])
        assert page.links[first[:7]] == f"{URL}/commit/{first}"
        assert "Story 8.2: <b>fonts</b> for (address)" in page.text
        assert not any(secret in page.text for secret in (KEY, "merger", "@example", "noreply"))
    assert Html(wiki["story/8.2/"].partition("People<")[2]).links.keys() == {"ada", "grace-hopper"}
    assert "a mention" in wiki["story/8.1/"]
    assert "People" not in Html(wiki["story/8.1/"]).text
    assert "grace-hopper Story 8.2" in Html(wiki[""]).text


def everything(docs, profile):
    renderer = Renderer(Site(load(docs), profile), lambda page, content: content)
    return b"".join(data for output in renderer.outputs for _, data in renderer.make(output)).decode(errors="ignore")


def test_a_private_story_hides_a_commit_however_it_is_named_and_a_password_is_scrubbed(app, docs):
    write(docs, REASONS | {"implementation-artifacts/8-1-csv.md": "---\nprivate: true\n---\n# Story 8.1: CSV\n"})
    add(app, "feat(8.1): zanzibar per ADR-003")
    add(app, "feat(8.1): zanzibar, Epic 8")
    add(app, "Story 8.2: prepare 8-1-zanzibar")
    add(app, "Story 8.2: zanzibar\n\n* feat(8.1): rows")
    add(app, "Story 8.2: log in with password=Tr0ub4dor3xx")
    site = everything(docs, "team")
    assert ("zanzibar" in site, "Tr0ub4dor" in site, "log in with" in site) == (False, False, True)


def test_nothing_of_a_private_story_shows_and_stakeholders_see_no_commit(app, docs):
    write(docs, {"implementation-artifacts/8-1-csv.md": "---\nprivate: true\n---\n# Story 8.1: CSV\n"})
    hidden = [add(app, "Story 8.1: zanzibar, for Epic 8", {"src/z.py": "z = 1\n"}, by="Spy <spy@example.com>")]
    git(app, "switch", "-qc", "work")
    hidden.append(add(app, "Zanzibar for Epic 8"))
    git(app, "switch", "-q", "main")
    git(app, "merge", "--no-ff", "work", "-m", "Merge branch 'feat/8-1-csv'")
    shown = add(app, "Story 8.2: kerning", {"src/pdf.py": ""}, by="Grace <grace@example.com>")
    write(
        docs,
        {RECAP: captured(app, hidden[0], files="none").replace(hidden[0], "f" * 40).replace(hidden[0][:7], "f" * 7)},
    )
    team, stakeholders = everything(docs, "team").lower(), everything(docs, "stakeholder").lower()
    assert shown[:7] in team
    assert [word for word in ("zanzibar", "spy", "src/z.py", *(h[:7] for h in hidden)) if word in team] == []
    assert [word for word in ("kerning", "grace", shown[:7]) if word in stakeholders] == []
    for question in (*hidden, "src/z.py:1"):
        assert why(load(docs), question)[1:3] == ([], [])


def rebase(app):
    git(app, "rebase", "-q", "main", "feat/export", date="2026-04-22")
    git(app, "switch", "-q", "main")
    git(app, "merge", "-q", "--ff-only", "feat/export")


def squash(message, then=None):
    def merge(app):
        git(app, "merge", "-q", "--squash", "feat/export")
        add(app, message, then, date="2026-04-22")

    return merge


EDITED = {"src/export.py": LINES + "# Reviewed.\n"}


@pytest.mark.parametrize(
    "merge",
    [
        rebase,
        squash("Export"),
        squash("Export\n\n* Write the export\n\n* Add a header", EDITED),
        squash("Export (#42)", EDITED),
    ],
    ids=["rebased", "squashed, by content", "squashed, by subjects", "squashed, by pull request"],
)
def test_a_line_leads_to_its_reasons_after_a_rewrite_and_a_rename(app, docs, tmp_path, merge):
    git(app, "switch", "-qc", "feat/export")
    first = add(app, "Write the export", {"src/export.py": "def export(rows):\n"})
    second = add(app, "Add a header", {"src/export.py": LINES}, date="2026-04-21")
    write(docs, REASONS | {RECAP: captured(app, first, second, story="8.2")})
    git(app, "switch", "-q", "main")
    add(app, "Meanwhile", {"src/other.py": "1"}, date="2026-04-21")
    merge(app)
    git(app, "mv", "src/export.py", "src/writer.py")
    add(app, "Rename", date="2026-04-23")
    # As in CI, the clone has never seen the chat's own commits.
    git(tmp_path, "clone", "-q", "--no-local", "--single-branch", app, "ci")
    brain = load(write(docs, {"oxflow.toml": '[code]\npath = "../ci"\n'}))
    expected = [RECAP_KEY, "story/8.2", "review/42", "decision/3"]
    assert keys(brain, "src/writer.py:2") == keys(brain, second[:7]) == expected
    listed = {commit.entry.hash for commit in commits_of(brain).of(brain.records["story/8.2"])}
    assert git(app, "rev-parse", "HEAD~") in listed
    assert not listed & {first, second}


def test_a_later_edit_of_a_line_does_not_hide_its_origin(app, docs):
    add(app, "Story 8.1: rows", {"src/a.py": "one = 1\ntwo = 2\n"})
    add(app, "Story 8.2: pages", {"src/a.py": "one = 1\ntwo = 22\n"})
    add(app, "Story 8.10: indent", {"src/a.py": "one = 1\ntwo  =  22\n"})
    brain = load(settings=load_settings(write(app, {"oxflow.toml": 'root = "../docs"\n'})))
    assert [(step.record.id, step.group) for step in why(brain, "src/a.py:2").steps] == [
        ("8.2", "Behind the line"),
        ("8.1", "Behind its earlier versions"),
    ]
    assert keys(brain, "a.py") == ["story/8.10", "story/8.2", "story/8.1"]
    assert "has only 2 lines" in why(brain, "src/a.py:9").note
    write(app, {"src/a.py": "new\n"})
    assert "not committed yet" in why(brain, "src/a.py:1").note


def test_a_shallow_clone_blames_nobody_for_what_came_before_it(app, docs, tmp_path):
    add(app, "Story 8.2: pages", {"src/a.py": "1\n"})
    git(tmp_path, "clone", "-q", "--depth=1", app.as_uri(), "ci")
    answer = why(load(write(docs, {"oxflow.toml": '[code]\npath = "../ci"\n'})), "src/old.py:1")
    assert (answer.steps, "shallow" in answer.note) == ([], True)


def test_without_the_code_the_recaps_still_tell(app, docs):
    hash_ = add(app, "Write the export", {"src/export.py": LINES})
    wiki = Wiki(docs, {"oxflow.toml": f'[code]\nurl = "{URL}"\n', RECAP: captured(app, hash_, story="8.2")})
    for route in (f"{RECAP_KEY}/", "story/8.2/"):
        assert Html(wiki[route]).links[hash_[:7]] == f"{URL}/commit/{hash_}"
        assert "Write the export" in wiki[route]
    brain = load(docs)
    assert keys(brain, hash_[:7]) == keys(brain, "src/export.py:2") == [RECAP_KEY, "story/8.2"]
    index = records_index(brain, commits_of(brain))
    for query in (hash_, hash_[:7].upper()):
        assert {hit.entry.record.key for hit in search(index, query).hits} == {RECAP_KEY, "story/8.2"}
    assert "not at hand" in why(brain, "src/export.py:2").note


@pytest.mark.parametrize(("files", "count"), [({}, 0), ({"src/a.py": ""}, 1)])
def test_the_docs_repos_own_log_counts_only_if_it_holds_code(tmp_path, files, count):
    root = commit(tmp_path, PLAN | files, message="Story 8.2: start")
    commit(root, message="Recap: Story 8.2")
    commit(root, {"plans.md": "---\nprivate: true\n---\n"}, message="Story 8.2: note the merger")
    brain = load(root)
    assert len(commits_of(brain).of(brain.records["story/8.2"])) == count


def test_two_code_repos_keep_their_paths_and_links(app, docs, tmp_path):
    web = commit(tmp_path / "web", {"oxflow.toml": 'root = "../docs"\n'})
    ours, theirs = add(app, "Export (#42)"), add(web, "Export (#42)")
    files = {
        "oxflow.toml": SETTINGS["oxflow.toml"]
        + '[[code.repos]]\nname = "web"\nurl = "https://x.dev/w"\npath = "../web"',
        RECAP: recap(repo="app"),
        "status/sessions/2026-04-21-web.md": recap(repo="web", tldr="See PR #42."),
        "status/reviews/42-export.md": review(repo="app"),
        "status/reviews/web-pr-42-export.md": review(repo="web", pr_number=42),
    }
    wiki = Wiki(docs, files)
    first, second = Html(wiki["review/42/"]).links, Html(wiki["review/web-pr-42/"]).links
    assert (first["Pull request ↗"], second["Pull request ↗"]) == (f"{URL}/pull/42", "https://x.dev/w/pull/42")
    assert (ours[:7] in first, theirs[:7] in first, second[theirs[:7]]) == (
        True,
        False,
        f"https://x.dev/w/commit/{theirs}",
    )
    links = Html(wiki["session/2026-04-21-web/"]).links
    assert (links["↗"], links["PR #42"][-17:]) == ("https://x.dev/w/blob/main/src/export.py", "review/web-pr-42/")
    in_web = ["session/2026-04-21-web", "review/web-pr-42"]
    assert keys(load(web), "src/export.py") == keys(load(docs), "repo:web src/export.py") == in_web
    assert {hit.entry.record.key for hit in search(records_index(load(docs)), "repo:Web").hits} == set(in_web)


def test_no_page_lists_without_bound(tmp_path):
    files = {f"status/sessions/2026-04-20-{n}.md": recap(story="8.2", session_id=n) for n in range(130)}
    wiki = Wiki(tmp_path, PLAN | REASONS | files)
    for route in ("review/42/", "story/8.2/", "epic/8/"):
        assert 90 < wiki[route].count('data-kind="session"') <= 100


def test_an_escaped_private_span_is_cut_from_a_message(app):
    hash_ = add(app, "Fonts &lt;private&gt;for the merger&lt;/private&gt;")
    (entry,) = code_log.look_up(app, [hash_])
    assert entry.subject.startswith("Fonts")
    assert "merger" not in entry.message


def test_a_hash_finds_the_same_in_the_browser_the_command_and_mcp(app, docs, tmp_path, page):
    real = add(app, "Story 8.1: rows")
    expected = {query: ["story/8.1/"] for query in (real, real[:7], real[:9].upper(), f"{URL}/commit/{real}#diff-1")}
    for number, start in enumerate(("123456789012", "007654321098", "abcdefabcdef", "1234e5678901")):
        hash_ = start.ljust(40, "c")
        write(docs, {f"status/sessions/2026-04-20-n{number}.md": recap(session_id=start[::-1], commits=f"[{hash_}]")})
        queries = (hash_, start, start[:7], start[:8], f"what is ({start[:8]})?", f"{URL}/-/commit/{hash_}")
        expected |= {query: [f"session/2026-04-20-n{number}/"] for query in queries}
    write(docs, {"status/sessions/2026-04-21-short.md": recap(commits="[87654321]")})
    write(docs, {"decisions/20260420-dated.md": decision(), "decisions/20260421-dated.md": decision()})
    expected |= {"87654321": ["session/2026-04-21-short/"], "20260421": ["decision/20260421-dated/"], "99999999": []}
    script = """async ([root, query]) => {
        const { openSearch } = await import(`${root}assets/oxflow/search/index.js`);
        return (await openSearch(root)(query, 10)).hits.map((hit) => hit.url);
    }"""
    mcp = Answers(docs)
    with hosted(build(docs, tmp_path / "site")) as url:
        page.goto(url)
        for query, routes in expected.items():
            rows = json.loads(CliRunner().invoke(main, ["search", query, "--json", "--root", str(docs)]).stdout)
            assert [row["url"] for row in rows if "missing" not in row] == routes, query
            assert page.evaluate(script, [url, query]) == [row["url"] for row in rows], query
            assert [block[2:].partition(":")[0] for block in mcp.search(query).blocks] == [r["key"] for r in rows]


def test_why_takes_a_commits_web_address(app, docs):
    hash_ = add(app, "Story 8.1: rows", {"src/a.py": "1\n"})
    add(app, "Story 8.2: pages", {"src/b.py": "1\n"})
    brain = load(docs)
    forms = ("commit/{}", "-/commit/{}?view=inline", "commits/{}/", "pull/7/commits/{}#diff-0aR3", "commit/{}.patch")
    for form in (*forms, "-/merge_requests/7/diffs?commit_id={}"):
        assert keys(brain, f"{URL}/{form.format(hash_)}") == ["story/8.1"], form
    assert keys(brain, f"{URL}/src/commit/{hash_}/src/b.py#L1") == ["story/8.2"]  # A file, as Gitea links to it.
    assert "fffffff is not known here" in why(brain, f"{URL}/commit/{'f' * 40}").note


def test_a_line_of_a_name_that_several_files_have_lists_them(app, docs, tmp_path):
    add(app, "Story 8.1: rows", {"src/a/name.ts": "1\n2\n"})
    add(app, "Tidy", {"src/b/name.ts": "3\n4\n", "lib/name.ts/x": "", "lib/only.ts": "5\n", "a/x.md": "", "b/x.md": ""})
    brain = load(docs)
    assert why(brain, "name.ts:2").note.split("\n  ")[1:] == ["src/a/name.ts:2", "src/b/name.ts:2"]
    assert [step.group for step in why(brain, "a/name.ts:2").steps] == ["Behind the line"]
    assert "leads to no record" in why(brain, "only.ts:1").note
    assert "x.md" not in why(brain, "x.md:1").note

    commit(tmp_path / "web", {"lib/only.ts": "6\n"})
    write(docs, {"oxflow.toml": SETTINGS["oxflow.toml"] + '[[code.repos]]\nname = "web"\npath = "../web"'})
    assert Answers(docs).why("lib/only.ts:1").heading.endswith("repo:app lib/only.ts:1\n  repo:web lib/only.ts:1")
    assert "leads to no record" in why(load(docs), "repo:web lib/only.ts:1").note


def test_a_whole_file_keeps_the_history_of_its_earlier_names(app, docs, tmp_path):
    add(app, "Story 8.1: rows", {"src/export.py": LINES * 3})
    git(app, "mv", "src/export.py", "src/writer.py")
    add(app, "Rename", date="2026-04-21")
    git(app, "mv", "src/writer.py", "src/sheet.py")
    add(app, "Rename and edit", {"src/sheet.py": LINES * 3 + "# More.\n"}, date="2026-04-22")
    add(app, "Story 8.10: another file takes the first name", {"src/export.py": "other\n"}, date="2026-04-23")
    later = {"status/sessions/2026-04-24-other.md": recap(session_id="s2")}
    cites = {"decisions/0003-ltree.md": decision(text="In `src/writer.py`.", date="2026-04-25")}
    answer = why(load(write(docs, {RECAP: recap()} | later | cites)), "src/sheet.py")
    assert [step.record.key for step in answer.steps] == ["decision/3", RECAP_KEY, "story/8.1"]
    assert answer.steps[1].reason == "Touched src/export.py, later renamed to src/sheet.py"
    data = Wiki(docs, {}).renderer
    shards = json.loads(data.find("files/data/index.json"))["tables"]["mentions"]["shards"]
    assert any("src/sheet.py" in dict(json.loads(data.find(f"files/data/{name}.json"))) for _, name in shards)
    assert [commit.subject for commit in answer.commits] == ["Story 8.1: rows"]

    git(app, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", app.as_uri(), "ci")
    assert "story/8.1" in keys(load(write(docs, {"oxflow.toml": '[code]\npath = "../ci"\n'})), "src/writer.py")


def test_a_private_storys_rename_does_not_show_the_new_name(app, docs):
    write(docs, {RECAP: recap(), "implementation-artifacts/8-1-csv.md": "---\nprivate: true\n---\n# Story 8.1: CSV\n"})
    add(app, "Story 8.2: pages", {"src/export.py": LINES})
    git(app, "mv", "src/export.py", "src/zanzibar.py")
    add(app, "Story 8.1: move", date="2026-04-21")
    assert "zanzibar" not in everything(docs, "team")
    assert why(load(docs), "src/").paths == ["src/export.py"]


def test_release_notes_link_no_record(app, docs):
    notes, person = "\n\n* feat(8.1): rows\n* Story 8.2: pages, per ADR-003 (PR #42)", "ada <ada@example.com>"
    bot, agent = "github-actions[bot] <1+github-actions[bot]@example.com>", "Claude <noreply@anthropic.com>"
    everything_named = {"story/8.1", "story/8.2", "epic/8", "decision/3", "review/42"}
    named = {
        (f"chore(main): release 1.2.0 (#50){notes}", bot): set(),
        (f"Weekly digest{notes}", bot): set(),
        (f"Bump guava from 8.1-jre to 8.2-jre{notes}", "dependabot[bot] <d@example.com>"): set(),
        (f"Release v1.2.0{notes}", person): set(),
        (f"chore(release): 1.2.0 [skip ci]{notes}", person): set(),
        (f"Format Story 8.10{notes}", bot): {"story/8.10", "epic/8"},
        ("Format\n\nStory: 8.10", bot): {"story/8.10", "epic/8"},
        (f"Export{notes}", agent): everything_named,
        (f"Release the lock sooner{notes}", person): everything_named,
    }
    hashes = {case: add(app, case[0], by=case[1]) for case in named}
    commits = commits_of(load(write(docs, REASONS)))
    assert {case: {r.key for r in commits.find(hash_)[0].ties} for case, hash_ in hashes.items()} == named
    write(docs, {"implementation-artifacts/8-1-csv.md": "---\nprivate: true\n---\n# Story 8.1: CSV\n"})
    assert commits_of(load(docs)).find(hashes[f"Format Story 8.10{notes}", bot]) == []


@pytest.mark.parametrize(
    ("stories", "expected"),
    [(("8.2", "8.2"), "8.2"), (("8.1", "8.2"), "8.2"), (("8.1", None), "8.1")],
    ids=["one story", "a story each", "only the other chat names one"],
)
def test_a_line_of_a_squash_with_several_recaps_keeps_its_story(app, docs, stories, expected):
    git(app, "switch", "-qc", "feat/export")
    chats = {"a": add(app, "Rows", {"src/a.py": "1\n"}), "b": add(app, "Wait", {"src/b.py": "RETRY_TIMEOUT = 30\n"})}
    for (name, hash_), story in zip(chats.items(), stories, strict=True):
        fields = {"files": f"src/{name}.py", "session_id": name, "branch": "feat/export"}
        text = captured(app, hash_, **fields, **({"story": story} if story else {}))
        text = text.replace("# Decisions\n\nnone", "# Decisions\n\n- Log less.\n- The timeout suits slow links.")
        write(docs, {f"status/sessions/2026-04-20-{name}.md": text})
    git(app, "switch", "-q", "main")
    squash("Export (#7)\n\n* Rows\n\n* Wait")(app)
    recap_step, story_step = why(load(docs), "src/b.py:1").steps
    assert (recap_step.record.key, story_step.record.key) == ("session/2026-04-20-b", f"story/{expected}")
    assert [quote.text for quote in recap_step.quotes] == ["The timeout suits slow links."]


def test_the_files_page_takes_a_commit_and_lists_a_folders_latest(app, docs, tmp_path, page):
    add(app, "Story 8.1: many", {f"src/a{number:02}.py": "1" for number in range(40)})
    last = add(app, "Story 8.2: last", {"src/z.py": "1"}, date="2026-04-21")
    assert [each.subject for each in why(load(docs), "src/").commits] == ["Story 8.2: last", "Story 8.1: many"]
    with hosted(build(docs, tmp_path / "site")) as url:
        page.goto(f"{url}files/?path=src/")
        expect(page.locator(".ox-commits li")).to_contain_text(["Story 8.2: last", "Story 8.1: many"])
        for question in (last[:7], last, f"{URL}/commit/{last}?diff=split"):
            page.goto(f"{url}files/?{urlencode({'path': question})}")
            expect(page.locator(".ox-chain .ox-reason")).to_have_text([f"Named by commit {last[:7]}"])
            expect(page.locator(".ox-chain a")).to_contain_text(["Story 8.2"])


def test_a_new_commit_outdates_the_saved_answer(app, docs):
    for number, story in enumerate(("8.1", "8.2"), 1):
        add(app, f"Story {story}: rows", {"src/a.py": story})
        done = CliRunner().invoke(main, ["why", "src/a.py", "--json", "--root", str(docs)], catch_exceptions=False)
        assert len(json.loads(done.stdout)) == number
