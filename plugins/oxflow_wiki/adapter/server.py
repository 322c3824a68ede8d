"""Under `mkdocs serve`: starts a rebuild after a change, and makes each file only when a browser asks for it."""

from __future__ import annotations

import gc
import os
import posixpath
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from mkdocs.livereload import LiveReloadServer
from watchdog import events
from watchdog.observers import Observer

from oxflow_brain import snapshot
from oxflow_brain.loader import Loader
from oxflow_brain.reading.history import read_history
from oxflow_brain.settings import FILE_NAME, load_settings
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.files import write_atomically
from oxflow_wiki.adapter.build import report_findings
from oxflow_wiki.building.renderer import Renderer

_SETTLE_SECONDS = 0.01
"""How long MkDocs waits for further changes. Its own tenth of a second would be a third of the time to a new page."""
_TIDY_AFTER = 0.1
"""Seconds until the checks run and the last site's memory is freed. Both are slow, so the new page goes first."""

_CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]
_LOOK_EVERY = 2.0
"""Seconds between looks at git, and at every file for where the system sends no events, as on a network drive."""


class OnRequest(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self._renderer: Renderer | None = None
        self._turn, self._is_first = threading.Condition(), True
        self.loaded = threading.Event()
        """Set once a build has read the files, even if it then fails, so that the next edit is looked for."""
        self._paths: Queue[str] = Queue()

    def publish(self, renderer: Renderer | None) -> None:
        """Serve a new site. With None, a rebuild has begun, and requests wait for it."""
        with self._turn:
            self._renderer = renderer
            if renderer is None:
                self.loaded.clear()
            else:
                later = threading.Timer(_TIDY_AFTER, self._tidy, [renderer])
                later.daemon = True
                later.start()
            self._turn.notify_all()

    def attach(self, server: LiveReloadServer, loader: Callable[[], Loader]) -> None:
        server.build_delay = _SETTLE_SECONDS
        server.set_app(self._answer)
        self._server, observer = server, Observer()
        observer.schedule(self, str(loader().settings.docs_root.resolve()), recursive=True, event_filter=_CHANGES)
        with suppress(OSError):  # The system allows no more watches.
            observer.start()
        threading.Thread(target=self._watch, args=(loader,), daemon=True).start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            self._paths.put(path)
            # Bad settings stop a build before it reads the files, so no look at them would find the correction.
            if os.path.basename(path) == FILE_NAME and not self.loaded.is_set():
                _rebuild(self._server)

    def _watch(self, loader: Callable[[], Loader]) -> None:
        """Only the files that the wiki reads count. MkDocs would poll a whole repo, `node_modules` included."""
        next_look = time.monotonic() + _LOOK_EVERY
        while True:
            paths = self._reported(until=next_look)
            self.loaded.wait()
            is_stale = bool(paths) and loader().changed(paths)
            if not is_stale and time.monotonic() >= next_look:
                is_stale = loader().changed() or self._has_new_commits()
                next_look = time.monotonic() + _LOOK_EVERY
            if is_stale:
                self.loaded.clear()
                _rebuild(self._server)

    def _reported(self, until: float) -> set[str]:
        paths = set()
        with suppress(Empty):
            paths.add(self._paths.get(timeout=max(0, until - time.monotonic())))
            self.loaded.wait()
            while True:
                paths.add(self._paths.get_nowait())
        return paths

    def _tidy(self, renderer: Renderer) -> None:
        report_findings(renderer.site.team_brain, strict=False)
        with suppress(OxflowError):  # The next rebuild reports settings that have just been broken.
            snapshot.delete_if_unusable(load_settings(renderer.site.team_brain.settings.repo))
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

    def _answer(self, environ: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        """Write the file, then let MkDocs send it, with its reload script."""
        renderer = self._write(self._server, environ["PATH_INFO"].encode("latin-1").decode(errors="ignore"))
        head: list[Any] = []
        body = self._server.serve_request(environ, lambda *status_and_headers: head.extend(status_and_headers))
        if head[0].startswith("404") and renderer is not self._renderer:  # A rebuild emptied the folder in between.
            return self._answer(environ, start)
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
    emitter.queue_event(events.FileModifiedEvent(emitter.watch.key[0]))
