"""OpenAI's Codex."""

from typing import TYPE_CHECKING

from oxflow_hooks.agents import protocol

AGENT = protocol.Agent("codex", "Codex", ".codex/hooks.json", is_captured=True)

if TYPE_CHECKING:
    from oxflow_hooks.agents.codex import client, events, storage, turns, wiring

    _: protocol.CapturedParts = (events, turns, wiring, storage, client)
