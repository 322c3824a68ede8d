"""Matches files that are too large to keep in memory the other way round: each is streamed past the chat's words."""

from __future__ import annotations

import string
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from oxflow_brain.support.encoding import decoded
from oxflow_hooks.privacy.words import RUN, spaced_out

_HEAD_BYTES = 1 << 16
_PIECE, _OVERLAP = 1000, 120  # In characters. A run of words fits in the overlap.
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def excerpts(files: Iterable[Path], texts: Iterable[str]) -> Iterator[str]:
    """For each word, line and run of words in `texts`, the first piece of the files that has it.

    So they are bounded by the size of the texts, however large the files are.
    """
    wanted = set(chain.from_iterable(map(_fingerprints, texts)))
    for piece in chain.from_iterable(map(pieces, files)):
        if found := wanted.intersection(_fingerprints(piece)):
            wanted -= found
            yield piece


def pieces(file: Path, size: int = _PIECE) -> Iterator[str]:
    """A text file in parts that overlap. A binary file, or one that cannot be opened, has none."""
    with suppress(OSError):
        if encoding := _encoding(file):
            with file.open(encoding=encoding, errors="replace") as stream:
                overlap = ""
                while text := stream.read(size) + stream.readline(size):
                    yield (overlap + text).lstrip("\ufeff")
                    overlap = text[-_OVERLAP:]


def _encoding(file: Path) -> str | None:
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head or head.startswith(b"%PDF"):
        return None
    return decoded(head.rpartition(b"\n")[0]).encoding  # The last line may end in mid-character.


def _fingerprints(text: str) -> Iterator[int]:
    """It cuts words at all punctuation, since `words` would take several times as long."""
    plain = spaced_out(text).casefold().encode(errors="replace").translate(_PUNCTUATION)
    run, lines = plain.split(), map(bytes.split, plain.split(b"\n"))
    return map(hash, chain(run, map(tuple, lines), zip(*(run[start:] for start in range(RUN)), strict=False)))
