"""The `oxflow-wiki` command."""

import click

from oxflow_brain.support.console import Commands
from oxflow_brain.support.pool import own_this_process

_SEVERAL = {
    "ask": ("why", "recall", "context", "readout", "mcp"),
    "build": ("build", "serve", "key"),
    "write": ("new", "index"),
}


@click.group("oxflow-wiki", cls=Commands, package="oxflow_wiki.commands", several=_SEVERAL)
@click.version_option(package_name="oxflow-wiki")
def main() -> None:
    """Build, check and query the wiki of a docs repo."""
    own_this_process()
