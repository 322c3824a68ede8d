"""What one of `doctor`'s checks finds."""

from enum import StrEnum

INSTALL = "Run `oxflow-hooks install`."


class Result(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """Chats still become recaps, but something is missing from them or around them."""
    BROKEN = "broken"


Verdict = tuple[Result, str, str]
"""With what was found, and the fix."""


def ok(detail: object) -> Verdict:
    return Result.OK, str(detail), ""
