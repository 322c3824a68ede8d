"""The paths that records and commits name, and which of them a question means.

The `files/` page stores what this finds, and `assets/js/files/answer.js` matches paths as `matching` does.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.model import Kind, Record
from oxflow_brain.queries.commits import Commits, How, TiedCommit
from oxflow_brain.support.remotes import SHORT

_VERBS = {Kind.SESSION: "touched", Kind.STORY: "lists"}
_REPO = re.compile(r"repo:(\S+)\s+", re.I)
_QUOTES = "\"'`“”‘’ \t"
# After `:12:` a compiler or `grep -n` goes on with the message or the line's text.
_LINE = re.compile(r":([0-9]{1,9})(?:[-,][0-9]+|:.*)?$|#L([0-9]{1,9})(?:-L?[0-9]+)?$|\", line ([0-9]{1,9}).*|:$", re.I)
_ABSOLUTE = re.compile(r"/|[a-z]:/|https?://")


class Question(NamedTuple):
    path: str
    line: int | None
    repo: str | None

    @classmethod
    def parse(cls, text: str) -> Question:
        """Takes a path as it is pasted: in quotes, with a line number, or after `repo:NAME`."""
        repo = _REPO.match(text := text.strip()[:1000])
        text = text[repo.end() if repo else 0 :].removeprefix('File "').strip(_QUOTES)
        place = _LINE.search(text)
        line = int(place[place.lastindex]) if place and place.lastindex else None
        return cls(text[: place.start() if place else None].strip(_QUOTES), line, repo[1].lower() if repo else None)


class Mention(NamedTuple):
    """That a record has to do with a path."""

    record: Record
    distance: int
    """0 where the record itself names the path."""
    verb: str
    """What stands between the record and the path in a sentence, such as "touched"."""
    repo: str | None


def mentions(brain: Brain) -> dict[str, list[Mention]]:
    """What the records say, by path. A cited `reporter.ts` also counts for the one longer path that ends so."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for record in brain.records.values():
        for paths, verb in ((record.files, _VERBS.get(record.kind, "cites")), (record.cited, "cites")):
            mention = Mention(record, 0, verb, record.repo)
            for path in paths:
                found[path].append(mention)
    longer = defaultdict(list)
    for path in found:
        parts = path.split("/")
        for start in range(1, len(parts)):
            longer["/".join(parts[start:])].append(path)
    for short, full in longer.items():
        # A path that a chat touched starts at the root, so it is short for no other.
        if short in found and len(full) == 1 and not any(m.verb == _VERBS[Kind.SESSION] for m in found[short]):
            direct = (mention for mention in found[short] if not mention.distance)
            found[full[0]] += [m._replace(distance=1, verb=f"{m.verb} {short}, short for") for m in direct]
    return dict(found)


def with_renames(named: dict[str, list[Mention]], commits: Commits) -> dict[str, list[Mention]]:
    """Adds what the records say of a file to each name that it was given later."""
    found = dict(named)
    for old in filter(commits.was_renamed, named):
        for mention in named[old]:
            verb = f"{mention.verb} {old}, later renamed to"
            for new, repo in commits.later_names(old, mention.record):
                found[new] = [*found.get(new, ()), mention._replace(verb=verb, repo=repo)]
    return found


def through_commits(commits: Iterable[TiedCommit]) -> list[Mention]:
    """The records that a path's commits belong to, each by its first commit here. Their epics say too little."""
    found: dict[Record, Mention] = {}
    for commit in commits:
        for record, tie in commit.ties.items():
            if record not in found and record.kind is not Kind.EPIC and tie.how is not How.MENTIONED:
                verb = f"has commit {commit.entry.hash[:SHORT]}, which changed"
                found[record] = Mention(record, 1, verb, commit.repo.name)
    return list(found.values())


def names(path: str) -> list[str]:
    """The folders and the base name of a path, as they are compared."""
    return [name for name in _plain(path).split("/") if name not in ("", ".", "..")]


def matching(path: str, known: Iterable[str]) -> list[str]:
    """The known paths at or under the one asked for, or else further down. A name alone matches at every depth."""
    text = _plain(path)
    asked = names(text)
    haystacks = {path: f"/{'/'.join(names(path))}/" for path in known if asked and asked[-1] in _plain(path)}
    # Where the repo starts in an absolute path is not known, so each of its tails is tried.
    tails = [f"/{'/'.join(asked[start:])}/" for start in range(len(asked))][: None if _ABSOLUTE.match(text) else 1]
    for tail in tails if "/" in text else ():
        if found := [path for path, haystack in haystacks.items() if haystack.startswith(tail)]:
            return sorted(found)
    return sorted(path for path, haystack in haystacks.items() if tails[0] in haystack)


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower().replace("\\", "/")
