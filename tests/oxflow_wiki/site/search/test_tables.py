"""The index as files, on a generated repo that needs several shards."""

import datetime as dt
import json
import random
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from lunr.index import Index as LunrIndex
from playwright.sync_api import expect

from oxflow_brain import load
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.search.ranking import search
from oxflow_brain.queries.search.words import is_common, stem
from oxflow_wiki.pages.search import index_files
from oxflow_wiki.site import Site, routes
from support import PROJECT, build
from support.browser import hosted

pytestmark = pytest.mark.slow

QUERIES = [
    "timeout",
    "cache timeout",
    "why is the api migrating schemas",
    "deplyo queue",
    "ca",
    "error -author:bob after:2024-01-10",
    "story 3.2",
    '"the the"',
    '"to the the" cache',
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    subprocess.run([sys.executable, PROJECT / "scripts/gen_brain.py", root, "--sessions", "100"], check=True)
    return root


@pytest.fixture(scope="module")
def index(root):
    return records_index(load(root))


@pytest.fixture(scope="module")
def url(root, tmp_path_factory):
    with hosted(build(root, tmp_path_factory.mktemp("site"))) as address:
        yield address


def files_of(root):
    return dict(index_files(Site(brain := load(root)), records_index(brain)))


def test_each_shard_of_terms_is_a_lunr_index(root, index):
    files = files_of(root)
    listed = json.loads(files["index.json"])["tables"]["terms"]["shards"]
    assert len(listed) > 3
    for first, name in listed:
        shard = LunrIndex.load(files[f"{name}.json"].decode())
        query = shard.create_query()
        query.term(first, use_pipeline=False)
        hits = [(hit["match_data"].metadata[first]["text"]["entries"][0], hit["score"]) for hit in shard.query(query)]
        assert {ref: score for refs, score in hits for ref in refs.split()} == index.weights(first)


def test_two_new_words_change_a_few_files(root):
    recap = sorted(root.glob("status/sessions/*.md"))[50]
    text = recap.read_text()
    recap.write_text(text.replace("# Key steps\n\n- ", "# Key steps\n\n- Quokka zebra "))
    after = files_of(root)
    recap.write_text(text)
    assert len(after) > 50
    # Two shards of terms, two of spellings, one of results, and one for each of three new pairs and one that is gone.
    assert 0 < len(after.keys() - files_of(root).keys()) <= 11


def test_the_next_recap_leaves_the_others_refs_alone(root, index):
    day = load(root).today + dt.timedelta(days=1)
    (note := root / f"status/sessions/{day}-new-bob.md").write_text("# TL;DR\n\nQuokka.")
    after = records_index(load(root))
    note.unlink()
    assert len(after.entries.keys() ^ index.entries.keys()) == 1


def test_the_browser_ranks_across_shards_as_the_command_does(index, url, page):
    rng = random.Random(1)
    lines = [rng.choice(entry.parts).text[:90] for entry in rng.sample(list(index.entries.values()), 8)]
    jumbled = [" ".join(rng.sample(index.terms.keys, count)) for count in (7, 22, 40, 200)]
    page.goto(url)
    for query in (*QUERIES, *lines, *jumbled, f'Error: {jumbled[3]} "{lines[0]}" {lines[1]}'):
        expected = [[routes.of(hit.entry.record), hit.missing] for hit in search(index, query).hits]
        found = page.evaluate(
            """async ([root, query]) => {
                window.ask ??= (await import(`${root}assets/oxflow/search/index.js`)).openSearch(root);
                return (await ask(query, 1000)).hits.map((hit) => [hit.url, hit.missing]);
            }""",
            [url, query],
        )
        assert expected
        assert found == expected, query


def test_a_query_fetches_only_the_shards_of_its_words_and_results(url, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url.removeprefix(url)))
    page.goto(url)
    assert not [name for name in fetched if name.startswith("search/") or "lunr" in name]
    page.goto(f"{url}search/?{urlencode({'q': 'cache timeout'})}")
    expect(page.locator(".ox-results a")).to_have_count(10)
    assert 0 < len([name for name in fetched if name.startswith("search/records/")]) <= 17


def test_both_stemmers_and_lists_of_common_words_agree(url, page):
    prose = " ".join(path.read_text() for path in (PROJECT / "docs").glob("*.md")) + " try trying lay deploys keyed"
    words = sorted({word for word in prose.lower().split() if word.isalpha()})
    page.goto(url)
    in_browser = page.evaluate(
        """async ([root, words]) => {
            await (await import(`${root}assets/oxflow/search/words.js`)).loadLunr(root);
            const { stem, isCommon } = await import(`${root}assets/oxflow/search/words.js`);
            return words.map((word) => [stem(word), isCommon(word)]);
        }""",
        [url, words],
    )
    assert in_browser == [[stem(word), is_common(word)] for word in words]


def test_lunr_js_keeps_every_term_with_digits(url, page):
    terms = sorted(f"e{number**2}" for number in range(1, 3001))  # As shipped, it loses e797449.
    page.goto(url)
    kept = page.evaluate(
        """async ([root, terms]) => {
            const { loadLunr } = await import(`${root}assets/oxflow/search/words.js`);
            return (await loadLunr(root)).TokenSet.fromArray(terms).toArray();
        }""",
        [url, terms],
    )
    assert sorted(kept) == terms


@pytest.mark.parametrize(
    ("route", "link"),
    [
        ("search/?q=cache", ".ox-results a"),
        ("files/?path=src", ".ox-chain a"),
        ("sessions/?sort=title", ".ox-list-found .ox-row-title a"),
        ("graph/?with=session", ".ox-node-title"),
    ],
)
def test_back_returns_to_the_same_results_and_position(url, page, route, link):
    page.goto(url + route)
    links = page.locator(link)
    button = page.get_by_role("button", name="Show more")
    button.wait_for()
    first_count = links.count()
    button.click()
    expect(links.nth(first_count)).to_be_attached()
    links.last.scroll_into_view_if_needed()
    shown, top = links.all_text_contents(), page.evaluate("scrollY")
    links.last.click()
    expect(page).not_to_have_url(url + route)
    page.go_back()
    expect(links).to_have_text(shown)
    expect(links.last).to_be_focused()
    assert page.evaluate("scrollY") == top > 0
