"""How far the docs clone may be behind the team. It asks nothing of the network."""

from __future__ import annotations

from oxflow_brain.git import ask_git
from oxflow_brain.settings import Settings
from oxflow_hooks.sharing.outbox import Outbox


def stale(settings: Settings) -> str | None:
    """One sentence on why the clone may lack teammates' work, or None."""
    if settings.docs_root == settings.repo:
        return None
    behind = ask_git(settings.docs_root, "rev-list", "--count", "HEAD..refs/remotes/origin/HEAD", "--")
    if behind not in (None, "0"):
        commits = "1 commit" if behind == "1" else f"{behind} commits"
        return f"The docs clone is {commits} behind its remote, so this may be stale. `git pull` there updates it."
    if Outbox(settings.docs_root).fetch_failed:
        return "The last fetch of the docs repo failed, so this may be stale."
    return None
