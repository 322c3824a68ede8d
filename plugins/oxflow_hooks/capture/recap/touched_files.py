"""Finds a chat's work in the two repos: its files and commits, what it recorded, and its story."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.kinds import Trait, having
from oxflow_brain.linking.linker import is_aside
from oxflow_brain.loader import load
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.commits.ties import names_something_private
from oxflow_brain.reading.files import read_file
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_brain.records.classify import Classifier
from oxflow_brain.secrets import shorten_homes
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.recap.git_work import GitWork, git_work
from oxflow_hooks.memory.chat import code_files
from oxflow_hooks.memory.work import Work, whole_path
from oxflow_hooks.memory.worktree_changes import worktrees

_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")
# The client's plans and private memory, and scratch files.
_NOT_THE_TEAMS = ("~/.claude/", "/tmp/", "/private/tmp/", "/var/folders/")
_KNOWLEDGE = having(Trait.REMEMBERED)
_OPEN = (Status.IN_PROGRESS, Status.REVIEW, Status.READY, Status.BLOCKED, Status.BACKLOG, None)
_MOST_OFFERED = 60
_MOST_FROM_SHELL = 300
"""A formatter or a generator can change thousands of files."""
_ADDED_WORKTREE = re.compile(r"\bworktree add\s[^\n;&|]{0,200}?(?<=\s)[\"']?((?:\.\./|/|~/)[^\s\"';&|]+)")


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
    git = git_work(settings.repo, roots, work.commands)
    facts.count_commits(git.branches)
    # Git has forgotten a worktree that the chat both added and removed.
    added = (whole_path(path, run.cwd) for run in work.commands for path in _ADDED_WORKTREE.findall(run.text))
    checkouts = sorted({*(root.as_posix() for root in roots), *added}, key=len, reverse=True)
    by_shell = [path for path in code_files(settings, git.files) if not is_credential(path)][:_MOST_FROM_SHELL]
    for path in (*work.edits, *((settings.repo / path).as_posix() for path in by_shell)):
        in_code = next(filter(None, (_inside(path, root) for root in checkouts)), None)
        in_docs = _inside((settings.repo / in_code).as_posix() if in_code else path, settings.docs_root)
        if in_docs := in_code if in_code and settings.is_code_record(in_code) else in_docs:
            docs.append(doc := _WORKTREE.sub("", in_docs))
            is_hidden = is_markdown(doc) and settings.file(doc).is_file() and read_file(doc, settings) is None
            if is_hidden or (separate and not in_code):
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


def _inside(path: str, root: Path | str) -> str | None:
    prefix = str(root).replace("\\", "/").rstrip("/") + "/"
    return path.removeprefix(prefix) if root and path.startswith(prefix) else None
