"""`oxflow-hooks run`. The usual spellings are served by `cli.main`, without click."""

import click

from oxflow_hooks import dispatch


@click.command("run")
@click.argument("event")
@click.option("--agent", default="claude", show_default=True, help="Whose formats to use: claude or antigravity.")
def command(event: str, agent: str) -> None:
    """Handle one hook. The agent calls this, with the event's JSON on stdin.

    EVENT is the agent's name for it, such as SessionEnd. The exit code is always 0; failures go to the log that
    `doctor` names.
    """
    dispatch.run(event, agent)
