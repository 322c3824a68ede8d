"""The one place where a docs repo's files are read, and so where the privacy rules and the limits apply."""

from oxflow_brain.reading.source import Source

__all__ = ["Source"]
