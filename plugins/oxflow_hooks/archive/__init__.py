"""Keeps scrubbed transcripts at `<handle>/<YYYY-MM>/<session-id>.jsonl`, in a bucket or a folder."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import Archive
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.files import atomic_writer
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import require_extra

# A key becomes a path when it is pulled, so no part of it may leave its folder.
_NAME = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_KEY = re.compile(rf"({_NAME})/(\d{{4}}-\d\d)/({_NAME})\.jsonl")

_RULE_ID = "oxflow-archive-to-glacier"
_RESTORE_DAYS = 7
_BAD_KEYS = "Check your AWS keys, or `archive.profile`."
_FIXES = {
    "AccessDenied": "Your keys lack this right; `oxflow-hooks archive setup` prints the policies.",
    "NoSuchBucket": "Create the bucket, or correct `archive.bucket`.",
    "NotImplemented": "This service does not offer that.",
    "InvalidAccessKeyId": _BAD_KEYS,
    "SignatureDoesNotMatch": _BAD_KEYS,
    "ExpiredToken": _BAD_KEYS,
    "NoCredentialsError": "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or `archive.profile`.",
    "ProfileNotFound": "Add it with `aws configure --profile`, or correct `archive.profile`.",
    "EndpointConnectionError": "Check the network and `archive.endpoint_url`.",
}


@dataclass(frozen=True)
class Selection:
    """The chats that a command is about. An empty field matches every chat."""

    handle: str = ""
    month: str = ""
    id_prefixes: tuple[str, ...] = ()

    def __contains__(self, key: str) -> bool:
        """False for whatever else a bucket or a folder holds."""
        if not (match := _KEY.fullmatch(key)):
            return False
        handle, month, session_id = match.groups()
        has_id = session_id.startswith(self.id_prefixes or "")
        return has_id and self.handle in ("", handle) and self.month in ("", month)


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


def local_keys(folder: Path, selection: Selection) -> list[str]:
    found = (path.relative_to(folder).as_posix() for path in folder.glob("*/*/*.jsonl"))
    return sorted(key for key in found if key in selection)


def store(settings: Settings, handle: str, month: str, session_id: str, path: Path) -> str:
    """Archive a scrubbed transcript, over any earlier copy, and say where it went.

    An `OxflowError` means that nothing was stored and the call should be repeated later.
    """
    if not _KEY.fullmatch(key := f"{handle}/{month}/{session_id}.jsonl"):
        raise OxflowError(f"{key!r} is no archive name of the form <handle>/<YYYY-MM>/<session-id>.jsonl.")
    if settings.archive.bucket:
        Bucket(settings.archive).upload(key, path)
    else:
        _copy(path, local_folder(settings) / key)
    return address(settings, handle, month, session_id)


def address(settings: Settings, handle: str, month: str, session_id: str) -> str:
    """Where a chat is archived: an `s3://` address or a path."""
    key = f"{handle}/{month}/{session_id}.jsonl"
    return f"s3://{settings.archive.bucket}/{key}" if settings.archive.bucket else str(local_folder(settings) / key)


def pull_to(settings: Settings, selection: Selection, folder: Path, restore: bool) -> dict[str, PullState]:
    """Copy what `folder` lacks, from the bucket or the local archive."""
    if settings.archive.bucket:
        return Bucket(settings.archive).pull(selection, folder, restore)
    archive = local_folder(settings)
    keys = local_keys(archive, selection)
    if folder.resolve() == archive.resolve():
        return dict.fromkeys(keys, PullState.CURRENT)
    for key in keys:
        _copy(archive / key, folder / key)
    return dict.fromkeys(keys, PullState.PULLED)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        _write(target, file)


def _write(target: Path, chunks: Iterable[bytes]) -> None:
    """The file is readable by its owner only, and becomes `target` once it is whole."""
    try:
        with atomic_writer(target, private=True) as draft:
            draft.writelines(chunks)
    except OSError as error:
        raise OxflowError(f"{target} could not be written: {error.strerror or error}.") from error


class PullState(StrEnum):
    PULLED = "pulled"
    CURRENT = "current"
    """The local copy is up to date."""
    FROZEN = "frozen"
    """In cold storage; it must be restored before it can be read."""
    RESTORING = "restoring"


class Bucket:
    def __init__(self, archive: Archive) -> None:
        self.name = archive.bucket
        require_extra("boto3", "s3")
        import boto3
        from botocore.config import Config

        # Many S3-compatible services refuse the checksums that boto3 adds by default.
        config = Config(
            connect_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 2},
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with self._explained("connect to"):
            session = boto3.Session(profile_name=archive.profile or None, region_name=archive.region or None)
            self._s3 = session.client("s3", endpoint_url=archive.endpoint_url or None, config=config)

    def upload(self, key: str, path: Path) -> None:
        """One streamed PUT and nothing else, so that `s3:PutObject` is the only right needed."""
        with self._explained("upload to"), path.open("rb") as body:
            # A bucket with Object Lock demands a checksum, and this is the one that every service takes.
            digest = hashlib.file_digest(body, lambda: hashlib.md5(usedforsecurity=False)).digest()
            body.seek(0)
            details = {"ContentType": "application/x-ndjson", "ContentMD5": base64.b64encode(digest).decode()}
            self._s3.put_object(Bucket=self.name, Key=key, Body=body, **details)

    def pull(self, selection: Selection, folder: Path, restore: bool = False) -> dict[str, PullState]:
        """Download what `folder` lacks. With `restore`, ask for whatever is in cold storage."""
        prefix = f"{selection.handle}/{selection.month}" if selection.handle else ""
        with self._explained("list"):
            pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
            listed = {item["Key"]: item for page in pages for item in page.get("Contents", ())}
        return {key: self._pull(item, folder / key, restore) for key, item in listed.items() if key in selection}

    def add_glacier_rule(self, days: int) -> bool:
        """Add or update our lifecycle rule, and say whether that changed anything.

        S3 only replaces the whole configuration, so the team's rules are read and sent back as they are.
        """
        current: dict[str, Any] = {}
        with self._explained("read the lifecycle rules of", unless="NoSuchLifecycleConfiguration"):
            current = self._s3.get_bucket_lifecycle_configuration(Bucket=self.name)
        rules = current.get("Rules", [])
        # S3 refuses a configuration that mixes the old `Prefix` form with the newer `Filter`.
        scope = {"Prefix": ""} if any("Prefix" in rule for rule in rules) else {"Filter": {"Prefix": ""}}
        transitions = [{"Days": days, "StorageClass": "GLACIER"}]
        ours = next((rule for rule in rules if rule.get("ID") == _RULE_ID), {"ID": _RULE_ID, **scope})
        wanted = {**ours, "Status": "Enabled", "Transitions": transitions}
        if wanted == ours:
            return False
        configuration = {"Rules": [*(rule for rule in rules if rule is not ours), wanted]}
        kept = {key: current[key] for key in current.keys() & {"TransitionDefaultMinimumObjectSize"}}
        with self._explained("add the Glacier rule to"):
            self._s3.put_bucket_lifecycle_configuration(Bucket=self.name, LifecycleConfiguration=configuration, **kept)
        return True

    def _pull(self, item: dict[str, Any], target: Path, restore: bool) -> PullState:
        key, modified = item["Key"], int(item["LastModified"].timestamp())
        if target.is_file() and (target.stat().st_size, int(target.stat().st_mtime)) == (item["Size"], modified):
            return PullState.CURRENT
        with self._explained(f"download {key} from", unless="InvalidObjectState"):
            _write(target, self._s3.get_object(Bucket=self.name, Key=key)["Body"].iter_chunks(1 << 20))
            os.utime(target, (modified, modified))
            return PullState.PULLED
        # S3 refused, since it is in cold storage.
        with self._explained(f"restore {key} in"):
            if 'ongoing-request="true"' in self._s3.head_object(Bucket=self.name, Key=key).get("Restore", ""):
                return PullState.RESTORING
            if not restore:
                return PullState.FROZEN
            self._s3.restore_object(Bucket=self.name, Key=key, RestoreRequest={"Days": _RESTORE_DAYS})
        return PullState.RESTORING

    @contextmanager
    def _explained(self, action: str, unless: str | None = None) -> Iterator[None]:
        """An error becomes a message that names a fix. One with the code `unless` only ends the block."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:  # A bad endpoint is a ValueError.
            details = error.response.get("Error", {}) if isinstance(error, ClientError) else {}
            code = details.get("Code", type(error).__name__)
            cause = str(details.get("Message") or error).rstrip(".")
            message = f"Could not {action} s3://{self.name}: {cause}. {_FIXES.get(code, '')}"
            if code != unless:
                raise OxflowError(message.rstrip()) from error


def policies(archive: Archive) -> dict[str, dict[str, Any]]:
    """IAM policies: `write_only` for every developer's hooks, `read_only` for whoever may read the chats."""
    if not archive.bucket:
        raise UsageError('No bucket is set. Add `bucket = "NAME"` under `[archive]` in oxflow.toml.')
    arn = f"arn:aws:s3:::{archive.bucket}"
    grants = {
        "write_only": {f"{arn}/*": ["s3:PutObject"]},
        "read_only": {arn: ["s3:ListBucket"], f"{arn}/*": ["s3:GetObject", "s3:RestoreObject"]},
    }
    return {
        name: {
            "Version": "2012-10-17",
            "Statement": [{"Effect": "Allow", "Action": actions, "Resource": on} for on, actions in grant.items()],
        }
        for name, grant in grants.items()
    }
