"""Turns a brain into a site. Its public faces are the `oxflow` MkDocs plugin and the `oxflow-wiki` command."""
