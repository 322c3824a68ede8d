"""Settings for the transcript archive."""

import re
from dataclasses import dataclass

from oxflow_brain.settings.repo import require_web_address
from oxflow_brain.settings.schema import BadValueError, setting


@dataclass(frozen=True)
class Archive:
    bucket: str | None = setting(None, "The S3 bucket's name. Without one, transcripts go to `folder`.")
    endpoint_url: str | None = setting(None, "The address of an S3-compatible service. Default: AWS.")
    region: str | None = setting(None, "The bucket's region. Default: that of your AWS configuration.")
    profile: str | None = setting(None, "The AWS profile that holds the keys. Default: the usual AWS look-up.")
    folder: str | None = setting(
        None, "The archive on this machine, outside git. Default: `oxflow/archive` in your user data folder."
    )
    glacier_after_days: int = setting(30, "The age at which `archive setup`'s rule moves a transcript.", minimum=0)

    def __post_init__(self) -> None:
        require_web_address("endpoint_url", self.endpoint_url or None)
        if self.bucket and not re.fullmatch(r"[\w.-]{1,255}", self.bucket, re.ASCII):
            raise BadValueError("bucket", f'must be a bare name such as "team-chats", not {self.bucket!r}')
