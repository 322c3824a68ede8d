"""Makes the bytes of a site's files: of each output for a build, or of one path for the server."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from oxflow_wiki.pages import assets, attention, data, feed, files, graph, health, home, lists, records, search, sprint
from oxflow_wiki.rendering.templates import Templates
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, File, Output, Page, Standalone

_PARTS = (search, files, graph, sprint, feed, data, assets, home, lists, attention, health, records)
"""The slowest come first, so that workers finish together."""

Shell = Callable[[Page, str], str]
"""Puts a page's content inside the host's theme."""


class Renderer:
    def __init__(self, site: Site, shell: Shell, extra: tuple[File, ...] = ()) -> None:
        self.site, self.templates, self.shell = site, Templates(site), shell
        listed = [output for part in _PARTS for output in part.outputs(site)]
        everything = [data.sitemap(site, [output for output in listed if isinstance(output, Page)]), *listed, *extra]
        site.output_routes = {output.route for output in everything}
        self.pages = {output.route: output for output in everything if isinstance(output, Page)}
        # An ordinary page keeps its address, and the host adds our content to it.
        taken = set(site.ordinary.values())
        self.outputs = [output for output in everything if output.route not in taken or isinstance(output, Bundle)]
        self.outputs += [page for route in sorted(taken & self.pages.keys()) for page in self.pages[route].below()]
        self.outputs += [page for page in records.moved_pages(site) if not site.has_page(page.route)]
        self._bundles = [output for output in everything if isinstance(output, Bundle)]
        self._made: dict[str, dict[str, bytes]] = {}

    def make(self, output: Output) -> Iterator[tuple[str, bytes]]:
        """Each of an output's files, by its path in the site folder."""
        if isinstance(output, Bundle):
            yield from ((routes.to_file(output.route + name), content) for name, content in output.files())
            return
        for each in (output, *output.below()) if isinstance(output, Page) else (output,):
            yield routes.to_file(each.route), self._content(each)

    def find(self, path: str) -> bytes | None:
        """The file at a path in the site folder. An attachment is known once a page that uses it has been made."""
        if output := self._by_path.get(path):
            return self._content(output)
        if path.startswith(routes.ATTACHMENTS):
            return next((f.content() for f in self.site.attachments.files() if routes.to_file(f.route) == path), None)
        parent = self.pages.get(f"{path.partition('/')[0]}/")
        for page in parent.below() if parent else ():
            if routes.to_file(page.route) == path:
                return self._content(page)
        if not (bundle := next((bundle for bundle in self._bundles if path.startswith(bundle.route)), None)):
            return None
        if bundle.route not in self._made:
            self._made[bundle.route] = dict(bundle.files())
        return self._made[bundle.route].get(path.removeprefix(bundle.route))

    def has(self, path: str) -> bool:
        return path in self._by_path

    @cached_property
    def _by_path(self) -> dict[str, Page | Standalone | File]:
        return {routes.to_file(output.route): output for output in self.outputs if not isinstance(output, Bundle)}

    def _content(self, output: Page | Standalone | File) -> bytes:
        if isinstance(output, File):
            return output.content()
        if isinstance(output, Standalone):
            html = self.templates.render(output.template, **output.context())
        else:
            html = self.shell(output, self.templates.content(output))
        return html.encode(errors="replace").replace(routes.ROOT.encode(), routes.base(output.route).encode())
