"""Prepares a record's text to be quoted in another document."""

from oxflow_brain.markdown import Document


def flatten(markdown: str) -> str:
    """Markdown with bold lines in place of its headings."""
    lines = markdown.split("\n")
    for section in reversed(Document(markdown, 0).sections):
        lines[section.line : section.heading.end] = [f"**{section.title}**"]
    return "\n".join(lines).strip()


def says_nothing(text: str) -> bool:
    """Whether this only fills an empty section, as "None." does."""
    return text.strip().strip("*_-—(). ").casefold() in ("", "none", "n/a", "nothing")
