import datetime as dt

import pytest

from oxflow_brain.reading import code_log
from oxflow_brain.settings import load_settings
from oxflow_brain.support import git as reader
from oxflow_brain.writing.decisions import next_number
from support import commit, git, write

SIGNATURE = "gpgsig -----BEGIN SSH SIGNATURE-----\n U1NIU0lH\n -----END SSH SIGNATURE-----\n"
USER_SETTINGS = {
    "log.showSignature": "true",
    "log.showRoot": "false",
    "log.follow": "true",
    "log.date": "relative",
    "log.decorate": "full",
    "log.abbrevCommit": "true",
    "format.pretty": "oneline",
    "diff.renames": "false",
    "diff.noprefix": "true",
    "diff.relative": "true",
    "diff.orderFile": "missing",
    "color.ui": "always",
    "color.diff": "always",
    "color.grep": "always",
    "grep.fullName": "true",
    "core.quotePath": "true",
    "core.abbrev": "4",
    "i18n.logOutputEncoding": "UTF-16",
    "i18n.commitEncoding": "ISO-8859-1",
    "status.showUntrackedFiles": "no",
    "blame.ignoreRevsFile": "missing",
}


@pytest.fixture
def docs(tmp_path):
    """A folder of a repo with a rename, and a signed commit that only a branch has."""
    commit(tmp_path, {"docs/é.md": "One\n", "docs/decisions/0001-a.md": "# A\n", "app.py": "1\n"}, date="2026-01-05")
    git(tmp_path, "mv", "docs/é.md", "docs/:b\n.md")
    commit(tmp_path, {"app.py": "2\n"}, date="2026-01-06", message="Café\n\n:100644 is no file")
    commit(tmp_path, {"docs/decisions/0002-b.md": "# B\n"}, date="2026-01-07")
    signed = git(tmp_path, "cat-file", "commit", "HEAD").replace("\n\n", f"\n{SIGNATURE}\n")
    id_ = reader.git(tmp_path, "hash-object", "-t", "commit", "-w", "--stdin", stdin=signed.encode())
    git(tmp_path, "branch", "side", id_)
    git(tmp_path, "reset", "-q", "--hard", "HEAD~")
    write(tmp_path, {"docs/oxflow.toml": ""})
    return tmp_path / "docs"


def test_a_log_has_each_commit_with_its_files(docs):
    second, first = reader.log(docs, files=True)
    assert (second.parents, second.subject, second.day) == ((first.hash,), "Café", dt.date(2026, 1, 6))
    assert [(file.path, bool(file.old_blob), bool(file.blob)) for file in second.files] == [
        (":b\n.md", False, True),
        ("é.md", True, False),
    ]
    assert list(reader.read_blobs(docs, [second.files[0].blob, "0" * 40, "HEAD:app.py"])) == [b"One\n", None, b"2\n"]
    assert ("docs/é.md", "docs/:b\n.md") in [change[:2] for change in reader.diff(docs, "HEAD~", "HEAD")]


def test_outside_a_repo_a_log_is_empty_and_a_diff_fails(tmp_path):
    assert reader.log(tmp_path) == []
    with pytest.raises(reader.GitError):
        reader.diff(tmp_path, "HEAD~", "HEAD")


def test_no_setting_of_the_user_changes_what_is_read(docs, monkeypatch):
    def everything():
        hashes = [entry.hash for entry in reader.log(docs, "side")]
        return (
            reader.log(docs, "side", files=True),
            reader.log(docs, "--", ":(literal):b\n.md", files=True),
            list(reader.reflog(docs, "--all", files=True)),
            reader.diffs(docs, hashes, "--root"),
            reader.diff(docs, "HEAD~", "side"),
            code_log.line_history(docs.parent, "app.py", 1),
            reader.git(docs, "diff", "HEAD~"),
            reader.git(docs, "grep", "-l", "One"),
            reader.git(docs, "status", "--porcelain"),
            next_number(load_settings(docs)),
        )

    expected = everything()
    assert all(expected)
    assert expected[-1] == 3
    for name, value in USER_SETTINGS.items():
        git(docs, "config", name, value)
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert everything() == expected
