"""Settings for reviews."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Review:
    pass
