"""The sub-commands of `oxflow-hooks`: each module here offers one, or those that `_SEVERAL` gives it."""

import click

from oxflow_brain.support.console import Commands

_SEVERAL = {
    "setup": ("install", "uninstall", "doctor", "run"),
    "memory": ("read", "save", "handoff", "test", "import"),
    "capture": ("capture", "backfill"),
    "chats": ("status", "look-first", "forget", "release"),
}


@click.group("oxflow-hooks", cls=Commands, package="oxflow_hooks.commands", several=_SEVERAL)
@click.version_option(package_name="oxflow-wiki")
def group() -> None:
    """Turn coding chats into team knowledge, and keep secrets out of both."""
