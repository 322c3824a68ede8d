"""A record in a list on a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def describe(row: Mapping[str, Any], label: str | None, note: str) -> str:
    """A paragraph for a registry record: its title, its facts and its file, and a note."""
    title = f"{label}: {row['title']}" if label and label != row["title"] else row["title"]
    facts = (row["kind"], row["status"], ", ".join(row["authors"]), row["date"], row["source"])
    return "\n  ".join(filter(None, (title, " · ".join(filter(None, facts)), note))) + "\n"
