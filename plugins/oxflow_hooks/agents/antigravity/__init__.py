"""Google Antigravity. Its chats get context and the keeper, but are neither guarded nor captured."""

from typing import TYPE_CHECKING

from oxflow_hooks.agents import protocol

AGENT = protocol.Agent("antigravity", "Antigravity", ".agents/hooks.json", is_captured=False)

if TYPE_CHECKING:
    from oxflow_hooks.agents.antigravity import events, turns, wiring

    _: protocol.Parts = (events, turns, wiring)
