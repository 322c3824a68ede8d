"""Under `mkdocs serve`, makes each file when a browser asks for it, so that a rebuild renders nothing."""

from __future__ import annotations

import gc
import posixpath
import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from mkdocs.livereload import LiveReloadServer
from watchdog.events import FileModifiedEvent

from oxflow_brain.loader import Loader
from oxflow_brain.reading.history import read_history
from oxflow_brain.support.files import write_atomically
from oxflow_wiki.adapter.inputs import report_findings
from oxflow_wiki.adapter.watcher import Watcher
from oxflow_wiki.building.renderer import Renderer

_SETTLE_SECONDS = 0.01
"""How long MkDocs waits for further changes. Its own tenth of a second would be a third of the time to a new page."""
_TIDY_AFTER = 0.1
"""Seconds until the checks run and the last site's memory is freed. Both are slow, so the new page goes first."""


class OnRequest:
    def __init__(self) -> None:
        self._renderer: Renderer | None = None
        self._turn, self._is_first = threading.Condition(), True
        self.watcher = Watcher()

    def publish(self, renderer: Renderer | None) -> None:
        """Serve a new site. With None, a rebuild has begun, and requests wait for it."""
        with self._turn:
            self._renderer = renderer
            if renderer is None:
                self.watcher.loaded.clear()
            else:
                later = threading.Timer(_TIDY_AFTER, self._tidy, [renderer])
                later.daemon = True
                later.start()
            self._turn.notify_all()

    def attach(self, server: LiveReloadServer, loader: Callable[[], Loader]) -> None:
        server.build_delay = _SETTLE_SECONDS
        server.set_app(partial(self._answer, server))
        self.watcher.start(loader, self._has_new_commits, partial(_rebuild, server))

    def _tidy(self, renderer: Renderer) -> None:
        report_findings(renderer.site.team_brain, strict=False)
        gc.collect()
        if self._is_first:  # Modules and parsed files stay, and each look at them would hold up the next page.
            gc.freeze()
        self._is_first = False

    def _has_new_commits(self) -> bool:
        """A commit changes no file that we read, but it dates records, and the code's commits are shown."""
        if not (renderer := self._renderer):
            return False
        brain = renderer.site.team_brain
        return read_history(brain.settings, brain.history) is not brain.history or renderer.site.commits.have_moved()

    def _answer(self, server: LiveReloadServer, environ: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        """Write the file, then let MkDocs send it, with its reload script."""
        renderer = self._write(server, environ["PATH_INFO"].encode("latin-1").decode(errors="ignore"))
        head: list[Any] = []
        body = server.serve_request(environ, lambda *status_and_headers: head.extend(status_and_headers))
        if head[0].startswith("404") and renderer is not self._renderer:  # A rebuild emptied the folder in between.
            return self._answer(server, environ, start)
        start(*head)
        return body

    def _write(self, server: LiveReloadServer, url_path: str) -> Renderer | None:
        if url_path.startswith("/livereload/") or not f"{url_path}/".startswith(server.mount_path):
            return self._renderer
        path = posixpath.normpath(f"/{url_path[len(server.mount_path) :]}").strip("/")
        with self._turn:
            while (renderer := self._renderer) is None:
                self._turn.wait()
            for candidate in (path, posixpath.join(path, "index.html")):
                inside = candidate.removeprefix(mount := renderer.site.mount)
                if candidate.startswith(mount) and (data := renderer.find(inside)) is not None:
                    write_atomically(Path(server.root, candidate), data)
                    break
            return renderer


def _rebuild(server: LiveReloadServer) -> None:
    """MkDocs rebuilds when a file changes in anything that it watches, so report such a change."""
    emitter = next(iter(server.observer.emitters))
    # The key has the path as it was given. For a watched file, `watch.path` is its folder, whose events are dropped.
    emitter.queue_event(FileModifiedEvent(emitter.watch.key[0]))
