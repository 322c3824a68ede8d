"""GitHub-flavoured Markdown, parsed once into the blocks and sections that every reader works on."""

from oxflow_brain.markdown.blocks import OPTIONS, Block, BlockKind, Span, SpanKind
from oxflow_brain.markdown.document import Document, Item, Section, name_key, shorten

__all__ = ["OPTIONS", "Block", "BlockKind", "Document", "Item", "Section", "Span", "SpanKind", "name_key", "shorten"]
