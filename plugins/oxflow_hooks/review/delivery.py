"""Gets a review to the team: as a recap would go, on the pull request's branch, or on a side branch.

Where docs and code are one repo, a workflow's push to the pull request would start checks that wait for approval.
So it pushes a side branch: the pull request's head and one commit, which it picks onto the base after the merge.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from oxflow_brain.reading.code_repos import is_one_repo
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import git
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.review.record import Written
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Mode, Offer, version


def share(
    settings: Settings, written: Written, message: str, drafts: dict[str, str], *, push: bool
) -> tuple[Written, str]:
    """Commit and push a review as the settings say. With `push`, always push, and raise if that fails.

    `drafts` holds the text that uncommitted files had before the review, which is not ours to push.
    Returns the files under their final names, and a sentence on what happened.
    """
    clone, paths = Clone(settings.docs_root), [written.review, *written.changed_decisions]
    if push and is_one_repo(settings):
        # The default branch has neither this work nor its recaps yet, so the review joins them on their own branch.
        clone.commit_here(clone.on_disk(paths), message)
        git(settings.repo, "push", "--quiet", "origin", "HEAD")
        return written, f"Pushed to origin/{clone.branch}."
    if push:
        settings = replace(settings, capture=replace(settings.capture, commit=True, push=True))
    committed, offers = clone.in_head(paths), {}
    for path in paths:
        before, after = drafts.get(path, clone.text(committed.get(path))), read_raw(clone.root / path)
        mode = Mode.REPLACE if path == written.review else Mode.MERGE
        offers[path] = Offer([(version(before), version(after))], mode)
    report = sending.share(settings, offers, message)
    problem = report.waiting or next((cause for path, cause in report.held.items() if path in paths), None)
    if push and problem:
        raise OxflowError(f"{written.review} is written, but could not be pushed: {problem}")
    review, *decisions = (report.renamed.get(path, path) for path in (written.review, *written.decisions))
    note = f"Not shared yet: {problem}" if problem else report.note
    return replace(written, review=review, decisions=decisions), note


def resume_side_branch(docs: Path, branch: str) -> None:
    """Bring back the earlier run's files, so that this run updates them and proposes no decision twice."""
    if git(docs, "ls-remote", "origin", f"refs/heads/{branch}"):
        git(docs, "fetch", "--quiet", "origin", f"refs/heads/{branch}")
        added = git(docs, "diff", "--name-only", "--relative", "-z", "--diff-filter=A", "FETCH_HEAD~", "FETCH_HEAD")
        if missing := [path for path in added.split("\0") if path and not (docs / path).exists()]:
            git(docs, "restore", "--source=FETCH_HEAD", "--worktree", "--", *missing)


def to_side_branch(docs: Path, branch: str, written: Written, message: str) -> None:
    """The checkout's own branch and index stay as they are."""
    clone = Clone(docs)
    blobs = clone.on_disk([written.review, *written.decisions])
    if clone.tree("HEAD", blobs) != clone.resolve(f"refs/remotes/origin/{branch}^{{tree}}"):
        git(docs, "push", "--quiet", "--force", "origin", f"{clone.commit('HEAD', blobs, message)}:refs/heads/{branch}")
