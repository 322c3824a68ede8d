"""Memory's part of `install`: each developer's copy of the prompts, and the protocol in the instruction file."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing import instructions
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.memory import texts
from oxflow_hooks.runtime import configs, state

PLUGIN = Path(__file__).parents[1] / "plugin"

_BLOCK = "memory"
# A prompt's last line of frontmatter. Its digest tells our copy from the team's own file, or one that they edited.
_STAMP = re.compile(r"^# oxflow (\w+) - .*\n", re.M)


def files(settings: Settings, agents: Collection[str]) -> list[Path]:
    return [*_prompts(settings.repo, agents), settings.repo / instructions.CLAUDE, settings.repo / instructions.AGENTS]


def add_prompts(repo: Path, agents: Collection[str], *, update: bool = True) -> None:
    """Git ignores our copies, unless the team has committed them."""
    prompts = _prompts(repo, agents)
    for path, text in prompts.items():
        if not path.exists() or (update and _is_ours(path)):
            _put_prompt(path, text)
    committed = configs.tracked(repo, prompts)
    configs.exclude(repo, [path for path in prompts if _is_ours(path) and path not in committed])


def remove_prompts(repo: Path, *, committed_too: bool) -> None:
    prompts = _prompts(repo, AGENTS)
    kept = set() if committed_too else configs.tracked(repo, prompts)
    for path in filter(_is_ours, prompts.keys() - kept):
        path.unlink()
        for folder in path.relative_to(repo).parents[:-1]:
            with suppress(OSError):
                (repo / folder).rmdir()
    configs.unexclude(repo, prompts)


def add_protocol(settings: Settings) -> None:
    protocol = texts.fill("protocol", where=f" (`{settings.portable_root}`)" if settings.portable_root else "")
    home = instructions.instruction_file(settings.repo)
    if home.is_symlink() and ask_git(settings.repo, "check-ignore", os.readlink(home)):  # It dangles for teammates.
        instructions.remove_block(home, _BLOCK)
        home.unlink()
    instructions.put_block(home, _BLOCK, protocol)
    instructions.link_agents(settings.repo)


def remove_protocol(settings: Settings) -> None:
    for name in (instructions.CLAUDE, instructions.AGENTS):
        instructions.remove_block(settings.repo / name, _BLOCK)
    instructions.unlink_agents(settings.repo)


def _prompts(repo: Path, agents: Collection[str]) -> dict[Path, str]:
    sources = {path.stem: read_raw(path) for path in sorted(PLUGIN.glob("commands/*.md"))}
    files = (AGENTS[agent].wiring.prompt(name, text) for agent in agents for name, text in sources.items())
    return {repo / name: text for found in files for name, text in found.items()}


def _put_prompt(path: Path, text: str) -> None:
    stamp = f"# oxflow {state.mark(text)} - `oxflow-hooks install` updates this file until you edit it.\n"
    patch(path, lambda _: text.replace("\n---\n", f"\n{stamp}---\n", 1))


def _is_ours(path: Path) -> bool:
    text = read_raw(path)
    stamp = _STAMP.search(text)
    return stamp is not None and stamp[1] == state.mark(text.replace(stamp[0], "", 1))
