"""The sub-commands of `oxflow-hooks`, as click sees them."""

import click

from oxflow_brain.console import Commands


@click.group("oxflow-hooks", cls=Commands, package="oxflow_hooks.commands")
@click.version_option(package_name="oxflow-wiki")
def group() -> None:
    """Turn coding chats into team knowledge, and keep secrets out of both."""
