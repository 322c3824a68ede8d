"""When a build deletes the saved snapshot."""

from oxflow_brain import snapshot
from oxflow_brain.reading.incoming import pushed_recaps
from oxflow_brain.settings import load_settings
from support import commit, git, write
from support.team import bare_remote, desk

RECAP = "status/sessions/2026-04-20-login-bo.md"


def is_kept(settings):
    snapshot.delete_if_unusable(settings)
    return bool([*snapshot.location(settings).parent.glob("*.snapshot*")])


def test_it_goes_with_a_deleted_file_and_not_with_an_edit(tmp_path):
    settings = load_settings(root := write(tmp_path / "repo", {"notes/plan.md": "Buy a quokka.", "README.md": "# A"}))
    snapshot.make(settings, {})
    write(root, {"README.md": "# B", "notes/new.md": "# New"})
    assert is_kept(settings)
    (root / "notes/plan.md").unlink()
    assert not is_kept(settings)


def test_a_recap_that_is_not_pulled_yet_counts_as_deleted_only_once_it_is_withdrawn(tmp_path):
    remote = bare_remote(tmp_path)
    ada, bo = (desk(tmp_path / name, remote=remote) for name in ("ada", "bo"))
    git(commit(bo.docs, {RECAP: "# TL;DR\nLogin.\n"}), "push", "-q")
    git(ada.docs, "fetch", "-q")
    snapshot.make(ada.settings, pushed_recaps(ada.settings))
    assert is_kept(ada.settings)
    (bo.docs / RECAP).unlink()
    git(commit(bo.docs), "push", "-q")
    git(ada.docs, "fetch", "-q")
    assert not is_kept(ada.settings)
