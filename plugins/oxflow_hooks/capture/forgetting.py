"""Keeps a chat out: by its own wish, by that of the chat that it is a fork of, or by `forget`.

That removes its recap, mirror and entries, stops later captures of it, and reports where copies remain.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from oxflow_brain.reading.frontmatter import read_frontmatter
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git, log
from oxflow_brain.support.remotes import SHORT
from oxflow_brain.writing import session_index
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks import archive
from oxflow_hooks.agents.transcript import Transcript, find_transcript, forked_at, session_id_of
from oxflow_hooks.capture import holding, outcomes, publishing
from oxflow_hooks.capture.outcomes import OPTED_OUT, Outcome, State
from oxflow_hooks.capture.recap import saving
from oxflow_hooks.memory import folders
from oxflow_hooks.memory.store import entries
from oxflow_hooks.memory.sync import saved_entries, work_of
from oxflow_hooks.memory.work import Work
from oxflow_hooks.memory.worktree_changes import uncommitted
from oxflow_hooks.runtime import queue
from oxflow_hooks.sharing import outbox, sending
from oxflow_hooks.sharing.changes import field_of
from oxflow_hooks.sharing.clone import Clone

# The commit message. A title in it would publish part of the chat again.
_WITHDRAWAL = "Withdraw chat {} from the wiki"
_COMMAND = re.compile(r"/?(?:[\w-]+:)?no-capture(?:\s|$)")

_SHORTEST_PREFIX = 6
_EDITED = "it holds edits that are not committed, so deleting it is left to you"
_COMMITTED = "it is committed on this branch, and goes when the branch gets the withdrawal"


def withdrawn(settings: Settings) -> list[str]:
    """The chats that anyone in the team has had forgotten."""
    commits = log(settings.docs_root, "--all", f"--grep={_WITHDRAWAL.format('.*')}")
    return [id_ for commit in commits for id_ in re.findall(_WITHDRAWAL.format(r"([\w-]+)"), commit.message)]


def asks_out(transcript: Path) -> bool:
    typed = (turn.slash_command or turn.prompt * turn.prompt.startswith("/") for turn in Transcript(transcript))
    return any(map(_COMMAND.match, typed))


def is_out(settings: Settings, transcript: Path, session_id: str) -> bool:
    """A fork begins with a copy of its parent's lines, ids and all. The parent is the one that began first."""
    out = dict.fromkeys(withdrawn(settings), "") | queue.opted_out()
    first = next(((turn.id, turn.prompt) for turn in Transcript(transcript) if turn.prompt), ("", ""))
    for other, place in out.items() if first[0] and session_id not in out else ():
        file = Path(place or transcript.with_stem(other))
        is_kin = file.is_file() and first in ((turn.id, turn.prompt) for turn in Transcript(file) if turn.id)
        if is_kin and (forked_at(file, other) or 0) <= (forked_at(transcript, session_id) or 0):
            return True
    # Codex copies nothing into a fork, but its transcript leads back through the parent's.
    return not out.keys().isdisjoint({session_id, *(turn.session_id for turn in Transcript(transcript))})


class Forgotten(NamedTuple):
    removed: list[str]
    report: sending.Report | None
    commits: list[str]
    """The commits in the docs repo's history that still hold the removed files."""
    archived: str | None
    remaining: dict[str, str]
    """The files that the checkout still has, each with the reason."""
    branches: list[str]
    """Those that have the recap, if neither the checkout nor a branch that we push to does."""
    entries: list[str]
    """The titles of those that it had saved in the team's memory."""
    derived: list[str]
    """The records that were made in the chat or from its recap. They stay."""


