"""The one place that runs git, and that parses its logs, diffs and objects."""

from __future__ import annotations

import datetime as dt
import io
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.support.errors import OxflowError

# Git sets these while it runs a hook, and they would send our commands to the caller's repo.
_REPO_VARIABLES = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"})
# Every command gets these in place of the user's own, which would change what it prints.
_SETTINGS = (
    *("core.quotePath=false", "color.ui=false", "color.diff=false", "color.grep=false", "grep.fullName=false"),
    *("log.showSignature=false", "log.showRoot=true", "log.follow=false", "status.showUntrackedFiles=normal"),
    *("diff.renames=true", "diff.relative=false", "diff.noprefix=false", f"diff.orderFile={os.devnull}"),
    *("core.abbrev=auto", "diff.autoRefreshIndex=true", "i18n.logOutputEncoding=UTF-8", "i18n.commitEncoding=UTF-8"),
)
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]
_RAW = ("--raw", "--no-abbrev", "--no-renames", "--relative")
_LOG_FORMAT = "--format=%H%n%P%n%at%n%ct%n%as%n%cs%n%aN%n%aE%n%B"  # `%aN` and `%aE` follow `.mailmap`.
_NO_FILE = (b"000000", b"160000")
"""The modes of a missing file and of a submodule."""
_BLOBS_AT_ONCE = 1000


class GitError(OxflowError):
    """Git is missing, timed out or refused."""


class FileChange(NamedTuple):
    """A blob is None on the side where there is no file. The paths differ only for a rename."""

    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


class LogEntry(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    authored: int
    """In seconds. A rebase, a cherry-pick and an amendment all keep it."""
    committed: int
    day: dt.date | None
    """In the author's time zone. None for a year that no calendar has."""
    committed_day: dt.date | None
    name: str
    email: str
    message: str
    files: Sequence[FileChange] = ()

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class ReflogEntry(NamedTuple):
    hash: str
    ref: str
    time: int
    action: str
    files: Sequence[FileChange]


def git_bytes(
    repo: Path, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 120
) -> bytes:
    """Run git in `repo`, with no shell and no prompt, and return what it printed."""
    inherited = {k: v for k, v in os.environ.items() if k not in _REPO_VARIABLES and not k.endswith("_PATHSPECS")}
    environment = {**inherited, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    command = ["git", "-C", str(repo), *_OPTIONS, *args]
    try:
        done = subprocess.run(command, input=stdin, env=environment, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git {args[0]} could not run in {repo}: {error}") from error
    if done.returncode:
        raise GitError(f"git {args[0]} failed in {repo}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def git(repo: Path, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 120) -> str:
    """Like `git_bytes`, as text without the final newline."""
    return git_bytes(repo, *args, stdin=stdin, env=env, timeout=timeout).decode(errors="surrogateescape").rstrip("\n")


def ask_git(repo: Path, *args: str) -> str | None:
    """Like `git`, but None if the command fails, as it does outside a repo."""
    try:
        return git(repo, *args)
    except GitError:
        return None


def log(repo: Path, *args: str, starts: Iterable[str] = (), files: bool = False, fetch: bool = True) -> list[LogEntry]:
    """Empty if git fails. Files are those under `repo`. Without `fetch`, a partial clone stays off the network."""
    entries = []
    options = ("-z", _LOG_FORMAT, *_RAW * files, "--stdin", *args)
    for header, changes in _read(repo, "log", *options, lines=starts, fetch=fetch):
        hash_, parents, authored, committed, day, committed_day, name, email, message = header.split("\n", 8)
        times = int(authored or 0), int(committed or 0), _day(day), _day(committed_day)
        entries.append(LogEntry(hash_, tuple(parents.split()), *times, name, email, message.strip(), changes))
    return entries


def reflog(repo: Path, *args: str, files: bool = False) -> Iterator[ReflogEntry]:
    """Newest first, and empty if git fails."""
    options = ("-z", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs", *_RAW * files, *args)
    for header, changes in _read(repo, "log", *options):
        hash_, selector, action = header.split(" ", 2)
        ref, _, time = selector.removesuffix("}").rpartition("@{")
        yield ReflogEntry(hash_, ref, int(time), action, changes)


def diffs(repo: Path, commits: Iterable[str], *options: str, fetch: bool = True) -> dict[str, list[FileChange]]:
    """What each commit changed under `repo`, if anything. "A B" compares A with B, not with its parent."""
    return dict(_read(repo, "diff-tree", "--stdin", "-r", "-z", *_RAW, *options, lines=commits, fetch=fetch))


def diff(repo: Path, old: str, new: str) -> list[FileChange]:
    """What changed between two commits, with renames, by paths from the top of the repo. Raises GitError."""
    output = git_bytes(repo, "diff-tree", "-r", "-z", "--find-renames", old, new)
    return [change for _, changes in _parse(b"\0" + output) for change in changes]


def object_sizes(repo: Path, names: Iterable[str]) -> dict[str, int]:
    """By id, for those of some blobs or refs that exist. Raises GitError."""
    listing = git(repo, "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=_lines(names))
    return {id_: int(size) for id_, _, size in (line.rpartition(" ") for line in listing.split("\n")) if size.isdigit()}


def read_blobs(repo: Path, ids: Sequence[str]) -> Iterator[bytes | None]:
    """In order, with None for one that is missing. Raises GitError."""
    for first in range(0, len(ids), _BLOBS_AT_ONCE):
        output = io.BytesIO(git_bytes(repo, "cat-file", "--batch", stdin=_lines(ids[first : first + _BLOBS_AT_ONCE])))
        while header := output.readline().split():
            yield output.read(int(header[-1]) + 1)[:-1] if header[-1].isdigit() else None


def _read(
    repo: Path, *args: str, lines: Iterable[str] = (), fetch: bool = True
) -> Iterable[tuple[str, list[FileChange]]]:
    # Git would otherwise flush after each commit that it prints.
    env = {"GIT_FLUSH": "0"} | ({} if fetch else {"GIT_NO_LAZY_FETCH": "1"})
    try:
        return _parse(git_bytes(repo, *args, stdin=_lines(lines), env=env))
    except GitError:
        return ()


def _parse(output: bytes) -> list[tuple[str, list[FileChange]]]:
    """A commit's header comes first. Each of its files has ":mode mode old-blob new-blob status", then its paths."""
    entries: list[tuple[str, list[FileChange]]] = []
    fields = iter(output.split(b"\0")[:-1])
    for field in fields:
        if not field.startswith((b":", b"\n:")):
            entries.append((field.decode(errors="replace"), []))
            continue
        old_mode, mode, old, new, status = field.lstrip(b"\n:").split()
        old_path = os.fsdecode(next(fields))
        path = os.fsdecode(next(fields)) if status.startswith(b"R") else old_path
        blobs = None if old_mode in _NO_FILE else old.decode(), None if mode in _NO_FILE else new.decode()
        entries[-1][1].append(FileChange(old_path, path, *blobs))
    return entries


def _day(text: str) -> dt.date | None:
    return dt.date.fromisoformat(text) if len(text) == len("YYYY-MM-DD") else None


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
