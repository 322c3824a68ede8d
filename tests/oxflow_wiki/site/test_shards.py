"""Shards keep their names when other rows change, and a browser reads all of one answer from one build."""

import json
import random
import shutil

import pytest

from oxflow_wiki.site.shards import INDEX, dataset, table
from support import PROJECT
from support.browser import hosted

ROWS = {f"key{number}": "x" * random.Random(number).randrange(200) for number in range(3000)}


def files_of(rows, limit=2000):
    return dict(dataset({"rows": table(rows.items(), limit)}))


def test_shards_hold_every_row_in_order_within_the_limit():
    shards = list(table(ROWS.items(), 2000))
    assert [tuple(row) for shard in shards for row in json.loads(shard.data)] == sorted(ROWS.items())
    assert max(len(shard.data) for shard in shards) < 2100


@pytest.mark.parametrize("key", ["a", "key0", "key1500", "key1500a", "key77", "z"])
def test_a_new_or_longer_row_changes_few_files(key):
    before, after = files_of(ROWS), files_of(ROWS | {key: "y" * 300})
    assert len(before) > 200
    assert 0 < len(after.keys() - before.keys()) <= 6
    assert [name for name in before.keys() & after.keys() if before[name] != after[name]] == [INDEX]


def test_a_browser_starts_again_when_a_build_replaces_the_one_that_it_reads(tmp_path, page):
    def deploy(mark):
        shutil.rmtree(tmp_path / "data", ignore_errors=True)
        (tmp_path / "data").mkdir()
        for name, data in files_of({key: f"{mark} {value}" for key, value in ROWS.items()}).items():
            (tmp_path / "data" / name).write_bytes(data)

    shutil.copy(PROJECT / "plugins/oxflow_wiki/assets/js/shards.js", tmp_path)
    (tmp_path / "index.html").write_text("<!doctype html>")
    deploy("old")
    page.expose_function("deploy", deploy)
    with hosted(tmp_path) as url:
        page.goto(url)
        read = page.evaluate(
            """async (url) => {
                const read = (await import(`${url}shards.js`)).dataset(new URL("data/", url));
                const marks = (next) => read(async ({ rows }) => {
                    const first = await rows.get("key0");
                    if (next) await deploy(next);
                    return [first, ...(await rows.between("key998", "key999!"))].map((value) => value.split(" ")[0]);
                });
                const interrupted = await marks("new");
                await deploy("newer");
                return [interrupted, await marks()];
            }""",
            url,
        )
    assert read == [["new"] * 3, ["newer"] * 3]
