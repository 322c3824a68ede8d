"""Keeps the index of recaps current on a remote branch that others push to as well."""

from __future__ import annotations

import tempfile
from pathlib import Path

from oxflow_brain.settings import load_settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import GitError, git
from oxflow_brain.writing.session_index import SessionIndex

_TRIES = 5
# A push with the workflow's own token starts no run. The marker covers a team that gives the job another token.
_MESSAGE = "Refresh the index of recaps [skip ci]"
BOT = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "github-actions[bot]"), ("EMAIL", "github-actions[bot]@users.noreply.github.com"))
}


def refresh(repo: Path, ref: str) -> bool:
    """Push a new index to `ref` if it needs one. After a lost race it is built afresh, so nothing is ever merged."""
    tip = _fetch(repo, ref)
    for _ in range(_TRIES):
        commit = _commit_index(repo, tip)
        if commit is None:
            return False
        try:
            git(repo, "push", "origin", f"{commit}:{ref}")
        except GitError as error:
            ours, tip = tip, _fetch(repo, ref)
            if tip == ours:
                raise OxflowError(
                    f"{error}\nLet the workflow push to this branch, or delete its last step and run "
                    "`oxflow-wiki index` by hand."
                ) from None
        else:
            return True
    raise OxflowError(f"Others pushed first {_TRIES} times. The run for the latest push will refresh the index.")


def _fetch(repo: Path, ref: str) -> str:
    git(repo, "fetch", "--no-tags", "--", "origin", ref)
    return git(repo, "rev-parse", "FETCH_HEAD")


def _commit_index(repo: Path, parent: str) -> str | None:
    """Works in a checkout of its own, so that the caller's files and branch stay as they are."""
    with tempfile.TemporaryDirectory(prefix="oxflow-index-") as scratch:
        git(repo, "worktree", "add", "--detach", scratch, parent, timeout=480)
        try:
            checkout = Path(scratch, git(repo, "rev-parse", "--show-prefix"))
            (settings := load_settings(checkout)).require_no_slips()
            index = SessionIndex(settings)
            if index.is_current():
                return None
            git(checkout, "add", "--force", "--", str(index.write()))
            git(checkout, "commit", "--no-verify", "--message", _MESSAGE, env=BOT)
            return git(checkout, "rev-parse", "HEAD")
        finally:
            git(repo, "worktree", "remove", "--force", scratch)
