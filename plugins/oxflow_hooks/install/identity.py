"""Moved to `oxflow_brain.identity`; this file goes once nothing imports it."""

from oxflow_brain.identity import handle_for as handle_for
