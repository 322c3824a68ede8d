"""The branches of the code repo: which one is meant, and what it changes since it left the trunk."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oxflow_brain.settings import Settings, find_repo, load_settings
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.git import FileChange, GitError, ask_git, diff, object_sizes


def short_name(branch: str) -> str:
    """A branch's name in the short form that recaps store."""
    return branch.strip().removeprefix("refs/heads/").removeprefix("refs/remotes/").removeprefix("origin/")


def with_code_repo(settings: Settings, branch: str | None = None) -> Settings:
    """`--root` may name the docs repo while the command runs in the code repo, which is where the branch is."""
    if settings.repo != settings.docs_root or find_repo(Path.cwd()) == settings.repo:
        return settings
    with suppress(UsageError):
        here = load_settings()
        if here.docs_root == settings.docs_root:
            return here
        if branch and commits_named(here, branch) and not commits_named(settings, branch):
            return replace(settings, repo=here.repo)
    return settings


def checked_out(repo: Path) -> str | None:
    # `--short` would give `heads/x` where a tag has the same name.
    return (ask_git(repo, "symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/") or None


def current_branch(settings: Settings) -> str:
    """The branch that is checked out. It is an error if there is none."""
    branch = checked_out(settings.repo)
    if not branch:
        raise UsageError(f"No branch is checked out in {settings.repo}. Name one with --branch.")
    return branch


def changes(settings: Settings, branch: str, base: str | None = None) -> list[FileChange]:
    """The files that a pull request from `branch` would show. `base` defaults to the nearest trunk."""
    tips = commits_named(settings, branch)
    if not tips:
        raise UsageError(f"{settings.repo} has no branch {branch!r}. Run this in the code repo, after `git fetch`.")
    tip = tips[0]
    trunks = commits_named(settings, base) if base else commits_named(settings, "origin/HEAD", *settings.code.trunks)
    if not trunks:
        wanted = repr(base) if base else f"trunk ({', '.join(settings.code.trunks)})"
        raise UsageError(f"{settings.repo} has no {wanted} to compare with. Fetch it, or name another with --base.")
    # A trunk that already holds the branch, such as a staging branch, would show no change.
    behind = [t for t in trunks if ask_git(settings.repo, "merge-base", "--is-ancestor", tip, t) is None]
    if not behind:
        return []
    start = ask_git(settings.repo, "merge-base", tip, *behind)
    if not start:
        raise OxflowError(f"{branch!r} shares no history with its base. In a shallow clone, `git fetch --unshallow`.")
    return diff(settings.repo, start, tip)


def tips(repo: Path, trunks: Iterable[str]) -> tuple[str, ...]:
    """The commits that the history is read from: the trunks, here and on `origin`, and then what is checked out."""
    refs = [f"refs/{place}/{trunk}" for trunk in trunks for place in ("remotes/origin", "heads")]
    with suppress(GitError):
        return tuple(object_sizes(repo, [*refs, "HEAD"]))
    return ()


def commits_named(settings: Settings, *names: str) -> list[str]:
    """The commits that these names mean, here or on `origin`."""
    refs = (ref for name in names if name.isprintable() for ref in (name, f"origin/{name}"))
    found = (ask_git(settings.repo, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}") for ref in refs)
    return list(dict.fromkeys(filter(None, found)))