def identify(settings: Settings, name: str) -> Outcome:
    """The chat that a session id, the start of one, a recap's name or a transcript stands for."""
    if name.endswith(".jsonl") and Path(name).is_file():
        return outcomes.load(session_id_of(Path(name)))
    recaps = {path: session_id or "" for path, session_id in saving.recaps(settings).items()}
    stem = PurePosixPath(name.replace("\\", "/")).name.removesuffix(".md")
    known = {job.session_id for stage in queue.STAGES for job in queue.jobs(stage)}
    known |= {outcome.session_id for outcome in outcomes.every()} | set(recaps.values()) - {""}
    if re.fullmatch(r"[\w-]+", name) and (name in known or find_transcript(name)):
        return outcomes.load(name)
    if path := next((path for path in recaps if PurePosixPath(path).stem == stem), None):
        outcome = outcomes.load(recaps[path] or stem)
        outcome.recap = path
        return outcome
    matches = sorted(id_ for id_ in known if len(name) >= _SHORTEST_PREFIX and id_.startswith(name))
    if not matches and len(name) >= _SHORTEST_PREFIX:
        matches = sorted({session_id for _, _, session_id in _on_branches(settings, name)})
    if len(matches) == 1:
        return outcomes.load(matches[0])
    problem = f"could be any of {', '.join(matches)}" if matches else "is no chat or recap that is known here"
    raise UsageError(f"{name!r} {problem}. Give a session id from `oxflow-hooks status`, a recap or a transcript.")


def forget(settings: Settings, outcome: Outcome) -> Forgotten:
    session_id, root = outcome.session_id, settings.docs_root
    queue.opt_out(session_id, find_transcript(session_id))  # First, so that a capture in progress writes nothing more.
    for stage in (queue.RUNNING, queue.QUEUED):
        queue.remove(stage, session_id)
    with outcomes.lock(session_id), outbox.lock(root):
        latest = outcomes.load(session_id)  # A capture may have ended while we waited for the lock.
        outcome = replace(latest, recap=latest.recap or outcome.recap)
        publishing.spool(session_id).unlink(missing_ok=True)
        holding.drop_held(session_id)
        store = saving.RecapStore(settings, outcome)
        recap, paths = store.find(), store.paths()
        if recap and not outcome.author:
            outcome.archive = _archived(settings, recap, session_id)
        named = list(dict.fromkeys(filter(None, (*paths, outcome.recap, saving.mirror_path(settings, session_id)))))
        edited = list(filter(store.is_edited, paths))
        clone, fields = Clone(root), read_frontmatter(recap.text).fields if recap else {}
        paths += clone.grep(_shared(settings, clone), session_id, [folders.handoffs(settings)])
        derived = _derived(settings, recap) if recap else []
        titles, kept = _remove_entries(settings, session_id, {*outcome.entries, *fields.get("memory_entries", ())})
        report = _withdraw(settings, outcome, paths, edited) if paths or titles or outcome.shared else None
        outcome.recap, outcome.mirror, outcome.shared, outcome.left = None, None, paths, []
        outcome.generated, outcome.summary, outcome.summary_of, outcome.remarks = "", {}, "", []
        outcome.docs_root, outcome.upload_cause = str(root), ""
        outcome.end(State.DONE, OPTED_OUT)
        queue.remove(queue.TAKEN, session_id)
    elsewhere = [] if paths else _on_branches(settings, session_id)
    named += (path for _, path, _ in elsewhere)
    commits = [commit.hash[:SHORT] for commit in log(root, "--all", "--diff-filter=AMR", "--", *named)]
    remaining = {path: _EDITED if path in edited else _COMMITTED for path in paths if (root / path).exists()}
    branches = [name for name, *_ in elsewhere]
    return Forgotten(paths, report, commits, outcome.archive, remaining, branches, titles, [*derived, *kept])


def _shared(settings: Settings, clone: Clone) -> str | None:
    return clone.resolve(clone.tracking if sending.pushes(settings) else "HEAD")


def _remove_entries(settings: Settings, session_id: str, marks: set[str]) -> tuple[list[str], list[str]]:
    """Returns their titles, and the files that keep one because a person has edited it and git has no copy of that.

    A file that has changes in the checkout loses them there. Any other loses them on the remote.
    """
    clone, message, titles, kept = Clone(settings.docs_root), _WITHDRAWAL.format(session_id), [], []
    written = saved_entries(settings, session_id, work_of(settings, session_id))
    own = {entry.mark for entry in written}
    loose = saved_entries(settings, "", Work(()))
    saved_again = own.intersection(entry.mark for entry in loose if entry not in written)
    marks = (marks | own) - saved_again
    with sending.opened(settings) as waiting:
        for file in (entries.entries_path(settings, kind) for kind in entries.FILES if marks):
            path, before = file.relative_to(clone.root).as_posix(), read_raw(file)
            pushed = clone.blobs(_shared(settings, clone), [path]).get(path) if sending.pushes(settings) else None
            in_git = map(clone.text, (pushed, clone.in_head([path]).get(path)))
            known = {*written, *(entry for text in in_git for entry in entries.parse_entries(text))}
            edited = marks.intersection(entry.mark for entry in entries.parse_entries(before) if entry not in known)
            kept += [path] * bool(edited)
            has_them = entries.without(before, marks - edited) != before
            is_local = not pushed or (has_them and path in uncommitted(clone.root))
            before, gone = (before, marks - edited) if is_local else (clone.text(pushed), marks)
            titles += [entry.title for entry in entries.parse_entries(before) if entry.mark in gone]
            if (after := entries.without(before, gone)) == before:
                continue
            if is_local:
                patch(file, partial(entries.without, marks=gone))
                waiting.offer(path, outbox.Offer([(outbox.version(before), outbox.version(after))]), message)
            else:
                waiting.store(path, after.encode(errors="replace"), outbox.Outgoing(message=message, base=pushed))
    return titles, kept


