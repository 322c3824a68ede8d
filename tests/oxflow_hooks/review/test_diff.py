from types import SimpleNamespace

import pytest

from oxflow_brain.loader import load
from oxflow_brain.reading.branches import changes
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import load_settings
from oxflow_hooks.review.diff import Gap, prepare_diff
from support import commit, git
from support.fakes import pem

FILLER = "".join(f"line {n}\n" for n in range(20))


@pytest.fixture
def diff(tmp_path):
    def diff(before, after, settings=""):
        commit(tmp_path, {"oxflow.toml": settings, **before})
        git(tmp_path, "switch", "-qc", "work")
        for name in before.keys() - after.keys():
            (tmp_path / name).unlink()
        loaded = load_settings(commit(tmp_path, after))
        text, gaps = prepare_diff(load(settings=loaded), changes(loaded, "work"), Scrubber(broad=True))
        return SimpleNamespace(text=text, gaps=gaps)

    return diff


@pytest.mark.parametrize("layout", ["", 'root = "plan"', 'root = "notes"\ncode.records = ["plan"]'])
def test_an_excluded_document_is_withheld_but_excluded_code_is_reviewed(diff, layout):
    before = {"plan/a.md": "# A", "notes/a.md": "# A"}
    after = {"plan/hr/pay.md": "Quokka\n", "plan/hr/pay.py": "rate = 1\n", "lib/hr/README.md": "Numbat\n"}
    result = diff(before, before | after, f'exclude = ["hr/"]\n{layout}')
    assert ("Quokka" in result.text, "pay.md" in result.text, "rate = 1" in result.text) == (False, False, True)
    assert ("Numbat" in result.text) == bool(layout)


def test_an_ordinary_change_reads_as_a_unified_diff_whatever_the_users_git_settings(diff, home):
    with (home / ".gitconfig").open("a") as config:
        config.write("[diff]\nnoprefix = true\ncontext = 0\n[color]\nui = always\n")
    result = diff({"a b.py": "one\ntwo\n"}, {"a b.py": "one\n2\n", "é.txt": "héllo\r\n".encode("utf-16")})
    assert result.text == (
        "--- a/a b.py\n+++ b/a b.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
        "--- /dev/null\n+++ b/é.txt\n@@ -0,0 +1 @@\n+héllo\n"
    )
    assert result.gaps == {}


@pytest.mark.parametrize(
    "name", [".env", "app/.env.production.local", ".envrc", "secrets/db.txt", "a/secrets/b/c", "k.PEM"]
)
def test_a_secret_file_is_withheld(diff, name):
    result = diff({name: "plum\n"}, {name: "quince\n"})
    assert (result.text, result.gaps) == ("", {Gap.SECRET: [name]})


def test_a_secret_file_stays_withheld_under_a_new_name(diff):
    assert diff({".env": FILLER + "plum\n"}, {"notes.txt": FILLER + "quince\n"}).text == ""


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", f"<private>\n{FILLER}plum\n{FILLER}</private>\n", f"<private>\n{FILLER}plums\n{FILLER}</private>\n"),
        ("a.md", f"plum\n{FILLER}", f"<private>plum</private>\n{FILLER}"),
        ("a.md", f"plum\n{FILLER}one\n", f"<private>\nplum\n{FILLER}</private>\ntwo\n"),
        ("a.md", "plum\n", "---\nprivate: true\n---\nplums\n"),
        ("a.py", "x = 1\n", "x = 1\n# <private>plum\n"),
        ("a.js", "x = 1\n", "x = `\nhi <private>plum</private>`\n"),
    ],
)
def test_private_text_is_in_neither_version(diff, name, before, after):
    result = diff({name: before}, {name: after})
    assert "plum" not in result.text
    assert list(result.gaps.values()) == [[name]]


def test_the_public_part_of_a_file_is_still_reviewed(diff):
    assert "+open\n" in diff({"a.md": "# A\n"}, {"a.md": "# A\n<private>plum</private>\nopen\n"}).text


def test_a_change_in_the_middle_of_a_key_shows_none_of_it(diff):
    lines = pem(lines=20).split("\n")
    result = diff({"deploy.txt": "\n".join(lines)}, {"deploy.txt": "\n".join(lines[:10] + lines[11:])})
    assert not any(line in result.text for line in lines[1:-1])


def test_a_large_diff_keeps_short_files_whole_and_says_what_it_cut(diff):
    files = {"big.lock": FILLER * 99, "huge.lock": FILLER * 999, "small.py": "x = 1\n", "logo.png": b"\x89PNG\0\0"}
    result = diff({}, files, "[review]\ndiff_chars = 1500")
    assert len(result.text) <= 1500
    assert "+x = 1\n" in result.text
    assert result.gaps == {Gap.CUT: ["big.lock"], Gap.DROPPED: ["huge.lock"], Gap.BINARY: ["logo.png"]}
