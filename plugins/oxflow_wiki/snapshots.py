"""How the commands and MCP get the docs repo's snapshot."""

from __future__ import annotations

from oxflow_brain import snapshot
from oxflow_brain.reading.incoming import pushed_recaps
from oxflow_brain.settings import Settings


def open_snapshot(settings: Settings, *, with_urls: bool = True) -> snapshot.Snapshot:
    """The current snapshot, with each record's address in the part "urls". A hook's has none, so it is made again."""
    if any(file.plugins.get("oxflow", {}).get("root") for file in settings.mkdocs):
        from oxflow_wiki.site.opening import with_plugin_root

        settings = with_plugin_root(settings)

    def parts() -> dict[str, object]:
        from oxflow_wiki.site.opening import snapshot_parts  # Importing it takes longer than a whole warm answer.

        return snapshot_parts(settings, arriving)

    found = snapshot.saved(settings, arriving := pushed_recaps(settings))
    serves = found and (found.has("urls") or not with_urls) and found.is_current
    return found if found and serves else snapshot.write(settings, arriving, parts)
