"""Finds a decision in the user's own words, and the agent's answer that there is nothing to record."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.agents.turns import Turn
from oxflow_hooks.memory.chat import Chat
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.events import Event

_WAIVER = re.compile(r"knowledge check\W{1,8}nothing to record", re.I)
_FENCE = re.compile(r"(`{3,}|~{3,}).*?(?:\1|\Z)", re.S)
_QUOTED = re.compile(r"`[^`\n]*+`|\"[^\"\n]*+\"|“[^“”\n]*+”|^[ \t]*+>.*", re.M)
_SENTENCE = re.compile(r"(?>(?:[^.!?。！？\n]++|\.(?=\w))+)[.!?。！？]*+")
_NOT_STATED = re.compile(
    r"(?:\b(?:if|unless|whether|case|suppose|until|once|what|why|how|when|where|which)(?: it| that| this)?"
    r"|^(?:have|had|did|do|has|are|is|was|can|could)(?:n't)?)\W{0,3}$"
)


@dataclass
class TurnSignals:
    """What the transcript has gained since the last Stop."""

    waived: bool = False
    only_asked: bool = False
    """The user put questions, and the agent used no tool that can change a file."""


def read_turn(chat: Chat, event: Event, phrases: Sequence[str]) -> TurnSignals:
    """Read the transcript's new turns, and add the decision phrases in them to `chat`."""
    signals, prompts, acted = TurnSignals(), [], False
    for turn in _new_turns(chat, event):
        acted |= any(not call.is_read_only for call in turn.calls)
        if prompt := turn.prompt:
            prompts.append(prompt)
            signals.waived = False
            phrase, key = stated_phrase(prompt, phrases), state.key(f"{turn.id} {prompt}")
            if phrase and key not in chat.heard:
                chat.heard.append(key)
                chat.phrases = list(dict.fromkeys([*chat.phrases, phrase]))
        elif _WAIVER.search(turn.reply):
            signals.waived, chat.phrases = True, []
    # The last reply may not have reached the transcript yet.
    signals.waived |= bool(_WAIVER.search(event.text("last_assistant_message") or event.text("finalModelOutput")))
    signals.only_asked = bool(prompts) and not acted and all(prompt[-1] in "?？" for prompt in prompts)
    return signals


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


def _new_turns(chat: Chat, event: Event) -> Iterator[Turn]:
    if not (path := chat.transcript_file()):
        return
    transcript = Transcript(path, chat.offset if chat.offset <= path.stat().st_size else 0, AGENTS[event.agent])
    for turn in transcript:
        # A forked or resumed chat begins with older turns, which the keeper must not ask about.
        if not chat.since or not turn.time or turn.time.timestamp() >= chat.since:
            yield turn
    chat.offset = transcript.offset
