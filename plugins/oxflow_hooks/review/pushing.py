"""Gets a review to the team, and words the comment that the pull request gets.

Where docs and code are one repo, a workflow's push to the pull request would start checks that wait for approval.
So it pushes a side branch: the pull request's head and one commit, which it picks onto the base after the merge.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import ask_git, git
from oxflow_brain.support.text import counted
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.review.record import Written
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Mode, Offer, version

_COMMENT_MARK = "<!-- oxflow-review -->"
"""The workflow finds its earlier comment by this."""
NO_CODE_COMMENT = f"{_COMMENT_MARK}\nThis pull request has no code to review.\n"


def share(
    settings: Settings, number: int, written: Written, drafts: dict[str, str], *, push: bool
) -> tuple[Written, str]:
    """Commit and push a review as the settings say. With `push`, always push, and raise if that fails.

    `drafts` holds the text that uncommitted files had before the review, which is not ours to push.
    Returns the files under their final names, and a sentence on what happened.
    """
    paths, message = [written.review, *written.changed_decisions], f"Review PR #{number}"
    if push and is_one_repo(settings):
        # The default branch has neither this work nor its recaps yet, so the review joins them on their own branch.
        clone = Clone(settings.docs_root)
        clone.commit_here(clone.on_disk(paths), message)
        git(settings.repo, "push", "--quiet", "origin", "HEAD")
        return written, f"Pushed to origin/{clone.branch}."
    if push:
        settings = replace(settings, capture=replace(settings.capture, commit=True, push=True))
    clone, offers = Clone(settings.docs_root), {}
    committed = clone.blobs(clone.resolve("HEAD"), paths)
    for path in paths:
        before, after = drafts.get(path, clone.text(committed.get(path))), read_raw(clone.root / path)
        mode = Mode.REPLACE if path == written.review else Mode.MERGE
        offers[path] = Offer([(version(before), version(after))], mode)
    report = sending.share(settings, offers, message)
    problem = report.waiting or next((cause for path, cause in report.held.items() if path in paths), None)
    if push and problem:
        raise OxflowError(f"{written.review} is written, but could not be pushed: {problem}")
    review, *decisions = (report.renamed.get(path, path) for path in (written.review, *written.decisions))
    return replace(
        written, review=review, decisions=decisions
    ), f"Not shared yet: {problem}" if problem else report.note


def is_one_repo(settings: Settings) -> bool:
    docs, code = (ask_git(path, "rev-parse", "--show-toplevel") for path in (settings.docs_root, settings.repo))
    return docs == code and settings.docs_root.is_relative_to(code or settings.repo)


def wiki_link(settings: Settings, id_: str) -> str | None:
    return f"{settings.site.url.rstrip('/')}/review/{id_}/" if settings.site.url else None


def comment(settings: Settings, written: Written, concerns: int, side: str | None) -> str:
    """Counts and a link only: more people may read the pull request than may read the wiki."""
    link = wiki_link(settings, written.id)
    place = (
        f"[Read it in the wiki]({link})." if link else "Set `site.url` in oxflow.toml to get a link to the wiki here."
    )
    if side:
        place = f"It is on the branch `{side}`, and reaches the wiki after the merge."
    counts = f"{counted(concerns, 'concern')} and {counted(len(written.decisions), 'proposed decision')}"
    return f"{_COMMENT_MARK}\nThe review of this pull request has {counts}. {place}\n"


def resume_side_branch(docs: Path, branch: str) -> None:
    """Bring back the earlier run's files, so that this run updates them and proposes no decision twice."""
    if git(docs, "ls-remote", "origin", f"refs/heads/{branch}"):
        git(docs, "fetch", "--quiet", "origin", f"refs/heads/{branch}")
        added = git(docs, "diff", "--name-only", "--relative", "-z", "--diff-filter=A", "FETCH_HEAD~", "FETCH_HEAD")
        if missing := [path for path in added.split("\0") if path and not (docs / path).exists()]:
            git(docs, "restore", "--source=FETCH_HEAD", "--worktree", "--", *missing)


def to_side_branch(docs: Path, branch: str, paths: Collection[str], message: str) -> None:
    """The checkout's own branch and index stay as they are."""
    clone = Clone(docs)
    blobs = clone.on_disk(paths)
    if clone.tree("HEAD", blobs) != clone.resolve(f"refs/remotes/origin/{branch}^{{tree}}"):
        git(docs, "push", "--quiet", "--force", "origin", f"{clone.commit('HEAD', blobs, message)}:refs/heads/{branch}")
