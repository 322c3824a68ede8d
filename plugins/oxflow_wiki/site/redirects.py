"""Pages that lead from an address which a record might be expected to have to its page."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from oxflow_brain.model import Record
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.ordinary import expected_routes
from oxflow_wiki.site.outputs import Standalone


def redirect(site: Site, route: str, record: Record) -> Standalone:
    context = partial(dict[str, str], address=routes.ROOT + site.route(record), title=record.title)
    return Standalone(route, "redirect.html", context)


def moved_pages(site: Site) -> Iterator[Standalone]:
    """For each file in `docs_dir` that is not where MkDocs would put it: the wiki renders it, or a plugin moved it."""
    taken = set(site.ordinary.values())
    for source, route in expected_routes(site.brain, every_kind=True).items() if not site.mount else ():
        if route not in taken and (record := site.brain.resolver.by_path.get(source)):
            yield redirect(site, route, record)
