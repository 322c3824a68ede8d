"""Shared memory: the `context` that a chat starts with, the `keeper` at the end of each turn, and the `store`.

`chat` remembers what a chat has changed, and `sync` hands its records to capture.
"""
