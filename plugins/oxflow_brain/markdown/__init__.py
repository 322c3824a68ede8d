"""GitHub-flavoured Markdown as the readers need it: sections, plain text, and where things stand in the file."""

from oxflow_brain.markdown.document import Document, Item, Part, Section, name_key
from oxflow_brain.markdown.sentences import shorten
from oxflow_brain.markdown.walk import Block, BlockKind, Span, SpanKind

__all__ = ["Block", "BlockKind", "Document", "Item", "Part", "Section", "Span", "SpanKind", "name_key", "shorten"]
