"""One module per sub-command of `oxflow-wiki`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxflow_brain.settings import Settings
    from oxflow_brain.snapshot import Snapshot


def open_snapshot(settings: Settings) -> Snapshot:
    """The current snapshot, with each record's address in the part "urls". A hook's has none, so it is made again."""
    from oxflow_brain import snapshot

    if any(file.plugins.get("oxflow", {}).get("root") for file in settings.mkdocs):
        from oxflow_wiki.site.opening import with_plugin_root

        settings = with_plugin_root(settings)

    def parts() -> dict[str, object]:
        from oxflow_wiki.site.opening import snapshot_parts  # Importing it takes longer than a whole warm answer.

        return snapshot_parts(settings)

    found = snapshot.saved(settings, {})
    return found if found and found.has("urls") and found.is_current else snapshot.write(settings, {}, parts)
