"""One table of queries, put to the command and to the browser."""

import json
import re
import shlex
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from oxflow_brain import Kind, Status
from oxflow_brain.queries.search.indexing import choices
from oxflow_brain.queries.search.query import plain_name
from oxflow_wiki.cli import main
from oxflow_wiki.mcp import Answers
from oxflow_wiki.rendering.templates import Ui
from support import EXAMPLE, PROJECT, build, run, shared, write
from support.browser import hosted
from support.findable import EXPORT, FILES, RETRY, WORLD

pytestmark = pytest.mark.slow

ADR_2, ADR_3, ADR_30, ADR_42 = (f"decision/{number:03}" for number in (2, 3, 30, 42))
CHAT = f"{EXPORT}/chat.html"
CLOCKS = "knowledge/memory/learnings/#2026-06-01--clocks-drift"
LOCKS = "knowledge/memory/learnings/#2026-06-02--locks-leak"

# The results that have every word: a list gives their order, and a set does not. `...` stands for the rest.
QUERIES = {
    # Title, then summary, then text, however often the text says it.
    "ltree": [ADR_3, ADR_30, EXPORT],
    "LTREE queue": [ADR_30],
    "ltree backoff": [],
    "zebra-77": [ADR_3],
    # Ids
    "ADR-3": [ADR_3, ...],
    "adr003": [ADR_3],
    "decision/30": [ADR_30, ...],
    "8.2": ["story/8.2", EXPORT],
    "8.1": ["story/8.1", "story/8.2"],
    "8-2": ["story/8.2", ...],
    "8-2 sheet": ["story/8.2", ...],
    "ADR-30 ltree": [ADR_30, ...],
    "Story 8.10": ["story/8.10"],
    "epic 8": ["epic/8", ...],
    "#42": ["review/42", ...],
    "PR #42": ["review/42"],
    "ADR-42": [ADR_42, ...],
    "ADR-3 -kind:decision": set(),
    "0a1b2c3d-0000-4000-8000-123456789abc": [EXPORT],
    "decisions/0003-ltree.md": [ADR_3, EXPORT],
    "ada": ["dev/ada", EXPORT],
    # Parts of paths and identifiers, prefixes and plurals
    "upload/__init__.py": [RETRY],
    "row_count": [EXPORT],
    "parseconfigfile": [EXPORT],
    "ConfigFile": [EXPORT],
    "config server": [EXPORT],
    "0a1b2": [EXPORT],
    "3.11": [RETRY],
    "backo": [RETRY],
    "backoff ji": [RETRY],
    "backoff j": [RETRY],
    "retries": [RETRY],
    "koff": [],
    # Questions, word forms and typos
    "why did we use ltree?": [ADR_3, ADR_30, EXPORT],
    "why did we retry ltree": {ADR_3, ADR_30, EXPORT},
    "why do you retry it": [RETRY],
    "why do we queue ltree": [ADR_30, ADR_3, EXPORT],
    "why did we xylophone": [],
    "why don't we queue ltree? We’ve": [ADR_30],
    "explain ltree": [ADR_3, ADR_30, EXPORT],
    "please remind me why we went with ltree": [ADR_3, ADR_30, EXPORT],
    "why did we choose work": ["review/42"],
    "streaming downloads": [EXPORT],
    "retrying": [RETRY],
    "download": ["story/8.2", EXPORT],
    "bakcoff": [RETRY],
    "spredsheat": ["story/8.2"],
    "ltre quue": [ADR_30],
    # Phrases and pasted lines
    '"kept as labels"': [ADR_3],
    "“KEPT, as labels”": [ADR_3],
    '"labels as kept"': [],
    '"kept as label"': [],
    '"ltree again and ltree again"': [],
    '"bakcoff"': [],
    '"a user" mail': ["story/8.10"],
    '"数据库连接"': [WORLD],
    "a sheet by mail": ["story/8.10"],
    "job aborted status:failed": [RETRY],
    "pull denied tag:latest": [RETRY],
    'Cannot read properties of undefined at "/app/id.js"': [EXPORT],
    'Cannot read properties of undefined at "/app/id.js" author:"wei chen"': [],
    '"labels as kept" ltree paths': [],
    "Status: done once the mirror answers": [RETRY],
    'Cannot read properties of "undefined"': [EXPORT],
    "ltree bakcoff TypeError: no": [],
    'Error: job aborted status: "done"': [],
    # The decision in force comes first, though the old one has the words in its title.
    "whole sheets": [ADR_3, ADR_2],
    "ADR-2 sheets": [ADR_2, ...],
    # Full chats
    "narwhal in:chats": [CHAT],
    'in:chats "buffers every row" author:ada': [CHAT],
    "in:chats": [CHAT],
    "narwhal in:chats author:bob": [],
    "in:chats wombat": [],
    "in:chats badger": [],
    "in:chats walrus": [],
    "in:chats ltree": [],
    # Other scripts
    "cafe lodz hauptstrasse": [WORLD],
    "CAFE\u0301": [WORLD],
    "ltrée ｑｕｅｕｅ": [ADR_30],
    "数据库": [WORLD],
    "连接池 问题": [WORLD],
    "题": [WORLD],
    "数据池": [],
    "为什么修复了数据库": [],
    "キャッシュ 設定": [WORLD],
    "ｷｬｯｼｭ": [WORLD],
    "кодировка हिन्दी 데이터베이스 𠮷野": [WORLD],
    # Filters
    "author:ada": [EXPORT],
    "Author:@BOB": [RETRY, "review/42"],
    "author:ad": [],
    "ltree author:nobody": [],
    "author: ada": [EXPORT],
    "author:Wéi": [WORLD],
    'author:"Wei Chen"': [WORLD],
    "author:cw": [WORLD],
    "author:wei@example.com": [WORLD],
    "kind:person ada": ["dev/ada"],
    'status:"in progress"': ["epic/8", "story/8.2"],
    "status:in progress": ["epic/8", "story/8.2"],
    "story:8-2 kind:story": ["story/8.2"],
    "author:ada author:chen": [WORLD, EXPORT],
    "author:bob sound": ["review/42"],
    "author:bob -kind:review": [RETRY],
    "branch:feat/8-2-export": ["review/42", EXPORT],
    "branch:spike/jitter": [RETRY],
    "kind:recap": [WORLD, RETRY, EXPORT],
    "kind:session -author:ada -author:bob": [WORLD],
    "kind:story -status:backlog": ["story/8.1", "story/8.2"],
    "status:in-progress": ["epic/8", "story/8.2"],
    "status:blocked": [],
    "epic:9": {"epic/9", "story/9.1"},
    "epic:8 kind:story": ["story/8.1", "story/8.2", "story/8.10"],
    "story:8.2": {"story/8.2", EXPORT, RETRY, "review/42", ADR_3, ADR_30},
    "tag:storage": [ADR_30, ADR_3],
    'tag:storage tag:"postgres tips"': [ADR_3],
    "file:src/export/csv_writer.py": {EXPORT, ADR_42, "research/2026-02-01-formats"},
    "file:.\\src\\upload\\__init__.py": [RETRY],
    "kind:decision after:2026-04-20": [ADR_42, ADR_30],
    "kind:decision before:2026-04-20": [ADR_2],
    "kind:session after:2026-04 before:2026-06": [RETRY],
    "kind:session -after:2026-05-02": [RETRY, EXPORT],
    "-kind:story -kind:epic -kind:adr -kind:dev -kind:session -kind:knowledge -kind:doc -kind:research": ["review/42"],
    # Entries of a memory file
    "timezone": [CLOCKS],
    "runner": {CLOCKS, LOCKS},
    "tag:ci": [CLOCKS],
    "author:dara": [CLOCKS],
    "runner after:2026-06-01": [LOCKS],
    # Anything else is text
    "TypeError: Cannot read properties of undefined (reading 'id') at file:///app/main.js:10:5 status:500": [EXPORT],
    "push --force-with-lease -u": [EXPORT],
    "constructor __proto__": [RETRY],
    '+ltree^2 "queue* title:': [],
    '+ltree^ "queue*~': [ADR_30],
    "after:yesterday": [],
    "x" * 5000: [],
    # What is not published is not found.
    "walrus": [],
    "narwhal": [],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp("findable"), FILES)


