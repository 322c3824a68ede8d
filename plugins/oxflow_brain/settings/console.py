"""Settings for a command line. Kept apart from the rest, since a hook must not wait for click to be imported."""

from pathlib import Path

from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.support.console import echo


def open_settings(root: Path | None) -> Settings:
    """The settings for a command, with their warnings shown."""
    settings = load_settings(root)
    for warning in filter(None, (*settings.warnings, settings.unreached)):
        echo(f"warning: {warning}", err=True)
    return settings
