"""What a commit says: who its author is, what its message names, and which pull request brought it in."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from oxflow_brain.linking.linker import is_aside
from oxflow_brain.linking.references import Form, cited_id, find_references
from oxflow_brain.markdown import shorten
from oxflow_brain.records.people import People, handle_of
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import LogEntry

_BOT_NAME = re.compile(
    r"\[bot\]|[-_ ]bot$|^(?:bot|ci|dependabot|renovate|jenkins|github[- ]actions?|gitlab[- ]ci)$", re.I
)
_BOT_ADDRESS = re.compile(r"\[bot\]@|^(?:bot|actions?|cursoragent)@|^noreply@anthropic\.com$", re.I)
_AGENT = re.compile("agent|anthropic|claude|codex|copilot|cursor|devin|gemini|jules", re.I)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[A-Za-z]{2,20}\b")

_ID = r"[0-9]{1,3}(?:[.-][0-9]{1,3}){1,2}[a-z]?"
# `feat(8.2): …`, `[8.2] …`, `8.2: …`, `8-2-export`, and the trailer `Story: 8.2`. A lone `8.2` may be a version.
# A squash lists the subjects of its commits as bullets, so each line is tried.
_SHORT_FORM = re.compile(
    rf"^(?:[*-] |\w+! )*(?:\w+\((?:[\w-]+[/,] ?)??({_ID}(?:, ?{_ID})*)[)-]|(?:\w+: )?\[({_ID})\]|({_ID}): )"
    rf"|(?<![\w.-])({_ID})(?=-([a-z][a-z0-9]{{1,40}}(?:-[a-z0-9-]{{1,80}}| [a-z]{{1,40}})?))",
    re.I | re.M,
)
_TRAILER = re.compile(rf"^story(?:-id)?: *({_ID})\b", re.I | re.M)
# The messages that git, GitHub, GitLab, Bitbucket, Gitea and Azure Repos give a merge or a squash.
_NUMBER = re.compile(
    r"^Merge pull request #([0-9]{1,9})|^Merged PR ([0-9]{1,9}):|\((?:pull request )?#([0-9]{1,9})\)(?:$| from )"
)
_MERGE_REQUEST = re.compile(r"^See merge request \S*!([0-9]{1,9})$", re.M)
_SOURCE = re.compile(
    r"Merge (?:pull request #[0-9]+ from [^/\s]+/|(?:remote-tracking )?branch '(?:origin/)?|.*\) from )([^'\s]+)"
    r"|Merged in (\S+)"
)
# `chore(main): release 1.2.0`, `chore(release): 1.2.0`, `Release v1.2`, `v1.2.0`, `Update the changelog`.
_RELEASE = re.compile(
    r"\w+\(release\)|(?:\w+(?:\([^()0-9]{1,40}\))?: )?(?:"
    r"(?:prepare (?:for )?)?(?:release:?|publish|(?:bump )?version(?: to)?) (?:[\w@/-]{1,60}[ @])?v?[0-9]+\.[0-9]"
    r"|v[0-9]+\.[0-9]+\.[0-9]|version packages|(?:(?:add|update) (?:the )?)(?:changelog|release notes))",
    re.I,
)
_UPGRADE = re.compile(r"\w+\(deps[\w-]{0,9}\)|(?:\w+: )?(?:bump|upgrade|update dependency) ", re.I)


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


def _is_bot(name: str, email: str) -> bool:
    return bool(_BOT_NAME.search(name) or _BOT_ADDRESS.search(email))


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("(address)", text) if "@" in text else text


class Name(NamedTuple):
    form: Form
    id: str
    slug: str = ""
    """The words after `8-2-`. They must be the story's own, or "a 1-2-day cache" would name one."""


Names = tuple[tuple[Name, ...], tuple[Name, ...], tuple[Name, ...]]
"""The references in the subject and the trailers, those in the body, and asides such as "unlike Story 8.1"."""