def _derived(settings: Settings, recap: saving.Recap) -> list[str]:
    """A review is given the recaps of its branch. Like a recap, it lists the decisions that came of it."""
    clone, named = Clone(settings.docs_root), settings.folders
    commit, branch = _shared(settings, clone), str(read_frontmatter(recap.text).fields.get("branch") or "")
    reviews = clone.grep(commit, branch, named.reviews) if branch not in ("", *settings.code.trunks) else []
    texts = {path: clone.text(blob) for path, blob in clone.blobs(commit, reviews).items()}
    texts = {path: text for path, text in texts.items() if read_frontmatter(text).fields.get("branch") == branch}
    deltas = "\n".join(text.partition("# Knowledge delta")[2] for text in (recap.text, *texts.values()))
    made = (path for path in re.findall(r"^- `?([^`\n]++)", deltas, re.M) if not path.startswith(named.memory))
    citing = clone.grep(commit, PurePosixPath(recap.path).stem, (*named.reviews, *named.decisions))
    return sorted({*texts, *citing, *clone.blobs(commit, [path for path in made if path[0] not in "./"])})


def _withdraw(settings: Settings, outcome: Outcome, paths: list[str], edited: list[str]) -> sending.Report:
    """Remove the files from the remote. What is committed in the checkout then goes as that moves forward."""
    clone, pushes = Clone(settings.docs_root), sending.pushes(settings)
    committed = clone.in_head(paths) if pushes else {}
    message = _WITHDRAWAL.format(outcome.session_id)
    with sending.opened(settings) as waiting:
        for path, entry in list(waiting.entries.items()):
            is_record = path in outcome.shared and not (entry.sent or entry.chat) and entry.message != message
            if entry.chat == outcome.session_id or is_record:
                del waiting.entries[path]
        for path in paths:
            waiting.entries[path] = outbox.Outgoing(outbox.Mode.DELETE, message)
    for path in set(paths) - set(edited) - committed.keys():
        (clone.root / path).unlink(missing_ok=True)
    report = sending.refresh(settings)
    # An index that is as committed changes with the commit. Any other would still quote the recap.
    index = session_index.index_path(settings)
    if not pushes or clone.on_disk([index]) != clone.in_head([index]):
        patch(clone.root / index, lambda text: session_index.without(text, index, paths))
    return report


def _on_branches(settings: Settings, start: str) -> list[tuple[str, str, str]]:
    """The branch, path and session id of each recap whose id begins so, on any local or remote branch."""
    root, folders = settings.docs_root, [f"{folder_prefix(folder)}*.md" for folder in settings.folders.sessions]
    branches = ask_git(root, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    if not (branches and folders and re.fullmatch(r"[\w-]+", start)):
        return []
    listed = ask_git(root, "grep", "-zE", f"^session_id: *[\"']?{start}", *branches.split(), "--", *folders)
    found = (re.split("[:\0]", line, maxsplit=2) for line in (listed or "").splitlines())
    return [(branch, path, field_of(field, "session_id") or "") for branch, path, field in found]


def _archived(settings: Settings, recap: saving.Recap, session_id: str) -> str | None:
    """Where the transcript of a chat from another machine would be."""
    author, month = field_of(recap.text, "author"), PurePosixPath(recap.path).name[: len("YYYY-MM")]
    return archive.address(settings, author, month, session_id) if author and month[:4].isdigit() else None
