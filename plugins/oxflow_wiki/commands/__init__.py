"""One module per sub-command of `oxflow-wiki`."""
