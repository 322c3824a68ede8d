"""Turns each Markdown file into a record of its kind. Epics and stories are the job of `plan`."""
