"""Gathers what a chat changed in the docs repo. Capture pushes that with the recap, or else this runs detached.

Each write is made again, and the result is a set of steps from one version to another. The outbox sends a file only
while those steps lead from the team's version to the one on disk, so a person's text in the same file is never
pushed, and a write that we cannot repeat makes a file wait.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.files import read_bytes
from oxflow_brain.reading.rules import MAX_FILE_BYTES, is_markdown
from oxflow_brain.records.plan.files import read_entries
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.support.groups import grouped
from oxflow_brain.writing import journal
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.agents.transcript import Transcript, agent_of
from oxflow_hooks.memory import folders, worktree_changes
from oxflow_hooks.memory.chat import Chat, load_chat
from oxflow_hooks.memory.private_quotes import quoting_private
from oxflow_hooks.memory.store import entries
from oxflow_hooks.memory.store.entries import one_line
from oxflow_hooks.memory.work import Edit, Work
from oxflow_hooks.privacy.files import split
from oxflow_hooks.privacy.survey import Survey
from oxflow_hooks.privacy.words import words
from oxflow_hooks.runtime import consent, queue, state
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.outbox import Mode, Offer, Outbox, version

# In the journal, these take the place of a chat for a write that `share_loose` shares, and for one that nobody may.
_NO_CHAT, _WITHHELD = "none", "withheld"
_HEADER = re.compile(r"^(?:## |> (?:agent|author): |<!-- ).*", re.M)  # What `save` puts around an entry's text.
_ESCAPE = re.compile(r"\\([nrt])|\\(?=\W)")
_SUBSTITUTION = re.compile(r"\bs([/|#])((?>(?:(?!\1).){1,500}))\1((?>(?:(?!\1).){0,500}))\1")

Rewrite = tuple[str, str]
"""A file's text before a write and after it."""


class Changed(NamedTuple):
    """Paths are from the docs root."""

    offers: dict[str, Offer]
    """The chat's records and story statuses, which are shared for it."""
    recorded: list[str]
    """The records that it wrote, whether or not they are committed."""
    left: list[str]
    """Its other uncommitted files, which the user must commit."""
    added: dict[str, str]
    """The name and the new lines of each file that is offered."""


def work_of(settings: Settings, session_id: str, transcript: Path | None = None) -> Work:
    chat = load_chat(settings, session_id) or Chat(session_id)
    if not (transcript := transcript or chat.transcript_file()):
        return Work(())
    if not (agent := AGENTS[chat.agent]).is_captured:
        return Work(Transcript(transcript, agent=agent))
    files = (transcript, *agent_of(transcript).storage.subagent_files(transcript, session_id))
    return Work((turn for file in files for turn in Transcript(file)), queue.forked_at(session_id))


def to_share(settings: Settings, session_id: str, work: Work, recap: str | None = None) -> Changed:
    """`recap` is the chat's own, which its agent may have corrected."""
    chat, clone = load_chat(settings, session_id) or Chat(session_id), Clone(settings.docs_root)
    if not sending.policy(settings)[0]:
        return Changed({}, chat.recorded, [], {})
    outbox, noted = Outbox(clone.root), _noted(settings, session_id, work)
    files = ((Path(os.path.realpath(file)), edits) for file, edits in work.edits.items())
    edited = {f.relative_to(clone.root).as_posix(): edits for f, edits in files if f.is_relative_to(clone.root)}
    dirty, known = set(worktree_changes.uncommitted(clone.root)), {*edited, *noted}
    paths = sorted({*known, *dirty.intersection(chat.recorded), *filter(work.naming, dirty.union(chat.recorded))})
    committed, changed = clone.in_head(paths), Changed({}, [], [], {})
    for path in paths:
        if not _may_be_record(clone.root / path):
            if path in dirty and path in known:
                changed.left.append(path)
            continue
        head, now, entry = clone.text(committed.get(path)), read_raw(clone.root / path), outbox.entries.get(path)
        shared, was_clean = [head, *([clone.text(entry.base)] if entry and entry.base else [])], path not in chat.drafts
        steps = [*noted.get(path, ()), *_by_tools(edited.get(path, []), shared, now, was_clean=was_clean)]
        if commands := work.naming(path):
            # A command may repeat a draft that the agent read, so it shows nothing about a file that held one.
            starts = {*(shared if was_clean else shared[1:]), *(after for _, after in steps)}
            steps += by_shell(commands, path, starts, {now, *(before for before, _ in steps)})
        steps = [(before, after) for before, after in dict.fromkeys(steps) if before != after]
        if path in dirty and steps and version(steps[-1][1]) == version(head):
            continue  # The chat's part is committed, and the rest is someone else's.
        latest = now if path in dirty or not steps else steps[-1][1]
        if mode := _mode(settings, path, head, latest, recap) if steps or path in known else None:
            changed.offers[path] = Offer([(version(before), version(after)) for before, after in steps], mode)
            changed.added[path] = _added(settings, path, head, now)
        elif path in dirty and (settings.docs_root != settings.repo or is_markdown(path)):
            changed.left.append(path)
    changed.recorded.extend(folders.in_store(settings, (p for p in paths if p in changed.offers or p not in dirty)))
    return changed


