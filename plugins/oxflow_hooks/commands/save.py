"""`oxflow-hooks save`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from oxflow_brain.console import echo, open_settings, root_option
from oxflow_brain.encoding import decode
from oxflow_hooks import state
from oxflow_hooks.memory.store import entries


@click.command("save")
@click.argument("kind", type=click.Choice(list(entries.FILES)))
@click.argument("title")
@click.argument("text", required=False)
@click.option("--tags", metavar="A,B", help="Words to find it by, with commas.")
@click.option("--agent", metavar="NAME", help="The agent that is writing. Default: claude, inside Claude Code.")
@root_option
def command(kind: str, title: str, text: str | None, tags: str | None, agent: str | None, root: Path | None) -> None:
    """Add a small decision or a learning to the team's memory.

    TITLE is the fact in one line. TEXT is the reason or the detail, and may be piped in. A secret, or a title that is
    already there, is refused. For architecture, use `oxflow-wiki new adr`.
    """
    settings = open_settings(root)
    if text == "-" or (text is None and sys.stdin and not sys.stdin.isatty()):
        text = decode(sys.stdin.buffer.read())
    fields = {
        "agent": agent or ("claude" if os.environ.get("CLAUDECODE") else None),
        "author": state.handle(settings),
        "tags": ", ".join(filter(None, map(str.strip, (tags or "").split(",")))),
    }
    echo(str(entries.save(settings, kind, title, text or "", fields)))
