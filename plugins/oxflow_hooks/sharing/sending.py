"""Empties the outbox as far as the settings and the remote allow, and then moves the checkout forward."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from oxflow_brain.reading.code_repos import holds_code, this_checkout
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.files import write_atomically, write_lock
from oxflow_brain.support.git import GitError, ask_git
from oxflow_hooks.runtime import consent
from oxflow_hooks.sharing.changes import BlobChange, message_for, plan, settle_names
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Offer, Outbox, lock, version
from oxflow_hooks.sharing.upgrade import upgrade

_ATTEMPTS = 12


@dataclass
class Report:
    note: str = ""
    """What happened, as a sentence."""
    waiting: str | None = None
    """Why the commit or the push failed. The files stay in the outbox for the next try."""
    held: dict[str, str] = field(default_factory=dict)
    """The files that were left out, each with its cause."""
    renamed: dict[str, str] = field(default_factory=dict)
    """New names of the files whose name or number a teammate took first."""


def policy(settings: Settings) -> tuple[bool, bool]:
    """Whether to commit, and whether to push."""
    docs = _git_folder(settings.docs_root)
    if docs is None:
        return False, False
    separate = docs != _git_folder(settings.repo) or _serves_code_elsewhere(settings)
    commit, push = settings.capture.commit, settings.capture.push
    commit = separate or bool(push) if commit is None else commit
    return commit, commit and (separate if push is None else push)


def pushes(settings: Settings) -> bool:
    return policy(settings)[1] and Clone(settings.docs_root).remote is not None


@contextmanager
def opened(settings: Settings) -> Iterator[Outbox]:
    """The outbox, locked, to add files to. Where nothing is committed for the user, it keeps none."""
    with lock(settings.docs_root):
        outbox = Outbox(settings.docs_root)
        if _git_folder(settings.docs_root):
            upgrade(Clone(settings.docs_root), outbox)
        before = set(outbox.entries)
        yield outbox
        if outbox.entries.keys() - before and not policy(settings)[0]:
            outbox.entries = {path: entry for path, entry in outbox.entries.items() if path in before}
        outbox.save()


def share(settings: Settings, files: Mapping[str, Offer], message: str) -> Report:
    """Commit and push files of the checkout."""
    with opened(settings) as outbox:
        for path, offer in files.items():
            outbox.offer(path, offer, message)
    return refresh(settings)


def fetch(settings: Settings) -> None:
    """Learn what the remote has, if it answers. Nothing is sent, and the checkout does not move."""
    clone = Clone(settings.docs_root)
    if policy(settings)[0] and clone.remote:
        with opened(settings) as outbox, suppress(GitError):
            _fetch(settings, clone, outbox)


def refresh(settings: Settings) -> Report:
    """Fetch, send whatever waits, and fast-forward where that is safe."""
    commit, push = policy(settings)
    clone, report = Clone(settings.docs_root), Report("Left uncommitted, for your next commit.")
    with opened(settings) as outbox:
        try:
            settings.require_no_slips()
            if push and clone.remote:
                _push(settings, clone, outbox, report)
            elif commit:
                _commit(settings, clone, outbox, report)
            report.held = outbox.waiting()
        except OxflowError as error:
            report.waiting = " ".join(Scrubber().redact(str(error)).split())[:400]
            report.note = f"Not shared yet: {report.waiting}"
            for path in outbox.waiting():
                outbox.entries[path].cause = report.waiting
            if clone.follows_remote:  # So that the user can read the files meanwhile, or send them another way.
                _place(clone, outbox)
    return report


def _serves_code_elsewhere(settings: Settings) -> bool:
    """For a chat inside the docs repo. Holding no code is not enough, since a project starts out like that too."""
    if consent.serves_other_checkouts(settings):
        return not this_checkout(settings)
    return bool(settings.code.url or settings.code.path or settings.code.repos) and not holds_code(settings.repo)


def _git_folder(place: Path) -> Path | None:
    found = ask_git(place, "rev-parse", "--git-common-dir")
    return (place / found).resolve() if found else None


def _commit(settings: Settings, clone: Clone, outbox: Outbox, report: Report) -> None:
    if outbox.waiting() and (clone.busy or not clone.branch):
        raise GitError(f"{clone.root} is in a rebase or merge, or on no branch. The files are committed after that.")
    _place(clone, outbox)
    head = clone.resolve("HEAD")
    changes = [change for change in plan(settings, clone, outbox, head) if not outbox.entries[change.path].stored]
    if blobs := _blobs(settings, clone, changes, head):
        clone.commit_here(blobs, message_for(outbox, blobs))
    for change in changes:
        del outbox.entries[change.path]
    report.note = f"Committed on {clone.branch}."
    if clone.remote:
        with suppress(GitError):  # No file waits on this fetch, and a chat's start tells of its failure.
            branch, tip = _fetch(settings, clone, outbox)
            if tip and branch == clone.branch and not clone.busy:
                clone.fast_forward(tip)


def _push(settings: Settings, clone: Clone, outbox: Outbox, report: Report) -> None:
    refused_on: list[str | None] = []
    while True:
        branch, tip = _fetch(settings, clone, outbox)
        if tip is None and outbox.entries and clone.resolve("HEAD"):
            raise GitError(f"{clone.remote} has no branch yet. Push once from {clone.root}, and the files will follow.")
        changes = plan(settings, clone, outbox, tip)
        if tip and settle_names(settings, clone, outbox, [change.path for change in changes], tip, report.renamed):
            changes = plan(settings, clone, outbox, tip)
        if blobs := _blobs(settings, clone, changes, tip):
            commit = clone.commit(tip, blobs, message_for(outbox, blobs))
            try:
                clone.push(commit, branch)
            except GitError:
                # A teammate who was faster moves the tip. Two refusals on one tip are the remote's own word.
                if tip in refused_on or len(refused_on) >= _ATTEMPTS:
                    raise
                refused_on.append(tip)
                time.sleep(random.uniform(0, 0.2 * len(refused_on)))
                continue
            tip = commit
        break
    for change in changes:
        if change.disk:
            entry = outbox.entries[change.path]
            entry.sent, entry.stored, entry.base = True, False, change.disk
        else:
            del outbox.entries[change.path]
    outbox.save()
    report.note = f"Pushed to {clone.remote}/{branch}."
    with write_lock(clone.root):
        if tip and not _catch_up(clone, outbox, branch, tip):
            report.note += f" The docs clone gets the commit with its next pull of {branch}."


def _blobs(settings: Settings, clone: Clone, changes: list[BlobChange], onto: str | None) -> dict[str, str | None]:
    """What the commit changes. A recap that it deletes also loses its row in the index, which quotes it."""
    blobs = {change.path: change.shared for change in changes if change.shared != change.target}
    if deleted := [change.path for change in changes if change.shared is None]:
        from oxflow_brain.writing import session_index

        name = session_index.index_path(settings)
        listed = clone.text(clone.blobs(onto, [name]).get(name))
        if (rest := session_index.without(listed, name, deleted)) != listed:
            blobs[name] = clone.store(rest.encode())
    return blobs


def _fetch(settings: Settings, clone: Clone, outbox: Outbox) -> tuple[str, str | None]:
    outbox.fetch_failed = True
    fetched = clone.fetch(settings.code.trunks)
    outbox.fetch_failed = False
    return fetched


def _catch_up(clone: Clone, outbox: Outbox, branch: str, tip: str) -> bool:
    """Move the checkout to `tip`, the latest commit of the default `branch`, if that loses nothing. True if it has."""
    if clone.branch != branch or clone.busy:
        return False
    pushed = _pushed_but_uncommitted(clone, outbox)
    if clone.is_behind("HEAD", tip):
        if not _fast_forward(clone, pushed, tip):
            return False
        for path in pushed:
            del outbox.entries[path]
        return True
    # Above unpushed commits, make the same change again: a pull then finds that both sides agree.
    if same := dict(pushed.items() & clone.blobs(tip, pushed).items()):
        clone.commit_here(same, message_for(outbox, same))
    return clone.is_behind(tip, "HEAD")


def _place(clone: Clone, outbox: Outbox) -> None:
    """Write the stored files in the checkout, apart from those that would replace something else there."""
    stored = {path: content for path in outbox.entries if (content := outbox.content(path)) is not None}
    on_disk, committed = clone.on_disk(stored), clone.in_head(stored)
    for path, content in stored.items():
        entry, ours = outbox.entries[path], clone.store(content, path)
        if committed.get(path) == entry.base and on_disk.get(path) in (entry.base, ours):
            write_atomically(clone.root / path, content)
            entry.steps = [(version(clone.text(entry.base)), version(clone.text(ours)))]
            entry.stored, entry.base = False, None


def _pushed_but_uncommitted(clone: Clone, outbox: Outbox) -> dict[str, str]:
    """The changed files that hold nothing but what we have pushed, and their blobs."""
    sent = {path: entry.base for path, entry in outbox.entries.items() if entry.sent}
    committed, index = clone.in_head(sent), clone.in_index(sent)
    return {
        path: blob
        for path, blob in clone.on_disk(sent).items()
        if sent[path] == blob != committed.get(path) and index.get(path) in (committed.get(path), blob)
    }


def _fast_forward(clone: Clone, pushed: dict[str, str], tip: str) -> bool:
    """Git refuses to move past a changed file, so it is asked to move from a tree in which ours are committed."""
    if pushed:
        if clone.would_overwrite_ignored(tip):
            return False
        index = clone.in_index(pushed)
        clone.stage(pushed)
        try:
            clone.switch_tree(clone.tree(clone.resolve("HEAD"), pushed), tip)
        except GitError:  # It checks every file before it writes any.
            clone.stage({path: index.get(path) for path in pushed})
            return False
    return clone.fast_forward(tip)
