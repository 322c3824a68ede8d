"""Keeps a turn going until its knowledge is written down. That costs a model call, so in doubt the turn may end."""

from __future__ import annotations

import time

from oxflow_brain.reading.ignores import matcher
from oxflow_brain.settings import Settings
from oxflow_brain.support.text import first_few
from oxflow_hooks.memory import folders, texts
from oxflow_hooks.memory.chat import Chat
from oxflow_hooks.memory.keeper.decision_phrases import read_turn
from oxflow_hooks.runtime.events import Event

_MOST_ASKS = 2
_MOST_PAGES = 5


def check_turn(settings: Settings, chat: Chat, event: Event, *, captured: bool) -> str:
    """Why the turn should go on, or nothing. `captured` says whether the chat will get a recap."""
    keeper, earlier_edits = settings.keeper, chat.edits
    chat.scan_changes(settings)
    signals = read_turn(chat, event, keeper.phrases)
    if signals.only_asked:
        chat.edits = earlier_edits  # An editor or another chat changed the files.
    if signals.waived or event.agent not in keeper.agents or chat.asks >= _MOST_ASKS:
        chat.clear_pending()
        return ""

    handoffs = [path for path in chat.notes if folders.is_handoff(settings, path)]
    edits = [] if handoffs else chat.edits  # A handoff accounts for edits, but it keeps no decision.
    reasons = [] if len(chat.notes) > len(handoffs) else _reasons(settings, chat, edits)
    wants_handoff = bool(edits) and (keeper.handoff == "always" or (keeper.handoff == "auto" and not captured))
    if not reasons and not (wants_handoff and keeper.handoff == "always"):
        if chat.notes:
            chat.clear_pending()
        return ""
    if not chat.asks and time.time() - chat.held_at < keeper.quiet_minutes * 60:
        return ""
    chat.asks, chat.held_at = chat.asks + 1, time.time()
    return _reminder(settings, chat, reasons, wants_handoff)


def _reasons(settings: Settings, chat: Chat, edits: list[str]) -> list[str]:
    reasons = [f'the user said "{phrase}"' for phrase in chat.phrases[:2]]
    if watched := edits and list(filter(matcher(settings.keeper.paths), edits)):
        reasons.append(f"{first_few(watched, 3)} changed")
    if len(edits) >= settings.keeper.many_files:
        reasons.append(f"{len(edits)} files changed")
    return reasons


def _reminder(settings: Settings, chat: Chat, reasons: list[str], wants_handoff: bool) -> str:
    lines = [texts.fill("record", reasons="; ".join(reasons))] if reasons else []
    if pages := _citing(settings, chat.edits):
        lines.append(texts.fill("pages", pages=first_few(pages, _MOST_PAGES), root=settings.docs_root))
    if wants_handoff:
        lines.append(texts.fill("handoff", session=chat.id))
    return "\n".join([*lines, texts.fill("waiver")])


def _citing(settings: Settings, files: list[str]) -> list[str]:
    """The knowledge pages that cite one of these files, or a folder that holds one."""
    if not files or not settings.folders.knowledge:
        return []
    from oxflow_brain.queries.why.paths import names
    from oxflow_brain.snapshot.briefing import Briefing
    from oxflow_hooks.memory import snapshots

    places = {tuple(parts[:depth]) for parts in map(names, files) for depth in range(1, len(parts) + 1)}
    cited = snapshots.at_hand(settings).part("briefing", Briefing).cited
    return [page for page, paths in cited.items() if any(tuple(names(path)) in places for path in paths)]
