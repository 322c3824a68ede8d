"""Memory's hooks: the context at a chat's start, and the keeper at the end of each turn."""

from __future__ import annotations

import time

from oxflow_brain.settings import Settings, load_settings
from oxflow_hooks.agents.registry import CAPTURED
from oxflow_hooks.memory.chat import Chat, load_chat
from oxflow_hooks.runtime import consent, state
from oxflow_hooks.runtime.events import Event, Reply
from oxflow_hooks.runtime.queue import is_opted_out


def on_session_start(event: Event) -> Reply | None:
    from oxflow_hooks.memory.context import context_for

    settings, source = load_settings(near=event.project), event.text("source")
    continues = source in ("resume", "fork")
    chat = load_chat(settings, event.session_id) or Chat(event.session_id, since=time.time() if continues else 0)
    chat.agent, chat.transcript = event.agent, str(event.transcript or "")
    if source == "compact":
        chat.scan_changes(settings)
    else:
        chat.begin(settings)
    chat.save(settings)  # The baseline must outlast a docs repo that cannot be read just now.
    text = context_for(settings, event.session_id, chat.snapshots[str(settings.repo)], is_hook=True)
    known, chat.told = chat.told == state.key(text), state.key(text)
    chat.save(settings)
    if not _capture_runs(settings, event):
        _sync(settings, chat)
    return None if continues and known else Reply(context=text)


def on_stop(event: Event) -> Reply | None:
    from oxflow_hooks.memory.keeper import check_turn

    if not event.session_id:  # With no id we could not count the holds, and might hold the chat for ever.
        return None
    settings = load_settings(near=event.project)
    chat = load_chat(settings, event.session_id) or Chat(event.session_id)
    chat.agent, chat.transcript, chat.turns = event.agent, str(event.transcript or ""), chat.turns + 1
    if not chat.snapshots:
        chat.infer_baseline(settings)
    earlier = chat.snapshots.get(str(settings.docs_root))
    captured = _capture_runs(settings, event) and not is_opted_out(chat.id)
    hold = check_turn(settings, chat, event, captured=captured)
    chat.save(settings)
    now = chat.snapshots[str(settings.docs_root)]
    if earlier and any(now.dirty.get(path) != earlier.dirty.get(path) for path in chat.recorded):
        # The next chat may start at once, and does not wait for a large repo.
        from oxflow_hooks.memory.snapshots import refresh_later

        refresh_later(settings)
    unshared = set(chat.recorded) & now.dirty.keys()
    if unshared and not _capture_runs(settings, event):
        _sync(settings, chat)
    return Reply(hold=hold)


def _capture_runs(settings: Settings, event: Event) -> bool:
    return event.agent in CAPTURED and settings.capture.enabled


def _sync(settings: Settings, chat: Chat) -> None:
    if consent.is_given(settings) and not is_opted_out(chat.id):
        state.spawn("oxflow_hooks.memory.sync", str(settings.repo), chat.id)
