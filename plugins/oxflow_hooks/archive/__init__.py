"""Keeps scrubbed transcripts at `<handle>/<YYYY-MM>/<session-id>.jsonl`, in a bucket or in a local folder."""

from __future__ import annotations

from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import OxflowError
from oxflow_hooks.archive.bucket import Bucket, PullState
from oxflow_hooks.archive.layout import ArchivedChat, Selection, local_entries, local_folder, replacing


def store(settings: Settings, handle: str, month: str, session_id: str, path: Path) -> str:
    """Archive a scrubbed transcript, over any earlier copy, and say where it went.

    An `OxflowError` means that nothing was stored and the call should be repeated later.
    """
    entry = ArchivedChat(handle, month, session_id)
    if ArchivedChat.parse(entry.key) != entry:
        raise OxflowError(f"{entry.key!r} is no archive name of the form <handle>/<YYYY-MM>/<session-id>.jsonl.")
    if settings.archive.bucket:
        Bucket(settings.archive).upload(entry, path)
    else:
        _copy(path, local_folder(settings) / entry.key)
    return address(settings, handle, month, session_id)


def address(settings: Settings, handle: str, month: str, session_id: str) -> str:
    """Where a chat is archived: an `s3://` address or a path."""
    key = ArchivedChat(handle, month, session_id).key
    return f"s3://{settings.archive.bucket}/{key}" if settings.archive.bucket else str(local_folder(settings) / key)


def pull_locally(archive: Path, selection: Selection, folder: Path) -> dict[ArchivedChat, PullState]:
    """Copy from a local archive, as `Bucket.pull` does from a bucket."""
    entries = local_entries(archive, selection)
    if folder.resolve() == archive.resolve():
        return dict.fromkeys(entries, PullState.CURRENT)
    for entry in entries:
        _copy(archive / entry.key, folder / entry.key)
    return dict.fromkeys(entries, PullState.PULLED)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as file, replacing(target) as draft:
        draft.writelines(file)
