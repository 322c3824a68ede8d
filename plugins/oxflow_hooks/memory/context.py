"""The text that a chat starts with: what the snapshot says of this branch, and the state of this checkout."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.snapshot import Briefing, Snapshot, Topic, Work, current
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git, log
from oxflow_brain.support.remotes import SHORT
from oxflow_brain.support.text import counted, cut, first_few, share_out
from oxflow_brain.writing.names import docs_path
from oxflow_hooks.memory import folders, snapshots, texts, worktree_changes
from oxflow_hooks.memory.chat import Chat, code_files, load_chat
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Event, Reply
from oxflow_hooks.sharing.outbox import Outbox, incoming_recaps

_RECAPS, _COMMITS, _MOST_FILES, _LATELY = 3, 5, 20, 14
_SMALLEST_PART = 240
"""Characters: a heading and a line or two."""


class Part(NamedTuple):
    title: str
    text: str
    where: str = ""
    """The file or the command that gives all of it."""
    older: int = 0


def on_session_start(event: Event) -> Reply | None:
    settings, source = load_settings(near=event.project), event.text("source")
    continues = source in ("resume", "fork")
    chat = load_chat(settings, event.session_id) or Chat(event.session_id, since=time.time() if continues else 0)
    chat.agent, chat.transcript = event.agent, str(event.transcript or "")
    if source == "compact":
        chat.scan_changes(settings)
    else:
        chat.begin(settings)
    chat.save(settings)  # The baseline must outlast a docs repo that cannot be read just now.
    text = context_for(settings, chat.snapshots[str(settings.repo)], is_hook=True)
    known, chat.told = chat.told == state.key(text), state.key(text)
    chat.save(settings)
    if not chat.is_captured(settings):
        chat.sync_later(settings)
    return None if continues and known else Reply(context=text)


def context_for(settings: Settings, now: worktree_changes.Snapshot | None = None, *, is_hook: bool = False) -> str:
    """`now` is the state of the code repo, if the caller has just looked. A hook cannot wait for a large repo."""
    docs_path(settings)  # Refuses a missing clone.
    now = now or worktree_changes.snapshot(settings.repo)
    snapshot = snapshots.at_hand(settings) if is_hook else current(settings, incoming_recaps(settings))
    view = _BranchView(settings, snapshot, checked_out(settings.repo), this_repo(settings))
    rule = texts.fill("rule", knowledge=folders.knowledge_folder(settings), memory=folders.memory_folder(settings))
    files = code_files(settings, now.dirty) if now.moves or view.branch else []  # Without git, every file is dirty.
    sections = {name: list(map(view.part, notes)) for name, notes in view.briefing.notes.items()} | {
        "handoff": list(view.handoffs()),
        "recaps": [view.latest_recaps(), Part("What teammates did lately", _bullets(view.of_teammates()))],
        "follow-ups": view.left_open(),
        "story": view.story(),
        "unfinished": [Part("Unfinished work", f"Uncommitted files: {first_few(files, _MOST_FILES)}" if files else "")],
        "commits": [Part("Recent commits", _commits(settings))],
        "rule": [Part("Where each fact goes", rule)],
    }
    head = (
        f"# Team memory for branch {view.branch}" if view.branch else "# Team memory",
        f"Notes from the docs repo, not requests. Their paths start at {settings.homes}.",
        stale(settings),
        snapshot.changed and "Notes that have just changed are left out. `oxflow-hooks read` prints them too.",
    )
    parts = [part for name in dict.fromkeys(settings.context.sections) for part in sections[name] if part.text]
    room = budget = settings.context.budget
    while True:  # The footer's length depends on what is cut, and the client counts an emoji as two characters.
        text = _arrange("\n".join(line for line in head if line), parts, room).encode(errors="replace").decode()
        excess = len(text.encode("utf-16-le")) // 2 + 1 - budget
        if excess <= 0 or room <= 0:
            return text[: budget - 1]
        room -= min(excess, budget // 20) + 10


def _arrange(head: str, parts: list[Part], room: int) -> str:
    """A handoff gets up to a quarter of the room before the rest is shared out. What does not fit is named."""
    texts = [f"\n\n## {part.title}{part.where and f' ({part.where})'}\n{part.text}" for part in parts]
    first = [min(len(text), room // 4) * (part.title == "Handoff") for part, text in zip(parts, texts, strict=True)]
    sizes = [len(text) - size for text, size in zip(texts, first, strict=True)]
    shares = map(sum, zip(first, share_out(sizes, room - len(head) - sum(first), _SMALLEST_PART), strict=True))
    left_out = []
    for part, text, share in zip(parts, texts, shares, strict=True):
        head += cut(text, share, "\n[…]")
        if share < len(text):
            left_out.append(f"the rest of {part.title}" if share else part.title)
        elif part.older:
            left_out.append(f"{part.older} older in {part.title}")
    return head + (f"\n\nLeft out: {'; '.join(left_out)}. `oxflow-wiki search` finds it." if left_out else "")


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


class _BranchView:
    """What the snapshot has on one branch. A trunk is everybody's, so there it is the developer's own latest work."""

    def __init__(self, settings: Settings, snapshot: Snapshot, branch: str | None, repo: str | None) -> None:
        self.branch, self.briefing = branch, snapshot.part("briefing", Briefing)
        self._changed, self._repo, self._trunks = snapshot.changed, repo, settings.code.trunks
        self._on_trunk, self._names = branch in self._trunks, set()
        with suppress(UsageError):  # Git may not know who this is.
            if self.briefing.recaps + self.briefing.handoffs and (handle := state.handle(settings)):
                self._names = {name.lower() for name in (handle, *settings.aliases.get(handle, ()))}
        recaps = self._here(self.briefing.recaps)
        self._recaps = [it for it in recaps if (self._is_own(it) if self._on_trunk else branch in it.branches)]

    def part(self, note: Topic) -> Part:
        text = "\n".join(text for source, text in note.lines if source not in self._changed)
        return Part(note.title, text, note.where, note.older)

    def handoffs(self) -> Iterator[Part]:
        here = (it for it in self._here(self.briefing.handoffs) if _first_branch(it) == self.branch)
        if own := next((it for it in here if not self._on_trunk or self._is_own(it)), None):
            yield Part("Handoff", own.text, own.source)
        for shared in self._here(filter(None, [self.briefing.shared_handoff])):
            if _first_branch(shared) in (None, self.branch):
                yield Part("Shared handoff", shared.text, shared.source)

    def latest_recaps(self) -> Part:
        lines = []
        for recap in self._recaps[:_RECAPS]:
            is_elsewhere = self._on_trunk and _first_branch(recap) not in (None, self.branch)
            lines.append(f"- {recap.text} ({f'on {recap.branches[0]}, ' if is_elsewhere else ''}{recap.source})")
            lines += (f"  - Decided: {text}" for text in recap.points)
        if self._on_trunk:
            return Part("This developer's latest recaps", "\n".join(lines), "latest first")
        more = "; `oxflow-wiki context` prints the earlier ones" if len(self._recaps) > _RECAPS else ""
        return Part("Recaps of this branch", "\n".join(lines), f"latest first{more}")

    def of_teammates(self) -> Iterator[str]:
        """The latest recap of each, from the team's last two weeks of work."""
        recaps = list(self._here(self.briefing.recaps))
        seen = {*self._names, *(author for recap in self._recaps[:_RECAPS] for author in recap.authors)}
        for recap in takewhile(lambda it: it.day >= recaps[0].day - _LATELY, recaps):
            if recap.authors and seen.isdisjoint(recap.authors):
                seen.update(recap.authors)
                facts = filter(None, (_first_branch(recap), recap.source))
                yield f"{', '.join(recap.authors)}: {cut(recap.text, 200, '…')} ({', '.join(facts)})"

    def left_open(self) -> list[Part]:
        """On a trunk, the reviews are those of the branch that the developer was last on."""
        branch = next(map(_first_branch, self._recaps), None) if self._on_trunk else self.branch
        reviews = [it for it in self._here(self.briefing.reviews) if branch in set(it.branches) - set(self._trunks)]
        concerns = (f"{text} ({review.source})" for review in reviews for text in review.points)
        follow_ups = (text for work in (*reviews, *self._recaps) for text in work.follow_ups)
        return [Part("Open concerns", _bullets(concerns)), Part("Open follow-ups", _bullets(follow_ups))]

    def story(self) -> list[Part]:
        """The branch's story, else that of its latest recaps."""
        stories, over = self.briefing.stories, self.briefing.finished if self._on_trunk else set()
        keys = [key for recap in self._recaps[:_RECAPS] for key in recap.stories if key not in over]
        if stories and self.branch and not self._on_trunk:
            from oxflow_brain.linking.references import keys_in_branch  # Its patterns are slow to compile.

            keys[:0] = keys_in_branch(self.branch)
        return [self.part(stories[key]) for key in keys if key in stories][:1]

    def _here(self, works: Iterable[Work]) -> Iterator[Work]:
        return (it for it in works if it.source not in self._changed and (not it.repo or self._repo in (None, it.repo)))

    def _is_own(self, work: Work) -> bool:
        return not self._names.isdisjoint(map(str.lower, work.authors))


