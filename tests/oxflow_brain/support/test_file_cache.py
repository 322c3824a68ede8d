import datetime as dt
import os
import stat
import time
from pathlib import Path

import pytest

from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record
from oxflow_brain.support.file_cache import FileCache
from oxflow_brain.support.fingerprint import fingerprint

calls = []


def note(text: str) -> Record:
    calls.append(text)
    return Record(Kind.DOC, "a", "A", "a.md", Document(text, 4), date=dt.date(2026, 4, 1), meta={"n": [1, "x"]})


def shout(text: str) -> str:
    return text.upper()


@pytest.fixture
def reopen(tmp_path):
    calls.clear()
    return lambda rules=None: FileCache.open(tmp_path, rules)


def load(cache, private=(), **files):
    with cache.loading() as public:
        results = cache.map(note, files)
        public |= files.keys() - set(private)
    return results


def on_disk(cache):
    return b"".join(path.read_bytes() for path in cache.file.parent.iterdir())


def test_a_later_run_gets_the_same_value_without_the_work(reopen):
    load(reopen(), a="walnut")
    record = load(reopen(), a="walnut")["a"]
    assert (record.key, record.body.text, record.body.line) == ("doc/a", "walnut", 4)
    assert (record.kind, record.date, record.meta) == (Kind.DOC, dt.date(2026, 4, 1), {"n": [1, "x"]})
    assert calls == ["walnut"]


def test_all_that_was_made_of_a_file_goes_when_it_changes_goes_or_hides_anything(reopen):
    files = {"a": "walnut", "b": "hazel", "c": "pecan", "d": "almond"}
    load(cache := reopen(), **files)
    cache.map(shout, files)
    load(reopen(), private="c", a="cashew", c="pecan", d="almond")
    assert calls == [*files.values(), "cashew"]
    assert [word for word in calls if word.encode() in on_disk(cache).lower()] == ["almond", "cashew"]
    assert b"ALMOND" in on_disk(cache)


def test_nothing_of_a_file_that_hides_anything_is_ever_stored(reopen):
    load(cache := reopen(), private="a", a="walnut", b="hazel")
    cache.map(shout, {"a": "walnut"})
    assert [word for word in calls if word.encode() in on_disk(cache).lower()] == ["hazel"]


def test_new_rules_delete_all(reopen):
    load(reopen("old"), a="walnut")
    assert b"walnut" not in on_disk(reopen("new"))


def test_with_no_file_a_result_is_passed_on_as_it_is():
    result = object()
    assert FileCache().map(lambda item: item, {"a": result}) == {"a": result}


@pytest.mark.parametrize(
    "damage",
    [lambda data: data.replace(b"walnut", b"peanut"), lambda data: data[:20_000], lambda data: b"junk" * 999],
    ids=["changed", "cut short", "replaced"],
)
def test_a_damaged_file_is_ignored_and_mended(reopen, damage):
    load(cache := reopen(), a="walnut")
    cache.file.write_bytes(damage(cache.file.read_bytes()))
    assert [load(reopen(), a="walnut")["a"].body.text for _ in range(4)] == ["walnut"] * 4
    assert len(calls) <= 3


def test_a_folder_that_cannot_be_written_means_no_cache(reopen, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("OXFLOW_CACHE_DIR", str(tmp_path / "file/cache"))
    assert load(reopen(), a="walnut")["a"].body.text == "walnut"


def test_text_that_cannot_be_stored_still_comes_back(reopen):
    assert [load(reopen(), a="\ud800")["a"].body.text for _ in range(2)] == ["\ud800"] * 2


def test_only_its_owner_can_read_it(reopen):
    load(cache := reopen(), a="walnut")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache.file, cache.file.parent)] == [0o600, 0o700]


def test_the_cache_of_an_abandoned_repo_is_deleted(reopen):
    load(old := FileCache.open(Path("/gone"), None), a="walnut")
    os.utime(old.file, (time.time() - 40 * 86400,) * 2)
    reopen()
    assert not old.file.exists()


def test_fingerprints_follow_content_and_distrust_what_could_hide_state():
    assert fingerprint([note("a"), Path("x")]) == fingerprint([note("a"), Path("x")]) != fingerprint([note("b")])
    assert fingerprint([note]) != fingerprint([note])
