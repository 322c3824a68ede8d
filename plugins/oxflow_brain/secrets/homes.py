"""Shortens home folders to `~`, since they name a person and mean nothing on another machine."""

import os
import re
from functools import cache

_NAME = r"[\w.@-]{1,64}+"
_USUAL = (
    rf"(?:/mnt)?(?:/[a-z])?/Users/(?!Shared\b){_NAME}|(?:/var)?/home/{_NAME}"
    rf"|[A-Za-z]:(?:\\{{1,4}}|/)Users(?:\\{{1,4}}|/){_NAME}(?: {_NAME}(?=[\\/]))?"
)
_STARTS_PATH = r"(?:(?<![\w.~/)}\]-])|(?<=file://)|(?<=\\[nt]))"
# Claude Code names a project's folder after its path, with a dash for each slash.
_IN_PROJECT_NAME = r"(?<=[/\\])(?:[A-Z]-)?-(?:Users|home)-\w{1,64}+"


def shorten_homes(text: str) -> str:
    home = os.environ.get("HOME", "").rstrip("/")
    if "home" in text or "Users" in text or (home and home in text):
        return _pattern(home).sub("~", text)
    return text


@cache
def _pattern(home: str) -> re.Pattern[str]:
    own = rf"{re.escape(home)}(?![\w-]|\.\w)|" if home else ""
    return re.compile(rf"(?=[/-]|[A-Za-z][:-])(?:{_STARTS_PATH}(?:{own}{_USUAL})|{_IN_PROJECT_NAME})")
