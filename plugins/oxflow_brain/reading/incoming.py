"""The recaps that teammates have pushed, and that a checkout lacks until its next pull."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from oxflow_brain.reading.branches import commits_named
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.support.git import GitError, ask_git, git, read_blobs

_FETCH_SECONDS = 15


def pushed_recaps(settings: Settings, limit: int | None = 200, tip: str | None = None) -> dict[str, bytes | None]:
    """Those that are new or changed at `tip`, by default the remote's trunk as last fetched. None: withdrawn.

    One that the user has changed in the checkout is left out, since their version may be private. `limit` keeps the
    latest.
    """
    root, folders = settings.docs_root, [folder_prefix(folder) or "." for folder in settings.folders.sessions]
    if not tip and (root != settings.repo or settings.capture.push) and (remote := remote_of(root)):
        tip = f"refs/remotes/{remote}/HEAD"

    def listed(*command: str) -> set[str]:
        return set(filter(is_markdown, (ask_git(root, *command, "--", *folders) or "").split("\0")))

    changed = ("diff", "--name-only", "--no-renames", "--relative", "-z")
    if not (tip and folders and (theirs := listed(*changed, f"HEAD...{tip}"))):
        return {}
    ours = listed(*changed, git(root, "merge-base", "HEAD", tip)) | listed("ls-files", "-z", "--others")
    paths = sorted((path for path in theirs - ours if "\n" not in path), reverse=True)[:limit]
    return dict(zip(paths, read_blobs(root, [f"{tip}:./{path}" for path in paths]), strict=True))


def recaps_for_review(settings: Settings, branch: str) -> dict[str, bytes | None]:
    """Where docs and code are one repo, a branch's recaps travel on that branch."""
    tips = commits_named(settings, branch) if settings.docs_root.is_relative_to(settings.repo) else []
    return {path: data for tip in (None, *tips[::-1]) for path, data in pushed_recaps(settings, tip=tip).items()}


def fetch(settings: Settings) -> bool:
    """Learn what has been pushed, without touching the checkout. False if the remote did not answer."""
    if remote := remote_of(settings.docs_root):
        try:
            git(settings.docs_root, "fetch", "--quiet", remote, timeout=_FETCH_SECONDS)
        except GitError:
            return False
        if ask_git(settings.docs_root, "symbolic-ref", f"refs/remotes/{remote}/HEAD") is None:
            with suppress(GitError):  # A clone of an empty repo does not know the trunk's name.
                git(settings.docs_root, "remote", "set-head", remote, "--auto", timeout=_FETCH_SECONDS)
    return True


def remote_of(repo: Path) -> str | None:
    remotes = (ask_git(repo, "remote") or "").split()
    return "origin" if "origin" in remotes else next(iter(remotes), None)