def saved_entries(settings: Settings, session_id: str, work: Work) -> list[entries.DatedEntry]:
    """Each version of the entries that a chat added to the team's memory. With no id, those saved outside a chat."""
    saves = [set(words(run.text)) for run in work.commands if not run.failed and "oxflow-hooks save" in run.text]
    root, found = settings.docs_root, list[entries.DatedEntry]()
    noted = [write for write in journal.writes(root).values() if session_id == ("" if write.is_adopted else write.chat)]
    for file in (entries.entries_path(settings, kind) for kind in entries.FILES):
        # Not every client tells a command which chat runs it.
        for entry in entries.parse_entries(now := read_raw(file)):
            said = {*words(entry.title), *words(_HEADER.sub("", entry.text))}
            if any(said <= save for save in saves):
                found.append(entry)
        writes = [(write.before, write.after) for write in noted if root / write.path == file]
        writes += _by_tools(work.edits.get(file.as_posix(), []), [""], now, was_clean=False)
        for before, after in (map(entries.parse_entries, write) for write in writes):
            own, old, new = ({entry.mark for entry in some} for some in (found, before, after))
            is_retitled = not old - new <= own  # Someone else's entry stays theirs under a new title.
            found += [e for e in after if e not in before and (e.mark in own or not (e.mark in old or is_retitled))]
    return found


def sync(repo: Path, session_id: str) -> None:
    """Share a chat's records, and fetch the team's, where no capture will do it."""
    settings = load_settings(near=repo)
    work = work_of(settings, session_id)
    # Such a chat has no recap to hold, so its owner commits the records that need a look.
    changed = Changed({}, [], [], {}) if consent.looks_first() else to_share(settings, session_id, work)
    chat = load_chat(settings, session_id)
    if changed.offers and chat and (transcript := chat.transcript_file()):
        survey = Survey(settings, [transcript], AGENTS[chat.agent])
        private = {path for path, text in changed.added.items() if survey.repeats(text)}
    else:
        private = quoting_private(settings, changed.added)
    offers = {path: offer for path, offer in changed.offers.items() if path not in private}
    report = sending.share(settings, offers, "Record what a chat learned")
    for path, cause in report.held.items():
        state.log(f"{path} was not shared: {cause}")


def share_loose(settings: Settings) -> str:
    """Share what a person, or an agent that we do not capture, saved outside a chat. Returns what came of it."""
    if journal.running_chat()[1] or not sending.policy(settings)[0]:
        return ""
    root, has_joined = settings.docs_root, consent.is_given(settings)
    dirty = set(worktree_changes.uncommitted(root))
    offers = to_share(settings, _NO_CHAT, Work(())).offers if has_joined and not consent.looks_first() else {}
    report = sending.share(settings, offers, "Record what was learned") if offers else sending.Report()
    writes = [write for write in journal.writes(root).values() if write.path in dirty]
    loose = {write.path for write in writes if write.chat in ("", _NO_CHAT)}
    quoting = (write for write in writes if write.chat == _WITHHELD)
    withheld = (it.path for it in quoting if set(it.after.splitlines()) <= set(read_raw(root / it.path).splitlines()))
    held = report.held | dict.fromkeys(withheld, "it repeats private text, so committing it is left to you")
    sent_a_record = any(map(is_markdown, loose & offers.keys() - held.keys()))
    lines = [report.note] if report.waiting or sent_a_record else []
    lines += (f"{path} waits: {cause}" for path, cause in held.items())
    if left := sorted(loose - offers.keys() - held.keys()):
        lines.append(f"Left for you to commit in {root}: {', '.join(left)}.")
        lines += () if has_joined else ["After `oxflow-hooks install`, what you save is pushed for you."]
    return "\n".join(lines)


def _noted(settings: Settings, session_id: str, work: Work) -> dict[str, list[Rewrite]]:
    """What our own commands wrote for the chat, which adopts what was saved outside any chat, so no later one does.

    Its transcript says nothing of what that writer had read, so such a write is checked here. A record that `new` only
    began is the chat's if it ran that.
    """
    writes = journal.writes(settings.docs_root)
    began = " ".join(command.text for command in work.commands if "oxflow-wiki" in command.text)
    loose = {
        note: write
        for note, write in writes.items()
        if not write.chat and all(word in began for word in re.findall(r"\w+", write.draft))
    }
    saved = {note: _added(settings, it.path, it.before, it.after) for note, it in loose.items() if not it.draft}
    private = quoting_private(settings, saved)
    for note, write in loose.items():
        writes[note] = write._replace(chat=_WITHHELD if note in private else session_id, is_adopted=True)
        journal.keep(note, writes[note])
    return grouped((write.path, (write.before, write.after)) for write in writes.values() if write.chat == session_id)


