"""Writes all of a site's files, within the size budget."""

from __future__ import annotations

import glob
import os
import sys
from pathlib import Path

import click

from oxflow_brain.support import pool
from oxflow_brain.support.text import counted
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.site import routes
from oxflow_wiki.site.outputs import Bundle, File, Output

_Written = dict[str, tuple[int, bool]]
"""By its path in the wiki's folder: each file's size, and whether the previous site has it already."""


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
        is_hidden = not sys.stderr.isatty()
        with click.progressbar(outputs, label="Writing the site", hidden=is_hidden, file=sys.stderr) as bar:
            for index, (files, attachments) in jobs:
                written |= files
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
