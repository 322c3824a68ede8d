"""Finds a chat's recap, wherever it is, and saves a new version of it with its edits kept.

Where we push, the recap and the mirror go to the outbox, and reach the checkout as any other commit does.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from oxflow_brain.reading.frontmatter import read_frontmatter
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.git import LogEntry, log
from oxflow_brain.writing import frontmatter
from oxflow_brain.writing.names import slugify
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.capture.outcomes import Outcome
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.changes import is_private, name_apart, session_of
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.merging import merge, revise, split_fields, split_sections
from oxflow_hooks.sharing.outbox import Mode, Offer, Outbox, Outgoing, incoming_recaps, version

NO_MODEL = "none"
OUTDATED = " (before the chat was resumed)"

_QUOTED_LINE = re.compile(r"(?:- )?(?:Asked: “|Last reply: “|Tool calls: )")
"""How the lines begin that `prose.from_transcript` writes."""
_SLUG_WORDS = 8
_RECAP = "Recap: "


class Recap(NamedTuple):
    path: str
    text: str


class RecapStore:
    """The places where one chat's files may be: the checkout, the outbox, and the remote as of the last fetch."""

    def __init__(self, settings: Settings, outcome: Outcome) -> None:
        self._settings, self._outcome, self._clone = settings, outcome, Clone(settings.docs_root)
        self._pushes = sending.pushes(settings)
        self._tip = self._clone.resolve(self._clone.tracking) if self._pushes else None

    def find(self) -> Recap | None:
        """The chat's latest recap, even if it was renamed. A version that the user has changed comes first."""
        on_disk = self._on_disk()
        if on_disk and self._belongs_in_checkout(on_disk.path):
            return on_disk
        outbox = Outbox(self._clone.root)
        for path, entry in outbox.entries.items():
            if entry.chat == self._outcome.session_id and path.endswith(".md") and (content := outbox.content(path)):
                return Recap(path, decode(content))
        return self._pushed() or on_disk

    def paths(self) -> list[str]:
        """The recap and the mirror, under every name that they have in any of the places."""
        found = (recap.path for recap in (self.find(), self._on_disk(), self._pushed()) if recap)
        mirror = mirror_path(self._settings, self._outcome.session_id)
        exists = self._outcome.mirror or (self._clone.root / mirror).exists() or self._clone.blobs(self._tip, [mirror])
        return [*dict.fromkeys(found), *([mirror] if exists else [])]

    def is_private(self) -> bool:
        """Whether anyone has marked the recap private: here, on the remote, on another branch or in a stash."""
        found = [recap for recap in (self._on_disk(), self._pushed()) if recap]
        paths = {recap.path for recap in found} | set(filter(None, [self._outcome.recap]))
        aside = (blob for path in paths if self._tip for blob in self._clone.unpushed_versions(path, self._tip))
        return any(map(is_private, [*(recap.text for recap in found), *map(self._clone.text, aside)]))

    def save_recap(self, outbox: Outbox, base: str, text: str, day: dt.date) -> None:
        """`text` was made from `base`. Whatever has been changed in the recap since then is kept too."""
        chat, found = self._outcome, self.find()
        path = chat.recap = found.path if found else self._new_path(outbox, day, _title_of(text))
        before = found.text if found else ""
        after = merge(base, before, text) if before.strip() else text
        if self._belongs_in_checkout(path):
            patch(self._clone.root / path, lambda _: after)
            outbox.offer(path, Offer([(version(before), version(after))]), _message(chat, text), chat.session_id)
        else:
            self._store(outbox, path, after, Outgoing(Mode.MERGE, _message(chat, text), chat.session_id))

    def save_mirror(self, outbox: Outbox, html: str, recap: str) -> None:
        chat = self._outcome
        path = mirror_path(self._settings, chat.session_id)
        if self._is_deleted(path) or self._is_redacted(path):
            chat.remarks.append(f"{path} was edited or deleted by hand, so it is not brought up to date")
            return
        chat.mirror, file = path, self._clone.root / path
        chat.mirror_versions += [version(html), new := self._as_committed(path, html)]
        if self._belongs_in_checkout(path):
            step = self._as_committed(path, read_raw(file)), new
            write_atomically(file, html)
            outbox.offer(path, Offer([step], Mode.REPLACE), _message(chat, recap), chat.session_id)
        else:
            self._store(outbox, path, html, Outgoing(Mode.REPLACE, _message(chat, recap), chat.session_id))

    def was_deleted(self) -> bool:
        """Whether someone has deleted the chat's recap, without `forget`."""
        if found := self.find():
            return not self._on_disk() and self._is_deleted(found.path)
        mirror = mirror_path(self._settings, self._outcome.session_id)
        return self._is_deleted(self._outcome.recap or mirror) or bool(self._last_change(mirror))

    def _is_deleted(self, path: str) -> bool:
        """Whether a file was here or on the remote, and is gone. One on another branch or in a stash is not."""
        clone, chat = self._clone, self._outcome
        is_here, is_committed = (clone.root / path).exists(), bool(clone.in_head([path]))
        if last := self._last_change(path):
            return (is_committed and not is_here) or not clone.blobs(last.hash, [path])
        is_waiting = path in Outbox(clone.root).entries
        return path in (chat.recap, chat.mirror) and not (is_here or is_waiting or self._pushes)

    def _is_redacted(self, mirror: str) -> bool:
        """Without our own notes, as on another machine, the last commit tells whose version it is."""
        if not (ours := self._outcome.mirror_versions):
            return bool((last := self._last_change(mirror)) and _RECAP not in last.message)
        return self.is_edited(mirror) or not self._committed_versions(mirror).issubset(ours)

    def _committed_versions(self, path: str) -> set[str]:
        """Those that HEAD and the remote have."""
        clone = self._clone
        blobs = (clone.blobs(commit, [path]).get(path) for commit in (clone.resolve("HEAD"), self._tip))
        return {version(clone.text(blob)) for blob in blobs if blob}

    def _as_committed(self, path: str, text: str) -> str:
        """The version of what git keeps for a text, which may be an LFS pointer."""
        clone = self._clone
        return version(clone.text(clone.store(text.encode(), path)) if text and clone.resolve("HEAD") else text)

    def _last_change(self, path: str) -> LogEntry | None:
        return next(iter(log(self._clone.root, "--all", "--topo-order", "-1", "--", f":(literal){path}")), None)

    def is_edited(self, path: str) -> bool:
        """Whether the recap or mirror in the checkout holds text that is neither ours nor committed."""
        chat, file = self._outcome, self._clone.root / path
        ours = [version(chat.generated)] * bool(chat.generated) if path.endswith(".md") else chat.mirror_versions
        known = self._committed_versions(path).union(ours)
        return bool(known) and file.is_file() and version(read_raw(file)) not in known

    def _belongs_in_checkout(self, path: str) -> bool:
        """True where we do not push, and where the checkout has a version that it did not get from the remote."""
        clone = self._clone
        if not self._pushes or clone.ignored([path]):
            return True
        return clone.on_disk([path]).get(path) not in (None, clone.blobs(clone.fork(self._tip), [path]).get(path))

    def _store(self, outbox: Outbox, path: str, text: str, entry: Outgoing) -> None:
        waiting = outbox.entries.get(path)
        entry.base = waiting.base if waiting and waiting.stored else self._clone.blobs(self._tip, [path]).get(path)
        outbox.store(path, text.encode(errors="replace"), entry)

    def _on_disk(self) -> Recap | None:
        root, path, session_id = self._clone.root, self._outcome.recap, self._outcome.session_id
        if not (path and (root / path).is_file() and session_of((root / path).read_bytes()) in (session_id, None)):
            path = next((path for path, owner in _in_checkout(self._settings) if owner == session_id), None)
        return Recap(path, read_raw(root / path)) if path else None

    def _pushed(self) -> Recap | None:
        clone, session_id = self._clone, self._outcome.session_id
        naming = clone.grep(self._tip, session_id, _folders(self._settings))
        found = clone.blobs(self._tip, naming).items()
        own = (Recap(path, clone.text(blob)) for path, blob in found if session_of(clone.read(blob)) == session_id)
        return next(own, None)

    def _new_path(self, outbox: Outbox, day: dt.date, title: str) -> str:
        slug, chat = "-".join(slugify(title, "chat").split("-")[:_SLUG_WORDS]), self._outcome
        path = f"{_folder(self._settings)}{day}-{slug}-{chat.author}.md"
        taken = {name for name, entry in outbox.entries.items() if entry.chat != chat.session_id}
        while path in taken or (self._clone.root / path).exists() or self._clone.blobs(self._tip, [path]):
            path = name_apart(path, chat.session_id, chat.author)
        return path


