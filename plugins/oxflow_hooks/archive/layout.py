"""How the archive names its transcripts, and where this machine keeps them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from platformdirs import user_data_path

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.files import atomic_writer
from oxflow_brain.support.git import ask_git

# A key becomes a path when it is pulled, so no part of it may leave its folder.
_NAME = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_KEY = re.compile(rf"({_NAME})/(\d{{4}}-\d\d)/({_NAME})\.jsonl")


@dataclass(frozen=True, order=True)
class ArchivedChat:
    """One chat's place in the archive."""

    handle: str
    month: str
    session_id: str

    @property
    def key(self) -> str:
        return f"{self.handle}/{self.month}/{self.session_id}.jsonl"

    @classmethod
    def parse(cls, key: str) -> ArchivedChat | None:
        """None for whatever else a bucket or a folder holds."""
        match = _KEY.fullmatch(key)
        return cls(*match.groups()) if match else None


@dataclass(frozen=True)
class Selection:
    """The chats that a command is about. An empty field matches every chat."""

    handle: str = ""
    month: str = ""
    id_prefixes: tuple[str, ...] = ()

    def __contains__(self, entry: ArchivedChat) -> bool:
        return (
            self.handle in ("", entry.handle)
            and self.month in ("", entry.month)
            and entry.session_id.startswith(self.id_prefixes or "")
        )


def local_folder(settings: Settings) -> Path:
    """The archive itself where no bucket is set, else the place for copies pulled from it."""
    archive = settings.archive
    if not archive.folder:
        data = user_data_path("oxflow", appauthor=False)
        return data / "buckets" / archive.bucket if archive.bucket else data / "archive"
    folder = (settings.docs_root / os.path.expanduser(archive.folder)).resolve()
    for repo in (settings.repo, settings.docs_root):
        if folder.is_relative_to(repo) and ask_git(repo, "check-ignore", str(folder / "any.jsonl")) is None:
            raise UsageError(
                f"`archive.folder` is inside {repo}, where transcripts would be committed. "
                "Choose a folder outside the repo, or add this one to .gitignore."
            )
    return folder


def local_entries(folder: Path, selection: Selection) -> list[ArchivedChat]:
    found = (ArchivedChat.parse(path.relative_to(folder).as_posix()) for path in folder.glob("*/*/*.jsonl"))
    return sorted(entry for entry in found if entry and entry in selection)


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file to stream into, readable by its owner only, that becomes `target` once it is whole."""
    try:
        with atomic_writer(target, private=True) as draft:
            yield draft
    except OSError as error:
        raise OxflowError(f"{target} could not be written: {error.strerror or error}.") from error
