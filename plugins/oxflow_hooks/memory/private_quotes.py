"""Finds private text in a record that comes with no transcript, so that no `Survey` can say what its writer read.

The writer may have read any private file. So a quotation counts, but a lone word does not: it may be their own.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from oxflow_brain.settings import Settings
from oxflow_hooks.privacy.excerpts import excerpts
from oxflow_hooks.privacy.files import PrivateFiles, Split
from oxflow_hooks.privacy.words import RUN, Phrase, Phrases, uncommon, words

K = TypeVar("K")

_RARE_RUN = 4  # Uncommon words tell sooner than a whole run does, as in part of a table's row.


def quoting_private(settings: Settings, texts: Mapping[K, str]) -> set[K]:
    """The keys of the texts that have a password from a key file, or a private phrase that no committed file has."""
    if not texts:
        return set()
    files, phrases, passwords = PrivateFiles(settings), Phrases(), Phrases()
    names = {Path(path).name for path in files.hidden} - files.public_names
    phrases.add(map(words, filter(uncommon, names)))
    large = Split(tuple(excerpts(files.large, texts.values())), "")
    for parts in (*files.parts.values(), large):
        for passage in parts.private:
            phrases.add_runs(passage)
            run = words(passage)
            stretches = (run[start : start + _RARE_RUN] for start in range(len(run) - _RARE_RUN + 1))
            phrases.add(stretch for stretch in stretches if len(uncommon(stretch)) == _RARE_RUN)
            phrases.add(_telling_lines(passage, is_span=bool(parts.public)))
    passwords.add(map(words, files.values))
    quoted = {key: _found(phrases, text) for key, text in texts.items()}
    if any(quoted.values()):  # Reading the public files takes long.
        public = {phrase for _, text in files.public_texts(time.time()) for phrase in _found(phrases, text)}
        quoted = {key: found - public for key, found in quoted.items()}
    return {key for key, text in texts.items() if quoted[key] or _found(passwords, text)}


def _telling_lines(passage: str, *, is_span: bool) -> Iterator[list[str]]:
    """Those that are shorter than a run, and stand out."""
    lines = [line for line in map(words, passage.split("\n")) if line]
    # One word tells if someone marked it, and not if it is a heading or a field of a private file.
    needed = 1 if is_span and len(lines) == 1 else 2
    return (line for line in lines if len(line) < RUN and (len(line) > 3 or len(uncommon(line)) >= needed))


def _found(phrases: Phrases, text: str) -> set[Phrase]:
    return {phrase for _, phrase in phrases.within(words(text))}
