"""Wires a code repo to its docs repo, unwires it, and checks the wiring."""
