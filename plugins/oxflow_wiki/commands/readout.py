"""`oxflow-wiki readout`."""

from __future__ import annotations

import datetime as dt
from pathlib import Path

import click

from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("readout")
@click.option("--from", "start", type=_DAY, metavar="D", help="The first day, as 2026-04-20. Default: the sprint's.")
@click.option("--to", "end", type=_DAY, metavar="D", help="The last day. Default: that of the current sprint.")
@click.option("--profile", default="team", metavar="P", help="The audience: team (the default) or stakeholder.")
@root_option
@json_option
def command(start: dt.datetime | None, end: dt.datetime | None, profile: str, root: Path | None, as_json: bool) -> None:
    """Print the sprint read-out as Markdown.

    It covers the sprint that holds the latest activity, and says what "Copy as text" on the wiki's read-out says.
    With --to alone, it starts on the first day of that day's sprint. In JSON no list is cut short.
    """
    from oxflow_brain.queries import readout
    from oxflow_wiki.site.opening import open_site

    brain = open_site(open_settings(root)).brain
    brain.settings.require_code_records()
    sprints = readout.Sprints(brain, profile)
    found = sprints.readout(sprints.between(start.date() if start else None, end.date() if end else None))
    if as_json:
        echo_json(readout.as_json(found))
    else:
        echo(readout.as_markdown(found))
