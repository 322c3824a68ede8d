"""Shortens texts to share a size limit, and flattens their headings so that they can be quoted in one document."""

from collections.abc import Sequence

from oxflow_brain.markdown import Document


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


def flatten(markdown: str) -> str:
    """Markdown with bold lines in place of its headings."""
    lines = markdown.split("\n")
    for section in reversed(Document(markdown, 0).sections):
        lines[section.line : section.heading.end] = [f"**{section.title}**"]
    return "\n".join(lines).strip()


def first_few(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def says_nothing(text: str) -> bool:
    """Whether this only fills an empty section, as "None." does."""
    return text.strip().strip("*_-—(). ").casefold() in ("", "none", "n/a", "nothing")
