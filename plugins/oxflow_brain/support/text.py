"""Words counts and lists for use in messages, and shortens texts to share a size limit."""

from collections.abc import Sequence


def counted(number: int, one: str, many: str = "") -> str:
    """`1 story` or `1,200 stories`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f" {conjunction} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def share_out(sizes: Sequence[int], budget: int, least: int) -> list[int]:
    """How many characters each text may keep. Short ones stay whole and long ones are cut to one length.

    Less than `least` characters of a text are of no use, so when the budget runs out the last texts get none.
    """
    kept, reserved = [], 0
    for index, size in enumerate(sizes):
        if reserved + min(size, least) <= budget:
            reserved += min(size, least)
            kept.append(index)
    shares = [0] * len(sizes)
    for done, index in enumerate(sorted(kept, key=sizes.__getitem__)):
        shares[index] = min(sizes[index], budget // (len(kept) - done))
        budget -= shares[index]
    return shares


def cut(text: str, size: int, mark: str) -> str:
    """`text` in at most `size` characters. A cut is made at a line's end where one is near, and ends with `mark`."""
    if len(text) <= size:
        return text
    kept = text[: max(size - len(mark), 0)]
    line_end = kept.rfind("\n", len(kept) * 3 // 4)
    return ((kept[:line_end] if line_end > 0 else kept) + mark)[:size]


def first_few(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def spellings(path: str) -> list[str]:
    """How records may name a file: by its path, or after `*/` by the end of its path or of a folder that holds it."""
    names = path.split("/")[-12:]
    spans = ((start, end) for end in range(len(names), 0, -1) for start in range(end))
    return [path, *(f"*/{'/'.join(names[start:end])}" for start, end in spans)]
