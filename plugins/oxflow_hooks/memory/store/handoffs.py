"""Handoffs. Each chat has a file of its own, so that two chats never cause a merge conflict."""

from __future__ import annotations

import datetime as dt
import platform
from collections.abc import Sequence
from pathlib import Path

from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.settings import Settings
from oxflow_brain.support.files import write_atomically, write_lock
from oxflow_brain.writing import frontmatter, journal
from oxflow_brain.writing.names import docs_path
from oxflow_hooks.memory import folders, worktree_changes
from oxflow_hooks.memory.chat import code_files
from oxflow_hooks.memory.store.entries import check_secrets, nested, one_line
from oxflow_hooks.memory.store.runs import last_run
from oxflow_hooks.runtime import state

_MOST_FILES = 50


def write_handoff(
    settings: Settings,
    session_id: str | None,
    summary: str,
    done: Sequence[str],
    next_: Sequence[str],
    blockers: Sequence[str],
) -> Path:
    """Write or replace a chat's handoff. Without a chat, there is one for each branch of a checkout."""
    now, author, branch = dt.datetime.now(dt.UTC), state.handle(settings), checked_out(settings.repo)
    files = code_files(settings, worktree_changes.uncommitted(settings.repo))
    more = [f"and {len(files) - _MOST_FILES} more"] if len(files) > _MOST_FILES else []
    sections = {
        "Summary": summary,
        "Done": _bullets(done),
        "Next": _bullets(next_),
        "Blockers": _bullets(blockers),
        "Uncommitted files": _bullets([f"`{path}`" for path in files[:_MOST_FILES]] + more),
        "Last test run": last_run(settings) or "none",
    }
    fields = {
        "type": "Handoff",
        "title": f"Handoff for {branch}" if branch else "Handoff",
        "author": author,
        "session_id": session_id,
        "repo": this_repo(settings),
        "branch": branch,
        "timestamp": now,
    }
    text = frontmatter.compose(fields, "\n\n".join(f"## {name}\n\n{nested(body)}" for name, body in sections.items()))
    check_secrets(settings, text)
    chat = session_id or f"{author} {platform.node()} {settings.repo} {branch}"
    with write_lock(settings.docs_root):
        name = f"{dt.date.today()}-{author}-{folders.chat_mark(chat)}.md"
        path = docs_path(settings, folders.handoff_of(settings, chat) or f"{folders.handoffs(settings)}/{name}")
        with journal.noted(settings.docs_root, path):
            write_atomically(path, text)
    return path


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in map(one_line, items) if line) or "none"