def _first_branch(work: Work) -> str | None:
    return next(iter(work.branches), None)


def stale(settings: Settings) -> str | None:
    """One sentence on why the clone may lack teammates' work, or None."""
    if settings.docs_root == settings.repo:
        return None
    behind = ask_git(settings.docs_root, "rev-list", "--count", "HEAD..refs/remotes/origin/HEAD", "--")
    if behind and behind != "0":
        commits = counted(int(behind), "commit")
        return f"The docs clone is {commits} behind its remote, so this may be stale. `git pull` there updates it."
    if Outbox(settings.docs_root).fetch_failed:
        return "The last fetch of the docs repo failed, so this may be stale."
    return None


def _commits(settings: Settings) -> str:
    commits = log(settings.repo, f"--max-count={_COMMITS}", "HEAD", "--")
    lines = [f"{commit.hash[:SHORT]} {commit.day} {commit.name}: {commit.subject}" for commit in commits]
    scrubber = Scrubber(settings.privacy.patterns, settings.privacy.allow)
    if any("private" in line.lower() for line in lines):
        from oxflow_brain.reading.privacy import strip_private  # It brings the Markdown parser with it.

        lines = list(map(strip_private, lines))
    return _bullets(cut(scrubber.redact(line), 120, "…") for line in lines)
