import pytest

import oxflow_brain
from oxflow_brain.loader import Loader
from oxflow_brain.settings import load_settings
from support import commit, write
from support.docs_repo import PLAN, RECAP, RECAP_KEY, decision, found, pairs, recap


@pytest.fixture
def loader(tmp_path):
    files = {RECAP: recap("Story 8.2 and ADR-002."), "decisions/0001-a.md": decision(deciders="Ada")}
    return Loader(load_settings(commit(tmp_path, PLAN | files, date="2026-04-01")))


def test_nothing_changed_gives_the_same_brain(loader):
    assert loader.load() is loader.load()
    assert not loader.changed()


def test_an_edit_parses_only_its_file_again(loader, tmp_path):
    before = loader.load()
    write(tmp_path, {RECAP: recap("Story 8.1.")})
    assert loader.changed()
    after = loader.load()
    assert after.records["decision/1"].body is before.records["decision/1"].body
    assert (RECAP_KEY, "story/8.1") in pairs(after, "worked_on")


def test_a_brain_cannot_be_changed(loader):
    with pytest.raises(AttributeError):
        loader.load().findings = ()


def test_files_that_are_arriving_stand_in_for_those_on_disk(loader):
    arriving = {"a.md": b"# A", RECAP: None, "node_modules/b.md": b"# B"}
    records = Loader(loader.settings, arriving=arriving).load().records
    assert ("doc/a" in records, RECAP_KEY in records, "doc/node_modules/b" in records) == (True, False, False)


def test_a_new_file_mends_the_references_of_unchanged_ones(loader, tmp_path):
    assert found(loader.load()) == [("dead-reference", RECAP, 9)]
    write(tmp_path, {"decisions/0002-b.md": decision(supersedes=1)})
    assert (found(loader.load()), loader.load().records["decision/1"].status) == ([], "superseded")
    (tmp_path / "decisions/0002-b.md").unlink()
    assert loader.load().records["decision/1"].status == "accepted"


def test_a_new_title_mends_the_links_of_other_files(tmp_path):
    files = {"a.md": "# A\n\nSee [[Walnuts]] and [[c]].", "b.md": "# B", "c.md": "# C"}
    loader = Loader(load_settings(write(tmp_path, files)))
    assert [link.target for link in loader.load().links] == ["doc/c"]
    write(tmp_path, {"b.md": "# Walnuts\n\nMore."})
    assert [link.target for link in loader.load().links] == ["doc/b", "doc/c"]


@pytest.mark.parametrize("target", ["AGENTS.md", ".github/workflows/ci.yml"])
def test_a_link_follows_a_file_that_is_never_read(tmp_path, target):
    loader = Loader(load_settings(write(tmp_path, {"a.md": f"# A\n\nSee [this]({target})."})))
    dead = found(loader.load())
    assert (dead, loader.changed()) == ([("dead-link", "a.md", 3)], False)
    write(tmp_path, {target: "Text"})
    assert found(oxflow_brain.load(tmp_path)) == []
    write(tmp_path, {".gitignore": target.partition("/")[0]})
    assert found(oxflow_brain.load(tmp_path)) == dead


def test_a_commit_brings_dates(loader, tmp_path):
    write(tmp_path, {"a.md": "# A"})
    assert loader.load().records["doc/a"].date is None
    commit(tmp_path, date="2026-05-01")
    assert str(loader.load().records["doc/a"].date) == "2026-05-01"


def test_a_missing_docs_repo_says_what_to_do(tmp_path):
    with pytest.raises(oxflow_brain.OxflowError, match="Clone the docs repo"):
        oxflow_brain.load(write(tmp_path, {"oxflow.toml": 'root = "../absent"'}))


def test_every_public_name_exists():
    assert [getattr(oxflow_brain, name).__name__ for name in oxflow_brain.__all__] == oxflow_brain.__all__
