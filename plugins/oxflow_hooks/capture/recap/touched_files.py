"""Finds a chat's work in the two repos: its files and commits, what it recorded, and its story.

Git knows what changed in a checkout, and the transcript knows when the chat's commands ran and what they named. Work
in the shell counts only where the two agree, so that a pull, an editor and another chat stay out of the recap.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.linking.linker import is_aside
from oxflow_brain.loader import load
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.commits.ties import names_something_private
from oxflow_brain.reading import code_log
from oxflow_brain.reading.files import read_file
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_brain.records.classify import Classifier
from oxflow_brain.secrets import shorten_homes
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import LogEntry, ReflogEntry, ask_git, reflog
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.memory.chat import code_files
from oxflow_hooks.memory.work import Command, Work, whole_path
from oxflow_hooks.memory.worktree_changes import modified, uncommitted, worktrees

_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")
# The client's plans and private memory, and scratch files.
_NOT_THE_TEAMS = ("~/.claude/", "/tmp/", "/private/tmp/", "/var/folders/")
_KNOWLEDGE = having(Trait.REMEMBERED)
_OPEN = (Status.IN_PROGRESS, Status.REVIEW, Status.READY, Status.BLOCKED, Status.BACKLOG, None)
_MOST_OFFERED = 60
_MOST_FROM_SHELL = 300
"""A formatter or a generator can change thousands of files."""
_ADDED_WORKTREE = re.compile(r"\bworktree add\s[^\n;&|]{0,200}?(?<=\s)[\"']?((?:\.\./|/|~/)[^\s\"';&|]+)")

_MADE_HERE = ("commit", "cherry-pick", "revert")
"""How the reflog describes a commit that was made here, as opposed to one that was pulled or rebased."""
_MOST_ENTRIES = 5000
_CLOCK_LAG = 0.01
"""In seconds. A file's time comes from a coarser clock than the transcript's."""
_GIT = r"\bgit\b[^\n;&|]{0,200}?\s"
_COMMITS = re.compile(rf"{_GIT}(?:commit|cherry-pick|revert|ci)(?:\s|$)")
# After these, git may have rewritten files with other people's work, or with older work.
_SYNCS = re.compile(
    rf"{_GIT}(?:pull|merge|rebase|stash|checkout|switch|reset|worktree)(?:\s|$)|\bgh pr (?:checkout|merge)"
)
_WRITES = re.compile(r"(?<![0-9&=-])>(?! ?/dev/|&)|\b(?:sed|perl) -\w*i|\b(?:mv|rm|cp|tee|touch|patch)\s")
_STATES_MESSAGE = re.compile(r"\s(?:-\w*m|--message)[\s=\"']")
_WORD = re.compile(r"[^\s\"'`<>|;&()=,]+")


class Touched(NamedTuple):
    files: list[str]
    """From the root of the code repo."""
    knowledge: list[str]
    """From the docs root."""
    story: str | None
    stories: dict[str, Record]
    """Every story of the plan, by id."""
    git: GitWork
    """Without the commits that have to do with something private."""
    pr_number: int | None
    tracked_edits: set[tuple[str, str]]
    """The call's id and the file's name, for each edit of a file that git tracks in one of the two repos."""

    @property
    def open_stories(self) -> list[Record]:
        """What the summariser may choose from, those under way first. None where the chat names its story."""
        stories = [] if self.story else [s for s in self.stories.values() if s.status in _OPEN]
        return sorted(stories, key=lambda story: _OPEN.index(story.status))[:_MOST_OFFERED]


def touched_files(settings: Settings, facts: Facts, work: Work, recorded: Iterable[str]) -> Touched:
    """`recorded` adds what the chat wrote in the docs repo through the shell."""
    separate = settings.docs_root != settings.repo
    files, docs = [], []
    roots = worktrees(settings.repo)
    git = _git_work(settings.repo, roots, work.commands)
    facts.count_commits(git.branches)
    # Git has forgotten a worktree that the chat both added and removed.
    added = (whole_path(path, run.cwd) for run in work.commands for path in _ADDED_WORKTREE.findall(run.text))
    checkouts = sorted({*(root.as_posix() for root in roots), *added}, key=len, reverse=True)
    by_shell = [path for path in code_files(settings, git.files) if not is_credential(path)][:_MOST_FROM_SHELL]
    for path in (*work.edits, *((settings.repo / path).as_posix() for path in by_shell)):
        in_code = next(filter(None, (_inside(path, root) for root in checkouts)), None)
        in_docs = _inside((settings.repo / in_code).as_posix() if in_code else path, settings.docs_root)
        if in_docs := in_code if in_code and settings.is_code_record(in_code) else in_docs:
            docs.append(_WORKTREE.sub("", in_docs))
            if (separate and not in_code) or _is_hidden(settings, docs[-1]):
                continue
        if (in_code := in_code or _inside(path, work.cwd)) or not shorten_homes(path).startswith(_NOT_THE_TEAMS):
            files.append(_WORKTREE.sub("", in_code or path))
    classifier = Classifier(settings.folders)
    knowledge = [
        path
        for path in dict.fromkeys((*docs, *recorded))
        if is_markdown(path) and (found := classifier.of(path)) and read_file(path, settings)
        if found.kind in _KNOWLEDGE or (separate and found.kind is not Kind.SESSION)
    ]
    brain = load(settings=settings)
    shown = [entry for entry in git.commits if not names_something_private(brain, entry.message)]
    stories = {story.id: story for story in brain.of_kind(Kind.STORY)}
    story = _story(brain, facts, docs) if stories else None
    git, edits = git._replace(commits=shown), _tracked_edits(work, {*roots, settings.docs_root})
    return Touched(list(dict.fromkeys(files)), knowledge, story, stories, git, work.pr_number, edits)


def _tracked_edits(work: Work, roots: Iterable[Path]) -> set[tuple[str, str]]:
    listed = ((root, ask_git(root, "ls-files", "-z") or "") for root in roots if work.edits)
    tracked = {f"{root.as_posix()}/{path}" for root, paths in listed for path in paths.split("\0")}
    return {(edit.call.id, Path(path).name) for path in tracked & work.edits.keys() for edit in work.edits[path]}


def _story(brain: Brain, facts: Facts, edited_docs: list[str]) -> str | None:
    """The story that the branch names, else the one whose file was edited, else the one that the person named most."""
    settings, resolver = brain.settings, brain.resolver
    branch = facts.branch(settings.code.trunks)
    edited = [resolver.by_path.get(path) for path in edited_docs]
    named = [
        record
        for text in (*facts.prompts, *facts.commands)
        for start, _, record in resolver.references(text, None)
        if not is_aside(text, start)
    ]
    for evidence in ([resolver.branch(branch or "")], edited, named):
        if stories := Counter(record.id for record in evidence if record and record.kind is Kind.STORY):
            return stories.most_common(1)[0][0]
    return None


def _is_hidden(settings: Settings, path: str) -> bool:
    return is_markdown(path) and settings.file(path).is_file() and read_file(path, settings) is None


def _inside(path: str, root: Path | str) -> str | None:
    prefix = str(root).replace("\\", "/").rstrip("/") + "/"
    return path.removeprefix(prefix) if root and path.startswith(prefix) else None


class GitWork(NamedTuple):
    commits: list[LogEntry]
    """Oldest first."""
    changes: list[dict[str, str]]
    """For each of them, the new blob of each path."""
    branches: list[str]
    """Those that they were made on."""
    files: list[str]
    """From the root of the code repo, committed or not."""


def _git_work(repo: Path, roots: Sequence[Path], commands: Sequence[Command]) -> GitWork:
    """`roots` are the repo's worktrees."""
    if not commands:
        return GitWork([], [], [], [])
    made = _made_since(repo, min(command.start for command in commands))
    reported = [hash_ for command in commands for hash_ in command.reported]
    local = {entry.hash: entry for entry in code_log.look_up(repo, [*(step.hash for step in made), *reported])}
    changes = code_log.read_changes(repo, local)
    own = {entry.hash: entry for command in commands for entry in _made_by(command, local, made)}
    amendments = {step.hash for step in made if step.action.startswith("commit (amend)")}
    # Git's clock counts seconds, so within one of them an amendment must be put after the commit that it replaces.
    in_order = sorted(own.values(), key=lambda entry: (entry.committed, entry.hash in amendments))
    amended = {
        entry.hash
        for index, entry in enumerate(in_order)
        for later in in_order[index + 1 :]
        if later.hash in amendments and later.parents == entry.parents
    }
    commits = [entry for entry in own.values() if entry.hash not in amended]
    refs = (step.ref for step in made if step.hash in own and step.ref.startswith("refs/heads/"))
    files = [path for entry in commits for path in changes.get(entry.hash, ())]
    # Someone may have committed the chat's edits by hand before it was captured.
    committed = sorted({path for hash_, paths in changes.items() if hash_ not in own for path in paths})
    for root in (root for root in roots if root == repo or (root.is_dir() and _visited(root, commands))):
        files += _edited(root, [*uncommitted(root), *committed], commands)
    branches = [ref.removeprefix("refs/heads/") for ref in refs]
    return GitWork(commits, [changes.get(entry.hash, {}) for entry in commits], branches, list(dict.fromkeys(files)))