def _by_tools(edits: list[Edit], shared: list[str], now: str, *, was_clean: bool) -> Iterator[Rewrite]:
    """`shared` holds the texts that the team has, and `now` is on disk. A file with a draft in it was not clean."""
    for text in shared:  # Where the client did not record what the file held, go on from the last text.
        for call, before in edits:
            after = text = text if before is None else before
            for old, new, everywhere in call.replacements:
                after = after.replace(old, new, -1 if everywhere else 1)
            if not call.replacements:
                after = call.written
            # A whole file that is written over an unknown one may repeat a draft that the agent read in it.
            if call.replacements or before is not None or was_clean:
                yield text, after
            text = after
    for call, _ in reversed(edits):  # Taking them back finds those made after a pull had changed the file.
        after = now
        for old, new, everywhere in reversed(call.replacements):
            now = now.replace(new, old, -1 if everywhere else 1) if new else now
        yield now, after


def by_shell(commands: list[str], path: str, starts: set[str], ends: set[str]) -> Iterator[Rewrite]:
    """The changes that these commands spell out: whole new lines, a plain `s/old/new/`, or the whole file."""
    typed = "\n".join(commands)
    said = one_line(f"{typed} {_ESCAPE.sub(lambda escape: ' ' * bool(escape[1]), typed)}")
    overwrites = re.search(rf"(?:(?<!>)>|\btee) ?[^<>|;&\n]{{0,300}}{re.escape(os.path.basename(path))}", typed)
    substitutions = [(old, new) for _, old, new in _SUBSTITUTION.findall(typed)]
    for before, after in product(starts, ends):
        is_whole = overwrites and "tee -a" not in typed and after.strip() and one_line(after) in said
        if is_whole or all(_explained(old, new, said, substitutions) for old, new in _changed_lines(before, after)):
            yield before, after


def _changed_lines(before: str, after: str) -> Iterator[tuple[list[str], list[str]]]:
    old, new = ([one_line(line) for line in text.splitlines() if line.strip()] for text in (before, after))
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return ((old[start:end], new[first:last]) for tag, start, end, first, last in steps if tag != "equal")


def _explained(old: list[str], new: list[str], said: str, substitutions: list[tuple[str, str]]) -> bool:
    for pattern, replacement in substitutions:
        literal, rest, _ = one_line(pattern.removeprefix("^").removesuffix("$").replace("\\", "")).partition(".*")
        find = re.escape(literal) + rest
        old = [one_line(replacement.join(re.split(find, line))) if literal else line for line in old]
    return set(old) <= set(new) and all(line in old or line in said for line in new)


def _added(settings: Settings, path: str, before: str, after: str) -> str:
    """A file's new public lines, and its name if it is new. The outbox stops what is marked private."""
    public, old = split(path, after, settings).public, set(before.splitlines())
    lines = [line for line in public.splitlines() if line not in old]
    return "\n".join([path, *lines] if public and not before else lines)


def _may_be_record(file: Path) -> bool:
    """A link could lead out of the repo, and a file past the wiki's limit is no record."""
    return not file.is_symlink() and not (file.is_file() and file.stat().st_size > MAX_FILE_BYTES)


def _mode(settings: Settings, path: str, before: str, after: str, recap: str | None) -> Mode | None:
    """How a changed file is shared. None if that is left to the user."""
    if folders.is_handoff(settings, path):
        return Mode.REPLACE
    merge_rules = f"{folders.memory_folder(settings)}/{entries.MERGE_RULES}"
    if path in (recap, merge_rules) or folders.in_store(settings, [path]):
        return Mode.MERGE
    if before and (is_markdown(path) or is_plan_data(path)):
        old, new = _statuses(settings, path, before), _statuses(settings, path, after)
        return Mode.PLAN if new and new != old else None
    return None


def _statuses(settings: Settings, path: str, text: str) -> dict[str, str]:
    """What a tracker or a story's own file says. A document that holds many stories is a person's to publish."""
    source = read_bytes(path, text.encode(errors="replace"), settings)
    found = read_entries(source).entries if source else ()
    return {item.id: item.status.text for item in found if item.status and (item.source or is_plan_data(path))}


if __name__ == "__main__":
    sync(Path(sys.argv[1]), sys.argv[2])
