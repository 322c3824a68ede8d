"""Every address in the site. A route is relative to the site's root and is safe both as a URL and as a path."""

from __future__ import annotations

import datetime as dt
import hashlib
import re
from functools import lru_cache
from urllib.parse import quote, unquote

from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.cards import Card

HOME = ""
SPRINT = "sprint/"
ATTENTION = "attention/"
SMALLER_DECISIONS = "smaller-decisions/"
FEED = "feed.xml"
FILES = "files/"
GRAPH = "graph/"
EXPLORER = "explorer/"
TAGS = "tags/"
HEALTH = "health/"
SEARCH = "search/"
ASSETS = "assets/oxflow/"
ATTACHMENTS = "assets/files/"

ROOT = "\0"
"""Stands for the way back to the site's root until a page is finished, so that pages can share pieces of HTML."""

LISTS = {kind: kind.spec.route for kind in Kind}

# What a file system refuses, what climbs out of a folder, what hosts hide, and what would collide with a page's files.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\\:*?"<>|\ud800-\udfff]|^\.|[. ]$|^$|(?<=^index)\.(?=html$|md$)')
_LONGEST_NAME = 200


def of(record: Record | Card) -> str:
    """The route of a record's page."""
    return _of_id(record.kind, record.id)


@lru_cache(maxsize=65536)
def _of_id(kind: str, id_: str) -> str:
    name = id_.zfill(3) if kind == Kind.DECISION and id_.isdecimal() else id_
    return f"{kind}/{from_path(name)}/"


def sprint(first_day: dt.date) -> str:
    return f"{SPRINT}{first_day}/"


def list_page(first: str, number: int) -> str:
    # A file beside the first page: a folder could collide with a record's, as under `research/`.
    return first + (f"page-{number}.html" if number > 1 else "")


def markdown(route: str) -> str:
    """The Markdown beside a page."""
    return f"{route}index.md" if is_folder(route) else f"{route.removesuffix('.html')}.md"


def tag(name: str) -> str:
    """A nested tag such as `area/billing` has its page in a folder."""
    return f"tag/{from_path(name.casefold())}/"


def chat(recap: Record | Card) -> str:
    return f"{of(recap)}chat.html"


def from_path(path: str) -> str:
    """A route for any text, with one folder per slash."""
    return "/".join(quote(_safe_name(name), safe="@,+") for name in path.split("/"))


def to_file(route: str) -> str:
    """The file in the site folder that answers a route."""
    return unquote(route) + ("index.html" if is_folder(route) else "")


def is_folder(route: str) -> bool:
    return route.endswith("/") or not route


def base(route: str) -> str:
    """The way from a route back to the site's root. Links start with it, so a site works under any sub-path."""
    return "../" * route.count("/") or "./"


def out_of(mount: str) -> str:
    """The way from a mounted wiki's root to the root of the site that holds it."""
    return "../" * mount.count("/")


def code_file(path: str) -> str:
    """The page that says why a source file is as it is."""
    return f"{FILES}?path={quote(path, errors='replace')}"


def search(query: str) -> str:
    return f"{SEARCH}?q={quote(query, safe=':', errors='replace')}"


def neighbourhood(record: Record) -> str:
    """The graph, centred on one record."""
    return f"{GRAPH}?focus={quote(record.key, errors='replace')}"


def _safe_name(name: str) -> str:
    safe = _UNSAFE.sub("_", name).encode()[:_LONGEST_NAME].decode(errors="ignore")
    # The digest keeps two names apart that would otherwise become one.
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"
