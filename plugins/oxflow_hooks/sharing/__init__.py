"""Commits and pushes our own files in the docs repo, and brings in teammates' work where that is safe.

A file waits in the `outbox` until it has left. `sending` builds a commit on the remote's tip out of its `changes`,
and `checkout` then brings the user's clone in line, or leaves new files to `parking`.
Paths are POSIX strings from the docs root.
"""
