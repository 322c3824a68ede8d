"""Every agent that we know."""

from pathlib import Path

from oxflow_hooks.agents.antigravity import AGENT as ANTIGRAVITY
from oxflow_hooks.agents.claude import AGENT as CLAUDE
from oxflow_hooks.agents.codex import AGENT as CODEX
from oxflow_hooks.agents.protocol import Agent

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, ANTIGRAVITY)}
CAPTURED = {name: agent for name, agent in AGENTS.items() if agent.is_captured}
DEFAULT = CLAUDE
"""The agent of a hook, a job or a recap that names none."""


def wired(repo: Path) -> list[Agent]:
    """Those that have our hooks in a repo."""
    return [agent for agent in AGENTS.values() if agent.is_wired(repo)]
