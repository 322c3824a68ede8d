"""Finds and redacts secrets, for the wiki, the commands and the hooks alike.

A hook imports this on every tool call, so it stays clear of `dataclasses` and compiles a rule only when text needs it.
"""

from oxflow_brain.secrets.scrubber import ALLOW_MARKER, MARKER, PLAIN_MARKER, Redacted, Scrubber, Secret, shorten_homes

__all__ = ["ALLOW_MARKER", "MARKER", "PLAIN_MARKER", "Redacted", "Scrubber", "Secret", "shorten_homes"]
