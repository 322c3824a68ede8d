"""Makes a site's files: one at a time for the server, or all of them in a folder, within the size budget."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import click

from oxflow_brain.support import pool
from oxflow_brain.support.text import counted
from oxflow_wiki.pages import assets, attention, data, files, graph, home, lists, records, search, sprint
from oxflow_wiki.rendering.templates import Templates
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.outputs import Bundle, File, Output, Page, Standalone

_PARTS = (search, files, graph, sprint, data, assets, home, lists, attention, records)
"""The slowest come first, so that workers finish together."""

Shell = Callable[[Page, str], str]
"""Puts a page's content inside the host's theme."""

_Written = dict[str, tuple[int, bool]]
"""By its path in the wiki's folder: each file's size, and whether the previous site has it already."""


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
        if output := self.by_path.get(path):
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

    @cached_property
    def by_path(self) -> dict[str, Page | Standalone | File]:
        return {routes.to_file(output.route): output for output in self.outputs if not isinstance(output, Bundle)}

    def _content(self, output: Page | Standalone | File) -> bytes:
        if isinstance(output, File):
            return output.content()
        if isinstance(output, Standalone):
            html = self.templates.render(output.template, **output.context())
        else:
            html = self.shell(output, self.templates.content(output))
        return html.encode(errors="replace").replace(routes.ROOT.encode(), routes.base(output.route).encode())


class Writer:
    """Writes to `folder`, where the host's files are, all but what the `previous` site has with the very same bytes."""

    def __init__(self, renderer: Renderer, folder: Path, previous: Path | None) -> None:
        self._renderer, self._host, self._top = renderer, str(folder), str(folder / renderer.site.mount)
        self._previous = str(previous / renderer.site.mount) if previous and previous.exists() else None
        self._made = set[str]()

    def write(self) -> set[str]:
        """Returns the files of the previous site that belong to this one, and were not written again."""
        site, written = self._renderer.site, _Written()
        visible = glob.glob(f"{glob.escape(self._host)}/**", recursive=True)  # Not the `.git` of a checkout.
        host_size = sum(map(os.path.getsize, filter(os.path.isfile, visible)))
        outputs = sorted(self._renderer.outputs, key=lambda output: not isinstance(output, Bundle))
        # A worker must also say which attachments its pages use.
        jobs, used = pool.each(lambda it: (self._write(it), site.attachments.take()), outputs), dict[str, str]()
        label, is_hidden = "Writing the site", not sys.stderr.isatty()
        with click.progressbar(outputs, label=label, hidden=is_hidden, show_eta=False, file=sys.stderr) as bar:
            for index, (made, attachments) in jobs:
                written |= made
                used |= attachments
                bar.update(max(0, index + 1 - bar.pos))  # Jobs are taken in order, and a worker's are told last.
        site.attachments.used |= used
        for attachment in site.attachments.files():
            written |= self._write(attachment)
        self._left_out = self._trim(written, room=site.team_brain.settings.site.max_mb * 1e6 - host_size)
        self._pages = len(site.ordinary) + sum(path.endswith(".html") for path in written)
        self.size = host_size + _size(written)
        reused = {site.mount + path for path, (_, is_there) in written.items() if is_there}
        for path in reused.intersection(os.path.relpath(file, self._host).replace(os.sep, "/") for file in visible):
            os.remove(f"{self._host}/{path}")  # The host's file of the same name would replace the one that we kept.
        return reused

    def summary(self, seconds: float) -> str:
        text = f"Built {counted(self._pages, 'page')} from {counted(len(self._renderer.site.brain.records), 'record')}"
        text += f" in {seconds:.1f} s ({self.size / 1e6:,.1f} MB)."
        if self._left_out:
            text += f" {counted(self._left_out, 'chat mirror')} did not fit the size budget (`site.max_mb`)"
            text += " and can be downloaded from the repo."
        return text

    def _write(self, output: Output) -> _Written:
        written = {}
        for path, content in self._renderer.make(output):
            is_there = self._previous is not None and _holds(f"{self._previous}/{path}", content)
            written[path] = len(content), is_there
            if not is_there:
                if (folder := path.rpartition("/")[0]) not in self._made:
                    os.makedirs(f"{self._top}/{folder}", exist_ok=True)
                    self._made.add(folder)
                with open(f"{self._top}/{path}", "wb") as file:
                    file.write(content)
        return written

    def _trim(self, written: _Written, room: float) -> int:
        """Take optional files out until the rest fits, and say how many went."""
        optional = [routes.to_file(o.route) for o in self._renderer.outputs if isinstance(o, File) and o.optional]
        excess, taken = _size(written) - room, 0
        while optional and excess > 0:
            Path(self._top, path := optional.pop()).unlink(missing_ok=True)
            excess, taken = excess - written.pop(path)[0], taken + 1
        return taken


def _size(written: _Written) -> int:
    return sum(size for size, _ in written.values())


def _holds(path: str, content: bytes) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(len(content) + 1) == content
    except OSError:
        return False
