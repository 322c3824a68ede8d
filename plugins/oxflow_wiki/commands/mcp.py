"""`oxflow-wiki mcp`: the wiki for agents."""

from pathlib import Path

import click

from oxflow_brain.support.console import root_option
from oxflow_brain.support.origin import require_extra


@click.command("mcp")
@root_option
def command(root: Path | None) -> None:
    """Run a read-only MCP server on stdin and stdout.

    Its tools are search, recall, get_record, get_chat, branch_context, why and readout. `oxflow-hooks install`
    registers it.
    """
    require_extra("mcp.server.mcpserver", "mcp")
    from oxflow_wiki.mcp.server import create_server

    create_server(root).run("stdio")
