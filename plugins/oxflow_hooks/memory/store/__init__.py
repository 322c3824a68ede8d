"""Writes what a chat wants remembered into the docs repo's memory folder."""
