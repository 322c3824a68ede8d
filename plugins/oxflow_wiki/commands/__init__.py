"""The sub-commands of `oxflow-wiki`. Only the module of the one that runs is imported."""
