import datetime as dt

import pytest

from support.docs_repo import found, page, read


@pytest.mark.parametrize(
    ("path", "key", "title", "date"),
    [
        ("research/2026-04-20-pdf-engines.md", "research/2026-04-20-pdf-engines", "Pdf engines", "2026-04-20"),
        ("status/daily/2026-04-20.md", "daily/2026-04-20", "2026-04-20", "2026-04-20"),
        ("Status/Daily/2026/04/20.md", "daily/2026-04-20", "2026-04-20", "2026-04-20"),
        ("knowledge/concepts/money.md", "knowledge/concepts/money", "Money", None),
        (".knowledge/patterns/index.md", "knowledge/patterns/index", "Patterns", None),
        ("docs/memory/learnings.md", "knowledge/memory/learnings", "Learnings", None),
        ("specs/v1.2 plan.markdown", "doc/specs/v1.2 plan", "V1.2 plan", None),
        ("README.md", "doc/README", "README", None),
    ],
)
def test_what_a_path_gives(tmp_path, path, key, title, date):
    (record,) = read(tmp_path, {path: "Some text."}).records.values()
    assert (record.key, record.title, record.date and record.date.isoformat()) == (key, title, date)


def test_an_ambiguous_date_in_a_name_is_not_guessed(tmp_path):
    brain = read(tmp_path, {"status/daily/03-04-2026.md": "Work."})
    assert (brain.records["daily/03-04-2026"].date, found(brain)[0][0]) == (None, "ambiguous-value")


def test_the_title_leaves_the_body(tmp_path):
    record = read(tmp_path, {"a.md": "# The *plan*\n\n**Owner:** Ada\n\nWe ship in May."}).records["doc/a"]
    assert (record.title, record.summary, record.body.sections) == ("The plan", "We ship in May.", [])


def test_a_readme_with_a_centred_title(tmp_path):
    text = '<h1 align="center">Plumb<b>line</b></h1>\n\nPrices jobs.\n\n## Install'
    assert read(tmp_path, {"README.md": text}).records["doc/README"].title == "Plumbline"


def test_an_okf_concept(tmp_path):
    fields = {
        "type": "Concept",
        "title": "Money",
        "description": "How we round.",
        "tags": "a, b",
        "resource": "./src/money/",
    }
    text = page("See `src/round.py:12`, lib/tax.rb and/or `os.path`.", **fields, timestamp="2026-07-01T13:10:47Z")
    record = read(tmp_path, {".knowledge/money.md": text}).records["knowledge/money"]
    assert (record.title, record.summary, record.tags, record.date) == (
        "Money",
        "How we round.",
        ("a", "b"),
        dt.date(2026, 7, 1),
    )
    assert (record.meta["type"], record.files) == ("Concept", ("src/money", "src/round.py", "lib/tax.rb"))


@pytest.mark.parametrize(
    "text",
    [
        "# Learnings\n\n## 2026-10-28 · Retry\n\n> agent: claude · tags: a, b\n\nText.\n\n## 2026-09-01 · Older",
        "# Log\n\n## 2026-10-28\n\n* Added a page.",
        "---\ntimestamp: 2026-01-01\n---\nThe truth now.\n\n---\n\n- **2026-03-01** | Met\n- **2026-10-28** | Hired",
    ],
)
def test_a_memory_file_a_log_or_a_timeline_is_as_new_as_its_latest_entry(tmp_path, text):
    assert read(tmp_path, {"knowledge/a.md": text}).records["knowledge/a"].date == dt.date(2026, 10, 28)


def test_of_two_files_with_one_id_the_second_takes_its_stem(tmp_path):
    paths = ("decisions/0003-a.md", "decisions/003-b.md", "research/x/n.md", "research/y/n.md")
    brain = read(tmp_path, dict.fromkeys(paths, "# Text"))
    assert {key: record.source for key, record in brain.records.items()} == dict(
        zip(("decision/3", "decision/003-b", "research/n", "research/n-2"), paths, strict=True)
    )
    assert found(brain) == [("duplicate-id", paths[1], 1), ("duplicate-id", paths[3], 1)]
    assert all(path in brain.findings[0].message for path in paths[:2])


def test_an_okf_bundle_links_from_its_own_top_and_has_nested_fields(tmp_path):
    concept = page("[Map](/index.md)", type="Table", generated="{at: 2026-04-20T10:00:00Z}", sources="[resource: a.py]")
    files = {"index.md": "# Site", ".knowledge/index.md": "[Orders](/db/orders.md)", ".knowledge/db/orders.md": concept}
    brain = read(tmp_path, files)
    orders = brain.records["knowledge/db/orders"]
    assert (orders.date, orders.files, found(brain)) == (dt.date(2026, 4, 20), ("a.py",), [])
    assert [link.target for link in brain.outgoing(orders)] == ["knowledge/index"]
