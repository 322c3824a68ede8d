"""Settings for the sprint calendar and its read-outs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sprint:
    pass
