"""A recap's full chat: its mirror, compressed, and a viewer that opens it in a sandbox."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from functools import partial
from html import escape

from oxflow_brain.model import Kind
from oxflow_brain.reading.mirrors import unescape_private
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_wiki.pages.lists import newest_first
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.attachments import filtered_text
from oxflow_wiki.site.outputs import File, Output, Standalone


def outputs(site: Site) -> Iterator[Output]:
    for recap in newest_first(site.brain, Kind.SESSION):
        if recap.chat:
            context = {"record": recap, "path": recap.chat}.copy
            yield Standalone(routes.chat(recap), "chat.html", context)
            yield File(f"{routes.chat(recap)}.gz", partial(_mirror, site, recap.chat), optional=True)


def _mirror(site: Site, path: str) -> bytes:
    settings = site.brain.settings
    try:
        data = (settings.docs_root / path).read_bytes()
    except OSError as error:
        data = f"<p>{escape(path)} could not be read: {error.strerror}.</p>".encode(errors="replace")
    return site.brain.cache.map(_published, {path: data}, settings.without_paths)[path]


def _published(mirror: bytes, settings: Settings) -> bytes:
    html = filtered_text(unescape_private(decode(mirror)), settings)
    return gzip.compress(html.encode(errors="replace"), compresslevel=4, mtime=0)
