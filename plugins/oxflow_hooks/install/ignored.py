"""Wiring that git ignores, and that teammates would therefore never get."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from oxflow_brain.settings import FILE_NAME
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.instructions import instruction_file
from oxflow_hooks.agents.registry import AGENTS


def ignored_wiring(repo: Path) -> dict[str, str]:
    """Each such file that no commit holds, with the file and the line of the rule."""
    wiring = (name for agent in AGENTS.values() if agent.is_wired(repo) for name in agent.wiring.FILES)
    names = [name for name in (*wiring, FILE_NAME, instruction_file(repo).name) if ".local." not in name]
    committed = (ask_git(repo, "ls-tree", "-r", "--name-only", "HEAD", "--", *names) or "").splitlines()
    new = [name for name in names if name not in committed and (repo / name).exists()]
    matches = (
        line.rpartition("\t") for line in (ask_git(repo, "check-ignore", "-v", "--no-index", *new) or "").splitlines()
    )
    return {name: rule.rpartition(":")[0] for rule, _, name in matches if ":!" not in rule}


def advice(ignored: dict[str, str]) -> tuple[str, str]:
    """The cause and the fix."""
    files = ", ".join(f"{name} ({rule})" for name, rule in ignored.items())
    fix = f"Take out anything personal, run `git add --force {' '.join(ignored)}`, and commit."
    return f"Git ignores {files}, so teammates would get no hooks.", fix


def offer(repo: Path, created: Collection[Path]) -> list[str]:
    """Has git take those that hold nothing but our wiring with the next commit. Returns what the user must know."""
    ignored = ignored_wiring(repo)
    ours = {name: ignored.pop(name) for name in list(ignored) if repo / name in created}
    ask_git(repo, "add", "--force", "--intent-to-add", "--", *ours)
    notes = [
        f"Git ignores {name} ({rule}), but teammates need it, so it is marked to be added."
        for name, rule in ours.items()
    ]
    return [*notes, " ".join(advice(ignored))] if ignored else notes


def withdraw(repo: Path) -> None:
    """Undo `offer`, for the files that are gone again."""
    for name in (FILE_NAME, *(name for agent in AGENTS.values() for name in agent.wiring.FILES)):
        if not (repo / name).exists() and not ask_git(repo, "ls-tree", "HEAD", name):
            ask_git(repo, "update-index", "--remove", name)
