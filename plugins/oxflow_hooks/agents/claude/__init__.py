"""Claude Code. A team commits `SETTINGS`, and each developer has `LOCAL_SETTINGS` of their own."""

from typing import TYPE_CHECKING

from oxflow_hooks.agents import protocol

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
AGENT = protocol.Agent("claude", "Claude Code", SETTINGS, is_captured=True)

if TYPE_CHECKING:
    from oxflow_hooks.agents.claude import client, events, storage, turns, wiring

    _: protocol.CapturedParts = (events, turns, wiring, storage, client)