def revised(outcome: Outcome, current: str, generated: str) -> str:
    """A newly generated recap, with the edits that were made by hand in the `current` one."""
    return (
        revise(outcome.generated or _presumed(current, generated), current, generated) if current.strip() else generated
    )


def wants_a_model(recap: str) -> bool:
    """Whether a recap has no model's summary, or one from before its chat was resumed."""
    return f"\nsummarised_by: {NO_MODEL}\n" in recap or f"{OUTDATED}\n" in recap


def _title_of(recap: str) -> str:
    return str(read_frontmatter(recap).fields.get("title") or "")


def recaps(settings: Settings) -> dict[str, str | None]:
    """Each recap's path and session id, with those that the checkout does not have yet."""
    arriving = incoming_recaps(settings, limit=None)
    return dict(_in_checkout(settings)) | {path: session_of(data) for path, data in arriving.items() if data}


def mirror_path(settings: Settings, session_id: str) -> str:
    return f"{_folder(settings)}html/{session_id}.html"


def _message(chat: Outcome, recap: str) -> str:
    return f"{_RECAP}{_title_of(recap) or chat.session_id}"


def _in_checkout(settings: Settings) -> Iterator[tuple[str, str | None]]:
    for folder in _folders(settings):
        for file in sorted((settings.docs_root / folder).rglob("*.md")):
            if file.is_file():
                yield file.relative_to(settings.docs_root).as_posix(), session_of(file.read_bytes())


def _folders(settings: Settings) -> list[str]:
    return [folder_prefix(folder) or "." for folder in settings.folders.sessions]


def _folder(settings: Settings) -> str:
    return folder_prefix((*settings.folders.sessions, "status/sessions")[0])


def _presumed(current: str, generated: str) -> str:
    """A guess at the recap as last generated, when no copy is stored. Prose in doubt counts as a person's edit."""
    head, body = frontmatter.split(current)
    new_head, new_body = frontmatter.split(generated)
    fields = [text for name, text in split_fields(head).items() if name in split_fields(new_head)]
    ours = split_sections(new_body)
    for name, text in split_sections(body).items():
        if name.startswith("# Files touched"):
            ours[name] = text
        elif name in ours and f"summarised_by: {NO_MODEL}\n" in head:
            heading, *lines = text.split("\n")
            ours[name] = f"{heading}\n\n" + ("\n".join(filter(_QUOTED_LINE.match, lines)) or "none")
    return "\n".join(["---", *fields, "---", "", "\n\n".join(ours.values()), ""])
