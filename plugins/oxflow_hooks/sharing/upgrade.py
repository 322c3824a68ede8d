"""Takes over, once, what the first release left in a docs clone and its outbox.

That release hid pushed files from git through `info/exclude`, and kept a hard link to each, since a pull overwrites
a hidden file without asking. Its outbox named files, and did not record who had written them.
"""

from __future__ import annotations

import re
import shutil
from functools import partial
from pathlib import Path

from oxflow_brain.support.encoding import decode
from oxflow_brain.support.files import write_atomically
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.runtime import state
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.merging import merge
from oxflow_hooks.sharing.outbox import Mode, Outbox, Outgoing, version

_BEGIN, _END = "# oxflow: pushed already; a pull will replace these\n", "# oxflow: end\n"
# It took these two files along with every chat, whoever had changed them.
_SWEPT = ("/decisions.md", "/learnings.md")


def upgrade(clone: Clone, outbox: Outbox) -> None:
    """Safe to run again after a crash at any point."""
    places = clone.git("rev-parse", "--git-path", "info/exclude", "--git-path", "oxflow-parked")
    exclude, links = (clone.root / place for place in places.split("\n"))
    text = exclude.read_text("utf-8", "surrogateescape") if exclude.is_file() else ""
    above, marked, rest = text.partition(_BEGIN)
    patterns, _, below = rest.partition(_END)
    hidden = [re.sub(r"\\(.)", r"\1", line).removeprefix(f"/{clone.prefix}") for line in patterns.splitlines()]
    if not marked and not outbox.is_old:
        return
    pushed = clone.blobs(clone.resolve(clone.tracking), hidden)
    for path in hidden:
        base = outbox.old_entries.get(path, {}).get("base") or pushed.get(path)
        _rescue(clone, path, links / state.key(path), clone.text(base))
        outbox.entries.setdefault(path, Outgoing(base=base, sent=True))
    if outbox.is_old:
        _convert_waiting(clone, outbox)
    outbox.old_entries, outbox.is_old = {}, False
    outbox.save()
    if marked:
        write_atomically(exclude, (above + below).encode(errors="surrogateescape"))
    shutil.rmtree(links, ignore_errors=True)


def _rescue(clone: Clone, path: str, link: Path, pushed: str) -> None:
    """Put back an edit that a pull or a switch has overwritten, and that only the link still holds."""
    file = clone.root / path
    if not link.is_file() or (edited := decode(link.read_bytes())) == pushed:
        return
    if not file.is_file():
        write_atomically(file, link.read_bytes())
    elif not link.samefile(file):
        patch(file, partial(merge, pushed, second=edited, later_wins=True))


def _convert_waiting(clone: Clone, outbox: Outbox) -> None:
    """A waiting file is sent as it stood at that release's last try. What was typed in it since then is not."""
    outcomes = map(state.read, state.folder("capture", "outcomes").glob("*.json"))
    chats = [chat for chat in outcomes if chat.get("docs_root") == str(clone.root)]
    owners = {chat[name]: chat for chat in chats for name in ("recap", "mirror") if chat.get(name)}
    recorded = {path for chat in chats for path in chat.get("recorded", ())}
    waiting = {path: old for path, old in outbox.old_entries.items() if old.get("cause") or not old.get("parked")}
    committed = clone.in_head([*waiting, *owners])
    # It forgot a file that was stashed during a retry, and called its chat done.
    forgotten = clone.on_disk(owners.keys() - committed.keys() - outbox.old_entries.keys())
    last_try = outbox.path.stat().st_mtime
    for path in (*forgotten, *waiting):
        old = waiting.get(path, {})
        file, chat = clone.root / path, owners.get(path, {})
        texts = [chat.get("generated", "")] if path == chat.get("recap") else []
        is_ours = path in recorded or not path.endswith(_SWEPT)
        if file.is_file() and is_ours and (path == chat.get("mirror") or (old and file.stat().st_mtime <= last_try)):
            texts.append(read_raw(file))
        start = version(clone.text(old.get("base") or committed.get(path)))
        outbox.entries[path] = Outgoing(
            mode=Mode(old.get("mode", Mode.MERGE)),
            message=old.get("message", ""),
            chat=chat.get("session_id", ""),
            steps=[(start, version(text)) for text in texts],
            base=old.get("base"),
        )
