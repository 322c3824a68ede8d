"""Writes the locked copy of a site's folder."""

from __future__ import annotations

import hashlib
import mimetypes
import os
from functools import partial
from pathlib import Path

from isal import isal_zlib  # Three times as fast as zlib, which took most of the time.

from oxflow_brain.support import pool
from oxflow_wiki.locking.keys import NONCE_BYTES, Key

_BROWSER = Path(__file__).parent / "browser"
_WORKER, _SEALED, _BUTTON = "oxflow-worker.js", "sealed", "oxflow-lock.js"
_BUILD = ".build"
_FOR_THE_HOST = "CNAME"  # Pages reads a custom domain from it.

# Python's own table, since the machine's differs from one builder to the next.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".md": "text/markdown",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}


def lock(plain: Path, locked: Path, key: Key) -> int:
    """Fill `locked` with the sealed files of `plain`, and with what opens them. Returns its size in bytes."""
    (sealed := locked / _SEALED).mkdir(parents=True, exist_ok=True)
    files = (os.path.join(folder, name) for folder, _, names in os.walk(plain) for name in names)
    paths = [file[len(str(plain)) + 1 :].replace(os.sep, "/") for file in files]
    list(pool.each(partial(_seal_file, sealed, key, plain), paths))
    _seal(sealed, key, _BUTTON, (_script("sealed.js") + _script("button.js")).encode())
    stored = [_nonce_and_size(f"{sealed}/{name}") for name in sorted(os.listdir(sealed))]
    # The worker asks for this file to test its key, and to tell one build's files from another's.
    _seal(sealed, key, _BUILD, hashlib.sha256(b"".join(nonce for nonce, _ in stored)).hexdigest()[:16].encode())

    page = _script("unlock.html").replace("/* script */", _script("sealed.js") + _script("unlock.js"))
    for name, text in {
        "index.html": page,
        "404.html": page,
        _WORKER: _script("sealed.js") + _script("worker.js"),
    }.items():
        (locked / name).write_bytes(text.encode())
    if _FOR_THE_HOST in paths:
        (locked / _FOR_THE_HOST).write_bytes((plain / _FOR_THE_HOST).read_bytes())
    return sum(size for _, size in stored)


def _seal_file(sealed: Path, key: Key, plain: Path, path: str) -> None:
    with open(f"{plain}/{path}", "rb", buffering=0) as file:
        _seal(sealed, key, path, file.readall())


def _seal(sealed: Path, key: Key, path: str, data: bytes) -> None:
    """Store a file under a name that gives nothing away, with its media type on the first line."""
    media_type = _TYPES.get(os.path.splitext(path)[1].lower(), "application/octet-stream")
    media_type += "; charset=utf-8" * media_type.startswith("text/")
    with open(f"{sealed}/{key.name(path)}", "wb") as file:
        file.write(key.seal(path, isal_zlib.compress(b"%b\n%b" % (media_type.encode(), data), 1)))


def _nonce_and_size(file: str) -> tuple[bytes, int]:
    """A sealed file's nonce stands for its content."""
    with open(file, "rb", buffering=0) as stream:
        return stream.read(NONCE_BYTES), stream.seek(0, os.SEEK_END)


def _script(name: str) -> str:
    return (_BROWSER / name).read_text("utf-8")
