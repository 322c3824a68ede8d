"""Writes a whole site to a folder, within its size budget."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import click

from oxflow_brain.support.text import counted
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.site import routes
from oxflow_wiki.site.outputs import Bundle, File, Output

_JOB_SIZE = 48

_Name = tuple[str, bool]
"""An output's route, and whether it is a bundle, which may share its route with a page."""


@dataclass(frozen=True)
class Summary:
    records: int
    pages: int
    size: int
    chats_left_out: int
    reused: set[str]
    """Files of the previous build that belong to this one, and were not written again."""

    def line(self, seconds: float) -> str:
        text = f"Built {counted(self.pages, 'page')} from {counted(self.records, 'record')}"
        text += f" in {seconds:.1f} s ({self.size / 1e6:,.1f} MB)."
        if self.chats_left_out:
            text += f" {counted(self.chats_left_out, 'chat mirror')} did not fit the size budget (`site.max_mb`)"
            text += " and can be downloaded from the repo."
        return text


@dataclass
class _Done:
    """What a job did. Files are given by their paths in the wiki's folder."""

    sizes: dict[str, int] = field(default_factory=dict)
    reused: set[str] = field(default_factory=set)
    attachments: dict[str, str] = field(default_factory=dict)


class Writer:
    """Writes to `folder`, where the host's files are, all but what the `previous` site has with the very same bytes."""

    def __init__(self, renderer: Renderer, folder: Path, previous: Path | None) -> None:
        self._renderer, self._host, self._top = renderer, str(folder), str(folder / renderer.site.mount)
        self._previous, self._made = previous and str(previous / renderer.site.mount), set[str]()
        # A spawned worker lists the outputs for itself, so a job names them.
        rest = [name for name in self._outputs if not name[1]]
        self._jobs = [[name] for name in self._outputs if name[1]]
        self._jobs += [rest[first : first + _JOB_SIZE] for first in range(0, len(rest), _JOB_SIZE)]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not hasattr(Writer, name)}

    def write(self) -> Summary:
        """Add our files to those that the host has put in the folder."""
        site, done = self._renderer.site, _Done()
        visible = glob.glob(f"{glob.escape(self._host)}/**", recursive=True)  # Not the `.git` of a checkout.
        host_size = sum(map(os.path.getsize, filter(os.path.isfile, visible)))
        jobs, hidden = site.team_brain.cache.pool.run(self._job, len(self._jobs)), not sys.stderr.isatty()
        with click.progressbar(jobs, len(self._jobs), "Writing the site", hidden=hidden, file=sys.stderr) as shown:
            for _, part in shown:
                done.sizes |= part.sizes
                done.reused |= part.reused
                site.attachments.used |= part.attachments
        self._write(site.attachments.files(), done)
        left_out = self._trim(done, room=site.team_brain.settings.site.max_mb * 1e6 - host_size)
        pages = len(site.ordinary) + sum(path.endswith(".html") for path in done.sizes)
        reused = {site.mount + path for path in done.reused}
        for path in reused.intersection(os.path.relpath(file, self._host).replace(os.sep, "/") for file in visible):
            os.remove(f"{self._host}/{path}")  # The host's file of the same name would replace the one that we kept.
        return Summary(len(site.brain.records), pages, host_size + sum(done.sizes.values()), left_out, reused)

    @cached_property
    def _outputs(self) -> dict[_Name, Output]:
        return {(output.route, isinstance(output, Bundle)): output for output in self._renderer.outputs}

    def _job(self, number: int) -> _Done:
        done = _Done(attachments=self._renderer.site.attachments.used)
        self._write((self._outputs[name] for name in self._jobs[number]), done)
        return done

    def _write(self, outputs: Iterable[Output], done: _Done) -> None:
        for output in outputs:
            for path, data in self._renderer.make(output):
                done.sizes[path] = len(data)
                if self._previous and _holds(f"{self._previous}/{path}", data):
                    done.reused.add(path)
                    continue
                if (folder := path.rpartition("/")[0]) not in self._made:
                    os.makedirs(f"{self._top}/{folder}", exist_ok=True)
                    self._made.add(folder)
                with open(f"{self._top}/{path}", "wb") as file:
                    file.write(data)

    def _trim(self, done: _Done, room: float) -> int:
        """Take optional files out until the rest fits, and say how many went."""
        optional = [routes.to_file(o.route) for o in self._renderer.outputs if isinstance(o, File) and o.optional]
        excess, taken = sum(done.sizes.values()) - room, 0
        while optional and excess > 0:
            path = optional.pop()
            Path(self._top, path).unlink(missing_ok=True)
            done.reused.discard(path)
            excess, taken = excess - done.sizes.pop(path), taken + 1
        return taken


def _holds(path: str, data: bytes) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(len(data) + 1) == data
    except OSError:
        return False
