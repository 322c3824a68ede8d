"""Settings for capturing chats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Capture:
    pass