class Pull(NamedTuple):
    """A merged pull request or branch."""

    commit: LogEntry
    """The merge commit, or the one that the work was squashed into."""
    number: int | None
    branch: str | None


def cleaner(settings: Settings) -> Callable[[str], str]:
    """With the broad rules, since nobody checks a commit message as `check` does the docs. Hashes are kept."""
    privacy = settings.privacy
    scrubber = Scrubber(privacy.patterns, privacy.allow, broad=True, is_commit=lambda digits: len(digits) == 40)

    def clean(text: str) -> str:
        text = without_addresses(scrubber.redact(text[:2000]))
        printable = text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
        return shorten(printable, 160) if len(printable) > 160 else printable

    return clean


def own_words(entry: LogEntry) -> str:
    """The message without what it only quotes: release notes name every story, and a bot's name another project's."""
    subject, _, body = entry.message.partition("\n")
    is_agent = _AGENT.search(f"{entry.name} {entry.email}")
    # A bot that keeps house, and not an agent that does a story's work. A merge queue quotes the author.
    is_automated = len(entry.parents) < 2 and _is_bot(entry.name, entry.email) and not is_agent
    if not is_automated and not (body and _RELEASE.match(subject)):
        return entry.message
    if is_automated and (_RELEASE.match(subject) or _UPGRADE.match(subject)):
        return ""
    return "\n".join([subject, *(trailer[0] for trailer in _TRAILER.finditer(body))])


def named_in(message: str) -> Names:
    end = len(message.partition("\n")[0])
    lead: list[Name] = []
    body: list[Name] = []
    asides: list[Name] = []
    for start, _, form, name in find_references(message):
        if form is not Form.NAME:
            (asides if is_aside(message, start) else lead if start < end else body).append(Name(form, name))
    names_a_story = any(form is Form.STORY for form, *_ in lead)
    for short in _SHORT_FORM.finditer(message):
        is_lead = short.start() < end and not names_a_story
        ids, slug = next(filter(None, short.groups())).split(","), short[5] or ""
        if slug and "." in ids[0] and "-" not in slug:
            continue  # A version with a suffix, as in "TLS 1.3-only" or "8.2-beta".
        (lead if is_lead else body).extend(Name(Form.STORY, cited_id(id_.strip()), slug) for id_ in ids)
    lead += [Name(Form.STORY, cited_id(id_)) for id_ in _TRAILER.findall(message)]
    return tuple(lead), tuple(body), tuple(asides)


def pull_of(entry: LogEntry, trunks: Collection[str]) -> Pull | None:
    """What this very commit merged or squashed. Merging one trunk into another is nobody's piece of work."""
    subject = entry.subject
    if "#" not in subject and not subject.startswith("Merge"):
        return None
    source = _SOURCE.match(subject)
    branch = source and (source[1] or source[2])
    numbered = _NUMBER.search(subject) or _MERGE_REQUEST.search(entry.message)
    number = int(numbered[numbered.lastindex or 0]) if numbered else None
    return Pull(entry, number, branch) if (number or branch) and branch not in trunks else None


def pulls(log: Sequence[LogEntry], tips: Sequence[str], trunks: Collection[str]) -> dict[str, Pull]:
    """The pull request of each commit that has one. Where merges nest, the innermost counts. Each is visited once."""
    unseen = {entry.hash: entry for entry in log}
    found: dict[str, Pull] = {}
    pending: list[tuple[str, Pull | None]] = [(tip, None) for tip in reversed(tips)]
    while pending:
        start, outer = pending.pop()
        # A line's oldest merge is pushed last and so handled first: each takes only the commits that it added.
        while entry := unseen.pop(start, None):
            own = pull_of(entry, trunks)
            if pull := own or outer:
                found[entry.hash] = pull
            pending += [(parent, own) for parent in entry.parents[1:]]
            start = entry.parents[0] if entry.parents else ""
    return found
