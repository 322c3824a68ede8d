"""Handoffs, and the last test run that they quote. Each chat has a file of its own, so that two never conflict."""

from __future__ import annotations

import datetime as dt
import platform
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.secrets import Scrubber, without_colours
from oxflow_brain.settings import Settings
from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically, write_lock
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing import frontmatter, journal
from oxflow_brain.writing.names import docs_path
from oxflow_hooks.memory import folders, worktree_changes
from oxflow_hooks.memory.chat import code_files
from oxflow_hooks.memory.store.entries import check_secrets, nested, one_line
from oxflow_hooks.privacy.files import PrivateFiles
from oxflow_hooks.runtime import state

_MOST_FILES = 50

_TAIL_BYTES, _TAIL_LINES, _LINE_LENGTH = 65536, 12, 200
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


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
    hidden = PrivateFiles(settings).hidden
    files = code_files(settings, worktree_changes.uncommitted(settings.repo))
    files = [path for path in files if str(settings.repo.resolve() / path) not in hidden]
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
    mark = state.mark(session_id or f"{author} {platform.node()} {settings.repo} {branch}")
    folder = folders.handoffs(settings)
    with write_lock(settings.docs_root):
        earlier = sorted(path.name for path in (settings.docs_root / folder).glob(f"*-{mark}.md"))
        name = earlier[0] if earlier else f"{dt.date.today()}-{author}-{mark}.md"
        path = docs_path(settings, f"{folder}/{name}")
        with journal.noted(settings.docs_root, path):
            write_atomically(path, text)
    return path


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in map(one_line, items) if line) or "none"


def run_tests(settings: Settings, command: Sequence[str]) -> int:
    """Pass the command's output through, and return its exit code. A single argument is a line for the shell."""
    is_line = len(command) == 1
    line = command[0] if is_line else shlex.join(command)
    try:
        process = Popen(line if is_line else command, shell=is_line, stdout=PIPE, stderr=STDOUT, bufsize=0)
    except OSError as error:
        raise UsageError(f"{command[0]} could not be run: {error.strerror}. Check the command.") from None
    tail = b""
    with process:
        while process.stdout and (chunk := process.stdout.read(_TAIL_BYTES)):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
            tail = (tail + chunk)[-_TAIL_BYTES:]
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    scrubber = Scrubber(settings.privacy.patterns, settings.privacy.allow, broad=True)
    printed = _CONTROL.sub("", without_colours(tail.decode(errors="replace")))
    output = scrubber.redact(strip_private(printed, markdown=False))
    run = {
        "command": scrubber.redact(strip_private(line, markdown=False)),
        "exit_code": code,
        "at": f"{dt.datetime.now(dt.UTC):%Y-%m-%d %H:%M} UTC",
        "branch": checked_out(settings.repo),
        "commit": ask_git(settings.repo, "rev-parse", "--short", "HEAD"),
        "output": [text[:_LINE_LENGTH] for text in output.splitlines() if text.strip()][-_TAIL_LINES:],
    }
    try:
        state.write(_run_file(settings), run)
    except OSError as error:  # As in a sandbox. The tests' own exit code matters more.
        echo(f"warning: this run is not kept for the handoff: {error}.", err=True)
    return code


def last_run(settings: Settings) -> str | None:
    """The last run in this checkout, as Markdown."""
    run = state.read(_run_file(settings))
    if "command" not in run:
        return None
    result = "Passed" if run["exit_code"] == 0 else f"Failed with exit code {run['exit_code']}"
    where = " at ".join(filter(None, (run["branch"], run["commit"])))
    shown = "\n".join([f"$ {run['command']}", *run["output"]])
    fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", shown)))
    return f"{result}, {run['at']}{where and f', on {where}'}.\n\n{fence}text\n{shown}\n{fence}"


def _run_file(settings: Settings) -> Path:
    return state.folder("test-runs") / f"{state.key(settings.repo)}.json"
