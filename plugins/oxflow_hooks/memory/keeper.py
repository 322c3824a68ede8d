"""Keeps a turn going until its knowledge is written down. That costs a model call, so in doubt the turn may end."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

from oxflow_brain.reading.tree import matcher
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.support.text import first_few
from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.memory import folders, texts
from oxflow_hooks.memory.chat import Chat, load_chat
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.runtime.events import Event, Reply

_MOST_ASKS = 2
_WAIVER = re.compile(r"knowledge check\W{1,8}nothing to record", re.I)
_FENCE = re.compile(r"(`{3,}|~{3,}).*?(?:\1|\Z)", re.S)
_QUOTED = re.compile(r"`[^`\n]*+`|\"[^\"\n]*+\"|“[^“”\n]*+”|^[ \t]*+>.*", re.M)
_SENTENCE = re.compile(r"(?>(?:[^.!?。！？\n]++|\.(?=\w))+)[.!?。！？]*+")
_NOT_STATED = re.compile(
    r"(?:\b(?:if|unless|whether|case|suppose|until|once|what|why|how|when|where|which)(?: it| that| this)?"
    r"|^(?:have|had|did|do|has|are|is|was|can|could)(?:n't)?)\W{0,3}$"
)


def on_stop(event: Event) -> Reply | None:
    if not event.session_id:  # With no id we could not count the holds, and might hold the chat for ever.
        return None
    settings = load_settings(near=event.project)
    chat = load_chat(settings, event.session_id) or Chat(event.session_id)
    chat.agent, chat.transcript = event.agent, str(event.transcript or "")
    earlier = chat.snapshots.get(str(settings.docs_root))
    captured = chat.is_captured(settings) and not queue.is_opted_out(chat.id)
    hold = _check_turn(settings, chat, event, captured=captured)
    chat.save(settings)
    now = chat.snapshots[str(settings.docs_root)]
    if earlier and any(now.dirty.get(path) != earlier.dirty.get(path) for path in chat.recorded):
        # The next chat may start at once, and does not wait for a large repo.
        from oxflow_hooks.memory.snapshots import refresh_later

        refresh_later(settings)
    unshared = set(chat.recorded) & now.dirty.keys()
    if unshared and not chat.is_captured(settings):
        chat.sync_later(settings)
    return Reply(hold=hold)


def _check_turn(settings: Settings, chat: Chat, event: Event, *, captured: bool) -> str:
    """Why the turn should go on, or nothing. `captured` says whether the chat will get a recap."""
    keeper, earlier_edits = settings.keeper, chat.edits
    chat.scan_changes(settings)
    waived, only_asked = _read_turn(chat, event, keeper.phrases)
    if only_asked:
        chat.edits = earlier_edits  # An editor or another chat changed the files.
    if waived or event.agent not in keeper.agents or chat.asks >= _MOST_ASKS:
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
    lines = [texts.fill("record", reasons="; ".join(reasons))] if reasons else []
    if wants_handoff:
        lines.append(texts.fill("handoff", session=chat.id))
    return "\n".join([*lines, texts.fill("waiver")])


def _read_turn(chat: Chat, event: Event, phrases: Sequence[str]) -> tuple[bool, bool]:
    """Add the decision phrases of the transcript's new turns to `chat`.

    Says whether the agent had nothing to record, and whether it only answered questions and changed no file.
    """
    waived, acted, prompts, turns = False, False, [], []
    if path := chat.transcript_file():
        transcript = Transcript(path, chat.offset if chat.offset <= path.stat().st_size else 0, AGENTS[event.agent])
        # A forked or resumed chat begins with older turns, which the keeper must not ask about.
        turns = [turn for turn in transcript if not turn.time or turn.time.timestamp() >= chat.since]
        chat.offset = transcript.offset
    for turn in turns:
        acted |= any(not call.is_read_only for call in turn.calls)
        if prompt := turn.prompt:
            prompts.append(prompt)
            waived, phrase, key = False, stated_phrase(prompt, phrases), state.key(f"{turn.id} {prompt}")
            if phrase and key not in chat.heard:
                chat.heard.append(key)
                chat.phrases = list(dict.fromkeys([*chat.phrases, phrase]))
        elif _WAIVER.search(turn.reply):
            waived, chat.phrases = True, []
    # The last reply may not have reached the transcript yet.
    waived |= bool(_WAIVER.search(event.text("last_assistant_message") or event.text("finalModelOutput")))
    return waived, bool(prompts) and not acted and all(prompt[-1] in "?？" for prompt in prompts)


def stated_phrase(prompt: str, phrases: Sequence[str]) -> str | None:
    """The first phrase that a prompt states: not in code, a quotation or a private span, and not as a question."""
    wanted = {_plain(phrase): phrase for phrase in phrases if phrase.strip()}
    whole = _plain(prompt)
    if not any(phrase in whole for phrase in wanted):
        return None
    from oxflow_brain.reading.privacy import strip_private

    # Scripts that are written without spaces have no word ends to respect.
    pattern = re.compile(rf"(?<![a-z0-9_])(?:{'|'.join(map(re.escape, wanted))})(?![a-z0-9_])")
    for sentence in map(_plain, _SENTENCE.findall(_QUOTED.sub(" ", _FENCE.sub("\n", strip_private(prompt))))):
        for match in pattern.finditer(sentence):
            # "We decided on Redis, can you wire it up?" states first and asks afterwards.
            asks = sentence.endswith(("?", "？")) and (match.start() > 8 or not re.search(r"[,;:—]", sentence))
            if not asks and not _NOT_STATED.search(sentence[max(0, match.start() - 40) : match.start()]):
                return wanted[match[0]]
    return None


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").casefold().split())


def _reasons(settings: Settings, chat: Chat, edits: list[str]) -> list[str]:
    reasons = [f'the user said "{phrase}"' for phrase in chat.phrases[:2]]
    if watched := edits and list(filter(matcher(settings.keeper.paths), edits)):
        reasons.append(f"{first_few(watched, 3)} changed")
    if len(edits) >= settings.keeper.many_files:
        reasons.append(f"{len(edits)} files changed")
    return reasons
