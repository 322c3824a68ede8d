"""Where in the docs repo an agent records things."""

from __future__ import annotations

from collections.abc import Iterable

from oxflow_brain.kinds import Trait, having
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.tree import may_read
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import Folders, folder_prefix

_STORE = having(Trait.REMEMBERED)


def memory_folder(settings: Settings) -> str:
    return _in_use(settings, settings.folders.memory or Folders().memory)


def knowledge_folder(settings: Settings) -> str:
    return _in_use(settings, settings.folders.knowledge or Folders().knowledge)


def handoffs(settings: Settings) -> str:
    return f"{memory_folder(settings)}/handoffs"


def is_handoff(settings: Settings, path: str) -> bool:
    return "/handoffs/" in path and path.startswith(f"{handoffs(settings)}/")


def in_store(settings: Settings, paths: Iterable[str]) -> list[str]:
    """The paths, counted from the docs root, that hold a record of a kind that agents write down."""
    if not (paths := list(filter(is_markdown, paths))):
        return []
    from oxflow_brain.records.classify import Classifier  # Slow to import, and most hooks find no such file.

    classifier = Classifier(settings.folders)
    found = (path for path in paths if (match := classifier.of(path)) and match.kind in _STORE)
    return [path for path in found if may_read(path, settings)]


def _in_use(settings: Settings, folders: tuple[str, ...]) -> str:
    present = (folder for folder in folders if (settings.docs_root / folder).is_dir())
    # `init` puts a README into an empty `knowledge/`, which must not displace a `.knowledge/` bundle.
    mapped = (folder for folder in folders if (settings.docs_root / folder / "index.md").is_file())
    return folder_prefix(next(mapped, None) or next(present, folders[0])).rstrip("/")
