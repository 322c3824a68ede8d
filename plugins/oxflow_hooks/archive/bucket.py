"""The S3 archive. Every call to S3 is here, and its errors become messages that name a fix."""

from __future__ import annotations

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any

from oxflow_brain.settings.hooks import Archive
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.origin import require_extra
from oxflow_hooks.archive.layout import ArchivedChat, Selection, replacing

RULE_ID = "oxflow-archive-to-glacier"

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


class RefusedError(OxflowError):
    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class PullState(StrEnum):
    PULLED = "pulled"
    CURRENT = "current"
    """The local copy is up to date."""
    FROZEN = "frozen"
    """In cold storage; it must be restored before it can be read."""
    RESTORING = "restoring"


class Bucket:
    def __init__(self, archive: Archive) -> None:
        self.name = bucket_name(archive)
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

    def upload(self, entry: ArchivedChat, path: Path) -> None:
        """One streamed PUT and nothing else, so that `s3:PutObject` is the only right needed."""
        with self._explained("upload to"), path.open("rb") as body:
            # A bucket with Object Lock demands a checksum, and this is the one that every service takes.
            digest = hashlib.file_digest(body, lambda: hashlib.md5(usedforsecurity=False)).digest()
            body.seek(0)
            details = {"ContentType": "application/x-ndjson", "ContentMD5": base64.b64encode(digest).decode()}
            self._s3.put_object(Bucket=self.name, Key=entry.key, Body=body, **details)

    def pull(self, selection: Selection, folder: Path, *, restore: bool = False) -> dict[ArchivedChat, PullState]:
        """Download what `folder` lacks. With `restore`, ask for whatever is in cold storage."""
        prefix = f"{selection.handle}/{selection.month}" if selection.handle else ""
        with self._explained("list"):
            pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
            listed = [(ArchivedChat.parse(item["Key"]), item) for page in pages for item in page.get("Contents", ())]
        return {
            entry: self._pull(item, folder / entry.key, restore)
            for entry, item in listed
            if entry and entry in selection
        }

    def add_glacier_rule(self, days: int) -> bool:
        """Add or update our lifecycle rule, and say whether that changed anything.

        S3 only replaces the whole configuration, so the team's rules are read and sent back as they are.
        """
        current = self._lifecycle()
        rules = current.get("Rules", [])
        # S3 refuses a configuration that mixes the old `Prefix` form with the newer `Filter`.
        scope = {"Prefix": ""} if any("Prefix" in rule for rule in rules) else {"Filter": {"Prefix": ""}}
        transitions = [{"Days": days, "StorageClass": "GLACIER"}]
        ours = next((rule for rule in rules if rule.get("ID") == RULE_ID), {"ID": RULE_ID, **scope})
        wanted = {**ours, "Status": "Enabled", "Transitions": transitions}
        if wanted == ours:
            return False
        configuration = {"Rules": [*(rule for rule in rules if rule is not ours), wanted]}
        kept = {key: current[key] for key in current.keys() & {"TransitionDefaultMinimumObjectSize"}}
        with self._explained("add the Glacier rule to"):
            self._s3.put_bucket_lifecycle_configuration(Bucket=self.name, LifecycleConfiguration=configuration, **kept)
        return True

    def _lifecycle(self) -> dict[str, Any]:
        try:
            with self._explained("read the lifecycle rules of"):
                return dict(self._s3.get_bucket_lifecycle_configuration(Bucket=self.name))
        except RefusedError as error:
            if error.code != "NoSuchLifecycleConfiguration":
                raise
            return {}

    def _pull(self, item: dict[str, Any], target: Path, restore: bool) -> PullState:
        modified = int(item["LastModified"].timestamp())
        if target.is_file() and (target.stat().st_size, int(target.stat().st_mtime)) == (item["Size"], modified):
            return PullState.CURRENT
        try:
            with self._explained(f"download {item['Key']} from"):
                body = self._s3.get_object(Bucket=self.name, Key=item["Key"])["Body"]
                with replacing(target) as draft:
                    draft.writelines(body.iter_chunks(1 << 20))
        except RefusedError as error:
            if error.code != "InvalidObjectState":
                raise
            return self._thaw(item["Key"], restore)
        os.utime(target, (modified, modified))
        return PullState.PULLED

    def _thaw(self, key: str, restore: bool) -> PullState:
        with self._explained(f"restore {key} in"):
            if 'ongoing-request="true"' in self._s3.head_object(Bucket=self.name, Key=key).get("Restore", ""):
                return PullState.RESTORING
            if not restore:
                return PullState.FROZEN
            self._s3.restore_object(Bucket=self.name, Key=key, RestoreRequest={"Days": _RESTORE_DAYS})
        return PullState.RESTORING

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:  # A bad endpoint is a ValueError.
            details = error.response.get("Error", {}) if isinstance(error, ClientError) else {}
            code = details.get("Code", type(error).__name__)
            cause = str(details.get("Message") or error).rstrip(".")
            message = f"Could not {action} s3://{self.name}: {cause}. {_FIXES.get(code, '')}"
            raise RefusedError(message.rstrip(), code) from error


def bucket_name(archive: Archive) -> str:
    if not archive.bucket:
        raise UsageError('No bucket is set. Add `bucket = "NAME"` under `[archive]` in oxflow.toml.')
    return archive.bucket


def policies(bucket: str) -> dict[str, dict[str, Any]]:
    """IAM policies: `write_only` for every developer's hooks, `read_only` for whoever may read the chats."""
    arn = f"arn:aws:s3:::{bucket}"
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
