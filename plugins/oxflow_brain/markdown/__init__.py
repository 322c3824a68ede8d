"""GitHub-flavoured Markdown as the readers need it: sections, plain text, and where things stand in the file."""

from oxflow_brain.markdown.blocks import Block, BlockKind
from oxflow_brain.markdown.document import Document, Part, Section, name_key
from oxflow_brain.markdown.text import Item, SpanKind, shorten

__all__ = ["Block", "BlockKind", "Document", "Item", "Part", "Section", "SpanKind", "name_key", "shorten"]