@pytest.fixture(scope="module")
def url(root, tmp_path_factory):
    with hosted(build(root, tmp_path_factory.mktemp("site"))) as address:
        yield address


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with hosted(build(EXAMPLE, tmp_path_factory.mktemp("sample"))) as address:
        yield address


def command_rows(root, query):
    done = CliRunner().invoke(main, ["search", query, "--json", "--root", str(root)], catch_exceptions=False)
    return json.loads(done.stdout)


def command_finds(root, query):
    return [row["url"].removesuffix("/") for row in command_rows(root, query) if "missing" not in row]


@pytest.mark.parametrize(
    ("query", "expected"), QUERIES.items(), ids=lambda value: value[:40] if isinstance(value, str) else ""
)
def test_the_command_finds(root, query, expected):
    found = command_finds(root, query)
    assert ([*found[:1], ...] if ... in expected else type(expected)(found)) == expected


def test_the_browser_finds_the_same_in_the_same_order(root, url, page):
    page.goto(f"{url}search/?q=sheet")
    results = page.locator("[data-ox=search]")
    expect(results.get_by_role("status")).not_to_be_empty()
    for query in QUERIES:
        results.get_by_role("status").evaluate("status => status.replaceChildren()")
        results.get_by_role("searchbox").fill(query)
        expect(results.get_by_role("status")).not_to_be_empty()
        rows = command_rows(root, query)[:10]
        links = results.locator("ol a").evaluate_all("links => links.map(link => link.href)")
        assert [link.partition("#")[0] for link in links] == [url + row["url"].partition("#")[0] for row in rows], query
        assert results.locator("ol s").all_text_contents() == [w for row in rows for w in row.get("missing", ())[:6]], (
            query
        )


