"""A branch's diff as a reviewer may see it: without secrets and private text, and within a budget.

Both versions of a file are filtered whole and compared afterwards. A hunk alone could start inside a private span or
a key, where no filter would see the opening.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Mapping, Sequence, Set
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.reading.files import Reading, read_data
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import matcher
from oxflow_brain.records.plan.files import read_entries
from oxflow_brain.records.plan.merge import Key
from oxflow_brain.records.plan.private import censor, is_about
from oxflow_brain.records.plan.reader import read_plan
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import FileChange, git, git_bytes, object_sizes, read_blobs
from oxflow_brain.support.text import counted, cut, first_few, share_out

_LARGEST_FILE = 5_000_000
_MOST_BYTES = 100_000_000
"""The limit for all files together, since they are held in memory at once."""
_LEAST = 1_000
_MOST_NAMED = 30
_CUT = "\n[The rest of this file's diff is cut.]\n"
_NUMBERED_FILE = re.compile(r"^diff --git a/(\d+) b/\d+\n(?:[^@].*\n)*", re.M)
_REMOVED_LINE = re.compile(r"^-.*\n", re.M)
_HUNK_TITLE = re.compile(r"^(@@ [^@\n]+ @@).*", re.M)


class Gap(StrEnum):
    """Why the model does not see all of a file."""

    CUT = "Cut short, as the diff is too large"
    DROPPED = "Left out, as the diff is too large"
    SECRET = "Withheld as secret"
    PRIVATE = "Withheld as private"
    PARTLY_PRIVATE = "Shown without private parts and removed lines"
    BINARY = "Left out as binary"


class _Versions(NamedTuple):
    old: str
    new: str
    partly_private: bool


def prepare_diff(brain: Brain, changes: Sequence[FileChange], scrubber: Scrubber) -> tuple[str, dict[Gap, list[str]]]:
    """The text, and the paths of the files that it does not show in full."""
    settings = brain.settings
    gaps: dict[FileChange, Gap] = {}
    versions: dict[FileChange, _Versions] = {}
    blobs = _read_blobs(settings.repo, changes)
    private = _private_changes(brain, changes, blobs)
    for change in changes:
        found = Gap.PRIVATE if change in private else _filter(change, blobs, scrubber)
        if isinstance(found, Gap):
            gaps[change] = found
        else:
            versions[change] = found
    patches = {}
    for change, hunks in zip(versions, _compare(list(versions.values())), strict=True):
        if versions[change].partly_private:
            # Text that has just been made private would show as removed, and git titles a hunk from the old version.
            hunks = _HUNK_TITLE.sub(r"\1", _REMOVED_LINE.sub("", hunks))
            gaps[change] = Gap.PARTLY_PRIVATE
        patches[change] = scrubber.redact(_header(change)) + (hunks or "[No change to show in its text.]\n")
    # Over budget, the longest files are dropped first: they are the likeliest to be generated.
    by_size = sorted(patches, key=lambda change: len(patches[change]))
    shares = share_out([len(patches[change]) for change in by_size], settings.review.diff_chars, _LEAST)
    for change, share in zip(by_size, shares, strict=True):
        if share < len(patches[change]):
            gaps[change] = Gap.CUT if share else Gap.DROPPED
            patches[change] = cut(patches[change], share, _CUT)
    paths = {gap: [scrubber.redact(c.path) for c in changes if gaps.get(c) is gap] for gap in Gap}
    return "".join(patches.values()), {gap: names for gap, names in paths.items() if names}


def remark(gap: Gap, paths: Sequence[str]) -> str:
    """A sentence on a gap. Private files are only counted, since a name tells what a file is about."""
    names = ["`{}`".format(" ".join(path.replace("`", "'").split())) for path in paths]
    which = counted(len(paths), "file") if gap is Gap.PRIVATE else first_few(names, _MOST_NAMED)
    return f"{gap}: {which}."


def _read_blobs(repo: Path, changes: Sequence[FileChange]) -> dict[str | None, bytes]:
    """The blobs that fit, smallest first. None, the side where there is no file, is empty."""
    wanted = {blob for change in changes for blob in (change.old_blob, change.blob) if blob}
    fitting, room = [], _MOST_BYTES
    for size, blob in sorted((size, blob) for blob, size in object_sizes(repo, wanted).items()):
        if size <= min(room, _LARGEST_FILE):
            fitting.append(blob)
            room -= size
    return {None: b""} | {blob: data or b"" for blob, data in zip(fitting, read_blobs(repo, fitting), strict=True)}


def _filter(change: FileChange, blobs: dict[str | None, bytes], scrubber: Scrubber) -> _Versions | Gap:
    if any(is_credential(path) or "/.env" in f"/{path.lower()}" for path in (change.old_path, change.path)):
        return Gap.SECRET
    if change.old_blob not in blobs or change.blob not in blobs:
        return Gap.DROPPED
    texts, partly_private = [], False
    for path, data in ((change.old_path, blobs[change.old_blob]), (change.path, blobs[change.blob])):
        if b"\0" in data[:8000] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return Gap.BINARY
        text = decode(data)
        public = strip_private(text, markdown=is_markdown(path))
        partly_private = public != text
        texts.append(scrubber.redact(public))
    return _Versions(texts[0], texts[1], partly_private)


def _compare(versions: Sequence[_Versions]) -> list[str]:
    """Each pair's hunks, from git in a scratch repo. Python's `difflib` takes minutes over a reshuffled lock file."""
    if not versions:
        return []
    plain = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIFF_OPTS": ""}
    with TemporaryDirectory(prefix="oxflow-diff-") as name:
        scratch = Path(name)
        git(scratch, "init", "--quiet", env=plain)
        for side in ("old", "new"):
            (scratch / side).mkdir()
            for number, pair in enumerate(versions):
                (scratch / side / str(number)).write_bytes(getattr(pair, side).encode(errors="replace"))
        git(scratch, "add", "--force", ".", env=plain)
        tree = git(scratch, "write-tree", env=plain)
        patch = git_bytes(scratch, "diff-tree", "--patch", "--text", f"{tree}:old", f"{tree}:new", env=plain).decode()
    parts = _NUMBERED_FILE.split(patch)
    hunks = dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))
    return [hunks.get(number, "") for number in range(len(versions))]


def _header(change: FileChange) -> str:
    old = f"a/{change.old_path}" if change.old_blob else "/dev/null"
    new = f"b/{change.path}" if change.blob else "/dev/null"
    return f"--- {old}\n+++ {new}\n"


def _private_changes(brain: Brain, changes: Sequence[FileChange], blobs: Mapping[str | None, bytes]) -> set[FileChange]:
    """The Markdown files that are private or excluded, or tell of a private epic or story.

    Privacy counts wherever it is stated: before the change, after it, or in the checkout, on whatever branch.
    """
    settings = brain.settings
    readings: dict[FileChange, list[Reading]] = {}
    for change in changes:
        file = settings.repo / change.path
        versions = [(change.old_path, blobs.get(change.old_blob)), (change.path, blobs.get(change.blob))]
        if is_markdown(change.path) and file.is_file() and not file.is_symlink():
            versions.append((change.path, file.read_bytes()))
        readings[change] = [read_data(path, data, settings) for path, data in versions if data and is_markdown(path)]
    hidden = set(brain.plan.hidden if brain.plan else ())
    for reading in (reading for versions in readings.values() for reading in versions):
        if reading.unfiltered:
            public = [(reading.source, read_entries(reading.source))] if reading.source else []
            hidden |= read_plan(public, [reading.unfiltered]).hidden
    excluded = {c for c in changes if _is_excluded(settings, c.old_path) or _is_excluded(settings, c.path)}
    return excluded | {c for c, found in readings.items() if any(_is_private(r.source, hidden) for r in found)}


def _is_excluded(settings: Settings, path: str) -> bool:
    """Only where the wiki would read it: the docs' `exclude` says nothing about the rest of a code repo."""
    if (file := settings.repo / path).is_relative_to(settings.docs_root):
        path = file.relative_to(settings.docs_root).as_posix()
    elif not settings.is_code_record(path):
        return False
    return is_markdown(path) and any(matcher(patterns)(path) for patterns in settings.exclusions)


def _is_private(source: Source | None, hidden: Set[Key]) -> bool:
    if source is None or not hidden:
        return source is None
    return is_about(source, read_entries(source), hidden) or censor(source.body, hidden) is not source.body
