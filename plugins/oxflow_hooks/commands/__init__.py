"""One module per sub-command of `oxflow-hooks`."""
