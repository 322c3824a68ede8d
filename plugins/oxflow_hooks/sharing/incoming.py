"""What the team has and the checkout still lacks. It asks nothing of the network."""

from __future__ import annotations

import time

from oxflow_brain.reading.incoming import pushed_recaps
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_hooks.sharing.outbox import Mode, Outbox

_FRESH_SECONDS = 24 * 3600


def recaps(settings: Settings, limit: int | None = 200) -> dict[str, bytes | None]:
    """The `pushed_recaps`, and those that wait here to be pushed."""
    found = pushed_recaps(settings, limit)
    if settings.docs_root == settings.repo and not settings.capture.push:
        return found
    outbox = Outbox(settings.docs_root)
    for path, entry in outbox.entries.items():
        if is_markdown(path) and (entry.stored or entry.mode is Mode.DELETE):
            found[path] = outbox.content(path)
    return found


def stale(settings: Settings) -> str | None:
    """One sentence on why the clone may lack teammates' work, or None."""
    if settings.docs_root == settings.repo:
        return None
    behind = ask_git(settings.docs_root, "rev-list", "--count", "HEAD..refs/remotes/origin/HEAD", "--")
    if behind not in (None, "0"):
        commits = "1 commit" if behind == "1" else f"{behind} commits"
        return f"The docs clone is {commits} behind its remote, so this may be stale. `git pull` there updates it."
    outbox = Outbox(settings.docs_root)
    if outbox.fetch_failed:
        return "The last fetch of the docs repo failed, so this may be stale."
    # A pull by hand writes the first of these, and a clone the second.
    traces = (settings.docs_root / ".git" / name for name in ("FETCH_HEAD", "packed-refs"))
    fetched = max([outbox.fetched_at, *(trace.stat().st_mtime for trace in traces if trace.exists())])
    if behind and 0 < fetched < time.time() - _FRESH_SECONDS:
        day = time.strftime("%Y-%m-%d", time.localtime(fetched))
        return f"The docs repo was last fetched on {day}, so this may be stale."
    return None