def _made_since(repo: Path, start: float) -> list[ReflogEntry]:
    """The commits that were made in any worktree since a moment, oldest first."""
    steps = list(reflog(repo, "--all", f"--max-count={_MOST_ENTRIES}"))[::-1]
    return [step for step in steps if step.time >= int(start) and step.action.startswith(_MADE_HERE)]


def _made_by(command: Command, local: dict[str, LogEntry], made: Sequence[ReflogEntry]) -> list[LogEntry]:
    """By the hash that it printed; after `--quiet`, by the subject that it gave, or else by the time."""
    timely = [local[s.hash] for s in made if int(command.start) <= s.time <= command.end and s.hash in local]
    printed = [entry for short in command.reported for entry in local.values() if entry.hash.startswith(short)]
    if not _COMMITS.search(command.text):  # It may be a script that commits, or only show a log.
        return [entry for entry in printed if entry in timely and "git log" not in command.text]
    text = command.text.replace("\\", "")
    later = timely or ([] if command.failed or printed else [local[s.hash] for s in made if s.hash in local])
    quoted = [entry for entry in later if entry.subject and entry.subject in text]
    if printed or quoted:
        return [*quoted, *printed]
    is_literal = _STATES_MESSAGE.search(text) and "$" not in text
    if is_literal or command.failed:
        return []
    # Git's clock counts seconds, so the second in which the command began may hold earlier commits too.
    return [entry for entry in timely if entry.committed > command.start] or timely[-1:]


def _visited(root: Path, commands: Sequence[Command]) -> bool:
    return any(f"{command.cwd}/".startswith(f"{root}/") or root.name in command.text for command in commands)


def _edited(root: Path, changed: Sequence[str], commands: Sequence[Command]) -> Iterator[str]:
    """Those of the changed files that a command which writes named, or that were last written while one ran."""
    writing = (command.text for command in commands if _WRITES.search(command.text) and not command.failed)
    words = {posixpath.normpath(word) for text in writing for word in _WORD.findall(text)}
    tails = {word[index + 1 :] for word in words if word[0] in "/~." for index, char in enumerate(word) if char == "/"}
    folders = tuple(f"{word}/" for word in words)
    for path in changed:
        exists, time = os.path.lexists(root / path), modified(root / path)
        is_named = path in words or path in tails or (not exists and path.startswith(folders))
        running = [command.text for command in commands if command.start - _CLOCK_LAG <= time <= command.end]
        if not path.endswith("/") and (is_named or (running and not any(map(_SYNCS.search, running)))):
            yield path
