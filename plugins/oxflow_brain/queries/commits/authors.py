"""Which person a commit's author is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from oxflow_brain.records.people import People, handle_of
from oxflow_brain.support.git import LogEntry

_BOT_NAME = re.compile(
    r"\[bot\]|[-_ ]bot$|^(?:bot|ci|dependabot|renovate|jenkins|github[- ]actions?|gitlab[- ]ci)$", re.I
)
_BOT_ADDRESS = re.compile(r"\[bot\]@|^(?:bot|actions?|cursoragent)@|^noreply@anthropic\.com$", re.I)
_AGENT = re.compile("agent|anthropic|claude|codex|copilot|cursor|devin|gemini|jules", re.I)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[A-Za-z]{2,20}\b")


class Author(NamedTuple):
    name: str
    """Never an e-mail address."""
    handle: str | None
    """None for a bot."""


class Authors:
    """Signatures that share a name or an address are one person. `log` is newest first, so the latest name wins."""

    def __init__(self, log: Iterable[LogEntry], people: People, scrub: Callable[[str], str]) -> None:
        self._people, self._scrub = people, scrub
        self._handles: dict[str, str] = {}
        signatures = dict.fromkeys((entry.name, entry.email) for entry in log)
        known_first = sorted(signatures, key=lambda signature: not self._known(*signature))
        self._authors = {signature: self._identify(*signature) for signature in known_first}

    def of(self, entry: LogEntry) -> Author:
        return self._authors.get((entry.name, entry.email)) or self._identify(entry.name, entry.email)

    def _known(self, name: str, email: str) -> str | None:
        return next(filter(None, map(self._people.known, (email, name, _mailbox(email)))), None)

    def _identify(self, name: str, email: str) -> Author:
        shown, known = self._scrub(name.partition("@")[0].strip(" <") or _mailbox(email)), self._known(name, email)
        if not known and _is_bot(name, email):
            return Author(shown, None)
        # An address such as `root@localhost` is a machine's default, which many people share.
        parts = [part.lower() for part in (email, name) if part and "@localhost" not in part]
        handle = known or next(filter(None, map(self._handles.get, parts)), handle_of(shown))
        self._handles |= {part: handle for part in parts if part not in self._handles}
        return Author(shown, None if "[bot]" in handle else handle or None)


def _mailbox(email: str) -> str:
    """GitHub's private addresses read `1234+ada@users.noreply.github.com`."""
    return re.sub(r"^[0-9]+\+", "", email).partition("@")[0]


@lru_cache(maxsize=1024)
def is_automation(name: str, email: str) -> bool:
    """A bot that keeps house, and not an agent that does a story's work."""
    return _is_bot(name, email) and not _AGENT.search(f"{name} {email}")


def _is_bot(name: str, email: str) -> bool:
    return bool(_BOT_NAME.search(name) or _BOT_ADDRESS.search(email))


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("(address)", text) if "@" in text else text
