"""Turns coding chats into team knowledge. Its public face is the `oxflow-hooks` command."""