@pytest.mark.parametrize(
    ("query", "first", "missing"),
    [
        ("ltree backoff jitter", RETRY, ["ltree"]),
        ("Cannot read properties of undefined (reading 'id') at file:///app/main.js:77:5", EXPORT, ["77"]),
        ('File "/srv/app/main.js", TypeError: Cannot read properties of undefined', EXPORT, ["srv"]),
        ("为什么修复了数据库", WORLD, ["为什", "什么", "么修"]),
    ],
)
def test_the_closest_say_what_they_lack(root, query, first, missing):
    row = command_rows(root, query)[0]
    assert (row["url"], row["missing"]) == (f"{first}/", missing)


def test_having_every_word_is_a_bonus_and_no_tier(tmp_path):
    notes = {
        "a": "# Field encryption\n\nEach field.",
        "b": "# Notes\n\nA field, and later some encryption, at each level.",
    }
    notes |= {
        "c": "# Notes\n\nA field, and later some more encryption.",
        "d": "# Other\n\nA level.",
        "e": "# Other\n\nOne level.",
    }
    write(tmp_path, {f"research/{name}.md": text for name, text in notes.items()})
    assert [row["id"] for row in command_rows(tmp_path, "encryption level field")][:3] == ["a", "b", "c"]


FRAMES = "".join(f'  File "/srv/lib{n}/mod{n}.py", line {n}, in call{n}\n    step{n}()\n' for n in range(60))
POOL = "TimeoutError: QueuePool limit of size 5 reached, connection timed out"
ERRORS = {
    "research/pool.md": f"# Nightly job\n\nIt died with `{POOL}`.",
    "research/other.md": f"# Other\n\n```\nTraceback (most recent call last):\n{FRAMES[:120]}\nKeyError: limit\n```",
    "research/column.md": '# Migration\n\nIt said: column "owner" of relation "plots" does not exist.',
    "research/beds.md": "---\nstatus: done\n---\n# Beds\n\nEach has a gardener, and reaches the limits.",
}


@pytest.mark.parametrize(
    ("query", "first"),
    [
        (f"Traceback (most recent call last):\n{FRAMES[120:]}sqlalchemy.exc.{POOL}", "pool"),
        (f"{POOL}\n{FRAMES[120:]}", "pool"),
        ('column "gardener" of relation "beds" does not exist', "column"),
        ('Error: column "owner" does not exist, status: "done"', "column"),
    ],
    ids=["last line", "first line", "quoted names", "quoted value"],
)
def test_a_pasted_error_finds_the_record_that_quotes_it(tmp_path, query, first):
    assert command_rows(write(tmp_path, ERRORS), query)[0]["id"] == first


def test_a_word_of_an_error_is_not_corrected(tmp_path):
    said = (Answers(write(tmp_path, ERRORS)).search(f"{start} gardner").heading for start in ("beds", "KeyError:"))
    assert ["Searched for" in heading for heading in said] == [True, False]


@pytest.mark.parametrize(
    ("query", "key"),
    [("why did we go with async", "decision/2"), ("explain field level encryption", "decision/3")],
)
def test_a_filler_word_does_not_beat_a_title(query, key):
    assert key in [row["key"] for row in command_rows(shared("repos") / "adk-secure-sessions", query)[:3]]


@pytest.mark.parametrize(
    "query", ["why did we choose weasyprint", "migrating rates", "pennies", "explain ltree", "advisory lock", "ADR-5"]
)
def test_the_browser_and_the_command_show_the_same_passage(sample, page, query):
    page.goto(f"{sample}search/?{urlencode({'q': query})}")
    rows = command_rows(EXAMPLE, query)[:10]
    expect(snippets := page.locator(".ox-results .ox-result-snippet")).to_have_count(len(rows))
    for snippet, row in zip(snippets.all_text_contents(), rows, strict=True):
        assert snippet.strip("… ")[:60] in row["passage"] or row["passage"].strip("… ")[:60] in snippet, row["key"]


