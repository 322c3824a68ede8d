"""What the commands that list records share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from oxflow_brain.loader import load
from oxflow_brain.settings import Settings
from oxflow_wiki.adapter import CONFIG_FILES
from oxflow_wiki.site import Site


def open_site(settings: Settings) -> Site:
    """The records and addresses of the site that `build` would make. MkDocs is asked only if it has a say."""
    if not any((settings.docs_root / name).is_file() for name in CONFIG_FILES):
        return Site(load(settings=settings))
    from oxflow_wiki.adapter import runner

    return runner.read(settings)


def describe(row: Mapping[str, Any], label: str | None, note: str) -> str:
    """A paragraph for a registry record: its title, its facts and its file, and a note."""
    title = f"{label}: {row['title']}" if label and label != row["title"] else row["title"]
    facts = (row["kind"], row["status"], ", ".join(row["authors"]), row["date"], row["source"])
    return "\n  ".join(filter(None, (title, " · ".join(filter(None, facts)), note))) + "\n"
