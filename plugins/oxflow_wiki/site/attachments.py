"""Images and other files that pages use. Nothing else of a repo is copied to its site."""

from __future__ import annotations

import base64
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from functools import partial

from oxflow_brain.reading.files import scrubber_for
from oxflow_brain.reading.privacy import strip_private
from oxflow_brain.secrets import PLAIN_MARKER
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_wiki.site import routes
from oxflow_wiki.site.outputs import File

_MAX_BYTES = 50 << 20
_PAGE_LIKE = re.compile(r"\.(?:[sx]?html?|xht|mht(?:ml)?|xml|xsl[t]?|svgz|rss|atom|rdf|[cm]?js)$", re.I)
_MAY_RUN = re.compile(rb"script|\bon\w{1,40}\s{0,40}=|<!ENTITY|&#|foreignObject|xhtml|stylesheet|\0", re.I)


def filtered(data: bytes, settings: Settings) -> bytes:
    """A file as it may be published: text loses its private spans and secrets, and anything else stays as it is."""
    is_binary = b"\0" in data[:8000] or data.startswith(b"%PDF")
    if is_binary and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return data
    text = decode(data)
    return data if (clean := filtered_text(text, settings)) == text else clean.encode(errors="replace")


def filtered_text(text: str, settings: Settings) -> str:
    return scrubber_for(settings.privacy).redact(strip_private(text, markdown=False), PLAIN_MARKER)


class Attachments:
    """Gives each file an address as a page asks for it, and remembers to copy it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.used: dict[str, str] = {}
        """Paths from the root, by route."""

    def address(self, path: str, *, as_image: bool) -> str | None:
        """None for a file that is too large or cannot be read."""
        try:
            if self._settings.file(path).stat().st_size > _MAX_BYTES:
                return None
            active_drawing = path.lower().endswith(".svg") and _MAY_RUN.search(self._content(path))
        except OSError:
            return None
        # Opened by its address, a page or a drawing could run script as the wiki. In an <img> or as text it cannot.
        if active_drawing and as_image:
            return f"data:image/svg+xml;base64,{base64.b64encode(self._content(path)).decode()}"
        route = routes.ATTACHMENTS + routes.from_path(
            path + (".txt" if active_drawing or _PAGE_LIKE.search(path) else "")
        )
        self.used[route] = path
        return routes.ROOT + route

    def take(self) -> dict[str, str]:
        """Those used since the last call."""
        used, self.used = self.used, {}
        return used

    def files(self) -> list[File]:
        return [File(route, partial(self._content, path)) for route, path in self.used.items()]

    def _content(self, path: str) -> bytes:
        return filtered(self._settings.file(path).read_bytes(), self._settings)
