"""Whether this person has agreed that their chats in a repo are published.

A repo's hooks arrive with `git pull`, and the package may be installed only to browse the wiki, so neither says that.
The answer is kept on this machine, for one checkout (with its worktrees) and the docs repo that it publishes to.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from oxflow_brain.support.worktrees import main_checkout, shared_git_folder
from oxflow_hooks.runtime import state

if TYPE_CHECKING:
    from oxflow_brain.settings import Settings
    from oxflow_hooks.runtime.project import Project

    Repos = Settings | Project

_LOOK_FIRST = "look-first"


def is_given(repos: Repos) -> bool:
    answers = _answers(repos)
    return answers.get(_checkout(repos), answers.get("others")) is True


def is_withdrawn(repos: Repos) -> bool:
    """Whether they have left. Every tool call's hook asks this, so it reads little."""
    try:
        return state.read(_file(repos)).get(_checkout(repos)) is False
    except (OSError, RuntimeError):  # With no state folder, the guard must still run.
        return False


def serves_other_checkouts(repos: Repos) -> bool:
    """Whether they publish to these docs from another repo too."""
    return any(answer for checkout, answer in _answers(repos).items() if checkout not in ("others", _checkout(repos)))


def give(repos: Repos) -> None:
    state.write(_file(repos), _answers(repos) | {_checkout(repos): True})


def withdraw(repos: Repos) -> None:
    state.write(_file(repos), _answers(repos) | {_checkout(repos): False})


def looks_first() -> bool:
    """Whether they want to see what a chat would publish before it goes. That holds for all their repos."""
    return state.folder("capture").joinpath(_LOOK_FIRST).exists()


def look_first(on: bool) -> None:
    mark = state.folder("capture") / _LOOK_FIRST
    if on:
        mark.touch()
    else:
        mark.unlink(missing_ok=True)


def _answers(repos: Repos) -> dict[str, Any]:
    """The answer for each checkout, and under `others` for the rest."""
    # The first release recorded no consent, but only its `install` left a handle, which names no checkout.
    handles = map(state.handle_file, (Path(repos.docs_root), _docs(repos)))
    return state.read(_file(repos)) or {"others": any(path.is_file() for path in handles)}


def _file(repos: Repos) -> Path:
    return state.folder("consent") / f"{state.key(_docs(repos))}.json"


def _checkout(repos: Repos) -> str:
    """The git folder, which a checkout's worktrees share."""
    shared = shared_git_folder(Path(repos.repo))
    return str(shared.resolve() if shared else Path(repos.repo, ".git"))


def _docs(repos: Repos) -> Path:
    """Docs inside the code repo are the same docs in each of its worktrees."""
    repo, docs = Path(repos.repo), Path(repos.docs_root)
    return main_checkout(repo) / docs.relative_to(repo) if docs.is_relative_to(repo) else docs
