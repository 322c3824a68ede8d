"""Writes records, and patches the files that people own without disturbing the rest of them."""
