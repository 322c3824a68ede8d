"""`python -m oxflow_hooks`."""

from oxflow_hooks.cli import main

main()
