"""What is under review."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PullRequest:
    number: int
    branch: str
    author: str
    """A handle."""
    base: str | None = None
    """What the branch is compared with. None means the trunk."""
