"""Keeps secrets from the model: scrubs what tools print, and protects the real values from edits."""
