"""Commits and pushes what chats wrote, and brings in teammates' work where that is safe.

Nothing in the user's checkout is hidden or reverted, and no text leaves it unless a chat is known to have written it.

A file waits in the `outbox` until the remote has it. `changes` decides which may go, `sending` builds their commit on
the remote's tip, and then moves the user's clone forward if it can. Paths are POSIX strings from the docs root.
"""
