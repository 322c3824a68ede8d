"""Turns a finished site into one that only those with its key can read. `browser/` opens it again."""

from __future__ import annotations

import hashlib
import hmac
import mimetypes
import os
import re
import secrets
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from isal import isal_zlib  # Three times as fast as zlib, which took most of the time.

from oxflow_brain.support import pool
from oxflow_brain.support.errors import UsageError

VARIABLE = "OXFLOW_WIKI_KEY"
_NONCE_BYTES = 12

# The prefix lets the scrubber recognise a key that someone pastes into a chat.
_PREFIX = "oxflow_"
_KEY = re.compile(rf"{_PREFIX}([0-9a-f]{{64}})")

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


def new_key() -> str:
    return _PREFIX + secrets.token_hex(32)


class Key:
    """How a site's key seals one file. `browser/sealed.js` is the other half."""

    def __init__(self, secret: bytes) -> None:
        self._names, self._nonces, self._contents = (
            HKDF(SHA256(), 32, salt=b"", info=b"oxflow 1 %b" % use).derive(secret)
            for use in (b"names", b"nonces", b"contents")
        )

    @classmethod
    def from_environment(cls, variable: str = VARIABLE) -> Key:
        """No message repeats the value, which may be a key with one character wrong."""
        text = os.environ.get(variable, "").strip()
        if not (key := _KEY.fullmatch(text)):
            problem = "holds no site key, and a passphrase will not do" if text else "is not set"
            raise UsageError(f"The site cannot be locked: {variable} {problem}. Make a key with `oxflow-wiki key`.")
        return cls(bytes.fromhex(key[1]))

    def name(self, path: str) -> str:
        """What the file at `path` is called in the locked site."""
        return hmac.digest(self._names, os.fsencode(path), "sha256")[:16].hex()

    def seal(self, path: str, data: bytes) -> bytes:
        """The nonce, then the ciphertext, which opens only as the file at `path`.

        The nonce repeats only where path and data both do, so an unchanged file keeps its bytes.
        """
        place = os.fsencode(path)
        nonce = hmac.digest(self._nonces, b"%b\0%b" % (place, data), "sha256")[:_NONCE_BYTES]
        return nonce + AESGCM(self._contents).encrypt(nonce, data, place)


def lock(plain: Path, locked: Path, key: Key) -> int:
    """Fill `locked` with the sealed files of `plain`, and with what opens them. Returns its size in bytes."""
    (sealed := locked / _SEALED).mkdir(parents=True, exist_ok=True)
    files = (os.path.join(folder, name) for folder, _, names in os.walk(plain) for name in names)
    paths = [file[len(str(plain)) + 1 :].replace(os.sep, "/") for file in files]
    stored = [it for _, it in pool.each(lambda path: _seal(sealed, key, path, (plain / path).read_bytes()), paths)]
    stored.append(_seal(sealed, key, _BUTTON, (_script("sealed.js") + _script("button.js")).encode()))
    nonces = b"".join(nonce for _, nonce, _ in sorted(stored))
    # The worker asks for this file to test its key, and to tell one build's files from another's.
    _seal(sealed, key, _BUILD, hashlib.sha256(nonces).hexdigest()[:16].encode())

    page = _script("unlock.html").replace("/* script */", _script("sealed.js") + _script("unlock.js"))
    worker = _script("sealed.js") + _script("worker.js")
    for name, text in {"index.html": page, "404.html": page, _WORKER: worker}.items():
        (locked / name).write_bytes(text.encode())
    if _FOR_THE_HOST in paths:
        (locked / _FOR_THE_HOST).write_bytes((plain / _FOR_THE_HOST).read_bytes())
    return sum(size for _, _, size in stored)


def _seal(sealed: Path, key: Key, path: str, data: bytes) -> tuple[str, bytes, int]:
    """Store a file under a name that gives nothing away, with its media type on the first line.

    Returns that name, the nonce, which stands for the content, and the size.
    """
    media_type = _TYPES.get(os.path.splitext(path)[1].lower(), "application/octet-stream")
    media_type += "; charset=utf-8" * media_type.startswith("text/")
    name, content = key.name(path), key.seal(path, isal_zlib.compress(b"%b\n%b" % (media_type.encode(), data), 1))
    return name, content[:_NONCE_BYTES], (sealed / name).write_bytes(content)


def _script(name: str) -> str:
    return (_BROWSER / name).read_text("utf-8")
