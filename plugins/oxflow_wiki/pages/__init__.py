"""Everything in a site. Each module offers `outputs(site)`, which lists its part and does none of the work."""

from __future__ import annotations

from oxflow_wiki.pages import (
    assets,
    attention,
    chats,
    data,
    explorer,
    feed,
    files,
    graph,
    health,
    home,
    lists,
    records,
    search,
    sprint,
    tags,
)
from oxflow_wiki.site import Site
from oxflow_wiki.site.outputs import Output, Page


def all_outputs(site: Site) -> list[Output]:
    """The slowest come first, so that workers finish together."""
    parts = (search, sprint, feed, data, assets, home, lists)
    team_parts = (attention, files, graph, health, chats, explorer, tags) if site.for_team else ()
    outputs = [output for part in (*parts, *team_parts, records) for output in part.outputs(site)]
    return [data.sitemap(site, [output for output in outputs if isinstance(output, Page)]), *outputs]
