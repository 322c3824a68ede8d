"""Settings for the transcript archive."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Archive:
    pass
