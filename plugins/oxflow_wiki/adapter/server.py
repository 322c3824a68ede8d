"""Under `mkdocs serve`, makes each file when a browser asks for it, so that a rebuild renders nothing."""

from __future__ import annotations

import posixpath
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from mkdocs.livereload import LiveReloadServer

from oxflow_brain.files import write_atomically
from oxflow_wiki.maker import Maker

_POLL_SECONDS = 0.1


class OnRequest:
    def __init__(self) -> None:
        self._maker: Maker | None = None
        self._turn = threading.Condition()

    def publish(self, maker: Maker | None) -> None:
        """Serve a new site. With None, requests wait for the next one."""
        with self._turn:
            self._maker = maker
            self._turn.notify_all()

    def attach(self, server: LiveReloadServer, has_changed: Callable[[], bool]) -> None:
        def app(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
            while True:
                maker, head = self._write(server, environ["PATH_INFO"].encode("latin-1").decode(errors="ignore")), []
                body = server.serve_request(environ, lambda *args, head=head: head.extend(args))
                # A rebuild that began in between has emptied the folder.
                if maker is self._maker or not head[0].startswith("404"):
                    start_response(*head)
                    return body

        server.set_app(app)
        threading.Thread(target=self._watch, args=(server, has_changed), daemon=True).start()

    def _write(self, server: LiveReloadServer, url_path: str) -> Maker | None:
        if url_path.startswith("/livereload/") or not f"{url_path}/".startswith(server.mount_path):
            return self._maker
        path = posixpath.normpath(f"/{url_path[len(server.mount_path) :]}").strip("/")
        with self._turn:
            maker = self._turn.wait_for(lambda: self._maker)
            for candidate in (path, posixpath.join(path, "index.html")):
                if maker and (data := maker.find(candidate)) is not None:
                    write_atomically(Path(server.root, candidate), data)
                    break
            return maker

    def _watch(self, server: LiveReloadServer, has_changed: Callable[[], bool]) -> None:
        """MkDocs would poll all of a folder, `.git` and `node_modules` included, so we poll just what we read."""
        while True:
            started = time.monotonic()
            with self._turn:
                seen = self._turn.wait_for(lambda: self._maker)
            if has_changed():
                with server._rebuild_cond:  # MkDocs has no public way to ask for a rebuild.
                    server._want_rebuild = True
                    server._rebuild_cond.notify_all()
                with self._turn:
                    self._turn.wait_for(lambda seen=seen: self._maker is not seen)
            else:  # In a large repo, polling gets a quarter of one core at most.
                time.sleep(max(_POLL_SECONDS, 3 * (time.monotonic() - started)))
