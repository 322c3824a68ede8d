"""Wording that pages, read-outs and commands share."""


def count(number: int, one: str, many: str | None = None) -> str:
    """Such as "1 story" or "1,200 stories"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"