def test_the_manuals_examples_find_something_on_the_sample_site(sample, page):
    manual = (PROJECT / "docs/searching.md").read_text("utf-8")
    rows = manual.partition("| You type |")[2].partition("\n\n")[0].split("\n")[2:]
    queries = [query for row in rows for query in re.findall("`([^`]+)`", row.split("|")[1])]
    pages = [path.read_text("utf-8") for path in (PROJECT / "README.md", *PROJECT.glob("docs/*.md"))]
    commands = [line for text in pages for line in re.findall("^oxflow-wiki search ([^[#\n]+)$", text, re.M)]
    queries += [" ".join(shlex.split(line)) for line in commands]
    page.goto(f"{sample}search/")
    queries += [hint for hint in page.locator(".ox-search-help dt code").all_text_contents() if hint[:5] != "repo:"]
    assert len(queries) > 25
    assert [query for query in queries if not command_finds(EXAMPLE, query)] == []
    for query in queries:
        page.goto(f"{sample}search/?{urlencode({'q': query})}")
        expect(page.locator(".ox-results a").first).to_be_visible()


def test_the_exact_form_ranks_above_another(tmp_path):
    write(
        tmp_path, {f"research/{name}.md": f"# Note\n\nWe {word}." for name, word in (("a", "round"), ("b", "rounded"))}
    )
    assert command_finds(tmp_path, "round") == ["research/a", "research/b"]
    assert command_finds(tmp_path, "rounded") == ["research/b", "research/a"]


def test_each_name_that_the_site_shows_is_a_value():
    assert all(choices()["status"][plain_name(Ui.status_name(status))] == status for status in Status)
    assert all(choices()["kind"][plain_name(kind.spec.one)] == kind for kind in Kind)


def test_the_terminal_says_how_it_read_the_query(root):
    done = CliRunner().invoke(main, ["search", "bakcoff narwhal", "--root", str(root)])
    assert "Lacks: narwhal" in done.stdout
    assert 'Searched for "backoff"' in done.stderr
    assert "Add in:chats" in done.stderr
    assert command_rows(root, "narwhal in:chats")[0]["passage"] == "Why is the narwhal export slow?"


@pytest.mark.parametrize("query", ["", "  ", "*", "\\", "-", '"', "🙂", "\udcff"])
def test_a_query_without_words_finds_nothing(root, query):
    assert command_finds(root, query) == []


def test_json_holds_registry_records(root, url, page):
    registry = page.request.get(f"{url}registry.json").json()["records"]
    found = json.loads(run("oxflow-wiki", "search", "ltree", "--json", cwd=root).stdout)
    assert len(found) == 3
    assert all(record.pop("passage") and record in registry for record in found)


def test_the_terminal_shows_facts_and_says_what_it_left_out(root):
    done = run("oxflow-wiki", "search", "-status:proposed", "ltree", "--limit", "1", cwd=root)
    assert done.stdout.splitlines()[:3] == [
        "ADR-003: Use ltree",
        "  decision · accepted · 2026-04-20 · decisions/0003-ltree.md",
        "  Paths are kept as labels.",
    ]
    assert "1 of 3 results" in done.stderr


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("config httpserv", ["Config", "HTTPServ"]),
        ("cafe hauptstrasse", ["café", "Hauptstraße"]),
        ("数据库", ["数据库"]),
        ("zebra", ["ZEBRA"]),
        ("retries", ["retry"]),
        ("bakcoff", ["backoff"]),
        ("narwhal in:chats", ["narwhal"]),
        ("onerror", ["onerror"]),
    ],
)
def test_the_snippet_marks_what_matched(url, page, query, marks):
    page.goto(f"{url}search/?{urlencode({'q': query})}")
    expect(page.locator(".ox-results .ox-result-snippet").first.locator("mark")).to_have_text(marks)
    expect(page.locator(".ox-results img")).to_have_count(0)


def test_an_entry_of_a_memory_file_leads_to_its_heading(url, page):
    page.goto(f"{url}search/?q=killed")
    page.get_by_role("link", name="Locks leak").click()
    expect(page.locator(":target")).to_contain_text("2026-06-02 · Locks leak")


@pytest.mark.parametrize("verb", ["choose", "pick", "adopt", "go with"])
def test_the_decision_answers_a_question_whatever_its_verb(verb):
    assert command_finds(EXAMPLE, f"why did we {verb} weasyprint")[0] == "decision/006"
