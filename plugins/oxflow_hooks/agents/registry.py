"""Every agent that we know."""

from oxflow_hooks.agents.antigravity import AGENT as ANTIGRAVITY
from oxflow_hooks.agents.claude import AGENT as CLAUDE
from oxflow_hooks.agents.codex import AGENT as CODEX

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, ANTIGRAVITY)}
CAPTURED = {name: agent for name, agent in AGENTS.items() if agent.is_captured}
DEFAULT = CLAUDE
"""The agent of a hook, a job or a recap that names none."""
