"""What is remembered about one chat between its hooks. The field names are those of the stored file."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.writing.instructions import AGENTS, CLAUDE
from oxflow_hooks.agents.registry import CAPTURED, DEFAULT
from oxflow_hooks.memory import folders, worktree_changes
from oxflow_hooks.runtime import consent, queue, state

_KEPT_DAYS = 30  # As long as the client keeps a chat to resume.
_LONGEST_TURN = 3600  # Seconds.
_AGENT_FILES = (".claude/", ".codex/", ".agents/", CLAUDE, AGENTS)


@dataclass
class Chat:
    id: str
    agent: str = DEFAULT.name
    transcript: str = ""
    told: str = ""
    """A digest of the context that it last got."""
    snapshots: dict[str, worktree_changes.Snapshot] = field(default_factory=dict)
    recorded: list[str] = field(default_factory=list)
    """Everything that it wrote in the store, by paths from the docs root."""
    drafts: list[str] = field(default_factory=list)
    """The docs files that someone else had changed when it began or was resumed."""

    # How far the keeper has read the transcript, and digests of the prompts that stated a decision
    since: float = 0
    offset: int = 0
    heard: list[str] = field(default_factory=list)

    # What is new since the keeper was last satisfied
    edits: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    asks: int = 0
    """How often the current turn was held."""
    held_at: float = 0

    def begin(self, settings: Settings) -> None:
        """Set a new baseline, and forget old chats. What changed while this one was closed is not its work."""
        left, _ = self.snapshots.get(root := str(settings.docs_root), ({}, 0))
        self.snapshots = {}
        self.scan_changes(settings)
        dirty = self.snapshots[root].dirty
        self.drafts = [path for path in dirty if path in self.drafts or dirty[path] != left.get(path)]
        for path in _folder(settings).glob("*.json"):
            if worktree_changes.modified(path) < time.time() - _KEPT_DAYS * 86400:
                path.unlink(missing_ok=True)

    def scan_changes(self, settings: Settings) -> None:
        """Add what has changed on disk since the last scan. The first scan only sets the baseline."""
        changed = {}
        for repo in {settings.repo, settings.docs_root}:
            before, now = self.snapshots.get(str(repo)), worktree_changes.snapshot(repo)
            changed[repo] = worktree_changes.changed(repo, before, now) if before else []
            self.snapshots[str(repo)] = now
        records = folders.in_store(settings, changed[settings.docs_root])
        self.recorded = sorted({*self.recorded, *records})
        in_code = folders.in_store(settings, filter(settings.is_code_record, changed[settings.repo]))
        self.notes = sorted({*self.notes, *records, *in_code, *({CLAUDE, AGENTS} & set(changed[settings.repo]))})
        self.edits = sorted({*self.edits, *code_files(settings, changed[settings.repo])})

    def is_captured(self, settings: Settings) -> bool:
        return self.agent in CAPTURED and settings.capture.enabled

    def sync_later(self, settings: Settings) -> None:
        if consent.is_given(settings) and not queue.is_opted_out(self.id):
            state.spawn("oxflow_hooks.memory.sync", str(settings.repo), self.id)

    def transcript_file(self) -> Path | None:
        return Path(self.transcript) if os.path.isfile(self.transcript) else None

    def clear_pending(self) -> None:
        self.edits, self.phrases, self.notes, self.asks = [], [], [], 0

    def save(self, settings: Settings) -> None:
        if self.id:
            state.write(_folder(settings) / f"{self.id}.json", vars(self))


def code_files(settings: Settings, paths: Iterable[str]) -> list[str]:
    """Those of a code repo's paths that are neither records nor the agents' own set-up."""
    code = [path for path in paths if not path.startswith(_AGENT_FILES)]
    if not settings.docs_root.is_relative_to(settings.repo):
        return code
    root = folder_prefix(settings.docs_root.relative_to(settings.repo).as_posix())
    named = settings.folders
    ours = tuple(root + folder_prefix(folder) for folder in (*named.sessions, *named.reviews, *named.memory))
    records = set(folders.in_store(settings, (p[len(root) :] for p in code if p.startswith(root))))
    return [path for path in code if not path.startswith(ours) and path.removeprefix(root) not in records]


def load_chat(settings: Settings, session_id: str) -> Chat | None:
    stored = state.read(_folder(settings) / f"{session_id}.json")
    try:
        chat = Chat(**{f.name: stored[f.name] for f in fields(Chat) if f.name in stored})
        chat.snapshots = {repo: worktree_changes.Snapshot(*values[:2]) for repo, values in chat.snapshots.items()}
    except (TypeError, AttributeError):
        return None
    return chat


def earlier_chats(settings: Settings) -> list[str]:
    """The ids of this checkout's chats."""
    return [path.stem for path in _folder(settings).glob("*.json")]


def may_be_in_a_turn(settings: Settings) -> bool:
    """Whether one of this checkout's chats was active so lately that its keeper may be about to look."""
    return any(
        worktree_changes.modified(path) > time.time() - _LONGEST_TURN for path in _folder(settings).glob("*.json")
    )


def _folder(settings: Settings) -> Path:
    return state.folder("memory", state.key(settings.repo))
