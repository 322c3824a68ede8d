"""The part of a record that an embed such as `![[note#Limits]]` shows."""

from __future__ import annotations

from textwrap import dedent

from oxflow_brain.markdown import Document
from oxflow_brain.markdown.anchors import slug


def excerpt(body: Document, fragment: str) -> str:
    """The Markdown of the whole text, of one section, or of the block with an id such as `^a1b2c3`."""
    if not fragment:
        return body.text.strip()
    if not fragment.startswith("^"):
        return next((section.text for section in body.sections if slug(section.title) == fragment), "")
    lines = body.lines
    for block in body.blocks:
        if any(span.address == fragment for span in block.spans):
            first = block.line - body.line
            end = next((index for index in range(first, len(lines)) if fragment in lines[index]), first) + 1
            if block.text.strip() in ("", fragment):  # On a line of its own, it names the list, quote or table above.
                return "\n".join(lines[:first]).rstrip().rpartition("\n\n")[2]
            return dedent("\n".join(lines[first:end]))
    return ""
