"""Commits and pushes our own files in the docs repo, and brings in teammates' work where that is safe.

A file waits in the `outbox` until it has left. `sending` builds a commit on the remote's tip out of its `changes`,
and `checkout` then brings the user's clone in line. Paths are POSIX strings from the docs root.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from oxflow_hooks.sharing.sending import Report, describe, refresh, reopen, share, withdraw

__all__ = ["Report", "describe", "refresh", "reopen", "share", "withdraw"]


def __getattr__(name: str) -> object:
    # The start of a chat imports `freshness`, and has no time for the rest.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.sending"), name)
